"""The captures so far, and a way to ask for more."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.probes import AnyProbe, LogProbe, ProbeSpec
from diagnosis.model import Capture, Fault, Line, Outcome
from diagnosis.text.sections import output_in_paste, sections

T = TypeVar("T")

# The tests set this, so that `guard` cannot hide a fault from them.
RAISE_FAULTS = False
FAULT = "a fault in whyjob"

_WHY_NOT = {
    Outcome.CUT_SHORT: "the output was too long, and only its start was read",
    Outcome.NOT_INSTALLED: "the command is not installed",
    Outcome.NO_SUCH_FILE: "there is no such file",
    Outcome.TIMED_OUT: "no answer in time",
}


class Captures:
    """One pass over an inquiry.

    Rules are straight-line code. Asking for output that has not been fetched gives None and puts
    the probe on the list for the next round, in which every rule runs again. So a rule asks for
    all that it is sure to need before it returns, and they are fetched together.
    """

    def __init__(self, inquiry: Inquiry, blind: bool = False) -> None:
        # A blind pass sees nothing private and fetches nothing, so all that it says is public.
        self.blind = blind
        self.inquiry = inquiry
        self.site = inquiry.site
        self.now = inquiry.now
        self.live = inquiry.live
        self.paste = inquiry.paste
        self.consulted: dict[str, Capture] = {}
        self.not_checked: list[str] = []
        self.to_run: list[str] = []
        self.faults: list[Fault] = []
        self._wanted: dict[str, AnyProbe] = {}
        self._pasted: dict[ProbeSpec, Capture | None] = {}
        self._once: dict[tuple[object, ...], Any] = {}

    def attempt(self, spec: ProbeSpec, **values: str | None) -> Capture | None:
        """The capture, however the probe ended; None if it is not there yet, or not pasted."""
        if not self.live:
            return self._from_paste(spec, values)
        probe = spec.bind(**values)
        return self._fetched(probe) if probe else None

    def output(self, spec: ProbeSpec, **values: str | None) -> Capture | None:
        """The capture if it can be read. A failure goes on the list of what was not checked."""
        capture = self.attempt(spec, **values)
        if capture and capture.outcome is not Outcome.OK:
            self.could_not_check(spec.about, capture)
        return capture if capture and capture.usable else None

    def parsed(
        self, spec: ProbeSpec, parser: Callable[[Sequence[Line]], T], **values: str | None
    ) -> T | None:
        capture = self.output(spec, **values)
        return capture.parse(parser) if capture else None

    @property
    def awaiting(self) -> bool:
        """Whether another round will follow: too early to fall back on a second-best probe."""
        return bool(self._wanted)

    def could_not_check(self, what: str, capture: Capture | None = None) -> None:
        note = f"{what} ({why_not(capture)})" if capture else what
        if note not in self.not_checked:
            self.not_checked.append(note)

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """Reports an exception in one rule, and lets the other rules go on."""
        try:
            yield
        except Exception as error:
            if RAISE_FAULTS:
                raise
            frames = "".join(traceback.format_tb(error.__traceback__))
            self.faults.append(Fault(what, frames + type(error).__name__))
            self.could_not_check(f"{what} ({FAULT}: {type(error).__name__})")

    def once(self, compute: Callable[..., T], *arguments: object) -> T:
        """`compute(case, *arguments)`, worked out once in this pass."""
        return self._kept(compute, self, arguments)

    def in_paste(self, parser: Callable[..., T], *arguments: object) -> T:
        """`parser(case.paste, *arguments)`, worked out once in this pass."""
        return self._kept(parser, self.paste, arguments)

    def _kept(self, compute: Callable[..., T], first: object, others: tuple[object, ...]) -> T:
        key = (compute, *others)
        if key not in self._once:
            self._once[key] = compute(first, *others)
        result: T = self._once[key]
        return result

    def round(self, result: T) -> Round[T]:
        return Round(result, tuple(self._wanted.values()))

    @cached_property
    def zone(self) -> tzinfo:
        """The cluster's zone. Where it is unknown, times are carried as UTC and shown bare."""
        return zone_named(self.site.timezone) if self.site.timezone else UTC

    def local(self, moment: datetime | None) -> datetime | None:
        """A time as the scheduler printed it, placed in the cluster's zone."""
        return moment and (moment if moment.tzinfo else moment.replace(tzinfo=self.zone))

    def when(self, moment: datetime) -> str:
        """ "Fri 21 May 05:11 CEST"."""
        there = moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)
        text = f"{there:%a} {there.day} {there:%b %H:%M}"
        return f"{text} {there:%Z}" if self.site.timezone else text

    def read(self, probe: LogProbe) -> Capture | None:
        return self._fetched(probe)

    def _fetched(self, probe: AnyProbe) -> Capture | None:
        capture = self.inquiry.captures.get(probe.key)
        if self.blind and (capture is None or capture.private or isinstance(probe, LogProbe)):
            return None
        if capture is None:
            self._wanted[probe.key] = probe
        else:
            self.consulted[probe.key] = capture
        return capture

    @cached_property
    def _sections(self) -> list[tuple[Line, ...]]:
        return sections(self.paste)

    def _from_paste(self, spec: ProbeSpec, values: dict[str, str | None]) -> Capture | None:
        if spec not in self._pasted:
            marker = spec.marker
            self._pasted[spec] = output_in_paste(self._sections, marker) if marker else None
        command = None if self._pasted[spec] else spec.suggestion(**values)
        if command and command not in self.to_run:
            self.to_run.append(command)
        return self._pasted[spec]


def why_not(capture: Capture) -> str:
    said = next((line.strip() for line in capture.errors.splitlines() if line.strip()), "")
    return _WHY_NOT.get(capture.outcome) or said[:200] or f"exit status {capture.status}"


def zone_named(name: str) -> tzinfo:
    if name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo or UTC
    return ZoneInfo(name)

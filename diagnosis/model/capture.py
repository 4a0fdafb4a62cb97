"""Text as it was found, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self, TypeVar

T = TypeVar("T")

CUT = "…"
# The exit status with which a gate of any version refuses a request.
GATE_REFUSAL = 97
CLOSED = "my account may not read it"
NOT_RECORDED = "it was not recorded"


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a command's output, a log or a paste. Quoted in a finding, it is evidence."""

    source: str
    number: int
    text: str
    private: bool = False

    @property
    def place(self) -> tuple[str, int]:
        """The same for a line and for a quotation from it."""
        return self.source, self.number

    def tidy(self, part: str | None = None) -> Self:
        """With single spaces between its words, or between those of this part of it."""
        return replace(self, text=" ".join((part or self.text).split()))

    def excerpt(self, *parts: str) -> Self:
        """Keep only these parts of a long line, in their own order, with a mark for each cut."""
        spans = sorted({(at, at + len(p)) for p in parts if p and (at := self.text.find(p)) >= 0})
        if not spans:
            return self
        kept, position = "", 0
        for start, end in spans:
            gap = self.text[position:start]
            kept += f" {CUT} " if gap.strip() else gap[:1]
            kept += self.text[max(start, position) : end]
            position = max(position, end)
        if self.text[position:].strip():
            kept += f" {CUT}"
        return replace(self, text=kept.strip())


class Outcome(StrEnum):
    """How a probe ended, so that "could not look" never reads as "nothing there"."""

    OK = "ok"
    CUT_SHORT = "cut_short"
    FAILED = "failed"
    NOT_INSTALLED = "not_installed"
    NO_SUCH_FILE = "no_such_file"
    DENIED = "denied"
    TIMED_OUT = "timed_out"
    UNREACHABLE = "unreachable"
    UNTRUSTED_HOST = "untrusted_host"
    LOGIN_REFUSED = "login_refused"


@dataclass(frozen=True)
class Capture:
    """What one probe returned, or the part of a paste that looks like its output."""

    source: str
    text: str = ""
    outcome: Outcome = Outcome.OK
    status: int | None = 0
    errors: str = ""
    private: bool = False
    pasted: tuple[Line, ...] | None = None
    # For a file: when it last changed, in seconds since 1970. An old gate does not tell.
    changed: int | None = None
    # When its content last did.
    modified: int | None = None
    # For a log: only a wildcard, or the time when it was written, ties it to the job.
    guessed: bool = False
    _parsed: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def usable(self) -> bool:
        return self.outcome in (Outcome.OK, Outcome.CUT_SHORT)

    @property
    def refused(self) -> bool:
        """Never run: an older gate does not know the probe, or an older bundle lacks it.

        The probe that it replaced may still work.
        """
        by_gate = self.outcome is Outcome.DENIED and self.status == GATE_REFUSAL
        return by_gate or (self.status is None and self.errors == NOT_RECORDED)

    @property
    def whole(self) -> bool:
        """Whether this is all of the output. A paste may always be a part."""
        return self.outcome is Outcome.OK and self.pasted is None

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        if self.pasted is not None:
            return self.pasted
        texts = self.text.removesuffix("\n").split("\n") if self.text else []
        return tuple(self.line(number, text) for number, text in enumerate(texts, 1))

    def line(self, number: int, text: str) -> Line:
        return Line(self.source, number, text.removesuffix("\r"), self.private)

    def parse(self, parser: Callable[[Sequence[Line]], T]) -> T:
        """Run a parser once, however many rounds and questions share this capture."""
        return self._once(parser, lambda: parser(self.lines))

    def read(self, reader: Callable[..., T], *arguments: object) -> T:
        """As `parse`, for output that is too long to make a `Line` of every line."""
        return self._once((reader, *arguments), lambda: reader(self, *arguments))

    def _once(self, key: object, work: Callable[[], T]) -> T:
        if key not in self._parsed:
            self._parsed[key] = work()
        parsed: T = self._parsed[key]
        return parsed

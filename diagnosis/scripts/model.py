"""What a script sets, and what is wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from diagnosis.model import Cause, Line
from diagnosis.text import units
from diagnosis.text.patterns import Pattern


@dataclass(frozen=True, eq=False)
class Shape:
    """What the values of some options look like: one `[[values]]` of `script.toml`."""

    of: Sequence[str] = ()
    pattern: str = "(?s).*"
    # Ends the sentence "--mem takes ...".
    takes: str = ""
    # Values that the tests give to the real submit command.
    good: Sequence[str] = ()
    bad: Sequence[str] = ()
    # "memory", "disk", "walltime", "cpus", "gpus", "nodes", "queue", "path" or "label".
    kind: str = ""
    # The bytes or seconds that a bare number counts. 0 where that depends on the site.
    unit: int = 0

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern(self.pattern)

    def admits(self, value: str) -> bool:
        return bool(self._pattern.fullmatch(value))


@dataclass(frozen=True)
class Setting:
    """One option of a directive, one resource in its list, or one line of a submit file."""

    # The long name, if it has two: "--mem", "-W", "walltime", "request_memory".
    name: str
    value: str | None
    line: Line
    # The name and the value as they stand on the line.
    text: str
    shape: Shape
    # The bytes or seconds that it asks for.
    amount: int | None

    @property
    def kind(self) -> str:
        return self.shape.kind

    @property
    def is_request(self) -> bool:
        """Whether it asks for a resource or a queue."""
        return self.kind not in ("", "label", "path")

    def with_value(self, value: str) -> "Edit":
        before, found, after = self.text.rpartition(self.value or self.text)
        return Edit(self.line, self.text, before + value + after if found else self.text)


def asks(settings: Sequence[Setting]) -> str:
    """ "asks for 4 GB of memory", or "sets `--qos=long`"."""
    for setting in settings:
        if setting.amount:
            return f"asks for {units.amount(setting.kind, setting.amount)}"
    return f"sets `{settings[0].text[:60]}`"


@dataclass(frozen=True)
class Edit:
    """Replaces `old` in a line. A line that is left with nothing in it is removed."""

    line: Line
    old: str = ""
    new: str = ""
    # Whole lines to put in before and after it.
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


class Severity(Enum):
    # The scheduler refuses or ignores it, or it cannot be what was meant.
    MISTAKE = auto()
    # It often fails or wastes time, but sound scripts have it too.
    WARNING = auto()
    # Worth a word only when the job failed in the way that it would explain.
    SUSPECT = auto()


@dataclass(frozen=True)
class Mistake:
    rule: str
    line: Line
    # The sentence after "Line 5 ": "asks for 4 GB, but ...".
    says: str
    fix: str
    edits: tuple[Edit, ...] = ()
    # For a fix that is no edit.
    command: str | None = None
    cause: Cause = Cause.REQUEST_SYNTAX
    severity: Severity = Severity.MISTAKE
    # A sentence on why it may be no mistake after all.
    doubt: str | None = None
    # What it asks for in vain, or asks for wrongly.
    ignored: tuple[Setting, ...] = ()
    misread: tuple[Setting, ...] = ()
    # Other ways in which a job fails because of it, and what the failure's evidence then shows.
    leads_to: tuple[Cause, ...] = ()
    shown_by: Pattern | None = None
    # Whether the job leaves work undone and still succeeds, so that no log would show it.
    skips_work: bool = False
    # Whether it ends the job without a word, so that a program's last words speak against it.
    silent: bool = False

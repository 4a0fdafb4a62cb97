"""What a rule file holds: messages with a known meaning, and a site's own words for a finding."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from diagnosis.model import Basis, Cause, Change, Doubt, Link, Support
from diagnosis.text.patterns import Pattern

# A rule file's `confidence` says how much its text alone proves. The judge has the last word.
SUPPORT_OF = {"high": Support.MESSAGE, "medium": Support.ASSUMPTION, "low": Support.HINT}


@dataclass(frozen=True)
class FixTemplate:
    text: str = ""
    command: str | None = None
    # "memory", "disk" or "walltime": the sized, checked request in the scheduler's syntax.
    more: str | None = None
    # A command in the scheduler's syntax: "resubmit", "avoid_host", "inspect" or "cancel".
    action: str | None = None
    change: Change | None = None


@dataclass(frozen=True)
class Signature:
    """The keys are described in docs/rules.md."""

    id: str
    cause: Cause
    patterns: tuple[Pattern, ...]
    summary: str
    examples: tuple[str, ...]
    near_misses: tuple[str, ...]
    basis: Basis = Basis.FATAL
    support: Support = Support.MESSAGE
    detail: str | None = None
    fixes: tuple[FixTemplate, ...] = ()
    links: tuple[Link, ...] = ()
    # What else the same text may mean. Their texts and commands are templates.
    doubts: tuple[Doubt, ...] = ()
    unless: tuple[Pattern, ...] = ()
    near: tuple[Pattern, ...] = ()
    unless_near: tuple[Pattern, ...] = ()
    cite: tuple[Pattern, ...] = ()
    within: int = 10
    lines: int = 1
    units: Mapping[str, str] = field(default_factory=dict)
    culprit: str | None = None
    broad: bool = False
    # The ids of signatures that give way to it, where both match one message.
    beats: tuple[str, ...] = ()
    teardown: bool = False
    stops_nothing: bool = False
    any_program: bool = False
    by_exit: bool = False
    by_design: bool = False
    by_topic: bool = False
    # Set for a scheduler's own messages, which also show that a paste comes from it.
    scheduler: str | None = None
    # The file that it stands in.
    origin: str = ""
    from_site: bool = False

    @property
    def harmless(self) -> bool:
        """Known noise: it keeps other signatures off its line, and is never the answer."""
        return self.cause == Cause.UNKNOWN and self.basis is Basis.WARNING


@dataclass(frozen=True)
class Wording:
    """A site's or a program's words for the findings of a rule or a cause. Both may hold `*`."""

    rule: str = "*"
    cause: str = "*"
    summary: str | None = None
    detail: str | None = None
    fixes: tuple[FixTemplate, ...] = ()
    replace_fixes: bool = False
    links: tuple[Link, ...] = ()
    origin: str = ""

    def covers(self, rule: str, cause: str) -> bool:
        return fnmatchcase(rule, self.rule) and fnmatchcase(cause, self.cause)


@dataclass(frozen=True, eq=False)
class Program:
    """How a program's output is recognised, and the advice that fits it."""

    id: str
    patterns: tuple[Pattern, ...]
    examples: tuple[str, ...]
    advice: tuple[Wording, ...]
    # The programs that it is built on, whose advice gives way to its own.
    uses: tuple[str, ...] = ()
    origin: str = ""
    from_site: bool = False

    def advice_for(self, rule: str, cause: str) -> list[Wording]:
        return [advice for advice in self.advice if advice.covers(rule, cause)]

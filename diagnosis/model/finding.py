"""What a rule proposes, and what the judge makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from typing import Self

from diagnosis.model.capture import Line
from diagnosis.model.causes import Cause
from diagnosis.model.request import Change


class Confidence(StrEnum):
    """`HIGH` is for an answer that is right 99 times in 100. Only the judge gives one."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Support(StrEnum):
    """How a candidate came by its cause, from the strongest way to the weakest."""

    FIGURES = "checked figures"
    MESSAGE = "an exact message"  # or a scheduler's own state or code
    PATTERN = "a catch-all pattern"
    KEYWORD = "a keyword"
    ASSUMPTION = "an assumption"
    HINT = "a hint"  # the line looks relevant, and no more can be said

    @property
    def firm(self) -> bool:
        return self in (Support.FIGURES, Support.MESSAGE)

    @property
    def weakness(self) -> int:
        return list(Support).index(self)


class Basis(IntEnum):
    """What a finding rests on. The lower, the nearer to the root."""

    VERDICT = 1  # the scheduler's or the kernel's own reason
    FATAL = 2  # an error that names its cause
    GENERIC = 3  # a well-formed error, of no known kind
    SYMPTOM = 4  # teardown: other ranks' aborts, a wrapper's complaint, a bare signal
    EXIT = 5  # an exit code and nothing more
    STATUS = 6  # it runs, or it succeeded
    WARNING = 7  # the job may well have survived it


@dataclass(frozen=True)
class Fix:
    text: str
    command: str | None = None
    # The new request that it makes, if it makes one.
    change: Change | None = None


@dataclass(frozen=True)
class Bar:
    """One of several figures that compare, drawn against the largest of them."""

    label: str
    value: float
    text: str


@dataclass(frozen=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True)
class Doubt:
    """Something that could overturn a candidate. While one stands, the answer is not `high`."""

    # A whole sentence: "LSF says the same of a request that no host can ever meet."
    text: str
    # The other cause that gives the same evidence, if there is one.
    rival: Cause | None = None
    # The one command whose output would tell.
    command: str | None = None


@dataclass(frozen=True)
class Figures:
    """The numbers behind a finding, from which a follow-up question is answered."""

    # One of `RESOURCES`, "walltime", "cputime" or "nodes".
    resource: str
    asked: float | None = None
    used: float | None = None
    # The most that it could ever have, and the most that is free now.
    possible: float | None = None
    free: float | None = None


@dataclass(frozen=True)
class Candidate:
    """A rule's proposal. It says what it rests on, and has no confidence of its own."""

    cause: Cause
    rule: str
    summary: str
    support: Support
    basis: Basis = Basis.VERDICT
    detail: str | None = None
    evidence: tuple[Line, ...] = ()
    fixes: tuple[Fix, ...] = ()
    bars: tuple[Bar, ...] = ()
    links: tuple[Link, ...] = ()
    jobs: tuple[str, ...] = ()
    # The node or file system at fault, by which failures are grouped into incidents.
    culprit: str | None = None
    doubts: tuple[Doubt, ...] = ()
    figures: Figures | None = None
    # Why its place in time rules it out: "the job went on after it". It is then only recorded.
    set_aside: str | None = None
    # Its position among the log's messages; None if it rests on the scheduler's record.
    place: int | None = None
    # Whether a launcher sends this to the other ranks once one has failed, as it does SIGTERM.
    teardown: bool = False

    # Whether a process died of this, and the log shows no progress after it.
    last_words: bool = False
    # The cluster works as it is meant to, so on-call is not told, whatever the cause.
    by_design: bool = False
    # It is a guess about a job that still runs, from the end of that job's log.
    while_running: bool = False

    @property
    def sure(self) -> bool:
        """Whether its own evidence leaves no doubt. The judge also looks at other candidates."""
        return self.support.firm and not self.doubts

    @property
    def advice(self) -> tuple[Fix, ...]:
        """Its fixes or, if it has none, the general one for its cause."""
        return self.fixes or (Fix(self.cause.fix),)

    def adding(
        self,
        detail: str | None = None,
        evidence: Iterable[Line] = (),
        fixes: Iterable[Fix] = (),
        doubts: Iterable[Doubt] = (),
    ) -> Self:
        """A copy with these after its own."""
        return replace(
            self,
            detail=sentences(self.detail, detail),
            evidence=tuple(dict.fromkeys((*self.evidence, *evidence))),
            fixes=(*self.fixes, *fixes),
            doubts=(*self.doubts, *doubts),
        )

    def leading_with(
        self, detail: str | None = None, evidence: Iterable[Line] = (), fixes: Iterable[Fix] = ()
    ) -> Self:
        """A copy with these before its own."""
        first = replace(self, detail=detail, evidence=tuple(evidence), fixes=tuple(fixes))
        return first.adding(self.detail, self.evidence, self.fixes)


@dataclass(frozen=True)
class Finding(Candidate):
    """A candidate that the judge kept."""

    confidence: Confidence = field(kw_only=True)


@dataclass(frozen=True)
class Ruling:
    """What became of one candidate, and why: a row of `whyjob explain --why`."""

    candidate: Candidate
    kept: bool
    why: str


def sentences(*parts: str | None) -> str | None:
    """Joins the sentences that are not empty."""
    return " ".join(filter(None, parts)) or None

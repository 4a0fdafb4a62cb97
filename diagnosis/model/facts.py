"""What a scheduler's record says of a job, in the same terms on every scheduler."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from diagnosis.model.capture import Line
from diagnosis.model.finding import Candidate, Doubt
from diagnosis.model.job import State


class Actor(StrEnum):
    OWNER = "owner"
    ADMIN = "admin"
    # The scheduler itself: to preempt, or for a host's load.
    SCHEDULER = "scheduler"
    # Its owner or an administrator.
    PERSON = "person"
    UNKNOWN = "unknown"

    @classmethod
    def named(cls, name: str | None, owner: str | None) -> "Actor":
        """The user of this name, who held or cancelled the job of this owner."""
        if name and name == owner:
            return cls.OWNER
        return cls.ADMIN if (name and owner) or name in ("root", "condor") else cls.PERSON


class Needs(StrEnum):
    """What a job needs of the one that it depends on."""

    START = "start"
    END = "end"
    SUCCESS = "succeed"
    FAILURE = "fail"


@dataclass(frozen=True, kw_only=True)
class Fact:
    # The id that `--json` shows and that a site's `[[wording]]` may name.
    rule: str
    evidence: tuple[Line, ...]
    # A sentence on a quirk of this scheduler, added to the detail.
    remark: str | None = None
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Held(Fact):
    """`by` is `UNKNOWN` where the scheduler shows a hold and a dependency in the same way."""

    # Never `SCHEDULER`: a job that it has taken the hosts from is `Preempted` or `Suspended`.
    by: Actor
    name: str | None = None
    # For an administrator's hold: whether it is of the kind that the owner can lift.
    owner_can_release: bool = False


@dataclass(frozen=True, kw_only=True)
class Suspended(Fact):
    by: Actor


@dataclass(frozen=True)
class Parent:
    id: str
    needs: Needs = Needs.END
    state: State = State.UNKNOWN
    # Whether it is itself waiting for something that can never come.
    stuck: bool = False
    line: Line | None = None
    # The scheduler's reason, if what keeps it from ever starting is its own request.
    stuck_on: str | None = None
    # Whether the scheduler says that it did not end as needed, though its state may be unknown.
    lost: bool = False


@dataclass(frozen=True, kw_only=True)
class Depends(Fact):
    # Those that still hold it back, as far as they are known.
    parents: tuple[Parent, ...] = ()
    # Whether any one of them will do.
    any_one: bool = False
    # Whether the scheduler itself says that it can never be met, and the rule's id for that.
    never: bool = False
    rule_if_never: str


@dataclass(frozen=True, kw_only=True)
class Cancelled(Fact):
    by: Actor
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Preempted(Fact):
    pass


@dataclass(frozen=True, kw_only=True)
class HostLost(Fact):
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class OverLimit(Fact):
    """The scheduler says which limit stopped it. Figures that are not given are the job's own."""

    # "memory", "disk", "walltime" or "cputime".
    resource: str
    asked: float | None = None
    used: float | None = None


@dataclass(frozen=True, kw_only=True)
class Killed(Fact):
    """It was killed as a scheduler kills at a limit, but the record names none."""

    # For each limit that this scheduler enforces so: the rule's id if that one was reached.
    rule_by_limit: Mapping[str, str]
    # Limits that differ from the job's request.
    limits: Mapping[str, float | None] = field(default_factory=dict)
    # Whether the record says that it was some limit.
    at_a_limit: bool = False


@dataclass(frozen=True, kw_only=True)
class Waiting:
    """A pending job, with the reason that the scheduler states, if it states one."""

    reason: Candidate | None
    evidence: tuple[Line, ...]
    # Whether that reason is one that the hosts and the queue's limits can explain or overturn.
    about_hosts: bool = True
    # Whether the scheduler has found it a place, which overrules our own "never".
    has_place: bool = False
    # The rule's id if the request is over a limit of its queue; `{resource}` is filled in.
    # None where the scheduler's reason shows that it has passed those limits.
    rule_if_over_limit: str | None


# A candidate is for what only this scheduler has, where one decision leads to either.
AnyFact = Fact | Waiting | Candidate

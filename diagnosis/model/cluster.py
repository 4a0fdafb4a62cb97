"""What a cluster offers, and what its administrator says about it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from diagnosis.model.capture import Line
from diagnosis.model.request import MEMORY, Resources

CLUSTER_SCHEDULERS = ("slurm", "lsf", "htcondor", "pbs", "sge", "hpcpack")
SCHEDULERS = (*CLUSTER_SCHEDULERS, "swift")


class Blocker(StrEnum):
    """Why a host cannot take this job now, although it is big enough."""

    DOWN = "down"
    RESERVED = "reserved"
    MAINTENANCE = "maintenance"


@dataclass(frozen=True)
class Reservation:
    """A time in which a host is kept for others, or for maintenance."""

    # As a reply names it: "reservation R12".
    name: str
    begins: datetime
    ends: datetime | None
    maintenance: bool
    line: Line | None


@dataclass(frozen=True)
class Host:
    name: str
    total: Resources
    free: Resources = field(default_factory=dict)
    # Limits on what one job may take here, where they are below the total.
    cap: Resources = field(default_factory=dict)
    # None when the host serves every queue.
    queues: frozenset[str] | None = None
    # None when unknown.
    features: frozenset[str] | None = None
    gpu_models: frozenset[str] | None = None
    block: Blocker | None = None
    # The scheduler's words for the block: a drain reason, a reservation's name.
    block_reason: str | None = None
    blocked_since: datetime | None = None
    # When the next downtime begins: a job must end before it.
    closes_at: datetime | None = None
    # When that downtime ends, or the one that is under way.
    reopens_at: datetime | None = None
    # Longer jobs than this find the host reserved.
    max_walltime: int | None = None
    line: Line | None = None
    # Where each free amount stands, by its resource, if not on `line`.
    free_lines: Mapping[str, Line] = field(default_factory=dict)
    # What to leave to the operating system, where the total includes that.
    system_memory: float = 0

    @property
    def memory_to_offer(self) -> float:
        """The most that a fix may suggest."""
        total = self.total.get(MEMORY) or self.cap.get(MEMORY, math.inf)
        return min(total - self.system_memory, self.cap.get(MEMORY, math.inf))

    def under(self, reservation: Reservation, now: datetime) -> Self:
        """Until a reservation begins, the host takes the jobs that end before it."""
        begins, maintenance = reservation.begins, reservation.maintenance
        host = replace(self, block_reason=reservation.name, line=reservation.line)
        host = replace(host, reopens_at=reservation.ends) if maintenance else host
        left = int((begins - now).total_seconds())
        if left <= 0:
            return replace(host, block=Blocker.MAINTENANCE if maintenance else Blocker.RESERVED)
        if self.block:
            return self
        if maintenance:
            return replace(host, closes_at=begins) if begins <= (self.closes_at or begins) else self
        return replace(host, max_walltime=left) if left < (self.max_walltime or math.inf) else self


def summed(amounts: Iterable[Resources]) -> Resources:
    """For a host that its scheduler lists in parts."""
    total: Counter[str] = Counter()
    for part in amounts:
        total.update(part)
    return dict(total)


@dataclass(frozen=True)
class Inventory:
    """Hosts as one job sees them. "Never" is only certain when it is complete."""

    hosts: tuple[Host, ...]
    complete: bool


@dataclass(frozen=True)
class Ceiling:
    """The most that one job can ever have."""

    # One of `RESOURCES`, "walltime" or "nodes".
    resource: str
    most: float
    line: Line | None
    # Who sets it, if not the queue itself.
    holder: str | None = None
    # Whether it counts on each host, and not over all of them.
    per_host: bool = False


@dataclass(frozen=True)
class Queue:
    """A queue or partition, with the tightest limits that hold there for one job of one user."""

    name: str
    open: bool = True
    # Whether the job's owner may submit to it; None when unknown.
    usable: bool | None = None
    max_walltime: int | None = None
    max_nodes: int | None = None
    max_per_job: Resources = field(default_factory=dict)
    max_per_host: Resources = field(default_factory=dict)
    line: Line | None = None
    # The queues whose jobs may stop this one's, on hosts that they share.
    preempted_by: frozenset[str] = frozenset()
    # Who sets each limit and where that stands, by its resource, if not the queue on `line`.
    ceilings: Mapping[str, Ceiling] = field(default_factory=dict)

    def under(self, ceilings: Iterable[Ceiling]) -> Self:
        """With the tightest of these limits on each resource."""
        tightest_last = sorted(ceilings, key=lambda c: (c.per_host, c.most))[::-1]
        most = {c.resource: int(c.most) for c in tightest_last if not c.per_host}
        return replace(
            self,
            max_walltime=most.pop("walltime", None),
            max_nodes=most.pop("nodes", None),
            max_per_job=most,
            max_per_host={c.resource: c.most for c in tightest_last if c.per_host},
            ceilings={c.resource: c for c in tightest_last},
        )


@dataclass(frozen=True)
class Allocation:
    """A budget of hours."""

    # Whose it is: "account physics".
    holder: str
    # What it counts: "CPU", "GPU", "billing".
    unit: str
    granted: float
    used: float


@dataclass(frozen=True)
class Site:
    """The settings of one cluster that bear on a diagnosis."""

    name: str | None = None
    scheduler: str | None = None
    # An IANA name or an offset such as "+0100".
    timezone: str | None = None
    # Title to address; linked from "busy" answers.
    dashboards: Mapping[str, str] = field(default_factory=dict)
    # The scheduler's own settings, in the shape of its `options` type.
    options: Mapping[str, Any] = field(default_factory=dict)

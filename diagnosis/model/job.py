"""A job as its scheduler records it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from diagnosis.model.capture import Line
from diagnosis.model.request import Request


class State(StrEnum):
    PENDING = "pending"
    HELD = "held"
    RUNNING = "running"
    SUSPENDED = "suspended"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"

    @property
    def waiting(self) -> bool:
        return self in (State.PENDING, State.HELD)

    @property
    def ended(self) -> bool:
        return self in (State.COMPLETED, State.FAILED, State.CANCELLED)


@dataclass(frozen=True)
class Usage:
    """What was measured; memory and disk are peaks on one host."""

    memory: int | None = None
    disk: int | None = None
    walltime: int | None = None
    cputime: int | None = None


# Shared, since a list may hold 100,000 jobs of which little is known.
_NO_REQUEST, _NO_USAGE = Request(), Usage()
_NOTHING: Mapping[str, Any] = {}


@dataclass(frozen=True, slots=True)
class Job:
    """One job or array task. None is unknown, as in a paste that shows only part of a record."""

    id: str | None
    state: State = State.UNKNOWN
    name: str | None = None
    owner: str | None = None
    account: str | None = None
    queue: str | None = None
    # The scheduler's own word for why it waits or ended.
    reason: str | None = None
    request: Request = _NO_REQUEST
    usage: Usage = _NO_USAGE
    exit_code: int | None = None
    signal: int | None = None
    submitted: datetime | None = None
    started: datetime | None = None
    ended: datetime | None = None
    expected_start: datetime | None = None
    # This and `array_tasks` may be ranges of millions (model/ranges.py): never copy them whole.
    hosts: Sequence[str] = ()
    workdir: str | None = None
    script: str | None = None
    submit_line: str | None = None
    # Where its output goes, as far as is known. The last part of a path may hold a `*`.
    log_paths: tuple[str, ...] = ()
    # The jobs that still hold this one back.
    depends_on: tuple[str, ...] = ()
    array_id: str | None = None
    # The array indices that this record stands for: one, or a range that has not started.
    array_tasks: Sequence[int] = ()
    # How many more jobs this one stands for, as the example of a group.
    more_alike: int = 0
    # The scheduler's own name for its state, and its remark on the job in free text.
    own_state: str = ""
    comment: str = ""
    # Which product of its family the scheduler is, where they differ and the record shows it.
    flavour: str = ""
    # The scheduler's other fields, for its own rules.
    native: Mapping[str, str] = field(default_factory=lambda: _NOTHING)
    # Where each value came from. Shared rules cite "state", "exit", "request", "usage", "start"
    # and "depends_on"; a scheduler adds its own keys.
    lines: Mapping[str, Line] = field(default_factory=lambda: _NOTHING)

    def __hash__(self) -> int:
        """So that `case.once` can keep what was worked out for a job."""
        return hash((self.id, self.queue))

    def cite(self, *keys: str) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(self.lines[key] for key in keys if key in self.lines))

    @property
    def queues(self) -> tuple[str, ...]:
        """Those in which it may run. With none, that is any."""
        return self.request.queues or ((self.queue,) if self.queue else ())

    @property
    def only_host(self) -> str | None:
        return self.hosts[0] if len(self.hosts) == 1 else None

    @property
    def fatal_signal(self) -> int | None:
        """The signal that ended it. A shell reports one as an exit code: 128 and its number."""
        return self.signal or max((self.exit_code or 0) - 128, 0) or None

    @property
    def label(self) -> str:
        """The subject of a sentence about this job."""
        more = f" (and {self.more_alike:,} more like it)" if self.more_alike else ""
        return f"Job {self.id}{more}" if self.id else "The job"

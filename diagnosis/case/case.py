"""What a rule is given, and the interface of a scheduler. Each refers to the other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import ClassVar, TypedDict

from diagnosis.case.captures import Captures
from diagnosis.case.inquiry import Inquiry
from diagnosis.case.probes import LogProbe, ProbeSpec
from diagnosis.case.syntax import Syntax
from diagnosis.catalogue.index import Catalogue
from diagnosis.model import Capture, Inventory, Job, Line, Queue, State
from diagnosis.model.activity import Activity
from diagnosis.model.cluster import Allocation
from diagnosis.model.facts import AnyFact
from diagnosis.text.patterns import Pattern

Rule = Callable[["Case", Job], Iterable[AnyFact]]

# Runs a probe, by its name and values, and gives its output: "" if it failed.
RunProbe = Callable[[str, dict[str, str]], str]
# (run, job id, stream) -> (absolute path, owner), or None when the job has no such log.
LocateLog = Callable[[RunProbe, str, str], "tuple[str, str] | None"]


class NoOptions(TypedDict):
    pass


class Case(Captures):
    """One pass over an inquiry, as one scheduler sees it."""

    def __init__(
        self, inquiry: Inquiry, scheduler: Scheduler, catalogue: Catalogue, blind: bool = False
    ) -> None:
        super().__init__(inquiry, blind)
        self.scheduler = scheduler
        self.catalogue = catalogue

    def log(self, job_id: str, stream: str, size: int) -> Capture | None:
        """The end of one of the job's log files, or the record of why it could not be read."""
        locate = type(self.scheduler).locate_log
        if not self.live or self.blind or locate is None:
            return None
        specs = {spec.name: spec for spec in self.scheduler.probes}

        def run(name: str, values: dict[str, str]) -> str:
            capture = self.attempt(specs[name], **values)
            if capture is None and self.awaiting:
                raise _NotYet
            return capture.text if capture and capture.usable else ""

        try:
            place = locate(run, job_id, stream)
        except _NotYet:
            return None
        return place and self._fetched(LogProbe(self.scheduler.name, job_id, stream, size, *place))

    def speaker(self, rule: str) -> str | None:
        """The scheduler that prints the message which this signature matches, if any."""
        return entry.scheduler if (entry := self.catalogue.entry(rule)) else None

    def under(self, scheduler: Scheduler) -> Case:
        """The same pass as another scheduler sees it: for a workflow system's batch jobs."""
        other = copy(self)
        other.scheduler = scheduler
        other._once = {}
        return other


class _NotYet(Exception):
    """A log's place depends on a probe that has not been run."""


class Scheduler:
    """Translates one scheduler into the shared model. As it stands, it is "no scheduler".

    A method that a scheduler cannot serve keeps its default, and what builds on it is left out.
    Each asks `case` for what it needs, and returns what it can from the captures so far.
    """

    name: ClassVar[str] = ""
    title: ClassVar[str] = ""
    # The scheduler is taken to be installed where all of these are on the PATH.
    programs: ClassVar[tuple[str, ...]] = ()
    windows: ClassVar[bool] = False
    # An argument shape, as in `diagnosis.probes`.
    job_id: ClassVar[str] = ""
    id_examples: ClassVar[str] = ""
    # A TypedDict of what `[clusters.NAME.options]` may hold: JSON-like values, not nested types.
    options: ClassVar[type] = NoOptions
    probes: ClassVar[tuple[ProbeSpec, ...]] = ()
    # What its commands say when there is no such job, and when the scheduler cannot be reached.
    not_found: ClassVar[Pattern | None] = None
    down: ClassVar[Pattern | None] = None
    # What they say where ended jobs are forgotten at once.
    no_history: ClassVar[Pattern | None] = None
    # The first line of each event in its log of events, with the group `job`.
    event_log: ClassVar[Pattern | None] = None
    # They yield facts for the shared rules, and candidates for what only this scheduler has.
    rules: ClassVar[tuple[Rule, ...]] = ()
    syntax: ClassVar[Syntax] = Syntax()
    # Its words for shared ideas, where they differ: "queue", "host".
    words: ClassVar[Mapping[str, str]] = {}
    log_streams: ClassVar[tuple[str, ...]] = ("stderr", "stdout")
    # `logpath.locate`, unbound. The gate carries that module too, so it imports only the
    # standard library and must run on Python 3.6 once its annotations are taken out.
    locate_log: ClassVar[LocateLog | None] = None

    def look_up(self, case: Case, job_id: str) -> Sequence[Job]:
        """The job's record on the cluster, or one for each task of an array."""
        return ()

    def pasted_jobs(self, case: Case) -> Sequence[Job]:
        return ()

    def jobs(self, case: Case, job_id: str | None) -> Sequence[Job]:
        """Those with this id. Without one, every job that a paste shows."""
        if case.live:
            return case.once(self.look_up, job_id) if job_id else ()
        shown = case.once(self.pasted_jobs)
        return [job for job in shown if job_id is None or self.is_called(job, job_id)]

    def is_id(self, text: str) -> bool:
        return bool(text and Pattern(self.job_id).fullmatch(text))

    def is_called(self, job: Job, job_id: str) -> bool:
        return job_id in (job.id, job.array_id)

    def inventory(self, case: Case, job: Job) -> Inventory | None:
        return None

    def queues(self, case: Case, job: Job) -> Sequence[Queue]:
        return ()

    def log_lines(self, lines: Sequence[Line]) -> Sequence[Line]:
        """The lines that may be evidence: without job names, scripts and earlier attempts."""
        return lines

    def jobs_of_user(self, case: Case, user: str) -> Sequence[Job]:
        """The user's jobs that are in the queue or ended in the last day."""
        return ()

    def jobs_by_id(self, case: Case, job_ids: Sequence[str]) -> Sequence[Job]:
        """At least the id and the state of each, in as few commands as the scheduler allows."""
        return [job for job_id in job_ids for job in self.jobs(case, job_id)]

    def earlier_runs(self, case: Case, job: Job) -> Sequence[Job]:
        """The owner's ended jobs of the last month that have this job's name."""
        return ()

    def jobs_around(self, case: Case, job: Job) -> Sequence[Job]:
        """Everyone's jobs that ended within an hour of this one: owner, state and hosts."""
        return ()

    def jobs_beside(self, case: Case, job: Job) -> Sequence[Job]:
        """Of `jobs_around`, at least those on this job's hosts. It may cost far less."""
        return self.jobs_around(case, job)

    def waiting_jobs(self, case: Case) -> Sequence[Job] | None:
        """Everyone's waiting jobs: state, queues and array tasks. None if they cannot be listed.

        `PENDING` is for those that compete for room, and `HELD` for those that something else
        keeps back.
        """
        return None

    def contested_queues(self, case: Case) -> Collection[str] | None:
        """Those in which a job is waiting for room. None if that is unknown."""
        waiting = self.waiting_jobs(case)
        pending = (job for job in waiting or () if job.state is State.PENDING)
        names = {name for job in pending for name in job.request.queues or [job.queue] if name}
        return None if waiting is None else names

    def allocations(self, case: Case, user: str) -> Sequence[Allocation] | None:
        """The budgets that the user's jobs are charged to. None if the scheduler cannot tell."""
        return None

    def activity(self, case: Case, job: Job) -> Activity:
        """How hard the job works. Most schedulers keep that in its record."""
        used = job.usage
        lines = job.cite("usage", "cputime")
        return Activity(used.cputime, used.walltime, used.memory, lines=lines)

    def hiding(self, case: Case, owner: str | None) -> str | None:
        """The setting that hides this user's jobs from the bot; with None, other people's."""
        return None

    def word(self, idea: str) -> str:
        return self.words.get(idea, idea)

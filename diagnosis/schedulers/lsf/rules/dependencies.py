"""The jobs in a dependency condition (-w) that still hold a job back."""

import re
from collections.abc import Iterator, Sequence

from diagnosis.case.case import Case
from diagnosis.model import Job, State
from diagnosis.model.facts import AnyFact, Depends, Needs, Parent
from diagnosis.schedulers.lsf import probes
from diagnosis.schedulers.lsf.job import reasons_of, record_of
from diagnosis.schedulers.lsf.parsers.jobs import STATES, read_history
from diagnosis.schedulers.lsf.parsers.policies import read_parents
from diagnosis.schedulers.lsf.parsers.record import JobRecord
from diagnosis.text.squashed import squash

# A bare id means done(id).
_TERM = re.compile(r"(?:^|(?<=[&|(!]))(?:(\w{1,12})\()?(\d{1,12}(?:\[\d{1,10}\])?)(?![\w*])")
# How many parents' records are read: half as many at each step up a chain.
_MOST_READ = 4
_NEEDS = {
    "done": Needs.SUCCESS,
    "post_done": Needs.SUCCESS,
    "exit": Needs.FAILURE,
    "started": Needs.START,
}


def depends(case: Case, job: Job) -> Iterator[AnyFact]:
    reasons, record = reasons_of(job), record_of(job)
    if not (job.state.waiting and (said := reasons.of("dependency"))):
        return
    others = () if case.live else [record_of(other) for other in case.scheduler.jobs(case, None)]
    parents, any_one = open_parents(case, record, others), "|" in (record.get("dependency") or "")
    # Where any one will do, those that have ended in the wrong way no longer matter.
    hopeful = [parent for parent in parents if not (any_one and parent.state.ended)]
    yield Depends(
        rule="lsf.dependency",
        rule_if_never="lsf.dead_dependency",
        evidence=(said[0].line, *job.cite("depends_on")),
        parents=tuple(hopeful or parents),
        any_one=any_one,
        never=bool(reasons.of("never")),
    )


def open_parents(
    case: Case, record: JobRecord, others: Sequence[JobRecord] = (), depth: int = 0
) -> list[Parent]:
    """`others` are the rest of a paste's jobs, which may show the parents' states."""
    text = squash(record.get("dependency") or "")
    conditions = {job_id: name or "done" for name, job_id in _TERM.findall(text)}
    # bjdepinfo also resolves the conditions that go by a job's name.
    capture = case.attempt(probes.PARENTS, job=record.get("jobid"))
    rows = {row.values["parent"]: row for row in (capture.parse(read_parents) if capture else ())}
    by_name = set(re.findall(r"\b([a-z_]{4,12})\(", text))
    usual = by_name.pop() if len(by_name) == 1 else "ended"
    shown = {other.get("jobid"): other for other in others}
    parents = []
    for at, job_id in enumerate({**conditions, **rows}):
        # A negated condition is not worked out, so nothing is claimed of how its jobs must end.
        needs = Needs.END if "!" in text else _NEEDS.get(conditions.get(job_id, usual), Needs.END)
        stat, line = None, None
        if row := rows.get(job_id):
            stat, line = row.get("parent_status"), row.lines["parent"]
        own = shown.get(job_id)
        if case.live and capture and stat in (None, "PEND") and at < _MOST_READ >> depth:
            own = _record_of(case, job_id)
        if own and own.get("stat"):
            stat, line = own.get("stat"), own.lines.get("stat")
        stuck = own is not None and _is_stuck(case, own, others, depth + 1)
        parents.append(Parent(job_id, needs, STATES.get(stat or "", State.UNKNOWN), stuck, line))
    return [parent for parent in parents if not _is_met(parent)]


def _record_of(case: Case, job_id: str) -> JobRecord | None:
    """None for an array, which has no one state."""
    capture = case.attempt(probes.RECORD, job=job_id)
    records = capture.parse(read_history) if capture else []
    return records[0] if len(records) == 1 else None


def _is_stuck(case: Case, record: JobRecord, others: Sequence[JobRecord], depth: int) -> bool:
    if record.reasons.of("never"):
        return True
    if not record.reasons.of("dependency") or "|" in (record.get("dependency") or ""):
        return False
    further = open_parents(case, record, others, depth) if _MOST_READ >> depth else ()
    return any(parent.stuck for parent in further)


def _is_met(parent: Parent) -> bool:
    if parent.needs is Needs.START:
        return parent.state is not State.UNKNOWN and not parent.state.waiting
    wanted = {Needs.SUCCESS: State.COMPLETED, Needs.FAILURE: State.FAILED}.get(parent.needs)
    return parent.state is wanted if wanted else parent.state.ended

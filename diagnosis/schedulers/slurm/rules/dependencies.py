"""The jobs that a job depends on, and how each of them stands."""

from collections.abc import Iterator, Mapping

from diagnosis.case.case import Case
from diagnosis.model import Job, State
from diagnosis.model.facts import Depends, Needs, Parent
from diagnosis.schedulers.slurm import lookup, probes
from diagnosis.schedulers.slurm.job import dependencies, state_of
from diagnosis.schedulers.slurm.parsers.queue import WaitingJobs
from diagnosis.schedulers.slurm.parsers.reasons import (
    DEPENDENCY,
    NEVER_SATISFIED,
    is_hold,
    limit_named,
    reason_named,
    reason_row,
)
from diagnosis.text.table import Record

_NEEDS = {
    "after": Needs.START,
    "afterok": Needs.SUCCESS,
    "aftercorr": Needs.SUCCESS,
    "afternotok": Needs.FAILURE,
}
_Others = WaitingJobs | Mapping[str, Record]
_SINGLETON = "It waits for earlier jobs of the same name and owner to end."


def depends(case: Case, job: Job) -> Iterator[Depends]:
    text, reason = job.native.get("dependency", ""), reason_named(job.native.get("reason"))
    never = reason == NEVER_SATISFIED
    removed = never and job.state is State.CANCELLED
    # Slurm names one obstacle at a time, so a hold or a start time can hide a dependency.
    if not (removed or (job.state.waiting and (text or never or reason == DEPENDENCY))):
        return
    named = dependencies(text)
    others = case.once(_others) if named and not never else {}
    yield Depends(
        rule="slurm.dependency",
        rule_if_never="slurm.dependency_removed" if removed else "slurm.dependency_never",
        evidence=job.cite("state", "depends_on"),
        remark=_SINGLETON if "singleton" in text and not never else None,
        parents=tuple(_parent(*one, others) for one in named),
        any_one="?" in text,
        never=never,
    )


def _others(case: Case) -> _Others:
    if case.live:
        queue = case.output(probes.WAITING)
        return queue.read(WaitingJobs) if queue else {}
    return {r.values.get("jobid", "").partition("_[")[0]: r for r in case.once(lookup.pasted)}


def _parent(kind: str, job_id: str, status: str, others: _Others) -> Parent:
    needs, row = _NEEDS.get(kind, Needs.END), others.get(job_id)
    line = next(iter(row.cite("reason", "jobstate", "jobid")), None) if row else None
    if status == "failed":
        state = State.COMPLETED if needs is Needs.FAILURE else State.UNKNOWN
        return Parent(job_id, needs, state, line=line, lost=True)
    if row is None:
        return Parent(job_id, needs)
    if (state := state_of(row)).ended:
        return Parent(job_id, needs, state, line=line)
    reason = row.get("reason")
    if reason_named(reason) == NEVER_SATISFIED or _behind_a_dead_job(row, others):
        return Parent(job_id, needs, state, stuck=True, line=line)
    return Parent(
        job_id,
        needs,
        State.HELD if is_hold(reason) else state,
        line=line,
        stuck_on=reason if _never_starts(reason) else None,
    )


def _never_starts(reason: str | None) -> bool:
    if limit := limit_named(reason):
        return limit.binds_one_job
    row = reason_row(reason)
    return bool(row and row.cause.startswith("request.") and row.support.firm and not row.doubts)


def _behind_a_dead_job(row: Record, others: _Others) -> bool:
    """Slurm says only "Dependency" of a job whose parent waits for ever."""
    texts, seen = [row.get("dependency") or ""], set()
    for text in texts:
        # With "?", any one parent will do.
        for _, parent, status in () if "?" in text else dependencies(text):
            above = None if parent in seen else others.get(parent)
            seen.add(parent)
            reason = above.get("reason") if above else None
            if status == "failed" or _never_starts(reason) or reason == NEVER_SATISFIED:
                return True
            texts.append((above and above.get("dependency")) or "")
    return False

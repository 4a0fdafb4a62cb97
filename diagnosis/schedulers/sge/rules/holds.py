"""Holds, dependencies and suspension."""

from collections.abc import Iterator

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Job, State
from diagnosis.model.facts import Actor, Depends, Fact, Held, Parent, Suspended
from diagnosis.rules.rows import from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.sge import probes
from diagnosis.schedulers.sge.job import detail_of
from diagnosis.schedulers.sge.parsers import tables
from diagnosis.schedulers.sge.syntax import number_of

_MOST_ERRORS = 50


def error_state(case: Case, job: Job) -> Iterator[Candidate]:
    """Grid Engine holds a job that it could not start."""
    if "E" not in (job.reason or ""):
        return
    detail = detail_of(job)
    errors = detail.errors[:_MOST_ERRORS] if detail else []
    key = "error with a reason" if errors else "error"
    yield from scan(case, job, errors) or [from_state(case, job, key, *errors[:2])]


def holds(case: Case, job: Job) -> Iterator[Fact]:
    if job.state is not State.HELD or "h" not in (job.reason or ""):
        return
    detail = detail_of(job)
    remarks = [line for line in detail.remarks if "hold state" in line.text] if detail else []
    evidence = (*job.cite("state"), *remarks)
    # qstat -j does not say who holds a job.
    holders = {kind for kind in ("hu", "ho", "hs") if _is_listed(case, job, kind)}
    if holders - {"hu"}:
        yield Held(rule="sge.hold_admin", evidence=evidence, by=Actor.ADMIN)
    if "hu" in holders:
        yield Held(rule="sge.hold_user", evidence=evidence, by=Actor.OWNER)
    if job.depends_on:
        yield Depends(
            rule="sge.dependency",
            rule_if_never="sge.dependency",
            evidence=job.cite("depends_on", "state"),
            parents=tuple(map(Parent, job.depends_on)),
            remark="It then starts even after a failure, unless that has exit code 100.",
        )
    elif not holders:
        yield Held(rule="sge.hold", evidence=evidence, by=Actor.PERSON if detail else Actor.UNKNOWN)


def _is_listed(case: Case, job: Job, kind: str) -> bool:
    rows = case.parsed(probes.HOLDS, tables.rows, kind=kind, user=job.owner)
    return any(row.id == number_of(job) for row in rows or ())


def suspension(case: Case, job: Job) -> Iterator[Suspended]:
    letters, evidence = job.reason or "", job.cite("state")
    if job.state is not State.SUSPENDED:
        return
    if "s" in letters:
        yield Suspended(rule="sge.suspended", evidence=evidence, by=Actor.PERSON)
        return
    # "T" is for a host's load. "S" is for a queue, which a higher one or a person has suspended.
    by = Actor.SCHEDULER if "T" in letters else Actor.UNKNOWN
    remark = "Its time limit keeps running meanwhile."
    yield Suspended(rule="sge.queue_suspended", evidence=evidence, by=by, remark=remark)

"""Hands the batch jobs that carry Swift's workers to their own scheduler's rules."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.case.registry import marker_of, scheduler_named
from diagnosis.jobs import diagnose_job
from diagnosis.model import Basis, Candidate, Cause, Job, Line, State
from diagnosis.model.cluster import CLUSTER_SCHEDULERS
from diagnosis.schedulers.swift.lookup import Run

_MOST_JOBS = 3
# Swift cancels its own blocks when it ends.
_NO_NEWS = (Cause.UNKNOWN, Cause.OK_RUNNING, Cause.OK_COMPLETED, Cause.KILLED_CANCELLED)


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    if isinstance(job, Run):
        yield from (f for f in case.once(findings, job.id) if f.basis <= Basis.GENERIC)


def cluster(case: Case) -> Case | None:
    name = case.site.options.get("batch")
    return case.under(scheduler_named(name)) if case.live and name else None


def findings(case: Case, path: str | None) -> list[Candidate]:
    found = []
    for run in case.scheduler.jobs(case, path):
        if not isinstance(run, Run) or run.state is State.COMPLETED:
            continue
        for other, job, line in _looked_up(case, run) if case.live else _pasted(case):
            root = diagnose_job(other, job).findings[0]
            # While some workers run, a block that still waits is no trouble.
            waits = root.cause.startswith("queue.") and "worker" in run.story.marks
            is_swifts = case.speaker(root.rule) == "swift"
            if root.cause not in _NO_NEWS and not waits and not is_swifts:
                found.append(_as_swifts(root, job, line))
    return found


def _looked_up(case: Case, run: Run) -> Iterator[tuple[Case, Job, Line | None]]:
    other = cluster(case)
    if other is None:
        return
    for job_id, line in list(run.story.batch_jobs.items())[-_MOST_JOBS:]:
        jobs = other.scheduler.jobs(other, job_id) if other.scheduler.is_id(job_id) else ()
        # The log is its owner's text, and ids are reused: it cannot vouch for another's job.
        if jobs and run.owner and jobs[0].owner == run.owner:
            yield other, jobs[0], line
        elif not case.awaiting:
            case.could_not_check("a batch job in the log (I find none of the owner's with its id)")


def _pasted(case: Case) -> Iterator[tuple[Case, Job, Line | None]]:
    text = "\n".join(line.text for line in case.paste)
    for name in CLUSTER_SCHEDULERS:
        if marker_of(name).search(text):
            other = case.under(scheduler_named(name))
            shown = [job for job in other.scheduler.jobs(other, None) if job.id]
            known = [job for job in shown if job.state is not State.UNKNOWN]
            yield from ((other, job, None) for job in known[:_MOST_JOBS])


def _as_swifts(finding: Candidate, job: Job, named_in: Line | None) -> Candidate:
    summary = finding.summary.replace(job.label, f"Swift's batch job {job.id}", 1)
    return replace(finding, summary=summary).adding(
        "That job carries the workers, and Swift writes its request: to make a change last, make it"
        " in the site's configuration.",
        [named_in] if named_in else [],
    )

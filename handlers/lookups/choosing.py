"""Which cluster has a job, and whether a paste is about a job that can be looked up."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, Unpack

from diagnosis.case.registry import scheduler_named
from diagnosis.engine import problems, queries
from diagnosis.model import Cause, Fix, Job, Line, Problem, Report
from diagnosis.report.finish import shorten
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.workflows.console import Step, failed_steps
from handlers.lookups.lookup import SWIFT_PREFIX, Answer, How
from handlers.ports.cluster import Cluster

# Seconds that the other clusters get once one has the job, so that a dead one holds nobody up.
GRACE = 2.0

_NAMED = Pattern(r"(?s)([A-Za-z][\w.-]*):(.+)")

# The asker's own recent jobs on a cluster.
OwnJobs = Callable[[Cluster], Awaitable[Sequence[Job]]]


class JobLookup(Protocol):
    async def job(self, cluster: Cluster, job_id: str, **how: Unpack[How]) -> Answer: ...


def cluster_named(clusters: Mapping[str, Cluster], name: str) -> Cluster | None:
    return next((c for known, c in clusters.items() if known.casefold() == name.casefold()), None)


def candidates(
    clusters: Mapping[str, Cluster], text: str, default: str | None = None
) -> tuple[list[Cluster], str] | Report:
    """The clusters to ask and the bare id, or why there are none."""
    name, job_id = _name_and_id(clusters, text)
    pool = list(clusters.values())
    if name is not None:
        cluster = cluster_named(clusters, name)
        if cluster is None:
            return unknown_cluster(clusters, name)
        pool = [cluster]
    fitting = [cluster for cluster in pool if _could_have(cluster, job_id)]
    if not fitting:
        scheduler = scheduler_named(pool[0].scheduler) if len(pool) == 1 else None
        return problems.malformed_id(job_id, scheduler if scheduler and scheduler.name else None)
    return [cluster for cluster in fitting if cluster.name == default] or fitting, job_id


def _name_and_id(clusters: Mapping[str, Cluster], text: str) -> tuple[str | None, str]:
    if text.startswith(SWIFT_PREFIX):
        return None, text
    # With `--ssh`, the cluster is named after its host, which may be "10.0.0.1" or "login:2222".
    if known := [name for name in clusters if text.startswith(f"{name}:")]:
        name = max(known, key=len)
        return name, text.removeprefix(f"{name}:")
    named = _NAMED.fullmatch(text)
    return (named[1], named[2]) if named else (None, text)


def unknown_cluster(clusters: Mapping[str, Cluster], name: str) -> Report:
    return problems.problem_report(
        Problem.MALFORMED_ID,
        f'I know no cluster called "{shorten(name, 60)}".',
        Fix(f"Use one of these: {', '.join(clusters)}."),
    )


async def find_job(
    lookup: JobLookup,
    clusters: Mapping[str, Cluster],
    text: str,
    *,
    default: str | None = None,
    **how: Unpack[How],
) -> list[Answer]:
    """The answer for `ID`, `CLUSTER:ID` or `swift:PATH`. More than one is a tie."""
    chosen = candidates(clusters, text, default)
    if isinstance(chosen, Report):
        return [Answer(chosen)]
    asked, job_id = chosen
    look = partial(lookup.job, job_id=job_id, **how)
    tasks = {cluster.name: asyncio.create_task(look(cluster)) for cluster in asked}
    answers = await _until_found(tasks)
    found = [answer for answer in answers.values() if not answer.report.problem]
    # A cluster that could not be asked may have a job of that id too.
    unheard = tuple(
        f"whether {name} has a job {job_id} too (it did not answer)"
        for name in tasks
        if name not in answers or _failed(answers[name])
    )
    if not found:
        return [_best_refusal(list(answers.values()), job_id, how.get("versus"))]
    return [
        replace(a, report=replace(a.report, not_checked=a.report.not_checked + unheard))
        for a in found
    ]


async def look_live(
    lookup: JobLookup,
    clusters: Mapping[str, Cluster],
    pasted: Answer,
    *,
    named: str | None = None,
    default: str | None = None,
    deep: bool = False,
    own_jobs: OwnJobs | None = None,
) -> Answer:
    """`named` is the job that the asker said the paste is about."""
    report = pasted.report
    job_id = (report.job and report.job.id) or named
    several = len({job for finding in report.findings for job in finding.jobs}) > 1
    kind = None if report.scheduler == "swift" else report.scheduler
    alike = {n: c for n, c in clusters.items() if not kind or c.scheduler in (None, kind)}
    paste = pasted.inquiry.paste if pasted.inquiry else ()
    if alike and (steps := await asyncio.to_thread(failed_steps, paste)):
        found = await _find_step(lookup, alike, steps, paste, default, own_jobs)
        if found or any(step.job_id == job_id for step in steps):
            return found if found and not _knows_less(found, pasted) else pasted
    if not (job_id and alike and pasted.inquiry) or several:
        return pasted
    answers = await find_job(lookup, alike, job_id, default=default, paste=paste, deep=deep)
    agreeing = [
        answer
        for answer in answers
        if answer.report.job
        and kind in (None, answer.report.scheduler)
        and (report.job is None or queries.agrees(report.job, answer.report.job))
    ]
    if len(agreeing) != 1 or _knows_less(agreeing[0], pasted):
        return pasted
    return agreeing[0]


async def _find_step(
    lookup: JobLookup,
    clusters: Mapping[str, Cluster],
    steps: Sequence[Step],
    paste: tuple[Line, ...],
    default: str | None,
    own_jobs: OwnJobs | None,
) -> Answer | None:
    """The answer for the job of one failed step, which goes on to that owner's other steps."""
    step = next((step for step in steps if step.job_id), steps[0])
    job_id = step.job_id
    # Nextflow's console has no ids, only the folder in which the step's job ran.
    if own_jobs and step.folder and not job_id:
        listed = await asyncio.gather(*map(own_jobs, clusters.values()))
        job_id = next((j.id for jobs in listed for j in jobs if j.workdir == step.folder), None)
    if not job_id:
        return None
    # The paste's own answer is there to be shown first, so this one may take its time.
    answers = await find_job(lookup, clusters, job_id, default=default, paste=paste, deep=True)
    agreeing = [a for a in answers if a.report.job and step.could_be(a.report.job, paste)]
    return agreeing[0] if len(agreeing) == 1 else None


def _knows_less(live: Answer, pasted: Answer) -> bool:
    """A job that waited when it was pasted may be running now; an error does not go away."""
    if live.cause == Cause.UNKNOWN:
        return pasted.cause != Cause.UNKNOWN
    passing = (Cause.UNKNOWN, "ok.", "queue.", "hold.")
    return live.cause.startswith(("ok.", "queue.")) and not pasted.cause.startswith(passing)


def _could_have(cluster: Cluster, job_id: str) -> bool:
    scheduler = scheduler_named(cluster.scheduler)
    if job_id.startswith(SWIFT_PREFIX):
        return not scheduler.windows
    # While the scheduler is unknown, all we know of an id is that it starts with a digit.
    return scheduler.is_id(job_id) if scheduler.name else job_id[:1].isdecimal()


async def _until_found(tasks: Mapping[str, asyncio.Task[Answer]]) -> dict[str, Answer]:
    try:
        for next_done in asyncio.as_completed(tasks.values()):
            if not (await next_done).report.problem:
                await asyncio.wait(tasks.values(), timeout=GRACE)
                break
        return {name: task.result() for name, task in tasks.items() if task.done()}
    finally:
        for task in tasks.values():
            task.cancel()


def _failed(answer: Answer) -> bool:
    return answer.report.problem not in (None, Problem.NOT_FOUND, Problem.MALFORMED_ID)


def _best_refusal(answers: Sequence[Answer], job_id: str, versus: str | None) -> Answer:
    """A cluster that could not be asked matters more than those that have no such job."""
    if failed := next(filter(_failed, answers), None):
        return failed
    missing = [answer for answer in answers if answer.report.problem is Problem.NOT_FOUND]
    if hidden := next((answer for answer in missing if answer.report.unseen), None):
        return hidden
    if len(missing) < 2:
        return (missing or answers)[0]
    names = units.listing([answer.report.cluster or "" for answer in missing], 10, "or")
    sought = f"pair of jobs {job_id} and {versus}" if versus else f"job {job_id}"
    finding = replace(missing[0].report.findings[0], summary=f"I see no {sought} on {names}.")
    return Answer(Report((finding,), problem=Problem.NOT_FOUND))

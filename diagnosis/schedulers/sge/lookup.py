"""Finds a job in up to three places: its record, its rows in the job list, its accounting."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from diagnosis.case.case import Case
from diagnosis.model import Job, State
from diagnosis.model.ranges import join
from diagnosis.schedulers.sge import probes
from diagnosis.schedulers.sge.job import HOST_LOST, accounted, listed, queued
from diagnosis.schedulers.sge.parsers import records, tables, values
from diagnosis.schedulers.sge.parsers.records import Detail
from diagnosis.schedulers.sge.syntax import number_of
from diagnosis.text.patterns import Pattern

_SHOWN_ID = Pattern(r"q(?:(?:stat|acct)\b[^|\n]* -j|alter -w ?[pv]) +(\d{1,12})\b")


def jobs_of_user(case: Case, user: str) -> Sequence[Job]:
    rows = case.parsed(probes.JOBS_OF_USER, tables.rows, user=user) or []
    accounts = case.parsed(probes.ENDED_OF_USER, records.accounts, user=user) or []
    # A job in the error state has an accounting record too; its row is the newer.
    jobs = [accounted(case, record, deep=False) for record in accounts]
    jobs += (listed(case, row) for row in rows)
    return list({job.id: job for job in jobs}.values())


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> Sequence[Job]:
    rows = case.parsed(probes.ALL_JOBS, tables.rows)
    if rows is None and case.awaiting:
        return ()
    found: list[Job] = []
    for job_id in job_ids:
        number, _, task = job_id.partition(".")
        own: list[Job] = [listed(case, row) for row in rows or () if row.id == number]
        if task:
            own = [replace(job, id=job_id) for job in own if int(task) in job.array_tasks]
        found += own or look_up(case, job_id)
    return found


def waiting_jobs(case: Case) -> Sequence[Job] | None:
    """The list does not show which queue a waiting job asks for."""
    rows = case.parsed(probes.ALL_JOBS, tables.rows)
    jobs = (listed(case, row) for row in rows or ())
    return None if rows is None else [job for job in jobs if job.state.waiting]


def earlier_runs(case: Case, job: Job) -> Sequence[Job]:
    found = case.parsed(probes.EARLIER_RUNS, records.accounts, user=job.owner, name=job.name)
    others = [r for r in found or () if r.get("jobnumber") != number_of(job)]
    return [accounted(case, record) for record in others[-200:]]


def jobs_around(case: Case, job: Job) -> Sequence[Job]:
    if not job.ended:
        return ()
    there = job.ended.astimezone(case.zone)
    begin, end = (f"{there + timedelta(hours=hours):%Y%m%d%H%M}" for hours in (-1, 1))
    found = case.parsed(probes.ENDED_BETWEEN, records.accounts, begin=begin, end=end)
    return [accounted(case, record, deep=False) for record in found or ()]


def look_up(case: Case, job_id: str) -> list[Job]:
    number, _, task = job_id.partition(".")
    capture = case.attempt(probes.JOB, job=number)
    if capture is None:
        return []
    detail = next(iter(capture.parse(records.details)), None) if capture.usable else None
    jobs: list[Job] = []
    if detail and detail.get("job_number"):
        rows = case.parsed(probes.JOBS_OF_USER, tables.rows, user=detail.get("owner"))
        if rows is None:
            unlisted = queued(case, number, detail, None)
            return [] if case.awaiting else [unlisted]
        jobs = [queued(case, number, detail, row) for row in rows if row.id == number]
    elif "do not exist" not in capture.errors + capture.text:
        return []
    if not jobs or jobs[0].array_id:
        jobs += _finished(case, number, detail, jobs)
    if task:
        jobs = [job for job in jobs if int(task) in job.array_tasks or not job.array_id]
        return [replace(j, id=job_id, array_tasks=(int(task),)) if j.array_id else j for j in jobs]
    return jobs


def _finished(case: Case, number: str, detail: Detail | None, left: Sequence[Job]) -> Sequence[Job]:
    capture = case.attempt(probes.ACCOUNTING, job=number)
    if capture is None:
        return []
    if capture.usable or (left and "not found" not in capture.errors):
        case.output(probes.ACCOUNTING, job=number)
    accounts = capture.parse(records.accounts) if capture.usable else []
    # Ids are reused, and a task that was rescheduled has a record for each attempt.
    newest = (detail and detail.get("submission_time")) or (
        accounts[-1].get("qsub_time") if accounts else None
    )
    last = {r.get("taskid"): r for r in accounts if _same_time(r.get("qsub_time"), newest)}
    waiting = join(job.array_tasks for job in left)
    jobs = [accounted(case, record) for record in last.values()]
    if not jobs and not left:
        recent = case.attempt(probes.JUST_ENDED)
        rows = recent.parse(tables.rows) if recent and recent.usable else []
        return [listed(case, row) for row in rows if row.id == number][:1]
    if left:
        jobs = [replace(j, script=left[0].script, workdir=left[0].workdir) for j in jobs]
    return [job for job in jobs if not any(task in waiting for task in job.array_tasks)]


def _same_time(one: str | None, other: str | None) -> bool:
    return values.moment(one) == values.moment(other)


def pasted_jobs(case: Case) -> list[Job]:
    shown = _SHOWN_ID.first(case.paste[:2000])
    rows = case.parsed(probes.JOBS_OF_USER, tables.rows) or []
    number = shown[1][1] if shown else rows[0].id if rows else None
    accounts = case.parsed(probes.ACCOUNTING, records.accounts, job=number) or []
    last = {(r.get("jobnumber"), r.get("taskid")): r for r in accounts}
    jobs = [accounted(case, record, number) for record in last.values()]
    details = None if jobs and not rows else case.parsed(probes.JOB, records.details, job=number)
    for detail in details or ():
        own = detail.get("job_number") or number
        own_rows: list[tables.Row | None] = [row for row in rows if row.id == own]
        jobs = [*(queued(case, own, detail, row) for row in own_rows or [None]), *jobs]
    # Beside a record, the other rows of a list are only bystanders.
    return jobs or _with_lost_hosts(case, rows)


def _with_lost_hosts(case: Case, rows: Sequence[tables.Row]) -> list[Job]:
    """A job stays "running" for as long as its host does not answer, which `qstat -f` marks `u`."""
    lost = {row.line: i for i in tables.instances(case.paste) if "u" in i.states for row in i.jobs}
    jobs: list[Job] = []
    for row in rows:
        job, instance = listed(case, row), lost.get(row.line)
        if instance and job.state is State.RUNNING and "d" not in row.state:
            lines = {**job.lines, "host": instance.line}
            job = replace(job, reason=HOST_LOST, hosts=(instance.host,), lines=lines)
        jobs.append(job)
    return jobs

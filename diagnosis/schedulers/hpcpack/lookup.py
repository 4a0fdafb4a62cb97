"""Finds jobs, tasks and nodes, live or in a paste."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Job, Line, State
from diagnosis.schedulers.hpcpack import probes
from diagnosis.schedulers.hpcpack.job import Work, is_node, read_work
from diagnosis.schedulers.hpcpack.parsers.listing import Entry, entries

_EARLIER_RUNS = 3
_MOST_ENDED = 10


def pasted_jobs(case: Case) -> list[Work]:
    """A task is left to its job, where the paste shows that too."""
    shown = case.once(pasted)
    whole = {work.id for work in shown if not work.is_task}
    return [work for work in shown if not (work.is_task and work.job_id in whole)]


def look_up(case: Case, job_id: str) -> list[Work]:
    job = case.once(view, job_id.partition(".")[0])
    if "." not in job_id:
        return [job] if job else []
    task = case.once(view, job_id)
    return [replace(task, owner=job.owner if job else None)] if task else []


def view(case: Case, work_id: str) -> Work | None:
    found = case.parsed(
        probes.TASK if "." in work_id else probes.JOB, entries, job=work_id, task=work_id
    )
    return read_work(case, found[0], work_id) if found else None


def pasted(case: Case) -> list[Work]:
    """The jobs and tasks in a paste. Of two records of one job, the later counts."""
    works = [read_work(case, entry) for entry in entries(case.paste) if not is_node(entry)]
    return list({work.id or at: work for at, work in enumerate(works)}.values())


def parent(case: Case, work: Work) -> Work | None:
    if not work.is_task:
        return work
    if case.live:
        return case.once(view, work.job_id) if work.job_id else None
    return next((w for w in case.once(pasted) if not w.is_task and w.id == work.job_id), None)


def node(case: Case, name: str) -> Entry | None:
    if case.live:
        return next(iter(case.parsed(probes.NODE, entries, node=name) or ()), None)
    nodes = filter(is_node, entries(case.paste))
    return next(
        (n for n in nodes if (n.get("nodename", "name") or "").upper() == name.upper()), None
    )


def outside_records(lines: Sequence[Line]) -> Sequence[Line]:
    """The lines outside any record. The rules read a record's messages, each for its own job."""
    inside = {x.place for entry in entries(lines) for field in entry.fields.values() for x in field}
    return [line for line in lines if line.place not in inside]


def jobs_of_user(case: Case, user: str) -> list[Work]:
    return [read_work(case, e) for e in case.parsed(probes.USER_JOBS, entries, user=user) or ()]


def recent_jobs(case: Case, user: str) -> list[Work]:
    """The list shows no times, so each of the latest jobs that have ended costs a command."""
    listed = jobs_of_user(case, user)
    ended = sorted(int(job.id) for job in listed if job.state.ended and job.id and job.id.isdigit())
    if len(ended) > _MOST_ENDED:
        case.could_not_check(f"the user's {len(ended) - _MOST_ENDED:,} older jobs that have ended")
    viewed = (job for number in ended[-_MOST_ENDED:] for job in look_up(case, str(number)))
    recent = (job for job in viewed if not job.ended or (case.now - job.ended).days < 1)
    return [*recent, *(job for job in listed if not job.state.ended)]


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> list[Work]:
    """One list has all that wait or run; only those that have ended cost a command each."""
    listed = case.parsed(probes.ACTIVE_JOBS, entries)
    if listed is None and case.awaiting:
        return []
    active = [read_work(case, e) for e in listed or () if e.get("id", "jobid") in job_ids]
    rest = [job_id for job_id in job_ids if job_id not in {work.id for work in active}]
    return [*active, *(work for job_id in rest for work in look_up(case, job_id))]


def earlier_runs(case: Case, job: Job) -> list[Work]:
    if not (job.owner and job.name and job.id and job.id.isdigit()):
        return []
    same = [
        int(run.id)
        for run in jobs_of_user(case, job.owner)
        if run.name == job.name and run.state is State.COMPLETED and run.id and run.id.isdigit()
    ]
    latest = sorted(number for number in same if number < int(job.id))[-_EARLIER_RUNS:]
    return [run for number in latest for run in look_up(case, str(number))]

"""Finds jobs: in the queue, then in the history; or in a paste."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from diagnosis.case.case import Case
from diagnosis.case.probes import ProbeSpec
from diagnosis.model import Job, Line, State
from diagnosis.schedulers.htcondor import probes
from diagnosis.schedulers.htcondor.job import is_dag, job_from, whole
from diagnosis.schedulers.htcondor.parsers.ads import read_ads
from diagnosis.schedulers.htcondor.parsers.analysis import Analysis, read_analyses
from diagnosis.schedulers.htcondor.parsers.events import earlier_clusters, read_events
from diagnosis.schedulers.htcondor.parsers.paste import read_jobs, unclaimed_lines
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

MOST_TASKS = 20_000
_IDS_IN_A_COMMAND = 300
_NUMBER = Pattern(r"\b(?:\d+\.\d+|\d{3,})\b")


def machine_asked_about(case: Case, job: Job) -> str | None:
    """The "node01" of "5521.0@node01"."""
    number, _, machine = (case.inquiry.job_id or "").partition("@")
    asked = machine and job.id and _plain(number) in (job.id, job.id.partition(".")[0])
    return machine if asked else None


def pasted_analyses(case: Case) -> list[Analysis]:
    bodies = {id(line) for event in case.in_paste(read_events) for line in event.body}
    return read_analyses([line for line in case.paste if id(line) not in bodies])


def jobs_of_user(case: Case, user: str) -> list[Job]:
    queued = _ask(case, probes.OF_USER, user=user)
    ended = _ask(case, probes.ENDED_OF_USER, user=user)
    since = case.now - timedelta(days=1)
    return _once_each([*queued, *(job for job in ended if job.ended and job.ended >= since)])


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> list[Job]:
    wanted = sorted({_plain(job_id) for job_id in job_ids})
    found = _in_batches(case, probes.BY_ID, wanted)
    if case.awaiting:
        return found
    queued = {job.id for job in found}
    gone = [job_id for job_id in wanted if job_id not in queued]
    return _once_each([*found, *_in_batches(case, probes.ENDED_BY_ID, gone)])


def earlier_runs(case: Case, job: Job) -> list[Job]:
    ended = _ask(case, probes.ENDED_OF_USER, user=job.owner)
    since = case.now - timedelta(days=30)
    same = [run for run in ended if run.name == job.name and run.id != job.id]
    return [run for run in same if run.ended and run.ended >= since]


def jobs_around(case: Case, job: Job) -> Sequence[Job]:
    if not job.ended:
        return ()
    ended = int(job.ended.timestamp())
    return _ask(case, probes.AROUND, since=str(ended - 3600), until=str(ended + 3600))


def troubled_nodes(case: Case, job: Job) -> list[Job]:
    """A DAG's held nodes, and those whose last try failed."""
    if not (case.live and job.id and is_dag(job)) or job.state is State.COMPLETED:
        return []
    cluster = job.id.partition(".")[0]
    queued = () if job.state.ended else _ask(case, probes.NODES, cluster=cluster)
    nodes = sorted([*queued, *_ask(case, probes.ENDED_NODES, cluster=cluster)], key=_numbers)
    last_try = {node.name: _numbers(node)[0] for node in nodes}
    latest = [node for node in nodes if _numbers(node)[0] == last_try[node.name]]
    # DAGMan removes the other nodes when it gives up; those are not at fault.
    removed = [
        node
        for node in latest
        if node.state is State.CANCELLED and "DAG" not in node.native.get("removereason", "")
    ]
    return [node for node in latest if node.state in (State.FAILED, State.HELD)] + removed


def pasted_jobs(case: Case) -> list[Job]:
    events = case.in_paste(read_events)
    found = [job_from(ad) for ad in read_jobs(case.paste, events, case.once(pasted_analyses))]
    earlier = earlier_clusters(events) if len(found) > 1 else set()
    talk = " ".join(line.text for line in unclaimed_lines(case.paste)[:20]) if earlier else ""
    numbers = {number[0] for number in _NUMBER.finditer(talk)}
    if named := [job for job in found if job.id and {job.id, job.id.partition(".")[0]} & numbers]:
        return named
    if old := [job for job in found if _numbers(job)[0] in earlier]:
        count, last = units.count(len(old), "earlier job"), old[-1]
        case.could_not_check(f"{count} in the same log (the last, {last.id}: {last.state})")
    return [job for job in found if _numbers(job)[0] not in earlier]


def look_up(case: Case, job_id: str) -> list[Job]:
    job_id = _plain(job_id)
    if case.attempt(probes.JOB, job=job_id) is None:
        return []
    queued = _ask(case, probes.JOB, job=job_id)
    submitted = (whole(queued[0].native, "totalsubmitprocs") or 1) if queued else MOST_TASKS
    missing = (1 if "." in job_id else min(submitted, MOST_TASKS)) - len(queued)
    ended = _ask(case, probes.HISTORY, job=job_id, most=str(missing)) if missing > 0 else ()
    return [_as_of_now(case, job) for job in sorted(_once_each([*queued, *ended]), key=_numbers)]


def _as_of_now(case: Case, job: Job) -> Job:
    if job.state is State.RUNNING and job.started:
        elapsed = max(0, int((case.now - job.started).total_seconds()))
        job = replace(job, usage=replace(job.usage, walltime=elapsed))
    if nodes := troubled_nodes(case, job):
        job = replace(job, depends_on=tuple(node.id for node in nodes if node.id))
    return job


def _ask(case: Case, spec: ProbeSpec, **values: str | None) -> Sequence[Job]:
    return case.parsed(spec, _read, **values) or ()


def _read(lines: Sequence[Line]) -> list[Job]:
    return [job for job in map(job_from, read_ads(lines)) if job.id]


def _in_batches(case: Case, spec: ProbeSpec, ids: Sequence[str]) -> list[Job]:
    batches = (ids[at : at + _IDS_IN_A_COMMAND] for at in range(0, len(ids), _IDS_IN_A_COMMAND))
    return [job for batch in batches for job in _ask(case, spec, jobs=",".join(batch))]


def _once_each(found: Iterable[Job]) -> list[Job]:
    """A job that has just ended is in the queue and in the history."""
    return list({job.id: job for job in found}.values())


def _plain(job_id: str) -> str:
    """ "5521.000@node01" is 5521.0."""
    numbers = job_id.partition("@")[0].split(".")
    return ".".join(number.lstrip("0") or "0" for number in numbers)


def _numbers(job: Job) -> tuple[int, ...]:
    return tuple(map(int, (job.id or "0").split(".")))

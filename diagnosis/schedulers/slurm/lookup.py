"""Finds jobs: with the controller while it remembers them, and in the accounting records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo

from diagnosis.case.case import Case
from diagnosis.case.probes import ProbeSpec
from diagnosis.model import Capture, Job, Line, Outcome, State
from diagnosis.schedulers.slurm import probes
from diagnosis.schedulers.slurm.job import id_of, to_job
from diagnosis.schedulers.slurm.logpath import HISTORY_COLUMNS, directives, split_options
from diagnosis.schedulers.slurm.parsers import bulk, reports, rows, scontrol, steps
from diagnosis.schedulers.slurm.parsers.queue import WaitingJobs
from diagnosis.schedulers.slurm.parsers.values import whole_id
from diagnosis.schedulers.slurm.rules.ended import memory_option_unknown
from diagnosis.scripts.source import script_of
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

_Parser = Callable[[Sequence[Line]], list[Record]]
_NO_ACCOUNTING = "accounting storage is disabled"
NOT_FOUND = Pattern(r"Invalid job id|Job \S+ not found")
_IDS_AT_ONCE = 300
_MOST_ROWS = 500
_MOST_NODES = 128
_QUARTER = 15 * 60
_QUEUED = ("PENDING", "RUNNING", "SUSPENDED", "CONFIGURING")
# What an array as a whole is doing: the first of these that any of its tasks is.
_ARRAY_STATES = (State.RUNNING, State.PENDING, State.SUSPENDED, State.HELD, State.FAILED)


@dataclass(frozen=True)
class _Combined:
    """A reader by its shape, so that 10,000 tasks are put together once and not in every round."""

    asked: str
    zone: tzinfo
    history: Capture | None
    # In place of a record that cannot be trusted.
    listed: Sequence[Record] | None = field(compare=False)
    forged: bool

    def __call__(self, controller: Capture) -> list[Job]:
        shown = bulk.thinned(
            controller if controller.usable and not self.forged else None, self.history
        )
        current = [r for r in _job_records(shown.current) if _is_of(r, self.asked)]
        current = list(self.listed or current)
        recorded = [r for r in steps.recorded_jobs(shown.history) if _is_of(r, self.asked)]
        if current:
            # sacct's range of waiting tasks lags behind the controller's.
            recorded = [record for record in recorded if "[" not in record.values["jobid"]]
        found = [to_job(record, self.zone) for record in _merged(recorded, current)]
        by_id = {job.id: job for job in found}
        alike = ((task, by_id.get(like), nodes) for task, (like, nodes) in shown.alike.items())
        return found + [
            bulk.like(example, task, nodes) for task, example, nodes in alike if example
        ]


def look_up(case: Case, job_id: str) -> list[Job]:
    asked = whole_id(job_id)
    controller = case.attempt(probes.JOB, job=asked)
    if controller is None:
        return []
    listed = _in_place_of_a_forgery(case, controller, asked)
    first = listed if listed is not None else controller.read(_first_records)
    needed = not first or not all(map(_has_no_history, first))
    history = _accounting(case, probes.HISTORY, job=asked) if needed else None
    if history is None and case.awaiting and NOT_FOUND.search(controller.errors):
        case.attempt(probes.HISTORY_FIELDS)  # to find a forgotten job's log, in the same round
    # Which tasks stand for an array depends on all of them, so half a list would waste commands.
    if case.awaiting and ((len(first) > 1 and needed and history is None) or listed == []):
        return []
    found = controller.read(_Combined(asked, case.zone, history, listed, listed is not None))
    if controller.usable or NOT_FOUND.search(controller.errors + controller.text):
        return _with_script(case, found)
    case.could_not_check(probes.JOB.about, controller)
    # While the controller is down, only an ending can be trusted.
    return found if all(job.state.ended for job in found) else []


def jobs_of_user(case: Case, user: str) -> list[Job]:
    queue = case.output(probes.QUEUED_OF_USER, user=user)
    records = _accounting(case, probes.RECORDED_OF_USER, user=user)
    recorded = _listing(case, records, HISTORY_COLUMNS, steps.recorded_jobs)
    ended = {job.id: job for job in recorded if job.state.ended}
    queued = _listing(case, queue, probes.BRIEF_COLUMNS, rows.brief)
    live = [job for job in queued if not (job.state.ended and job.id in ended)]
    return list((ended | {job.id: job for job in live}).values())


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> list[Job]:
    """One for each id; an array counts as ended when all its tasks have."""
    plain = {asked: whole_id(asked) for asked in job_ids}
    valid = [p for p in dict.fromkeys(plain.values()) if probes.JOB.accepts("job", p)]
    found: dict[str, Job] = {}
    for at in range(0, len(valid), _IDS_AT_ONCE):
        batch = valid[at : at + _IDS_AT_ONCE]
        queue = case.attempt(probes.QUEUED_BY_ID, jobs=",".join(batch))
        if queue is None:
            continue
        found |= _summaries(batch, _jobs(case, queue.parse(rows.brief)))
        if gone := [i for i in batch if i not in found or found[i].state.ended]:
            recorded = _jobs(case, _recorded(case, probes.RECORDED_BY_ID, jobs=",".join(gone)))
            found |= {i: j for i, j in _summaries(gone, recorded).items() if j.state.ended}
    return [replace(found[p], id=asked) for asked, p in plain.items() if p in found]


def contested_queues(case: Case) -> frozenset[str] | None:
    queue = case.output(probes.WAITING)
    return queue.read(WaitingJobs).contested if queue and queue.whole else None


def earlier_runs(case: Case, job: Job) -> list[Job]:
    capture = _accounting(case, probes.EARLIER_RUNS, user=job.owner, name=job.name)
    runs = capture.read(_newest, steps.recorded_jobs, _MOST_ROWS * 3, case.zone) if capture else []
    return [run for run in runs if run.state.ended and run.id != job.id]


def jobs_beside(case: Case, job: Job) -> list[Job]:
    values = {**_window(case, job, _QUARTER), "nodes": ",".join(job.hosts[:_MOST_NODES])}
    narrow = case.attempt(probes.AROUND_ON_NODES, **values) if job.ended and case.live else None
    if narrow and narrow.refused:
        return jobs_around(case, job)
    return _around(case, probes.AROUND_ON_NODES, values) if narrow else []


def jobs_around(case: Case, job: Job) -> list[Job]:
    if job.ended is None or not case.live:
        return []
    values = _window(case, job, _QUARTER)
    if (shared := case.attempt(probes.AROUND, **values)) and shared.refused:
        values = _window(case, job, 1)  # as in an older bundle
    return _around(case, probes.AROUND, values)


def _window(case: Case, job: Job, rounded: int) -> dict[str, str]:
    """An hour either side of its end. Rounded, it is one command for jobs that failed together."""
    stamp = round((job.ended or case.now).timestamp() / rounded) * rounded
    middle = datetime.fromtimestamp(stamp, case.zone)
    times = {"start": middle - timedelta(hours=1), "end": middle + timedelta(hours=1)}
    return {name: f"{time:%Y-%m-%dT%H:%M:%S}" for name, time in times.items()}


def _around(case: Case, spec: ProbeSpec, values: dict[str, str]) -> list[Job]:
    capture = _accounting(case, spec, **values)
    return capture.read(bulk.outlines, probes.AROUND_COLUMNS, case.zone) if capture else []


def _newest(capture: Capture, parser: _Parser, most: int, zone: tzinfo) -> list[Job]:
    return [to_job(record, zone) for record in parser(bulk.newest(capture, most))]


def _listing(
    case: Case, capture: Capture | None, columns: Sequence[str], parser: _Parser
) -> list[Job]:
    """The last rows in full, and those before them in outline."""
    if capture is None:
        return []
    older = capture.read(bulk.outlines, columns, case.zone, _MOST_ROWS)
    return older + capture.read(_newest, parser, _MOST_ROWS, case.zone)


def pasted_jobs(case: Case) -> list[Job]:
    mentioned = case.in_paste(reports.mentioned_id)
    found = _jobs(case, case.once(pasted) or reports.bare_reason(case.paste))
    return found or ([Job(mentioned)] if mentioned else [])


def pasted(case: Case) -> list[Record]:
    """Every job that a paste shows."""
    mentioned = case.in_paste(reports.mentioned_id)
    tables = case.parsed(probes.HISTORY, steps.pasted_jobs, job=mentioned) or []
    shown = case.parsed(probes.JOB, _job_records, job=mentioned) or []
    return _merged(reports.subjects(case.paste), reports.labelled(case.paste), tables, shown)


def _with_script(case: Case, found: list[Job]) -> list[Job]:
    """Adds what only the script tells. The tasks of an array share one, so it is read once."""
    unknown = next(filter(_needs_its_script, found), None)
    text = _script_text(case, unknown) if unknown else ""
    if "#!" not in text:
        return found
    options, learnt = dict(directives(text)), {"scriptread": "yes"}
    if "--mem" not in str(unknown and unknown.submit_line) and (
        per_cpu := options.get("mem-per-cpu")
    ):
        learnt["minmemorycpu"] = per_cpu
    if throttle := (options.get("array") or "").partition("%")[2]:
        learnt["scriptthrottle"] = throttle
    return [replace(j, native={**learnt, **j.native}) if _needs_its_script(j) else j for j in found]


def _script_text(case: Case, job: Job) -> str:
    """Slurm's own copy. The file takes more rounds, so it waits for the deep pass."""
    kept = case.attempt(probes.SCRIPT, job=job.id)
    if (kept and "#!" in kept.text) or not case.inquiry.deep:
        return kept.text if kept else ""
    script = script_of(case, job)
    return "\n".join(line.text for line in script.lines if line.private) if script else ""


def _needs_its_script(job: Job) -> bool:
    forgotten_task = job.array_id and job.submit_line and "arrayjobid" not in job.native
    if forgotten_task and job.state is State.FAILED:
        return "array" not in dict(split_options((job.submit_line or "").split()[1:])[0]) or (
            memory_option_unknown(job)
        )
    return memory_option_unknown(job)


def _in_place_of_a_forgery(case: Case, controller: Capture, asked: str) -> list[Record] | None:
    if controller.outcome is Outcome.CUT_SHORT:
        case.could_not_check(probes.JOB.about, controller)
    elif controller.usable and controller.read(scontrol.is_forged):
        # The first row's leading cells come before any text of the owner's.
        return (case.parsed(probes.QUEUED_BY_ID, rows.brief, jobs=asked) or [])[:1]
    return None


def _first_records(controller: Capture) -> list[Record]:
    """Enough of them to tell one job from several."""
    texts = controller.text.split("\n", 200)[:200] if controller.usable else []
    return _job_records([controller.line(number, text) for number, text in enumerate(texts, 1)])


def _job_records(lines: Sequence[Line]) -> list[Record]:
    return [record for record in scontrol.records(lines) if record.get("jobstate")]


def _is_of(record: Record, asked: str) -> bool:
    identity = id_of(record) or ""
    whole = identity.replace("+", "_").partition("_")[0]
    in_range = "[" in identity and asked.startswith(f"{whole}_")
    return in_range or asked in (identity, whole, record.get("jobid"), record.get("jobidraw"))


def _has_no_history(record: Record) -> bool:
    """Whether accounting can add nothing: no steps that ended, no attempts, no other tasks."""
    fresh = record.get("restarts") == "0" and not record.get("arrayjobid")
    return fresh and record.get("jobstate") in _QUEUED


def _accounting(case: Case, spec: ProbeSpec, **values: str | None) -> Capture | None:
    capture = case.attempt(spec, **values) if case.live else None
    if capture and _NO_ACCOUNTING in capture.errors:
        case.could_not_check("memory use and earlier jobs (this cluster keeps no accounting)")
        return None
    return capture and case.output(spec, **values)


def _recorded(case: Case, spec: ProbeSpec, **values: str | None) -> list[Record]:
    capture = _accounting(case, spec, **values)
    return capture.parse(steps.recorded_jobs) if capture else []


def _merged(*sources: Iterable[Record]) -> list[Record]:
    """One record for each job. Later sources win."""
    by_id: dict[str | None, Record] = {}
    for record in (record for source in sources for record in source):
        old = by_id.get(identity := id_of(record))
        by_id[identity] = steps.updated(old, record) if old else record
    return list(by_id.values())


def _jobs(case: Case, records: Iterable[Record]) -> list[Job]:
    return [to_job(record, case.zone) for record in records]


def _summaries(ids: Sequence[str], found: Sequence[Job]) -> dict[str, Job]:
    members: dict[str | None, list[Job]] = {}
    tasks_asked = [(i, *i.split("_")) for i in ids if "_" in i]
    for job in found:
        ranged = tasks_asked if len(job.array_tasks) > 1 else ()
        tasks = (i for i, array, n in ranged if array == job.array_id and int(n) in job.array_tasks)
        alone = f"{job.array_id}_{job.array_tasks[0]}" if job.array_tasks else None
        whole = (job.id or "").replace("+", "_").partition("_")[0]
        for key in {job.id, whole, alone, job.native.get("jobidraw"), *tasks}:
            members.setdefault(key, []).append(job)
    order = (*_ARRAY_STATES, State.CANCELLED, State.COMPLETED, State.UNKNOWN)
    return {i: min(members[i], key=lambda j: order.index(j.state)) for i in ids if i in members}

"""Finds jobs: in bjobs, then ever further back in bhist, or in a paste."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from diagnosis.case.case import Case
from diagnosis.case.probes import ProbeSpec
from diagnosis.model import Capture, Job, Line, Outcome
from diagnosis.schedulers.lsf import probes
from diagnosis.schedulers.lsf.job import LsfJob, make_job, sibling
from diagnosis.schedulers.lsf.parsers.jobs import (
    merged,
    read_failed_start,
    read_history,
    read_jobs,
    read_listing,
    unwrapped,
)
from diagnosis.schedulers.lsf.parsers.options import read_options
from diagnosis.schedulers.lsf.parsers.policies import read_array_spec
from diagnosis.schedulers.lsf.parsers.record import JobRecord
from diagnosis.schedulers.lsf.reasons import Scope
from diagnosis.schedulers.lsf.rules.dependencies import open_parents
from diagnosis.schedulers.lsf.syntax import submit_line
from diagnosis.text import units

# The elements of an array that ended alike share one long record.
_MOST_LONG_RECORDS = 6
_MOST_EARLIER_RUNS = 100
# bjobs -json escapes what users write, so it is believed over the long form.
_FROM_LISTING = ("jobid", "user", "job_name", "queue", "run_time")
_OUTCOME = ("stat", "term", "exit_code", "signal", "pend_reason")

Parser = Callable[[Sequence[Line]], list[JobRecord]]


def look_up(case: Case, job_id: str) -> list[Job]:
    if not (listing := case.attempt(probes.LISTING, job=job_id)):
        return []
    rows = listing.parse(read_listing)
    return _elements(case, rows or _unlisted(case, job_id, listing), listed=bool(rows))


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> list[Job]:
    wanted = [job_id for job_id in job_ids if probes.LISTING.accepts("job", job_id)]
    records: list[JobRecord] = []
    size = len(probes.BATCH)
    for at in range(0, len(wanted), size):
        batch = wanted[at : at + size]
        padded = dict(zip(probes.BATCH, batch + batch[-1:] * size, strict=False))
        # One unknown id fails the command, which still prints the others.
        capture = case.attempt(probes.STATES, **padded)
        if not (capture and "RECORDS" in capture.text):
            found = [_unlisted(case, job_id, capture) for job_id in batch] if capture else []
        else:
            rows = capture.parse(read_listing)
            listed = {name for row in rows for name in _ids(row)}
            gone = [job_id for job_id in batch if job_id not in listed]
            found = [rows, *(_history(case, job_id, probes.HISTORY[:2]) for job_id in gone)]
        records += [record for part in found for record in part]
    return _jobs(case, records)


def jobs_of_user(case: Case, user: str) -> list[Job]:
    since = _moment(case, case.now - timedelta(days=1))
    ended = _read(case, probes.USERS_HISTORY, read_history, user=user, since=since)
    listing = case.attempt(probes.USERS_JOBS, user=user)
    if listing and _is_older(listing):
        current = _read(case, probes.USERS_RECORDS, read_history, user=user)
    else:
        current = _read(case, probes.USERS_JOBS, read_listing, user=user)
    return [job for job in _jobs(case, [*ended, *current]) if job.owner == user]


def earlier_runs(case: Case, job: Job) -> list[Job]:
    if not case.live:
        return []
    records = _read(case, probes.NAMESAKES, read_history, user=job.owner, name=job.name)
    ended = [record for record in records if record.get("stat") in ("DONE", "EXIT")]
    since = case.now - timedelta(days=31)
    runs = (_whole(case, record, ()) for record in ended[-_MOST_EARLIER_RUNS:])
    return [run for run in runs if run.id != job.id and (run.ended or case.now) >= since]


def jobs_around(case: Case, job: Job) -> list[Job]:
    if not (case.live and job.ended):
        return []
    since, until = (_moment(case, job.ended + timedelta(hours=hours)) for hours in (-1, 1))
    return _jobs(case, _read(case, probes.ENDED_BETWEEN, read_history, since=since, until=until))


def pasted_jobs(case: Case) -> list[Job]:
    records = read_jobs(case.paste)
    if len(records) <= 1:
        options = read_options(unwrapped(case.paste))
        record = merged(JobRecord(options.values, options.lines), *records or [JobRecord()])
        records = [record] if record.values or records else []
    jobs: list[Job] = [_whole(case, record, records) for record in records]
    for job in jobs[:1]:
        if job.id or job.state.waiting:
            case.attempt(probes.PENDING if job.state.waiting else probes.RECORD, job=job.id)
    return jobs


def _elements(case: Case, records: Sequence[JobRecord], listed: bool) -> list[Job]:
    """Of the array's elements with the same outcome, only the first is read in full."""
    examples: dict[object, LsfJob] = {}
    jobs: list[Job] = []
    for record in records:
        outcome = tuple(map(record.values.get, _OUTCOME))
        if outcome in examples:
            jobs.append(sibling(case, examples[outcome], record))
            continue
        if len(examples) < _MOST_LONG_RECORDS:
            record = _with_past(case, _detailed(case, record) if listed else record)
        examples[outcome] = _whole(case, record, ())
        jobs.append(examples[outcome])
    return jobs


def _detailed(case: Case, row: JobRecord) -> JobRecord:
    details = _long_record(case, row)
    record = merged(row, details) if details else row
    own = {key: row.values[key] for key in _FROM_LISTING if key in row.values}
    return replace(record, values={**record.values, **own, "listed": "yes"})


def _with_past(case: Case, record: JobRecord) -> JobRecord:
    """Adds what bjobs leaves out: who killed it, why a start failed, and its array's limit."""
    job_id, reasons, more = record.get("jobid") or "", record.reasons, dict[str, str]()
    failed = record.get("stat") == "EXIT"
    if failed and "[" in job_id:
        summary = case.attempt(probes.ARRAY, job=job_id.partition("[")[0])
        more["array_spec"] = (summary.parse(read_array_spec) if summary else None) or ""
    own_exit = 0 < (units.parse_int(record.get("exit_code")) or 0) <= 128
    unexplained = failed and not (record.get("term", "killed_by") or own_exit)
    # Between two tries of a start that fails, the reason is only that it was postponed.
    between = bool(reasons.found) and all(r.scope is Scope.PASSING for r in reasons.found)
    lines = dict(record.lines)
    for past in _history(case, job_id, probes.HISTORY[:1])[:1] if unexplained else ():
        for key in {"killed_by", "lost"} & past.values.keys():
            more[key], lines[key] = past.values[key], past.lines[key]
    if between and (history := case.attempt(probes.HISTORY[0], job=job_id)):
        reasons = history.parse(read_failed_start) or reasons
    return JobRecord({**record.values, **more}, lines, reasons)


def _long_record(case: Case, row: JobRecord) -> JobRecord | None:
    job_id = row.get("jobid")
    # -p3 is not known before 10.1, and shows nothing once the job has started.
    specs = [probes.PENDING] if row.get("stat") in ("PEND", "PSUSP") else []
    for spec in (*specs, probes.RECORD):
        capture = case.attempt(spec, job=job_id)
        if capture is None:
            return None
        if records := capture.parse(read_history):
            return records[0]
    case.could_not_check(probes.RECORD.about, capture)
    return None


def _unlisted(case: Case, job_id: str, listing: Capture) -> list[JobRecord]:
    if listing.outcome not in (Outcome.OK, Outcome.FAILED):
        return []
    said = listing.text + listing.errors
    if case.scheduler.down and case.scheduler.down.search(said) and "not found" not in said:
        return []
    if not _is_older(listing):
        return _history(case, job_id, probes.HISTORY)
    records = _history(case, job_id, (probes.RECORD, *probes.HISTORY))
    return [replace(r, values={**r.values, "older_version": "yes"}) for r in records]


def _is_older(listing: Capture) -> bool:
    """Whether this bjobs lacks -json or one of the fields, as LSF 9's and volclava's do."""
    said = listing.text + listing.errors
    ran = listing.outcome in (Outcome.OK, Outcome.FAILED)
    return ran and bool(said.strip()) and not any(w in said for w in ("found", "RECORDS"))


def _history(case: Case, job_id: str, specs: Sequence[ProbeSpec]) -> list[JobRecord]:
    for spec in specs:
        capture = case.attempt(spec, job=job_id)
        if capture and capture.refused and spec is probes.HISTORY[-1]:
            capture = case.attempt(probes.ALL_HISTORY, job=job_id)
        if capture is None or not (capture.usable or capture.outcome is Outcome.FAILED):
            break
        if records := capture.parse(read_history):
            return [_current(record) for record in records]
    return []


def _current(record: JobRecord) -> JobRecord:
    """A whole history with no event but the submission is a pending job's."""
    return replace(record, values={"stat": "PEND", **record.values})


def _read(case: Case, spec: ProbeSpec, parser: Parser, **values: str | None) -> list[JobRecord]:
    capture = case.attempt(spec, **values)
    # LSF's relatives have no bacct.
    failed = capture and not capture.usable and capture.outcome is not Outcome.NOT_INSTALLED
    if capture and failed and "job found" not in capture.text + capture.errors:
        case.could_not_check(spec.about, capture)
    return capture.parse(parser) if capture else []


def _whole(case: Case, record: JobRecord, others: Sequence[JobRecord]) -> LsfJob:
    job = make_job(case, record)
    if record.reasons.of("dependency"):
        job = replace(job, depends_on=tuple(p.id for p in open_parents(case, record, others)))
    return replace(job, submit_line=submit_line(job)) if job.script else job


def _jobs(case: Case, records: Sequence[JobRecord]) -> list[Job]:
    return [make_job(case, record) for record in {r.get("jobid"): r for r in records}.values()]


def _ids(record: JobRecord) -> tuple[str, str]:
    job_id = record.get("jobid") or ""
    return job_id, job_id.partition("[")[0]


def _moment(case: Case, moment: datetime) -> str:
    return f"{moment.astimezone(case.zone):%Y/%m/%d/%H:%M}"

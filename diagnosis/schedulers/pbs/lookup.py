"""Finds jobs, in the form that this PBS can give."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from diagnosis.case.case import Case
from diagnosis.case.probes import ProbeSpec
from diagnosis.model import Capture, Job, Line, Outcome, State
from diagnosis.schedulers.pbs import probes
from diagnosis.schedulers.pbs.job import job_from
from diagnosis.schedulers.pbs.parsers import listing, records, trace
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

# A list gives no exit status, so each ended job costs a command.
_MOST_ENDED = 20
_MOST_EARLIER = 5
_SUBJOB = Pattern(r"(\d+)\[\d+\](.*)")
_OF_THE_ARRAY = ("submit_arguments", "max_run_subjobs", "array_state_count")
_SHOWN_ID = Pattern(rf"\b(?:qstat|tracejob|checkjob)(?: +-\w+)* +'?({probes.JOB_ID})")


def is_called(job: Job, job_id: str) -> bool:
    return _number(job.id) == _number(job_id)


def jobs_of_user(case: Case, user: str) -> Sequence[Job]:
    rows = case.parsed(probes.JOBS_OF_USER, listing.rows, user=user) or []
    listed = [job_from(case, row) for row in rows]
    finished = [job.id for job in listed if job.id and job.state is State.UNKNOWN]
    if probes.is_pro(case):
        # On the hour, so that the rounds of one question ask the same.
        since = f"{(case.now - timedelta(days=1)).astimezone(case.zone):%Y%m%d%H}00"
        finished += _selected(case, probes.ENDED_OF_USER, user=user, since=since)
    if len(finished) > _MOST_ENDED:
        case.could_not_check(f"{len(finished) - _MOST_ENDED:,} jobs that ended earlier")
    active = [job for job in listed if job.state is not State.UNKNOWN]
    return active + [job for id_ in finished[-_MOST_ENDED:] for job in look_up(case, id_)]


def jobs_by_id(case: Case, job_ids: Sequence[str]) -> Sequence[Job]:
    rows = case.parsed(probes.ALL_JOBS, listing.rows)
    if rows is None and case.awaiting:
        return ()
    active = {r.get(records.ID): r for r in rows or () if r.values["job_state"] in "QHWRBSU"}
    found: list[Job] = []
    for job_id in job_ids:
        row = active.get(_number(job_id))
        own = [job_from(case, row)] if row else look_up(case, job_id)
        found += [replace(own[0], id=job_id)] if len(own) == 1 else own
    return found


def waiting_jobs(case: Case) -> Sequence[Job] | None:
    rows = case.parsed(probes.ALL_JOBS, listing.rows)
    if rows is None:
        return None
    return [job_from(case, row) for row in rows if row.values["job_state"] in "QHW"]


def earlier_runs(case: Case, job: Job) -> Sequence[Job]:
    spec = probes.EARLIER_RUNS if probes.is_pro(case) else probes.EARLIER_RUNS_TORQUE
    ids = _selected(case, spec, user=job.owner, name=job.name)
    others = [id_ for id_ in ids if _number(id_) != _number(job.id) and "[" not in id_]
    return [run for id_ in others[-_MOST_EARLIER:] for run in look_up(case, id_)]


def look_up(case: Case, job_id: str) -> list[Job]:
    capture = _record(case, job_id)
    if capture and "Unknown Job" in capture.errors and "[" not in job_id:
        # An array is known only with its brackets, which people leave out.
        number, dot, server = job_id.partition(".")
        capture = _record(case, f"{number}[]{dot}{server}")
    if not (capture and capture.usable):
        return []
    if capture.outcome is Outcome.CUT_SHORT:
        case.could_not_check("all of the array's tasks", capture)
    found = [record for record in capture.parse(records.jobs) if record.get(records.ID)]
    if subjob := _SUBJOB.fullmatch(job_id):
        # Only the array's record has the submit line and the throttle.
        whole = _record(case, f"{subjob[1]}[]{subjob[2]}", subjobs=False)
        array = whole.parse(records.jobs)[:1] if whole and whole.usable else []
        return [job_from(case, _inheriting(record, *array)) for record in found]
    return _jobs_in(case, found)


def _jobs_in(case: Case, found: Sequence[Record]) -> list[Job]:
    """An array is given as its subjobs or, until it has begun, as its own record."""
    arrays = {r.values[records.ID]: r for r in found if "[]" in (r.get(records.ID) or "")}
    unbegun = {name for name, array in arrays.items() if array.get("job_state") in ("Q", "H", "W")}
    kept = []
    for record in found:
        subjob = _SUBJOB.fullmatch(record.get(records.ID) or "") if arrays else None
        name = f"{subjob[1]}[]{subjob[2]}" if subjob else ""
        if name not in unbegun:
            kept.append((name, _inheriting(record, arrays.get(name))))
    shown = {name for name, _ in kept if name}
    return [job_from(case, record) for _, record in kept if record.get(records.ID) not in shown]


def _inheriting(subjob: Record, array: Record | None = None) -> Record:
    if array is None:
        return subjob
    begun = Record({"begun": "True"} if array.get("job_state") == "B" else {})
    return array.only(*_OF_THE_ARRAY).updated(begun).updated(subjob)


def _record(case: Case, job_id: str, subjobs: bool = True) -> Capture | None:
    pro = probes.is_pro(case)
    if pro is None:
        return None
    if not pro:
        return case.attempt(probes.JOB_PLAIN, job=job_id) if subjobs else None
    # An array's subjobs come as text, which can still be read when it is cut short.
    as_json = "[]" not in job_id or not subjobs
    capture = case.attempt(probes.JOB_JSON if as_json else probes.JOB_TEXT, job=job_id)
    if as_json and capture and not probes.keeps_no_history(capture) and _needs_text(capture):
        capture = case.attempt(probes.JOB_TEXT, job=job_id)
    if capture and probes.keeps_no_history(capture):
        return case.attempt(probes.JOB_PLAIN, job=job_id)
    return capture


def _needs_text(capture: Capture) -> bool:
    """Several releases write invalid JSON, and older ones write none."""
    return not capture.parse(_is_json) if capture.usable else "usage" in capture.errors


def _is_json(lines: Sequence[Line]) -> bool:
    try:
        json.loads("\n".join(line.text for line in lines))
    except ValueError:
        return False
    return True


def pasted_jobs(case: Case) -> list[Job]:
    shown = _SHOWN_ID.first(case.paste[:2000])
    job_id = shown[1][1] if shown else None
    rows = case.parsed(probes.ALL_JOBS, listing.rows) or []
    found = case.parsed(probes.JOB_PLAIN, records.jobs, job=job_id or _only_id(rows)) or []
    if not any(record.get("job_state") for record in found) and not rows:
        found = trace.jobs(case.paste) or found
    if len(found) == 1 and job_id:
        found = [Record({records.ID: job_id}).updated(found[0])]
    return _jobs_in(case, [_with_its_row(record, rows) for record in found or rows])


def _with_its_row(record: Record, rows: Sequence[Record]) -> Record:
    if records.ID in record.lines or "comment" not in record.lines:
        return record
    above = record.lines["comment"].number - 1
    row = next((row for row in rows if row.lines[records.ID].number == above), record)
    return row.updated(record)


def _only_id(rows: Sequence[Record]) -> str | None:
    return rows[0].get(records.ID) if len(rows) == 1 else None


def _selected(case: Case, spec: ProbeSpec, **values: str | None) -> list[str]:
    """Without the server's name, to which qselect may add more than qstat takes."""
    capture = case.output(spec, **values) if case.live else None
    if capture and probes.keeps_no_history(capture):
        case.could_not_check(f"{spec.about} (this server keeps no job history)")
    return [_number(word) for word in capture.text.split()] if capture else []


def _number(job_id: str | None) -> str:
    return (job_id or "").partition(".")[0]

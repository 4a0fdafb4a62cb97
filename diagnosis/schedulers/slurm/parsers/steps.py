"""Folds a job's steps and earlier attempts into its own record."""

from collections.abc import Iterable, Sequence

from diagnosis.model import Line
from diagnosis.schedulers.slurm.parsers import rows, values
from diagnosis.schedulers.slurm.parsers.states import state_named
from diagnosis.text import units
from diagnosis.text.table import Record

_REQUEUED = ("REQUEUED", "NODE_FAIL", "PREEMPTED")


def recorded_jobs(lines: Sequence[Line]) -> list[Record]:
    return fold(rows.history(lines))


def pasted_jobs(lines: Sequence[Line]) -> list[Record]:
    return fold(rows.pasted(lines))


def fold(table: Iterable[Record]) -> list[Record]:
    """Adds the fields "peak", "oomstep", "failedstep", "batchstate" and "earlier"."""
    jobs: dict[str, Record] = {}
    for row in table:
        job_id, _, step = row.values.get("jobid", "").partition(".")
        job_id = job_id.rstrip("+")
        # With no JobID column, every row after the first is taken for a step.
        step = step or ("" if job_id or job_id not in jobs else row.get("jobname") or "step")
        if job_id not in jobs or not step:
            attempt = _after(jobs[job_id], row) if job_id in jobs else row
            jobs[job_id] = attempt.updated(Record({"jobid": job_id}))
        _add_step(jobs[job_id], row, step)
    return list(jobs.values())


def updated(old: Record, new: Record) -> Record:
    """What two commands say of one job; where they differ, the second is right."""
    was, now = old.get("jobstate") or "", new.get("jobstate") or ""
    # sacct has no row for a new attempt until that may start.
    if state_named(was) in _REQUEUED and state_named(now) != state_named(was):
        return _after(old, new)
    both = old.updated(new)
    # Only sacct says who cancelled a job.
    if was.startswith(f"{now} by "):
        both.put(old.lines["jobstate"], {"jobstate": was})
    # Before 23.02 scontrol has TRES in place of ReqTRES, and its line is the easier to read.
    if "tres" in new.values:
        both.put(new.lines["tres"], {"reqtres": new.values["tres"]})
    return both


def _after(before: Record, attempt: Record) -> Record:
    """A new attempt keeps of the last only how that ended, and how the job was submitted."""
    if state_named(before.get("jobstate")) not in _REQUEUED:
        return attempt
    kept = before.only("submitline")
    ending = {"earlier": before.values["jobstate"], "earliernodes": before.get("nodelist") or ""}
    kept.put(before.lines["jobstate"], ending)
    return kept.updated(attempt)


def _add_step(job: Record, row: Record, step: str) -> None:
    line, state = next(iter(row.lines.values())), state_named(row.get("jobstate"))
    facts = {}
    if (peak := _peak(row)) > int(job.get("peak") or 0):
        facts["peak"] = str(peak)
    if step and (state == "OUT_OF_MEMORY" or row.get("exitcode") == "0:125"):
        facts["oomstep"] = step
    if step.startswith("ba"):
        facts["batchstate"] = row.get("jobstate") or ""
    elif step[:1].isdigit() and not job.get("failedstep") and _failed(state, row.get("exitcode")):
        facts["failedstep"] = row.get("exitcode") or ""
    if step[:1].isdigit() and (tasks := units.parse_int(row.get("ntasks"))):
        job.values["numtasks"] = str(max(tasks, units.parse_int(job.get("numtasks")) or 1))
    job.put(line, facts)


def _failed(state: str | None, exit_code: str | None) -> bool:
    """A step that a signal ended is CANCELLED; 9 and 15 are how any step is stopped."""
    crashed = state == "CANCELLED" and exit_code not in (None, "0:0", "0:9", "0:15")
    return crashed or state == "FAILED"


def _peak(row: Record) -> int:
    """MaxRSS is of one task, so the step's total is shared out over its nodes."""
    of_a_task = units.parse_size(row.get("maxrss")) or 0
    total = row.values.get("tresusageintot", "").partition(",mem=")[2].partition(",")[0]
    if not total or row.get("ntasks") == "1":
        return of_a_task
    return max(of_a_task, (values.size(total) or 0) // (units.parse_int(row.get("numnodes")) or 1))

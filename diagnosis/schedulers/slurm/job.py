"""From a record, whichever command it came from, to a `Job`."""

import re
from datetime import tzinfo

from diagnosis.model import Job, Line, State, Usage
from diagnosis.schedulers.slurm.parsers import values
from diagnosis.schedulers.slurm.parsers.reasons import is_hold
from diagnosis.schedulers.slurm.parsers.states import STATES, state_named
from diagnosis.schedulers.slurm.request import request
from diagnosis.text import units
from diagnosis.text.table import Record

# A job that is COMPLETING has ended, and its reason may already say how.
_ENDED_BY = {"TimeLimit": "TIMEOUT", "OutOfMemory": "OUT_OF_MEMORY", "NodeDown": "NODE_FAIL"}
_ENDED_BY |= {"NonZeroExitCode": "FAILED", "RaisedSignal": "FAILED"}
_CITED = {
    "state": ("jobstate", "reason", "jobid"),
    "exit": ("exitcode",),
    "request": ("reqtres", "tres", "reqmem", "minmemorynode", "minmemorycpu"),
    "usage": ("peak",),
    "start": ("starttime",),
    "depends_on": ("dependency",),
    "walltime": ("timelimit",),
    **{key: (key,) for key in ("oomstep", "failedstep", "batchstate", "earlier")},
    **{key: (key,) for key in ("eligibletime", "licenses", "stdout", "priority", "deadline")},
}
_DEPENDENCY = re.compile(r"(?<![a-z])([a-z]+):(\d+(?:_\d+)?)(?:_\*)?(?:\+\d+)?(?:\((\w+)\))?")


def id_of(record: Record) -> str | None:
    """As squeue writes it: "7", "7_3", "7_[4-9]" or "7+1"."""
    array, task = record.get("arrayjobid"), record.get("arraytaskid")
    if array and task:
        return f"{array}_{task}" if task.isdigit() else f"{array}_[{task.partition('%')[0]}]"
    if record.get("hetjobid") and record.get("hetjoboffset"):
        return f"{record.get('hetjobid')}+{record.get('hetjoboffset')}"
    shown = record.get("jobid")
    return shown and (f"{shown.partition('%')[0]}]" if "%" in shown else shown)


def dependencies(text: str | None) -> list[tuple[str, str, str]]:
    """The kind, the job and the status of each, in "afterok:7(failed),afterany:8_*"."""
    return _DEPENDENCY.findall(text or "")


def state_of(record: Record) -> State:
    name = _state_name(record)
    state = STATES[name][1] if name else State.UNKNOWN
    return State.HELD if state is State.PENDING and is_hold(record.get("reason")) else state


def to_job(record: Record, zone: tzinfo) -> Job:
    get, name = record.values.get, _state_name(record)
    state = state_of(record)
    identity = id_of(record)
    array, _, tasks = (identity or "").partition("_")
    start, code, signal = values.moment(get("starttime"), zone), *_exit(record, state)
    hosts = () if state.waiting else values.hosts(get("nodelist"))
    never_ran = state.waiting or (
        state is State.CANCELLED and not hosts and "workdir" in record.values
    )
    # Jobs are grouped by their reason, so for one that ended it tells how.
    how = "OUT_OF_MEMORY" if get("oomstep") else name
    return Job(
        identity or None,
        state,
        name=get("jobname"),
        owner=get("userid", "").partition("(")[0] or None,
        account=get("account"),
        queue=get("partition"),
        reason=get("reason") if state.waiting else None if state is State.RUNNING else how,
        request=request(record, state.waiting),
        usage=Usage(
            memory=units.parse_int(get("peak")),
            walltime=None if never_ran else values.seconds(get("runtime")),
            cputime=values.seconds(get("totalcpu")) if state.ended else None,
        ),
        exit_code=code,
        signal=signal,
        submitted=values.moment(get("submittime"), zone),
        started=None if never_ran else start,
        ended=values.moment(get("endtime"), zone) if state.ended else None,
        expected_start=start if state.waiting else None,
        hosts=hosts,
        workdir=get("workdir"),
        script=get("command", "").partition(" ")[0] or None,
        submit_line=get("submitline"),
        log_paths=tuple(dict.fromkeys(filter(None, (get("stderr"), get("stdout"))))),
        depends_on=tuple(dict.fromkeys(parent for _, parent, _ in dependencies(get("dependency")))),
        array_id=array if tasks else None,
        array_tasks=values.indices(tasks) if tasks else (),
        own_state=name or "",
        native=record.values,
        lines=_lines(record, state),
    )


def _lines(record: Record, state: State) -> dict[str, Line]:
    there = ((key, of) for key, of in _CITED.items() if not record.lines.keys().isdisjoint(of))
    lines = {key: line for key, of in there if (line := values.quote(record, *of))}
    ending = lines.pop("exit", None)
    if ending and state.ended:
        alone = ending != lines.get("state")
        lines["exit"] = ending.excerpt(f"ExitCode={record.get('exitcode')}") if alone else ending
    if record.get("failedstep") == f"0:{_exit(record, state)[1]}":
        lines["exit"] = lines["failedstep"]
    return lines


def _state_name(record: Record) -> str | None:
    name = state_named(record.get("jobstate"))
    if name is None and record.get("exitcode"):
        return "COMPLETED" if record.get("exitcode") == "0:0" else "FAILED"
    if name == "COMPLETING":
        return _ENDED_BY.get((record.get("reason") or "").partition(":")[0], name)
    return name


def _exit(record: Record, state: State) -> tuple[int | None, int | None]:
    if not state.ended:
        return None, None
    code, _, signal = (record.get("exitcode") or "").partition(":")
    # srun turns a task's signal into an exit code, from which sacct then takes 128 away.
    if code not in ("", "0") and record.get("failedstep") == f"0:{code}":
        code, signal = "", code
    return units.parse_int(code), units.parse_int(signal) or None

"""A record as the shared model's job, with what only LSF's own rules read."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from diagnosis.case.case import Case
from diagnosis.model import Job, Line, State, Usage
from diagnosis.model.capture import CUT
from diagnosis.schedulers.lsf.parsers.jobs import STATES
from diagnosis.schedulers.lsf.parsers.pending import Reasons
from diagnosis.schedulers.lsf.parsers.record import JobRecord
from diagnosis.schedulers.lsf.parsers.times import parse_time
from diagnosis.schedulers.lsf.reasons import Scope
from diagnosis.schedulers.lsf.request import Reserved, host_counts, read_request, reserved_memory
from diagnosis.text import units

_BY_A_PERSON = ("OWNER", "ADMIN", "BUCKET_KILL")
# Newer job reports describe a signal and do not number it.
_SIGNALS = {"Interrupt": 2, "Illegal": 4, "Abort": 6, "Bus": 7, "Floating": 8, "Killed": 9}
_SIGNALS |= {"Segmentation": 11, "Userdefinedsignal2": 12, "Terminated": 15, "CPU": 24}
_CITED_AS = {
    "state": ("stat",),
    "exit": ("exit_code", "signal", "signal_name"),
    "request": ("resreq", "gpu_request", "reserved_mem", "tasks", "submitted"),
    "usage": ("max_mem",),
    "start": ("estimate", "earliest"),
    "depends_on": ("dependency",),
}


@dataclass(frozen=True)
class LsfJob(Job):
    record: JobRecord = field(default_factory=JobRecord)
    memory: Reserved = field(default_factory=Reserved)

    __hash__ = Job.__hash__


def record_of(job: Job) -> JobRecord:
    return job.record if isinstance(job, LsfJob) else JobRecord()


def reasons_of(job: Job) -> Reasons:
    return record_of(job).reasons


def memory_of(job: Job) -> Reserved:
    return job.memory if isinstance(job, LsfJob) else Reserved()


def make_job(case: Case, record: JobRecord) -> LsfJob:
    job_id, state, memory = record.get("jobid"), _state(record), reserved_memory(case, record)
    array_id, _, index = (job_id or "").rstrip("]").partition("[")
    command = record.get("command") or ""
    # LSF shows a script that came on bsub's input with its lines joined by ";".
    is_script = any(part.lstrip().startswith("#") for part in command.split(";")) or CUT in command
    job = LsfJob(
        job_id,
        state,
        name=_name(record, index),
        owner=record.get("user"),
        account=record.get("proj_name"),
        queue=record.get("queue"),
        reason=record.get("term") or _main_reason(record),
        request=read_request(case, record, memory),
        exit_code=units.parse_int(record.get("exit_code")),
        signal=_signal(record),
        submitted=_time(case, record, "submit_time"),
        expected_start=_time(case, record, "estimate", "earliest") if state.waiting else None,
        workdir=record.get("exec_cwd", "sub_cwd"),
        script=None if is_script else command or None,
        log_paths=_named_in_report(record),
        array_id=array_id if index.isdecimal() else None,
        lines=_lines(record),
        record=record,
        memory=memory,
    )
    return sibling(case, job, record)


def sibling(case: Case, job: LsfJob, record: JobRecord) -> LsfJob:
    """The job with this record's id, and with its own hosts, times and usage."""
    job_id, state = record.get("jobid"), job.state
    index = (job_id or "").rstrip("]").partition("[")[2]
    started = None if state.waiting else _time(case, record, "start_time")
    # A running job's finish time is only a projection.
    ended = _time(case, record, "finish_time") if state.ended else None
    until = case.now if case.live and state is State.RUNNING else ended
    elapsed = int((until - started).total_seconds()) if started and until else None
    memory = record.get("max_mem")
    return replace(
        job,
        id=job_id,
        array_tasks=(int(index),) if index.isdecimal() else (),
        started=started,
        ended=ended,
        hosts=() if state.waiting else tuple(host_counts(record.get("exec_host"))),
        usage=Usage(
            memory=units.parse_size(memory) if memory else None,
            walltime=_seconds(record.get("run_time")) or elapsed,
            cputime=_seconds(record.get("cpu_used")),
        ),
    )


def _named_in_report(record: JobRecord) -> tuple[str, ...]:
    """A report gives the error file's real name. Elsewhere it may still hold `%J`."""
    name = record.get("error_file") or ""
    in_report = any("Read file" in line.text for line in record.cite("error_file"))
    return (name,) if in_report and CUT not in name else ()


def _time(case: Case, record: JobRecord, *keys: str) -> datetime | None:
    return case.local(parse_time(record.get(*keys), case.now))


def _state(record: JobRecord) -> State:
    term = record.get("term") or ""
    state = STATES.get(record.get("stat") or "", State.UNKNOWN)
    if state is State.FAILED and (
        term.endswith(_BY_A_PERSON) or (not term and record.get("killed_by"))
    ):
        return State.CANCELLED
    if record.get("stat") or not (record.reasons.found or record.get("other_reason")):
        return state
    if any(reason.scope is Scope.SUSPENSION for reason in record.reasons.found):
        return State.SUSPENDED
    return State.HELD if record.reasons.of("by_owner", "by_admin") else State.PENDING


def _name(record: JobRecord, index: str) -> str | None:
    name = record.get("job_name")
    return name and (name.rpartition("[")[0] or name if index else name).removesuffix(CUT)


def _main_reason(record: JobRecord) -> str | None:
    return next((reason.row.rule for reason in record.reasons.found), None)


def _seconds(text: str | None) -> int | None:
    """ "79", "79 second(s)" or "00:01:19"."""
    return units.parse_seconds((text or "").partition(" ")[0])


def _signal(record: JobRecord) -> int | None:
    described = record.get("signal_name") or ""
    named = (number for words, number in _SIGNALS.items() if described.startswith(words))
    return units.parse_int(record.get("signal")) or next(named, None)


def _lines(record: JobRecord) -> dict[str, Line]:
    own = {key: line for key, line in record.lines.items() if key in record.values}
    return own | record.first_lines(_CITED_AS)

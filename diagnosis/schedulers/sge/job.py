"""From the records of `qstat` and `qacct` to jobs."""

from dataclasses import dataclass, replace

from diagnosis.case.case import Case
from diagnosis.model import Job, Request, State, Usage
from diagnosis.schedulers.sge.parsers import values
from diagnosis.schedulers.sge.parsers.records import Detail
from diagnosis.schedulers.sge.parsers.tables import Row
from diagnosis.schedulers.sge.request import Asked, request
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

HOST_LOST = "host lost"
JUST_ENDED = "z"

_NOTHING_ASKED = Asked({}, (), "")
_PARALLEL = Pattern(r"(\S+) +(?:range: *)?(\d{1,9})")
_OPTION = Pattern(r"(?:^| )-(l|q|pe) +(\S+(?: \d+)?)")


@dataclass(frozen=True)
class GridJob(Job):
    asked: Asked = _NOTHING_ASKED
    # Its record in `qstat -j`, while it is in the queue.
    detail: Detail | None = None
    deleted_by: str | None = None

    __hash__ = Job.__hash__


def asked_of(job: Job) -> Asked:
    return job.asked if isinstance(job, GridJob) else _NOTHING_ASKED


def detail_of(job: Job) -> Detail | None:
    return job.detail if isinstance(job, GridJob) else None


def listed(case: Case, row: Row) -> GridJob:
    state, tasks = _state(row.state), values.tasks(row.tasks)
    since = case.local(values.moment(row.since))
    queue, _, host = (row.instance or "").partition("@")
    started = None if state.waiting or row.state == JUST_ENDED else since
    elapsed = int((case.now - started).total_seconds()) if started and case.live else None
    return GridJob(
        f"{row.id}.{tasks[0]}" if len(tasks) == 1 else row.id,
        state,
        row.name,
        row.owner,
        queue=queue or None,
        reason=row.state,
        request=Request(tasks=row.slots or 1),
        usage=Usage(walltime=elapsed),
        submitted=None if started else since,
        started=started,
        hosts=(host,) if host else (),
        array_id=row.id if tasks else None,
        array_tasks=tasks,
        lines={"state": row.line},
    )


def _state(letters: str) -> State:
    if letters == JUST_ENDED:
        return State.UNKNOWN
    if "q" in letters or letters.endswith("w"):
        return State.HELD if "h" in letters or "E" in letters else State.PENDING
    return State.SUSPENDED if set(letters) & set("sST") else State.RUNNING


def queued(case: Case, number: str | None, detail: Detail, row: Row | None) -> Job:
    job = listed(case, row) if row else _unlisted(number, detail)
    parallel = _PARALLEL.match(detail.get("parallel environment") or "")
    lists = detail.get("hard resource_list"), detail.get("hard_queue_list")
    asked = Asked.read(*lists, parallel[1] if parallel else None)
    wanted = request(case, asked, int(parallel[2]) or 1 if parallel else 1)
    usage = f"usage {job.array_tasks[0]}" if job.array_tasks else "usage"
    used = values.pairs(detail.get(usage))
    cited = {
        # A record that asks for nothing still shows the whole request: one slot.
        "request": ("hard resource_list", "parallel environment", "hard_queue_list", "job_number"),
        "resources": ("hard resource_list",),
        "pe": ("parallel environment",),
        "queues": ("hard_queue_list",),
        "depends_on": ("jid_predecessor_list",),
        "start": ("execution_time",),
        "usage": (usage,),
    }
    parents = (detail.get("jid_predecessor_list") or "").split(",")
    return replace(
        job,
        name=detail.get("job_name") or job.name,
        owner=detail.get("owner") or job.owner,
        account=detail.get("project"),
        queue=job.queue or next(iter(wanted.queues), None),
        request=wanted,
        usage=replace(
            job.usage,
            memory=wanted.share_of_a_host(values.size(used.get("maxvmem"))),
            cputime=units.parse_seconds(used.get("cpu")),
        ),
        submitted=case.local(values.moment(detail.get("submission_time"))),
        expected_start=case.local(values.moment(detail.get("execution_time"))),
        workdir=detail.get("sge_o_workdir", "cwd"),
        script=detail.get("script_file"),
        submit_line=_submit_line(detail),
        depends_on=tuple(parent.strip() for parent in parents if parent.strip().isdecimal()),
        asked=asked,
        detail=detail,
        lines={**detail.first_lines(cited), **job.lines},
    )


def _unlisted(number: str | None, detail: Detail) -> GridJob:
    """Without its row, the state must be read off the record."""
    remarks = " ".join(line.text for line in detail.remarks)
    if detail.errors or "in error state" in remarks:
        return GridJob(number, State.HELD, reason="Eqw")
    if detail.get("usage"):
        return GridJob(number, State.RUNNING, reason="r", lines={"state": detail.lines["usage"]})
    if "in hold state" in remarks or detail.get("jid_predecessor_list"):
        return GridJob(number, State.HELD, reason="hqw")
    return GridJob(number, State.PENDING, reason="qw")


def accounted(case: Case, record: Record, number: str | None = None, deep: bool = True) -> Job:
    """Without `deep`, nothing more is asked of the cluster, and the request is left out."""
    number, task = record.get("jobnumber") or number, units.parse_int(record.get("taskid"))
    options = {m[1]: m[2] for m in _OPTION.finditer(record.get("category") or "")} if deep else {}
    failed = record.get("failed") or "0"
    failure, status = failed.split()[0].rstrip(":"), _first_int(record.get("exit_status"))
    deleted_by = _unless_none(record.get("deleted_by"))
    asked = Asked.read(options.get("l"), options.get("q"), _unless_none(record.get("granted_pe")))
    slots = _first_int(record.get("slots")) or 1
    wanted = request(case, asked, slots) if deep else Request(tasks=slots)
    state = {None: State.UNKNOWN, 0: State.COMPLETED}.get(status, State.FAILED)
    if failure != "0":
        state = State.CANCELLED if deleted_by else State.FAILED
    cited = {
        "state": ("failed",),
        "exit": ("exit_status",),
        "request": ("category",),
        "memory": ("maxvmem", "maxrss"),
        "walltime": ("ru_wallclock", "wallclock"),
        "cputime": ("cpu",),
        "deleted_by": ("deleted_by",),
    }
    host = _unless_none(record.get("hostname"))
    return GridJob(
        f"{number}.{task}" if number and task else number,
        state,
        record.get("jobname"),
        record.get("owner"),
        _unless_none(record.get("project")),
        record.get("qname"),
        reason=failure,
        request=wanted,
        usage=Usage(
            memory=wanted.share_of_a_host(values.size(record.get("maxvmem", "maxrss"))),
            walltime=units.parse_seconds(record.get("ru_wallclock", "wallclock")),
            cputime=units.parse_seconds(record.get("cpu")),
        ),
        exit_code=status,
        submitted=case.local(values.moment(record.get("qsub_time"))),
        started=case.local(values.moment(record.get("start_time"))),
        ended=case.local(values.moment(record.get("end_time"))),
        hosts=(host,) if host else (),
        workdir=_unless_none(record.get("cwd")),
        submit_line=_submit_line(record),
        array_id=number if task else None,
        array_tasks=(task,) if task else (),
        comment=failed,
        asked=asked,
        deleted_by=deleted_by,
        lines=record.first_lines(cited),
    )


def _first_int(text: str | None) -> int | None:
    return units.parse_int((text or "").partition(" ")[0])


def _unless_none(text: str | None) -> str | None:
    return None if text in ("NONE", "UNKNOWN") else text


def _submit_line(record: Record) -> str | None:
    """Only Altair's Grid Engine keeps it. One that sets variables is not repeated."""
    line = _unless_none(record.get("submit_cmd"))
    # With quotes in it, splitting at spaces would not give the same words.
    return line if line and "-v" not in line.split() and not set(line) & set("'\"\\") else None

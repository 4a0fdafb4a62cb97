"""Jobs and tasks, from their entries."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from diagnosis.case.case import Case
from diagnosis.model import CPUS, Job, Request, State, Usage
from diagnosis.schedulers.hpcpack.parsers.listing import Entry
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_STATES = {
    "configuring": State.HELD,
    **dict.fromkeys(("submitted", "validating", "externalvalidation", "queued"), State.PENDING),
    **dict.fromkeys(("dispatching", "running", "finishing"), State.RUNNING),
    "finished": State.COMPLETED,
    "failed": State.FAILED,
    **dict.fromkeys(("canceling", "canceled"), State.CANCELLED),
}
_DATES = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d", "%Y-%m-%d")
_ID = Pattern(r"\d{1,10}(?:\.\d{1,10}){0,2}")
_LOST_NODE = Pattern(r"Node ([\w-]+) became unreachable")
_RESOURCE_REQUEST = Pattern(r"(?i)(\d{1,7})(?:-\S+)? (core|node|socket)")


@dataclass(frozen=True)
class Work(Job):
    """A job or one of its tasks."""

    entry: Entry = field(default_factory=Entry, compare=False, repr=False)
    is_task: bool = False
    # The subject of a sentence, where that is not the id: "3 tasks of job 42".
    title: str | None = None

    @property
    def job_id(self) -> str | None:
        return self.id and self.id.partition(".")[0]

    @property
    def label(self) -> str:
        noun = "Task" if self.is_task else "Job"
        return self.title or (f"{noun} {self.id}" if self.id else f"The {noun.lower()}")

    @property
    def message(self) -> str:
        return self.entry.get("errormessage") or ""


def is_node(entry: Entry) -> bool:
    return "nodename" in entry.fields or "reachable" in entry.fields


def read_work(case: Case, entry: Entry, known_id: str | None = None) -> Work:
    is_task = bool({"taskid", "commandline", "exitcode"} & entry.fields.keys())
    work_id = known_id or (_task_id(entry) if is_task else entry.get("id", "jobid"))
    state = _STATES.get((entry.get("state") or "").replace(" ", "").lower(), State.UNKNOWN)
    started, ended = _time(case, entry.get("starttime")), _time(case, entry.get("endtime"))
    until = ended or (case.now if state is State.RUNNING and case.site.timezone else None)
    elapsed = int((until - started).total_seconds()) if started and until else None
    cited = {
        "state": entry.cite("state"),
        "exit": entry.cite("exitcode"),
        "request": entry.cite("resourcerequest", "minnodes" if _by_node(entry) else "mincores"),
        "depends_on": entry.cite("parentjobids"),
    }
    return Work(
        work_id if _ID.fullmatch(work_id or "") else None,
        state,
        name=entry.get("name", "jobname", "taskname"),
        owner=(entry.get("owner") or "").rpartition("\\")[2].lower() or None,
        account=entry.get("project", "projectname"),
        reason=entry.get("pendingreason" if state.waiting else "errormessage"),
        request=_request(entry),
        usage=Usage(walltime=units.parse_clock(entry.get("elapsedtime")) or elapsed),
        exit_code=units.parse_int(entry.get("exitcode")),
        submitted=_time(case, entry.get("submittime")),
        started=started,
        ended=ended,
        hosts=_hosts(entry),
        workdir=entry.get("workdirectory", "workdir"),
        depends_on=entry.names("parentjobids") if state.waiting else (),
        lines={key: lines[0] for key, lines in cited.items() if lines},
        entry=entry,
        is_task=is_task or "." in (work_id or ""),
    )


def _task_id(entry: Entry) -> str | None:
    """The commands print "42.1.7"; PowerShell has the three numbers apart."""
    task = entry.get("taskid", "id") or ""
    if "." in task:
        return task
    job, subtask = entry.get("jobid", "parentjobid"), entry.get("subtaskid")
    return job and f"{job}.{task}" + (f".{subtask}" if subtask not in (None, "0") else "")


def _hosts(entry: Entry) -> tuple[str, ...]:
    """A node that was lost is no longer allocated, but the error message names it."""
    allocated = tuple(name for name in entry.names("allocatednodes") if not name.isdigit())
    lost = _LOST_NODE.search(entry.get("errormessage") or "")
    return (*allocated, lost[1]) if lost and lost[1] not in allocated else allocated


def _by_node(entry: Entry) -> bool:
    return entry.get("unittype") == "Node"


def _request(entry: Entry) -> Request:
    by_node = _by_node(entry)
    least = units.parse_int(entry.get("minnodes" if by_node else "mincores"))
    if short := _RESOURCE_REQUEST.match(entry.get("resourcerequest") or ""):
        least, by_node = int(short[1]), short[2].lower() == "node"
    return Request(
        tasks=least or 1,
        per_task={CPUS: 1},
        nodes=(least or 1) if by_node else None,
        walltime=units.parse_int(entry.get("runtimeseconds", "runtime")) or None,
        allowed_hosts=frozenset(map(str.upper, entry.names("requestednodes"))),
        excluded_hosts=frozenset(map(str.upper, entry.names("excludednodes"))),
        exclusive=by_node or entry.get("isexclusive", "exclusive") == "True",
    )


def _time(case: Case, text: str | None) -> datetime | None:
    """Dates follow the head node's locale. Jobs are kept for days, so the nearest reading wins."""
    if not text:
        return None
    clock = "%I:%M:%S %p" if text.endswith("M") else "%H:%M:%S"
    readings = filter(None, (units.parse_time(text, f"{date} {clock}") for date in _DATES))
    real = [moment.replace(tzinfo=case.zone) for moment in readings if 2000 < moment.year < 3000]
    return min(real, key=lambda moment: abs(moment - case.now), default=None)

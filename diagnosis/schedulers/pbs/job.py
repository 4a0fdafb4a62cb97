"""From PBS's record of a job to the shared model."""

from collections.abc import Mapping
from datetime import UTC, datetime

from diagnosis.case.case import Case
from diagnosis.model import Job, State, Usage
from diagnosis.schedulers.pbs import probes, request
from diagnosis.schedulers.pbs.parsers.records import ID
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

PRO, TORQUE = "pro", "torque"

_STATES = {
    **dict.fromkeys("QWT", State.PENDING),
    **dict.fromkeys("RBE", State.RUNNING),
    **dict.fromkeys("SU", State.SUSPENDED),
    "H": State.HELD,
    "M": State.UNKNOWN,
}
_ONLY_PRO = (
    "resource_list.select",
    "exec_vnode",
    "run_count",
    "submit_arguments",
    "stime",
    "traced",
)
_ONLY_TORQUE = ("submit_args", "start_time", "init_work_dir", "resource_list.neednodes")
_TASK = Pattern(r"(\d+)\[(\d{1,9})\](.*)")
_ENDING = Pattern(r"(?: and|Subjob) (finished|failed|terminated|ex(?:ceeded |[a-z]*\.\.\.))")
_ENDINGS = {"finished": State.COMPLETED, "terminated": State.CANCELLED}
_LISTED = Pattern(r"(?:-l ?|,)(walltime|cput|select|nodes|ncpus|p?v?mem|ngpus)=")
_VARIABLES = Pattern(r"(?:^| )-v")
# What the owner typed is private, so it is kept only as the job's submit line.
_ARGUMENTS = ("submit_arguments", "submit_args")
_CITED = {
    "state": ("job_state",),
    "exit": ("exit_status",),
    "request": ("resource_list.nodes", "resource_list.select", "resource_list.ncpus"),
    "start": ("estimated.start_time", "execution_time"),
    "depends_on": ("depend",),
}


def job_from(case: Case, record: Record) -> Job:
    values = record.values
    asked = _resource_list(values)
    status = _status(record)
    state = _state(record, status)
    wanted = request.request(asked, record.get("queue"))
    task = _TASK.fullmatch(record.get(ID) or "")
    arguments = record.get(*_ARGUMENTS) or ""
    native = {name: value for name, value in values.items() if name not in _ARGUMENTS}
    lines = {name: line for name, line in record.lines.items() if name not in _ARGUMENTS}
    if _is_job_wide(asked, arguments):
        native["job_wide"] = ""
    native["typed"] = ",".join(match[1] for match in _LISTED.finditer(arguments))
    # -v holds part of the environment.
    arguments = "" if _VARIABLES.search(arguments) else arguments
    # A job that was rerun keeps the status of its last attempt.
    code = status if status is not None and status >= 0 and not state.waiting else None
    return Job(
        record.get(ID),
        state,
        record.get("job_name"),
        (record.get("job_owner") or "").partition("@")[0] or None,
        record.get("account_name"),
        record.get("queue"),
        reason=_reason(record, state, status),
        request=wanted,
        usage=Usage(
            memory=wanted.share_of_a_host(request.size(record.get("resources_used.mem"))),
            walltime=units.parse_seconds(record.get("resources_used.walltime")),
            cputime=units.parse_seconds(record.get("resources_used.cput")),
        ),
        exit_code=code if code is not None and code <= 256 else None,
        signal=code % 128 if code and code > 256 else None,
        submitted=_time(case, record.get("ctime", "qtime")),
        started=_time(case, record.get("stime", "start_time")),
        ended=_time(case, record.get("obittime", "comp_time", "mtime")) if state.ended else None,
        expected_start=_time(case, record.get("estimated.start_time")),
        hosts=_hosts(record.get("exec_host")),
        workdir=record.get("init_work_dir", "pbs_o_workdir"),
        script=arguments.split()[-1] if arguments else None,
        submit_line=f"qsub {arguments}" if arguments else None,
        depends_on=() if state.ended else tuple(dict.fromkeys(parents(native))),
        array_id=f"{task[1]}[]{task[3]}" if task else None,
        array_tasks=(int(task[2]),) if task else (),
        own_state=record.get("job_state") or "",
        comment=record.get("comment") or "",
        flavour=_flavour(case, record),
        native=native,
        lines=lines | record.first_lines(_CITED),
    )


def asked_of(job: Job) -> dict[str, str]:
    return _resource_list(job.native)


def _resource_list(values: Mapping[str, str]) -> dict[str, str]:
    return {k.partition(".")[2]: v for k, v in values.items() if k.startswith("resource_list.")}


def parents(native: Mapping[str, str]) -> dict[str, str]:
    """Each job that it waits for, with the condition: `afterok:1.srv@srv:2.srv@srv`."""
    found = {}
    for condition, *ids in (part.split(":") for part in native.get("depend", "").split(",")):
        if condition.startswith("after"):
            found.update({name.partition("@")[0]: condition for name in ids if name[:1].isdigit()})
    return found


def exit_status(job: Job) -> int | None:
    """As PBS gives it: negative for its own failures, and above 256 for a signal."""
    return None if is_array(job) else units.parse_int(job.native.get("exit_status"))


def is_array(job: Job) -> bool:
    return "[]" in (job.id or "")


def array_counts(native: Mapping[str, str]) -> dict[str, int]:
    """ "Queued:3 Running:1 Exiting:0 Expired:0"."""
    pairs = (part.partition(":") for part in native.get("array_state_count", "").split())
    return {state: units.parse_int(count) or 0 for state, _, count in pairs}


def _status(record: Record) -> int | None:
    """An array's own status is overwritten by each subjob. Its comment tells the truth."""
    is_stale = "[]" in (record.get(ID) or "") and _ENDING.search(record.get("comment") or "")
    return None if is_stale else units.parse_int(record.get("exit_status"))


def _state(record: Record, status: int | None) -> State:
    letter, comment = record.get("job_state"), record.get("comment") or ""
    if letter == "B" and (array_counts(record.values).get("Queued") or _gives_reason(comment)):
        return State.PENDING
    if letter in _STATES and not (letter == "E" and status is not None):
        return _STATES[letter]
    if not letter and " held" in comment.lower():
        return State.HELD
    if "terminated by " in comment and status != 0:
        return State.CANCELLED
    if status is not None:
        return State.FAILED if status else State.COMPLETED
    if not letter and _gives_reason(comment):
        return State.PENDING
    if ending := _ENDING.search(comment):
        return _ENDINGS.get(ending[1], State.FAILED)
    if letter:
        # A table shows no status. In a record, a finished job that has none never ran.
        unstarted = record.get("ctime", "comment", "depend") or (letter, record.get("elapsed")) == (
            "F",
            "--",
        )
        ran = letter == "X" or comment.startswith(("Job run", "Job Array Began"))
        return State.CANCELLED if unstarted and not ran else State.UNKNOWN
    if record.get("hold_types") not in (None, "n") or "after" in (record.get("depend") or ""):
        return State.HELD
    return State.UNKNOWN


def _gives_reason(comment: str) -> bool:
    return comment.startswith(("Not Running", "Can Never Run"))


def _is_job_wide(asked: Mapping[str, str], arguments: str) -> bool:
    """PBS Pro makes up a `select` for `-l ncpus=2,mem=1gb`, and then refuses one from the owner.

    Its own is a single chunk, packed, with the resources in the order of the alphabet.
    """
    form, chunks = request.layout(asked)
    if form != "select" or "select=" in arguments or asked.get("place") != "pack":
        return False
    names = list(chunks[0].resources)
    return len(chunks) == chunks[0].count == 1 and names == sorted(names)


def _reason(record: Record, state: State, status: int | None) -> str | None:
    if state.waiting:
        return " ".join(filter(None, map(record.get, ("hold_types", "comment")))) or None
    return str(status) if status and status < 0 else None


def _flavour(case: Case, record: Record) -> str:
    """Empty where a paste does not show."""
    if (pro := case.once(probes.is_pro)) is not None:
        return PRO if pro else TORQUE
    status = record.lines["exit_status"].text if "exit_status" in record.lines else ""
    if record.get(*_ONLY_TORQUE) or record.get("job_state") == "C" or "exit_status" in status:
        return TORQUE
    if case.once(_sounds_like_torque):
        return TORQUE
    # In mail and logs both write "Exit_status=".
    spelt = any(form in status for form in ("Exit_status = ", '"Exit_status"', "Exit Status:"))
    return PRO if spelt or record.get(*_ONLY_PRO) or record.get("job_state") == "F" else ""


def _sounds_like_torque(case: Case) -> bool:
    words = ("Job was aborted", "resources_used.energy_used", "req_information.", "/spool/torque/")
    return any(word in line.text for line in case.paste for word in words)


def _hosts(text: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(p.partition("/")[0] for p in (text or "").split("+") if p))


def _time(case: Case, text: str | None) -> datetime | None:
    return case.local(moment(text)) if text else None


def moment(text: str) -> datetime | None:
    if text.isdecimal() and len(text) < 12:
        return datetime.fromtimestamp(int(text), UTC)
    return units.parse_time(text, "%a %b %d %H:%M:%S %Y")

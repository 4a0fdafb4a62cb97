"""The limit that PBS says a job exceeded: in its kill line, its comment or its exit status."""

from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import MEMORY, Candidate, Cause, Doubt, Job, Line
from diagnosis.model.facts import OverLimit
from diagnosis.rules.facts import from_fact
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.rows import from_state
from diagnosis.schedulers.pbs import request
from diagnosis.schedulers.pbs.job import PRO, TORQUE, asked_of, exit_status
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_NUMBER = r"(\d{1,20}(?:\.\d{1,9})?)"
_KILL_LINE = Pattern(
    rf"job killed: (?:node \d+ \S+ )?(\w+)(?: job total)? {_NUMBER} ?(\w*) exceeded limit {_NUMBER}"
)
_EXCEEDED = Pattern(r"exceeded resource (\w+)")
# As qstat -s cuts that comment short.
_CUT_SHORT = Pattern(r" and ex[a-z ]*\.\.\.\s*$")
_RESOURCES = {"walltime": "walltime", "cput": "cputime", "pcput": "cputime", "ncpus": "ncpus"}
_RESOURCES |= dict.fromkeys(request.MEMORY_NAMES, MEMORY)
# A size below this was surely meant in a larger unit.
_FEW_BYTES = 4096
_BY_STATUS = {
    PRO: {-24: "ncpus", -25: "ncpus", -26: "vmem", -27: "mem", -28: "cput", -29: "walltime"},
    TORQUE: {-10: "mem", -11: "walltime", -12: "cput"},
}


# With PBS's name for the limit. Only PBS has one on CPUs.
_Named = tuple[str, OverLimit]


def exceeded(case: Case, job: Job) -> list[Candidate]:
    name, fact = _by_kill_line(case, job) or _by_record(job) or _by_table(case, job) or ("", None)
    if fact is None:
        return []
    if name == "ncpus":
        over = fact.used and fact.asked and fact.used > fact.asked
        figures = f"{fact.used:g} against {fact.asked:g}" if over else ""
        return [from_state(case, job, "too many CPUs", *fact.evidence, figures=figures)]
    if fact.resource != MEMORY:
        fact = replace(fact, used=fact.asked)
    elif fact.asked:
        job = _with_limit(job, name, fact.asked)
        # PBS compares sums over a node or over the job, so only their ratio carries over.
        own = job.request.on_a_host(MEMORY)
        used = fact.used and own * fact.used / fact.asked
        fact = replace(fact, asked=own, used=used, remark=_remark(job, name))
    return from_fact(case, job, fact)


def _by_kill_line(case: Case, job: Job) -> _Named | None:
    hit = _KILL_LINE.first([line for line in log_lines(case, job) if "job killed: " in line.text])
    if not hit or hit[1][1] not in _RESOURCES:
        return None
    line, (name, used, unit, limit) = hit[0], hit[1].groups()
    scale = (request.size(f"1{unit}") or 1) if _RESOURCES[name] == MEMORY else 1
    return name, replace(
        _recorded(job, name, line), used=float(used) * scale, asked=float(limit) * scale
    )


def _by_record(job: Job) -> _Named | None:
    flavour, status = job.flavour, exit_status(job) or 0
    if (match := _EXCEEDED.search(job.comment)) and match[1] in _RESOURCES:
        return match[1], _recorded(job, match[1], *job.cite("comment"))
    if name := _BY_STATUS[flavour or PRO].get(status):
        return name, _recorded(job, name)
    # Torque's mail does not say that it is Torque's.
    if name := None if flavour else _BY_STATUS[TORQUE].get(status):
        doubt = Doubt(f"That is Torque's meaning of {status}; PBS Pro's is another.")
        found = _recorded(job, name)
        return name, found if _is_reached(found) else replace(found, doubts=(doubt,))
    # Older releases give 271 at any limit, and the shared rule does not know virtual memory.
    if job.signal in (9, 15) and _is_reached(found := _recorded(job, "vmem")):
        doubt = Doubt("The record names no limit, but it had used all of this one.")
        return "vmem", replace(found, doubts=(doubt,))
    return None


def _by_table(case: Case, job: Job) -> _Named | None:
    """Its row has the time that it asked for and the time that it ran, in whole minutes."""
    if not _CUT_SHORT.search(job.comment):
        return None
    ran, allowed = (units.parse_seconds(f"{job.native.get(n)}:00") for n in ("elapsed", "allowed"))
    in_time = ran is not None and allowed is not None and ran < allowed
    doubt = Doubt(
        "qstat has cut off the name of the limit, so I go by how long the job ran.",
        Cause.KILLED_CPUTIME if in_time else Cause.KILLED_MEMORY,
        case.scheduler.syntax.inspect(job),
    )
    name = "mem" if in_time else "walltime"
    return name, replace(
        _recorded(job, name), evidence=job.cite("comment", "state"), doubts=(doubt,)
    )


def _recorded(job: Job, name: str, *evidence: Line) -> OverLimit:
    read = request.size if _RESOURCES[name] == MEMORY else units.parse_seconds
    return OverLimit(
        rule=f"pbs.limit_{'cput' if name == 'pcput' else name}",
        evidence=(*evidence, *job.cite("exit", f"resource_list.{name}", f"resources_used.{name}")),
        resource=_RESOURCES[name],
        asked=read(asked_of(job).get(name)),
        used=read(job.native.get(f"resources_used.{name}")),
    )


def _is_reached(fact: OverLimit) -> bool:
    return bool(fact.used and fact.asked and fact.used >= fact.asked)


def _with_limit(job: Job, name: str, limit: float) -> Job:
    """The job, with the memory limit that stopped it as its request."""
    if not request.memory_of(asked_of(job), name):
        job = replace(job, native={**job.native, f"resource_list.{name}": f"{limit:.0f}b"})
    each = {**job.request.per_task, MEMORY: request.memory_of(asked_of(job), name)}
    return replace(job, request=replace(job.request, per_task=each))


def _remark(job: Job, name: str) -> str | None:
    bare = asked_of(job).get(name, "").removesuffix("b")
    if bare.isdecimal() and int(bare) < _FEW_BYTES:
        return f"A size with no unit counts in bytes: {name}={bare} is not {bare}gb."
    if name.endswith("vmem"):
        return "The limit was on virtual memory, which can be far above what is really used."
    return None

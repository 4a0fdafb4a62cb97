"""How a job ended, by `failed` in its accounting record. `exit_status` is often 0 beside it."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.case.probes import LOG_TAIL
from diagnosis.catalogue.tables import table
from diagnosis.model import MEMORY, Basis, Candidate, Cause, Fix, Job, Outcome, State
from diagnosis.model.facts import Actor, Cancelled, Fact, HostLost, Killed, OverLimit
from diagnosis.rules import endings
from diagnosis.rules.rows import from_row, from_state
from diagnosis.schedulers.sge import inventory
from diagnosis.schedulers.sge.job import HOST_LOST, JUST_ENDED, GridJob, asked_of
from diagnosis.schedulers.sge.parsers import values
from diagnosis.schedulers.sge.syntax import number_of
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import Raw, command, quote

_ENFORCED = Pattern(r"enforced (h_rt, h_cpu|\w+)")
_LIMITS = {
    "walltime": ("h_rt", "s_rt"),
    MEMORY: ("h_vmem", "s_vmem", "m_mem_free", "h_rss", "s_rss"),
    "cputime": ("h_cpu", "s_cpu"),
}
_RULES = {
    "walltime": "sge.limit_walltime",
    MEMORY: "sge.limit_memory",
    "cputime": "sge.limit_cputime",
}
# One code for all three limits.
_AT_A_LIMIT = "37"
# SIGKILL for a hard limit; SIGUSR1, SIGUSR2 and SIGXCPU for a soft one or with -notify.
_KILLED = (137, 138, 140, 152)
# "failed 100 : assumedly after job". The exit status names the signal.
_BY_SIGNAL = "100"


def ending(case: Case, job: Job) -> Iterator[Fact]:
    if job.state not in (State.FAILED, State.CANCELLED):
        return
    evidence = job.cite("state", "exit")
    enforced = _ENFORCED.search(job.comment)
    named = [kind for kind, names in _LIMITS.items() if enforced and enforced[1] in (*names, kind)]
    row = table("sge", "failures").get(job.reason)
    if named:
        limit = _limit_on(case, job, named[0])
        yield OverLimit(
            rule=_RULES[named[0]],
            evidence=(*evidence, *job.cite(named[0])),
            resource=named[0],
            asked=limit,
            remark=_remark(job, limit) if named[0] == MEMORY else None,
        )
    elif isinstance(job, GridJob) and (who := job.deleted_by) and not enforced:
        by = Actor.named(who.partition("@")[0], job.owner)
        yield Cancelled(rule="sge.deleted", evidence=job.cite("deleted_by"), by=by, name=who)
    elif row and row.cause is Cause.SYSTEM_NODE_FAILURE:
        yield HostLost(rule=f"sge.failed_{job.reason}", evidence=evidence)
    elif enforced or job.reason == _AT_A_LIMIT or job.exit_code in (*_KILLED, None):
        limits = {kind: limit for kind in _LIMITS if (limit := _limit_on(case, job, kind))}
        yield Killed(
            rule="sge.limit",
            evidence=(*evidence, *job.cite(*(limits or ("walltime", MEMORY)))),
            rule_by_limit=_RULES,
            limits=limits,
            at_a_limit=job.reason == _AT_A_LIMIT,
            remark=_remark(job, limits.get(MEMORY)),
        )


def _remark(job: Job, memory_limit: float | None) -> str | None:
    if memory_limit and memory_limit < units.MB:
        return "A size with no unit counts in bytes: write 4G, not 4."
    if memory_limit and job.request.tasks > 1 and (job.usage.memory or 0) >= memory_limit:
        return f"The limit is set for each of its {job.request.tasks} slots."
    return None


def _limit_on(case: Case, job: Job, kind: str) -> float | None:
    """The job's own limit, or else its queue's; memory for one host."""
    read = values.size if kind == MEMORY else units.parse_seconds
    resources = asked_of(job).resources
    limits = [limit for name in _LIMITS[kind] if (limit := read(resources.get(name)))]
    if not limits and case.live:
        there = (i for i in inventory.instances(case, job) if i.queue == job.queue)
        fixed = next((i.values.get(_LIMITS[kind][0]) for i in there), None)
        limits = [limit] if fixed and fixed.source == "qf" and (limit := read(fixed.text)) else []
    slots = {"walltime": 1, MEMORY: job.request.tasks_on_a_host}.get(kind, job.request.tasks)
    return min(limits) * slots if limits else None


def in_own_terms(case: Case, job: Job) -> Iterator[Candidate]:
    """The states and failure codes that only Grid Engine has."""
    if job.state is State.RUNNING and "d" in (job.reason or ""):
        yield from_state(case, job, "deleting")
    if job.reason == HOST_LOST:
        yield from_state(case, job, HOST_LOST, *job.cite("host", "state"), host=job.hosts[0])
    if job.reason == JUST_ENDED:
        yield from_state(case, job, "just ended")
    if job.state is not State.FAILED:
        return
    evidence = job.cite("state", "exit")
    if row := table("sge", "failures").get(job.reason):
        if row.says:
            yield replace(from_row(case, row, job, *evidence), rule=f"sge.failed_{job.reason}")
    elif job.reason == _BY_SIGNAL and job.exit_code is None:
        yield from_state(case, job, "signal")
    elif job.exit_code == 137:
        yield from_state(case, job, "SIGKILL", job=number_of(job))
    elif not job.workdir and (by_exit := endings.by_exit(job.label, job.exit_code)):
        yield _with_log_to_find(case, job, replace(by_exit, evidence=evidence))


def _with_log_to_find(case: Case, job: Job, finding: Candidate) -> Candidate:
    log = case.log(job.id, "stdout", LOG_TAIL) if job.id else None
    if not (job.name and job.id):
        return finding
    look = Fix(
        "Paste the end of its log. Unless `-o` or `-e` says otherwise, this shows it in the"
        " directory from which you submitted.",
        command("tail", "-n", 40, Raw(f"{quote(job.name)}.[eo]{quote(job.id)}")),
    )
    detail = "Grid Engine does not record where an ended job's log is, and it is not in your home."
    if log and log.outcome is Outcome.NO_SUCH_FILE:
        # More than a bare exit code: its place was a guess, so the log is not to be called lost.
        return replace(finding, basis=Basis.SYMPTOM, detail=detail, fixes=(look,))
    return finding if log else replace(finding, fixes=(look,))

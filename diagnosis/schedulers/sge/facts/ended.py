"""Who or what ended a job, by `failed` and the figures of its accounting record."""

from collections.abc import Iterator

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import MEMORY, Cause, Job, State
from diagnosis.model.facts import Actor, Cancelled, Fact, HostLost, Killed, OverLimit
from diagnosis.schedulers.sge import inventory
from diagnosis.schedulers.sge.job import GridJob, asked_of
from diagnosis.schedulers.sge.parsers import values
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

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

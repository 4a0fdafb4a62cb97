"""A limit of a QOS or an account: its value, its use, and whether the job alone is over it."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import (
    CPUS,
    GPUS,
    Bar,
    Candidate,
    Cause,
    Change,
    Doubt,
    Figures,
    Fix,
    Job,
    Support,
)
from diagnosis.resources import offers, sizing
from diagnosis.rules.limits import within
from diagnosis.schedulers.slurm import inventory
from diagnosis.schedulers.slurm.parsers import values
from diagnosis.schedulers.slurm.parsers.limits import Limit
from diagnosis.schedulers.slurm.parsers.reasons import LimitName
from diagnosis.text import units

_NOUNS = {"cpu": "CPUs", "mem": "memory", "node": "nodes", "gres": "GPUs", "jobs": "running jobs"}
_NOUNS |= {"submit": "submitted jobs", "wall": "run time", "billing": "billing units"}
_NOUNS |= {"license": "licences", "bb": "burst buffer", "energy": "energy", "": "a resource"}
_FOR_WHOM = {"J": "one job", "N": "one job on a node", "U": "each user", "A": "each account"}
_QOS_COLUMNS = "Name,MaxWall,MaxJobsPU,MaxSubmitPU,MaxTRES%30,MaxTRESPU%30,GrpTRES%30,MinTRES"
_ACCOUNT_COLUMNS = "Account,User,MaxJobs,MaxSubmit,MaxWall,MaxTRES%30,GrpTRES%30,GrpTRESMins%30"


def limit(case: Case, job: Job, name: LimitName) -> Candidate:
    if case.live and name.what not in ("jobs", "submit"):
        case.scheduler.inventory(case, job)  # for the fix, in the same round as the limits
    every = inventory.limits_on(case, job, next(iter(job.request.queues), ""))
    named = [one for one in every if _is_named(one, name) and one.value is not None]
    needs = [(one, need) for one in named if (need := _need(job, one, name)) is not None]
    alone = [(one, need) for one, need in needs if _over_alone(one, need, name)]
    in_use = [(one, need) for one, need in needs if one.used is not None]
    if name.is_budget and in_use:
        left = min(in_use, key=lambda pair: _left(pair[0], every) - pair[1])
        return _budget(case, job, *left, _left(left[0], every))
    if alone:
        return _never(case, job, name, *alone[0])
    if needs and not (name.binds_one_job or name.is_budget):
        return _for_now(case, job, name, *min(needs, key=lambda p: _left(p[0], ()) - p[1]))
    return replace(by_name(name, job.label), evidence=job.cite("state"))


def by_name(name: LimitName, label: str, refused: bool = False) -> Candidate:
    """What the limit's name says without any figures. One that refuses a job binds it alone."""
    holder, noun = "QOS" if name.holder == "QOS" else "account", _NOUNS[name.what]
    noun = f"time on {noun}" if name.time else noun
    start = "Slurm refused the job" if refused else f"{label} will never start"
    cause, detail = name.cause_if_alone, None
    doubts: tuple[Doubt, ...] = ()
    if name.is_budget:
        start = start if refused else f"{label} cannot start"
        summary = f"{start}: its {holder} has too few hours left to cover its whole time limit."
        text = "Lower its time limit or size, use another account, or ask for more hours."
    elif name.what == "submit":
        summary = (
            f"{start}: it would exceed the number of jobs that its {holder} lets you have queued."
        )
        detail = "Each task of an array counts. A limit of 0 closes that account or partition."
        text = "Wait for some of your jobs to end, or submit fewer or a smaller array."
    elif name.bound == "Min":
        summary = f"{start}: its {holder} demands a minimum of {noun}, and it asks for less."
        text = "Ask for a GPU (--gres=gpu:1)" if name.what == "gres" else "Ask for the minimum"
        text += ", or use another partition or QOS."
    elif refused or name.binds_one_job:
        summary = f"{start}: it asks for more {noun} than its {holder} allows {_whom(name)}."
        text = (
            "Lower --time" if name.what == "wall" else f"Ask for less: it is over the cap on {noun}"
        )
        text += ", or use another QOS or partition."
    else:
        cause = Cause.QUEUE_LIMIT
        summary = (
            f"{label} is waiting at the cap on {noun} that its {holder} sets for {_whom(name)}."
        )
        if name.what != "jobs":
            alone = "If the job alone asks for more than the cap, it will never start."
            doubts = (Doubt(alone, name.cause_if_alone),)
        text = "Wait until other jobs under that cap have ended."
    show = f"qos format={_QOS_COLUMNS}"
    show = show if name.holder == "QOS" else f"associations user=$USER format={_ACCOUNT_COLUMNS}"
    fix = Fix(f"{text} This shows the limits.", f"sacctmgr show {show}")
    return Candidate(
        cause, "slurm.limit", summary, Support.MESSAGE, detail=detail, fixes=(fix,), doubts=doubts
    )


def _whom(name: LimitName) -> str:
    return _FOR_WHOM.get(name.per) or (
        "all its jobs together" if name.bound == "Grp" else "each user"
    )


def _is_named(one: Limit, name: LimitName) -> bool:
    counted = name.what in ("jobs", "submit", "wall") or one.tres.startswith(name.what)
    return counted and (one.holder, one.key) == (name.holder, name.key)


def _need(job: Job, one: Limit, name: LimitName) -> float | None:
    """What the job counts against the limit, in the limit's own unit."""
    minutes = job.request.walltime and job.request.walltime / 60
    if not one.tres:
        return minutes if name.what == "wall" else 1
    asked = values.tres(job.native.get("reqtres") or job.native.get("tres"))
    if not asked and not job.request.in_all(GPUS):
        return None
    amount: float = asked.get(one.tres, 0)
    if one.tres in ("gres/gpu", f"gres/gpu:{job.request.gpu_model}"):
        amount = amount or job.request.in_all(GPUS)
    amount /= job.request.hosts_needed if name.per == "N" else 1
    return (minutes and amount * minutes) if name.time else amount


def _over_alone(one: Limit, need: float, name: LimitName) -> bool:
    return need < (one.value or 0) if name.bound == "Min" else need > (one.value or 0)


def _left(one: Limit, every: Sequence[Limit]) -> float:
    """Of a budget, what running jobs may still use is spoken for."""
    same = (other for other in every if (other.source, other.tres) == (one.source, one.tres))
    promised = next((other.used or 0 for other in same if other.key == "GrpTRESRunMins"), 0)
    return max(0, (one.value or 0) - (one.used or 0) - promised)


def _resource(one: Limit) -> str | None:
    if "Wall" in one.key:
        return "walltime"
    return None if "Mins" in one.key else inventory.RESOURCE_OF_TRES.get(one.tres.partition(":")[0])


def _words(one: Limit, amount: float) -> str:
    if resource := _resource(one):
        return units.amount(resource, amount * 60 if resource == "walltime" else amount)
    if "Mins" not in one.key:
        return f"{amount:,.0f} of {one.tres}" if one.tres else units.count(amount, "job")
    unit = {"cpu": "CPU", "gres/gpu": "GPU", "mem": "GB"}.get(one.tres, one.tres)
    amount /= units.GB if one.tres == "mem" else 1
    return f"{amount / 60:,.0f} {unit}-hours" if amount >= 600 else f"{amount:,.0f} {unit}-minutes"


def _never(case: Case, job: Job, name: LimitName, one: Limit, need: float) -> Candidate:
    cap, resource = one.value or 0, _resource(one)
    scale = 60 if resource == "walltime" else 1
    rule = "demands at least" if name.bound == "Min" else f"allows {_whom(name)}"
    fixes: tuple[Fix, ...] = ()
    if resource and name.bound == "Min":
        text = f"Ask for {_words(one, cap)}, or use another QOS."
        fixes = offers.offer_fixes(case, job, Change.of(resource, cap), text)
    elif resource:
        fixes = within(case, job, resource, _as_change(job, resource, cap, name))
    elif name.time and job.request.walltime:
        fixes = _shorter(case, job, job.request.walltime * cap / need)
    return Candidate(
        name.cause_if_alone,
        "slurm.limit_alone",
        f"{job.label} will never start: it asks for {_words(one, need)},"
        f" and {one.set_by} {rule} {_words(one, cap)}.",
        Support.FIGURES,
        evidence=(
            *job.cite("state", "walltime" if resource == "walltime" else "request"),
            one.line,
        ),
        fixes=fixes,
        figures=Figures(resource, need * scale, possible=cap * scale) if resource else None,
        bars=_bars(one, "asked", need),
    )


def _as_change(job: Job, resource: str, amount: float, name: LimitName) -> float:
    """A change counts CPUs for the whole job, and memory and GPUs for each node."""
    hosts = job.request.hosts_needed
    if resource in ("walltime", "nodes"):
        return amount * 60 if resource == "walltime" else amount
    in_all = amount * hosts if name.per == "N" else amount
    return in_all if resource == CPUS else in_all // hosts


def _for_now(case: Case, job: Job, name: LimitName, one: Limit, need: float) -> Candidate:
    cap, resource = one.value or 0, _resource(one)
    whom = job.owner if one.own else _whom(name)
    summary = (
        f"{job.label} is waiting at a cap: {one.set_by} allows {whom} {_words(one, cap)} at once"
    )
    fixes: tuple[Fix, ...] = (Fix("Wait until other jobs under that cap have ended."),)
    if one.used is None:
        summary += ", and other jobs leave too little of that for it."
    else:
        more = f", and it needs {_words(one, need)} more" if one.tres else ""
        summary += f"; running jobs take {_words(one, one.used)}{more}."
        left = cap - one.used
        if resource and need > left and (room := _as_change(job, resource, left, name)) >= 1:
            text = f"If it needs only {units.amount(resource, room)}, it is under the cap now."
            fixes += offers.offer_fixes(case, job, Change.of(resource, room), text)
    return Candidate(
        Cause.QUEUE_LIMIT,
        "slurm.limit_in_use",
        summary,
        Support.FIGURES,
        evidence=(*job.cite("state"), one.line),
        fixes=fixes,
        bars=() if one.used is None else _bars(one, "in use", one.used),
    )


def _bars(one: Limit, label: str, amount: float) -> tuple[Bar, ...]:
    cap = one.value or 0
    return Bar(label, amount, _words(one, amount)), Bar("limit", cap, _words(one, cap))


def _budget(case: Case, job: Job, one: Limit, need: float, left: float) -> Candidate:
    ask = Fix("Use another account, or ask whoever manages this one for more hours.")
    return Candidate(
        Cause.REQUEST_ALLOCATION,
        "slurm.budget",
        f"{job.label} cannot start: it may use up to {_words(one, need)}, and {one.set_by} has"
        f" {_words(one, left)} left of {_words(one, one.value or 0)}.",
        Support.FIGURES,
        detail="Slurm counts a job's whole time limit, and what running jobs may still use.",
        evidence=(*job.cite("state", "walltime"), one.line),
        fixes=(*_shorter(case, job, (job.request.walltime or 0) * left / (need or 1)), ask),
    )


def _shorter(case: Case, job: Job, seconds: float) -> tuple[Fix, ...]:
    longest = sizing.round_down("walltime", seconds)
    if not 0 < longest < (job.request.walltime or 0):
        return ()
    text = f"If it can finish in {units.duration(longest)}, that is within the limit."
    return offers.offer_fixes(case, job, Change(walltime=longest), text)

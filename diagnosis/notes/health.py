"""For a job with nothing wrong: what is about to run out, and what it could do without."""

import math
from collections.abc import Iterator

from diagnosis.advice.idle_cpus import A_FRACTION, WORTH_SAVING, busy_cpus, spread_advice
from diagnosis.case.case import Case
from diagnosis.model import CPUS, DISK, MEMORY, Cause, Change, Finding, Fix, Job, Note
from diagnosis.resources import offers, sizing
from diagnosis.text import units

_NEARLY_ALL = 0.9
# Memory is sampled, so a shorter job's figure proves nothing. CPU time is counted exactly.
_LONG_ENOUGH = {MEMORY: units.MINUTE, "walltime": units.MINUTE, CPUS: 20}
_LEAST = {MEMORY: 256 * units.MB, "walltime": 10 * units.MINUTE, CPUS: 1}


def notes(case: Case, job: Job, root: Finding) -> Iterator[Note]:
    if root.cause == Cause.OK_RUNNING or root.while_running:
        yield from _time_running_out(case, job)
        yield from _space_running_out(case, job)
    elif root.cause == Cause.OK_COMPLETED:
        yield from _oversized(case, job)


def _time_running_out(case: Case, job: Job) -> Iterator[Note]:
    limit, elapsed = job.request.walltime, job.usage.walltime
    if not limit or not elapsed:
        return
    left = limit - elapsed
    if left <= max(limit * (1 - _NEARLY_ALL), min(5 * units.MINUTE, limit / 2)):
        yield Note(
            "running_out",
            f"Its time is nearly up: {units.duration(left)} left of {units.duration(limit)}.",
            job.cite("request", "usage"),
            (Fix("If it will not finish, save its state or ask an administrator for time."),),
        )


def _space_running_out(case: Case, job: Job) -> Iterator[Note]:
    for resource in MEMORY, DISK:
        asked, used = job.request.on_a_host(resource), getattr(job.usage, resource)
        if asked and used and used >= asked * _NEARLY_ALL:
            wanted = sizing.after_kill(resource, None, max(used, asked)) or 0
            line = case.scheduler.syntax.directive(job, Change.of(resource, wanted))
            yield Note(
                "running_out",
                f"It has used {units.size(used)} of its {units.amount(resource, asked)},"
                " and may be stopped if it grows.",
                job.cite("request", "usage"),
                (Fix(f"Next time ask for {units.amount(resource, wanted)}.", line),),
            )


def _oversized(case: Case, job: Job) -> Iterator[Note]:
    request, usage = job.request, job.usage
    busy = busy_cpus(job)
    figures = {
        MEMORY: (request.on_a_host(MEMORY), usage.memory),
        "walltime": (request.walltime, usage.walltime),
        CPUS: (request.in_all(CPUS), None if busy is None else math.ceil(busy) or 1),
    }
    change, told = Change(), []
    for resource, (asked, used) in figures.items():
        too_short = (usage.walltime or 0) < _LONG_ENOUGH[resource]
        if too_short or not asked or not used or used > asked * A_FRACTION:
            continue
        enough = used if resource == CPUS else sizing.after_success(resource, used)
        enough = max(enough, _LEAST[resource])
        if asked - enough >= WORTH_SAVING[resource]:
            change = change.setting(resource, enough)
            told.append(f"{units.figure(resource, used)} of its {units.amount(resource, asked)}")
    if told and offers.check(case, job, change):
        line = case.scheduler.syntax.directive(job, change)
        amounts = [units.amount(r, value) for r in figures if (value := getattr(change, r))]
        why = f" {spread_advice(job)}" if change.cpus else ""
        yield Note(
            "oversized",
            f"It used only {units.listing(told)}.",
            job.cite("request", "usage"),
            (Fix(f"Such a job starts sooner with {units.listing(amounts)}.{why}", line),),
        )

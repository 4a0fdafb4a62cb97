"""Replies about figures: what a job used, what it was given, and what to ask for."""

import math

from diagnosis.case.registry import scheduler_named
from diagnosis.model import (
    CPUS,
    DISK,
    GPUS,
    MEMORY,
    Cause,
    Change,
    Figures,
    Fix,
    Job,
    Report,
    State,
)
from diagnosis.resources import sizing
from diagnosis.text import units
from handlers.asking.amounts import NODES, WALLTIME, amounts_in, requested, resource_in
from handlers.core.cards import fix_blocks, general_words
from handlers.ports.message import Message, compose

_NOUNS = {MEMORY: "memory", WALLTIME: "time", CPUS: "CPUs", GPUS: "GPUs", DISK: "disk"}
_NOUNS[NODES] = "nodes"
_NOT_TAKEN = (
    "Common reasons: your option is below the script's first command, it is misspelt or has no"
    " unit, or an option on the command line overrides it."
)
_GPU_MEMORY = compose(
    "What ran out is the GPU's own memory, and the job's memory request does not change that.",
    Cause.APP_GPU_MEMORY.fix,
)


def used(report: Report, question: str) -> Message:
    first, wanted = report.findings[0], resource_in(question)
    if report.job and report.job.state is State.PENDING:
        return compose(f"{report.job.label} is waiting, so it uses nothing yet.")
    lead = wanted or (first.figures.resource if first.figures else None)
    kinds = (MEMORY, WALLTIME, CPUS, *([DISK] if lead == DISK else ()))
    told = {kind: text for kind in kinds if (text := _use_of(report, kind))}
    if lead in told or (told and not wanted):
        headline = told.pop(lead if lead in told else next(iter(told)))
    else:
        what = f"its use of {_NOUNS[wanted]}" if wanted else "what it used"
        headline = f"I have no figure for {what}."
    blocks = [" ".join(told.values())]
    if first.cause in (Cause.KILLED_MEMORY, Cause.KILLED_WALLTIME, Cause.KILLED_DISK):
        blocks.append("It was stopped early, so it may need more than it used.")
    return compose(headline, *blocks)


def to_request(report: Report, question: str) -> Message:
    first, job, wanted = report.findings[0], report.job or Job(None), resource_in(question)
    if first.cause == Cause.APP_GPU_MEMORY and wanted in (None, MEMORY):
        return _GPU_MEMORY
    for fix in first.fixes:
        for resource, amount in changes_of(fix).items():
            if wanted in (None, resource):
                theirs = amounts_in(question).get(resource)
                return _advice(report, resource, amount, theirs, fix)
    resource = wanted or MEMORY
    if job.state is State.COMPLETED and (peak := _used(report, resource)):
        amount = sizing.after_success(resource, peak)
        line = scheduler_named(report.scheduler).syntax.directive(job, Change.of(resource, amount))
        fix = Fix(f"This run took {units.figure(resource, peak)}. I have added a margin.", line)
        return _advice(report, resource, amount, amounts_in(question).get(resource), fix)
    return compose(
        f"I have no figure to suggest{f' for {_NOUNS[wanted]}' if wanted else ''}.",
        general_words(report),
        *fix_blocks(first.fixes[:1], "Fix: "),
    )


def protest(report: Report, question: str) -> Message:
    """The reply to "but I asked for 16 GB!"."""
    first, request = report.findings[0], (report.job or Job(None)).request
    claims = amounts_in(question)
    resource = first.figures.resource if first.figures else ""
    resource = resource if resource in claims else next(iter(claims), resource)
    if first.cause == Cause.APP_GPU_MEMORY and resource == MEMORY:
        return _GPU_MEMORY
    given, claimed = _asked(report, resource), claims.get(resource)
    if not given and report.cluster and resource in _NOUNS:
        headline = f"I see no request for {_NOUNS[resource]} in the job's record."
        return compose(headline, _NOT_TAKEN)
    if not given:
        how = "Give me the job's id" if not report.cluster else "Paste its script"
        return compose("I cannot see that part of the job's request.", f"{how}, and I will check.")
    recorded = units.amount(resource, given)
    if claimed is None:
        return compose(f"The job's record has a request of {recorded}.")
    theirs = units.figure(resource, claimed)
    if math.isclose(claimed, given, rel_tol=0.03):
        return compose(f"Yes, it did ask for {recorded}.", _why_not_enough(report, resource))
    each = request.per_task.get(resource)
    if each and math.isclose(claimed, each, rel_tol=0.03):
        return compose(f"The {theirs} counts for each task, which makes {recorded} together.")
    if resource in _NOUNS and math.isclose(claimed, request.in_all(resource), rel_tol=0.03):
        return compose(f"It has {theirs} in all, but that is {recorded} on each host.")
    return compose(f"The job's record has a request of {recorded}, not {theirs}.", _NOT_TAKEN)


def changes_of(fix: Fix) -> dict[str, float]:
    """The amounts that a fix asks for."""
    return {kind: value for kind in _NOUNS if (value := getattr(fix.change, kind, None))}


def _advice(report: Report, resource: str, mine: float, theirs: float | None, fix: Fix) -> Message:
    suggested, cause = units.amount(resource, mine), report.findings[0].cause
    blocks = tuple(fix_blocks([fix]))
    if theirs is None and cause.startswith("queue."):
        return compose(
            f"You need not change it, but it may start sooner with {suggested}.", *blocks
        )
    if theirs is None:
        return compose(f"I suggest {suggested}.", *blocks)
    amount = units.figure(resource, theirs)
    if theirs > (_figures(report, resource).possible or math.inf):
        return compose(f"No: {amount} is more than it can get. I suggest {suggested}.", *blocks)
    if theirs <= (_used(report, resource) or 0):
        return compose(f"No: it has already used {amount}. I suggest {suggested}.", *blocks)
    than = "less than" if theirs < mine else "more than" if theirs > mine else "just"
    # Where the job asked for too much, the suggestion is an upper limit and not a need.
    needed = cause.startswith(("killed.", "ok."))
    verdict = ("Perhaps not: " if theirs < mine else "Probably: ") if needed else ""
    return compose(f"{verdict}{amount} is {than} the {suggested} that I suggest.", *blocks)


def _why_not_enough(report: Report, resource: str) -> str | None:
    first = report.findings[0]
    figures = _figures(report, resource)
    if figures.possible is not None:
        text = f"But the most that it can get is {units.figure(resource, figures.possible)}."
    elif figures.free is not None:
        text = f"But the most that is free for it now is {units.figure(resource, figures.free)}."
    elif first.cause == f"killed.{resource}":
        text = "The program needed more than that, so it was stopped."
    else:
        text = f"But it {first.cause.says}."
    return None if first.cause.startswith("ok.") else text


def _use_of(report: Report, resource: str) -> str | None:
    usage, asked = (report.job or Job(None)).usage, _asked(report, resource)
    if resource == CPUS:
        if not (usage.cputime and usage.walltime and asked):
            return None
        busy = usage.cputime / usage.walltime
        return f"On average it kept {busy:.1f} of its {units.amount(CPUS, asked)} busy."
    if not (amount := _used(report, resource)):
        return None
    of = f", and it asked for {units.figure(resource, asked)}" if asked else ""
    verb = "It ran for" if resource == WALLTIME else "Its measured peak was"
    return f"{verb} {units.amount(resource, amount)}{of}."


def _figures(report: Report, resource: str) -> Figures:
    """The first finding's figures for this resource. They are empty if it is about another."""
    figures = report.findings[0].figures
    return figures if figures and figures.resource == resource else Figures(resource)


def _used(report: Report, resource: str) -> float | None:
    recorded = getattr(report.job.usage, resource, None) if report.job else None
    return _figures(report, resource).used or recorded


def _asked(report: Report, resource: str) -> float | None:
    recorded = requested(report.job.request, resource) if report.job else None
    return _figures(report, resource).asked or recorded

"""A job that was stopped for outgrowing its memory, disk or time: the figures and a sized fix."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import (
    DISK,
    MEMORY,
    Bar,
    Basis,
    Candidate,
    Cause,
    Change,
    Doubt,
    Figures,
    Fix,
    Job,
    State,
    Support,
)
from diagnosis.model.facts import Killed, OverLimit
from diagnosis.resources import offers, sizing
from diagnosis.resources.runs import successful_runs
from diagnosis.text import units

_USE_LESS = {
    MEMORY: "Or use less memory: split the input into smaller jobs, or run fewer workers in each.",
    DISK: "Or use less disk: split the work into smaller jobs, or delete files as it goes.",
    "walltime": "Or split the work into shorter jobs, or save checkpoints and resume from them.",
    "cputime": "Or split the work into shorter jobs. This limit counts all its CPUs together.",
}
_TIMES = {"walltime": "time", "cputime": "CPU time"}
# An amount that is easy to find in a directive, in whichever unit the scheduler writes it.
_MARK = 23
_TIME_GAPS = {3600: "<seconds>", 60: "<minutes>", 1: "<hours>"}
_SIZE_GAPS = {1024**2: "<KB>", 1024: "<MB>", 1: "<GB>"}

# The share of a limit at which a kill is put down to it: for certain, and as likely.
# Memory is sampled, so its last reading may fall short.
_REACHED = {MEMORY: (0.98, 0.9), "walltime": (0.995, 0.995), "cputime": (0.98, 0.98)}


def over_limit(case: Case, job: Job, fact: OverLimit) -> Iterator[Candidate]:
    yield finding(case, job, fact.resource, fact.rule, asked=fact.asked, used=fact.used)


def killed(case: Case, job: Job, fact: Killed) -> Iterator[Candidate]:
    """The limit that the job had come nearest to is the one that stopped it."""
    limits = {kind: fact.limits.get(kind) or _asked(job, kind) for kind in fact.rule_by_limit}
    shares = {
        kind: used / limit
        for kind, limit in limits.items()
        if limit and (used := getattr(job.usage, kind))
    }
    kind = max(shares, key=lambda kind: shares[kind] / _REACHED[kind][0], default=None)
    if kind and shares[kind] >= _REACHED[kind][1]:
        found = finding(case, job, kind, fact.rule_by_limit[kind], asked=limits[kind])
        if shares[kind] >= _REACHED[kind][0]:
            yield replace(found, support=Support.FIGURES)
        else:
            doubt = Doubt("The record names no limit, but it had used nearly all of this one.")
            yield replace(found, support=Support.ASSUMPTION, basis=Basis.SYMPTOM, doubts=(doubt,))
    elif fact.at_a_limit:
        # A limit whose figures show room to spare is ruled out.
        kind, *others = [k for k in ("walltime", MEMORY) if k not in shares] or [MEMORY]
        rule = fact.rule if others else fact.rule_by_limit.get(kind, fact.rule)
        found = finding(case, job, kind, rule, asked=limits.get(kind))
        text = "This part of the record does not say which limit it was: time or memory."
        doubts = (Doubt(text, Cause.KILLED_MEMORY, case.scheduler.syntax.inspect(job)),)
        yield replace(found, support=Support.ASSUMPTION, doubts=doubts if others else ())


def finding(
    case: Case,
    job: Job,
    resource: str,
    rule: str,
    asked: float | None = None,
    used: float | None = None,
) -> Candidate:
    """For memory, disk, "walltime" or "cputime". Figures that are not given are the job's own."""
    asked, used = asked or _asked(job, resource), used or getattr(job.usage, resource)
    stopped = "is held" if job.state is State.HELD else "was stopped"
    bars: tuple[Bar, ...] = ()
    if resource in _TIMES:
        limit = f" of {units.duration(asked)}" if asked else ""
        summary = f"{job.label} {stopped} because it reached its {_TIMES[resource]} limit{limit}."
    elif asked and used and used >= asked * 0.9:
        had, took = units.size(asked), units.size(used)
        summary = (
            f"{job.label} {stopped} because it ran out of {resource}: it used {took} of {had}."
        )
        bars = units.bars(resource, used=used, asked=asked) if took != had else ()
    else:
        figure = f": it needed more than {units.size(asked or used or 0)}" if asked or used else ""
        summary = f"{job.label} {stopped} because it ran out of {resource}{figure}."
    return Candidate(
        Cause(f"killed.{resource}"),
        rule,
        summary,
        Support.MESSAGE,
        evidence=job.cite("request", "usage"),
        fixes=fixes(case, job, resource, asked, used),
        bars=bars,
        figures=Figures(resource, asked, used),
    )


def fixes(
    case: Case, job: Job, resource: str, asked: float | None = None, used: float | None = None
) -> tuple[Fix, ...]:
    """Ask for more, as far as the cluster allows; or use less."""
    asked, used = asked or _asked(job, resource), used or getattr(job.usage, resource)
    use_less = Fix(_USE_LESS[resource])
    peak = _peak_of_successes(case, job, resource)
    wanted = sizing.after_kill(resource, asked, used, peak)
    if wanted is None:
        return _unsized(case, job, resource), use_less
    offer = offers.largest(case, job, resource, wanted, floor=max(asked or 0, used or 0))
    if offer is None:
        noun = _TIMES.get(resource, resource)
        return Fix(
            f"No more {noun} can be had for it here: the cluster's limit is reached."
        ), use_less
    amount = getattr(offer.change, resource)
    text = f"Ask for {units.amount(resource, amount)}"
    if amount < wanted:
        text += ", the most that is allowed."
    elif peak and peak > max(asked or 0, used or 0):
        text += f": a successful run of it took {units.figure(resource, peak)}."
    else:
        text += ". It was stopped early, so its real need may be higher still."
    return *offers.fixes(case, job, offer, text), use_less


def _asked(job: Job, resource: str) -> float | None:
    request = job.request
    return request.walltime if resource == "walltime" else request.on_a_host(resource) or None


def _unsized(case: Case, job: Job, resource: str) -> Fix:
    """Any number could be less than it had, so this shows the setting with a gap to fill in."""
    unit, gaps = (units.HOUR, _TIME_GAPS) if resource in _TIMES else (units.GB, _SIZE_GAPS)
    line = case.scheduler.syntax.directive(job, Change.of(resource, _MARK * unit)) or ""
    forms = ((str(_MARK * factor), gap) for factor, gap in gaps.items())
    setting = next((line.replace(mark, gap) for mark, gap in forms if line.count(mark) == 1), None)
    noun = _TIMES.get(resource, resource)
    fill = " Put your number in this line." if setting else ""
    return Fix(f"Ask for about twice the {noun} that it had, and submit it again.{fill}", setting)


def _peak_of_successes(case: Case, job: Job, resource: str) -> float | None:
    if not (case.live and case.inquiry.deep):
        return None
    peaks = [getattr(run.usage, resource) for run in successful_runs(case, job)]
    return max(filter(None, peaks), default=None)

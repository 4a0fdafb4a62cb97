"""A job that some host could take: what are those hosts doing, and what would get it in sooner?"""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Doubt, Fix, Job
from diagnosis.resources.fit import Fit, Verdict
from diagnosis.schedulers.lsf.parsers.pending import Reason
from diagnosis.schedulers.lsf.reasons import Scope
from diagnosis.schedulers.lsf.rules import impossible, memory, openings, unmatched
from diagnosis.schedulers.lsf.rules.limits import limit_reached
from diagnosis.schedulers.lsf.rules.stated import BUSY, with_additions, with_start
from diagnosis.schedulers.lsf.syntax import target
from diagnosis.text import shell, units


def by_reasons(
    case: Case,
    job: Job,
    reasons: Sequence[Reason],
    found: Candidate,
    doubts: tuple[Doubt, ...],
    outcome: Fit | None,
) -> Candidate:
    """LSF's own reason, where the hosts' figures say no more. `doubts` are those of its row."""
    first = reasons[0]
    if not (_is_possible(job, found, outcome) or impossible.asked_and_stock(case, job, first)):
        found = found.adding(doubts=doubts)
    if first.scope is Scope.PASSING:
        return found
    if first.scope is Scope.UNFIT:
        return unmatched.explained(job, first, found)
    if found.cause is Cause.QUEUE_LIMIT:
        return with_start(case, job, limit_reached(case, job, first, found))
    if "downtime" in first.row.tags:
        found = _downtime(job, found)
    return _with_ways_in(case, job, reasons, found)


def by_figures(case: Case, job: Job, reasons: Sequence[Reason], found: Candidate) -> Candidate:
    """The shared wording of busy or closed hosts, with LSF's lines for it."""
    by_time = found.cause in (Cause.QUEUE_MAINTENANCE, Cause.QUEUE_RESERVED)
    asked = job.cite("runlimit", "ask_hosts") if by_time else job.cite("ask_hosts")
    return _with_ways_in(case, job, reasons, found.adding(evidence=asked))


def _is_possible(job: Job, found: Candidate, outcome: Fit | None) -> bool:
    """Whether a host is known to be large enough, or LSF has planned the job's start."""
    resource = BUSY.get(found.cause)
    if resource and job.expected_start:
        return True
    if not (resource and outcome and job.cite("request")) or outcome.verdict is Verdict.NEVER:
        return False
    return any(resource in host.total for host in outcome.hosts)


def _with_ways_in(case: Case, job: Job, reasons: Sequence[Reason], found: Candidate) -> Candidate:
    if found.cause is Cause.QUEUE_MEMORY:
        found = memory.explained(case, job, found)
    if found.cause is Cause.QUEUE_CPUS and job.request.tasks > 1:
        found = with_additions(job, found, "span")
    if reasons and "sla" in reasons[0].row.tags:
        found = openings.with_slas(case, job, reasons, found)
    if found.cause is Cause.QUEUE_NODES_DOWN and not found.fixes:
        found = replace(found, fixes=openings.other_queue(case, job))
    if found.cause in BUSY:
        found = replace(
            found, fixes=(*found.advice, *openings.ways_in(case, job, alternative=True))
        )
    return with_start(case, job, found)


def _downtime(job: Job, found: Candidate) -> Candidate:
    walltime = job.request.walltime
    had = (
        f"It asks for {units.duration(walltime)}."
        if walltime
        else "Without -W, it counts as running for its queue's whole run limit."
    )
    shorten = Fix(
        "Give it a run limit that ends before the reservation begins, if that is enough for it.",
        shell.command("bmod", "-W", "HOURS:MINUTES", target(job)),
    )
    return found.leading_with(had).adding(evidence=job.cite("runlimit"), fixes=[shorten])

"""Holds the scheduler's stated reason for a wait against the queue's limits and the hosts."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Job, Support
from diagnosis.model.facts import Waiting
from diagnosis.rules import limits, placement, sooner

# What schedulers say of busy, blocked and unfit hosts alike, so that the hosts tell more.
_VAGUE = (
    Cause.QUEUE_NEW,
    Cause.QUEUE_RESOURCES,
    Cause.QUEUE_CPUS,
    Cause.QUEUE_NODES_DOWN,
    Cause.REQUEST_RESOURCES,
)
_BLOCKED = (Cause.QUEUE_NODES_DOWN, Cause.QUEUE_MAINTENANCE, Cause.QUEUE_RESERVED)
BUSY = (
    Cause.QUEUE_RESOURCES,
    Cause.QUEUE_CPUS,
    Cause.QUEUE_MEMORY,
    Cause.QUEUE_GPUS,
    Cause.QUEUE_PRIORITY,
)


def waiting(case: Case, job: Job, fact: Waiting) -> Iterator[Candidate]:
    found = list(_weighed(case, job, fact))
    if found and fact.about_hosts and found[0].cause in (*BUSY, *_BLOCKED):
        first = found[0]
        if move := sooner.move(case, job):
            stay, *others = first.advice
            if stay.text.startswith("Wait"):
                stay = replace(stay, text=f"Otherwise w{stay.text[1:]}")
            found[0] = replace(first, fixes=(*move, stay, *others))
    yield from found


def _weighed(case: Case, job: Job, fact: Waiting) -> Iterator[Candidate]:
    stated = fact.reason
    # A scheduler names one obstacle at a time. Looking for the next must not delay the answer.
    if not fact.about_hosts and case.live and not case.inquiry.deep:
        yield from filter(None, [stated])
        return
    inventory = case.scheduler.inventory(case, job)
    if case.live:
        case.scheduler.queues(case, job)  # any fix needs them, so they come in the same round
    seen = _over_queue_limit(case, job, fact) or _by_the_hosts(case, job, fact)
    never = bool(seen and seen.cause.startswith("request."))
    # Busy hosts are beside the point for a job that a hold or a dependency keeps back.
    if (never and fact.has_place) or not (never or stated or fact.about_hosts):
        seen = None
    elif stated and not never and inventory and inventory.complete and job.cite("request"):
        stated = _known_to_be_possible(stated)
    if not (stated and seen):
        yield from filter(None, (stated, seen))
    elif seen.cause == stated.cause and stated.support is Support.FIGURES:
        yield stated
    elif seen.cause == stated.cause:
        # The scheduler's own word settles what a partial list of hosts leaves in doubt.

        yield replace(seen, support=Support.FIGURES, doubts=()) if stated.sure else seen
    elif never:
        yield from _stated_or_never(case, stated, seen)
    elif not fact.about_hosts:
        yield stated
    elif stated.cause is Cause.QUEUE_PRIORITY:
        yield from (seen,) if seen.cause in _BLOCKED else (stated, seen)
    else:
        yield seen if stated.cause in _VAGUE or stated.doubts else stated


def _by_the_hosts(case: Case, job: Job, fact: Waiting) -> Candidate | None:
    if job.cite("request"):
        return placement.explain(case, job, fact.evidence)
    # Whatever it asks for, it cannot run on hosts that are out of service.
    seen = None if case.live else placement.explain(case, job, fact.evidence)
    return seen if seen and seen.cause is Cause.QUEUE_NODES_DOWN else None


def _known_to_be_possible(stated: Candidate) -> Candidate:
    """Drops the doubt that the request may be impossible: some host is known to fit it."""
    doubts = (d for d in stated.doubts if not (d.rival and d.rival.startswith("request.")))
    return replace(stated, doubts=tuple(doubts))


def _stated_or_never(case: Case, stated: Candidate, never: Candidate) -> Iterator[Candidate]:
    if never.sure or not case.live:
        yield never
        if not stated.cause.startswith("queue."):
            yield stated
    else:
        yield stated
        yield replace(never, support=Support.ASSUMPTION)


def _over_queue_limit(case: Case, job: Job, fact: Waiting) -> Candidate | None:
    if not (fact.rule_if_over_limit and (ceiling := limits.of_its_queues(case, job))):
        return None
    rule = fact.rule_if_over_limit.format(resource=ceiling.resource)
    return limits.over(case, job, rule, ceiling).leading_with(evidence=fact.evidence)

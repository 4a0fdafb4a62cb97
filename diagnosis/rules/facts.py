"""Hands each fact that a scheduler supplies to the shared rule for its kind."""

from collections.abc import Callable, Iterable
from typing import Any

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Job, facts
from diagnosis.rules import dependencies, overuse, stops, waiting

_RULES: dict[type, Callable[[Case, Job, Any], Iterable[Candidate]]] = {
    facts.Held: stops.held,
    facts.Suspended: stops.suspended,
    facts.Depends: dependencies.depends,
    facts.Cancelled: stops.cancelled,
    facts.Preempted: stops.preempted,
    facts.HostLost: stops.host_lost,
    facts.OverLimit: overuse.over_limit,
    facts.Killed: overuse.killed,
    facts.Waiting: waiting.waiting,
}


def from_fact(case: Case, job: Job, fact: facts.AnyFact) -> list[Candidate]:
    if isinstance(fact, Candidate):
        return [fact]
    found = list(_RULES[type(fact)](case, job, fact))
    if isinstance(fact, facts.Waiting):
        return found
    return [
        candidate.leading_with(evidence=fact.evidence).adding(fact.remark, doubts=fact.doubts)
        for candidate in found
    ]

"""A job that was held, suspended, cancelled or preempted, or that lost its host."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import Candidate, Job
from diagnosis.model.facts import Actor, Cancelled, Fact, Held, HostLost, Preempted, Suspended
from diagnosis.rules.rows import from_row
from diagnosis.text import units


def held(case: Case, job: Job, fact: Held) -> Iterator[Candidate]:
    lifts = fact.by is Actor.ADMIN and fact.owner_can_release
    key = "held by admin, owner can release" if lifts else f"held by {fact.by}"
    yield _worded(case, job, fact, key, name=fact.name or "")


def suspended(case: Case, job: Job, fact: Suspended) -> Iterator[Candidate]:
    yield _worded(case, job, fact, f"suspended by {fact.by}")


def cancelled(case: Case, job: Job, fact: Cancelled) -> Iterator[Candidate]:
    yield _worded(case, job, fact, f"cancelled by {fact.by}", name=fact.name or "")


def preempted(case: Case, job: Job, fact: Preempted) -> Iterator[Candidate]:
    yield _worded(case, job, fact, f"preempted, {_stage(job)}", queue=case.scheduler.word("queue"))


def host_lost(case: Case, job: Job, fact: HostLost) -> Iterator[Candidate]:
    word, name = case.scheduler.word("host"), fact.host or job.only_host
    host = f"its {word} {name}" if name else f"one of its {word}s"
    yield replace(_worded(case, job, fact, f"host lost, {_stage(job)}", host=host), culprit=name)


def _stage(job: Job) -> str:
    return "waiting" if job.state.waiting else "ended" if job.state.ended else "under way"


def _worded(case: Case, job: Job, fact: Fact, key: str, **gaps: str) -> Candidate:
    ran = units.duration(job.usage.walltime) if job.usage.walltime else ""
    found = from_row(case, table(None, "stops").by_key[key], job, ran=ran, **gaps)
    return replace(found, rule=fact.rule)

"""Holds, dependencies and suspension."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Doubt, Job, State
from diagnosis.model.facts import Actor, AnyFact, Depends, Held, Needs, Parent, Suspended
from diagnosis.rules.dependencies import looked_up
from diagnosis.rules.rows import from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.pbs.job import parents
from diagnosis.text.patterns import Pattern

_HELD_BY = Pattern(r"Job held by '?([\w.-]+)")
_MOST_PARENTS = 8
_NEEDS = {"afterok": Needs.SUCCESS, "afternotok": Needs.FAILURE, "after": Needs.START}
# By substate. Only an operator or a manager can suspend a job with qsig.
_SUSPENDED_BY = {"43": Actor.ADMIN, "45": Actor.SCHEDULER}
_DEPENDENCY_HOLD, _DELETED, _DROPPED = "22", "91", "92"


def holds(case: Case, job: Job) -> Iterator[AnyFact]:
    evidence = job.cite("state", "hold_types", "comment")
    if job.state is State.SUSPENDED:
        by = _SUSPENDED_BY.get(job.native.get("substate", ""), Actor.UNKNOWN)
        yield Suspended(rule="pbs.suspended", evidence=job.cite("state", "substate"), by=by)
    if job.state is not State.HELD:
        return
    types = job.native.get("hold_types", "")
    name = match[1] if (match := _HELD_BY.search(job.comment)) else None
    if "p" in types or (" held" in job.comment.lower() and not name):
        yield from _held_by_pbs(case, job, "p" in types)
        return
    waits = bool(job.depends_on) or job.native.get("substate") == _DEPENDENCY_HOLD
    if waits:
        yield _depends(case, job, "pbs.dependency_never")
    if "o" in types or ("s" in types and not waits):
        yield Held(rule="pbs.hold_admin", evidence=evidence, by=Actor.ADMIN, name=name)
    elif waits and "u" not in types:
        return
    elif Actor.named(name, job.owner) is Actor.ADMIN:
        # An administrator's plain `qhold` sets a user hold too.
        yield Held(
            rule="pbs.hold_other",
            evidence=evidence,
            by=Actor.ADMIN,
            name=name,
            owner_can_release=bool(types),
        )
    elif types or name:
        yield Held(rule="pbs.hold_user", evidence=evidence, by=Actor.OWNER)
    else:
        yield Held(rule="pbs.hold", evidence=evidence, by=Actor.UNKNOWN)


def _held_by_pbs(case: Case, job: Job, for_password: bool) -> list[Candidate]:
    """For a bad password, or for what its comment says: "job held, too many failed attempts"."""
    key = "held for a password" if for_password else "held by PBS"
    found = scan(case, job, job.cite("comment")) or [from_state(case, job, key)]
    evidence = job.cite("comment", "hold_types", "run_count", "exit")
    return [replace(each, evidence=evidence) for each in found]


def dropped(case: Case, job: Job) -> Depends | None:
    """Of a job that ended without a start: whether PBS removed it for its dependency."""
    substate = job.native.get("substate")
    if substate == _DELETED or not parents(job.native):
        return None
    fact = _depends(case, job, "pbs.dropped")
    if any(parent.state.ended for parent in fact.parents):
        return replace(fact, never=True, rule_if_never="pbs.dependency_never")
    doubt = Doubt("Someone may also have deleted it with `qdel`.", Cause.KILLED_CANCELLED)
    return replace(
        fact,
        never=True,
        remark="PBS also does this if it does not know that job: check the id.",
        doubts=() if substate == _DROPPED else (doubt,),
    )


def _depends(case: Case, job: Job, rule_if_never: str) -> Depends:
    needs = [(name, _NEEDS.get(how, Needs.END)) for name, how in parents(job.native).items()]
    found = [looked_up(case, *parent) for parent in needs[:_MOST_PARENTS]]
    found += (Parent(*parent) for parent in needs[_MOST_PARENTS:])
    return Depends(
        rule="pbs.dependency",
        evidence=job.cite("depends_on", "state"),
        parents=tuple(found),
        rule_if_never=rule_if_never,
    )

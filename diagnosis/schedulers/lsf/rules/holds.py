"""Who holds or suspended a job."""

from collections.abc import Iterator

from diagnosis.case.case import Case
from diagnosis.model import Job, State
from diagnosis.model.facts import Actor, AnyFact, Held, Preempted, Suspended
from diagnosis.schedulers.lsf.job import record_of
from diagnosis.schedulers.lsf.reasons import Scope

_ACTORS = {"by_owner": Actor.OWNER, "by_admin": Actor.ADMIN, "by_scheduler": Actor.SCHEDULER}


def holds(case: Case, job: Job) -> Iterator[AnyFact]:
    record, state = record_of(job), job.cite("state")
    if not (job.state.waiting or job.state is State.SUSPENDED):
        return
    kind = Suspended if job.state is State.SUSPENDED else Held
    for tag, actor in _ACTORS.items():
        for reason in record.reasons.of(tag)[:1]:
            # volclava says "by the user" also when an administrator has done it.
            by = Actor.PERSON if actor is Actor.OWNER and record.get("older_version") else actor
            rule, evidence = reason.row.rule, (reason.line, *state)
            if kind is Held and by is Actor.SCHEDULER:
                yield Preempted(rule=rule, evidence=evidence)
            else:
                yield kind(rule=rule, evidence=evidence, by=by)
    if any(reason.scope in (Scope.JOB, Scope.SUSPENSION) for reason in record.reasons.found):
        return
    if record.get("stat") in ("PSUSP", "USUSP"):
        yield kind(rule="lsf.held", evidence=state, by=Actor.PERSON)
    elif job.state is State.SUSPENDED and not record.reasons.found:
        yield Suspended(rule="lsf.suspended", evidence=state, by=Actor.UNKNOWN)

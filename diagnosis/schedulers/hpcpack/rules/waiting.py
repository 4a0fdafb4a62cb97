"""Why a job has not started, by its state and its pending reason."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Fix, Job, State
from diagnosis.model.facts import Actor, AnyFact, Depends, Fact, Held, Needs, Waiting
from diagnosis.rules.dependencies import looked_up
from diagnosis.rules.facts import from_fact
from diagnosis.rules.rows import from_state
from diagnosis.schedulers.hpcpack import lookup
from diagnosis.schedulers.hpcpack.job import Work
from diagnosis.schedulers.hpcpack.messages import meaning
from diagnosis.schedulers.hpcpack.syntax import job_number
from diagnosis.text import units

_MOST_PARENTS = 4
# The reasons that the node list can make more exact.
_ABOUT_NODES = (Cause.QUEUE_RESOURCES, Cause.QUEUE_NODES_DOWN)


def _waiting_work(case: Case, job: Job) -> Work | None:
    """A task that has no reason of its own waits for whatever its job waits for."""
    if not isinstance(job, Work) or job.state.ended or job.state is State.RUNNING:
        return None
    if job.entry.get("pendingreason"):
        return job
    whole = lookup.parent(case, job) if job.state.waiting else None
    return whole if whole and whole.state.waiting else job if job.state.waiting else None


def waiting(case: Case, job: Job) -> Iterator[AnyFact]:
    if not (work := _waiting_work(case, job)):
        return
    reason, evidence = work.entry.get("pendingreason"), work.entry.cite("pendingreason")
    said = meaning(case, work, f"Pending Reason : {reason}", evidence) if reason else None
    kept_back = said and _kept_back(case, work, said)
    validating = work.entry.get("state") not in (None, "Queued")
    if kept_back:
        yield kept_back
    if work.state is State.HELD:
        yield from_state(case, work, "configuring", *work.cite("state"), job=job_number(work))
    elif said and said.cause is Cause.QUEUE_PRIORITY and work.request.walltime:
        had = f"It has a run time of {units.duration(work.request.walltime)}"
        text = f"Wait. {had}; if less is enough, a shorter one can let it start in a gap."
        yield replace(said, fixes=(Fix(text),))
    elif said and (validating or said.cause not in _ABOUT_NODES):
        yield from () if kept_back else (said,)
    else:
        fact = Waiting(reason=said, evidence=evidence, rule_if_over_limit=None)
        seen = [] if validating else from_fact(case, work, fact)
        key, shown = "validating" if validating else "queued", (*work.cite("state"), *evidence)
        yield from seen or [from_state(case, work, key, *shown, job=job_number(work))]


def _kept_back(case: Case, work: Work, said: Candidate) -> Fact | None:
    if said.cause is Cause.HOLD_USER:
        until = work.entry.get("holduntil")
        return Held(
            rule=said.rule,
            evidence=(*said.evidence, *work.entry.cite("holduntil")),
            remark=until and f"The hold ends by itself at {until}.",
            by=Actor.PERSON if said.doubts else Actor.OWNER,
        )
    if said.cause in (Cause.QUEUE_DEPENDENCY, Cause.REQUEST_DEPENDENCY):
        parents = (looked_up(case, one, Needs.SUCCESS) for one in work.depends_on[:_MOST_PARENTS])
        return Depends(
            rule="hpcpack.pending_dependency",
            rule_if_never="hpcpack.parent_failed",
            evidence=(*said.evidence, *work.cite("depends_on")),
            parents=tuple(parent for parent in parents if parent.state is not State.COMPLETED),
            never=said.cause is Cause.REQUEST_DEPENDENCY,
        )
    return None

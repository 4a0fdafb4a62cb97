"""A job that waits for other jobs: can what it needs of them still come true?"""

from collections.abc import Iterator

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Fix, Job, State, Support
from diagnosis.model.facts import Depends, Needs, Parent
from diagnosis.text import units

_MOST_NAMED = 3
_ENDED = {State.COMPLETED: "succeeded", State.FAILED: "failed", State.CANCELLED: "was cancelled"}


def depends(case: Case, job: Job, fact: Depends) -> Iterator[Candidate]:
    lost = [parent for parent in fact.parents if _is_lost(parent)]
    if fact.never or (lost and (len(lost) == len(fact.parents) or not fact.any_one)):
        only = fact.parents if len(fact.parents) == 1 else ()
        yield _never(case, job, fact, next(iter(lost or only), None))
        return
    waits = [f"job {parent.id} to {parent.needs}" for parent in fact.parents]
    which = units.listing(waits, _MOST_NAMED, "or" if fact.any_one else "and")
    fixes = [Fix("Wait. It cannot start before then.")]
    if held := next((parent for parent in fact.parents if parent.state is State.HELD), None):
        text = f"Job {held.id} is on hold, so waiting is not enough: it must be released first."
        fixes = [Fix(text)]
    if drop := case.scheduler.syntax.depend_on(job, None):
        fixes.append(Fix("If it can run without that, drop the dependency.", drop))
    yield Candidate(
        Cause.QUEUE_DEPENDENCY,
        fact.rule,
        f"{job.label} is waiting for {which or 'another job that it depends on'}.",
        Support.MESSAGE,
        evidence=tuple(parent.line for parent in fact.parents[:_MOST_NAMED] if parent.line),
        fixes=tuple(fixes),
    )


def looked_up(case: Case, job_id: str, needs: Needs) -> Parent:
    """For a scheduler that shows a parent's state only in that job's own record."""
    # An array has failed if any of its tasks has.
    tasks = case.scheduler.jobs(case, job_id)
    worst = min(tasks, key=lambda task: task.state is not State.FAILED, default=Job(job_id))
    return Parent(job_id, needs, worst.state, line=next(iter(worst.cite("exit", "state")), None))


def _is_lost(parent: Parent) -> bool:
    if parent.lost or parent.stuck_on:
        return True
    if parent.needs is Needs.SUCCESS and parent.state in (State.FAILED, State.CANCELLED):
        return True
    return parent.stuck or (parent.needs is Needs.FAILURE and parent.state is State.COMPLETED)


def _never(case: Case, job: Job, fact: Depends, parent: Parent | None) -> Candidate:
    if parent is None:
        why = "a job that it depends on did not end in the way that it needs"
    elif parent.stuck_on:
        why = f"it waits for job {parent.id}, which cannot start as it is ({parent.stuck_on})"
    elif parent.stuck:
        why = f"it waits for job {parent.id}, whose own dependency can never be satisfied"
    else:
        did = _ENDED.get(parent.state, "did not")
        why = f"it needs job {parent.id} to {parent.needs}, and that job {did}"
    fate = "was removed before it started" if job.state.ended else "will never start"
    return Candidate(
        Cause.REQUEST_DEPENDENCY,
        fact.rule_if_never,
        f"{job.label} {fate}: {why}.",
        Support.MESSAGE if fact.never else Support.FIGURES,
        evidence=(parent.line,) if parent and parent.line else (),
        fixes=(
            (Fix(f"Fix job {parent.id} first: ask me about it. This one can then follow it."),)
            if parent and parent.stuck_on
            else _ways_out(case, job, f"job {parent.id}" if parent else "that job")
        ),
    )


def _ways_out(case: Case, job: Job, parent: str) -> tuple[Fix, ...]:
    syntax, again = case.scheduler.syntax, f"fix {parent}, and submit both jobs again."
    if job.state.ended:
        return (Fix(f"If need be, {again}"),)
    drop, other = syntax.depend_on(job, None), syntax.depend_on(job, "NEWID")
    if not drop:
        return (Fix(f"Cancel it. Then {again}", syntax.cancel(job)),)
    return (
        Fix("If it can run without that job's results, drop the dependency.", drop),
        Fix(f"If not, fix {parent} and submit it again. Put its new id in place of NEWID.", other),
        Fix("Or cancel it: it will not leave the queue by itself.", syntax.cancel(job)),
    )

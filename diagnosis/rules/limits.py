"""A request that is over a limit all by itself: its queue's, its account's or a quota."""

from diagnosis.case.case import Case
from diagnosis.model import CPUS, Candidate, Cause, Change, Figures, Fix, Job, Support
from diagnosis.model.cluster import Ceiling
from diagnosis.resources import offers, sizing
from diagnosis.text import units


def of_its_queues(case: Case, job: Job) -> Ceiling | None:
    """The loosest limit that it breaks, if it breaks one in every queue that it may run in."""
    # A job that names no queue may run in any that is open to its owner.
    queues = case.scheduler.queues(case, job)
    own = [q for q in queues if (q.name in job.queues if job.queues else q.usable is not False)]
    breaches = [(found, queue) for queue in own if (found := offers.breach(job.request, queue))]
    if not own or len(breaches) < len(own):
        return None
    (resource, most), queue = max(breaches, key=lambda breach: breach[0])
    known = queue.ceilings.get(resource) or Ceiling(resource, most, queue.line)
    holder = known.holder or f"the {case.scheduler.word('queue')} {queue.name}"
    return Ceiling(resource, most, known.line, holder)


def over(case: Case, job: Job, rule: str, ceiling: Ceiling) -> Candidate:
    resource, most, request = ceiling.resource, ceiling.most, job.request
    whole = {
        "walltime": request.walltime,
        "nodes": request.hosts_needed,
        CPUS: request.in_all(CPUS),
    }
    asked = whole.get(resource) or request.on_a_host(resource)
    return Candidate(
        Cause(f"request.{resource}"),
        rule,
        f"{job.label} will never start: it asks for {units.amount(resource, asked)},"
        f" and {ceiling.holder} allows {units.figure(resource, most)}.",
        Support.FIGURES,
        evidence=(*(job.cite(resource) or job.cite("request")), *filter(None, [ceiling.line])),
        fixes=within(case, job, resource, most),
        bars=units.bars(resource, asked=asked, allowed=most),
        figures=Figures(resource, asked, possible=most),
    )


def within(case: Case, job: Job, resource: str, most: float) -> tuple[Fix, ...]:
    """The same request in a queue that allows it, or as much as is allowed here."""
    fixes = offers.move_to_fit(case, job, "Keep the request, and run it where that is allowed.")
    if (smaller := sizing.round_down(resource, most) or int(most)) < 1:
        return fixes
    text = f"If it needs only {units.amount(resource, smaller)}, ask for that."
    return (*fixes[:1], *offers.offer_fixes(case, job, Change.of(resource, smaller), text))

"""Reason=Priority: the place in the queue, the fair share, and the gap that backfill could use."""

from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Change, Fix, Job, Line
from diagnosis.model.finding import sentences
from diagnosis.resources import offers, sizing
from diagnosis.rules import placement
from diagnosis.schedulers.slurm import probes
from diagnosis.schedulers.slurm.parsers import values
from diagnosis.schedulers.slurm.parsers.queue import Ahead, WaitingJobs
from diagnosis.text import units


def behind_others(case: Case, job: Job, stated: Candidate) -> Candidate:
    queue = case.output(probes.WAITING)
    share, share_lines = _fair_share(case, job)
    number = units.parse_int((job.id or "").replace("+", "_").partition("_")[0]) or 0
    own = number, units.parse_int(job.native.get("priority")) or 0, job.request.queues
    ahead = queue.read(WaitingJobs).ahead_of(*own) if queue else Ahead(0, frozenset())
    summary = stated.summary
    if count := ahead.jobs:
        summary = (
            f"{job.label} is waiting its turn: {units.count(count, 'job')} in the"
            f" partition {job.queue} {'is' if count == 1 else 'are'} ahead of it."
        )
    return replace(
        stated,
        summary=summary,
        detail=sentences(placement.start_estimate(case, job), share),
        evidence=(*stated.evidence, *job.cite("priority"), *share_lines),
        fixes=_backfill(case, job, ahead) or stated.fixes,
    )


def _fair_share(case: Case, job: Job) -> tuple[str | None, tuple[Line, ...]]:
    # With no account there is no accounting, and so no fair share.
    # It changes neither the cause nor the fix, so it does not delay the first answer.
    wanted = job.account and (case.inquiry.deep or not case.live)
    capture = case.output(probes.FAIR_SHARE, user=job.owner) if wanted else None
    for line in capture.lines if capture else ():
        account, _, factor = line.text.strip().partition(f"|{job.owner}|")
        if account == job.account and factor.replace(".", "", 1).isdecimal():
            low = ": recent use has lowered its jobs' priority" if float(factor) < 0.3 else ""
            scale = f"{float(factor):.2f} on a scale from 0 to 1"
            return f"The fair share of {job.owner} in {account} is {scale}{low}.", (line,)
    return None, ()


def _backfill(case: Case, job: Job, ahead: Ahead) -> tuple[Fix, ...]:
    """A job may overtake others if it fits now and ends before the first of them is due."""
    starts = [start for text in ahead.starts if (start := values.moment(text, case.zone))]
    if not starts:
        return ()
    gap = sizing.ending_before((min(starts) - case.now).total_seconds())
    if not 0 < gap < (job.request.walltime or gap + 1):
        return ()
    offer = offers.check(case, job, Change(walltime=gap))
    if not (offer and offer.fits_now):
        return ()
    text = f"If it can finish in {units.duration(gap)}, it fits now, before the jobs ahead are due."
    return offers.fixes(case, job, offer, text)

"""Tells whether the node may be at fault, by counting other users' failures on it."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from diagnosis.case.case import Case
from diagnosis.model import Blocker, Change, Finding, Host, Job, Note, State
from diagnosis.resources import offers

_MOST_HOSTS = 256
_JUST_AFTER = timedelta(hours=1)
_LEAST_FAILURES = 3
_LEAST_USERS = 2
_LEAST_RATE = 0.6
_TIMES_THE_USUAL = 2.5

# Endings that no node can be blamed for.
_THE_JOBS_OWN = tuple(
    f"killed.{limit}"
    for limit in ("memory", "walltime", "cputime", "disk", "cancelled", "preempted")
)


def notes(case: Case, job: Job, root: Finding) -> Iterator[Note]:
    if job.state is not State.FAILED or not job.hosts or root.cause in _THE_JOBS_OWN:
        return
    hosts = {host.name: host for host in offers.hosts_for(case, job)}
    beside = _of_others(job, case.scheduler.jobs_beside(case, job))
    for name in job.hosts[:_MOST_HOSTS]:
        host = hosts.get(name)
        signs = [*_failures(case, job, name, beside), *_taken_out(case, job, host)]
        if signs:
            text = f"Submit it again without {name}."
            avoid = Change(exclude=(name,), any_host=name in job.request.allowed_hosts)
            yield Note(
                "node",
                f"It may be the node, not your job: {'; and '.join(signs)}.",
                (host.line,) if host and host.line and host.block else (),
                offers.offer_fixes(case, job, avoid, text)[:1],
                culprit=name,
            )
            return


def _of_others(job: Job, around: Sequence[Job]) -> list[Job]:
    """Counts an array's similar tasks once, so that one broken script cannot blame a node."""
    ended = (State.FAILED, State.COMPLETED)
    others = (other for other in around if other.owner != job.owner and other.state in ended)
    return list({(o.array_id or o.id, o.state, o.hosts): o for o in others}.values())


def _failures(case: Case, job: Job, name: str, beside: Sequence[Job]) -> Iterator[str]:
    there = [other for other in beside if name in other.hosts]
    failed = [other for other in there if other.state is State.FAILED]
    if len(failed) < _LEAST_FAILURES or len({other.owner for other in failed}) < _LEAST_USERS:
        return
    if len(failed) / len(there) < _LEAST_RATE:
        return
    # Only now is the whole cluster's list worth its cost: perhaps jobs failed everywhere.
    others = _of_others(job, case.scheduler.jobs_around(case, job))
    if case.awaiting:
        return
    elsewhere = [other for other in others if other.hosts and name not in other.hosts]
    failed_elsewhere = sum(other.state is State.FAILED for other in elsewhere)
    # With few jobs to go by, the usual rate leans towards one in five.
    usual = (failed_elsewhere + 1) / (len(elsewhere) + 5)
    if len(failed) / len(there) >= usual * _TIMES_THE_USUAL:
        text = f"{len(failed)} of other users' {len(there)} jobs on {name} failed around then"
        yield text + (
            f", against {failed_elsewhere:,} of {len(elsewhere):,} elsewhere" if elsewhere else ""
        )


def _taken_out(case: Case, job: Job, host: Host | None) -> Iterator[str]:
    if host is None or host.block is not Blocker.DOWN or job.ended is None:
        return
    since = host.blocked_since or case.now
    if (job.started or job.ended) <= since <= job.ended + _JUST_AFTER:
        why = f" ({host.block_reason})" if host.block_reason else ""
        yield f"{host.name} was taken out of service at about the time that it failed{why}"

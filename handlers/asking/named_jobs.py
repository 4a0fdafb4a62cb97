"""Finds the job that is meant by "my last job" or "my assemble job"."""

import asyncio
from collections.abc import Sequence

from diagnosis.model import Job, State
from diagnosis.text.patterns import Pattern
from handlers.core.context import Context

_LATEST = r"(?:last|las?test|newest|new|(?:most )?recent|previous)"
_MY_JOB = Pattern(
    r"(?i)\b(?:my |the )?job (?:named|called) (?P<called>[\w.+-]*\w)"
    rf"|\bmy (?P<latest>{_LATEST} )?(?P<name>[\w.+-]+ )?(?:job|run)\b"
    rf"|\bthe (?P<last>{_LATEST} (?:job|one)|(?:job|one) (?:that )?I (?:just|last) \w+)\b"
    r"|\bthe (?P<the_name>[\w.+-]+) job\b"
)
_QUOTES = str.maketrans("", "", "`'\"“”‘’")
_STATES = {
    "failed": (State.FAILED,),
    "running": (State.RUNNING,),
    **dict.fromkeys(("pending", "waiting", "queued", "held"), (State.PENDING, State.HELD)),
}


def is_named(text: str) -> bool:
    return _name_in(text) is not None


def is_the_latest(text: str) -> bool:
    return _name_in(text) == ""


async def find(context: Context, text: str, discussed: str = "") -> tuple[str, str] | None:
    """The job as CLUSTER:ID, and a remark that says how it was chosen.

    Of several jobs with the name, the one being `discussed` is meant, or else the latest.
    """
    if (name := _name_in(text)) is None:
        return None
    access = context.access
    accounts = context.viewer.accounts_on(access.clusters)
    lists = await asyncio.gather(
        *(access.jobs_of(access.clusters[name], account) for name, account in accounts.items())
    )
    jobs = [
        (cluster, job)
        for cluster, listed in zip(accounts, lists, strict=True)
        for job in _called(name, listed or ())
        if job.id
    ]
    if not jobs:
        return None
    if name and any(f"{cluster}:{job.array_id or job.id}" == discussed for cluster, job in jobs):
        return discussed, ""
    cluster, job = max(jobs, key=lambda pair: _turn(pair[1]))
    which = f"{name} job" if name else "job"
    remark = f"This is the latest {which} of the account {accounts[cluster]}."
    if None in lists:
        remark += " Not every cluster answered."
    return f"{cluster}:{job.array_id or job.id}", remark


def _name_in(text: str) -> str | None:
    """Empty for "my last job"."""
    found = _MY_JOB.search(text.translate(_QUOTES))
    if not (found and any(found.groups())):
        return None
    return (found["name"] or found["called"] or found["the_name"] or "").strip().casefold()


def _called(name: str, jobs: Sequence[Job]) -> list[Job]:
    exact = [job for job in jobs if name in ("", (job.name or "").casefold())]
    if exact or name in _STATES:
        return exact or [job for job in jobs if job.state in _STATES[name]]
    return [job for job in jobs if len(name) > 2 and (job.name or "").casefold().startswith(name)]


def _turn(job: Job) -> tuple[float, int, str]:
    return job.submitted.timestamp() if job.submitted else 0, len(job.id or ""), job.id or ""

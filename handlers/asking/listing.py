"""Shows someone's waiting and recently failed jobs, grouped by cause, with a button for each."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from diagnosis.case.registry import scheduler_named
from diagnosis.engine import queries
from diagnosis.engine.unseen import PASTE
from diagnosis.model import Cause, Fix, Job, State
from diagnosis.report.finish import shorten
from diagnosis.text import units
from handlers.core.cards import fix_blocks, not_checked
from handlers.core.context import Context
from handlers.ports.cluster import Cluster
from handlers.ports.message import Bold, Button, Message, Part, compose, paragraph

NO_ACCOUNT = "I do not know your cluster account. /whyjob whoami says how to link it."
# Each diagnosis costs commands, so of jobs that wait for the same reason only one is looked at.
MOST_EXAMPLES = 12
MOST_BUTTONS = 10


@dataclass
class Listing:
    # The jobs in trouble, each with its cluster, by cause.
    groups: dict[str, list[tuple[str, Job]]] = field(default_factory=dict)
    running: int = 0
    not_checked: list[str] = field(default_factory=list)
    # For each cluster that hides jobs from the bot, a command with which the owner can show one.
    hidden: list[Fix] = field(default_factory=list)


def job_button(context: Context, label: str, job: str, versus: str | None = None) -> Button:
    """It holds the asker's id: if they press it, that counts as their own question."""
    return Button(label, "job", json.dumps([job, versus, context.invited and context.viewer.id]))


async def list_jobs(context: Context, accounts: Mapping[str, str]) -> Listing:
    """`accounts` has the account to list on each cluster."""
    listing, clusters = Listing(), context.access.clusters
    await asyncio.gather(
        *(
            _add_jobs(context, clusters[name], account, listing)
            for name, account in accounts.items()
        )
    )
    return listing


def listing_card(context: Context, listing: Listing, lead: str) -> Message:
    groups = sorted(listing.groups.items(), key=lambda group: (-len(group[1]), group[0]))
    jobs = [job for _, group in groups for _, job in group]
    several = len(context.app.clusters) > 1
    blocks: list[Part] = []
    for cause, group in groups:
        names = [_titled(cluster, job, several) for cluster, job in group]
        each = "It" if len(group) == 1 else "Each"
        blocks.append(paragraph(Bold(units.listing(names, 5)), f": {each} {Cause(cause).says}."))
    blocks += *fix_blocks(listing.hidden), not_checked(listing.not_checked)
    # Every cause gets one button before any cause gets a second.
    turns = sorted((at, n) for n, (_, group) in enumerate(groups) for at in range(len(group)))
    buttons = [
        job_button(context, _name(cluster, job, several), f"{cluster}:{job.id}")
        for cluster, job in (groups[n][1][at] for at, n in turns[:MOST_BUTTONS])
    ]
    return compose(_headline(lead, jobs, listing), *blocks, buttons=buttons)


def account_names(accounts: Mapping[str, str]) -> str:
    return units.listing(list(dict.fromkeys(accounts.values())))


async def _add_jobs(context: Context, cluster: Cluster, account: str, listing: Listing) -> None:
    jobs = await context.access.jobs_of(cluster, account)
    if jobs is None:
        listing.not_checked.append(f"the jobs on {cluster.name} (it did not answer)")
        return
    if not any(job.state.ended for job in jobs):
        listing.hidden += await _if_hidden(context, cluster, account)
    listing.running += sum(job.state is State.RUNNING for job in jobs)
    alike: dict[object, list[Job]] = {}
    for job in sorted(jobs, key=_age, reverse=True):
        if job.id and (job.state.waiting or job.state in (State.FAILED, State.SUSPENDED)):
            # Behind one exit code there may be any error, so each failed job is looked at.
            failed = (job.array_id or job.id,) if job.state is State.FAILED else None
            alike.setdefault(failed or (job.state, job.reason), []).append(job)
    groups = list(alike.values())
    examples = await asyncio.gather(
        *(context.access.job(cluster, _to_ask(group)) for group in groups[:MOST_EXAMPLES])
    )
    for example, group in zip(examples, groups, strict=False):
        report, whole = example.report, _to_ask(group) != group[0].id
        causes = {job_id: f.cause for f in reversed(report.findings) for job_id in f.jobs}
        for job in group:
            cause = causes.get(job.id or "", Cause.UNKNOWN) if whole else example.cause
            cause = Cause.UNKNOWN if report.problem else cause
            listing.groups.setdefault(cause, []).append((cluster.name, job))
    if rest := [job.id or "" for group in groups[MOST_EXAMPLES:] for job in group]:
        listing.not_checked.append(f"the older {units.listing(rest)} on {cluster.name}")


async def _if_hidden(context: Context, cluster: Cluster, account: str) -> list[Fix]:
    ask = partial(queries.hidden_jobs, user=account)
    setting = await context.access.try_query(cluster, f"user {account}", ask)
    text = (
        f"{cluster.name} shows a job only to its owner (`{setting}`). To show me the last job"
        f" that failed, run this there as {account}. {PASTE}"
    )
    return [Fix(text, scheduler_named(cluster.scheduler).syntax.show(Job(None)))] if setting else []


def _age(job: Job) -> float:
    moment = job.ended or job.submitted
    return moment.timestamp() if moment else 0


def _to_ask(group: Sequence[Job]) -> str:
    """An array's failed tasks are asked about together, so that each one's log is read."""
    first = group[0]
    together = first.state is State.FAILED and len(group) > 1
    return (first.array_id if together else first.id) or ""


def _titled(cluster: str, job: Job, several: bool) -> str:
    # LSF names a job after its command line, which is private.
    named = job.name and len(job.name.split()) == 1
    name = f" ({shorten(job.name or '', 30)})" if named else ""
    return _name(cluster, job, several) + name


def _name(cluster: str, job: Job, several: bool) -> str:
    return f"{cluster}:{job.id}" if several else job.id or ""


def _headline(lead: str, jobs: Sequence[Job], listing: Listing) -> str:
    failed = sum(job.state is State.FAILED for job in jobs)
    parts = [
        *([f"{units.count(len(jobs) - failed, 'job')} waiting"] if len(jobs) > failed else ()),
        *([f"{units.count(failed, 'job')} that failed in the last day"] if failed else ()),
    ]
    if not parts and listing.hidden:
        return "I cannot list the jobs: they are hidden from me."
    if not parts and listing.not_checked:
        return "I could not list all the jobs, and saw none that waits or has failed."
    running = f" ({listing.running:,} running)" if listing.running else ""
    return f"{lead} {' and '.join(parts) or 'no waiting or recently failed jobs'}{running}."

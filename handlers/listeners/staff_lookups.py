"""`/whyjob user NAME` and `/whyjob node NAME`, for staff."""

from collections.abc import Iterator
from datetime import timedelta

from diagnosis.case.probes import NAME
from diagnosis.model import CPUS, GPUS, MEMORY, Host
from diagnosis.report.finish import shorten
from diagnosis.rules.placement import nearest_name
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from handlers.asking import listing
from handlers.asking.cluster import hosts_of
from handlers.core.cards import not_checked
from handlers.core.context import Context
from handlers.lookups.choosing import cluster_named
from handlers.ports.message import Code, Part
from handlers.store.records import Sighting

_NAME = Pattern(NAME)
_LOOKING_BACK = timedelta(days=7)


async def user(context: Context, argument: str) -> None:
    clusters, name = _clusters_and_name(context, argument)
    if not _NAME.fullmatch(name):
        await context.tell("Give a cluster account, as in /whyjob user alice.")
        return
    context.trail.account = name
    async with context.reply.working(publicly=False):
        jobs = await listing.list_jobs(context, dict.fromkeys(clusters, name))
        await context.show(listing.listing_card(context, jobs, f"{name} has"))


async def node(context: Context, argument: str) -> None:
    clusters, name = _clusters_and_name(context, argument)
    if not _NAME.fullmatch(name):
        await context.tell("Give a node's name, as in /whyjob node gpu01.")
        return
    async with context.reply.working(publicly=False):
        hosts, unchecked = await hosts_of(context, clusters, f"node {name}")
        matches = [(cluster, host) for cluster, host in hosts if _is_named(host, name)]
        if not matches:
            near = nearest_name(name, [host.name for _, host in hosts])
            hint = f"Did you mean {near}?" if near else None
            await context.tell(f"I see no node {name}.", hint, not_checked(unchecked))
            return
        cluster, host = matches[0]
        others = [f"{c}:{h.name}" for c, h in matches[1:]]
        await context.tell(
            _state(cluster, host),
            *_resources(host),
            await _recent_failures(context, cluster, host),
            f"Other nodes with this name: {units.listing(others)}." if others else None,
            not_checked(unchecked),
        )


def _clusters_and_name(context: Context, argument: str) -> tuple[list[str], str]:
    clusters, text = context.access.clusters, argument.strip("`")
    prefix, _, name = text.rpartition(":")
    cluster = cluster_named(clusters, prefix)
    return ([cluster.name], name) if cluster else (list(clusters), text)


def _is_named(host: Host, name: str) -> bool:
    full = host.name.casefold()
    machine = full.rpartition("@")[2]
    return name.casefold() in (full, machine, machine.partition(".")[0])


def _state(cluster: str, host: Host) -> str:
    state = {None: "is up", "down": "is down or closed", "reserved": "is reserved"}
    why = f": {shorten(host.block_reason, 200)}" if host.block_reason else ""
    return f"{host.name} on {cluster} {state.get(host.block, 'is in maintenance')}{why}."


def _resources(host: Host) -> Iterator[Part]:
    parts = []
    for resource, noun in (CPUS, "CPUs"), (MEMORY, "of memory"), (GPUS, "GPUs"):
        if total := host.total.get(resource):
            show = units.size if resource == MEMORY else "{:,g}".format
            free = host.free.get(resource)
            parts.append(
                f"{show(total)} {noun}" + ("" if free is None else f" ({show(free)} free)")
            )
    queues = f" It serves {units.listing(sorted(host.queues))}." if host.queues else ""
    if parts:
        yield f"{', '.join(parts)}.{queues}"
    if host.line:
        yield Code(shorten(host.line.text.strip(), 380))


async def _recent_failures(context: Context, cluster: str, host: Host) -> str | None:
    app = context.app
    with app.despite_store():
        sightings = await app.store.find(Sighting, app.now() - _LOOKING_BACK, cluster=cluster)
        jobs = [
            s.job_id or "a paste" for s in sightings if s.culprit and _is_named(host, s.culprit)
        ]
        if not jobs:
            return "I know of no failure that it caused in the last week."
        many = units.count(len(jobs), "job")
        return f"It may have caused the failure of {many} in the last week: {units.listing(jobs)}."
    return None

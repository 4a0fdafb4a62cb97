"""Questions about a cluster as a whole: its state, its limits, a budget, and where to run."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from diagnosis.engine import queries
from diagnosis.model import Host, Job
from diagnosis.report.finish import shorten
from diagnosis.resources.overview import Overview
from diagnosis.resources.prospects import Prospect, turn
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from handlers.asking import cluster_cards, listing, own_jobs
from handlers.asking.amounts import request_in
from handlers.core.cards import command_block, prose
from handlers.core.context import Context
from handlers.lookups.choosing import cluster_named
from handlers.lookups.probing import Query
from handlers.oncall import known_trouble
from handlers.ports.message import Message, Part, compose

_NAME = r"[`'\"]?([\w.+-]*\w)[`'\"]?"
_NAMED = (
    Pattern(rf"(?i)\b(?:on|in|for|of) (?:the )?(?:queue |partition |cluster )?{_NAME}"),
    Pattern(rf"(?i){_NAME} (?:queue|partition|cluster)\b"),
    Pattern(rf"(?i)\b(?:is|queue|partition) {_NAME}"),
)
_ASK_THE_SITE = "The cluster's documentation, or its staff, can tell you how to see it."


def names_in(sentence: str) -> list[str]:
    """The words that may be the name of a queue or a cluster."""
    return [found[1] for pattern in _NAMED for found in pattern.finditer(sentence)]


async def status(context: Context, names: Sequence[str], *, exact: bool = False) -> Message:
    """`names` may name a cluster and a queue. With `exact`, an unknown name gets an error."""
    clusters = chosen(context, names)
    states, queue, silent = await _overviews(context, clusters, names)
    trouble = await known_trouble.blocks(context.app, clusters)
    if not states:
        return compose("I cannot see the cluster's state just now.", silent, *trouble)
    if exact and not queue and (wrong := _unknown(names, clusters, states)):
        return wrong
    if len(clusters) == 1 or (queue and len(states) == 1):
        card = cluster_cards.status_card(next(iter(states.values())), queue)
        return card.leading_with(*trouble).adding(silent)
    lines = (
        cluster_cards.status_line(state, queue and f"{queue} on {name}")
        for name, state in states.items()
    )
    more = prose(f"For more, ask `/whyjob status {next(iter(states))}`.")
    return compose("This is free now:", *trouble, *lines, silent, more)


async def status_with_jobs(context: Context, names: Sequence[str] = ()) -> Message:
    """The status and the asker's own jobs. Show it only to the asker."""
    card, jobs = await asyncio.gather(
        status(context, names, exact=True), own_jobs.own_jobs_card(context, chosen(context, names))
    )
    if jobs is None:
        return card
    return replace(card.adding(jobs.headline, *jobs.blocks), buttons=jobs.buttons)


async def downtime(context: Context, names: Sequence[str]) -> Message:
    clusters = chosen(context, names)
    states, _, silent = await _overviews(context, clusters, ())
    notices = await known_trouble.blocks(context.app, clusters)
    return cluster_cards.downtime_card(list(states.values())).adding(*notices, silent)


async def limits(context: Context, names: Sequence[str], *, exact: bool = False) -> Message:
    clusters = chosen(context, names)
    states, queue, silent = await _overviews(context, clusters, names)
    if not states:
        return compose("I cannot see the limits just now.", silent)
    if exact and not queue and (wrong := _unknown(names, clusters, states)):
        return wrong
    if len(own := context.viewer.accounts_on(states)) == 1:
        states = {name: states[name] for name in own}
    if len(states) > 1:
        asks = [f"{name}:{queue}" if queue else name for name in states]
        how = f"Ask for /whyjob limits {units.listing(asks, 10, 'or')}."
        return compose("Which cluster do you mean?", how)
    return cluster_cards.limits_card(next(iter(states.values())), queue)


async def soonest(context: Context, sentence: str, names: Sequence[str]) -> Message:
    request = request_in(sentence)
    if request is None:
        example = 'For example: "where would 4 GPUs for 8 hours start soonest?"'
        return compose("How many GPUs, CPUs or nodes does it need?", example)
    clusters = chosen(context, names)

    def ask(name: str) -> Query[Sequence[Prospect] | None]:
        return partial(queries.where_to_run, job=replace(_asker(context, name), request=request))

    found = await context.access.ask_each(clusters, "soonest", ask)
    if not found:
        return compose("I cannot see what is free just now.", _silent(clusters, found))
    named = [
        (_place(each.queue.name, name, len(clusters) > 1), each)
        for name, prospects in found.items()
        for each in prospects
    ]
    card = cluster_cards.soonest_card(request, sorted(named, key=lambda pair: turn(pair[1])))
    return card.adding(_silent(clusters, found))


async def allocation(context: Context, names: Sequence[str]) -> Message:
    clusters = chosen(context, names)
    accounts = context.viewer.accounts_on(clusters)
    found = await context.access.ask_each(
        accounts, "allocation", lambda name: partial(queries.allocations, user=accounts[name])
    )
    blocks: list[Part] = []
    for name, budgets in found.items():
        if budgets and len(clusters) > 1:
            blocks.append(f"On {name}:")
        blocks += cluster_cards.allocation_blocks(budgets)
    rest = [name for name in clusters if not found.get(name)]
    commands = _site_commands(context, rest, "allocation")
    whose = listing.account_names(accounts)
    if blocks:
        return compose(f"The allocation of {whose}:", *blocks, *commands)
    if not accounts:
        return compose(listing.NO_ACCOUNT, *commands)
    sees = "I see no budget of hours" if found else "The scheduler does not tell me the allocation"
    return compose(f"{sees} for {whose}.", *(commands or [_ASK_THE_SITE]))


def quota(context: Context, names: Sequence[str]) -> Message:
    commands = _site_commands(context, chosen(context, names), "quota")
    return compose("I cannot see disk quotas.", *(commands or [_ASK_THE_SITE]))


def chosen(context: Context, names: Sequence[str]) -> list[str]:
    """The first cluster that is named, else the channel's own, else all."""
    clusters = context.access.clusters
    for name in *names, context.default_cluster or "":
        if cluster := cluster_named(clusters, name):
            return [cluster.name]
    return list(clusters)


async def hosts_of(
    context: Context, clusters: Collection[str], about: str
) -> tuple[list[tuple[str, Host]], list[str]]:
    """Every host with its cluster's name, and what was not checked."""
    found = await context.access.ask_each(clusters, about, lambda _: queries.hosts)
    unchecked = [f"the nodes of {name}" for name in clusters if name not in found]
    return [(name, host) for name, hosts in found.items() for host in hosts], unchecked


async def _overviews(
    context: Context, clusters: Sequence[str], names: Sequence[str]
) -> tuple[dict[str, Overview], str | None, Part]:
    """The overviews, the queue in `names` that they are limited to, and the clusters not seen."""

    def ask(name: str, queue: str | None = None) -> Query[Overview | None]:
        return partial(queries.cluster_overview, job=_asker(context, name), queue=queue)

    states = await context.access.ask_each(clusters, "status", ask)
    silent = _silent(clusters, states)
    # A name that both a cluster and a queue have means the cluster, unless it is given twice.
    rest = [name.casefold() for name in names]
    for name in clusters:
        if len(context.access.clusters) > 1 and name.casefold() in rest:
            rest.remove(name.casefold())
    for wanted in rest:
        having = {
            name: queue.name
            for name, state in states.items()
            for queue, _ in state.queues
            if queue.name.casefold() == wanted
        }
        if having:
            states = await context.access.ask_each(having, "status", partial(ask, queue=wanted))
            return states, next(iter(having.values())), silent
    return states, None, silent


def _place(queue: str, cluster: str, several: bool) -> str:
    return f"{queue} on {cluster}" if queue and several else queue or cluster


def _asker(context: Context, cluster: str) -> Job:
    return Job(None, owner=context.viewer.account(cluster))


def _unknown(
    names: Sequence[str], clusters: Sequence[str], states: Mapping[str, Overview]
) -> Message | None:
    known = {name.casefold() for name in clusters}
    wrong = next((name for name in names if name.casefold() not in known), None)
    if wrong is None:
        return None
    real = sorted({queue.name for state in states.values() for queue, _ in state.queues})
    return compose(
        f'I see no queue or cluster called "{shorten(wrong, 60)}".',
        f"There are: {units.listing([*real, *clusters], 20)}.",
        _silent(clusters, states),
    )


def _silent(clusters: Sequence[str], found: Mapping[str, object]) -> Part:
    names = [name for name in clusters if name not in found]
    return f"Not checked: {units.listing(names, 10)} (no answer)." if names else None


def _site_commands(context: Context, clusters: Sequence[str], topic: str) -> list[Part]:
    blocks: list[Part] = []
    for name in clusters:
        if command := context.app.settings.site_commands.get(name, {}).get(topic):
            blocks += f"On {name}, this shows it:", command_block(command)
    return blocks

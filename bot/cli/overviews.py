"""Asks clusters for their state, and prints it as JSON or for a person."""

import asyncio
import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import NoReturn

import click

from bot.cli.live import Clusters, on_clusters
from bot.cli.messages import message_lines
from bot.config.clusters import ClusterConfig
from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.engine import problems, queries
from diagnosis.model import Job, Problem
from diagnosis.report.display import printable
from diagnosis.resources.overview import Overview
from diagnosis.text import units
from diagnosis.text.redact import redact
from handlers.asking.cluster_cards import status_card
from handlers.lookups.lookup import Lookup
from handlers.ports.cluster import Cluster, NoAccess

# Why a cluster's status is not known: a message, and the kind of problem.
Failure = tuple[str, Problem]


def print_overviews(
    configs: Mapping[str, ClusterConfig], seconds: float, queue: str | None, as_json: bool
) -> NoReturn:
    lookup = Lookup(seconds=seconds)

    async def every(clusters: Clusters) -> list[Overview | Failure]:
        return await asyncio.gather(*(_ask(lookup, c, queue) for c in clusters.values()))

    results = dict(zip(configs, on_clusters(configs, every), strict=True))
    if any(isinstance(result, Overview) for result in results.values()):
        # It is enough that one cluster has the queue.
        results = {
            name: result
            for name, result in results.items()
            if isinstance(result, Overview) or result[1] is not Problem.NOT_FOUND
        }
    for at, (name, result) in enumerate(results.items()):
        if as_json:
            print(json.dumps({"schema": 1, "cluster": name, **_to_json(result)}))
        elif isinstance(result, Overview):
            card = status_card(result, queue and result.queues[0][0].name, len(result.queues))
            click.echo("\n" * bool(at) + "\n".join(message_lines(card)))
        else:
            click.echo("\n" * bool(at) + printable(result[0]))
    sys.exit(int(not all(isinstance(result, Overview) for result in results.values())))


async def _ask(lookup: Lookup, cluster: Cluster, queue: str | None) -> Overview | Failure:
    try:
        return await lookup.query(cluster, partial(_overview, name=cluster.name, queue=queue))
    except NoAccess as refusal:
        first = refusal.report.findings[0]
        words = " ".join([first.summary, *(fix.text for fix in first.fixes[:1])])
        return words, refusal.report.problem or Problem.LOOKUP_FAILED


def _overview(inquiry: Inquiry, name: str, queue: str | None) -> Round[Overview | Failure]:
    if inquiry.site.scheduler is None:
        return Round((problems.no_scheduler(name).findings[0].summary, Problem.NO_SCHEDULER), ())
    step = queries.cluster_overview(inquiry, Job(None), queue)
    if step.result is None:
        said = (capture.errors.strip() for capture in inquiry.captures.values())
        why = redact(next(filter(None, said), "The scheduler did not list them.").splitlines()[0])
        return Round(
            (f"I cannot see the nodes of {name}. {why}", Problem.LOOKUP_FAILED), step.wanted
        )
    names = [each.name for each, _ in step.result.queues]
    if queue and queue.casefold() not in map(str.casefold, names):
        has = f"It has {units.listing(names, 30) or 'none'}."
        return Round((f"{name} has no queue {queue}. {has}", Problem.NOT_FOUND), step.wanted)
    return Round(step.result, step.wanted)


def _to_json(result: Overview | Failure) -> dict[str, object]:
    if not isinstance(result, Overview):
        return {"error": result[0], "error_kind": result[1]}
    return {
        "scheduler": result.scheduler,
        **asdict(result.whole),
        "queues": [
            {"name": q.name, "open": q.open, "max_walltime": q.max_walltime, **asdict(pool)}
            for q, pool in result.queues
        ],
        "down": [
            {"name": host.name, "reason": host.block_reason and redact(host.block_reason)}
            for host in result.down
        ],
        "next_downtime": result.downtime and result.downtime.begins.isoformat(),
        "not_checked": list(map(redact, result.not_checked)),
    }

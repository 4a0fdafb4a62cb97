"""Checks a job script, against a cluster where one can be told."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.engine.check import check
from diagnosis.model import Report
from diagnosis.text.units import listing
from handlers.lookups.lookup import Answer
from handlers.lookups.probing import Query
from handlers.ports.cluster import Cluster, NoAccess


async def check_on_clusters(
    inquiry: Inquiry,
    clusters: Mapping[str, Cluster],
    query: Callable[[Cluster, Query[Report]], Awaitable[Report]],
    login: Callable[[str], str | None],
    default: str | None = None,
) -> Answer:
    """The script is the inquiry's paste. `login` gives the asker's account on a cluster."""
    alone = (await asyncio.to_thread(check, inquiry)).result
    if alone.problem or not clusters:
        return Answer(alone, inquiry)
    suited = [n for n, cluster in clusters.items() if cluster.scheduler in (None, alone.scheduler)]
    # A script that was written for another scheduler than the only one here must hear that.
    names = [str(default)] if default in suited else suited or list(clusters)
    if len(names) > 1:
        why = f"name one of {listing(names, joint='or')}" if suited else "none has its scheduler"
        return Answer(_unasked(alone, f"whether the request fits a cluster ({why})"), inquiry)

    def ask(live: Inquiry) -> Round[Report]:
        return check(replace(live, paste=inquiry.paste), login(names[0]))

    try:
        return Answer(await query(clusters[names[0]], ask), inquiry)
    except NoAccess:
        why = f"whether the request fits {names[0]} (I cannot reach it)"
        return Answer(_unasked(alone, why), inquiry)


def _unasked(report: Report, what: str) -> Report:
    return replace(report, not_checked=(what,))

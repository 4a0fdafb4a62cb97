"""Asks real clusters on behalf of the command line."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import structlog

from bot.cli.bundles import write_bundle
from bot.cli.options import read_catalogue
from bot.config.clusters import ClusterConfig
from bot.config.file import Config
from bot.connector.cluster import Connector, connectors
from diagnosis.case.inquiry import Inquiry
from diagnosis.engine import bundle, problems
from handlers.lookups.choosing import find_job, look_live
from handlers.lookups.lookup import Answer, Lookup

T = TypeVar("T")
Clusters = Mapping[str, Connector]

# A cluster runs only a few commands at once, so more lookups would just wait and time out.
_AT_ONCE = 3


def on_clusters(
    configs: Mapping[str, ClusterConfig], work: Callable[[Clusters], Awaitable[T]]
) -> T:
    """Run `work` with a connector for each cluster, and then close them."""
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))

    async def run() -> T:
        async with connectors(configs) as clusters:
            return await work(clusters)

    return asyncio.run(run())


def look_up_jobs(
    words: Sequence[str], configs: Mapping[str, ClusterConfig], config: Config
) -> list[Answer]:
    lookup, turns = Lookup(read_catalogue(config), config.deadline), asyncio.Semaphore(_AT_ONCE)

    async def one(clusters: Clusters, job_id: str, versus: str | None) -> Answer:
        async with turns:
            first, *others = await find_job(lookup, clusters, job_id, versus=versus, deep=True)
        names = [answer.report.cluster or "" for answer in (first, *others)]
        return Answer(problems.ambiguous(job_id, names)) if others else first

    return on_clusters(
        configs,
        lambda clusters: asyncio.gather(*(one(clusters, *asked) for asked in _questions(words))),
    )


def look_up_pasted(pasted: Sequence[Answer], config: Config) -> list[Answer]:
    """Replace each paste's answer with a live one, if a configured cluster has its job."""
    lookup = Lookup(read_catalogue(config), config.deadline)

    async def every(clusters: Clusters) -> list[Answer]:
        return [
            await look_live(lookup, clusters, answer, deep=True) if answer.pasted else answer
            for answer in pasted
        ]

    return on_clusters(config.clusters, every)


def save_bundle(inquiry: Inquiry, folder: Path) -> Path:
    name = re.sub(r"[^\w.-]+", "_", f"{inquiry.site.name}-{inquiry.job_id or 'cluster'}")
    return write_bundle(folder / f"{name[:200]}.json", bundle.dumps(inquiry))


def _questions(words: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each job id, with the id after "vs" if there is one. Punctuation around ids is removed."""
    ids = [word if word.startswith("swift:") else word.strip("<>#,;. \t\r\n") for word in words]
    while ids:
        compared = len(ids) > 2 and ids[1] == "vs"
        yield ids[0], ids[2] if compared else None
        del ids[: 3 if compared else 1]

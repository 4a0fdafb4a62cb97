"""Runs all of the doctor's checks in order."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path

from bot.config.file import Config
from bot.connector.cluster import Connector
from bot.connector.site import facts_of
from bot.doctor import access, service
from bot.doctor.result import Result, Status, fail, ok
from bot.doctor.scheduler import Trial
from diagnosis.case.captures import why_not
from diagnosis.case.inquiry import Inquiry
from diagnosis.case.registry import scheduler_named
from diagnosis.model import Report
from handlers.lookups.choosing import candidates
from handlers.lookups.lookup import Lookup


async def examine(
    config: Config,
    clusters: Mapping[str, Connector],
    job_ids: Sequence[str],
    save: Callable[[Inquiry], Path],
) -> AsyncIterator[tuple[str, list[Result]]]:
    """Yield the results as they come, with the heading that they are printed under."""
    yield "config", [service.check_rule_packs(config), service.check_pictures(config)]
    yield "config", list(service.check_people(config))
    for job_id in job_ids:
        if isinstance(refusal := candidates(clusters, job_id), Report):
            first = refusal.findings[0]
            yield "config", [fail(f"--job: {first.summary}", first.fixes[0].text)]
    yield "chat", await service.check_chat(config)
    yield "store", [await service.check_store(config)]
    for name, cluster in clusters.items():
        results = await access.check_hops(cluster.config) if cluster.config.host else []
        if _passed(results):
            results += await _login_node(cluster)
        yield f"cluster {name}", results
        if _passed(results):
            # Only now, since the scheduler that was found decides which ids fit.
            chosen = (candidates(clusters, job_id) for job_id in job_ids)
            jobs = [each[1] for each in chosen if isinstance(each, tuple) and cluster in each[0]]
            trial = Trial(cluster, Lookup(seconds=max(config.deadline, 60)), save)
            yield f"cluster {name}", await trial.run(jobs)


async def _login_node(cluster: Connector) -> list[Result]:
    if cluster.windows:
        return []
    description = await cluster.describe()
    if not description.usable:
        remedy = "Check the account's login shell, its forced command, and the cluster's `profile`."
        return [fail(f"commands do not run: {why_not(description)}", remedy)]
    site = await cluster.site(asyncio.get_running_loop().time() + cluster.config.timeout)
    scheduler, facts = scheduler_named(site.scheduler), facts_of(description.text)
    gate = [access.check_gate(scheduler, facts["gate"])] if cluster.config.host else []
    programs = access.check_programs(scheduler, facts["program"])
    return [programs, *gate, ok(f"its time zone is {site.timezone}")]


def _passed(results: Sequence[Result]) -> bool:
    return all(result.status is not Status.FAIL for result in results)

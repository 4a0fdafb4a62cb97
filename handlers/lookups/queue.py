"""Everyone's lookups: identical ones merged, and a bounded lane for each cluster."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, Unpack

from async_lru import alru_cache

from diagnosis.case.probes import AnyProbe
from diagnosis.engine import problems
from diagnosis.model import Capture, Fix, Problem, Report, Site
from handlers.lookups.lookup import Answer, How, Lookup
from handlers.lookups.probing import Query
from handlers.lookups.turnstile import Turnstile
from handlers.ports.cluster import Cluster, NoAccess

T = TypeVar("T")
Work = Callable[[Cluster], Awaitable[T]]

# A lookup's deadline starts when it enters the lane, so a rush does not time everyone out.
LANE_WIDTH = 16
# A lookup that has waited this many seconds for a file gives its place in the lane to the next.
SLOW_FILE = 0.5


class LookupQueue:
    """Its answers are whole and shared between askers: `ClusterAccess` decides who sees what."""

    def __init__(self, lookup: Lookup, queue: int) -> None:
        self.lookup = lookup
        # Half, so that a dead cluster leaves room for other clusters and for pastes.
        self._most_waiting = max(queue // 2, 1)
        self._lanes: dict[str, Turnstile] = defaultdict(lambda: Turnstile(LANE_WIDTH))
        self._waiting: Counter[str] = Counter()
        self._shared = alru_cache(None, key=lambda what, *_: what)(self._once)

    async def job(self, cluster: Cluster, job_id: str, **how: Unpack[How]) -> Answer:
        asked = cluster.name, job_id, frozenset(pair for pair in how.items() if pair[1])
        work = partial(self.lookup.job, job_id=job_id, **how)
        return await self._shared(asked, cluster, work)

    async def deepen(self, cluster: Cluster, first: Answer) -> Answer:
        """Left out while first answers are waiting for the cluster."""
        if first.inquiry is None or first.inquiry.deep or self._lanes[cluster.name].full:
            return first
        # Those who were given one first answer hold the very same inquiry.
        return await self._shared(
            id(first.inquiry), cluster, partial(self.lookup.deepen, first=first)
        )

    async def query(self, cluster: Cluster, ask: Query[T]) -> T:
        """Raises `NoAccess`."""
        return await self._in_lane(cluster, partial(self.lookup.query, ask=ask))

    async def close(self) -> None:
        """End the lookups that nobody waits for any more."""
        await self._shared.cache_close()

    @property
    def under_way(self) -> int:
        return self._waiting.total()

    async def _once(self, what: Hashable, cluster: Cluster, work: Work[Answer]) -> Answer:
        try:
            answer = await self._in_lane(cluster, work)
        except NoAccess as refusal:
            answer = Answer(refusal.report)
        self._shared.cache_invalidate(what)
        return answer

    async def _in_lane(self, cluster: Cluster, work: Work[T]) -> T:
        if self._waiting[cluster.name] >= self._most_waiting:
            raise NoAccess(_overrun(cluster.name))
        self._waiting[cluster.name] += 1
        try:
            async with self._lanes[cluster.name].place() as leave:
                return await work(_InLane(cluster, leave))
        finally:
            self._waiting[cluster.name] -= 1


class _InLane:
    """A cluster for one lookup, which leaves the lane when a file system keeps it waiting."""

    def __init__(self, cluster: Cluster, leave: Callable[[], None]) -> None:
        self.name, self.scheduler = cluster.name, cluster.scheduler
        self._cluster, self._leave = cluster, leave

    async def site(self, deadline: float) -> Site:
        return await self._cluster.site(deadline)

    async def run(self, probes: Sequence[AnyProbe], deadline: float) -> dict[str, Capture]:
        if not all(probe.path for probe in probes):
            return await self._cluster.run(probes, deadline)
        timer = asyncio.get_running_loop().call_later(SLOW_FILE, self._leave)
        try:
            return await self._cluster.run(probes, deadline)
        finally:
            timer.cancel()


def _overrun(cluster: str) -> Report:
    report = problems.problem_report(
        Problem.LOOKUP_FAILED,
        f"Too many questions are waiting for {cluster}, so I could not take yours.",
        Fix("Ask again in a few minutes. Meanwhile I can read a log or output that you paste."),
    )
    return replace(report, cluster=cluster)

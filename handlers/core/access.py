"""Looks up jobs for one person. It hides what they may not see, and records the commands."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar, Unpack

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.engine import queries
from diagnosis.model import Job, Problem
from diagnosis.report.privacy import without_private
from handlers.core.app import App
from handlers.core.people import Viewer
from handlers.core.visibility import may_see_record, not_yours
from handlers.lookups.lookup import Answer, How
from handlers.lookups.probing import Query
from handlers.ports.cluster import Cluster, NoAccess

T = TypeVar("T")


@dataclass
class Trail:
    """What happened while an event was handled. It becomes an entry in the audit log."""

    action: str = "ask"
    subjects: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    disclosed: list[str] = field(default_factory=list)
    # The owner of the job that was asked about.
    account: str = ""
    refused: bool = False


@dataclass(frozen=True)
class ClusterAccess:
    app: App
    viewer: Viewer
    trail: Trail

    @property
    def clusters(self) -> Mapping[str, Cluster]:
        return {} if self.viewer.barred else self.app.clusters

    async def job(self, cluster: Cluster, job_id: str, **how: Unpack[How]) -> Answer:
        # A comparison shows parts of the other job, so the viewer must be allowed to see that too.
        other = await self.job(cluster, versus) if (versus := how.get("versus")) else None
        if other and other.report.problem:
            return other
        self.trail.subjects.append(f"{cluster.name}:{job_id}")
        answer = await self.app.lookups.job(cluster, job_id, **how)
        report = answer.report
        self.trail.commands += without_private(report).commands
        self.trail.account = _owner(answer) or self.trail.account
        hidden = not may_see_record(self.viewer, report, self.app.settings)
        if hidden and report.problem in (None, Problem.NOT_FOUND):
            self.trail.refused = True
            return not_yours(cluster.name, job_id)
        if other and _owner(other) != _owner(answer):
            return replace(answer, report=replace(report, notes=without_private(report).notes))
        return answer

    async def deepen(self, first: Answer) -> Answer:
        """Run the slower lookups. Returns `first` if they do not apply or fail."""
        cluster = self.clusters.get(first.report.cluster or "")
        if cluster is None or first.pasted or first.report.problem or self.app.draining:
            return first
        deeper = await self.app.lookups.deepen(cluster, first)
        self.trail.commands += without_private(deeper.report).commands
        if deeper.report.problem:
            return first
        unchecked = dict.fromkeys(first.report.not_checked + deeper.report.not_checked)
        return replace(deeper, report=replace(deeper.report, not_checked=tuple(unchecked)))

    async def own_jobs(self, cluster: Cluster) -> Sequence[Job]:
        """The viewer's recent jobs. It is empty if they cannot be listed."""
        account = self.viewer.account(cluster.name)
        return (await self.jobs_of(cluster, account) or ()) if account else ()

    async def jobs_of(self, cluster: Cluster, account: str) -> Sequence[Job] | None:
        """None if the cluster did not answer."""
        ask = partial(queries.jobs_of_user, user=account)
        return await self.try_query(cluster, f"user {account}", ask)

    async def ask_each(
        self, clusters: Collection[str], about: str, ask: Callable[[str], Query[T | None]]
    ) -> dict[str, T]:
        """The result from each cluster that answered, by the cluster's name."""
        asked = (self.try_query(self.clusters[name], about, ask(name)) for name in clusters)
        results = zip(clusters, await asyncio.gather(*asked), strict=True)
        return {name: result for name, result in results if result is not None}

    async def try_query(self, cluster: Cluster, about: str, ask: Query[T]) -> T | None:
        """As `query`, but None if the cluster cannot be asked."""
        try:
            return await self.query(cluster, about, ask)
        except NoAccess:
            return None

    async def query(self, cluster: Cluster, about: str, ask: Query[T]) -> T:
        """Run a query on the cluster; `about` names it in the audit log. Raises `NoAccess`."""

        def audited(inquiry: Inquiry) -> Round[T]:
            self.trail.commands += inquiry.captures
            return ask(inquiry)

        self.trail.subjects.append(f"{cluster.name}:{about}")
        return await self.app.lookups.query(cluster, audited)


def _owner(answer: Answer) -> str | None:
    return answer.report.job.owner if answer.report.job else None

"""Runs the core's rounds against a cluster until it wants nothing more."""

import asyncio
import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import TypedDict, TypeVar, Unpack

import structlog
from cachetools import LRUCache

from diagnosis.case.inquiry import Inquiry
from diagnosis.catalogue.index import Catalogue
from diagnosis.catalogue.packs import catalogue_with
from diagnosis.engine import problems
from diagnosis.engine.paste import GZIP, Refused, read_paste
from diagnosis.engine.rounds import diagnose, site_for
from diagnosis.model import Fix, Line, Problem, Report, Site
from handlers.lookups.computing import TooHeavy, in_process, in_thread
from handlers.lookups.probing import Query, probe_until_done
from handlers.ports.cluster import Cluster, NoAccess

log = structlog.get_logger()

T = TypeVar("T")

SWIFT_PREFIX = "swift:"
# Input of more bytes, or that takes more seconds, goes to a process of its own.
LARGE = 128 * 1024
QUICK = 1.0

# The name and the text of each of the site's rule packs.
Packs = tuple[tuple[str, str], ...]

_TOO_HEAVY = "it needs more time or memory than I can give to one question"
_SEND_LESS = "Send only the part about one job, or the end of the log: `tail -n 200 FILE`."


class How(TypedDict, total=False):
    """How a job is asked about. These are fields of its `Inquiry`."""

    paste: tuple[Line, ...]
    versus: str | None
    deep: bool


@dataclass(frozen=True)
class Answer:
    report: Report
    # What it was made from, for a bundle. None when the cluster could not be asked at all.
    inquiry: Inquiry | None = None

    @property
    def cause(self) -> str:
        return self.report.findings[0].cause

    @property
    def summary(self) -> str:
        return self.report.findings[0].summary

    @property
    def job_id(self) -> str:
        """The id with which it can be looked up again. It is empty if no cluster was asked."""
        if not (self.inquiry and self.inquiry.job_id):
            return ""
        return (
            SWIFT_PREFIX if self.inquiry.site.scheduler == "swift" else ""
        ) + self.inquiry.job_id

    @property
    def pasted(self) -> bool:
        """Whether it was made from the asker's text alone, with nothing from a cluster."""
        return self.inquiry is not None and not self.inquiry.live


@dataclass(frozen=True)
class Lookup:
    """Asks clusters, with one catalogue, one clock and one allowance of time for each question."""

    catalogue: Catalogue | None = None
    seconds: float = 25
    clock: Callable[[], datetime] = field(default=lambda: datetime.now(UTC))
    # The clusters as configured, whose settings also hold for a paste.
    sites: tuple[Site, ...] = ()
    # What `catalogue` was made from, for worker processes to make their own.
    packs: Packs = ()
    # By cluster and job id, for when the scheduler has forgotten where a job's logs are.
    seen_logs: LRUCache[str, tuple[str, ...]] = field(default_factory=lambda: LRUCache(20_000))

    async def job(self, cluster: Cluster, job_id: str, **how: Unpack[How]) -> Answer:
        """The answer for a job id, or for "swift:PATH"."""
        deadline = self._deadline()
        try:
            site = await cluster.site(deadline)
        except NoAccess as refusal:
            return Answer(replace(refusal.report, cluster=cluster.name))
        if job_id.startswith(SWIFT_PREFIX):
            job_id = job_id.removeprefix(SWIFT_PREFIX)
            site = replace(site, scheduler="swift", options={"batch": site.scheduler})
        if site.scheduler is None:
            return Answer(problems.no_scheduler(cluster.name))
        inquiry = Inquiry(self.clock(), site, True, job_id, **how)
        key = f"{cluster.name} {job_id}"
        inquiry = replace(inquiry, seen_logs=self.seen_logs.get(key) or ())
        answer = await self._answer(cluster, inquiry, deadline)
        if answer.report.job and answer.report.job.log_paths:
            self.seen_logs[key] = answer.report.job.log_paths
        return answer

    async def deepen(self, cluster: Cluster, first: Answer) -> Answer:
        """The same answer with the lookups that were not allowed to delay it."""
        if first.inquiry is None or not first.inquiry.live or first.report.problem:
            return first
        inquiry = replace(first.inquiry, deep=True)
        return await self._answer(cluster, inquiry, self._deadline())

    async def read(self, data: bytes, source: str) -> tuple[Line, ...]:
        """The lines of a paste or a file. Raises `Refused`."""
        large = len(data) > LARGE or data.startswith(GZIP)
        try:
            return await self._compute(partial(read_paste, io.BytesIO(data), source), large)
        except TooHeavy:
            raise Refused(_TOO_HEAVY, _SEND_LESS) from None

    async def paste(self, lines: tuple[Line, ...]) -> Answer:
        """The answer from pasted text alone."""
        large = sum(len(line.text) + 1 for line in lines) > LARGE
        inquiry = Inquiry(self.clock(), paste=lines)
        try:
            report, site = await self._compute(partial(_from_paste, inquiry, self.sites), large)
        except TooHeavy:
            log.warning("too heavy", lines=len(lines))
            return Answer(problems.unreadable("your text", _TOO_HEAVY, _SEND_LESS))
        return Answer(_with_faults_logged(report), replace(inquiry, site=site))

    async def query(self, cluster: Cluster, ask: Query[T]) -> T:
        """One of `diagnosis.queries`. Raises `NoAccess`."""
        deadline = self._deadline()
        inquiry = Inquiry(self.clock(), await cluster.site(deadline), live=True)
        try:
            return (await probe_until_done(cluster, inquiry, ask, deadline))[0]
        except TooHeavy:
            raise NoAccess(_too_much_output(cluster.name)) from None

    async def _answer(self, cluster: Cluster, inquiry: Inquiry, deadline: float) -> Answer:
        ask = partial(diagnose, catalogue=self.catalogue)
        try:
            report, inquiry = await probe_until_done(cluster, inquiry, ask, deadline)
        except TooHeavy:
            return Answer(_too_much_output(cluster.name))
        return Answer(_with_faults_logged(report), inquiry)

    async def _compute(self, work: Callable[[Catalogue | None], T], large: bool) -> T:
        if not large:
            with suppress(TooHeavy):
                return await in_thread(partial(work, self.catalogue), QUICK)
        return await in_process(partial(_with_packs, work, self.packs), self.seconds)

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + self.seconds


@lru_cache(1)
def catalogue_of(packs: Packs) -> Catalogue:
    """Raises `RuleError`."""
    return catalogue_with(dict(packs))


def _with_packs(work: Callable[[Catalogue], T], packs: Packs) -> T:
    return work(catalogue_of(packs))


def _from_paste(
    inquiry: Inquiry, sites: tuple[Site, ...], catalogue: Catalogue | None
) -> tuple[Report, Site]:
    site = site_for(inquiry.paste, sites, catalogue)
    return diagnose(replace(inquiry, site=site), catalogue).result, site


def _with_faults_logged(report: Report) -> Report:
    for fault in report.faults:
        log.error("rule crashed", what=fault.what, traceback=fault.traceback)
    return report


def _too_much_output(cluster: str) -> Report:
    log.warning("too heavy", cluster=cluster)
    report = problems.problem_report(
        Problem.LOOKUP_FAILED,
        f"I gave up, because reading the output of {cluster} took too long.",
        Fix("Ask about a single job or array task, or paste the end of its log."),
    )
    return replace(report, cluster=cluster)

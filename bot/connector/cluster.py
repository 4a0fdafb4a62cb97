"""One cluster, as the handlers see it: probes in, captures out, and gentle on the scheduler."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from operator import attrgetter

import structlog
from async_lru import alru_cache

from bot.config.clusters import ClusterConfig
from bot.connector import wire
from bot.connector.breaker import Breaker
from bot.connector.file_systems import Lane, file_system
from bot.connector.local import LocalRunner
from bot.connector.runner import NoConnection, Runner
from bot.connector.site import describe_site, facts_of, programs_to_seek
from diagnosis.case.probes import MAX_LOG, AnyProbe, LogProbe, Probe
from diagnosis.case.registry import scheduler_named
from diagnosis.engine import problems
from diagnosis.model import Capture, Outcome, Site
from handlers.ports.cluster import NoAccess

log = structlog.get_logger()

_SITE_KEPT = 600
_FRAME_ALLOWANCE = 256 * 1024

# Told of each command that was really sent: cluster, probe name, outcome, seconds.
ProbeListener = Callable[[str, str, Outcome, float], None]


class Connector:
    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        runner: Runner | None = None,
        observer: ProbeListener | None = None,
    ) -> None:
        self.name = name
        self.scheduler: str | None = config.scheduler
        self.config = config
        # Only the config can say so: a scheduler on Windows is never detected.
        self.windows = scheduler_named(config.scheduler).windows
        self.runner = runner or _runner_for(config, self.windows)
        self._observer = observer
        self._channels = asyncio.Semaphore(config.max_commands)
        self._described = alru_cache(1, ttl=_SITE_KEPT)(self.describe)
        self._fetched = alru_cache(None, ttl=config.cache_seconds, key=attrgetter("key"))(
            self._fetch
        )
        self._mounts: set[str] = set()
        # Under half of the channels, so that two hung file systems still leave one free.
        self._lanes: dict[str, Lane] = defaultdict(
            lambda: Lane((config.max_commands - 1) // 2 or 1)
        )
        # One for each program and file system: Slurm's database answers while its controller hangs.
        self._breakers: dict[str, Breaker] = defaultdict(lambda: Breaker(config.pause_seconds))

    async def site(self, deadline: float) -> Site:
        site = self.config.site(self.name)
        if self.windows:
            return site
        try:
            async with asyncio.timeout_at(deadline):
                capture = await self._described()
        except TimeoutError:
            capture = Capture("site", outcome=Outcome.TIMED_OUT)
        if not capture.usable:
            self._described.cache_clear()
            raise NoAccess(problems.no_connection(capture, self.name))
        site = describe_site(site, capture.text)
        self.scheduler = site.scheduler
        return site

    async def describe(self) -> Capture:
        """The login node's time zone and which schedulers' commands it has."""
        request = wire.site_request(programs_to_seek(), self.config.profile)
        async with self._channels:
            capture = await self._send("site", "site", "site", request, self.config.timeout, 65536)
        self._mounts = set(facts_of(capture.text)["mount"])
        return capture

    async def run(self, probes: Sequence[AnyProbe], deadline: float) -> dict[str, Capture]:
        captures = await asyncio.gather(*(self._by_deadline(probe, deadline) for probe in probes))
        return {probe.key: capture for probe, capture in zip(probes, captures, strict=True)}

    async def close(self) -> None:
        await self._described.cache_close()
        await self._fetched.cache_close()
        await self.runner.close()

    async def _by_deadline(self, probe: AnyProbe, deadline: float) -> Capture:
        if asyncio.get_running_loop().time() >= deadline:
            return _late(probe)
        try:
            async with asyncio.timeout_at(deadline):
                # It goes on after the deadline, for the breaker and for the next to ask.
                return await asyncio.shield(self._fetched(probe))
        except TimeoutError:
            return _late(probe)

    async def _fetch(self, probe: AnyProbe) -> Capture:
        """Runs once however many ask. Only what is the same for every job is kept afterwards."""
        capture = await self._in_turn(probe)
        if not (isinstance(probe, Probe) and probe.spec.cluster_wide and capture.usable):
            self._fetched.cache_invalidate(probe)
        return capture

    async def _in_turn(self, probe: AnyProbe) -> Capture:
        disk = file_system(probe.path, self._mounts) if probe.path and not self.windows else ""
        breaker = self._breakers[disk or probe.key.partition(" ")[0]]
        try:
            async with self._lanes[disk].place(self._channels) if disk else self._channels:
                if not breaker.allows():
                    return _late(probe)
                if isinstance(probe, LogProbe):
                    capture = await self._read_log(probe)
                else:
                    capture = await self._run_command(probe)
        except TimeoutError:
            return _late(probe)
        if disk or not (isinstance(probe, Probe) and probe.spec.timeout):
            breaker.record(timed_out=capture.outcome is Outcome.TIMED_OUT)
        return capture

    async def _run_command(self, probe: Probe) -> Capture:
        spec, config = probe.spec, self.config
        timeout = max(spec.timeout or 0, config.timeout)
        if self.windows:
            program, *arguments = probe.argv
            request = wire.RemoteCommand((config.programs.get(program, program), *arguments))
        else:
            request = wire.probe_request(probe, config.profile, timeout if config.host else 0)
        capture = await self._send(
            spec.name, spec.command, probe.key, request, timeout, config.max_output
        )
        said = capture.errors + capture.text
        if capture.outcome is Outcome.FAILED and spec.nothing and spec.nothing.search(said):
            capture = Capture(capture.source)
        return replace(capture, private=spec.private)

    async def _read_log(self, probe: LogProbe) -> Capture:
        if not probe.path.startswith("/") or {"\n", "\0"} & {*probe.path, *probe.owner}:
            return Capture(
                probe.path, "", Outcome.DENIED, None, "its path is not a plain one", True
            )
        timeout, logged = self.config.timeout, f"log {probe.job} {probe.stream}"
        limit = (2 * MAX_LOG if probe.names else probe.size) + _FRAME_ALLOWANCE
        request = wire.probe_request(probe, None, timeout if self.config.host else 0)
        capture = await self._send("log", logged, probe.key, request, timeout, limit)
        return wire.log_capture(probe, capture)

    async def _send(
        self,
        name: str,
        logged: str,
        source: str,
        request: wire.RemoteCommand,
        timeout: float,
        limit: int,
    ) -> Capture:
        """`logged` has no arguments filled in, since a path may come from a private log."""
        began = time.monotonic()
        try:
            output = await self.runner.execute(request.argv, request.stdin, timeout, limit)
            capture = (wire.unframed if self.windows else wire.unframe)(source, output)
        except NoConnection as error:
            capture = Capture(source, "", error.outcome, None, str(error))
        seconds = time.monotonic() - began
        outcome = capture.outcome
        log.info(
            "probe", cluster=self.name, command=logged, outcome=outcome, seconds=round(seconds, 3)
        )
        if self._observer:
            self._observer(self.name, name, outcome, seconds)
        return capture


@asynccontextmanager
async def connectors(
    configs: Mapping[str, ClusterConfig], observer: ProbeListener | None = None
) -> AsyncIterator[dict[str, Connector]]:
    clusters = {name: Connector(name, c, observer=observer) for name, c in configs.items()}
    try:
        yield clusters
    finally:
        await asyncio.gather(*(cluster.close() for cluster in clusters.values()))


def _late(probe: AnyProbe) -> Capture:
    if isinstance(probe, LogProbe):
        return Capture(probe.path, outcome=Outcome.TIMED_OUT, status=None, private=True)
    return Capture(probe.key, outcome=Outcome.TIMED_OUT, status=None, private=probe.spec.private)


def _runner_for(config: ClusterConfig, windows: bool) -> Runner:
    if config.host is None:
        return LocalRunner()
    from bot.ssh.runner import SshRunner  # asyncssh is slow to import

    return SshRunner(config, windows)

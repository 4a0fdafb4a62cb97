"""Runs the bot on real clusters and platforms, until SIGTERM or Ctrl-C."""

import asyncio
import signal
from collections.abc import Mapping
from contextlib import AsyncExitStack

import structlog

from bot.assembly import build_bot
from bot.config.clusters import ClusterConfig
from bot.config.file import Config
from bot.connector.cluster import Connector, connectors
from bot.service.logs import configure_logs
from bot.service.metrics import Metrics
from bot.service.platforms import adapter_for, settings_from_environment
from bot.service.running import running
from handlers.ports.cluster import NoAccess

log = structlog.get_logger()

_SIGNALS = signal.SIGTERM, signal.SIGINT


async def serve(
    config: Config,
    configs: Mapping[str, ClusterConfig],
    logs: str | None,
    address: tuple[str, int],
    log_level: str,
) -> None:
    platforms, metrics = settings_from_environment(), Metrics()
    configure_logs(log_level, [s for each in platforms for s in each.secrets()], metrics.error)
    async with AsyncExitStack() as stack:
        clusters = await stack.enter_async_context(connectors(configs, metrics.probe))
        for connector in clusters.values():
            stack.callback(asyncio.create_task(_warm_up(connector, config.deadline)).cancel)
        bot = build_bot(config, clusters, logs=logs, observer=metrics)
        adapters = [adapter_for(settings) for settings in platforms]
        port = await stack.enter_async_context(running(bot, adapters, metrics, address))
        names = [adapter.chat.platform for adapter in adapters]
        await _until_told_to_stop(platforms=names, clusters=list(clusters), port=port)
    log.info("service.stopped")


async def _warm_up(connector: Connector, seconds: float) -> None:
    """Connect at start, so that the first answer is fast and a mistake is logged at once."""
    try:
        await connector.site(asyncio.get_running_loop().time() + seconds)
    except NoAccess as refusal:
        finding = refusal.report.findings[0]
        log.warning("cluster.no_access", cluster=connector.name, why=finding.detail)


async def _until_told_to_stop(**facts: object) -> None:
    loop, told = asyncio.get_running_loop(), asyncio.Event()
    for number in _SIGNALS:
        loop.add_signal_handler(number, told.set)
    log.info("service.started", **facts)
    await told.wait()
    # A second signal ends the process at once.
    for number in _SIGNALS:
        loop.remove_signal_handler(number)
        signal.signal(number, signal.SIG_DFL)
    log.info("service.stopping")

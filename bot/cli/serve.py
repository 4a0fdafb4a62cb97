"""`whyjob serve`."""

from pathlib import Path

import click

from bot.cli.options import (
    chosen_clusters,
    config_option,
    fail,
    read_config,
    ssh_option,
    usage_error,
)


@click.command()
@ssh_option
@click.option(
    "--logs",
    type=click.Choice(["owner", "everyone", "never"]),
    help="Who is shown lines from a job's log. By default, its owner.",
)
@config_option
@click.option(
    "--listen",
    default="127.0.0.1:8750",
    show_default=True,
    envvar="WHYJOB_LISTEN",
    metavar="HOST:PORT",
    help="Where to listen for health checks, metrics and chat requests.",
)
@click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    envvar="WHYJOB_LOG_LEVEL",
    help="How much whyjob writes to its own log.",
)
def serve(
    ssh: str | None, logs: str | None, config: Path | None, listen: str, log_level: str
) -> None:
    """Answer questions on Slack, Mattermost or both. Their tokens come from the environment."""
    settings = read_config(config)
    clusters, address = chosen_clusters(settings, ssh), _address(listen)

    import asyncio

    from bot.config.file import ConfigError
    from bot.service import serve as service
    from bot.service.running import CannotListen
    from diagnosis.text.redact import redact
    from handlers.ports.chat import ChatError

    try:
        asyncio.run(service.serve(settings, clusters, logs, address, log_level))
    except ConfigError as error:
        usage_error(str(error))
    except (CannotListen, ChatError) as error:
        fail(redact(str(error)))


def _address(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    if not (port.isdecimal() and int(port) < 65536):
        usage_error(
            f"--listen: {listen!r} is not an address; write HOST:PORT, such as 0.0.0.0:8750"
        )
    return host.strip("[]") or "127.0.0.1", int(port)

"""`whyjob status`."""

from pathlib import Path

import click

from bot.cli.options import chosen_clusters, cluster_options, read_config


@click.command()
@click.argument("queue", required=False)
@cluster_options
def status(
    queue: str | None, cluster: str | None, ssh: str | None, as_json: bool, config: Path | None
) -> None:
    """Show what is free, what waits and what is down.

    With a QUEUE, it shows that queue alone, with its limits.
    """
    from bot.cli.overviews import print_overviews

    settings = read_config(config)
    print_overviews(chosen_clusters(settings, ssh, cluster), settings.deadline, queue, as_json)

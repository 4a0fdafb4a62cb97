"""`whyjob doctor`."""

import sys
from pathlib import Path

import click

from bot.cli.options import PATH, chosen_clusters, config_option, read_config, ssh_option

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@ssh_option
@config_option
@click.option(
    "--job",
    multiple=True,
    metavar="[CLUSTER:]ID",
    help="A job of another user, to test what the bot can see. Can be given more than once.",
)
@click.option(
    "--save",
    type=PATH,
    default=".",
    metavar="DIR",
    help="Where to save scheduler output that whyjob cannot parse. By default, this folder.",
)
def doctor(ssh: str | None, config: Path | None, job: tuple[str, ...], save: Path) -> None:
    """Check the config, the chat platforms, the store and each cluster."""
    from functools import partial

    from bot.cli.live import Clusters, on_clusters, save_bundle
    from bot.doctor.checks import examine
    from diagnosis.report.display import printable
    from diagnosis.text.redact import redact

    settings = read_config(config)

    async def failures(clusters: Clusters) -> int:
        count, heading = 0, ""
        async for part, results in examine(
            settings, clusters, job, partial(save_bundle, folder=save)
        ):
            if part != heading:
                click.secho(heading := part, bold=True)
            for result in results:
                mark = click.style(f"{result.status:<4}", fg=_COLOURS[result.status])
                remedy = f"\n        {result.remedy}" if result.remedy else ""
                click.echo(f"  {mark}  {printable(redact(result.what + remedy))}")
                count += result.status == "fail"
        return count

    failed = on_clusters(chosen_clusters(settings, ssh), failures)
    click.echo(f"\n{failed} failed." if failed else "\nNothing failed.")
    sys.exit(int(failed > 0))

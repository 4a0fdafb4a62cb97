"""`whyjob check`."""

from pathlib import Path

import click

from bot.cli.options import chosen_clusters, cluster_options, read_config


@click.command()
@click.argument(
    "scripts", nargs=-1, required=True, metavar="SCRIPT...", type=click.Path(readable=False)
)
@cluster_options
def check(
    scripts: tuple[str, ...],
    cluster: str | None,
    ssh: str | None,
    as_json: bool,
    config: Path | None,
) -> None:
    """Find mistakes in job scripts, without submitting them.

    With a cluster, it also says whether each job could start there. A SCRIPT of - is standard
    input. The exit status is 1 if there is a mistake.
    """
    from bot.cli.scripts import check_scripts
    from bot.cli.terminal import print_reports

    settings = read_config(config)
    here = not (ssh or settings.clusters)
    reports = check_scripts(
        scripts, chosen_clusters(settings, ssh, cluster), settings.deadline, here
    )
    families = {report.findings[0].cause.partition(".")[0] for report in reports}
    print_reports(reports, as_json, failed=bool(families & {"request", "file"}))

"""`whyjob job`."""

from pathlib import Path

import click

from bot.cli.options import PATH, chosen_clusters, cluster_options, read_config


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@cluster_options
@click.option("--save", type=PATH, metavar="DIR", help="Save a bundle of each answer here.")
def job(
    ids: tuple[str, ...],
    cluster: str | None,
    ssh: str | None,
    as_json: bool,
    config: Path | None,
    save: Path | None,
) -> None:
    """Look up jobs on a cluster and explain them.

    An ID may also be CLUSTER:ID, "ID vs ID" or swift:PATH.
    """
    from bot.cli.live import look_up_jobs, save_bundle
    from bot.cli.terminal import print_reports

    settings = read_config(config)
    answers = look_up_jobs(ids, chosen_clusters(settings, ssh, cluster), settings)
    for answer in answers:
        if save and answer.inquiry:
            save_bundle(answer.inquiry, save)
    print_reports((answer.report for answer in answers), as_json)

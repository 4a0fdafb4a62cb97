"""The options that several commands share, and the code that reads them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

if TYPE_CHECKING:
    from bot.config.clusters import ClusterConfig
    from bot.config.file import Config
    from diagnosis.catalogue.index import Catalogue


PATH = click.Path(path_type=Path, readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
config_option = click.option(
    "--config",
    type=PATH,
    envvar="WHYJOB_CONFIG",
    metavar="FILE",
    help="The config file (or set WHYJOB_CONFIG).",
)
ssh_option = click.option(
    "--ssh", metavar="HOST", help="A login node, reached as `ssh HOST` would."
)


def cluster_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of each command that asks a cluster."""
    cluster = click.option("--cluster", metavar="NAME", help="A cluster's name from the config.")
    return cluster(ssh_option(json_option(config_option(command))))


def fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"whyjob: {message}", err=True)
    sys.exit(status)


def usage_error(message: str) -> NoReturn:
    fail(message, 2)


def read_config(path: Path | None) -> Config:
    from bot.config.file import ConfigError, load_config

    try:
        return load_config(path)
    except ConfigError as error:
        usage_error(str(error))


def read_catalogue(config: Config) -> Catalogue:
    from bot.packs import load_catalogue
    from diagnosis.catalogue.index import RuleError

    try:
        return load_catalogue(config.rule_packs)
    except RuleError as error:
        usage_error(f"rule_packs: {error}")


def chosen_clusters(
    config: Config, ssh: str | None, name: str | None = None
) -> dict[str, ClusterConfig]:
    """The cluster of `--ssh` or `--cluster`, else those of the config, else this machine."""
    from bot.config.clusters import ClusterConfig

    if ssh and name:
        usage_error("give --cluster or --ssh, not both")
    if ssh:
        try:
            return {ssh.rpartition("@")[2]: ClusterConfig(host=ssh)}
        except ValueError:
            usage_error(f"--ssh: {ssh!r} is not a host; write [USER@]HOST[:PORT]")
    if not name:
        return dict(config.clusters) or {"local": ClusterConfig()}
    if name not in config.clusters:
        usage_error(
            f"no cluster {name!r} in the config; it has: {', '.join(config.clusters) or 'none'}"
        )
    return {name: config.clusters[name]}

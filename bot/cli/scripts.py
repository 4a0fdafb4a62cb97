"""Checks job scripts, against a cluster if there is one."""

import getpass
import shutil
from collections.abc import Mapping, Sequence

from bot.cli.live import Clusters, on_clusters
from bot.cli.pastes import opened, unreadable
from bot.config.clusters import ClusterConfig
from diagnosis.case.inquiry import Inquiry
from diagnosis.case.registry import scheduler_named
from diagnosis.engine.check import script_in
from diagnosis.engine.paste import Refused, read_paste
from diagnosis.model import Line, Report
from handlers.lookups.lookup import Lookup
from handlers.lookups.scripts import check_on_clusters


def check_scripts(
    names: Sequence[str], configs: Mapping[str, ClusterConfig], seconds: float, here: bool
) -> list[Report]:
    """`here` says that no cluster was named, so this machine may have no scheduler."""
    lookup = Lookup(seconds=seconds)
    # Only a local cluster has the user's own account. Over SSH the account may be the bot's.
    users = {name: getpass.getuser() for name, config in configs.items() if config.host is None}

    async def one(name: str, clusters: Clusters) -> Report:
        try:
            with opened(name) as stream:
                lines = read_paste(stream, "paste" if name == "-" else name)
        except Refused as refusal:
            return unreadable(name, refusal)
        asked = {} if here and not _installed(lines) else clusters
        inquiry = Inquiry(lookup.clock(), paste=lines)
        return (await check_on_clusters(inquiry, asked, lookup.query, users.get)).report

    async def every(clusters: Clusters) -> list[Report]:
        return [await one(name, clusters) for name in names]

    return on_clusters(configs, every)


def _installed(lines: tuple[Line, ...]) -> bool:
    """Whether this machine has the commands of the scheduler that the script is for."""
    script = script_in(lines)
    return script is not None and all(
        map(shutil.which, scheduler_named(script.dialect.name).programs)
    )

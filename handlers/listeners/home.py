"""Slack's Home tab for the bot: the person's jobs, and the cluster's status."""

from dataclasses import replace

from handlers.asking import cluster, listing
from handlers.core.cards import prose
from handlers.core.context import Context
from handlers.ports.chat import HasHome
from handlers.ports.message import compose

_HOW = prose("Ask me with `/whyjob ID`, or see `/whyjob help`.")


async def on_opened(context: Context) -> None:
    context.trail.action = "home"
    if not isinstance(chat := context.chat, HasHome):
        return
    if context.access.clusters:
        page = await cluster.status_with_jobs(context)
        unknown = None if context.viewer.accounts else listing.NO_ACCOUNT
        footer = f"As of {context.app.now():%a %H:%M} UTC. Open this page again to update it."
        page = replace(page.adding(unknown, _HOW), footer=footer)
    else:
        page = compose("Send me an error or a log, and I will tell you what it means.", _HOW)
    await chat.show_home(context.reply.place, context.viewer.id, page)
    context.reply.said_something = True

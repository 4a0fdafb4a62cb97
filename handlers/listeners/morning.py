"""`/whyjob morning`: everything that needs on-call's attention, in one message."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from diagnosis.model import Blocker, Host
from diagnosis.report.finish import shorten
from diagnosis.text import units
from diagnosis.text.redact import redact
from handlers.asking.cluster import hosts_of
from handlers.core.cards import and_more, not_checked, section
from handlers.core.context import Context
from handlers.core.people import split_user
from handlers.oncall import duty, handovers, known_trouble
from handlers.ports.chat import ChatError
from handlers.ports.message import Anchor, Block, Part, Span, paragraph
from handlers.store.records import SupportPost

# Far enough back for a Monday after a long weekend.
_LOOKING_BACK = timedelta(days=4)
_MOST_THREADS_READ = 40
_MOST_ROWS = 6


async def command(context: Context, _: str) -> None:
    async with context.reply.working(publicly=False):
        opened = await known_trouble.open_handovers(context.app)
        (hosts, unchecked), (posts, unread) = await asyncio.gather(
            hosts_of(context, context.access.clusters, "nodes"), _unanswered(context)
        )
        incidents = [handover for handover in opened if handover.incident]
        others = [handover for handover in opened if not handover.incident]
        incident_rows, incident_buttons = await handovers.rows(context, incidents, _MOST_ROWS)
        other_rows, other_buttons = await handovers.rows(context, others, _MOST_ROWS)
        down = [(name, host) for name, host in hosts if host.block is Blocker.DOWN]
        unchecked += [units.count(unread, "support thread")] if unread else []
        blocks = (
            *section("Incidents", *incident_rows),
            *section("Hand-overs", *other_rows),
            *section("Support posts that nobody has answered", *_cut(posts)),
            *section("Nodes that are drained or down", *_cut(_by_reason(down))),
            not_checked(unchecked),
        )
        counts = [
            units.count(len(incidents), "incident"),
            units.count(len(others), "hand-over"),
            units.count(len(posts), "unanswered post"),
            f"{units.count(len(down), 'node')} out of service",
        ]
        buttons = (*incident_buttons, *other_buttons)
        await context.tell(f"{units.listing(counts)}.", *blocks, buttons=buttons)


async def _unanswered(context: Context) -> tuple[list[Block], int]:
    """A row for each unanswered post, oldest first, and how many threads were not read."""
    app = context.app
    asked = await app.store.find(SupportPost, app.now() - _LOOKING_BACK)
    rows, unread = [], max(len(asked) - _MOST_THREADS_READ, 0)
    for question in asked[unread:]:
        chat = app.chats.get(split_user(question.user)[0])
        try:
            posts = await chat.thread(question.place) if chat else ()
        except ChatError:
            posts = ()
        if not (chat and posts):
            unread += 1
        elif any(post.author != posts[0].author for post in posts):
            await app.store.remove(question)
        else:
            words = shorten(" ".join(redact(posts[0].text).split()), 80) or "a file"
            link: list[Span] = []
            with suppress(ChatError):
                link = [" ", Anchor("Thread", await chat.link(question.place, question.post))]
            asker = duty.person(context.chat, question.user)
            rows.append(paragraph(f"{question.at:%a %H:%M} UTC, ", asker, ": ", words, *link))
    return list(rows), unread


def _by_reason(down: Sequence[tuple[str, Host]]) -> list[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for cluster, host in down:
        reason = shorten(host.block_reason or "no reason given", 80)
        groups.setdefault((cluster, reason), []).append(host.name)
    return [
        f"{units.listing(names)} on {cluster}: {reason}"
        for (cluster, reason), names in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def _cut(rows: Sequence[Part]) -> list[Part]:
    return [*rows[:_MOST_ROWS], and_more(rows, _MOST_ROWS)]

"""The event being handled: who asks, where, and the ways to look things up and to answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import structlog

from diagnosis.model import Report
from diagnosis.text.redact import redact
from handlers.core.access import ClusterAccess, Trail
from handlers.core.app import App
from handlers.core.people import Viewer, identify
from handlers.core.reply import Reply
from handlers.core.visibility import Room, private_view
from handlers.lookups.lookup import Answer
from handlers.ports.chat import (
    Chat,
    ChatError,
    Command,
    Event,
    HomeOpened,
    Place,
    Post,
    Posted,
    Pressed,
    Reacted,
    Shortcut,
)
from handlers.ports.cluster import Cluster
from handlers.ports.message import Button, Message, Part, compose
from handlers.store import key_of, put
from handlers.store.records import Audit

log = structlog.get_logger()

_MOST_AUDITED = 200


class Refusal(Exception):
    """Ends the handling of an event. The asker is told why, in private."""

    def __init__(self, why: str, remedy: str | None = None) -> None:
        self.message = compose(why, remedy)


@dataclass
class Context:
    app: App
    viewer: Viewer
    reply: Reply
    room: Room
    channel_name: str = ""
    # Whether only the asker sees the replies.
    private: bool = False
    # Whether the asker addressed the bot in this channel. Only then may their log be quoted in it.
    invited: bool = False
    trail: Trail = field(default_factory=Trail)
    _slots: Iterator[int] = field(default_factory=count)

    @property
    def chat(self) -> Chat:
        return self.reply.chat

    @cached_property
    def access(self) -> ClusterAccess:
        return ClusterAccess(self.app, self.viewer, self.trail)

    @property
    def default_cluster(self) -> str | None:
        defaults = self.app.settings.default_clusters
        names = self.reply.place.channel, self.channel_name
        keys = (prefix + name for name in names for prefix in (f"{self.chat.platform}:", ""))
        return next(filter(None, map(defaults.get, keys)), None)

    @property
    def posts_lookups(self) -> bool:
        """Whether an answer from a cluster will certainly be public."""
        hidden = self.app.settings.owners_only and self.room is Room.CHANNEL
        return not (self.private or hidden or self.room is Room.OUTSIDE)

    @property
    def clusters_here(self) -> Mapping[str, Cluster]:
        """The clusters whose output may go into the reply: none, if outsiders can read it."""
        return self.access.clusters if self.private or self.room is not Room.OUTSIDE else {}

    @property
    def may_ask_oncall(self) -> bool:
        return self.app.has_oncall and not self.viewer.barred

    def go_private(self) -> None:
        """Let only the asker see the replies. In a direct conversation that is so already."""
        self.private = self.room is not Room.DIRECT

    async def thread(self, place: Place) -> Sequence[Post]:
        """The thread's posts, or none if it cannot be read."""
        try:
            return await self.chat.thread(place)
        except ChatError:
            return ()

    def require_member(self) -> None:
        if self.viewer.barred:
            raise Refusal(self.viewer.barred)

    def require_clusters(self) -> None:
        self.require_member()
        if not self.app.clusters:
            raise Refusal("No cluster is set up for me.")

    def private_view(self, answer: Answer) -> Report | None:
        return private_view(self.viewer, answer, self.app.settings)

    async def show(self, message: Message) -> None:
        """Send a message that only the asker sees. In a direct conversation it is a normal post."""
        if self.room is Room.DIRECT and self.reply.respond_to is None:
            await self.reply.say(message, next(self._slots))
        else:
            await self.reply.aside(message)

    async def tell(self, headline: str, *parts: Part, buttons: Iterable[Button] = ()) -> None:
        """As `show`, for a message that is composed on the spot."""
        await self.show(compose(headline, *parts, buttons=buttons))

    async def audit(self, outcome: str) -> None:
        trail = self.trail
        if outcome == "silent" and not trail.subjects:
            return
        entry = Audit(
            key=self.reply.key,
            at=self.app.now(),
            user=self.viewer.user,
            account=trail.account,
            channel=self.reply.place.channel,
            action=trail.action,
            subjects=_for_audit(trail.subjects),
            commands=_for_audit(trail.commands),
            outcome=outcome,
            disclosed=_for_audit(trail.disclosed),
        )
        fields = "user", "channel", "action", "subjects", "commands", "outcome", "disclosed"
        log.info("audit", **{name: getattr(entry, name) for name in fields})
        with self.app.despite_store():
            await put(self.app.store, entry)


def asker_of(event: Event) -> str:
    return event.post.author if isinstance(event, Posted) else event.user


def reply_to(app: App, chat: Chat, event: Event, key: str) -> Reply:
    user = asker_of(event)
    match event:
        case Command() | Pressed():
            return Reply(app, chat, key, user, event.place, event.respond_to)
        case HomeOpened():
            return Reply(app, chat, key, user, event.place)
        case Reacted():
            # The post's thread is not known until the post has been read.
            claim = _post_claim(chat, event.channel, event.post_id)
            return Reply(app, chat, key, user, Place(event.channel), post_claim=claim)
    respond_to = event.respond_to if isinstance(event, Shortcut) else None
    claim = _post_claim(chat, event.post.place.channel, event.post.id)
    return Reply(app, chat, key, user, event.post.thread, respond_to, post_claim=claim)


async def context_for(app: App, event: Event, reply: Reply) -> Context:
    """Find out who is asking, and who else can read the channel."""
    chat, is_bot = reply.chat, isinstance(event, Posted) and event.post.from_bot
    viewer = await identify(app, chat, reply.user, is_bot)
    if isinstance(event, Posted) and event.direct:
        return Context(app, viewer, reply, Room.DIRECT)
    try:
        channel = await chat.channel(reply.place.channel)
    except ChatError as error:
        log.info("channel unknown", error=str(error))
        return Context(app, viewer, reply, Room.OUTSIDE, private=reply.respond_to is not None)
    room = Room.OUTSIDE if channel.external else Room.CHANNEL
    if channel.direct:
        # A slash command also arrives from a conversation between two people.
        room = Room.OUTSIDE
        with suppress(ChatError):
            if (await chat.direct_place(reply.user)).channel == reply.place.channel:
                room = Room.DIRECT
    return Context(app, viewer, reply, room, channel.name)


async def direct_context(app: App, chat: Chat, user: str, key: str) -> Context:
    """The context for a direct message that nobody asked for, such as news of a watched job."""
    reply = Reply(app, chat, key, user, await chat.direct_place(user))
    return Context(app, await identify(app, chat, user), reply, Room.DIRECT)


def _post_claim(chat: Chat, channel: str, post_id: str) -> str:
    return key_of("floor", chat.platform, channel, post_id)


def _for_audit(texts: list[str]) -> tuple[str, ...]:
    return tuple(map(redact, dict.fromkeys(texts)))[:_MOST_AUDITED]

"""Delivers messages to the asker, once each. If a post fails, it tries another way."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog

from handlers.core.app import App
from handlers.ports.chat import Chat, ChatError, NotAMember, Place
from handlers.ports.message import Message, compose

log = structlog.get_logger()

WORKING = compose("Looking into it…")
_ANSWERED_ASIDE = compose("I have answered privately.")
_MOST_RESPONSES = 5
# With more open questions than this, "Looking into it…" is not posted. That saves the platform's
# rate limit for answers.
_BUSY_ABOVE = 25
_CLOCK_SKEW = timedelta(minutes=1)


@dataclass
class Reply:
    """The reply to one event. It has a numbered slot for each job, and one post in each slot."""

    app: App
    chat: Chat
    key: str
    user: str
    place: Place
    respond_to: str | None = None
    # A slash command has no post to reply to, so this message is posted to start a thread.
    parent: Message | None = None
    # Several people may ask about one post. Only the one who gets this claim is answered.
    post_claim: str | None = None
    # When the first attempt began, if this is a retry. That attempt may have posted already.
    resumed: datetime | None = None
    said_something: bool = False
    _posts: dict[str, str] = field(default_factory=dict)
    _shown: dict[object, Message] = field(default_factory=dict)
    _responses: int = 0
    _posting: asyncio.Lock = field(default_factory=asyncio.Lock)

    def slot_key(self, slot: int) -> str:
        return f"{self.key}-{slot}"

    async def taken(self) -> bool:
        """Whether someone else's question about the same post has been answered."""
        holder = await self.app.holder(self.post_claim) if self.post_claim else None
        return holder not in (None, self.key)

    async def take_floor(self) -> bool:
        """Claim the right to answer the post. Returns False if another question has it."""
        return not self.post_claim or await self.app.claim(self.post_claim, self.key)

    async def say(self, message: Message, slot: int = 0, addendum: Message | None = None) -> None:
        """Post in the thread, or replace the slot's post.

        If the earlier message went by a way that allows no edit, `addendum` is sent after it.
        """
        if self._shown.get(slot) == message:
            return
        try:
            await self._post(message, slot)
        except ChatError as error:
            log.warning("cannot post", error=str(error))
            again = self._shown.get(slot) not in (None, WORKING)
            await self._send_another_way(addendum if again and addendum else message, error)
        self._shown[slot] = message

    async def aside(
        self, message: Message, slot: int | None = None, addendum: Message | None = None
    ) -> None:
        """Send a private message. If the slot has had one already, `addendum` is sent instead."""
        before = None if slot is None else self._shown.get(("aside", slot))
        if before == message:
            return
        self._shown["aside", slot] = message
        message = addendum if before and addendum else message
        if not await self._respond(message, public=False):
            await self.chat.whisper(self.place, self.user, message)
        self.said_something = True

    @asynccontextmanager
    async def working(self, publicly: bool) -> AsyncIterator[None]:
        """Post "Looking into it…" if the work inside this block takes long."""
        done = asyncio.Event()
        sign = asyncio.create_task(self._show_working(done, publicly))
        try:
            yield
        except asyncio.CancelledError:
            sign.cancel()
            raise
        finally:
            done.set()
            await asyncio.wait([sign])

    async def finish(self) -> None:
        """Replace "Looking into it…" if the reply did not, because it was private."""
        if self.left_working:
            await self.say(_ANSWERED_ASIDE)

    @property
    def left_working(self) -> bool:
        """Whether "Looking into it…" is still shown in the thread."""
        return self._shown.get(0) == WORKING

    async def open_thread(self) -> Place:
        """Start the thread if there is none yet, and return where answers go."""
        async with self._posting:
            with suppress(ChatError):
                await self._open_thread()
        return self.place

    async def _show_working(self, done: asyncio.Event, publicly: bool) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), self.app.settings.patience)
        if done.is_set() or self._shown or self.resumed or self.app.in_hand > _BUSY_ABOVE:
            return
        with suppress(ChatError):
            await (self._post(WORKING, 0) if publicly else self.aside(WORKING))

    async def _post(self, message: Message, slot: int) -> None:
        async with self._posting:
            if message == WORKING and self._shown:
                return
            if not await self.take_floor():
                return
            await self._open_thread()
            key = self.slot_key(slot)
            stale = await self._earlier_posts(key) if self.resumed else []
            if key in self._posts and self._needs_new_post(message, self._shown.get(slot, message)):
                stale.append(self._posts.pop(key))
            if key in self._posts:
                await self.chat.update(self.place, self._posts[key], message)
            else:
                self._posts[key] = await self.chat.post(self.place, message, key)
            for post_id in stale:
                with suppress(ChatError):
                    await self.chat.delete(self.place, post_id)
            self._shown[slot] = message
            self.said_something = True

    def _needs_new_post(self, message: Message, before: Message) -> bool:
        """An edit sends no notification, so a new first line needs a new post."""
        # Outside a thread the old post may have replies, which would be deleted with it.
        deletable = bool(self.place.thread) or before == WORKING
        return deletable and message.headline != before.headline

    async def _earlier_posts(self, key: str) -> list[str]:
        """Reuse an answer that was posted before a crash. Returns the other posts, to delete."""
        if key in self._posts or not self.place.thread:
            return []
        posts = [p for p in await self.chat.thread(self.place) if p.from_self and p.key == key]
        if posts and WORKING.headline not in posts[-1].text:
            self._posts[key] = posts.pop().id
        return [post.id for post in posts]

    async def _open_thread(self) -> None:
        if self.parent is None or self.place.thread:
            return
        key, earlier = f"{self.key}-parent", None
        if self.resumed:
            with suppress(ChatError):
                posts = await self.chat.recent(self.place.channel, self.resumed - _CLOCK_SKEW)
                earlier = next((p.id for p in posts if p.from_self and p.key == key), None)
        thread = earlier or await self.chat.post(self.place, self.parent, key)
        self.place = Place(self.place.channel, thread)

    async def _send_another_way(self, message: Message, error: ChatError) -> None:
        # A slash command reaches the bot from channels that it is not in.
        public = isinstance(error, NotAMember) and self.parent is not None
        if not (public and await self._respond(message, public=True)):
            why = f"Only you can see this, since I could not post it. {error}"
            await self.aside(message.leading_with(why))

    async def _respond(self, message: Message, *, public: bool) -> bool:
        if not self.respond_to or self._responses >= _MOST_RESPONSES:
            return False
        self._responses += 1
        try:
            await self.chat.respond(self.respond_to, message, public=public)
        except ChatError as error:
            log.warning("cannot respond", error=str(error))
            return False
        self.said_something = True
        return True

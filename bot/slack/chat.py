"""The handlers' `Chat`, on Slack."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from uuid import uuid4
from weakref import WeakValueDictionary

from bot.chat.directory import Directory
from bot.chat.network import check_size
from bot.chat.retry import Unavailable, with_retries
from bot.slack.api import SlackApi
from bot.slack.reading import Identity, attachment_of, metadata_of, post_of
from bot.slack.render import Json, render
from handlers.ports.chat import Attachment, Channel, ChatError, Person, Place, Post
from handlers.ports.message import Message

_LONGEST_RETRY = timedelta(minutes=15)


class SlackChat(Directory):
    platform = "slack"

    def __init__(self, api: SlackApi, trusts_email: bool = False) -> None:
        super().__init__()
        self._trusts_email = trusts_email
        self._api = api
        self.me = Identity()
        self.scopes: frozenset[str] = frozenset()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def log_in(self) -> None:
        """Find out the bot's own ids and scopes."""
        me = await self._api.call("auth.test")
        self.me = Identity(me["user_id"], me["bot_id"], me["team_id"], me["enterprise_id"])
        self.scopes = frozenset(me.headers.get("X-OAuth-Scopes", "").replace(",", " ").split())

    async def post(self, place: Place, message: Message, key: str | None = None) -> str:
        nonce, may_have_posted = uuid4().hex, False
        stored = {"nonce": nonce} | ({"key": key} if key else {})
        arguments: Json = render(message) | {
            "channel": place.channel,
            "thread_ts": place.thread,
            "metadata": {"event_type": "whyjob_post", "event_payload": stored},
        }

        async def attempt() -> str:
            # A call that failed may still have posted, and Slack does not detect a repeat.
            nonlocal may_have_posted
            if may_have_posted and (post_id := await self._find(place, nonce)):
                return post_id
            try:
                return str((await self._api.call_once("chat.postMessage", **arguments))["ts"])
            except Unavailable:
                may_have_posted = True
                raise

        # Slack accepts about one post a second in a channel, so posts wait in a queue. Posts that
        # start a thread enter it one at a time, so that many of them do not delay the answers.
        starting = nullcontext() if place.thread else self._lock(f"{place.channel} top")
        async with starting, self._lock(place.channel):
            return await with_retries(attempt)

    async def update(self, place: Place, post_id: str, message: Message) -> None:
        await self._api.call("chat.update", channel=place.channel, ts=post_id, **render(message))

    async def delete(self, place: Place, post_id: str) -> None:
        await self._api.call("chat.delete", channel=place.channel, ts=post_id)

    async def respond(self, respond_to: str, message: Message, *, public: bool) -> None:
        url, _, fragment = respond_to.partition("#")
        channel, thread, user = fragment.split("/") if fragment else ("", "", "")
        # Sent to the URL, a private answer would appear in the channel and not in the thread.
        with suppress(ChatError):
            if not public and await self._has_replies(place := Place(channel, thread or None)):
                await self._ephemeral(place, user, message)
                return
        payload = render(message) | {
            "response_type": "in_channel" if public else "ephemeral",
            # Otherwise the answer to a button would overwrite the message that has the button.
            "replace_original": False,
        }
        await self._api.respond(url, payload | ({"thread_ts": thread} if public and thread else {}))

    async def whisper(self, place: Place, user: str, message: Message) -> None:
        with suppress(ChatError):
            begun = await self._has_replies(place)
            await self._ephemeral(place if begun else Place(place.channel), user, message)
            return
        await self.post(await self.direct_place(user), message)

    async def show_home(self, place: Place, user: str, message: Message) -> None:
        blocks = render(message)["blocks"]
        view = {"type": "home", "blocks": blocks, "private_metadata": place.channel}
        await self._api.call("views.publish", user_id=user, view=view)

    async def direct_place(self, user: str) -> Place:
        return Place((await self._api.call("conversations.open", users=user))["channel"]["id"])

    async def read(self, channel: str, post_id: str) -> Post:
        return post_of(await self._message(channel, post_id), channel, self.me)

    async def thread(self, place: Place) -> Sequence[Post]:
        # Every page begins with the thread's first post.
        messages = {message["ts"]: message for message in await self._replies(place)}
        return [post_of(message, place.channel, self.me) for message in messages.values()]

    async def recent(self, channel: str, since: datetime) -> Sequence[Post]:
        return [post_of(each, channel, self.me) for each in await self._history(channel, since)]

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        if attachment.url is None:
            # An event may carry only a file's id, as in channels shared with others.
            info = await self._api.call("files.info", file=attachment.id)
            attachment = attachment_of(info["file"])
        if attachment.url is None:
            raise ChatError("it is kept outside Slack")
        check_size(attachment.size, limit)
        return await self._api.download(attachment.url, limit)

    async def link(self, place: Place, post_id: str) -> str:
        found = await self._api.call("chat.getPermalink", channel=place.channel, message_ts=post_id)
        return str(found["permalink"])

    async def _person(self, user: str) -> Person:
        found = (await self._api.call("users.info", user=user))["user"]
        enterprise = found.get("enterprise_user", {}).get("enterprise_id")
        ours = found.get("team_id") == self.me.team or (
            enterprise is not None and enterprise == self.me.enterprise
        )
        external = bool(found.get("is_stranger")) or not ours
        trusted = not external and (self._trusts_email or found.get("is_email_confirmed", True))
        return Person(
            user,
            email=found.get("profile", {}).get("email") if trusted else None,
            guest=bool(found.get("is_restricted") or found.get("is_ultra_restricted")),
            external=external,
        )

    async def _channel(self, channel: str) -> Channel:
        found = (await self._api.call("conversations.info", channel=channel))["channel"]
        external = found.get("is_ext_shared") or found.get("is_pending_ext_shared")
        return Channel(found.get("name", ""), bool(found.get("is_im")), bool(external))

    async def _group_members(self, group: str) -> frozenset[str]:
        return frozenset((await self._api.call("usergroups.users.list", usergroup=group))["users"])

    async def _has_replies(self, place: Place) -> bool:
        """Slack accepts a private message in a thread with no replies, but never shows it."""
        root = await self._message(place.channel, place.thread) if place.thread else {}
        return bool(root.get("reply_count"))

    async def _ephemeral(self, place: Place, user: str, message: Message) -> None:
        where = {"channel": place.channel, "thread_ts": place.thread, "user": user}
        await self._api.call("chat.postEphemeral", **where, **render(message))

    def _lock(self, name: str) -> asyncio.Lock:
        return self._locks.setdefault(name, asyncio.Lock())

    async def _message(self, channel: str, ts: str) -> Json:
        # Not conversations.history, which gives another message when asked for a reply.
        page = await self._api.call(
            "conversations.replies", channel=channel, ts=ts, limit=1, include_all_metadata=True
        )
        for message in page["messages"]:
            if message["ts"] == ts:
                return dict(message)
        raise ChatError("I cannot find that message. Paste its text to me instead.")

    async def _replies(self, place: Place) -> list[Json]:
        return await self._messages("conversations.replies", channel=place.channel, ts=place.thread)

    async def _history(self, channel: str, since: datetime) -> list[Json]:
        oldest = f"{since.timestamp():.6f}"
        return (await self._messages("conversations.history", channel=channel, oldest=oldest))[::-1]

    async def _messages(self, method: str, **where: str | None) -> list[Json]:
        return await self._api.pages(method, "messages", include_all_metadata=True, **where)

    async def _find(self, place: Place, nonce: str) -> str | None:
        if place.thread:
            messages = await self._replies(place)
        else:
            messages = await self._history(place.channel, datetime.now(UTC) - _LONGEST_RETRY)
        return next((m["ts"] for m in messages if metadata_of(m).get("nonce") == nonce), None)

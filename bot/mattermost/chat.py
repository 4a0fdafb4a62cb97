"""The handlers' `Chat`, on Mattermost."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from uuid import uuid4

from bot.chat.directory import Directory
from bot.chat.network import check_size
from bot.mattermost.api import Json, MattermostApi, TooLateToEdit
from bot.mattermost.buttons import Buttons
from bot.mattermost.reading import KEY, Identity, post_of
from bot.mattermost.render import render
from handlers.ports.chat import Attachment, Channel, ChatError, Person, Place, Post
from handlers.ports.message import Mention, Message, Paragraph

_OLD_POST_SIZE = 4000
_PAGE = 200


class MattermostChat(Directory):
    platform = "mattermost"

    def __init__(self, api: MattermostApi, buttons: Buttons, vouch_for: str | None = None) -> None:
        super().__init__()
        self._vouch_for = vouch_for
        self._api = api
        self._buttons = buttons
        self.me = Identity()
        # The server's settings, as far as it shows them to clients.
        self.server: Json = {}
        # Button requests that still wait for our response, by channel and user. A private reply
        # that is sent as that response appears in the channel, and not as a direct message.
        self.open_presses: dict[tuple[str, str], asyncio.Future[str]] = {}

    async def log_in(self) -> None:
        me = await self._api.get("/users/me")
        self.me = Identity(me["id"], me["username"])
        self.server = await self._api.get("/config/client", format="old")

    async def post(self, place: Place, message: Message, key: str | None = None) -> str:
        body = {
            "channel_id": place.channel,
            "root_id": place.thread or "",
            "message": await self._text(message),
            "props": self._props(message, place, key),
            # The same in every retry, so that the server posts once.
            "pending_post_id": f"{self.me.user}:{uuid4().hex}",
        }
        return str((await self._api.send("POST", "/posts", body))["id"])

    async def update(self, place: Place, post_id: str, message: Message) -> None:
        # A patch replaces all props, so the key must be carried over.
        old = await self.read(place.channel, post_id)
        props = self._props(message, old.place, old.key) | {"from_bot": "true"}
        body = {"message": await self._text(message), "props": props}
        try:
            await self._api.send("PUT", f"/posts/{post_id}/patch", body)
        except TooLateToEdit:
            await self.post(old.thread, message, old.key)

    async def delete(self, place: Place, post_id: str) -> None:
        await self._api.send("DELETE", f"/posts/{post_id}", None)

    async def respond(self, respond_to: str, message: Message, *, public: bool) -> None:
        hook, channel, thread = respond_to.split("/")
        place = Place(channel, thread or None)
        body = {
            "response_type": "in_channel" if public else "ephemeral",
            "text": await self._text(message),
            "attachments": self._buttons.cards(message, place, ephemeral=not public),
            "skip_slack_parsing": True,
        }
        await self._api.respond(hook, body)

    async def whisper(self, place: Place, user: str, message: Message) -> None:
        # Only an administrator may make ephemeral posts.
        text = await self._text(message)
        press = self.open_presses.get((place.channel, user))
        if press and not press.done() and not message.buttons:
            press.set_result(text)
        else:
            await self.post(await self.direct_place(user), message)

    async def direct_place(self, user: str) -> Place:
        return Place((await self._api.send("POST", "/channels/direct", [self.me.user, user]))["id"])

    async def read(self, channel: str, post_id: str) -> Post:
        return post_of(await self._api.get(f"/posts/{post_id}"), self.me)

    async def thread(self, place: Place) -> Sequence[Post]:
        return self._user_posts(await self._api.get(f"/posts/{place.thread}/thread"))

    async def recent(self, channel: str, since: datetime) -> Sequence[Post]:
        milliseconds = int(since.timestamp() * 1000)
        posts = self._user_posts(
            await self._api.get(f"/channels/{channel}/posts", since=milliseconds)
        )
        return [post for post in posts if post.place.thread is None]

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        check_size(attachment.size, limit)
        return await self._api.download(attachment.id, limit)

    async def link(self, place: Place, post_id: str) -> str:
        return f"{self.server.get('SiteURL') or self._api.url}/_redirect/pl/{post_id}"

    async def _person(self, user: str) -> Person:
        found = await self._api.get(f"/users/{user}")
        external = bool(found.get("remote_id"))
        return Person(
            user,
            email=(found.get("email") or None) if self.trusts_email and not external else None,
            guest="system_guest" in found.get("roles", "").split(),
            external=external,
            account=found["username"] if self._vouch_for == "username" and not external else None,
        )

    @property
    def trusts_email(self) -> bool:
        """Whether addresses are verified. If not, anyone can put another's in their profile."""
        return self._vouch_for == "email" or self.server.get("RequireEmailVerification") == "true"

    async def _channel(self, channel: str) -> Channel:
        found = await self._api.get(f"/channels/{channel}")
        # Two other people's direct channel cannot be read, so this one is with the bot.
        return Channel(found["name"], found["type"] == "D", bool(found.get("shared")))

    async def _group_members(self, group: str) -> frozenset[str]:
        members: list[Json] = []
        for page in count():
            found = await self._api.get(f"/groups/{group}/members", page=page, per_page=_PAGE)
            members += found["members"] or []
            if len(members) < (page + 1) * _PAGE:
                break
        return frozenset(member["id"] for member in members)

    def _user_posts(self, found: Json) -> list[Post]:
        posts = sorted(found["posts"].values(), key=lambda post: post["create_at"])
        return [post_of(post, self.me) for post in posts if not post["type"].startswith("system_")]

    def _props(self, message: Message, place: Place, key: str | None) -> Json:
        props = {"attachments": self._buttons.cards(message, place), KEY: key}
        return {name: value for name, value in props.items() if value}

    async def _text(self, message: Message) -> str:
        spans = [s for block in message.blocks if isinstance(block, Paragraph) for s in block.spans]
        names = {}
        for mention in {span for span in spans if isinstance(span, Mention)}:
            # If a name cannot be found, the message is still sent, with the id in its place.
            with suppress(ChatError):
                names[mention.id] = (await self._api.get(f"/users/{mention.id}"))["username"]
        return render(message, names, int(self.server.get("MaxPostSize", _OLD_POST_SIZE)))

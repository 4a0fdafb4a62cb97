"""Listens to Slack, over Socket Mode or signed HTTP."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from bot.config.platforms import SlackSettings
from bot.doctor.result import Result
from bot.slack import reading
from bot.slack.api import SlackApi
from bot.slack.chat import SlackChat
from bot.slack.check import check_slack
from bot.slack.render import Json
from handlers.ports.chat import Event, Receiver

PING_SECONDS = 5
_ANY = re.compile("")
# Bolt's only warning is harmless: that it also finds the token in the environment.
_BOLT_LOG = logging.getLogger("slack_bolt")
_BOLT_LOG.setLevel(logging.ERROR)


class SlackAdapter:
    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._api = SlackApi(settings)
        self.chat = SlackChat(self._api, trusts_email=settings.vouch_for == "email")
        self._app: AsyncApp | None = None
        self._socket: SocketModeClient | None = None
        self._connecting: asyncio.Task[None] | None = None

    def routes(self) -> list[web.RouteDef]:
        return [] if self._settings.app_token else [web.post("/slack/events", self._on_request)]

    async def log_in(self) -> None:
        await self.chat.log_in()

    async def start(self, receiver: Receiver) -> None:
        self._app = self._bolt_app(receiver)
        if secret := self._settings.app_token:
            token = secret.get_secret_value()
            # Try the token here, because the SDK would retry a wrong one for ever.
            opened = await self._api.call("apps.connections.open", token=token)
            socket = AsyncSocketModeHandler(self._app, token, ping_interval=PING_SECONDS).client
            socket.proxy, socket.wss_uri = self._api.client.proxy, opened["url"]
            self._socket, self._connecting = socket, asyncio.create_task(_keep_connected(socket))

    async def connected(self) -> bool:
        return await self._socket.is_connected() if self._socket else self._app is not None

    async def stop(self) -> None:
        self._app = None
        if self._socket and self._connecting:
            self._connecting.cancel()
            await self._socket.close()  # type: ignore[no-untyped-call]

    async def close(self) -> None:
        await self._api.close()

    async def own_channels(self) -> list[Json]:
        kinds = "public_channel,private_channel"
        return await self._api.pages("users.conversations", "channels", types=kinds)

    async def check(self, by_email: bool) -> list[Result]:
        return await check_slack(self._settings, self._api, self.chat.scopes)

    async def _on_request(self, request: web.Request) -> web.Response:
        if self._app is None:
            raise web.HTTPServiceUnavailable
        try:
            answer = await self._app.async_dispatch(await to_bolt_request(request))
        except ValueError:
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(answer)

    def _bolt_app(self, receiver: Receiver) -> AsyncApp:
        me, secret = self.chat.me, self._settings.signing_secret

        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(
                enterprise_id=me.enterprise, team_id=me.team, bot_id=me.bot, bot_user_id=me.user
            )

        # Acknowledge only after the receiver has stored the event, so that a crash cannot lose it.
        app = AsyncApp(
            name="whyjob",
            logger=_BOLT_LOG,
            client=self._api.client,
            authorize=authorize,
            signing_secret=secret.get_secret_value() if secret else "",
            request_verification_enabled=not self._settings.app_token,
            process_before_response=True,
        )

        def listener(
            read: Callable[[Json, reading.Identity], Event | None],
        ) -> Callable[..., Awaitable[None]]:
            async def deliver(body: Json, ack: AsyncAck) -> None:
                if event := read(body, me):
                    await receiver(self.chat, event)
                await ack()

            return deliver

        # Every event is matched, because Slack sends again what is not acknowledged.
        app.event(_ANY)(listener(reading.event_of))
        # Any name, since a site may rename the command.
        app.command(_ANY)(listener(reading.command))
        app.message_shortcut(_ANY)(listener(reading.shortcut))
        app.block_action(_ANY)(listener(reading.pressed))
        return app


async def _keep_connected(socket: SocketModeClient) -> None:
    async with asyncio.TaskGroup() as group:
        group.create_task(socket.connect())  # type: ignore[no-untyped-call]
        while True:
            await asyncio.sleep(PING_SECONDS)
            # The SDK reconnects by itself, but to the old URL, which can be used only once.
            if not await socket.is_connected():
                socket.wss_uri = None

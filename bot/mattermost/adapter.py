"""Listens to Mattermost: posts and reactions on its WebSocket, commands and buttons over HTTP."""

import asyncio
import hmac
from functools import partial

import structlog
from aiohttp import web

from bot.config.platforms import MattermostSettings
from bot.doctor.result import Result
from bot.mattermost import buttons, reading
from bot.mattermost.api import Json, MattermostApi
from bot.mattermost.chat import MattermostChat
from bot.mattermost.check import check_mattermost
from bot.mattermost.stream import Stream
from handlers.ports.chat import Command, Place, Receiver

log = structlog.get_logger()

# Seconds that a button's request waits for a private reply. A later reply is a direct message.
PRESS_SECONDS = 1.5
_COMMAND_FIELDS = "trigger_id", "channel_id", "user_id", "response_url"


class MattermostAdapter:
    def __init__(self, settings: MattermostSettings) -> None:
        self._settings = settings
        self._api = MattermostApi(settings)
        self._buttons = buttons.Buttons(settings)
        self.chat = MattermostChat(self._api, self._buttons, settings.vouch_for)
        self._receiver: Receiver | None = None
        self._stream: Stream | None = None
        self._listening: asyncio.Task[None] | None = None

    def routes(self) -> list[web.RouteDef]:
        routes = []
        if self._settings.command_token:
            routes.append(web.post("/mattermost/command", self._on_command))
        if self._settings.callback_url:
            routes.append(web.post(buttons.ROUTE, self._on_press))
        return routes

    async def log_in(self) -> None:
        await self.chat.log_in()

    async def start(self, receiver: Receiver) -> None:
        self._stream = Stream(self._api, self.chat.me, partial(receiver, self.chat))
        self._receiver, self._listening = receiver, asyncio.create_task(self._stream.run())

    async def connected(self) -> bool:
        return bool(self._receiver and self._stream and self._stream.connected)

    async def stop(self) -> None:
        self._receiver = None
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    async def close(self) -> None:
        for press in self.chat.open_presses.values():
            if not press.done():
                press.set_result("")
        await self._api.close()

    async def own_channels(self) -> list[Json]:
        return await self._api.own_channels()

    async def check(self, by_email: bool) -> list[Result]:
        return await check_mattermost(self._settings, self._api, self.chat, by_email)

    async def _on_command(self, request: web.Request) -> web.Response:
        try:
            form = {name: str(value) for name, value in (await request.post()).items()}
        except ValueError:
            raise web.HTTPBadRequest from None
        if not self._is_command_token(form.get("token", "")):
            log.warning("mattermost.wrong_command_token", remedy="check MATTERMOST_COMMAND_TOKEN")
            raise web.HTTPUnauthorized
        if not all(map(form.get, _COMMAND_FIELDS)):
            raise web.HTTPBadRequest
        if self._receiver is None:
            return _private_response(text="I am restarting. Ask me again in a minute.")
        place = Place(form["channel_id"], form.get("root_id") or None)
        # Keep only the hook's id, so that an answer can go only to the configured server.
        hook = form["response_url"].rpartition("/")[2]
        respond_to = f"{hook}/{place.channel}/{place.thread or ''}"
        text = reading.command_text(form.get("command", ""), form.get("text", ""), self.chat.me)
        command = Command(form["trigger_id"], place, form["user_id"], text, respond_to)
        await self._receiver(self.chat, command)
        return web.json_response({})

    def _is_command_token(self, token: str) -> bool:
        assert self._settings.command_token
        known = self._settings.command_token.get_secret_value().replace(",", " ").split()
        return any(hmac.compare_digest(token.encode(), each.encode()) for each in known)

    async def _on_press(self, request: web.Request) -> web.Response:
        try:
            pressed = self._buttons.pressed(await request.json())
        except (ValueError, KeyError, TypeError):
            raise web.HTTPBadRequest from None
        if pressed is None:
            return _private_response(ephemeral_text="That button no longer works. Ask me again.")
        if self._receiver is None:
            return _private_response(ephemeral_text="I am restarting. Press again in a minute.")
        key = pressed.place.channel, pressed.user
        reply = self.chat.open_presses[key] = asyncio.get_running_loop().create_future()
        try:
            await self._receiver(self.chat, pressed)
            await asyncio.wait([reply], timeout=PRESS_SECONDS)
        finally:
            if self.chat.open_presses.get(key) is reply:
                del self.chat.open_presses[key]
        return _private_response(ephemeral_text=reply.result() if reply.done() else "")


def _private_response(**fields: str) -> web.Response:
    return web.json_response(fields | {"skip_slack_parsing": True})

"""What the service needs of a chat platform."""

from typing import Any, Protocol

from aiohttp import web

from bot.doctor.result import Result
from handlers.ports.chat import Chat, Receiver


class Adapter(Protocol):
    @property
    def chat(self) -> Chat: ...

    def routes(self) -> list[web.RouteDef]:
        """The HTTP routes that the platform calls. There are none if it uses only a socket."""

    async def log_in(self) -> None:
        """Log in. This must be done before `chat` is used. Raises `ChatError`."""

    async def start(self, receiver: Receiver) -> None:
        """Begin to listen. Raises `ChatError`."""

    async def connected(self) -> bool: ...

    async def stop(self) -> None:
        """Stop receiving events. Answers that are under way can still be posted."""

    async def close(self) -> None: ...

    async def own_channels(self) -> list[dict[str, Any]]:
        """The channels that the bot is in. Each has an `id` and a `name`."""

    async def check(self, by_email: bool) -> list[Result]:
        """After `log_in`, try the rights and settings of this platform alone. It posts nothing.

        `by_email` says that the config finds cluster accounts by e-mail address.
        """

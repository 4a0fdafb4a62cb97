"""Calls Mattermost's REST API. Each error says what to do about it."""

import json
from typing import Any

import httpx

from bot.chat import network
from bot.chat.retry import with_retries
from bot.config.platforms import MattermostSettings
from handlers.ports.chat import ChatError, NotAMember

Json = dict[str, Any]


class TooLateToEdit(ChatError):
    """The server's `PostEditTimeLimit` has passed. It applies to bots too."""


class MattermostApi:
    def __init__(self, settings: MattermostSettings) -> None:
        self.url = settings.url.removesuffix("/api/v4")
        self.headers = {"Authorization": f"Bearer {settings.token.get_secret_value()}"}
        self._http = network.HttpClient("Mattermost", self.url)

    async def close(self) -> None:
        await self._http.close()

    async def get(self, path: str, **query: str | int) -> Any:
        return _json(await self._request("GET", f"/api/v4{path}", params=query))

    async def own_channels(self) -> list[Json]:
        body = (await self._request("GET", "/api/v4/users/me/channels")).strip()
        # If the bot is in no channel, the server sends "[" and an error, which is not valid JSON.
        return [] if body.startswith(b"[") and not body.endswith(b"]") else list(_json(body))

    async def send(self, method: str, path: str, body: object) -> Any:
        return _json(await self._request(method, f"/api/v4{path}", json=body))

    async def respond(self, hook: str, body: Json) -> None:
        await self._request("POST", f"/hooks/commands/{hook}", json=body)

    async def download(self, file_id: str, limit: int) -> bytes:
        return await self._request("GET", f"/api/v4/files/{file_id}", limit)

    async def _request(
        self, method: str, path: str, limit: int | None = None, **parts: Any
    ) -> bytes:
        async def attempt() -> bytes:
            request = self._http.stream(method, self.url + path, headers=self.headers, **parts)
            async with request as response:
                if not response.is_success:
                    await response.aread()
                    raise _refusal(path, response)
                return await network.read_body(response, limit)

        return await with_retries(attempt)


_WRONG_ADDRESS = "An administrator must check MATTERMOST_URL."


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        raise ChatError(f"The reply did not come from Mattermost's API. {_WRONG_ADDRESS}") from None


def _refusal(path: str, response: httpx.Response) -> ChatError:
    status, kind = response.status_code, path.removeprefix("/api/v4").split("/")[1]
    try:
        code = response.json()["id"]
    except (ValueError, KeyError, TypeError):
        return ChatError(
            f"The reply (HTTP {status}) is not from Mattermost's API. {_WRONG_ADDRESS}"
        )
    if status == 401:
        return ChatError(
            "Mattermost refused my token. An administrator must check that the bot is enabled,"
            " and renew MATTERMOST_TOKEN."
        )
    if kind == "hooks":
        return ChatError("Mattermost does not let me reply to that again. Ask me again.")
    if code == "api.post.update_post.permissions_time_limit.app_error":
        return TooLateToEdit("Mattermost no longer lets me change that message.")
    if status == 403 and kind == "groups":
        return ChatError(
            "Mattermost does not show me that group. For an LDAP group, an administrator must"
            " turn on Enable Group Mention in System Console > User Management > Groups."
        )
    if kind == "files":
        return ChatError("Mattermost would not give it to me")
    if status == 403 and kind in ("posts", "channels"):
        return NotAMember("I am not in that channel. Add me to the team, then: /invite @whyjob.")
    if status == 404 and kind == "posts":
        return ChatError("That message is gone. Paste its text to me instead.")
    return ChatError(f"Mattermost refused ({code}). Tell an administrator if it happens again.")

"""Calls Slack's Web API and downloads its files. Each error says what to do about it."""

import json
from typing import Any

import aiohttp
import httpx
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat import network
from bot.chat.retry import RateLimited, Unavailable, no_answer, raise_if_temporary, with_retries
from bot.config.platforms import SlackSettings
from bot.slack.render import Json
from handlers.ports.chat import ChatError, NotAMember

_MOST_PAGES = 20
_MOST_REDIRECTS = 4
_FILE_HOST = "https://slack-files.com/"
_TEMPORARY_ERRORS = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_BAD_TOKEN = {"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired"}
_REMEDIES = {
    "is_archived": "That channel is archived. Ask me in another.",
    "thread_not_found": "That message is gone. Paste its text to me instead.",
    "message_not_found": "That message is gone. Ask me again.",
    "file_not_found": "Slack does not show it to me",
    "file_deleted": "it was deleted",
    "no_such_subteam": "Slack has no such user group. Give the group's id, such as S0123ABCD.",
}


class SlackApi:
    def __init__(self, settings: SlackSettings) -> None:
        self._token = settings.bot_token.get_secret_value()
        self._url = httpx.URL(settings.api_url)
        self._http = network.HttpClient("Slack", settings.api_url)
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(network.TIMEOUT))
        self.client = AsyncWebClient(
            self._token,
            base_url=f"{settings.api_url}/",
            ssl=network.tls_context(),
            session=self._session,
            retry_handlers=[],
        )
        # Set afterwards, because the SDK would take any proxy it finds and ignore NO_PROXY.
        self.client.proxy = network.proxy_for(settings.api_url)

    async def close(self) -> None:
        await self._session.close()
        await self._http.close()

    async def call(self, method: str, **arguments: Any) -> AsyncSlackResponse:
        return await with_retries(self.call_once, method, **arguments)

    async def call_once(self, method: str, token: str = "", **arguments: Any) -> AsyncSlackResponse:
        # Send a form, because the methods that only read do not accept JSON.
        form = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in arguments.items()
            if value is not None
        }
        headers = {"Authorization": f"Bearer {token or self._token}"}
        try:
            return await self.client.api_call(method, data=form, headers=headers)
        except SlackApiError as error:
            if not isinstance(error.response, AsyncSlackResponse):
                raise Unavailable("Slack", "an answer that is not JSON") from error
            raise_if_temporary("Slack", error.response.status_code, error.response.headers)
            raise _refusal(method, error.response) from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise no_answer("Slack", error) from error

    async def pages(self, method: str, field: str, **arguments: Any) -> list[Json]:
        entries, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await self.call(method, limit=200, cursor=cursor, **arguments)
            entries += page[field]
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                break
        return entries

    async def respond(self, url: str, payload: Json) -> None:
        async def attempt() -> None:
            async with self._http.stream("POST", self._checked_url(url), json=payload) as response:
                await response.aread()
            if not response.is_success:
                raise ChatError("Slack does not let me reply to that again. Ask me again.")

        await with_retries(attempt)

    async def download(self, url: str, limit: int) -> bytes:
        return await with_retries(self._fetch, url, limit)

    async def _fetch(self, url: str, limit: int) -> bytes:
        headers = {"Authorization": f"Bearer {self._token}"}
        for redirects in range(_MOST_REDIRECTS):
            # A redirect to Slack's file host is signed, and needs no token.
            signed = redirects > 0 and url.startswith(_FILE_HOST)
            address, sent = (httpx.URL(url), {}) if signed else (self._checked_url(url), headers)
            async with self._http.stream("GET", address, headers=sent) as response:
                if response.next_request:
                    url = str(response.next_request.url)
                    continue
                # Without the right to a file, Slack redirects to its login page, with status 200.
                html = response.headers.get("Content-Type", "").startswith("text/html")
                if response.is_success and not (html and redirects):
                    return await network.read_body(response, limit)
                break
        raise ChatError("Slack would not give it to me (I may lack the scope files:read)")

    def _checked_url(self, address: str) -> httpx.URL:
        """Refuse a URL that is not Slack's, so that the token is never sent anywhere else."""
        url = httpx.URL(address)
        configured = (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc)
        domain = ".slack-gov.com" if self._url.host == "slack-gov.com" else ".slack.com"
        if configured or (url.scheme == "https" and f".{url.host}".endswith(domain)):
            return url
        raise ChatError(f"its address is at {url.host}, which is not Slack")


def _refusal(method: str, response: AsyncSlackResponse) -> ChatError:
    data = response.data if isinstance(response.data, dict) else {}
    code = data.get("error") or f"HTTP {response.status_code}"
    if code in ("not_in_channel", "channel_not_found"):
        return NotAMember("I am not in that channel. Add me with /invite @whyjob.")
    if code.startswith("restricted_action"):
        return ChatError("I may not post there. Ask me in a direct message.")
    if code in ("ratelimited", "rate_limited"):
        return RateLimited("Slack", response.headers)
    if code in _TEMPORARY_ERRORS:
        return Unavailable("Slack", code)
    if code == "missing_scope":
        return ChatError(scope_remedy(data.get("needed", "that it asks for")))
    if code in _BAD_TOKEN:
        variable = "SLACK_APP_TOKEN" if method == "apps.connections.open" else "SLACK_BOT_TOKEN"
        return ChatError(
            f"Slack refused my token ({code}). An administrator must renew {variable}."
        )
    other = f"Slack refused {method} ({code}). Tell an administrator if it happens again."
    return ChatError(_REMEDIES.get(code, other))


def scope_remedy(scope: str) -> str:
    return (
        f"I lack the Slack scope {scope}. An administrator must add it under"
        " OAuth & Permissions and reinstall the app."
    )

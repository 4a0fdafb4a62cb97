"""Outgoing HTTP. Every client treats HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE the same."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from bot.chat.retry import no_answer, raise_if_temporary
from diagnosis.text import units
from handlers.ports.chat import ChatError

TIMEOUT = 20


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    proxy = None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


class HttpClient:
    """A client for the platform at `url`. It follows no redirects, and adds no token."""

    def __init__(self, platform: str, url: str) -> None:
        self._platform = platform
        self._client = httpx.AsyncClient(
            verify=tls_context(),
            proxy=proxy_for(url),
            trust_env=False,
            timeout=httpx.Timeout(TIMEOUT, pool=None),
            limits=httpx.Limits(max_connections=8),
        )
        self.close = self._client.aclose

    @asynccontextmanager
    async def stream(
        self, method: str, url: str | httpx.URL, **parts: Any
    ) -> AsyncIterator[httpx.Response]:
        """A temporary fault is raised as an error that `with_retries` tries again."""
        try:
            async with self._client.stream(method, url, **parts) as response:
                raise_if_temporary(self._platform, response.status_code, response.headers)
                yield response
        except httpx.HTTPError as error:
            raise no_answer(self._platform, error) from error


def check_size(size: int | None, limit: int | None) -> None:
    if size and limit is not None and size > limit:
        raise ChatError(f"it is larger than {units.size(limit)}")


async def read_body(response: httpx.Response, limit: int | None) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        check_size(len(content), limit)
    return bytes(content)

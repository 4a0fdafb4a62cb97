"""Retries calls to a chat platform after a rate limit or a temporary fault."""

import random
from collections.abc import Awaitable, Callable, Mapping
from typing import ParamSpec, TypeVar

import structlog
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type
from tenacity.wait import wait_random_exponential

from handlers.ports.chat import ChatError

P = ParamSpec("P")
T = TypeVar("T")
log = structlog.get_logger()

FAULT_SECONDS = 30
RATE_LIMIT_SECONDS = 900
_back_off = wait_random_exponential(multiplier=0.2, max=5)


class Unavailable(ChatError):
    """The server did not answer, or failed. The call may or may not have taken effect."""

    def __init__(self, platform: str, why: object) -> None:
        super().__init__(f"I cannot reach {platform} ({why}). Try again in a few minutes.")


class RateLimited(ChatError):
    def __init__(self, platform: str, headers: Mapping[str, str]) -> None:
        super().__init__(f"{platform} is limiting how fast I work. Try again in a few minutes.")
        told = headers.get("Retry-After") or headers.get("X-RateLimit-Reset") or ""
        self.seconds = int(told) if told.isdecimal() else 1


def no_answer(platform: str, error: BaseException) -> ChatError:
    """Turn an HTTP client's error into a `ChatError`."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ChatError(
            f"I do not trust {platform}'s certificate. If a private CA signed it,"
            " an administrator must name the CA's file in SSL_CERT_FILE."
        )
    return Unavailable(platform, str(error) or type(error).__name__)


def raise_if_temporary(platform: str, status: int, headers: Mapping[str, str]) -> None:
    if status == 429:
        raise RateLimited(platform, headers)
    # 501 is permanent: Mattermost sends it for a feature that the server has no licence for.
    if status >= 500 and status != 501:
        raise Unavailable(platform, f"HTTP {status}")


async def with_retries(call: Callable[P, Awaitable[T]], *args: P.args, **named: P.kwargs) -> T:
    """Run `call`, and retry it for up to 30 s after faults and 15 minutes after rate limits."""
    limited_until = 0.0

    def stop(state: RetryCallState) -> bool:
        nonlocal limited_until
        next_try = (state.seconds_since_start or 0) + state.upcoming_sleep
        if isinstance(_error(state), RateLimited):
            limited_until = next_try
            return next_try > RATE_LIMIT_SECONDS
        return next_try - limited_until > FAULT_SECONDS

    retrying = AsyncRetrying(
        retry=retry_if_exception_type((Unavailable, RateLimited)),
        wait=_wait,
        stop=stop,
        before_sleep=lambda state: log.info("chat.retry", why=str(_error(state))),
        reraise=True,
    )
    return await retrying(call, *args, **named)


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: RetryCallState) -> float:
    error = _error(state)
    if isinstance(error, RateLimited):
        # Vary the wait, so that calls that were refused together are not retried together.
        return error.seconds * random.uniform(1, 1.25)
    return _back_off(state)

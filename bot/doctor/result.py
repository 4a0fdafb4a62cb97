"""What one of the doctor's checks found."""

from collections.abc import Awaitable
from dataclasses import dataclass
from enum import StrEnum

from handlers.ports.chat import ChatError


class Status(StrEnum):
    OK = "ok"
    # It works, but less well or less safely than it could.
    WARN = "warn"
    FAIL = "fail"


@dataclass(frozen=True)
class Result:
    status: Status
    what: str
    remedy: str = ""


def ok(what: str) -> Result:
    return Result(Status.OK, what)


def warn(what: str, remedy: str) -> Result:
    return Result(Status.WARN, what, remedy)


def fail(what: str, remedy: str = "") -> Result:
    return Result(Status.FAIL, what, remedy)


async def attempted(what: str, call: Awaitable[object], failure: Status = Status.FAIL) -> Result:
    """Run a call as a check. If it raises `ChatError`, the error's text is the remedy."""
    try:
        await call
    except ChatError as error:
        return Result(failure, what, str(error))
    return ok(what)

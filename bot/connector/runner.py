"""What the connector needs of a way to run commands."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from diagnosis.model import Outcome

MOST_ERROR_BYTES = 64 * 1024


class NoConnection(Exception):
    def __init__(self, outcome: Outcome, why: str) -> None:
        super().__init__(why)
        self.outcome = outcome


@dataclass
class Output:
    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)
    status: int | None = None
    cut_short: bool = False
    timed_out: bool = False


class Runner(Protocol):
    async def execute(
        self, argv: Sequence[str], stdin: bytes, timeout: float, limit: int
    ) -> Output:
        """Run one command, within `timeout` seconds and `limit` bytes. Raises `NoConnection`."""

    async def close(self) -> None: ...


Read = Callable[[int], Awaitable[bytes]]


async def collect(stdout: Read, stderr: Read, timeout: float, limit: int) -> Output:
    """Read both streams to their end, the time limit or the size limit, keeping what came."""
    output = Output()

    async def read_errors() -> None:
        while chunk := await stderr(65536):
            output.stderr += chunk[: max(0, MOST_ERROR_BYTES - len(output.stderr))]

    errors = asyncio.create_task(read_errors())
    try:
        async with asyncio.timeout(timeout):
            while chunk := await stdout(1024 * 1024):
                output.stdout += chunk
                if len(output.stdout) > limit:
                    del output.stdout[limit:]
                    output.cut_short = True
                    return output
            await errors
    except TimeoutError:
        output.timed_out = True
    finally:
        errors.cancel()
        await asyncio.gather(errors, return_exceptions=True)
    return output

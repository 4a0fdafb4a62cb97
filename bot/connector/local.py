"""Runs commands on this machine, for a bot or a user on the login node."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from subprocess import PIPE

from bot.connector.runner import Output, collect


class LocalRunner:
    async def execute(
        self, argv: Sequence[str], stdin: bytes, timeout: float, limit: int
    ) -> Output:
        program = "/bin/sh" if argv[0] == "sh" else argv[0]
        try:
            process = await asyncio.create_subprocess_exec(
                program, *argv[1:], stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except FileNotFoundError:
            return Output(status=127)
        assert process.stdin
        assert process.stdout
        assert process.stderr
        finished = False
        try:
            process.stdin.write(stdin)
            process.stdin.close()
            output = await collect(process.stdout.read, process.stderr.read, timeout, limit)
            finished = not (output.timed_out or output.cut_short)
        finally:
            if not finished:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            # Not even KILL ends a read from some hung file systems, so that is not waited for.
            with suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(), timeout if finished else 1)
        output.status = process.returncode
        return output

    async def close(self) -> None:
        pass

"""Runs commands over one kept SSH connection."""

import asyncio
import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress

import asyncssh
import structlog
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_random_exponential

from bot.config.clusters import ClusterConfig
from bot.connector.runner import NoConnection, Output, Read, collect
from bot.ssh.hops import Chain, abort_chain, connect_chain
from diagnosis.model import Outcome

log = structlog.get_logger()

# A failed connection is not retried for this long, so queued questions do not flood sshd.
_RECONNECT_PAUSE = 2.0
# Seconds for the commands on a retired connection to finish.
_RETIRED_SECONDS = 60


class _Lost(NoConnection):
    """The open connection failed. Probes are read-only, so it is safe to try again."""

    def __init__(self, why: str) -> None:
        super().__init__(Outcome.UNREACHABLE, why)


def _is_refusal_to_connect(error: BaseException) -> bool:
    """Whether a retry may help. It does not after a time-out, a bad key or an unknown host."""
    unreachable = isinstance(error, NoConnection) and error.outcome is Outcome.UNREACHABLE
    return unreachable and not isinstance(error.__cause__, TimeoutError)


def _acknowledged(read: Read, connection: asyncssh.SSHClientConnection) -> Read:
    """Answers each piece of output with an empty packet, which the server ignores.

    sshd holds back a command's next piece until TCP has acknowledged the last one, and TCP waits
    40 ms for a packet that can carry the acknowledgement. That is longer than most commands take.
    """

    async def reading(size: int) -> bytes:
        piece = await read(size)
        connection.send_debug("")
        return piece

    return reading


class SshRunner:
    def __init__(self, config: ClusterConfig, windows: bool) -> None:
        self._config = config
        # Windows OpenSSH hands the line to cmd.exe, which knows no single quotes.
        self._join = subprocess.list2cmdline if windows else shlex.join
        self._connecting: asyncio.Task[Chain] | None = None
        self._chain: Chain = []
        self._retired: Chain = []
        self._tried_at = 0.0
        # Whether we stopped waiting for a command, which may still use one of the sessions.
        self._abandoned = False

    @retry(
        retry=retry_if_exception(lambda error: isinstance(error, _Lost)),
        stop=stop_after_attempt(3),
        wait=wait_random_exponential(0.05, max=0.5),
        reraise=True,
    )
    async def execute(
        self, argv: Sequence[str], stdin: bytes, timeout: float, limit: int
    ) -> Output:
        chain = await self._connected()
        try:
            async with asyncio.timeout(self._config.connect_timeout):
                process = await chain[-1].create_process(self._join(argv), encoding=None)
        except TimeoutError as error:
            # A frozen jump host leaves the connection looking open.
            abort_chain(chain)
            raise _Lost(f"{self._config.host} stopped answering.") from error
        except (OSError, asyncssh.Error) as error:
            if self._abandoned and chain is self._chain:
                self._retire()
            raise _Lost(f"{self._config.host} refused a session: {error}") from error
        try:
            return await self._finish(chain[-1], process, stdin, timeout, limit)
        except (OSError, asyncssh.Error) as error:
            raise _Lost(f"The connection to {self._config.host} was lost.") from error
        finally:
            process.close()

    async def close(self) -> None:
        if self._connecting:
            self._connecting.cancel()
            await asyncio.gather(self._connecting, return_exceptions=True)
        for connection in reversed(self._chain):
            connection.close()
        await asyncio.sleep(0)
        abort_chain(self._retired + self._chain)

    def _retire(self) -> None:
        """Switch to a new connection, since hung reads behind an old gate use up the sessions."""
        asyncio.get_running_loop().call_later(_RETIRED_SECONDS, abort_chain, self._chain)
        self._retired = self._chain
        self._chain, self._abandoned = [], False

    async def _finish(
        self,
        connection: asyncssh.SSHClientConnection,
        process: "asyncssh.SSHClientProcess[bytes]",
        stdin: bytes,
        timeout: float,
        limit: int,
    ) -> Output:
        with suppress(BrokenPipeError):
            process.stdin.write(stdin)
            process.stdin.write_eof()
        out, err = (_acknowledged(s.read, connection) for s in (process.stdout, process.stderr))
        output = await collect(out, err, timeout, limit)
        if output.timed_out or output.cut_short:
            self._abandoned = True
            with suppress(OSError):
                process.kill()
            return output
        async with asyncio.timeout(self._config.connect_timeout):
            await process.wait_closed()
        if process.returncode is None:
            raise ConnectionResetError
        output.status = process.returncode
        return output

    async def _connected(self) -> Chain:
        """Return the open connections.

        If they are closed, one task reconnects and the rest wait.
        """
        if self._chain and not any(connection.is_closed() for connection in self._chain):
            return self._chain
        task = self._connecting
        stale = asyncio.get_running_loop().time() - self._tried_at > _RECONNECT_PAUSE
        if task is None or (task.done() and (stale or task.cancelled() or not task.exception())):
            task = self._connecting = asyncio.create_task(self._reconnect())
        return await asyncio.shield(task)

    @retry(
        retry=retry_if_exception(_is_refusal_to_connect),
        stop=stop_after_attempt(3),
        wait=wait_random_exponential(0.2, max=1),
        reraise=True,
    )
    async def _reconnect(self) -> Chain:
        abort_chain(self._chain)
        self._chain = []
        try:
            self._chain = await connect_chain(self._config)
        finally:
            self._tried_at = asyncio.get_running_loop().time()
        log.info("connected", host=self._config.host, hops=len(self._chain))
        return self._chain

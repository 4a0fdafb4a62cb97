"""Opens the chain of connections, one hop at a time, verifying every host key."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import asyncssh

from bot.config.clusters import ClusterConfig
from bot.connector.runner import NoConnection
from bot.ssh.openssh import resolve
from diagnosis.model import Outcome

Chain = list[asyncssh.SSHClientConnection]

MOST_HOPS = 8
_DEFAULT_KNOWN_HOSTS = ("~/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts")


@dataclass(frozen=True)
class Hop:
    name: str
    # For `asyncssh.connect`.
    settings: dict[str, Any]
    # The ProxyJump that ssh_config gives it.
    jumps: tuple[str, ...]


def plan_hops(config: ClusterConfig) -> list[Hop]:
    """The jump hosts and then the login node. The config's `jump` overrides any ProxyJump."""
    try:
        return _route(config, config.host or "", config.user, config.port, config.jump, MOST_HOPS)
    except (OSError, ValueError, asyncssh.Error) as error:
        raise NoConnection(Outcome.LOGIN_REFUSED, f"My SSH settings are wrong: {error}") from error


def _route(
    config: ClusterConfig,
    address: str,
    user: str | None,
    port: int | None,
    jumps: tuple[str, ...] | None,
    hops_left: int,
) -> list[Hop]:
    if hops_left <= 0:
        raise ValueError("the jump hosts form a loop")
    hop = _hop(config, address, user, port)
    route: list[Hop] = []
    for at, jump in enumerate(hop.jumps if jumps is None else jumps):
        # As in OpenSSH, only the first jump host's own ProxyJump counts.
        route += _route(config, jump.strip(), user, None, () if at else None, hops_left - 1)
    return [*route, hop]


def _hop(config: ClusterConfig, address: str, user: str | None, port: int | None) -> Hop:
    parts = urlsplit("ssh://" + address.removeprefix("ssh://"))
    # `hostname` is in lower case, and aliases in ssh_config are not.
    start = parts.netloc.lower().rfind(parts.hostname or "")
    host = parts.netloc[start : start + len(parts.hostname or "")]
    user, port = parts.username or user, parts.port or port
    settings: dict[str, Any] = {
        "host": host,
        "port": port or (),
        "username": user or (),
        "config": [config.ssh_config] if config.ssh_config else _own_ssh_config(),
        "keepalive_interval": config.keepalive_seconds,
        "keepalive_count_max": 2,
        "agent_forwarding": False,
        "x11_forwarding": False,
        "request_pty": False,
        "password_auth": False,
        "kbdint_auth": False,
        "ignore_encrypted": True,
    }
    if resolved := resolve(host, user, port, config.ssh_config):
        settings |= resolved.settings()
    if config.key_file:
        pair = (config.key_file, config.certificate_file)
        settings["client_keys"] = [pair if config.certificate_file else config.key_file]
        settings["passphrase"] = os.environ.get("WHYJOB_SSH_PASSPHRASE")
        _check_key(config.key_file, settings["passphrase"])
    if config.kerberos:
        settings["gss_auth"] = True
    options = asyncssh.SSHClientConnectionOptions(**settings)
    if resolved:
        named, jumps = resolved.known_hosts, resolved.jumps
    else:
        named = options.known_hosts if isinstance(options.known_hosts, list) else []
        jumps = options.tunnel.split(",") if isinstance(options.tunnel, str) else []
    # asyncssh takes "UserKnownHostsFile none" to mean "trust any host". We never do.
    files = [config.known_hosts] if config.known_hosts else named or _DEFAULT_KNOWN_HOSTS
    settings["known_hosts"] = _known_hosts({Path(name).expanduser() for name in files})
    return Hop(address, settings, tuple(jumps))


def _check_key(path: Path, passphrase: str | None) -> None:
    """Otherwise a key that cannot be read is skipped, and the host seems to refuse it."""
    try:
        asyncssh.read_private_key(path, passphrase)
    except ValueError as error:
        raise ValueError(
            f"I cannot use key_file ({error}). Give the private key, not the .pub file."
            " If it has a passphrase, put that in WHYJOB_SSH_PASSPHRASE."
        ) from error


def _known_hosts(files: set[Path]) -> asyncssh.SSHKnownHosts:
    """Read the host keys. Like OpenSSH, skip any file or line that cannot be read."""
    known = asyncssh.SSHKnownHosts()
    for file in files:
        with suppress(OSError):
            for line in file.read_text("utf-8-sig", "replace").splitlines():
                with suppress(ValueError):
                    known.load(line)
    return known


def _own_ssh_config() -> list[Path]:
    return [path for path in [Path("~/.ssh/config").expanduser()] if path.is_file()]


async def _connect_hop(
    hop: Hop, through: asyncssh.SSHClientConnection | None, timeout: float
) -> asyncssh.SSHClientConnection:
    try:
        async with asyncio.timeout(timeout):
            return await asyncssh.connect(**hop.settings, tunnel=through)
    except asyncssh.HostKeyNotVerifiable as error:
        why = f"The host key of {hop.name} is not the one on file, or there is none on file."
        raise NoConnection(Outcome.UNTRUSTED_HOST, why) from error
    except asyncssh.PermissionDenied as error:
        raise NoConnection(Outcome.LOGIN_REFUSED, f"{hop.name} refused my key.") from error
    except ValueError as error:
        raise NoConnection(Outcome.LOGIN_REFUSED, f"My SSH settings are wrong: {error}") from error
    except TimeoutError as error:
        why = f"{hop.name} did not answer in {timeout:g} s."
        raise NoConnection(Outcome.UNREACHABLE, why) from error
    except (OSError, asyncssh.Error) as error:
        raise NoConnection(Outcome.UNREACHABLE, f"{hop.name}: {error}") from error


async def connect_chain(
    config: ClusterConfig, on_hop: Callable[[Hop, asyncssh.SSHClientConnection], None] | None = None
) -> Chain:
    chain: Chain = []
    try:
        for hop in await asyncio.to_thread(plan_hops, config):
            through = chain[-1] if chain else None
            chain.append(await _connect_hop(hop, through, config.connect_timeout))
            if on_hop:
                on_hop(hop, chain[-1])
    except BaseException:
        abort_chain(chain)
        raise
    return chain


def abort_chain(chain: Chain) -> None:
    for connection in reversed(chain):
        connection.abort()

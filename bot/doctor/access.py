"""Checks the way to a cluster: each SSH hop, the login shell, and the gate."""

from collections.abc import Collection

from asyncssh import SSHClientConnection

from bot.config.clusters import ClusterConfig
from bot.connector.runner import NoConnection
from bot.doctor.result import Result, fail, ok, warn
from bot.gate.script import fingerprint
from bot.ssh.hops import Hop, abort_chain, connect_chain
from diagnosis.case.case import Scheduler
from diagnosis.model import Outcome

_REMEDIES = {
    Outcome.UNTRUSTED_HOST: "Fetch its key with ssh-keyscan, compare that with the host's own,"
    " and put it in the known_hosts file.",
    Outcome.LOGIN_REFUSED: "Check `user` and `key_file`, and that the public key is in that"
    " account's authorized_keys.",
    Outcome.UNREACHABLE: "Check its name and port, the firewall, and that a jump host's"
    " `permitopen` names the next hop exactly as the config does.",
}


async def check_hops(config: ClusterConfig) -> list[Result]:
    results = []

    def logged_in(hop: Hop, connection: SSHClientConnection) -> None:
        key = connection.get_server_host_key()
        proof = f"host key {key.get_fingerprint()}" if key else "Kerberos"
        results.append(ok(f"{hop.name}: logged in, verified by {proof}"))

    try:
        abort_chain(await connect_chain(config, logged_in))
    except NoConnection as error:
        results.append(fail(str(error), _REMEDIES[error.outcome]))
    return results


def check_programs(scheduler: Scheduler, found: Collection[str]) -> Result:
    missing = [program for program in scheduler.programs if program not in found]
    if scheduler.name and not missing:
        return ok(f"{scheduler.title} is on the PATH")
    return fail(
        f"not on the PATH: {', '.join(missing) or 'any scheduler'}",
        "Set `profile` to the script that sets up the scheduler's commands. With a gate, source"
        " that script in authorized_keys instead.",
    )


def check_gate(scheduler: Scheduler, gates: Collection[str]) -> Result:
    gated = dict(gate.split(" ", 1) for gate in gates)
    install = "Install the output of `whyjob gate` on the login node. See docs/security.md."
    if not gated:
        return warn("there is no gate, so the key could run anything", install)
    if scheduler.name not in gated:
        return fail(f"the gate does not allow {scheduler.title or 'a scheduler'}", install)
    if gated[scheduler.name] != fingerprint(scheduler):
        return fail("the gate was made by another version of whyjob", install)
    return ok(f"the gate is in place and current ({gated[scheduler.name]})")

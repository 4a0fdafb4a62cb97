"""The nodes and the limits, as one job meets them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import CPUS, GPUS, MEMORY, Blocker, Host, Inventory, Job, Queue
from diagnosis.model.cluster import Ceiling, Reservation
from diagnosis.schedulers.slurm import probes
from diagnosis.schedulers.slurm.parsers import cluster, limits, sacctmgr, sinfo, values
from diagnosis.schedulers.slurm.parsers.limits import Limit
from diagnosis.schedulers.slurm.parsers.reasons import limit_named
from diagnosis.text import units
from diagnosis.text.table import Record

RESOURCE_OF_TRES = {"cpu": CPUS, "mem": MEMORY, "gres/gpu": GPUS, "node": "nodes"}
_PARTITION_LIMITS: dict[str, tuple[str, Callable[[str | None], int | None]]] = {
    "maxtime": ("walltime", values.seconds),
    "maxnodes": ("nodes", units.parse_int),
    "maxcpuspernode": (CPUS, units.parse_int),
    "maxmempernode": (MEMORY, values.size),
}
# The caps that no single job can be above.
_ON_A_JOB = ("MaxTRESPJ", "MaxTRESPU", "MaxTRESPA", "MaxTRESPN", "GrpTRES")
# With the owner and the account, all that a job's limits depend on.
_IDENTITY = ("qos", "userid", "groupid")


def inventory(case: Case, job: Job) -> Inventory | None:
    # What a job that has ended could ask for next time does not hang on today's reservations.
    found = case.once(_inventory, job.native.get("reservation"), not job.state.ended)
    if found and not case.live and (own := set(job.request.queues)):
        # A paste of other partitions' nodes says nothing about this job.
        return found if any(own & (host.queues or own) for host in found.hosts) else None
    return found


def queues(case: Case, job: Job) -> Sequence[Queue]:
    return case.once(_queues, job.owner, job.account, *map(job.native.get, _IDENTITY))


def partitions(case: Case) -> dict[str, Record]:
    return case.parsed(probes.PARTITIONS, cluster.partitions) or {}


def reservations(case: Case) -> list[Record]:
    return case.parsed(probes.RESERVATIONS, cluster.reservations) or []


def limits_on(case: Case, job: Job, partition: str) -> list[Limit]:
    """In Slurm's order of precedence: the partition's QOS, the job's QOS, the association."""
    record = partitions(case).get(partition)
    ledger = case.parsed(probes.LIMITS, limits.ledger, user=job.owner)
    if ledger is None:
        return []
    user, account = job.owner or "", job.account or ""
    uid = job.native.get("userid", "").partition("(")[2].rstrip(")")
    names = list(filter(None, [record.get("qos") if record else None, job.native.get("qos")]))
    of_qos = [limit for name in names for limit in ledger.of_qos(name, user, uid, account)]
    found = [*of_qos, *ledger.of_association(user, account, partition)]
    return found if found or case.live else _pasted_limits(case, job, names)


def _pasted_limits(case: Case, job: Job, qos: Sequence[str]) -> list[Limit]:
    table = case.parsed(probes.LIMITS, sacctmgr.limits, user=job.owner) or []
    shown = [limit for user, limit in table if user in (None, job.owner)]
    named = {("QOS", name) for name in qos} | {("Assoc", job.account)}
    # Where the job's own is not shown, Slurm's reason still tells it, if only one has that limit.
    reason = limit_named(job.reason)
    if reason and not (qos if reason.holder == "QOS" else job.account):
        holders = {
            (x.holder, x.name) for x in shown if (x.holder, x.key) == (reason.holder, reason.key)
        }
        named |= holders if len(holders) == 1 else set()
    return [limit for limit in shown if (limit.holder, limit.name) in named]


def _inventory(case: Case, own_reservation: str | None, booked: bool) -> Inventory | None:
    capture = case.output(probes.NODES)
    booking = reservations(case) if booked else []
    if capture is None:
        return None
    hosts = {
        h.name: replace(h, blocked_since=case.local(h.blocked_since)) if h.blocked_since else h
        for h in capture.parse(cluster.nodes) or (() if case.live else capture.parse(sinfo.nodes))
    }
    for reservation in booking:
        if reservation.get("reservationname") != own_reservation:
            hosts |= {host.name: host for host in _reserved(case, reservation, hosts)}
    for reservation in booking:
        if reservation.get("reservationname") == own_reservation and reservation.get("nodes"):
            inside = _hosts_in(reservation, hosts)
            hosts = {
                h.name: h if h.block is Blocker.DOWN else replace(h, block=None) for h in inside
            }
    return Inventory(tuple(hosts.values()), capture.whole)


def _hosts_in(reservation: Record, hosts: dict[str, Host]) -> list[Host]:
    names = values.hosts(reservation.get("nodes"))
    if len(names) > len(hosts):
        return [host for name, host in hosts.items() if name in names]
    return [hosts[name] for name in names if name in hosts]


def _reserved(case: Case, reservation: Record, hosts: dict[str, Host]) -> Iterator[Host]:
    start, end = (values.moment(reservation.get(k), case.zone) for k in ("starttime", "endtime"))
    # A reservation of some cores leaves the rest of the node open.
    if not start or (end and end <= case.now) or reservation.get("coreids"):
        return
    downtime = "MAINT" in (reservation.get("flags") or "")
    why = f"reservation {reservation.get('reservationname')}"
    why += f", until {case.when(end)}" if end and start <= case.now else ""
    line = values.quote(reservation, "starttime", "reservationname", "endtime", "flags")
    booking = Reservation(why, start, end, downtime, line)
    for host in _hosts_in(reservation, hosts):
        if host.block is not Blocker.DOWN:
            yield host.under(booking, case.now)


def _queues(
    case: Case, owner: str | None, account: str | None, *identity: str | None
) -> list[Queue]:
    native = {key: value for key, value in zip(_IDENTITY, identity, strict=True) if value}
    job = Job(None, owner=owner, account=account, native=native)
    case.attempt(probes.LIMITS, user=owner)  # in the same round as the partitions
    return [_queue(case, job, name, record) for name, record in partitions(case).items()]


def _queue(case: Case, job: Job, name: str, record: Record) -> Queue:
    return Queue(
        name,
        open=record.get("state") in ("UP", None),
        usable=_admits(record, job),
        preempted_by=_preempted_by(record, partitions(case)),
    ).under((*_of_partition(record), *_of_accounts(limits_on(case, job, name))))


def _of_partition(partition: Record) -> Iterator[Ceiling]:
    for key, (resource, read) in _PARTITION_LIMITS.items():
        if (most := read(partition.get(key))) is not None and (most or resource == "nodes"):
            line = values.quote(partition, key, "partitionname")
            yield Ceiling(resource, most, line, per_host=key.endswith("pernode"))


def _of_accounts(every: Sequence[Limit]) -> Iterator[Ceiling]:
    """Of several that set the same limit, the first overrules the others."""
    binding = {(x.key, x.tres): x for x in reversed(every) if x.value is not None}
    for limit in reversed(binding.values()):
        most, resource = limit.value or 0, RESOURCE_OF_TRES.get(limit.tres)
        if limit.key == "MaxWallPJ":
            yield Ceiling("walltime", most * units.MINUTE, limit.line, limit.set_by)
        elif resource and limit.key in _ON_A_JOB:
            yield Ceiling(resource, most, limit.line, limit.set_by, limit.key == "MaxTRESPN")


def _preempted_by(partition: Record, every: dict[str, Record]) -> frozenset[str]:
    def tier(record: Record) -> int:
        return units.parse_int(record.get("prioritytier")) or 0

    higher = (name for name, other in every.items() if tier(other) > tier(partition))
    return frozenset(higher if partition.get("preemptmode") not in ("OFF", None) else ())


def _admits(partition: Record, job: Job) -> bool | None:
    """Whether the job may use the partition. Its owner's other groups are not known."""
    if "YES" in (partition.get("rootonly"), partition.get("reqresv")):
        return False
    for kind, name in ("accounts", job.account), ("qos", job.native.get("qos")):
        allowed = (partition.get(f"allow{kind}") or "ALL").split(",")
        denied = (partition.get(f"deny{kind}") or "").split(",")
        if (allowed != ["ALL"] and name not in allowed) or name in denied:
            return False if name else None
    group = job.native.get("groupid", "").partition("(")[0]
    groups = partition.get("allowgroups")
    return True if groups and {"ALL", group} & set(groups.split(",")) else None

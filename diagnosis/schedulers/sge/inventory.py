"""Queue instances as hosts: a job is placed in a queue on a host, and each has its own limits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from diagnosis.case.case import Case
from diagnosis.case.probes import ProbeSpec
from diagnosis.model import CPUS, MEMORY, Blocker, Host, Inventory, Job, Outcome, Queue
from diagnosis.schedulers.sge import probes, request
from diagnosis.schedulers.sge.job import GridJob, asked_of
from diagnosis.schedulers.sge.parsers import tables, values
from diagnosis.schedulers.sge.parsers.tables import Instance
from diagnosis.text import units

_ALWAYS = ("slots", "h_rt", "h_cpu", "h_vmem", "mem_total")
_MOST_OTHERS = 6
_OUT_OF_SERVICE = {
    "u": "not answering",
    "E": "in an error state",
    "d": "disabled",
    "D": "disabled by its calendar",
    "C": "suspended by its calendar",
    "s": "suspended",
    "c": "misconfigured",
    "o": "removed",
}
# Overloaded, or suspended to make way for another queue.
_TAKES_NOTHING_NOW = frozenset("aAS")


def instances(case: Case, job: Job) -> list[Instance]:
    return case.parsed(probes.INSTANCES, tables.instances, names=_shown_resources(job)) or []


def _shown_resources(job: Job) -> str:
    own = (n for n in asked_of(job).resources if probes.WITH_RESOURCE.accepts("name", n))
    return ",".join(sorted({*_ALWAYS, *own}))


def selected(case: Case, spec: ProbeSpec, **arguments: str | None) -> frozenset[str] | None:
    """The instances that qselect names; None if unknown. It fails when there are none."""
    capture = case.attempt(spec, **arguments) if case.live else None
    if capture is None:
        return None
    if capture.outcome is Outcome.OK:
        return frozenset(capture.text.split())
    if capture.status == 1 and (not capture.errors.strip() or "no queues" in capture.errors):
        return frozenset()
    case.could_not_check(spec.about, capture)
    return None


def among(found: Iterable[Instance], names: frozenset[str] | None) -> list[Instance]:
    if names is None:
        return list(found)
    # qstat cuts a name short at 30 characters.
    cut = names | {name[:30] for name in names}
    return [instance for instance in found if instance.name in cut]


def is_named(instance: Instance, patterns: Sequence[str]) -> bool:
    """Whether `-q` allows it. A host group is taken to hold any host."""
    for queue, _, host in (pattern.partition("@") for pattern in patterns):
        on_host = not host or host[0] == "@" or fnmatchcase(_short(instance.host), _short(host))
        if on_host and fnmatchcase(instance.queue, queue):
            return True
    return not patterns


def _short(host: str) -> str:
    return host.partition(".")[0]


def other_resources(job: Job) -> dict[str, str]:
    """What the shared request has no place for: an architecture, a host, a licence."""
    resources = asked_of(job).resources
    shared = {*request.leading(resources).values(), *request.TIME_LIMITS}
    others = [(name, value) for name, value in resources.items() if name not in shared]
    return dict(others[:_MOST_OTHERS])


def _is_up(instance: Instance) -> bool:
    return _OUT_OF_SERVICE.keys().isdisjoint(instance.states)


def time_limit(instance: Instance) -> int | None:
    return units.parse_seconds(instance.value("h_rt"))


def _admitting(case: Case, job: Job) -> list[Instance]:
    """The instances that are open to its owner, and have what it names."""
    found = among(instances(case, job), selected(case, probes.OPEN_TO_USER, user=job.owner))
    found = among(found, selected(case, probes.WITH_PARALLEL, pe=asked_of(job).environment))
    for name, value in other_resources(job).items():
        if not request.kind_of(name):
            found = among(found, selected(case, probes.WITH_RESOURCE, name=name, value=value))
    return found


def suitable(case: Case, job: Job) -> list[Instance]:
    """The instances, of any queue, that could take the job if it were of the right size."""
    found = _admitting(case, job)
    patterns = asked_of(job).queues
    elsewhere = set(job.request.queues) and {i.queue for i in found} - set(job.request.queues)
    found = [i for i in found if is_named(i, patterns) or (i.queue in elsewhere and _is_up(i))]
    walltime = job.request.walltime or 0
    long_enough = [i for i in found if (time_limit(i) or walltime) >= walltime]
    return long_enough if any(is_named(i, patterns) for i in long_enough) else found


def inventory(case: Case, job: Job) -> Inventory | None:
    return case.once(_inventory, job)


def queues(case: Case, job: Job) -> list[Queue]:
    return case.once(_queues, job)


def _inventory(case: Case, job: Job) -> Inventory | None:
    found = suitable(case, job)
    if not found:
        return None
    names = request.leading(asked_of(job).resources)
    used = {name: _in_use(case, instances(case, job), name) for name in names.values()}
    hosts = [_host(job, instance, names, used) for instance in found]
    if job.id is None and case.live:
        # The cluster as such: each host once, and in service if any queue on it is.
        by_name = {h.name: h for h in sorted(hosts, key=lambda h: (not h.block, h.total[CPUS]))}
        hosts = list(by_name.values())
    capture = case.attempt(probes.INSTANCES, names=_shown_resources(job))
    return Inventory(tuple(hosts), bool(capture and capture.whole))


def _in_use(case: Case, found: Sequence[Instance], name: str) -> Counter[str]:
    """What running jobs hold of a consumable: in all (""), by host, and by instance."""
    known = request.complexes(case).get(name)
    default = known.default if known else None
    used: Counter[str] = Counter()
    for instance in found:
        for row in instance.jobs:
            each = request.amount(name, row.resources.get(name, default)) or 0
            slots = row.slots if known and known.consumable == "YES" else 1
            used.update(dict.fromkeys(("", instance.host, instance.name), int(each * slots)))
    return used


def _host(
    job: Job, instance: Instance, names: dict[str, str], used: dict[str, Counter[str]]
) -> Host:
    left = values.number(instance.value("slots"))
    left = instance.slots - instance.taken if left is None else left
    total: dict[str, float] = {CPUS: instance.slots}
    free: dict[str, float] = {CPUS: 0 if _TAKES_NOTHING_NOW & set(instance.states) else left}
    installed = values.size(instance.value("mem_total"))
    if installed and not job.state.waiting:
        total[MEMORY] = installed
    for kind, name in names.items():
        value = instance.values.get(name)
        if value is None and instance.values and "u" not in instance.states:
            total[kind] = 0
        if value is None or (amount := request.amount(name, value.text)) is None:
            continue
        if value.source[1] == "c":
            scope = {"g": "", "h": instance.host}.get(value.source[0], instance.name)
            total[kind], free[kind] = amount + used[name][scope], amount
        elif value.source[1] == "f":
            total[kind] = amount * (job.request.tasks_on_a_host if name[1] == "_" else 1)
        else:
            free[kind] = amount
            if kind == MEMORY and installed:
                total[kind] = installed
    why = [text for state, text in _OUT_OF_SERVICE.items() if state in instance.states]
    return Host(
        instance.name if job.id or isinstance(job, GridJob) else instance.host,
        total,
        free,
        queues=frozenset({instance.queue}),
        block=Blocker.DOWN if why else None,
        block_reason=" and ".join(why) or None,
        line=instance.line,
    )


def _queues(case: Case, job: Job) -> list[Queue]:
    by_queue: dict[str, list[Instance]] = {}
    for instance in instances(case, job):
        by_queue.setdefault(instance.queue, []).append(instance)
    allowed = selected(case, probes.OPEN_TO_USER, user=job.owner)
    usable = {instance.queue for instance in _admitting(case, job)}
    found = []
    for name, members in by_queue.items():
        longest = max(members, key=lambda instance: time_limit(instance) or float("inf"))
        limit = longest.values.get("h_rt")
        found.append(
            Queue(
                name,
                open=not all(set(instance.states) & set("dDCs") for instance in members),
                usable=None if allowed is None else name in usable,
                max_walltime=time_limit(longest),
                line=limit.line if limit else longest.line,
            )
        )
    return found

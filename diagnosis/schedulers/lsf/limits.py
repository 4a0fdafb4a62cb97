"""The queues' and the site's limits, as they hold for one job."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import CPUS, GPUS, MEMORY, Job, Queue
from diagnosis.model.cluster import Ceiling
from diagnosis.schedulers.lsf import probes, settings
from diagnosis.schedulers.lsf.job import reasons_of, record_of
from diagnosis.schedulers.lsf.members import Groups, members, user_groups
from diagnosis.schedulers.lsf.parsers.policies import read_limit_rules, read_queues
from diagnosis.text import units
from diagnosis.text.table import Record

RESOURCES = {"slots": CPUS, "mem": MEMORY, "ngpus_physical": GPUS}
_OF_A_QUEUE = {
    "runlimit": ("walltime", "the queue {}"),
    "tasklimit": (CPUS, "the queue {}"),
    "jl/u": (CPUS, "the limit for one user in the queue {}"),
    "max": (CPUS, "the limit for all jobs of the queue {}"),
}


def named_in_reasons(job: Job) -> set[str]:
    return {reason.limit_name for reason in reasons_of(job).found if reason.limit_name}


def queue_records(case: Case) -> Mapping[str, Record]:
    return case.parsed(probes.QUEUES, read_queues) or {}


def limits_for(case: Case, job: Job) -> list[Record]:
    """Those of `bresources` that are known to hold for the job."""
    groups, named = user_groups(case), named_in_reasons(job)

    def holds(limit: Record) -> bool:
        lists = (
            members(limit.get("queues", "per_queue"), {}).has(job.queue),
            members(limit.get("users", "per_user"), groups).has(job.owner),
            members(limit.get("projects", "per_project"), {}).has(job.account),
            members(limit.get("apps", "per_app"), {}).has(record_of(job).get("application")),
            not limit.get("lic_projects", "per_lic_project"),
        )
        return all(lists) or (limit.get("name") in named and False not in lists)

    return list(filter(holds, probes.listed(case, probes.LIMITS, read_limit_rules)))


def allowance(case: Case, key: str, text: str, whole: float | None = None) -> float | None:
    """A limit's value, which may be a percentage of the host's."""
    if text.endswith("%"):
        share = units.parse_size(text[:-1])
        return whole * share / 100 if whole and share is not None else None
    if key != "mem":
        return units.parse_size(text)
    return units.parse_size(text, case.once(settings.memory_unit).size or units.MB)


def _ceilings(case: Case, job: Job) -> Iterator[Ceiling]:
    if queue := queue_records(case).get(job.queue or ""):
        for key, (resource, name) in _OF_A_QUEUE.items():
            if most := units.parse_int(queue.get(key)):
                yield Ceiling(resource, most, queue.lines[key], name.format(job.queue))
    for limit in case.once(limits_for, job):
        if members(limit.get("hosts"), {}).everyone and not limit.get("per_host"):
            for key in sorted(RESOURCES.keys() & limit.values.keys()):
                if (amount := allowance(case, key, limit.values[key])) is not None:
                    name = f"the limit {limit.get('name') or 'of the site'}"
                    yield Ceiling(RESOURCES[key], amount, limit.lines[key], name)


def queues(case: Case, job: Job) -> list[Queue]:
    return case.once(_queues, job)


def _takes(queue: Record, job: Job) -> bool:
    """Whether the queue is for this kind of job: batch, interactive or exclusive."""
    policies = queue.get("scheduling policies") or ""
    barred = "NO_INTERACTIVE" if "interactive" in record_of(job).values else "ONLY_INTERACTIVE"
    return barred not in policies and (not job.request.exclusive or "EXCLUSIVE" in policies)


def _queues(case: Case, job: Job) -> list[Queue]:
    records, groups = queue_records(case), user_groups(case)
    return [_queue(case, job, name, record, groups) for name, record in records.items()]


def _queue(case: Case, job: Job, name: str, record: Record, groups: Groups) -> Queue:
    # MEMLIMIT bounds -M alone, so a larger reservation that was accepted is no breach.
    hard = units.parse_int(record.get("memlimit"))
    ceilings = list(_ceilings(case, replace(job, queue=name)))
    if hard and (job.request.on_a_host(MEMORY) <= hard or name != job.queue):
        ceilings.append(Ceiling(MEMORY, hard, record.lines["memlimit"], per_host=True))
    return Queue(
        name,
        open=record.get("status") == "Open:Active",
        usable=_takes(record, job) and members(record.get("users"), groups).has(job.owner),
        line=next(iter(record.cite("runlimit", "status")), None),
    ).under(ceilings)

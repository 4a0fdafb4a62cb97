"""What keeps a job from every queue instance for good, apart from its size."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Fix, Job, Support
from diagnosis.resources import offers
from diagnosis.rules import placement
from diagnosis.schedulers.sge import inventory, probes, request
from diagnosis.schedulers.sge.job import asked_of
from diagnosis.schedulers.sge.parsers import tables
from diagnosis.schedulers.sge.parsers.tables import Instance
from diagnosis.schedulers.sge.rules import remarks
from diagnosis.schedulers.sge.syntax import number_of, resource_list
from diagnosis.text import units
from diagnosis.text.shell import command


def stated(case: Case, job: Job, named: Sequence[Instance]) -> Candidate | None:
    """The first of access, parallel environment and named resources that leaves no instance."""
    if not named:
        return None
    move = offers.move_to_fit(case, job, placement.MOVE)
    where = units.listing(job.request.queues, joint="or")
    left = inventory.among(named, inventory.selected(case, probes.OPEN_TO_USER, user=job.owner))
    if not left:
        fault = f"its owner may not use {f'the queue {where}' if where else 'any queue'}"
        ask = Fix("Or ask your administrators for access." if move else "Ask for access.")
        return _never(job, "queue", fault, "queues", "no permission", (*move, ask))
    pe = asked_of(job).environment
    left = inventory.among(left, inventory.selected(case, probes.WITH_PARALLEL, pe=pe))
    if not left:
        fault = f"no queue that it may use has the parallel environment {pe}"
        fixes = (*move, _other_environment(case, job, named[0].queue))
        return _never(job, "feature", fault, "pe", "PE list", fixes)
    for name, value in inventory.other_resources(job).items():
        has = inventory.selected(case, probes.WITH_RESOURCE, name=name, value=value)
        if not inventory.among(left, has):
            return _lacking(job, name, left, move)
        left = inventory.among(left, has)
    return None


def _other_environment(case: Case, job: Job, queue: str) -> Fix:
    settings = case.parsed(probes.QUEUE, tables.settings, queue=queue) or {}
    listed = settings.get("pe_list", "").partition("[")[0].replace(",", " ").split()
    names = [name for name in listed if name not in ("NONE", "\\")]
    if not names:
        return Fix("Use a queue that takes parallel jobs, or ask your administrators to attach it.")
    name = placement.nearest_name(asked_of(job).environment, names) or names[0]
    return Fix(
        f"Use one that {queue} has: {units.listing(names, joint='or')}.",
        command("qalter", "-pe", name, job.request.tasks, number_of(job)),
    )


def _lacking(job: Job, name: str, left: Sequence[Instance], move: Sequence[Fix]) -> Candidate:
    resources = asked_of(job).resources
    real = sorted({value for instance in left if (value := instance.value(name))})
    fixed = all(i.values[name].source[1] != "c" for i in left if name in i.values)
    fault = f"no host that it may use offers {name}={resources[name]}"
    nearest = placement.nearest_name(resources[name], real) or (len(real) == 1 and real[0])
    if nearest and fixed:
        text, wanted = f"Ask for {name}={nearest}, which exists.", {**resources, name: nearest}
    else:
        text = f"Ask for less {name}, or do without it."
        wanted = {key: value for key, value in resources.items() if key != name}
    # qalter cannot empty the list, so the last resource gives way to one that always holds.
    option = resource_list(wanted or {"hostname": "*"})
    fixes = (*move, Fix(text, command("qalter", "-l", option, number_of(job))))
    cause = "nodes" if name == "hostname" else request.kind_of(name) or "feature"
    finding = _never(job, cause, fault, "resources", f"{name}=", fixes)
    return replace(
        finding, detail=f"The cluster has {units.listing(real, 8)}." if fixed and real else None
    )


def _never(
    job: Job, what: str, fault: str, cite: str, remark: str, fixes: Sequence[Fix]
) -> Candidate:
    return Candidate(
        Cause(f"request.{what}"),
        f"sge.never_{what}",
        f"{job.label} will never start: {fault}.",
        Support.FIGURES,
        evidence=(*job.cite(cite), *remarks.about(job, remark)[:2]),
        fixes=tuple(fixes),
    )

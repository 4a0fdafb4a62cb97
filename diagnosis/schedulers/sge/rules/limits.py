"""Resource quotas. The scheduler also cites those on queues that the job never asked for."""

from collections.abc import Sequence

from diagnosis.case.case import Case
from diagnosis.model import CPUS, Candidate, Cause, Fix, Job, Line, Support
from diagnosis.model.cluster import Ceiling
from diagnosis.rules.limits import over
from diagnosis.schedulers.sge import inventory, probes
from diagnosis.schedulers.sge.parsers import tables, values
from diagnosis.schedulers.sge.parsers.tables import Instance, QuotaRule
from diagnosis.schedulers.sge.rules import remarks
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import command

_CITED = Pattern(r'in rule "?([^/"\s]+)/([^"\s]+)')
_MOST_RULES = 4


def stated(case: Case, job: Job, suitable: Sequence[Instance]) -> Candidate | None:
    cited = {match.groups(): line for line, match in _CITED.hits(remarks.about(job, "rule"))}
    for (name, which), line in list(cited.items())[:_MOST_RULES]:
        rules = case.parsed(probes.QUOTA, tables.quota_rules, name=name) or []
        for number, rule in enumerate(rules, 1):
            if which in (str(number), rule.name) and _covers(rule, suitable):
                return _worded(case, job, name, rule, line)
    return None


def _covers(rule: QuotaRule, suitable: Sequence[Instance]) -> bool:
    """Whether it holds on every instance that has a free slot, or on all if none has."""
    # A quota for each host is the host's capacity under another name.
    if "hosts" in rule.filters or not suitable:
        return False
    names = rule.filters.get("queues", "*").strip("{}").split(",")
    included = [name for name in names if not name.startswith("!")]
    excluded = [name[1:] for name in names if name.startswith("!")]
    free = [i for i in suitable if i.taken < i.slots and not i.states] or suitable
    return all(
        inventory.is_named(i, included) and not (excluded and inventory.is_named(i, excluded))
        for i in free
    )


def _worded(case: Case, job: Job, name: str, rule: QuotaRule, line: Line) -> Candidate:
    most = units.parse_int(values.pairs(rule.limits).get("slots"))
    if most and job.request.tasks > most:
        ceiling = Ceiling(CPUS, most, rule.line, f"the quota {name}")
        return over(case, job, "sge.quota_never", ceiling).adding(evidence=(*job.cite("pe"), line))
    return Candidate(
        Cause.QUEUE_LIMIT,
        "sge.quota",
        f"{job.label} is waiting because it would exceed the quota {name} ({rule.limits}).",
        Support.MESSAGE,
        evidence=(line, rule.line),
        fixes=(
            Fix(
                "It starts when enough of the jobs under that quota have ended.", command("qquota")
            ),
        ),
    )

"""From `-l`, `-pe` and `-q` to the shared request. Sites name their resources as they like."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from diagnosis.case.case import Case
from diagnosis.model import CPUS, DISK, GPUS, MEMORY, Request
from diagnosis.schedulers.sge import probes
from diagnosis.schedulers.sge.parsers import tables, values
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_KINDS = {
    MEMORY: Pattern(
        r"(?i)[hs]_(?:vmem|rss|data)|(?:m_)?mem_(?:free|req\w*|token)|(?:virtual|ram)_free"
        r"|[rtv]?mem|memory|ram|mfree"
    ),
    GPUS: Pattern(r"(?i)(?:n|num_?)?gpus?(?:_cards?)?|cuda"),
    DISK: Pattern(r"(?i)(?:tmp|scratch|disk)_?(?:free|space|fs|size)?|h_scratch"),
}
TIME_LIMITS = ("h_rt", "s_rt")
_ONE_HOST = Pattern(r"(?i)smp|thread|shared|shm|omp$|openmp|serial|local|cores")


@dataclass(frozen=True)
class Asked:
    """A job's `-l`, `-q` and `-pe`."""

    resources: Mapping[str, str]
    # Patterns, which may name a host: "long@node*".
    queues: tuple[str, ...]
    environment: str

    @classmethod
    def read(cls, resources: str | None, queues: str | None, environment: str | None) -> Self:
        patterns = filter(None, map(str.strip, (queues or "").split(",")))
        return cls(values.pairs(resources), tuple(patterns), environment or "")


def kind_of(name: str) -> str | None:
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(name)), None)


def amount(name: str, text: str | None) -> float | None:
    if name in TIME_LIMITS:
        return units.parse_seconds(text)
    return values.size(text)


def leading(resources: Mapping[str, str]) -> dict[str, str]:
    """For memory, GPUs and disk, the name under which the job asks for most."""
    ranked = sorted(resources, key=lambda name: amount(name, resources[name]) or 0)
    counted = (name for name in ranked if amount(name, resources[name]))
    return {kind: name for name in counted if (kind := kind_of(name))}


def complexes(case: Case) -> Mapping[str, tables.Complex]:
    return (case.live and case.parsed(probes.COMPLEXES, tables.complexes)) or {}


def per_slot(case: Case, name: str) -> bool:
    """Consumables and limits count for each slot; a load value is only compared once."""
    known = complexes(case).get(name)
    if known is None:
        return kind_of(name) != GPUS
    return known.consumable == "YES" or (known.consumable == "NO" and name[:2] in ("h_", "s_"))


def request(case: Case, asked: Asked, slots: int) -> Request:
    resources = asked.resources
    per_task: dict[str, float] = {CPUS: 1}
    per_host: dict[str, float] = {}
    for kind, name in leading(resources).items():
        share = per_task if per_slot(case, name) else per_host
        share[kind] = amount(name, resources[name]) or 0
    rule = _allocation_rule(case, asked.environment) if slots > 1 else "$pe_slots"
    queues = [name.partition("@")[0] for name in asked.queues]
    guessed = slots > 1 and len(per_task) > 1 and not complexes(case)
    return Request(
        tasks=slots,
        per_task=per_task,
        per_host=per_host,
        nodes=1 if rule == "$pe_slots" else None,
        tasks_per_host=int(rule) if rule.isdecimal() and int(rule) else None,
        walltime=units.parse_seconds(resources.get("h_rt") or resources.get("s_rt")),
        queues=() if "*" in "".join(queues) else tuple(dict.fromkeys(queues)),
        assumptions=("This takes memory to be counted for each slot, as is usual.",) * guessed,
    )


def _allocation_rule(case: Case, name: str) -> str:
    found = case.parsed(probes.PARALLEL, tables.settings, pe=name) if case.live else None
    usual = "$pe_slots" if _ONE_HOST.search(name) else "$fill_up"
    return (found or {}).get("allocation_rule", usual)

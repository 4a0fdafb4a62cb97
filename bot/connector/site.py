"""Fills in what a cluster's config leaves out, from what its login node says of itself."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from diagnosis.case.registry import all_schedulers, installed
from diagnosis.model import Site


def programs_to_seek() -> list[str]:
    return sorted({p for s in all_schedulers() if not s.windows for p in s.programs})


def facts_of(description: str) -> defaultdict[str, list[str]]:
    """By the first word of a line, the rest of each such line."""
    facts = defaultdict(list)
    for name, _, value in (line.partition(" ") for line in description.splitlines()):
        facts[name].append(value)
    return facts


def describe_site(site: Site, description: str) -> Site:
    facts = facts_of(description)
    found = (scheduler.name for scheduler in installed(facts["program"]) if not scheduler.windows)
    return replace(
        site,
        scheduler=site.scheduler or next(found, None),
        timezone=site.timezone or _zone("".join(facts["zone"]), "".join(facts["offset"])),
    )


def _zone(link: str, offset: str) -> str | None:
    """The zone's name if it agrees with the clock: a bare offset misses a change of DST."""
    name = link.lstrip(":").rpartition("zoneinfo/")[2]
    try:
        if f"{datetime.now(UTC).astimezone(ZoneInfo(name)):%z}" == offset:
            return name
    except (OSError, ValueError, ZoneInfoNotFoundError):
        pass
    return offset or None

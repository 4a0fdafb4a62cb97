"""How a hand-over is shown: as an alert in chat, and as the body of a webhook."""

from collections.abc import Iterator, Sequence

from diagnosis.model import Cause
from diagnosis.text import units
from handlers.core.cards import commands_run, fact, section
from handlers.oncall import duty
from handlers.ports.chat import Chat
from handlers.ports.message import Anchor, Bold, Button, Message, Part, Span, compose, paragraph
from handlers.store.records import Handover, Sighting, Stage

SUSPECT_NODE = "node"
_MOST_ASKERS = 12


def users_in(sightings: Sequence[Sighting]) -> int:
    """Count the people. The same one may appear as a job's owner and as a paste's author."""
    with_jobs = {sighting.user for sighting in sightings if sighting.account}
    accounts = {sighting.account for sighting in sightings if sighting.account}
    return len(accounts) + len({sighting.user for sighting in sightings} - with_jobs)


def title(handover: Handover, sightings: Sequence[Sighting]) -> str:
    culprits = _culprits(sightings)
    if handover.topic.startswith(SUSPECT_NODE) and culprits:
        return f"Node {culprits[0]} on {handover.cluster} may be at fault."
    if len(sightings) < 2 or handover.cause in (Cause.UNKNOWN, Cause.SYSTEM_SCHEDULER):
        return handover.summary
    one_place = len(culprits) == 1 and all(sighting.culprit for sighting in sightings)
    where = culprits[0] if one_place else handover.cluster or "the cluster"
    jobs = f"{units.count(len(sightings), 'job')} of {units.count(users_in(sightings), 'user')}"
    return f"{jobs} on {where}: each {Cause(handover.cause).says}."


def alert_card(
    chat: Chat, handover: Handover, sightings: Sequence[Sighting], lead: str = ""
) -> Message:
    job = f"Job {handover.job_id}" if handover.job_id else "A paste"
    of = f" of {handover.account}" if handover.account else ""
    on = f" on {handover.cluster}" if handover.cluster else ""
    link = (" ", Anchor("Open the thread", handover.link)) if handover.link else ()
    asker = duty.person(chat, handover.user)
    blocks: list[Part] = [paragraph(f"{job}{of}{on}, asked by ", asker, ".", *link)]
    if (headline := title(handover, sightings)) != handover.summary:
        blocks.append(fact("Finding", handover.summary))
    if len(sightings) > 1:
        blocks.append(fact("Affected", *_askers(chat, sightings)))
    facts = {
        "At fault": units.listing(_culprits(sightings)),
        "Ran on": units.listing(handover.hosts),
        "Not checked": "; ".join(handover.not_checked),
    }
    blocks += (fact(name, text) for name, text in facts.items() if text)
    if handover.claimed_by:
        by = duty.person(chat, handover.claimed_by)
        blocks.insert(0, paragraph(Bold(f"{handover.stage.title()} by "), by))
    blocks += section("Checked", commands_run(handover.checked, 50))
    buttons = [Button("Evidence", "evidence", handover.answer)]
    if handover.stage != Stage.RESOLVED:
        buttons.insert(0, Button("Resolve", "resolve", handover.key))
    if handover.stage == Stage.OPEN:
        buttons.insert(0, Button("Claim", "claim", handover.key, primary=True))
    kind = "Incident" if handover.incident else "Hand-over"
    footer = f"{kind} {handover.key} · {handover.cause}"
    return compose(f"{lead or kind}: {headline}", *blocks, footer=footer, buttons=buttons)


def _culprits(sightings: Sequence[Sighting]) -> list[str]:
    return list(dict.fromkeys(seen.culprit for seen in sightings if seen.culprit))


def _askers(chat: Chat, sightings: Sequence[Sighting]) -> Iterator[Span]:
    for at, seen in enumerate(sightings[:_MOST_ASKERS]):
        of = f" of {seen.account}" if seen.account else ""
        what = f"job {seen.job_id}{of}" if seen.job_id else "pasted text"
        linked = Anchor(what, seen.link) if seen.link else what
        yield from (", " if at else "", duty.person(chat, seen.user), " (", linked, ")")
    if len(sightings) > _MOST_ASKERS:
        yield f" and {len(sightings) - _MOST_ASKERS:,} more"


def webhook_body(
    event: str, handover: Handover, sightings: Sequence[Sighting]
) -> dict[str, object]:
    """The webhook's body. It leaves out the node or file system, which may come from a log."""
    return {
        "schema": 1,
        "event": event,
        "id": handover.key,
        "incident": handover.incident,
        "summary": handover.summary,
        "cause": handover.cause,
        "cluster": handover.cluster or None,
        "job": handover.job_id or None,
        "account": handover.account or None,
        "asked_by": handover.user,
        "claimed_by": handover.claimed_by or None,
        "hosts": list(handover.hosts),
        "jobs": [sighting.job_id for sighting in sightings if sighting.job_id],
        "users": users_in(sightings),
        "checked": list(handover.checked),
        "not_checked": list(handover.not_checked),
        "link": handover.link or None,
    }

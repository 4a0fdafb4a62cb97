"""The open incidents and the notices, as any member may see them."""

import re
from collections.abc import Collection

from diagnosis.model import Cause
from diagnosis.text.patterns import Pattern
from handlers.core.app import App
from handlers.core.cards import fact, prose
from handlers.oncall import notices
from handlers.ports.message import Block, Message, Part, compose
from handlers.store.records import Handover, Sighting, Stage

_MOST_SHOWN = 3
_SUBJECT = Pattern(
    r"(?i)\b(?:wrong|up|on|problems?|issues?) (?:with|on) (?:the )?(/?[\w.-]*\w)"
    r"|\b(?:is|are) (?:the )?(/?[\w.-]*\w)"
)
_EVERYTHING = ("cluster", "system", "there", "something", "anything", "it", "a", "an", "any")


async def open_handovers(app: App) -> list[Handover]:
    """The hand-overs that are not resolved, with the unclaimed ones first."""
    unclaimed = await app.store.find(Handover, stage=Stage.OPEN)
    return unclaimed + await app.store.find(Handover, stage=Stage.CLAIMED)


async def blocks(app: App, clusters: Collection[str], subject: str = "") -> list[Part]:
    """The current notices and incidents. With `subject`, only those that mention it."""
    with app.despite_store():
        told = [
            notice
            for notice in await notices.current(app)
            if notice.cluster in ("", *clusters)
            and _mentions(f"{notice.text} {notice.node}", subject)
        ]
        incidents = [
            _incident(handover)
            for handover in await open_handovers(app)
            if handover.incident
            and handover.cluster in ("", *clusters)
            and await _concerns(app, handover, subject)
        ]
        return [*notices.shown(told), *incidents[-_MOST_SHOWN:]]
    return ["Not checked: notices and incidents (my database is not answering)."]


async def card(app: App, clusters: Collection[str], question: str) -> Message:
    """The reply to "is something wrong with /scratch?"."""
    subject = subject_of(question)
    if subject and (about_it := await blocks(app, clusters, subject)) and app.store.up:
        return compose(f"This is what I know about {subject}:", *about_it)
    if known := await blocks(app, clusters):
        lead = f"No notice or incident mentions {subject}. " if subject and app.store.up else ""
        return compose(f"{lead}This is what I know:", *known)
    limit = "I know only what on-call has posted, and what I have seen in other people's jobs."
    more = prose("To see which nodes are down, use `/whyjob status`.")
    return compose("I know of no incident or notice.", limit, more)


def doing(handover: Handover) -> str:
    """Goes on from "On-call"."""
    return "is looking into it" if handover.stage == Stage.CLAIMED else "has been told"


def subject_of(question: str) -> str:
    names = (found[1] or found[2] for found in _SUBJECT.finditer(question))
    return next((name for name in names if name.lower() not in _EVERYTHING), "")


async def _concerns(app: App, handover: Handover, subject: str) -> bool:
    sightings = await app.store.find(Sighting, handover=handover.key) if subject else ()
    return _mentions(" ".join([handover.cluster, *(seen.culprit for seen in sightings)]), subject)


def _mentions(text: str, subject: str) -> bool:
    """Whole words only, so that a notice about n12 does not answer a question about n1."""
    word = rf"(?i)\b{re.escape(subject.strip('/'))}s?\b"
    return not subject or re.search(word, text) is not None


def _incident(handover: Handover) -> Block:
    """Describe an incident. The node or file system is left out: it may come from a log."""
    cause = Cause(handover.cause)
    what = "could not be looked up" if cause == Cause.UNKNOWN else cause.says
    where = f" on {handover.cluster}" if handover.cluster else ""
    since = f"{handover.at:%a %H:%M} UTC"
    return fact(
        "Incident", f"since {since}, more than one job{where} {what}. On-call {doing(handover)}."
    )

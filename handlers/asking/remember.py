"""Remembers an answer for its buttons and follow-ups, and makes it again if it has been dropped."""

from dataclasses import replace

from diagnosis.model import Problem
from diagnosis.text.redact import redact
from handlers.asking.ids import Ids
from handlers.asking.material import Material, gather
from handlers.core.app import App
from handlers.core.cards import wants_more
from handlers.core.context import Context, Refusal
from handlers.core.visibility import Room
from handlers.lookups.choosing import find_job
from handlers.lookups.lookup import Answer
from handlers.ports.chat import Place
from handlers.store import amend
from handlers.store.records import Answered

BAD_INPUT = (Problem.MALFORMED_ID, Problem.UNREADABLE)


class Forgotten(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "I no longer have that answer.", "Ask me again, with the job's id or the text."
        )


def new_record(
    context: Context, material: Material, slot: int = 0, posted: bool = True
) -> Answered:
    place = context.reply.place
    return Answered(
        key=context.reply.slot_key(slot),
        at=context.app.now(),
        user=context.viewer.user,
        channel=place.channel,
        thread=place.thread or "",
        private=not posted or context.room is Room.DIRECT,
        invited=context.invited,
        posts=material.posts,
        typed=redact(material.typed),
        versus=material.ids.versus or "",
        wants_more=True,
    )


async def save(
    context: Context, answer: Answer, material: Material, slot: int, posted: bool
) -> Answered:
    report, app = answer.report, context.app
    record = replace(
        new_record(context, material, slot, posted),
        account=(report.job and report.job.owner) or "",
        cluster=report.cluster or "",
        job_id=_job_id(answer, material, slot),
        cause=report.findings[0].rule if report.problem else answer.cause,
        wants_more=wants_more(report),
    )
    app.keep(record, answer)
    with app.despite_store():
        if not await app.store.add(record):
            await amend(
                app.store,
                Answered,
                record.key,
                lambda old: replace(record, version=old.version, handover=old.handover),
            )
    return record


async def record_of(app: App, key: str) -> Answered | None:
    remembered = app.answers.get(key)
    if remembered is None:
        return await app.store.get(Answered, key)
    with app.despite_store():
        return await app.store.get(Answered, key) or remembered[0]
    return remembered[0]


async def in_thread(app: App, place: Place) -> list[Answered]:
    if place.thread:
        with app.despite_store():
            return await app.store.find(Answered, channel=place.channel, thread=place.thread)
    return []


def return_to(context: Context, record: Answered) -> None:
    """Note for the audit log that the event is about this answer. A guest is refused a job."""
    if record.job_id:
        context.require_member()
    context.trail.subjects.append(reference(record) or "paste")
    context.trail.account = record.account


def may_use_paste(context: Context, record: Answered) -> bool:
    """True for those who could read the paste in chat, and for staff after a hand-over."""
    if context.viewer.user == record.user or (context.viewer.staff and record.handover):
        return True
    return not record.private and record.channel == context.reply.place.channel


async def material_of(context: Context, record: Answered) -> Material:
    """What the answer was made from. Pasted text is left out if this person may not see it."""
    ids = Ids((reference(record),) if record.job_id else (), versus=record.versus or None)
    same_platform = record.user.startswith(f"{context.chat.platform}:")
    if not may_use_paste(context, record):
        return Material(ids)
    thread = await context.thread(record.place) if record.posts and same_platform else ()
    posts = [post for post in thread if post.id in record.posts]
    return replace(await gather(context, posts, record.typed), ids=ids)


async def recall(context: Context, record: Answered) -> tuple[Answer, bool]:
    """The answer, and whether it had to be made again. Private text is still in it.

    Raises `Forgotten`.
    """
    if remembered := context.app.answers.get(record.key):
        inquiry = remembered[1].inquiry
        if not (inquiry and inquiry.paste) or may_use_paste(context, record):
            return remembered[1], False
    return await make_again(context, await material_of(context, record)), True


async def make_again(context: Context, material: Material) -> Answer:
    """Raises `Forgotten`."""
    ids, access = material.ids, context.access
    if material.lines and not ids.sure:
        return await context.app.lookup.paste(material.lines)
    if not (ids.sure and access.clusters):
        raise Forgotten
    paste = () if material.talk else material.lines
    found = await find_job(
        access, access.clusters, ids.sure[0], paste=paste, versus=ids.versus, deep=True
    )
    return found[0]


def reference(record: Answered) -> str:
    named = not record.cluster or record.job_id.startswith(f"{record.cluster}:")
    return record.job_id if named else f"{record.cluster}:{record.job_id}"


def _job_id(answer: Answer, material: Material, slot: int) -> str:
    """The id for a later lookup, or nothing if no cluster was asked."""
    if answer.pasted or answer.report.problem in BAD_INPUT:
        return ""
    asked = "".join(material.ids.best[slot : slot + 1])
    prefix = f"{answer.report.cluster}:".casefold()
    return answer.job_id or (asked[len(prefix) :] if asked.casefold().startswith(prefix) else asked)

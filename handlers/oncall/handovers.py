"""Hand-overs: made once for each topic, then claimed and resolved by staff."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from diagnosis.model import Cause
from diagnosis.report.privacy import without_private
from diagnosis.text import units
from diagnosis.text.redact import redact
from handlers.core.app import App
from handlers.core.cards import and_more, general_words
from handlers.core.context import Context
from handlers.core.people import split_user
from handlers.lookups.lookup import Answer
from handlers.oncall import alert_cards, alerts, duty, known_trouble
from handlers.ports.chat import ChatError
from handlers.ports.message import Anchor, Bold, Button, Literal, Part, Span, compose, paragraph
from handlers.store import amend, key_of
from handlers.store.records import NOT_A_JOB, Answered, Handover, Sighting, Stage

_MOST_LISTED = 10
_MOST_ASKERS_TOLD = 30


def job_topic(record: Answered) -> str:
    return f"job {record.cluster} {record.job_id}" if record.job_id else f"paste {record.key}"


async def open_for(
    context: Context,
    topic: str,
    record: Answered,
    answer: Answer,
    stage: Stage,
    is_current: Callable[[Handover], bool] = lambda handover: handover.stage != Stage.RESOLVED,
) -> tuple[Handover, bool]:
    """Find or create the topic's current hand-over. Also returns whether it is new."""
    store = context.app.store
    while True:
        earlier = await store.find(Handover, topic=topic)
        if current := next(filter(is_current, reversed(earlier)), None):
            return current, False
        # Two replicas that do this at once get the same key, so only one of them adds the record.
        key = key_of(topic, *sorted(handover.key for handover in earlier), length=10)
        handover = await _describe(context, key, topic, record, answer, stage)
        if await store.add(handover):
            return handover, True


async def attach(app: App, handover: Handover, record: Answered, culprit: str = "") -> bool:
    """Add an answer's job to a hand-over. Returns False if it was there already."""
    if handover.stage != Stage.QUIET:
        await amend(
            app.store, Answered, record.key, lambda old: replace(old, handover=handover.key)
        )
    sighting = Sighting(
        key=key_of(handover.key, record.account or record.user, record.job_id),
        at=app.now(),
        user=record.user,
        account=record.account,
        handover=handover.key,
        answer=record.key,
        cluster=record.cluster,
        job_id=record.job_id,
        culprit=redact(culprit),
        link=await _thread_link(app, record),
    )
    return await app.store.add(sighting)


async def ask_oncall(context: Context, record: Answered, answer: Answer) -> None:
    app = context.app
    handover = await app.store.get(Handover, record.handover) if record.handover else None
    new = False
    if handover is None or handover.stage == Stage.RESOLVED:
        handover, new = await open_for(context, job_topic(record), record, answer, Stage.OPEN)
        await attach(app, handover, record)
    if not await alerts.publish(app, handover.key):
        later = "I will keep trying. If it is urgent, write to them yourself."
        await context.tell("I could not reach on-call just now.", later)
    elif not new:
        await context.tell("On-call already knows about this.")
    elif context.private or record.private:
        await context.tell("I have told on-call, with what I found.")
    else:
        await context.reply.say(compose("I have told on-call, with what I found."))


async def claim(context: Context, key: str) -> None:
    await _change_stage(context, key, Stage.CLAIMED, (Stage.OPEN,))


async def resolve(context: Context, key: str) -> None:
    await _change_stage(context, key, Stage.RESOLVED, (Stage.OPEN, Stage.CLAIMED))


async def list_open(context: Context, _: str) -> None:
    handovers = await known_trouble.open_handovers(context.app)
    unclaimed = sum(handover.stage == Stage.OPEN for handover in handovers)
    blocks, buttons = await rows(context, handovers, _MOST_LISTED)
    count = f"{units.count(len(handovers), 'open hand-over')}, {unclaimed} unclaimed."
    headline = count if handovers else "No hand-over is open."
    await context.tell(headline, *blocks, buttons=buttons)


async def rows(
    context: Context, handovers: Sequence[Handover], most: int
) -> tuple[list[Part], list[Button]]:
    """A line of text and a button for each hand-over. Only staff may see them."""
    blocks, buttons = [], []
    for handover in handovers[:most]:
        sightings = await context.app.store.find(Sighting, handover=handover.key)
        state: list[Span] = [" ", Bold("Unclaimed.")]
        if handover.claimed_by:
            state = [" Claimed by ", duty.person(context.chat, handover.claimed_by), "."]
        link: list[Span] = [" ", Anchor("Thread", handover.link)] if handover.link else []
        when, title = f" {handover.at:%a %H:%M} UTC: ", alert_cards.title(handover, sightings)
        blocks.append(paragraph(Literal(handover.key), when, title, *state, *link))
        action = "claim" if handover.stage == Stage.OPEN else "resolve"
        buttons.append(Button(f"{action.title()} {handover.key}", action, handover.key))
    return [*blocks, and_more(handovers, most)], buttons


async def _change_stage(
    context: Context, key: str, stage: Stage, allowed_from: tuple[Stage, ...]
) -> None:
    if not key:
        await list_open(context, "")
        return
    app, user = context.app, context.viewer.user
    context.trail.subjects.append(f"hand-over {key}")
    while (handover := await app.store.get(Handover, key)) and handover.stage in allowed_from:
        if await app.store.swap(replace(handover, stage=stage, claimed_by=user)):
            # The others must hear of it even if this fails: a retry would find nothing to do.
            with suppress(ChatError):
                await context.reply.aside(compose(f"You have {stage} hand-over {key}."))
            await alerts.publish(app, key)
            await _tell_askers(app, key, stage, user)
            return
    if handover is None or handover.stage == Stage.QUIET:
        await context.tell(f"There is no hand-over {key}. /whyjob open lists them.")
    else:
        by = paragraph("By ", duty.person(context.chat, handover.claimed_by), ".")
        await context.tell(f"It is {handover.stage} already.", by if handover.claimed_by else None)


async def _tell_askers(app: App, key: str, stage: Stage, staff: str) -> None:
    for sighting in (await app.store.find(Sighting, handover=key))[:_MOST_ASKERS_TOLD]:
        record = await app.store.get(Answered, sighting.answer)
        platform, user = split_user(sighting.user)
        if record is None or (chat := app.chats.get(platform)) is None:
            continue
        about = f"job {record.job_id}" if record.job_id else "your question"
        news = "is looking into" if stage is Stage.CLAIMED else "has resolved the problem with"
        message = compose(f"On-call {news} {about}.", paragraph(duty.person(chat, staff)))
        with suppress(ChatError):
            in_thread = record.thread and not record.private
            await chat.post(record.place if in_thread else await chat.direct_place(user), message)


async def _describe(
    context: Context, key: str, topic: str, record: Answered, answer: Answer, stage: Stage
) -> Handover:
    # This is also sent to the webhook, so it must quote nothing from a log or a paste.
    report, now = without_private(answer.report), context.app.now()
    summary = general_words(report) if answer.pasted else report.findings[0].summary
    about_a_job = record.cause != NOT_A_JOB
    return Handover(
        key=key,
        at=now,
        user=record.user,
        account=record.account,
        topic=topic,
        stage=stage,
        last_seen=now,
        answer=record.key,
        cluster=record.cluster,
        job_id=record.job_id,
        cause=answer.cause if about_a_job else Cause.UNKNOWN,
        summary=summary if about_a_job else "A question that is not about a job.",
        hosts=tuple(report.job.hosts[:20]) if report.job and not answer.pasted else (),
        checked=("what was pasted",) if answer.pasted else tuple(map(redact, report.commands[:20])),
        not_checked=tuple(map(redact, report.not_checked)),
        link=await _thread_link(context.app, record),
    )


async def _thread_link(app: App, record: Answered) -> str:
    """A link to the answer's thread. It is empty if the question was private."""
    chat = app.chats.get(split_user(record.user)[0])
    if chat and record.thread and not record.private:
        with suppress(ChatError):
            return await chat.link(record.place, record.thread)
    return ""

"""Questions that need no job: about the cluster, a term, or something that the bot cannot do."""

from collections.abc import Sequence
from dataclasses import replace

from handlers.asking import cluster, intents, once, remember
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.core.context import Context
from handlers.core.visibility import Room
from handlers.oncall import known_trouble
from handlers.ports.message import Message, compose
from handlers.store.records import NOT_A_JOB, Answered

INTENTS = (
    Intent.TERM,
    Intent.HELP,
    Intent.STATUS,
    Intent.DOWNTIME,
    Intent.LIMITS,
    Intent.ALLOCATION,
    Intent.QUOTA,
    Intent.SOONEST,
    Intent.TROUBLE,
)


async def answer(
    context: Context, intent: Intent, text: str, earlier: Answered | None = None, queue: str = ""
) -> None:
    """In a thread, the cluster of the `earlier` answer and its job's `queue` are the defaults."""
    context.trail.action = intent
    if intent not in (Intent.TERM, Intent.HELP):
        context.require_clusters()
    names = [*cluster.names_in(text), *filter(None, [earlier.cluster if earlier else "", queue])]
    message = await _card(context, intent, text, names)
    if intent is Intent.ALLOCATION:
        await context.show(message)
    elif earlier and _is_posted(context):
        await once.say(context, earlier, message)
    else:
        await _give(context, message)


async def _card(context: Context, intent: Intent, text: str, names: Sequence[str]) -> Message:
    match intent:
        case Intent.TERM:
            headline, _, rest = (intents.term_in(text) or "").partition(". ")
            return compose(f"{headline}." if rest else headline, rest)
        case Intent.HELP:
            how = "Give me a job's id or paste an error. /whyjob help lists the rest."
            return compose("I am a bot that says why a batch job failed or is waiting.", how)
        case Intent.ALLOCATION:
            return await cluster.allocation(context, names)
        case Intent.QUOTA:
            return cluster.quota(context, names)
        case Intent.DOWNTIME:
            return await cluster.downtime(context, names)
        case Intent.LIMITS:
            return await cluster.limits(context, names)
        case Intent.SOONEST:
            return await cluster.soonest(context, text, names)
        case Intent.TROUBLE:
            return await known_trouble.card(context.app, cluster.chosen(context, names), text)
    return await cluster.status(context, names)


async def follow_thread(context: Context, material: Material) -> None:
    """Records a reply that was posted, so that the next question in its thread needs no mention."""
    if _is_posted(context):
        await context.app.try_add(replace(remember.new_record(context, material), wants_more=False))


async def not_a_job(context: Context, material: Material, *, wants_a_person: bool = False) -> None:
    """Says so, and keeps the question for Ask on-call."""
    app, inside = context.app, not context.viewer.barred and context.room is not Room.OUTSIDE
    posted = _is_posted(context)
    record = replace(remember.new_record(context, material, posted=posted), cause=NOT_A_JOB)
    await app.try_add(record)
    card = person_card(context, record)
    if not wants_a_person:
        trouble = await known_trouble.blocks(app, app.clusters) if inside else []
        more = f"{card.headline} /whyjob help lists what I can do."
        headline = "That does not seem to be about a failed or waiting job, so I cannot help."
        card = compose(headline, *trouble, more, buttons=card.buttons)
    await _give(context, card)


def person_card(context: Context, record: Answered) -> Message:
    if buttons := once.oncall_button(context, record):
        return compose("Press Ask on-call, and I will pass this to a person.", buttons=buttons)
    return compose("I cannot reach a person from here. Please write to the cluster's support.")


def _is_posted(context: Context) -> bool:
    """Only the asker sees a slash command, so only the asker gets its reply."""
    by_command = context.reply.parent is not None
    return not (context.private or by_command or context.room is Room.OUTSIDE)


async def _give(context: Context, message: Message) -> None:
    if _is_posted(context):
        await context.reply.say(message)
    else:
        context.reply.parent = None
        await context.show(message)

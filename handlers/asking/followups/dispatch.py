"""Passes a follow-up question that has been understood to the code that answers it."""

from contextlib import suppress

from diagnosis.model import Cause
from diagnosis.text.patterns import Pattern
from handlers.asking import general, intents, once, remember
from handlers.asking.followups import replies
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.core import feedback
from handlers.core.context import Context
from handlers.ports.message import compose
from handlers.store.records import Answered

# A first answer does not tell these, or not in full.
_NOT_IN_AN_ANSWER = (
    *(Intent.LOG_PLACE, Intent.LOG_END, Intent.USED, Intent.RECORD),
    *(Intent.OCCUPIED, Intent.BLAME, Intent.RESULTS),
)
_THIS_QUEUE = Pattern(r"(?i)\b(?:this|that|its|my) (?:queue|partition)\b")
_WHICH_NEW_JOB = compose(
    "Sorry to hear that. What is the new job's id?",
    "Write it here, or paste the end of the new log, and I will compare the two.",
)


async def reply_to(context: Context, record: Answered, intent: Intent, text: str) -> None:
    if intent is Intent.FIXED:
        await feedback.vote(context, record, helpful=True)
        await once.say(context, record, compose("Good! I have noted that it helped."))
    elif intent is Intent.THANKS:
        await context.tell("You are welcome.")
    elif intent is Intent.PERSON:
        await once.say(context, record, general.person_card(context, record))
    elif intent is Intent.DOWNTIME and record.job_id and record.cause == Cause.QUEUE_MAINTENANCE:
        # From the output that the answer was made from, so that the two agree.
        await replies.about_the_job(context, record, intent, text)
    elif intent in general.INTENTS:
        queue = await _queue_of(context, record) if _THIS_QUEUE.search(text) else ""
        await general.answer(context, intent, text, record, queue)
    elif intent is Intent.STILL and not record.cause.startswith(("queue.", "hold.")):
        await once.say(context, record, _WHICH_NEW_JOB)
    else:
        intent = Intent.AGAIN if intent is Intent.STILL else intent
        await replies.about_the_job(context, record, intent, text)


async def add_what_was_asked(context: Context, material: Material) -> None:
    """After the answer to "show the log of job 41007", the log."""
    intent = intents.intent_of(material.text) if material.talk else None
    given, another = (context.app.answers.get(context.reply.slot_key(slot)) for slot in (0, 1))
    if intent and intent in _NOT_IN_AN_ANSWER and given and not another:
        record = given[0]
        if record.is_diagnosis and record.job_id:
            await replies.about_the_job(context, record, intent, material.text, slot=1)


async def _queue_of(context: Context, record: Answered) -> str:
    with suppress(remember.Forgotten):
        answer, _ = await remember.recall(context, record)
        view = context.private_view(answer)
        return (view and view.job and view.job.queue) or ""
    return ""

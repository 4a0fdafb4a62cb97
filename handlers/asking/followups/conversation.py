"""Decides what a post after an answer is: a question, a new job, or talk between people."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from datetime import timedelta

from handlers.asking import general, intents, named_jobs, once, own_jobs, question, remember
from handlers.asking.addressee import is_to_a_person
from handlers.asking.followups import new_job, thread
from handlers.asking.followups.dispatch import add_what_was_asked, reply_to
from handlers.asking.ids import Ids, is_talk
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.core.context import Context
from handlers.ports.chat import Post
from handlers.store.records import Answered

# Outside a thread, "it" is the job of an answer no older than this.
_LATELY = timedelta(minutes=30)
# If someone else has written since the bot did, these are probably meant for that person.
_TO_ANYONE = (None, Intent.WHY, Intent.FIX, Intent.THANKS, Intent.FIXED, Intent.STILL, Intent.AGAIN)
# With these, "my last run" is the one to compare with, or the one that now works.
_NAMES_NO_JOB = (Intent.CHANGED, Intent.FIXED)


async def follow_up(
    context: Context,
    post: Post,
    earlier: Sequence[Answered],
    material: Material,
    *,
    addressed: bool,
) -> bool:
    """False if the post is a new question, or gives details that the bot asked for."""
    records = [record for record in earlier if record.is_diagnosis and _may_use(context, record)]
    if not (records and material.talk and post.text.strip()):
        return False
    intent = intents.intent_of(post.text, after_answer=True)
    record = (thread.mentioned(records, material) or records)[-1]
    if _shows_an_error(material, intent, record) or material.ids.versus:
        return False
    if not addressed and is_to_a_person(post.text):
        return True
    context.trail.action = "follow-up"
    # From here on the text is a question, even if it repeats the error's words.
    material = replace(material, pasted=None)
    if intent not in _NAMES_NO_JOB:
        material = await _with_named_job(context, material, record)
    known = thread.mentioned(records, material)
    record = (known or records)[-1]
    if record.private:
        context.go_private()
    new = [job for job in material.ids.all if not any(thread.is_about(r, job) for r in records)]
    if new and intent is not Intent.FIXED:
        if len(new) > 1 and material.ids.sure:
            async with _working(context, not addressed):
                await question.answer(context, material)
            return True
        async with _working(context, not addressed and new[0] in material.ids.sure):
            if await new_job.answer(context, record, material, new[0], intent):
                await add_what_was_asked(context, material)
                return True
        if addressed and intent is None:
            return False
    elif known and intent is None:
        intent = Intent.AGAIN
    elif intent is None and named_jobs.is_the_latest(post.text):
        await own_jobs.offer_jobs(context, material)
        return True
    return await _reply(context, post, record, intent, addressed)


async def about_latest(context: Context, material: Material) -> bool:
    """Answers a follow-up question that is asked outside the thread. False if it is not one."""
    intent = intents.intent_of(material.text)
    if intent in (None, *general.INTENTS) or own_jobs.is_about_my_jobs(material):
        return False
    records: list[Answered] = []
    with context.app.despite_store():
        records = await context.app.store.find(
            Answered,
            context.app.now() - _LATELY,
            user=context.viewer.user,
            channel=context.reply.place.channel,
        )
    # A question about the cluster in between does not change which job "it" is.
    records = [record for record in records if record.cause or record.wants_more]
    if not (intent and records and records[-1].is_diagnosis):
        return False
    record = records[-1]
    context.trail.action = "follow-up"
    if record.private or context.reply.parent:
        context.go_private()
    context.reply.parent = None
    await reply_to(context, record, intent, material.text)
    return True


def _working(context: Context, shown: bool) -> AbstractAsyncContextManager[None]:
    """Shows "Looking into it…" during a slow reply. After a mention, the caller does that."""
    return context.reply.working(publicly=False) if shown else nullcontext()


async def _with_named_job(context: Context, material: Material, record: Answered) -> Material:
    """With the id of the job that the text calls "my last job" or "the assemble job"."""
    if material.ids.best:
        return material
    named = await named_jobs.find(context, material.text, remember.reference(record))
    return replace(material, ids=Ids(named[:1]), remarks=named[1:]) if named else material


def _may_use(context: Context, record: Answered) -> bool:
    return not record.private or record.user == context.viewer.user


def _shows_an_error(material: Material, intent: Intent | None, to: Answered) -> bool:
    """A question may repeat the words of the error that it is about."""
    if not (material.pasted and material.is_telling) or intent is Intent.TERM:
        return False
    about_it = intents.is_question(material.text) or intent in (Intent.PROTEST, Intent.FIXED)
    return not (intent and about_it and material.pasted.cause == to.cause)


async def _reply(
    context: Context, post: Post, record: Answered, intent: Intent | None, addressed: bool
) -> bool:
    if intent is None and not (addressed or intents.is_question(post.text)):
        return True
    others = await thread.since_the_bot_spoke(context, post) if intent in _TO_ANYONE else []
    if not addressed and any(other.author != post.author for other in others):
        return True
    if intent is not None:
        async with _working(context, not addressed):
            await reply_to(context, record, intent, post.text)
    elif addressed and any(other.attachments or not is_talk(other.text) for other in others):
        return False
    else:
        await once.not_understood(context, record)
    return True

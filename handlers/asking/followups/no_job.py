"""Replies in a thread in which the bot has not found a job yet."""

from dataclasses import replace

from diagnosis.model import Problem
from handlers.asking import general, intents, once
from handlers.asking.addressee import is_to_a_person
from handlers.asking.followups import replies, thread
from handlers.asking.followups.dispatch import reply_to
from handlers.asking.intents import Intent
from handlers.core.context import Context
from handlers.ports.chat import Post
from handlers.ports.message import Message, compose
from handlers.store.records import Answered


async def follow_up(context: Context, post: Post, record: Answered) -> None:
    if is_to_a_person(post.text):
        return
    intent = intents.intent_of(post.text, after_answer=True)
    if intent is None and not intents.is_question(post.text):
        return
    if await thread.others_have_written(context, post):
        return
    context.trail.action = "follow-up"
    if intent is Intent.FIXED:
        await context.tell("Good to hear.")
    elif intent and intent in (Intent.THANKS, Intent.PERSON, *general.INTENTS):
        await reply_to(context, record, intent, post.text)
    elif record.job_id and intent in (Intent.AGAIN, Intent.RETRY, Intent.DO_IT):
        await replies.about_the_job(context, record, Intent.AGAIN, post.text)
    else:
        message = replace(_no_job_yet(record), buttons=once.oncall_button(context, record))
        await once.say(context, record, message)


def _no_job_yet(record: Answered) -> Message:
    how = 'Write its id or "my last job" here, or paste its error.'
    if not record.job_id:
        return compose("I can answer that only about a job.", how)
    if record.cause == f"input.{Problem.NOT_FOUND}":
        why = "The id may be mistyped, or the job may be too old or on another cluster."
    else:
        why, how = "The lookup failed.", 'Write "try again" in a few minutes, or paste its error.'
    headline = f"I cannot tell, because I have not seen job {record.job_id}."
    return compose(headline, f"{why} {how}")

"""Answers questions in a support channel without a mention, when the answer is sure enough."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from diagnosis.model import Basis, Cause, Confidence
from diagnosis.report.privacy import without_private
from handlers.asking import help_requests, intents, own_jobs, question, remember
from handlers.asking.intents import Intent
from handlers.asking.material import Material, has_picture, read_question
from handlers.asking.present import present_deepened
from handlers.core.cards import answer_card
from handlers.core.context import Context
from handlers.core.people import staff_on
from handlers.core.visibility import owns
from handlers.lookups.choosing import find_job
from handlers.lookups.lookup import Answer
from handlers.oncall import duty, known_trouble
from handlers.ports.chat import ChatError, Post
from handlers.ports.message import Anchor, Message, compose, paragraph
from handlers.store import key_of
from handlers.store.records import SupportPost


async def on_overheard(context: Context, post: Post) -> None:
    context.trail.action = "overheard"
    if context.viewer.staff:
        return
    if not post.place.thread and (post.attachments or help_requests.wants_a_reply(post.text)):
        await _note_question(context, post)
    if help_requests.is_not_for_the_bot(post.text):
        return
    if post.place.thread and not await _is_own_and_unattended(context, post):
        return
    whole = await read_question(context, [post])
    material = replace(whole, unread=())
    if await _tell_of_known_trouble(context, post, material):
        return
    if question.is_not_about_a_job(material):
        return
    if answers := await _confident_answers(context, post, material):
        await _respond(context, post, material, answers)
    elif whole.unread and has_picture(post) and _may_show_an_error(post):
        await _ask_for_text(context, post, material)
    elif not (material.says_enough or post.place.thread):
        await _ask_which(context, post, material)


async def _staff_have_replied(context: Context, post: Post) -> bool:
    """If the thread cannot be read, the bot does not reply in it."""
    posts = await context.thread(post.thread)
    staff = await staff_on(context.chat, context.app.settings)
    return not posts or any(other.author in staff and not other.from_bot for other in posts)


async def _note_question(context: Context, post: Post) -> None:
    """Records the post, so that the morning view can list it if nobody replies."""
    app, channel = context.app, post.place.channel
    key, user = key_of(context.chat.platform, channel, post.id), context.viewer.user
    await app.try_add(SupportPost(key=key, at=app.now(), user=user, channel=channel, post=post.id))


async def _tell_of_known_trouble(context: Context, post: Post, material: Material) -> bool:
    """Answers "is something wrong with /scratch?" if a notice or an incident names it."""
    app, clusters = context.app, context.clusters_here
    if not clusters or material.is_telling or intents.intent_of(post.text) is not Intent.TROUBLE:
        return False
    subject = known_trouble.subject_of(post.text)
    if not (await known_trouble.blocks(app, clusters, subject) and app.store.up):
        return False
    await _say(context, post, await known_trouble.card(app, clusters, post.text))
    return True


async def _say(context: Context, post: Post, message: Message) -> None:
    if await _staff_have_replied(context, post):
        return
    if context.app.settings.shadow:
        await _shadow(context, post, message)
    else:
        await context.reply.say(message)


async def _is_own_and_unattended(context: Context, post: Post) -> bool:
    """Whether the writer began this thread, and the bot has not replied in it yet."""
    posts = await context.thread(post.thread)
    began = bool(posts) and posts[0].author == post.author
    return began and not any(other.from_self for other in posts)


async def _confident_answers(context: Context, post: Post, material: Material) -> list[Answer]:
    access, clusters = context.access, context.clusters_here
    ids, pasted = material.ids, material.pasted
    if pasted and material.is_telling:
        if material.talk and help_requests.only_mentions_an_error(post.text):
            return []
        live = question.look_up_paste(context, material, pasted)
        with suppress(TimeoutError):
            # If the paste already gives the answer, do not wait long for a slow cluster.
            patience = context.app.settings.patience * 2 if _is_confident(pasted) else None
            pasted = await asyncio.wait_for(live, patience)
        return [pasted] if _is_confident(pasted) else []
    if ids.alone or help_requests.tells_of_trouble(post.text):
        jobs = ids.all
    else:
        jobs = ids.sure if "?" in post.text else ()
    jobs = jobs[: question.MOST_JOBS] if clusters else ()
    found = await asyncio.gather(
        *(find_job(access, clusters, job, default=context.default_cluster) for job in jobs)
    )
    answers = []
    for job, tied in zip(jobs, found, strict=True):
        own = [answer for answer in tied if owns(context.viewer, answer.report)]
        # A bare number that happens to be someone else's job is most likely no job id.
        called_a_job = job in ids.sure and not ids.alone and not post.text.startswith(job)
        chosen = own or (tied if called_a_job or not context.viewer.accounts else [])
        # If the site hides the job from the bot, tell the owner how to show it.
        unseen = chosen and chosen[0].report.unseen and (own or job in ids.sure)
        answers += chosen if len(chosen) == 1 and (unseen or _is_confident(chosen[0])) else []
    return answers


def _is_confident(answer: Answer) -> bool:
    finding = answer.report.findings[0]
    if answer.report.problem or finding.cause == Cause.UNKNOWN or finding.cause.startswith("ok."):
        return False
    named_by_the_text = finding.confidence is Confidence.MEDIUM and finding.basis <= Basis.GENERIC
    return finding.confidence is Confidence.HIGH or named_by_the_text


async def _respond(context: Context, post: Post, material: Material, answers: list[Answer]) -> None:
    settings = context.app.settings
    if await _staff_have_replied(context, post) or await context.reply.taken():
        return
    if settings.shadow:
        for answer in answers:
            await _shadow(context, post, answer_card(without_private(answer.report), settings.logs))
    else:
        shown = (present_deepened(context, a, material, slot) for slot, a in enumerate(answers))
        await asyncio.gather(*shown)


def _may_show_an_error(post: Post) -> bool:
    return not post.text.strip() or help_requests.tells_of_trouble(post.text)


async def _ask_for_text(context: Context, post: Post, material: Material) -> None:
    if not context.app.settings.shadow:
        await context.app.try_add(remember.new_record(context, material))
    how = "If it shows a job's error, paste the text or the job's id here."
    await _say(context, post, compose("I cannot read that picture.", how))


async def _ask_which(context: Context, post: Post, material: Material) -> None:
    app = context.app
    if not help_requests.is_about_own_job(post.text):
        return
    # Someone who writes three short lines in a row is asked once.
    once = key_of("asked which", context.viewer.user, post.place.channel, f"{app.now():%F %H}")
    if not await app.claim(once, context.reply.key):
        return
    jobs = await own_jobs.likely_jobs(context)
    if await _staff_have_replied(context, post):
        return
    if app.settings.shadow:
        await _shadow(context, post, replace(jobs or own_jobs.WHICH_JOB, buttons=()))
    else:
        await own_jobs.ask_which(context, material, jobs)


async def _shadow(context: Context, post: Post, message: Message) -> None:
    where: str | Anchor = "a question"
    with suppress(ChatError):
        where = Anchor("this question", await context.chat.link(post.place, post.id))
    lead = paragraph("Shadow mode: I would have given this answer to ", where, ".")
    await duty.notify(context.app, lambda _: message.leading_with(lead))

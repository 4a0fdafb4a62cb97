"""The ways to ask: a command, a mention, a direct message, a reaction, a shortcut, a follow-up."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.report.finish import shorten
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.redact import redact
from handlers.asking import intents, named_jobs, own_jobs, question, remember
from handlers.asking.followups import conversation, dispatch, new_job, no_job
from handlers.asking.help_requests import is_not_for_the_bot
from handlers.asking.ids import find_ids, is_talk
from handlers.asking.material import Material, read_question
from handlers.core.context import Context
from handlers.core.visibility import Room
from handlers.ports.chat import ChatError, Post, Reacted
from handlers.ports.message import Code, Mention, Message, compose, paragraph
from handlers.store.records import Answered

_PRIVATE_FIRST = Pattern(r"(?is)(?:--?|[–—])?private(?:ly)?(?:\s+(.*))?")
_PRIVATE_LAST = Pattern(r"(?is)(.*\S)\s+(?:--?|[–—])?private(?:ly)?[.!]?")
_QUOTED_LINES = 6


async def on_command(context: Context, text: str) -> None:
    text = _without_private(context, text)
    context.invited = True
    context.reply.parent = _parent(context, text)
    in_words = is_talk(text) and (intents.intent_of(text) or question.needs_no_job(text))
    async with context.reply.working(bool(text) and not in_words and context.posts_lookups):
        if not text:
            await own_jobs.my_jobs(context)
            return
        material = await read_question(context, typed=text)
        if material.says_enough or not await conversation.about_latest(context, material):
            await question.answer(context, material)
            await dispatch.add_what_was_asked(context, material)


async def on_mention(context: Context, post: Post) -> None:
    """Also for a direct message. If the post alone is not enough, the whole thread is read."""
    post = replace(post, text=_without_private(context, post.text))
    context.invited = True
    async with context.reply.working(context.posts_lookups):
        material = await read_question(context, [post])
        earlier = await remember.in_thread(context.app, post.place)
        if await conversation.follow_up(context, post, earlier, material, addressed=True):
            return
        vague = not material.says_enough
        if vague and not post.place.thread and await conversation.about_latest(context, material):
            return
        by_id = material.ids.alone or (material.talk and material.ids.best)
        asked_for = bool(earlier) and earlier[-1].wants_more and not by_id
        general = material.talk and question.needs_no_job(post.text)
        if post.place.thread and (asked_for or vague) and not general:
            await question.answer(context, await _whole_thread(context, post, earlier))
        else:
            await question.answer(context, material)
            await dispatch.add_what_was_asked(context, material)


async def on_reaction(context: Context, event: Reacted) -> None:
    if await context.reply.taken():
        return
    try:
        post = await context.chat.read(event.channel, event.post_id)
    except ChatError as error:
        await context.reply.aside(compose("I could not read that message.", str(error)))
        return
    if not post.from_self:
        context.reply.place = post.thread
        await _on_picked(context, post)


async def on_shortcut(context: Context, post: Post) -> None:
    if post.from_self:
        await context.tell("I wrote that message. Pick one with an error or a job id.")
    elif await context.reply.taken():
        await context.tell("I have answered that message already, in its thread.")
    else:
        await _on_picked(context, post)


async def on_follow_up(context: Context, post: Post, earlier: Sequence[Answered]) -> None:
    """A post under one of the bot's replies. The bot stays out of talk between people."""
    last = earlier[-1]
    material = await read_question(context, [post])
    context.invited = last.invited and last.user == context.viewer.user
    if await conversation.follow_up(context, post, earlier, material, addressed=False):
        return
    wants_more = last.wants_more or not last.cause
    ids, named = material.ids, material.talk and named_jobs.is_named(post.text)
    has_id = ids.alone or ids.sure or (not last.is_diagnosis and (ids.likely or named))
    output = not material.talk or material.is_telling
    # Under a complete answer, an error is a new one: "now I get this".
    for_others = is_not_for_the_bot(post.text) or (
        material.talk and post.text.lstrip().startswith("@")
    )
    new_error = material.is_telling and not for_others
    if not (has_id or output if wants_more else new_error):
        if material.talk and not any(record.is_diagnosis for record in earlier):
            await no_job.follow_up(context, post, last)
        return
    async with context.reply.working(context.posts_lookups):
        if output and last.wants_more:
            await question.answer(context, await _whole_thread(context, post, earlier))
        else:
            pasted = material.pasted
            remark = await new_job.comparison(context, last, pasted) if pasted else None
            await question.answer(context, material.with_remark(remark))


async def _on_picked(context: Context, post: Post) -> None:
    context.invited = True
    async with context.reply.working(context.posts_lookups):
        material = await read_question(context, [post])
        if not material.says_enough:
            earlier = await remember.in_thread(context.app, post.place)
            material = await _whole_thread(context, post, earlier)
        if material.pasted and not material.says_enough and post.author != context.viewer.id:
            # "My job" in someone else's post is not a job of the person who picked it.
            material = replace(material, talk=False)
        await question.answer(context, material)


async def _whole_thread(context: Context, post: Post, earlier: Sequence[Answered]) -> Material:
    """All posts of the thread, and the text of the slash command that began it."""
    try:
        thread = await context.chat.thread(post.thread)
    except ChatError as error:
        await context.reply.aside(compose("I could not read this thread.", str(error)))
        thread = ()
    posts = [post if other.id == post.id else other for other in thread]
    if post not in posts:
        posts.append(post)
    shared = [record for record in earlier if context.room is Room.DIRECT or not record.private]
    material = await read_question(context, posts, next((r.typed for r in shared if r.typed), ""))
    if material.ids.sure or not shared or not shared[-1].job_id:
        return material
    return replace(material, ids=replace(material.ids, sure=(remember.reference(shared[-1]),)))


def _without_private(context: Context, text: str) -> str:
    text = text.strip()
    if found := _PRIVATE_FIRST.fullmatch(text) or _PRIVATE_LAST.fullmatch(text):
        context.go_private()
        return found[1] or ""
    return text


def _parent(context: Context, text: str) -> Message:
    ids, asker = find_ids(text, context.app.clusters), Mention(context.viewer.id)
    if ids.alone and ids.sure:
        jobs = f"job{'s' * (len(ids.sure) > 1)} {units.listing(ids.sure, 5)}"
        about = (
            f"How does {jobs} differ from {ids.versus}?" if ids.versus else f"What about {jobs}?"
        )
        return compose(shorten(about, 200), paragraph(asker, " asked."))
    # Others cannot see the text of a slash command, so it is quoted for them.
    lines = [shorten(line, 160) for line in redact(text).splitlines() if line.strip(" `")]
    quote = lines if len(lines) <= _QUOTED_LINES else ["…", *lines[-_QUOTED_LINES:]]
    return compose("What does this mean?", paragraph(asker, " asked:"), Code("\n".join(quote)))

"""Which events concern the bot, and which handler each goes to."""

from contextlib import suppress
from dataclasses import replace

from handlers.asking import remember
from handlers.core.app import App
from handlers.core.context import Context
from handlers.listeners import buttons, home, messages, support_channel
from handlers.listeners.commands import run_command, run_verb
from handlers.ports.chat import (
    Chat,
    ChatError,
    Command,
    Event,
    HomeOpened,
    Post,
    Posted,
    Pressed,
    Reacted,
    Shortcut,
)
from handlers.settings import on_platform
from handlers.store import amend, key_of
from handlers.store.records import Answered


def is_addressed(event: Event) -> bool:
    """Whether the event is meant for the bot.

    Another bot must mention it by name, or the two could answer each other for ever.
    """
    if isinstance(event, Posted):
        return event.mentioned or (event.direct and not event.post.from_bot)
    return not isinstance(event, HomeOpened)


def question_key(app: App, chat: Chat, event: Event) -> str | None:
    """A key that is the same each time an event is delivered, or None to ignore the event."""
    parts: tuple[object, ...]
    match event:
        case Command() | Pressed() | HomeOpened():
            parts = event.place.channel, event.user, event.id
        case Shortcut():
            parts = event.post.place.channel, event.post.id, event.user, event.respond_to
        case Reacted():
            # Slack puts a skin tone after "::".
            if event.emoji.partition("::")[0] not in app.settings.reactions:
                return None
            parts = event.channel, event.post_id, event.user
        case Posted(post=post):
            addressed = is_addressed(event)
            if post.from_self or (not addressed and (post.from_bot or event.edited)):
                return None
            if not (addressed or post.place.thread or app.settings.support_channels):
                return None
            parts = post.place.channel, post.id, addressed
    return key_of(chat.platform, type(event).__name__, *parts)


async def may_concern_us(app: App, chat: Chat, event: Event) -> bool:
    """A post that does not address the bot must be in one of its threads or channels.

    Other posts are never stored.
    """
    if not isinstance(event, Posted) or is_addressed(event):
        return True
    if await remember.in_thread(app, event.post.place):
        return True
    channel = event.post.place.channel
    support = on_platform(chat.platform, app.settings.support_channels)
    if support and channel not in support:
        with suppress(ChatError):
            return (await chat.channel(channel)).name in support
    return channel in support


async def dispatch(context: Context, event: Event) -> None:
    match event:
        case Command():
            if not await run_command(context, event.text):
                await messages.on_command(context, event.text)
        case Posted(post=post) if is_addressed(event):
            if await context.reply.taken():
                return
            if post.attachments or not await run_command(context, post.text):
                await messages.on_mention(context, post)
        case Posted():
            await _overheard(context, event.post)
        case Reacted():
            await messages.on_reaction(context, event)
        case HomeOpened():
            await home.on_opened(context)
        case Shortcut():
            await messages.on_shortcut(context, event.post)
        case Pressed(action="claim" | "resolve" | "link"):
            await run_verb(context, event.action, event.value)
        case Pressed():
            context.trail.action = event.action
            await buttons.on_press(context, event)


async def _overheard(context: Context, post: Post) -> None:
    app, user = context.app, context.viewer.user
    answers = await remember.in_thread(app, post.place)
    # Of the private answers in this thread, only the writer's own count.
    earlier = [record for record in answers if not record.private or record.user == user]
    if not answers:
        support = on_platform(context.chat.platform, app.settings.support_channels)
        if post.place.channel in support or context.channel_name in support:
            await support_channel.on_overheard(context, post)
    elif context.viewer.staff and user != answers[0].user:
        await _leave_thread_to_staff(app, answers)
    elif any(record.staff_replied for record in answers) or not earlier:
        return
    elif any(record.user == user for record in earlier) or await _began_thread(context, post):
        # A follow-up to a private answer is answered privately too.
        context.private = all(record.private for record in earlier)
        await messages.on_follow_up(context, post, earlier)


async def _leave_thread_to_staff(app: App, answers: list[Answered]) -> None:
    with app.despite_store():
        for record in answers:
            await amend(app.store, Answered, record.key, lambda r: replace(r, staff_replied=True))


async def _began_thread(context: Context, post: Post) -> bool:
    with suppress(ChatError):
        root = await context.chat.read(post.place.channel, post.place.thread or post.id)
        return root.author == post.author
    return False

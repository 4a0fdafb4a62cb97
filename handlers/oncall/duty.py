"""Who is on call, and how they are reached: always in a direct message."""

from collections.abc import AsyncIterator, Callable

import structlog

from handlers.core.app import App
from handlers.core.cards import prose
from handlers.core.context import Context
from handlers.core.people import identify, split_user, staff_on
from handlers.ports.chat import Chat, ChatError, Place
from handlers.ports.message import Mention, Message, Span, paragraph
from handlers.store import put
from handlers.store.records import Duty

log = structlog.get_logger()

_KEY = "oncall"
_MOST_STAFF_TOLD = 20


async def command(context: Context, argument: str) -> None:
    app = context.app
    duty = await app.store.get(Duty, _KEY)
    if argument.lower() == "take":
        await put(app.store, Duty(key=_KEY, at=app.now(), user=context.viewer.user))
        await context.tell("You are on call. Hand-overs and incidents now come to you.")
    elif argument.lower() == "off" and duty:
        await app.store.remove(duty)
        await context.tell("Nobody is on call now, so hand-overs go to all staff.")
    elif duty:
        who = paragraph(person(context.chat, duty.user), f", since {duty.at:%a %d %b %H:%M} UTC.")
        await context.tell("On call now:", who)
    else:
        how = prose("To go on call, write `/whyjob oncall take`.")
        await context.tell("Nobody is on call, so hand-overs go to all staff.", how)


def person(chat: Chat, user: str) -> Span:
    """Mention a user, or just name them if they are on another platform."""
    platform, user_id = split_user(user)
    return Mention(user_id) if platform == chat.platform else f"{user_id} on {platform}"


async def _places(app: App) -> AsyncIterator[tuple[Chat, Place]]:
    """The direct conversation with whoever is on call or, if nobody is, with each of staff."""
    duty = None
    with app.despite_store():
        duty = await app.store.get(Duty, _KEY)
    platform, user = split_user(duty.user if duty else "")
    if platform in app.chats and (place := await _place_of_staff(app, app.chats[platform], user)):
        yield app.chats[platform], place
        return
    for chat in app.chats.values():
        for user in sorted(await staff_on(chat, app.settings))[:_MOST_STAFF_TOLD]:
            if place := await _place_of_staff(app, chat, user):
                yield chat, place


async def notify(app: App, card: Callable[[Chat], Message]) -> list[str]:
    """Send on-call the card for their platform. Returns each post as "PLATFORM CHANNEL POST"."""
    posted = []
    async for chat, place in _places(app):
        try:
            post = await chat.post(place, card(chat))
            posted.append(f"{chat.platform} {place.channel} {post}")
        except ChatError as error:
            log.warning("cannot tell on-call", error=str(error))
    return posted


async def _place_of_staff(app: App, chat: Chat, user: str) -> Place | None:
    """The direct conversation with this user, or None if they are no longer staff."""
    try:
        if (await identify(app, chat, user)).staff:
            return await chat.direct_place(user)
    except ChatError as error:
        log.warning("cannot reach staff", user=user, error=str(error))
    return None

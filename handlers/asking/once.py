"""Keeps the bot from posting the same reply twice about one answer."""

from handlers.core.context import Context
from handlers.ports.message import Button, Message, compose
from handlers.store import key_of
from handlers.store.records import Answered


async def say(context: Context, record: Answered, message: Message) -> None:
    if await is_new(context, record, message):
        await _say(context, message)
    else:
        await said_already(context, record, message)


async def said_already(context: Context, record: Answered, said: Message) -> None:
    """Privately, so that the asker has a reply and the thread stays short."""
    # Two different questions can have one reply, so this says which reply is meant.
    which = None if said.headline.endswith(":") else said.headline
    buttons = oncall_button(context, record)
    await context.tell("I have nothing to add to what I said above.", which, buttons=buttons)


async def not_understood(context: Context, record: Answered) -> None:
    buttons = oncall_button(context, record)
    waits = record.cause.startswith(("queue.", "hold."))
    examples = (
        '"when will it start?" or "how can it start sooner?"'
        if waits
        else '"how do I fix it?" or "show the log"'
    )
    person = " For anything else, press Ask on-call." if buttons else ""
    hint = f'You can ask "why?", {examples}.{person}'
    message = compose("Sorry, I did not understand that.", hint, buttons=buttons)
    if await is_new(context, record, message):
        await _say(context, message)
    else:
        await context.tell("Sorry, I did not understand that either.", buttons=buttons)


def oncall_button(context: Context, record: Answered) -> tuple[Button, ...]:
    return (Button("Ask on-call", "handover", record.key),) if context.may_ask_oncall else ()


async def is_new(context: Context, record: Answered, message: Message) -> bool:
    """True only the first time that it is asked for this message."""
    return await context.app.claim(key_of("said", record.key, message), context.reply.key)


async def _say(context: Context, message: Message) -> None:
    await (context.show(message) if context.private else context.reply.say(message))

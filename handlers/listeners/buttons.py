"""The buttons on an answer. What a button shows depends on the rights of who presses it."""

import json
from collections.abc import Awaitable, Callable

from handlers.asking import question, remember
from handlers.asking.ids import Ids
from handlers.asking.material import Material
from handlers.asking.present import note_disclosure, present
from handlers.core import feedback
from handlers.core.cards import evidence_card
from handlers.core.context import Context
from handlers.core.visibility import Room, private_view
from handlers.listeners import watch
from handlers.lookups.lookup import Answer
from handlers.oncall import handovers
from handlers.ports.chat import Pressed
from handlers.ports.message import compose
from handlers.store.records import Answered

_FORGOTTEN = "I no longer have that answer."
_ASK_AGAIN = "Ask me again, with the job's id or the text."


async def on_press(context: Context, press: Pressed) -> None:
    # A button on a private message gets a private answer.
    context.private = context.private or (press.post_id is None and context.room is not Room.DIRECT)
    if press.action == "job":
        await _answer_chosen_job(context, press.value)
        return
    record = await remember.record_of(context.app, press.value)
    if record is None or press.action not in _ACTIONS:
        await context.refuse(_FORGOTTEN, _ASK_AGAIN)
    elif record.job_id and context.viewer.barred:
        await context.refuse(context.viewer.barred)
    else:
        context.trail.subjects.append(remember.reference(record) or "paste")
        context.trail.account = record.account
        await _ACTIONS[press.action](context, record)


async def _answer_chosen_job(context: Context, value: str) -> None:
    try:
        job, versus, asker = json.loads(value)
    except (TypeError, ValueError):
        await context.refuse(_FORGOTTEN, _ASK_AGAIN)
        return
    context.invited = asker == context.viewer.id
    material = Material(Ids((str(job),), versus=versus and str(versus), alone=True))
    async with context.reply.working(question.posts_lookups(context)):
        await question.answer(context, material, None)


async def _recalled(context: Context, record: Answered) -> tuple[Answer, bool] | None:
    """The answer, and whether it was looked up again.

    If it is gone or this person may not see it, they are told so and None is returned.
    """
    answer, looked_up_again = await remember.recall(context, record)
    if answer is None:
        await context.refuse(_FORGOTTEN, _ASK_AGAIN)
    elif private_view(context.viewer, answer, context.app.settings) is None:
        await context.refuse("This site shows a job only to its owner and to staff.")
    elif context.trail.refused:
        await context.refuse(answer.report.findings[0].summary)
    else:
        return answer, looked_up_again
    return None


async def _evidence(context: Context, record: Answered) -> None:
    settings = context.app.settings
    if (recalled := await _recalled(context, record)) is None:
        return
    answer, looked_up_again = recalled
    if view := private_view(context.viewer, answer, settings):
        remark = (
            "I looked the job up again for this." if looked_up_again and record.job_id else None
        )
        await context.reply.aside(evidence_card(view, settings.logs, remark))
        note_disclosure(context, view, f"to {context.viewer.user}")


async def _again(context: Context, record: Answered) -> None:
    here = record.channel == context.reply.place.channel
    context.private = context.room is not Room.DIRECT and (
        context.private or record.private or not here
    )
    context.invited = record.invited and record.user == context.viewer.user
    before = context.app.answers.get(record.key)
    async with context.reply.working(publicly=False):
        material = await remember.material_of(context, record)
        answer = await remember.make_again(context, material)
        if answer is None:
            await context.refuse(_FORGOTTEN, _ASK_AGAIN)
        elif context.trail.refused:
            await context.refuse(answer.report.findings[0].summary)
        elif before and _state_and_causes(before[1]) == _state_and_causes(answer):
            await context.reply.aside(compose("I have checked again, and nothing has changed."))
        else:
            await present(context, answer, material)


async def _watch(context: Context, record: Answered) -> None:
    await watch.start(context, remember.reference(record))


async def _handover(context: Context, record: Answered) -> None:
    if context.viewer.barred:
        await context.refuse(context.viewer.barred)
    elif recalled := await _recalled(context, record):
        await handovers.ask_oncall(context, record, recalled[0])


async def _helpful(context: Context, record: Answered) -> None:
    await feedback.vote(context, record, helpful=True)
    await context.reply.aside(compose("Thank you. I have noted that it helped."))


async def _wrong(context: Context, record: Answered) -> None:
    if (recalled := await _recalled(context, record)) is None:
        return
    await feedback.vote(context, record, helpful=False)
    await feedback.keep(context.app, record, recalled[0], "wrong")
    person = "To ask a person, press Ask on-call." if context.app.has_oncall else None
    kept = "Sorry. I have kept what I saw, without secrets, so that staff can fix the rule."
    await context.reply.aside(compose(kept, person))


def _state_and_causes(answer: Answer) -> object:
    report = answer.report
    return report.job and report.job.state, [(f.cause, f.summary) for f in report.findings]


_ACTIONS: dict[str, Callable[[Context, Answered], Awaitable[None]]] = {
    "evidence": _evidence,
    "again": _again,
    "watch": _watch,
    "handover": _handover,
    "helpful": _helpful,
    "wrong": _wrong,
}

"""The buttons on an answer. What a button shows depends on the rights of who presses it."""

import json
from collections.abc import Awaitable, Callable

from handlers.asking import question, remember
from handlers.asking.ids import Ids
from handlers.asking.material import Material
from handlers.asking.present import note_disclosure, present
from handlers.core import feedback
from handlers.core.cards import evidence_card
from handlers.core.context import Context, Refusal
from handlers.core.visibility import OWNERS_ONLY
from handlers.listeners import watch
from handlers.lookups.lookup import Answer
from handlers.oncall import handovers
from handlers.ports.chat import Pressed
from handlers.ports.message import compose
from handlers.store.records import Answered


async def on_press(context: Context, press: Pressed) -> None:
    # A button on a private message gets a private answer.
    if press.post_id is None:
        context.go_private()
    if press.action == "job":
        await _answer_chosen_job(context, press.value)
        return
    record = await remember.record_of(context.app, press.value)
    if record is None or press.action not in _ACTIONS:
        raise remember.Forgotten
    remember.return_to(context, record)
    await _ACTIONS[press.action](context, record)


async def _answer_chosen_job(context: Context, value: str) -> None:
    try:
        job, versus, asker = json.loads(value)
    except (TypeError, ValueError):
        raise remember.Forgotten from None
    context.invited = asker == context.viewer.id
    material = Material(Ids((str(job),), versus=versus and str(versus), alone=True))
    async with context.reply.working(context.posts_lookups):
        await question.answer(context, material)


async def _recalled(context: Context, record: Answered) -> tuple[Answer, bool]:
    """The answer, and whether it was looked up again. Refuses someone who may not see it."""
    answer, looked_up_again = await remember.recall(context, record)
    if context.private_view(answer) is None:
        raise Refusal(OWNERS_ONLY)
    if context.trail.refused:
        raise Refusal(answer.summary)
    return answer, looked_up_again


async def _evidence(context: Context, record: Answered) -> None:
    answer, looked_up_again = await _recalled(context, record)
    if view := context.private_view(answer):
        remark = "I looked the job up again for this." if looked_up_again and record.job_id else ""
        await context.reply.aside(evidence_card(view, context.app.settings.logs, remark))
        note_disclosure(context, view)


async def _again(context: Context, record: Answered) -> None:
    if record.private or record.channel != context.reply.place.channel:
        context.go_private()
    context.invited = record.invited and record.user == context.viewer.user
    before = context.app.answers.get(record.key)
    async with context.reply.working(publicly=False):
        material = await remember.material_of(context, record)
        answer = await remember.make_again(context, material)
        if context.trail.refused:
            raise Refusal(answer.summary)
        if before and _state_and_causes(before[1]) == _state_and_causes(answer):
            await context.reply.aside(compose("I have checked again, and nothing has changed."))
        else:
            await present(context, answer, material)


async def _watch(context: Context, record: Answered) -> None:
    await watch.start(context, remember.reference(record))


async def _handover(context: Context, record: Answered) -> None:
    context.require_member()
    answer, _ = await _recalled(context, record)
    await handovers.ask_oncall(context, record, answer)


async def _helpful(context: Context, record: Answered) -> None:
    await feedback.vote(context, record, helpful=True)
    await context.reply.aside(compose("Thank you. I have noted that it helped."))


async def _wrong(context: Context, record: Answered) -> None:
    answer, _ = await _recalled(context, record)
    await feedback.vote(context, record, helpful=False)
    await feedback.keep(context.app, record, answer, "wrong")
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

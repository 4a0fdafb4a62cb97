"""Gives an answer: remembers it, shows each person what they may see, and tells on-call."""

from collections.abc import Sequence
from contextlib import suppress

from diagnosis.model import Report, State
from diagnosis.report.privacy import without_private
from handlers.asking import remember
from handlers.asking.material import Material
from handlers.core import feedback
from handlers.core.cards import answer_card, notes_card
from handlers.core.context import Context
from handlers.core.people import identify
from handlers.core.visibility import Room, Visibility, owns, private_view, sight
from handlers.lookups.lookup import Answer
from handlers.oncall import alerts, incidents, notices
from handlers.ports.chat import ChatError
from handlers.ports.message import Button, Message
from handlers.store.records import Answered


async def present_deepened(
    context: Context, first: Answer, material: Material, slot: int = 0
) -> None:
    """Gives the first answer at once, and updates it if the slower lookups add something."""
    await present(context, first, material, slot)
    deeper = await context.access.deepen(first)
    old, new = first.report, deeper.report
    if (new.findings, new.notes) != (old.findings, old.notes):
        only_notes = old.findings == new.findings
        await present(context, deeper, material, slot, final=False, only_notes=only_notes)


async def present(
    context: Context,
    answer: Answer,
    material: Material,
    slot: int = 0,
    *,
    final: bool = True,
    only_notes: bool = False,
) -> None:
    """An answer is counted once, when it is given as `final`."""
    app, reply = context.app, context.reply
    seen = visibility_of(context, answer)
    if seen.posted and not await reply.take_floor():
        # Several people asked about this post at once. Only one of them gets a public answer.
        if seen.aside is None:
            return
        seen = Visibility(None, seen.aside)
    if seen.posted:
        await reply.open_thread()
    record = await remember.save(context, answer, material, slot, posted=seen.posted is not None)
    handover = await incidents.count(context, record, answer)
    unread = (report.findings[0].summary for report in material.unread)
    remarks = [*material.remarks, *unread]
    known = [*await notices.matching(app, answer), incidents.remark(handover) if handover else None]
    buttons = _buttons(context, record, answer)

    def card(report: Report, inside: bool) -> Message:
        more = known if inside and not context.viewer.barred else []
        return answer_card(report, app.settings.logs, buttons, [*more, *remarks])

    if seen.posted:
        addendum = notes_card(seen.posted) if only_notes else None
        await reply.say(card(seen.posted, context.room is not Room.OUTSIDE), slot, addendum)
        note_disclosure(context, seen.posted, "posted")
    if seen.aside and (seen.aside.notes or not only_notes):
        addendum = notes_card(seen.aside) if only_notes else None
        await reply.aside(card(seen.aside, True), slot, addendum)
        note_disclosure(context, seen.aside)
    if final:
        if seen.posted and seen.posted.withheld:
            await _tell_owner(context, answer, material, buttons)
        report = answer.report
        app.observer.answer(report.cluster, answer.cause, report.findings[0].confidence)
        await feedback.keep_if_unknown(app, record, answer)
    if handover:
        with app.despite_store():
            await alerts.publish(app, handover.key)


def note_disclosure(context: Context, shown: Report, how: str = "") -> None:
    """Without `how`, it was shown to the asker alone."""
    if without_private(shown).withheld and not shown.withheld:
        how = how or f"to {context.viewer.user}"
        context.trail.disclosed.append(f"{shown.cluster}:{shown.job and shown.job.id} {how}")


def visibility_of(context: Context, answer: Answer) -> Visibility:
    if context.private:
        return Visibility(None, context.private_view(answer))
    return sight(context.viewer, answer, context.app.settings, context.room, context.invited)


async def _tell_owner(
    context: Context, answer: Answer, material: Material, buttons: Sequence[Button]
) -> None:
    """If someone else asked about the owner's post, the owner gets the log text privately."""
    settings = context.app.settings
    for author in material.authors:
        if author == context.viewer.id:
            continue
        owner = await identify(context.app, context.chat, author)
        view = private_view(owner, answer, settings) if owns(owner, answer.report) else None
        if view and not view.withheld:
            with suppress(ChatError):
                card = answer_card(view, settings.logs, buttons)
                await context.chat.whisper(context.reply.place, author, card)
                note_disclosure(context, view, f"to {owner.user}")


def _buttons(context: Context, record: Answered, answer: Answer) -> list[Button]:
    report = answer.report
    if report.problem in remember.BAD_INPUT:
        return []
    in_queue = report.job and not report.job.state.ended and report.job.state is not State.UNKNOWN
    offered = {
        ("Evidence", "evidence"): not report.problem,
        ("Check again", "again"): record.job_id,
        ("Watch", "watch"): record.job_id and in_queue and report.scheduler != "swift",
        ("Ask on-call", "handover"): context.may_ask_oncall,
        ("Helpful", "helpful"): not report.problem,
        ("Wrong", "wrong"): not report.problem,
    }
    return [Button(label, action, record.key) for (label, action), on in offered.items() if on]

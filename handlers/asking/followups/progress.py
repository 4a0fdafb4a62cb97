"""The reply to "is it stuck?"."""

from diagnosis.model import Report, State
from diagnosis.notes import running
from handlers.core.cards import fix_blocks, prose
from handlers.ports.message import Block, Message, compose

_KINDS = (running.QUIET, running.ACTIVITY, running.IDLE)


def stuck(report: Report) -> Message:
    job, first = report.job, report.findings[0]
    if job is None or job.state is not State.RUNNING:
        ended = job and job.state.ended
        headline = "No, it has ended." if ended else "I do not see it running."
        return compose(headline, prose(first.summary))
    notes = [note for note in report.notes if note.kind in _KINDS]
    if not notes:
        why = "I see neither its log nor its use of CPUs." if report.cluster else "Give me its id."
        return compose("It is running, but I cannot tell if it makes progress.", why)
    blocks: list[Block] = []
    headline = "It is running. This is what I can see of its progress."
    if first.while_running:
        headline = first.summary
        blocks += prose(first.detail or ""), *fix_blocks(first.fixes)
    for note in notes:
        text = note.text
        if note.kind == running.QUIET and not first.while_running:
            verdict, _, text = text.partition(". ")
            headline = f"{verdict}."
        blocks += prose(text), *fix_blocks(note.fixes)
    return compose(headline, *blocks)

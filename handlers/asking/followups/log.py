"""The replies to "where is the log?" and "show the log"."""

from diagnosis.engine.log_end import LOG
from diagnosis.model import Report
from diagnosis.text import shell
from handlers.core.cards import code_block, command_block, withheld_note
from handlers.ports.message import Literal, Message, Part, compose, paragraph
from handlers.settings import Logs


def log(report: Report, logs: Logs, *, lines: bool) -> Message:
    notes = [note for note in report.notes if note.kind == LOG]
    job, has_text = report.job, any(note.evidence for note in notes)
    if job and job.state.waiting and not (job.started or has_text or report.withheld):
        return compose(f"{job.label} has not started, and I see no log of it yet.")
    if not notes and report.withheld:
        why = withheld_note(report, logs) if logs is Logs.NEVER else None
        return compose("A job's log is private, so I do not show it here.", why)
    if not notes:
        if not report.cluster:
            return compose("I have only the text that was sent here. Give me the job's id.")
        if report.scheduler == "swift":
            return compose("A Swift run keeps its logs in its run directory.")
        look = "Look at the output option in its script, and in the folder it was submitted from."
        return compose("The scheduler does not tell me where its log is.", look)
    parts: list[Part] = []
    for note in notes:
        parts.append(paragraph(Literal(note.text)))
        if lines:
            parts.append(code_block(line.text for line in note.evidence))
    if lines and has_text:
        return compose("This is the end of its log:", *parts)
    command = shell.show_ends(note.text for note in notes)
    parts += "To see its end:", command_block(command)
    unread = "Its log is empty, or I cannot read it. It should be here:"
    return compose("Its log is here:" if has_text else unread, *parts)

"""Where a job's log is, and its last lines, as private notes on its report."""

from dataclasses import replace

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.named_logs import path_of
from diagnosis.case.probes import LOG_TAIL
from diagnosis.engine.rounds import open_case
from diagnosis.model import Capture, Line, Note, Report
from diagnosis.report.finish import shorten
from diagnosis.report.privacy import without_private
from diagnosis.text.clean import clean_lines
from diagnosis.text.redact import redact

LOG = "log"
_LINES = 15
_LONGEST_LINE = 200


def with_log_end(inquiry: Inquiry, report: Report) -> Round[Report]:
    """Each note's text is a log's path, and its evidence is the end of that log."""
    case = open_case(inquiry)
    # Of an array, the task that the answer is about: another task may have succeeded.
    job_id = next(iter(report.findings[0].jobs), (report.job and report.job.id) or "")
    logs = (case.log(job_id, stream, LOG_TAIL) for stream in case.scheduler.log_streams)
    notes = {path_of(log): Note(LOG, redact(path_of(log)), _end(log)) for log in logs if log}
    if not notes:
        return case.round(report)
    public = replace(without_private(report), withheld=True)
    return case.round(replace(report, notes=(*report.notes, *notes.values()), public=public))


def _end(log: Capture) -> tuple[Line, ...]:
    # Before it is cut, since a key's first line is what marks the others as secret.
    lines = clean_lines(redact(log.text), log.source, private=True) if log.usable else []
    last = [line for line in lines if line.text.strip()][-_LINES:]
    return tuple(replace(line, text=shorten(line.text, _LONGEST_LINE)) for line in last)

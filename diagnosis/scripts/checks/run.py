"""Mistakes that show only when the script is compared with one run of it."""

import posixpath
from collections.abc import Iterator

from diagnosis.case.case import Case
from diagnosis.case.named_logs import path_of
from diagnosis.model import Cause, Job, State
from diagnosis.rules.log_files import job_logs, overwritten_logs
from diagnosis.scripts.checks.own_limits import own_limits
from diagnosis.scripts.checks.suspects import suspect
from diagnosis.scripts.checks.variables import variables
from diagnosis.scripts.model import Mistake
from diagnosis.scripts.script import Script
from diagnosis.scripts.source import TASK_VARIABLES, log_settings, output_files
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import show_ends

_INDEX = rf"""["']*\$\{{?(?:{"|".join(TASK_VARIABLES)})\}}?["' ]*"""
_PICKS_A_LINE = Pattern(rf"\bsed +(?:-n +)?{_INDEX}[pq]|\bNR *== *{_INDEX}(?:[{{\"']|$)")


def of_this_run(case: Case, job: Job, script: Script) -> Iterator[Mistake]:
    yield from (*variables(job, script), *own_limits(job, script))
    if job.state is not State.FAILED:
        return
    yield from _line_zero(job, script)
    if case.live and not case.awaiting:
        yield from list(_shared_log(case, job, script)) or _unread_errors(case, job, script)


def _line_zero(job: Job, script: Script) -> Iterator[Mistake]:
    if list(job.array_tasks[:2]) == [0] and (found := _PICKS_A_LINE.first(script.without_comments)):
        yield suspect(
            "line_zero",
            found[0],
            "picks a line by the task's index, but tasks count from 0 and lines from 1",
            "Let the array run from 1 to the number of lines, so that the last has a task too.",
            leads_to=(Cause.APP_EXCEPTION, Cause.APP_EXIT_CODE, Cause.FILE_MISSING),
        )


def _shared_log(case: Case, job: Job, script: Script) -> Iterator[Mistake]:
    lost, dialect = overwritten_logs(case, job), script.dialect
    mark = dialect.placeholders.get(dialect.id_variable)
    for setting, path in log_settings(script, job).items():
        if mark and posixpath.join(job.workdir or "", path) in lost:
            stem, suffix = posixpath.splitext(setting.value or "")
            yield suspect(
                "shared_log",
                setting.line,
                f"gives every run the same log, `{path}`, and a later job has written over this"
                " job's error",
                f"Put `{mark}`, the job's id, in the log's name.",
                setting.with_value(f"{stem}-{mark}{suffix}"),
            )


def _unread_errors(case: Case, job: Job, script: Script) -> Iterator[Mistake]:
    """The bot reads only files that are named like logs, and only under the job's folder."""
    logs = [log for log in job_logs(case, job) if log.usable]
    if any(log.text.strip() for log in logs):
        return
    named = [(s.line, path) for s, path in log_settings(script, job).items() if not logs]
    named += [(f.line, f.path) for f in output_files(script, job) if "stderr" in f.streams]
    paths = {posixpath.join(job.workdir or "", path): line for line, path in named}
    unread = [p for p in paths if "*" not in p and p not in map(path_of, logs)][-3:]
    if unread:
        yield suspect(
            "errors_elsewhere",
            paths[unread[-1]],
            f"sends the job's messages to `{unread[-1]}`, which I could not read",
            "Run this, and paste the result.",
            command=show_ends(unread),
        )

"""Goes from a workflow's console to the steps that failed, and diagnoses each by its own job."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from diagnosis.advice.wrappers import show_logs, without_submitting
from diagnosis.case.case import Case
from diagnosis.engine.child_jobs import diagnose_apart, owners_jobs
from diagnosis.judge.relations import VAGUE
from diagnosis.model import Basis, Cause, Finding, Fix, Job, Line, Note, Report, State
from diagnosis.report.finish import finish, finish_note
from diagnosis.rules.job_log import log_lines
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.workflows.console import Step, failed_steps
from diagnosis.workflows.tools import submitter

# Each step that is looked up costs several commands.
MOST_STEPS = 6
_MOST_NAMED = 4
_NUMBER = Pattern(r"\d+")


def with_steps(case: Case, report: Report) -> Report:
    """Adds the failed steps to a report, if the log or paste has a workflow tool's output."""
    job, root = report.job or Job(None), report.findings[0]
    is_step = submitter(job) is not None
    if is_step:
        notes = (replace(note, fixes=without_submitting(note.fixes)) for note in report.notes)
        report = replace(report, notes=tuple(notes))
    # A step's own log repeats the tool's report on it, and names no other step.
    task = replace(job, id=root.jobs[0]) if case.live and root.jobs else job
    console = case.paste if is_step else log_lines(case, task)
    steps = failed_steps(console)
    is_step = is_step or any(job.id and step.job_id == job.id for step in steps)
    if not steps or (root.cause.startswith("ok.") and not is_step):
        return report
    if not (case.live and case.inquiry.deep and job.owner):
        return report if case.live and is_step else _named(report, steps)
    found, missed = _looked_up(case, job, steps, console)
    if not found:
        return report if is_step else _named(report, steps)
    # The job that runs the tool may have met an end of its own, such as its time limit.
    verdicts = (f for f in report.findings if f.basis is Basis.VERDICT)
    own = [f for f in verdicts if not any(s.holds(x) for s in steps for x in f.evidence[:1])]
    notes_kept = () if is_step else report.notes
    return replace(
        report,
        findings=(*([] if is_step else own), *map(finish, found)),
        notes=(*notes_kept, *([_listing(missed, "I did not look into")] if missed else [])),
    )


def _looked_up(
    case: Case, asked: Job, steps: Sequence[Step], console: Sequence[Line]
) -> tuple[list[Finding], list[Step]]:
    """A finding for each different failure, and the steps that have none."""
    alike: dict[object, list[Finding]] = {}
    seen: set[str | None] = set()
    missed = list(steps)
    for step in _spread(steps)[:MOST_STEPS]:
        jobs = _jobs_of(case, asked, step, console)
        if jobs:
            missed.remove(step)
        jobs = [job for job in jobs if job.id not in seen]
        seen |= {job.id for job in jobs}
        for finding in _diagnosed(case, step, jobs):
            key = step.name, finding.rule, _NUMBER.sub("0", finding.summary)
            alike.setdefault(key, []).append(finding)
    found = [_as_one(findings) for findings in alike.values()]
    return sorted(found, key=lambda finding: finding.cause in VAGUE), missed


def _spread(steps: Sequence[Step]) -> list[Step]:
    """One of each name first: a rule that failed for 100 samples must not hide the others."""
    by_name: dict[str | None, list[Step]] = {}
    for step in steps:
        by_name.setdefault(step.name, []).append(step)
    return list(filter(None, chain(*zip_longest(*by_name.values()))))


def _jobs_of(case: Case, asked: Job, step: Step, console: Sequence[Line]) -> list[Job]:
    job_id = step.job_id
    if not job_id and step.folder:
        listed = case.scheduler.jobs_of_user(case, asked.owner or "")
        job_id = next((job.id for job in listed if job.workdir == step.folder), None)
    jobs = owners_jobs(case, asked, job_id)
    if not (jobs and jobs[0].state.ended and step.could_be(jobs[0], console)):
        return []
    if step.tool.whole_array and jobs[0].array_id:
        tasks = owners_jobs(case, asked, jobs[0].array_id)
        jobs += [task for task in tasks if task.state is State.FAILED and task.id != jobs[0].id]
    return jobs


def _diagnosed(case: Case, step: Step, jobs: Sequence[Job]) -> Iterator[Finding]:
    named = [replace(j, log_paths=(*j.log_paths, *step.logs)) for j in jobs if j.id == jobs[0].id]
    for group, said in (named, step.lines), (jobs[len(named) :], ()):
        if not group:
            continue
        for finding, its in diagnose_apart(case, group, said).groups:
            label = step.label(its[0].id)
            if finding.cause is Cause.APP_TASKS_FAILED and its[0].id == jobs[0].id:
                summary = f"{label} failed, but I did not find its own error."
                yield replace(
                    finding, summary=summary, fixes=_ask_for_logs([step]) or finding.fixes
                )
            elif not finding.cause.startswith("ok."):
                yield replace(
                    finding, summary=finding.summary.replace(f"Job {its[0].id}", label, 1)
                )


def _as_one(findings: Sequence[Finding]) -> Finding:
    first = findings[0]
    others = [job for finding in findings[1:] for job in finding.jobs]
    if not others:
        return first
    same = f"The same happened to {'job' if len(others) == 1 else 'jobs'} {units.listing(others)}."
    return replace(first.adding(same), jobs=(*first.jobs, *others))


def _named(report: Report, steps: Sequence[Step]) -> Report:
    """With no lookup: names the failed steps, and gives the command that shows their logs."""
    root, *others = report.findings
    if root.cause not in VAGUE or not (root.place is not None or root.basis is Basis.EXIT):
        more = [_listing(steps, "The console names")] if len(steps) > 1 else []
        return replace(report, notes=(*report.notes, *more))
    ask = _ask_for_logs(steps)
    if root.cause is Cause.APP_TASKS_FAILED or len(steps) > 1:
        errors = "its own error is" if len(steps) == 1 else "their own errors are"
        failed = f"{_labels(steps)} failed, but {errors} not in this output."
        heads = tuple(step.lines[0] for step in steps[:_MOST_NAMED])
        root = replace(root, summary=failed, evidence=(*heads, *root.evidence))
    return replace(report, findings=(finish(replace(root, fixes=ask or root.fixes)), *others))


def _listing(steps: Sequence[Step], lead: str) -> Note:
    text = f"{lead} {units.count(len(steps), 'failed step')}: {_labels(steps)}."
    heads = tuple(step.lines[0] for step in steps[:_MOST_NAMED])
    return finish_note(Note("workflow", text, heads, _ask_for_logs(steps)))


def _labels(steps: Sequence[Step]) -> str:
    first, *others = (step.label() for step in _spread(steps))
    shorter = (label.removeprefix(f"{steps[0].tool.name}'s ") for label in others)
    return units.listing([first, *shorter], _MOST_NAMED)


def _ask_for_logs(steps: Sequence[Step]) -> tuple[Fix, ...]:
    command = show_logs(_spread(steps))
    relative = any(not log.startswith("/") for step in steps for log in step.logs)
    where = " in the workflow's folder" if relative else ""
    text = f"Run this{where} to see the end of each log, and paste the result here."
    return (Fix(text, command),) if command else ()

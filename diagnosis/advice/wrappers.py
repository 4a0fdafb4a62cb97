"""Words a finding's fixes for the tool that ran the job: a workflow tool, or a launcher."""

import math
import posixpath
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import pairwise

from diagnosis.advice.subjects import for_subject
from diagnosis.case.case import Case
from diagnosis.catalogue.template import Values
from diagnosis.model import MEMORY, Cause, Change, Finding, Fix, Job, Line
from diagnosis.rules import overuse
from diagnosis.rules.job_log import log_lines
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import show_ends
from diagnosis.text.units import MB, MINUTE
from diagnosis.workflows.console import Step, steps_of
from diagnosis.workflows.tools import Tool, submitter, tools

MOST_LOGS = 12
# A submit line, a directive, or a line for a job script: a step has no script of the user's.
_BY_HAND = Pattern(
    r"(?m)(?:^|[&|;] *)(?:\w+=\S* )*(?:\S*/)?(?:sbatch|bsub|qsub|condor_submit|job submit)\b"
    r"|^#(?:SBATCH|BSUB|PBS|\$) |^\+?\w+ = |^set -ex$"
)
_LEAD_IN = Pattern(r" ?(?:Submit it again with:|Put your number in this line\.)$")
_IN_THE_SCRIPT = Pattern(r"\b([Ii]n) the job script")
_FOR = {"in": "for", "In": "For"}
_RAN_OUT_OF = {
    Cause.KILLED_MEMORY: MEMORY,
    Cause.APP_MEMORY: MEMORY,
    Cause.KILLED_WALLTIME: "walltime",
}


def for_tools(case: Case, job: Job, finding: Finding) -> Finding:
    if finding.cause.startswith("ok."):
        return finding
    on_record = submitter(job)
    if not on_record and finding.cause.startswith(("queue.", "hold.")):
        return finding
    lines = log_lines(case, job)
    text = "\n".join(line.text for line in lines)
    for tool in tools():
        if tool is on_record or tool.shows("marker", text):
            if (fitted := for_subject(case, job, finding, tool.name)) is not finding:
                finding = fitted.adding(fixes=[_next_run(tool, None, fitted)])
            elif tool.request:
                finding = _for_workflow(case, job, finding, tool, lines)
            elif advice := tool.fixes.get(finding.cause):
                finding = replace(finding, fixes=(*finding.advice, Fix(advice)))
    return finding


def without_submitting(fixes: Sequence[Fix]) -> tuple[Fix, ...]:
    return tuple(fix for fix in fixes if not _is_by_hand(fix))


def show_logs(steps: Sequence[Step]) -> str | None:
    logs = list(dict.fromkeys(log for step in steps for log in step.logs))[:MOST_LOGS]
    return show_ends(logs) if logs else None


def _is_by_hand(fix: Fix) -> bool:
    return bool(fix.command and _BY_HAND.search(fix.command))


def _for_workflow(
    case: Case, job: Job, finding: Finding, tool: Tool, lines: Sequence[Line]
) -> Finding:
    text = "\n".join(line.text for line in lines)
    shown, lines = _file_of(finding, lines)
    if shown and job.id and not case.live and not any(job.id in line.text for line in lines):
        # The id is that of another step, whose log was pasted with this one.
        writer = f"The step that wrote {posixpath.basename(shown[0])}"
        finding = replace(finding, summary=finding.summary.replace(job.label, writer, 1))
    steps = steps_of(tool, lines)
    cited = (step for line in finding.evidence for step in steps if step.holds(line))
    own = next((step for step in steps if job.id and step.job_id == job.id), None)
    step = own or next(cited, None)
    named = tool.step_of(replace(job, log_paths=(*job.log_paths, *shown)))
    is_step = bool(own) or named is not None or tool.shows("step_log", text)
    about_request = finding.cause.startswith(("killed.", "request.", Cause.APP_MEMORY))
    if not is_step:
        submits = tool.shows("submits", text)
        local = tool.shows("runs_locally", text) and not submits
        refused = finding.cause.startswith("request.")
        is_step = finding.place is not None and not local and bool(step or refused)
        # The job that runs the tool has a request of its own, which no step's setting changes.
        if about_request and not is_step and (case.live or submits):
            return finding
    step = step or (steps[0] if len(steps) == 1 else None)
    name = (step and step.name) or named
    values = Values(job.label, job.id, {"step": name} if name else {})
    request = _request(case, job, finding, tool, values)
    advice = tool.fixes.get(finding.cause)
    lead = request or (Fix(values.text(advice)) if advice else None)
    fixes: Sequence[Fix | None] = finding.advice
    if is_step:
        fixes = _for_a_step(case, job, finding, tool, lead)
    else:
        fixes = (lead, *fixes) if about_request else (*fixes, lead)
    if (is_step or step) and not request and not job.state.waiting:
        fixes = (*fixes, _next_run(tool, step, finding))
    return replace(finding, fixes=tuple(filter(None, fixes)))


def _file_of(finding: Finding, lines: Sequence[Line]) -> tuple[list[str], Sequence[Line]]:
    """Where `tail` has shown several logs: the path and the lines of the one that is cited."""
    cited = {line.place for line in finding.evidence[:1]}
    starts = [at for at, line in enumerate(lines) if line.text.startswith("==> ")]
    for start, end in pairwise([*starts, len(lines)]):
        if any(line.place in cited for line in lines[start:end]):
            return [lines[start].text.strip("=<> ")], lines[start:end]
    return [], lines


def _for_a_step(
    case: Case, job: Job, finding: Finding, tool: Tool, lead: Fix | None
) -> list[Fix | None]:
    """The tool's fix, and those of the others that work without a job script."""
    in_place: list[Fix] = []
    others: list[Fix] = []
    for fix in finding.fixes:
        if fix.change and fix.command and job.state.waiting and not _is_by_hand(fix):
            in_place.append(fix)
        elif fix.change and not (lead and lead.change):
            others.append(Fix(_reason(case, job, fix)))
        elif not fix.change and not _is_by_hand(fix):
            text = _IN_THE_SCRIPT.sub(lambda m: f"{_FOR[m[1]]} that {tool.noun}", fix.text)
            others.append(replace(fix, text=text))
    return [*in_place, lead, *others]


def _next_run(tool: Tool, step: Step | None, finding: Finding) -> Fix:
    if finding.cause.startswith(("system.", Cause.KILLED_PREEMPTED)):
        return Fix(f"To try once more, {tool.again}")
    again = f"After the fix, {tool.again}"
    more_to_see = finding.cause.startswith(("app.", "file.", Cause.KILLED_SIGNAL))
    if step and step.logs and more_to_see:
        where = f"This shows the end of the log of {step.label()}."
        return Fix(f"{again} {where}", show_logs([step]))
    return Fix(again)


def _request(case: Case, job: Job, finding: Finding, tool: Tool, values: Values) -> Fix | None:
    """The first change that the finding proposes, as the tool's own settings."""
    proposal = next((fix for fix in finding.fixes if fix.change), None)
    resource = _RAN_OUT_OF.get(finding.cause)
    had = job.request.walltime if resource == "walltime" else job.request.on_a_host(MEMORY)
    if resource and had and not proposal and finding.cause.startswith("killed."):
        proposal = overuse.fixes(case, job, resource)[0]
    if proposal and proposal.change:
        change, why = proposal.change, _reason(case, job, proposal)
        wanted = [field.name for field in fields(change) if getattr(change, field.name)]
    elif resource and not had:
        noun = "time" if resource == "walltime" else resource
        change, why, wanted = Change(), f"Ask for about twice the {noun} that it had.", [resource]
    else:
        return None
    request = tool.request
    settings = [request.get(f"{case.scheduler.name}_{k}") or request.get(k, "") for k in wanted]
    if not (settings and all(settings)):
        return None
    values = replace(values, groups={**values.groups, **_amounts(change)})
    line = request["command"].replace("{settings}", request["separator"].join(settings))
    how = f"{tool.name} makes the request. {values.text(request['text'])}"
    text = f"For later runs: {how}" if job.state.waiting else f"{why} {how} Then {tool.again}"
    return Fix(text, values.command(line), change=change)


def _amounts(change: Change) -> dict[str, str]:
    amounts = {
        "mb": change.memory and math.ceil(change.memory / MB),
        "minutes": change.walltime and math.ceil(change.walltime / MINUTE),
        **{key: getattr(change, key) for key in ("cpus", "gpus", "nodes", "queue")},
    }
    return {gap: str(amount) for gap, amount in amounts.items() if amount}


def _reason(case: Case, job: Job, fix: Fix) -> str:
    """A fix's text, without what it says of submitting by hand."""
    no_resubmit = case.scheduler.syntax.why_no_resubmit(job, fix.change or Change())
    return _LEAD_IN.sub("", fix.text).replace(no_resubmit or "", "").strip()

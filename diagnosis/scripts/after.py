"""Compares a job's script with how the job ended, and puts the mistake that caused it first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.judge.verdict import Verdict, judge
from diagnosis.model import Candidate, Cause, Doubt, Finding, Fix, Job, Note, State, Support
from diagnosis.model.finding import sentences
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.stated_reason import last_words
from diagnosis.scripts import mistakes as wording
from diagnosis.scripts.checks.run import of_this_run
from diagnosis.scripts.checks.typed import given_as_command, in_submit_command
from diagnosis.scripts.dialect import WITH_SCRIPTS, dialect_named
from diagnosis.scripts.inherited import with_inherited
from diagnosis.scripts.model import Mistake, Setting, Severity
from diagnosis.scripts.pasted import find_script
from diagnosis.scripts.script import Script
from diagnosis.scripts.shell_errors import by_the_script
from diagnosis.scripts.source import TASK_VARIABLES, script_of
from diagnosis.text import units

# How a job ends or waits that lacks what a setting of each kind would have given it.
_LACKS = {
    "memory": (Cause.KILLED_MEMORY, Cause.APP_MEMORY),
    "disk": (Cause.KILLED_DISK,),
    "walltime": (Cause.KILLED_WALLTIME, Cause.QUEUE_MAINTENANCE),
    "gpus": (Cause.ENV_CUDA, Cause.REQUEST_GPUS),
    "cpus": (Cause.ENV_MPI, Cause.REQUEST_CPUS, Cause.KILLED_CPUTIME),
    "nodes": (Cause.ENV_MPI, Cause.REQUEST_NODES),
    "queue": (Cause.REQUEST_WALLTIME, Cause.REQUEST_MEMORY, Cause.REQUEST_CPUS, Cause.REQUEST_GPUS),
}
_VAGUE = (Cause.UNKNOWN, Cause.APP_EXIT_CODE)
_SMALLEST_LIKELY_MEMORY = 50 * units.MB


def with_script(case: Case, job: Job, found: Sequence[Candidate], verdict: Verdict) -> Verdict:
    """A new verdict if a mistake in the script explains the first finding; else the same one."""
    script, mistakes = _examined(case, job)
    if not script:
        return verdict
    if (reconsidered := by_the_script(case, job, script, found)) != list(found):
        found, verdict = reconsidered, judge(reconsidered)
    findings = (with_inherited(script, job, finding) for finding in verdict.findings)
    verdict = replace(verdict, findings=tuple(findings))
    symptom = verdict.findings[0]
    behind = [m for m in mistakes if _explains(case, job, script, m, symptom)]
    # An empty variable is only the result of a directive that was ignored.
    behind = [m for m in behind if _loses_the_array(script, m)] or behind
    if not behind:
        return verdict
    mistake = wording.candidate(script, behind)
    doubt = behind[0].doubt if behind[0].severity is Severity.SUSPECT else None
    guessed = doubt or _may_be_meant(behind[0])
    # A job that "succeeded" by leaving its work behind did not, but nothing shows what was lost.
    unseen = symptom.cause is Cause.OK_COMPLETED
    said = symptom.summary.replace("; nothing here says why", "")
    doubts = [Doubt(text) for text in (doubt, _assumed(case, script)) if text]
    root = replace(
        symptom,
        cause=Cause.KILLED_SIGNAL if unseen else symptom.cause,
        rule=mistake.rule,
        summary=mistake.summary,
        support=Support.ASSUMPTION if unseen else symptom.support,
        detail=sentences(mistake.detail, said),
        evidence=(*mistake.evidence[:4], *symptom.evidence),
        fixes=_then_submit(mistake, behind) + (_otherwise(symptom) if guessed else ()),
        doubts=(*symptom.doubts, *doubts),
    )
    if symptom.cause in _VAGUE:
        root = replace(root, cause=mistake.cause, basis=mistake.basis, support=Support.ASSUMPTION)
    why = f"{mistake.rule} names the mistake behind it"
    others = (replace(c, set_aside=why) if c.cause is symptom.cause else c for c in found)
    return judge([root, *others])


def script_notes(case: Case, job: Job, findings: Sequence[Finding]) -> tuple[Note, ...]:
    """The script's other mistakes, which the next run would meet."""
    script, mistakes = _examined(case, job)
    told = {line.place for finding in findings for line in finding.evidence}
    others = [
        mistake
        for mistake in mistakes
        if mistake.line.place not in told and _still_matters(mistake)
    ]
    return wording.notes(script, others, "Also") if script else ()


def _may_be_meant(mistake: Mistake) -> bool:
    """Whether a value with no unit may be just what its author wanted, and only too small."""
    if mistake.severity is not Severity.MISTAKE:
        return bool(mistake.misread)
    sizes = (s.amount or 0 for s in mistake.misread if s.kind == "memory")
    return any(size >= _SMALLEST_LIKELY_MEMORY for size in sizes)


def _still_matters(mistake: Mistake) -> bool:
    # The job was submitted, so the scheduler did read what it was given.
    harms = mistake.ignored or mistake.misread or mistake.leads_to
    return mistake.skips_work or bool(mistake.severity is Severity.MISTAKE and harms)


def _examined(case: Case, job: Job) -> tuple[Script | None, list[Mistake]]:
    # Fetching the script must not delay the first answer.
    if case.blind or (case.live and not case.inquiry.deep and not case.in_paste(find_script)):
        return None, []
    if script := script_of(case, job):
        typed = (*in_submit_command(case, job, script), *given_as_command(job, script))
        # The scheduler wrote a wrapped command's script, so nobody can edit its first line.
        wrapped = any(mistake.rule == "wrap_not_bash" for mistake in typed)
        own = [
            m for m in wording.mistakes_in(case, script) if not (wrapped and m.rule == "not_bash")
        ]
        return script, [*typed, *own, *of_this_run(case, job, script)]
    if case.awaiting or case.scheduler.name not in WITH_SCRIPTS:
        return None, []
    unseen = Script((), dialect_named(case.scheduler.name), (), ())
    return unseen, list(in_submit_command(case, job, unseen))


def _explains(case: Case, job: Job, script: Script, mistake: Mistake, symptom: Finding) -> bool:
    if symptom.cause in (Cause.REQUEST_SYNTAX, Cause.FILE_FORMAT) and not job.id:
        # The submit command refused the script.
        refused = not (mistake.ignored or mistake.misread) and mistake.severity is Severity.MISTAKE
        return refused and mistake.cause is symptom.cause
    # A step that is still running when its job's script ends is cancelled.
    left_behind = Cause.OK_COMPLETED in mistake.leads_to and job.state is State.COMPLETED
    if left_behind and symptom.cause in (Cause.KILLED_CANCELLED, Cause.KILLED_SIGNAL):
        return True
    if mistake.silent and _program_spoke(case, job, script):
        return False
    if symptom.cause in mistake.leads_to:
        if mistake.shown_by is None:
            return symptom.cause is not Cause.OK_COMPLETED or _ended_at_once(job)
        shown = mistake.shown_by.search(symptom.summary)
        return bool(shown or mistake.shown_by.first([*symptom.evidence, *log_lines(case, job)]))
    if symptom.cause in _VAGUE and job.state is State.FAILED and mistake.leads_to:
        return mistake.cause is Cause.FILE_FORMAT and mistake.severity is Severity.MISTAKE

    if _loses_the_array(script, mistake) and not job.array_id:
        uses_index = any(name in script.code.used for name in TASK_VARIABLES)
        return uses_index and symptom.cause in (Cause.FILE_MISSING, Cause.APP_EXCEPTION, *_VAGUE)

    def lacking(settings: Sequence[Setting]) -> Iterator[Setting]:
        return (s for s in settings if symptom.cause in _LACKS.get(s.kind, ()))

    # Options on the command line overrule the script, so what the job got must bear it out.
    return any(_got(job, s) is not True for s in lacking(mistake.ignored)) or any(
        _got(job, s, exactly=True) is not False for s in lacking(mistake.misread)
    )


def _program_spoke(case: Case, job: Job, script: Script) -> bool:
    """Whether the log ends in a sentence that is no `echo` of the script's."""
    said = last_words(case, log_lines(case, job), ())
    start = " ".join(said.text.split()[:2]) if said else ""
    return bool(start) and not any(start in line.text for line in script.lines)


def _loses_the_array(script: Script, mistake: Mistake) -> bool:
    return any(f" {setting.name}" in script.dialect.array_directive for setting in mistake.ignored)


def _got(job: Job, setting: Setting, exactly: bool = False) -> bool | None:
    """Whether the job had what the setting asks for; None if its record does not tell."""
    kind, request, asked = setting.kind, job.request, setting.amount
    if kind == "queue":
        return job.queue in (setting.value or "").split(",") if job.queue else None
    if kind == "gpus":
        return request.in_all(kind) > 0
    if kind in ("cpus", "nodes"):
        count = request.in_all(kind) if kind == "cpus" else request.hosts_needed
        return count >= (units.parse_int(setting.value) or count + 1)
    has = request.walltime if kind == "walltime" else request.on_a_host(kind)
    if not (has and asked):
        return None
    if not exactly:
        return has >= asked
    # The value may count for each CPU, and schedulers round a tiny one up.
    slack = units.MINUTE if kind == "walltime" else 128 * units.MB
    return has <= asked * (1 if kind == "walltime" else request.in_all("cpus") or 1) + slack


def _ended_at_once(job: Job) -> bool:
    return job.usage.walltime is not None and job.usage.walltime < units.MINUTE


def _then_submit(mistake: Candidate, behind: Sequence[Mistake]) -> tuple[Fix, ...]:
    first, *others = mistake.fixes
    again = " Then submit the job again." if behind[0].edits else ""
    return (replace(first, text=first.text + again), *others)


def _otherwise(symptom: Finding) -> tuple[Fix, ...]:
    return tuple(replace(fix, text=f"If that is not it: {fix.text}") for fix in symptom.fixes[:1])


def _assumed(case: Case, script: Script) -> str | None:
    pasted = case.live and script.lines and not script.lines[0].private
    return "This takes the pasted script to be the one that was submitted." if pasted else None

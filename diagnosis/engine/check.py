"""The report on a job script that has not been submitted."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.registry import scheduler_named
from diagnosis.catalogue.index import builtin_catalogue
from diagnosis.engine import problems
from diagnosis.judge.verdict import judge
from diagnosis.model import Candidate, Cause, Line, Report, Site, Support
from diagnosis.report.finish import finish, finish_note
from diagnosis.scripts import cluster, mistakes
from diagnosis.scripts.dialect import WITH_SCRIPTS
from diagnosis.scripts.model import Severity
from diagnosis.scripts.pasted import find_script, too_long
from diagnosis.scripts.script import Script, interpreter_of, read_script

_NO_CLUSTER = "whether the request fits a cluster (none was asked)"


def script_in(paste: Sequence[Line], scheduler: str | None = None) -> Script | None:
    """Reads a file or a message as a job script. A `#!` line is enough to make it one."""
    if not paste or too_long(paste):
        return None
    # A file is a script from its first line to its last. A message may have words around it.
    typed = any(line.source == "paste" for line in paste)
    lines = pasted.lines if typed and (pasted := find_script(paste)) else paste
    own = read_script(lines)
    if scheduler in WITH_SCRIPTS and (own or interpreter_of(lines)):
        # A submit file and a shell script have nothing in common to compare.
        alike = (scheduler == "htcondor") == bool(own and not own.dialect.prefix)
        return read_script(lines, scheduler) if alike else own
    # With no directive to go by, only the first line and the line ends can be judged.
    return own or (read_script(lines, "slurm") if interpreter_of(lines) else None)


def check(inquiry: Inquiry, user: str | None = None) -> Round[Report]:
    """With a live inquiry, also checks the request against the cluster and `user`'s limits."""
    script = script_in(inquiry.paste, inquiry.site.scheduler if inquiry.live else None)
    return check_script(inquiry, script, user) if script else Round(_no_script(inquiry.paste), ())


def check_script(inquiry: Inquiry, script: Script, user: str | None = None) -> Round[Report]:
    name = script.dialect.name
    if inquiry.site.scheduler != name:
        inquiry = replace(inquiry, site=Site(), live=False)
    # Without the paste, no line of the script is taken for a scheduler's output.
    case = Case(replace(inquiry, paste=()), scheduler_named(name), builtin_catalogue())
    found = mistakes.mistakes_in(case, script)
    candidates = list(mistakes.candidates(script, found))
    clean = Candidate(Cause.OK_SCRIPT, "script.clean", f"{cluster.CLEAN}.", Support.MESSAGE)
    if case.live:
        with case.guard("the request against the cluster"):
            job = replace(mistakes.job_of(case, script), owner=user)
            candidates += cluster.obstacles(case, script, job)
            clean = clean if candidates else cluster.prospects(case, script, job) or clean
        if not user:
            case.could_not_check("the limits on you and your account (I do not know your login)")
    else:
        case.could_not_check(_NO_CLUSTER)
    verdict = judge(candidates or [clean])
    warnings = [mistake for mistake in found if mistake.severity is Severity.WARNING]
    unplaced = not (case.live or script.directives) and bool(script.dialect.prefix)
    if unplaced:
        case.not_checked, warnings = ["what the job asks for (the script has no directives)"], []
    report = Report(
        tuple(map(finish, verdict.findings)),
        None if unplaced else name,
        case.site.name,
        notes=tuple(map(finish_note, mistakes.notes(script, warnings, "Warning"))),
        not_checked=tuple(case.not_checked),
        commands=tuple(capture.source for capture in case.consulted.values()),
        rulings=verdict.rulings,
        faults=tuple(case.faults),
    )
    return case.round(report)


def instead_of(report: Report, inquiry: Inquiry) -> Report:
    """Replaces the report with a check of the pasted script, if the paste shows nothing else."""
    pasted = find_script(inquiry.paste)
    if inquiry.live or pasted is None:
        return report
    first = report.findings[0]
    if not (script := script_in(pasted.lines)):
        return report
    # An error counts unless the script only quotes it: a log may follow with nothing to mark it.
    quoted = all(_is_quoted(line, script) for line in first.evidence)
    if first.cause is not Cause.UNKNOWN and (pasted.has_output or not quoted):
        return report
    checked = check_script(inquiry, script).result
    # "No mistake" is no answer to a failure, and says little where there is no request to check.
    open_question = pasted.has_output or not any(s.is_request for s in script.settings)
    return report if open_question and checked.findings[0].cause is Cause.OK_SCRIPT else checked


def _is_quoted(evidence: Line, script: Script) -> bool:
    line = next((x for x in script.lines if x.place == evidence.place), None)
    return bool(line and (line in script.code.continued or set(line.text) & set("#\"'=")))


def _no_script(paste: Sequence[Line]) -> Report:
    if too_long(paste):
        why, remedy = "it is larger than 256 KB", "Send the part down to the first commands."
    else:
        why = "it has no `#SBATCH`, `#BSUB`, `#PBS` or `#$` line, and is no submit file"
        remedy = "Send the file that you give to sbatch, bsub, qsub or condor_submit."
    return problems.unreadable("that as a job script", why, remedy)

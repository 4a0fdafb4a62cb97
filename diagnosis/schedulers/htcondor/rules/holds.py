"""Held and removed jobs. The reason's text counts before its code, which a site may set."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import Row
from diagnosis.model import Basis, Candidate, Cause, Doubt, Fix, Job, Line, State, Support
from diagnosis.model.facts import Actor, Cancelled, Fact, Held
from diagnosis.report.finish import shorten
from diagnosis.rules.facts import from_fact
from diagnosis.rules.rows import from_row, from_state
from diagnosis.rules.signatures import quote, scan
from diagnosis.schedulers.htcondor import reasons
from diagnosis.schedulers.htcondor.classad.evaluator import JOB, Evaluator, string_in
from diagnosis.schedulers.htcondor.classad.parser import parse
from diagnosis.schedulers.htcondor.classad.values import Unsupported, truth
from diagnosis.schedulers.htcondor.job import whole
from diagnosis.schedulers.htcondor.parsers import ads
from diagnosis.schedulers.htcondor.rules import overuse, restarts
from diagnosis.schedulers.htcondor.syntax import release_command
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import chain

_NEARLY_ALL = 0.9
_BY_USER = Pattern(r"\(by user ([^\s)@]+)")
_BY_DAG = Pattern(r"OtherJobRemoveRequirements|DAG (?:Abort|Removed)|DAGMan")
_NO_OUTPUT = Pattern(r"\(errno 2\)|No such file")
_EXPRESSION = Pattern(
    r"(job attribute|system macro) (\w+) expression '?(.*?)(?:'? ?evaluated to (\w+)|$)"
)


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    held_last = whole(job.native, "lastjobstatus") in (ads.HELD, None)
    if job.state is State.HELD:
        yield from _with_own_error(case, job, _hold(case, job))
    elif job.state is State.CANCELLED:
        removal = explain_reason(case, job, "removereason") or from_state(case, job, "removed")
        # Whoever cleared a held job away is not the reason that it failed.
        hold = explain_reason(case, job, "holdreason", "lastholdreason") if held_last else None
        tidied = removal.cause == Cause.KILLED_CANCELLED or _only_tidied(job)
        if hold and tidied and not hold.cause.startswith(("hold.", "queue.")):
            since = "It was held for that, and has since been removed."
            removal = hold.adding(since, removal.evidence[:1])
        yield from _with_own_error(case, job, removal)
    elif job.state in (State.UNKNOWN, State.PENDING) and not case.live:
        # With nothing newer in a paste, its last hold is what is being asked about.
        old = explain_reason(case, job, "lastholdreason")
        if old and not old.cause.startswith(("hold.", "queue.")):
            yield replace(old, support=Support.ASSUMPTION, basis=max(old.basis, Basis.SYMPTOM))


def explain_reason(case: Case, job: Job, *names: str) -> Candidate | None:
    """Explains the reason in the first of these attributes. None if the job has none of them."""
    name = next((name for name in names if string_in(job.native, name)), None)
    if name is None:
        return None
    text, line = str(string_in(job.native, name)), job.lines[name]
    person = _BY_USER.search(text)
    # A site's own tool may act under a user's name, and then its words say why.
    by_hand = person and (person[1] == job.owner or "via condor_" in text)
    if not by_hand and (found := by_words(case, job, text, line)):
        return found
    if person:
        return from_fact(case, job, _by_person(job, person[1], line, name == "removereason"))[0]
    code = whole(job.native, "holdreasoncode") if name == "holdreason" else None
    return _by_code(case, job, code, text, line) or _by_some_rule(case, job, text, line)


def by_words(case: Case, job: Job, text: str, line: Line) -> Candidate | None:
    if policy := _EXPRESSION.search(text):
        return _by_expression(case, job, line, *policy.groups())
    known = [found for found in scan(case, job, [line]) if found.basis <= Basis.GENERIC]
    if known:
        found = replace(min(known, key=lambda found: found.basis), basis=Basis.VERDICT)
        ours = case.speaker(found.rule) == "htcondor"
        measured = _measured(case, job, found.cause, text, line) if ours else None
        return measured or _released(job, found, by_first_fix=ours)
    if _BY_DAG.search(text) and job.state is State.CANCELLED:
        return from_state(case, job, "removed with its DAG", line)
    kinds = reasons.subjects_of(text)
    return _by_row(case, job, kinds[0], text, line) if kinds else None


def _hold(case: Case, job: Job) -> Candidate:
    code = whole(job.native, "holdreasoncode")
    found = explain_reason(case, job, "holdreason") or explain_reason(case, job, "vacatereason")
    if not found and "holdreasoncode" in job.lines:
        found = _by_code(case, job, code, "", job.lines["holdreasoncode"])
    return found or from_state(case, job, "held")


def _with_own_error(case: Case, job: Job, found: Candidate) -> Iterator[Candidate]:
    """Some holds only follow from the program's failure, which is then the answer."""
    lacks_output = found.cause is Cause.FILE_TRANSFER and _NO_OUTPUT.first(found.evidence)
    if found.cause is Cause.APP_EXIT_CODE or lacks_output:
        for error in restarts.last_error(case, job)[:1]:
            if error.basis <= Basis.GENERIC or found.cause == Cause.APP_EXIT_CODE:
                error = replace(error, basis=Basis.VERDICT, place=None)
                yield _released(job, error.adding(evidence=found.evidence), by_first_fix=False)
    yield found
    if found.cause == Cause.KILLED_RESTARTS:
        yield from (e for e in restarts.last_error(case, job)[:1] if e.basis <= Basis.FATAL)


def _measured(case: Case, job: Job, cause: Cause, text: str, line: Line) -> Candidate | None:
    if cause == Cause.KILLED_RESTARTS:
        return restarts.too_many(case, job, text, line)
    resource = cause.removeprefix("killed.")
    if resource in ("memory", "disk", "walltime"):
        return overuse.exceeded(case, job, resource, text, line)
    return None


def _by_row(case: Case, job: Job, row: Row, text: str, line: Line) -> Candidate:
    found = from_row(case, row, job, quote(line, ""), stopped=reasons.stopped(job))
    if row.cause is Cause.QUEUE_NEW:
        return found
    measured = _measured(case, job, row.cause, text, line)
    if measured is None:
        return _released(job, found, by_first_fix=True)
    # A keyword is borne out by figures that show the limit reached.
    figures = measured.figures
    over = figures and figures.asked and (figures.used or 0) >= figures.asked * _NEARLY_ALL
    return replace(measured, support=Support.FIGURES if over else row.support)


def _by_code(case: Case, job: Job, code: int | None, text: str, line: Line) -> Candidate | None:
    row = reasons.meaning_of_code(code, text)
    if row is None or (text and row.cause is Cause.KILLED_POLICY):
        return None
    return _by_row(case, job, row, text, line).adding(evidence=job.cite("holdreasoncode"))


def _by_expression(
    case: Case, job: Job, line: Line, whose: str, name: str, expression: str, result: str | None
) -> Candidate:
    policy = ("its own" if whose == "job attribute" else "the pool's") + f" {name} expression"
    if result == "UNDEFINED":
        found = _by_policy(case, job, "undefined expression", line, policy=policy)
        return found if whose == "job attribute" else replace(found, cause=Cause.KILLED_POLICY)
    branches = [name] if name == "OnExitHold" else _branches(case, job, expression)
    rows = {row.rule: row for branch in branches for row in reasons.subjects_of(branch)[:1]}
    if len(rows) == 1:
        # An expression names the attribute that it tests, which is more than a keyword.
        row = replace(rows.popitem()[1], support=Support.MESSAGE)
        return _by_row(case, job, row, "", line).leading_with(f"What stopped it is {policy}.")
    found = _by_policy(case, job, "true expression", line, policy=policy)
    options = "; or ".join(row.says.partition("because ")[2] for row in rows.values())
    return replace(found, doubts=(Doubt(f"Either {options}."),)) if rows else found


def _by_policy(case: Case, job: Job, key: str, line: Line, **gaps: str) -> Candidate:
    found = from_state(case, job, key, quote(line, ""), stopped=reasons.stopped(job), **gaps)
    return _released(job, found, by_first_fix=True)


def _branches(case: Case, job: Job, expression: str) -> list[str]:
    """A policy joins several rules with `||`: those that hold for the job, or else all of them."""
    with suppress(Unsupported):
        parts = parse(expression).operands("||")
        ad = {**job.native, "jobstatus": job.native.get("lastjobstatus", str(ads.RUNNING))}
        evaluator = Evaluator(ad, {}, int((job.ended or case.now).timestamp()))
        true = [part for part in parts if truth(evaluator.value(part, JOB)) is True]
        return [part.text for part in (true if case.live and true else parts)]
    return expression.split("||")


def _only_tidied(job: Job) -> bool:
    subjects = reasons.subjects_of(string_in(job.native, "removereason") or "")
    return any("tidying" in row.tags for row in subjects)


def _by_some_rule(case: Case, job: Job, text: str, line: Line) -> Candidate:
    reason = shorten(text, 160)
    if whole(job.native, "holdreasoncode") in (3, 21, 26) or "PERIODIC" in text.upper():
        return _by_policy(case, job, "some policy", line, reason=reason)
    gaps = {"stopped": reasons.stopped(job), "reason": reason}
    return from_state(case, job, "unknown reason", quote(line, ""), **gaps)


def _released(job: Job, found: Candidate, *, by_first_fix: bool) -> Candidate:
    """A held job stays held when its fault is fixed, so the release joins or follows the fix."""
    if job.state is not State.HELD:
        return found
    release = release_command(job)
    if not (by_first_fix and found.fixes):
        return found.adding(fixes=[Fix("Then release it.", release)])
    first, *others = found.fixes
    command = chain(first.command, release)
    first = replace(first, text=f"{first.text} Then release it.", command=command)
    return replace(found, fixes=(first, *others))


def _by_person(job: Job, user: str, line: Line, removed: bool) -> Fact:
    """For a reason that ends in "(by user NAME)"."""
    by = Actor.named(user, job.owner)
    if removed:
        return Cancelled(rule="htcondor.removed", by=by, name=user, evidence=(line,))
    by = Actor.OWNER if by is Actor.PERSON else by
    return Held(
        rule="htcondor.held_by_hand", by=by, name=user, owner_can_release=True, evidence=(line,)
    )

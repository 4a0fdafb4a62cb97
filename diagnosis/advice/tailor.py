"""Fits a finding to its job: the workflow tool, the quota, the log, and the site's own words."""

from dataclasses import replace

from diagnosis.advice.amounts import with_sensible_amounts
from diagnosis.advice.disk_space import with_space
from diagnosis.advice.idle_cpus import with_idle_cpus
from diagnosis.advice.log_end import with_last_words, with_log_outcome, with_own_advice
from diagnosis.advice.programs import SAME_SIGNAL, advice_for
from diagnosis.advice.step_logs import with_step_log
from diagnosis.advice.subjects import for_subject
from diagnosis.advice.time_left import with_time_left
from diagnosis.advice.wrappers import for_tools
from diagnosis.case.case import Case
from diagnosis.catalogue.signature import Wording
from diagnosis.catalogue.template import Values
from diagnosis.model import Finding, Fix, Job
from diagnosis.rules.fixes import fixes
from diagnosis.rules.job_log import log_lines


def tailor(case: Case, job: Job, finding: Finding) -> Finding:
    """For every ranked finding, whichever rule made it."""
    with case.guard("the advice for workflow tools, quotas and the site"):
        finding = with_sensible_amounts(job, finding)
        for adjust in (
            _for_signal,
            for_subject,
            _for_program,
            _for_admin,
            with_time_left,
            with_idle_cpus,
            with_space,
            with_log_outcome,
            with_last_words,
            with_own_advice,
            with_step_log,
            for_tools,
        ):
            finding = adjust(case, job, finding)
        for wording in case.catalogue.wordings:
            if wording.covers(finding.rule, finding.cause):
                finding = _reworded(case, job, finding, wording)
    return finding


def _for_signal(case: Case, job: Job, finding: Finding) -> Finding:
    if finding.fixes or not (entry := case.catalogue.entry(SAME_SIGNAL.get(finding.rule, ""))):
        return finding
    templates = entry.signature.fixes
    return replace(finding, fixes=fixes(case, job, templates, Values(job.label, job.id)))


def _for_program(case: Case, job: Job, finding: Finding) -> Finding:
    for advice in advice_for(case.catalogue, finding, log_lines(case, job)):
        finding = _reworded(case, job, finding, advice)
    return finding


def _for_admin(case: Case, job: Job, finding: Finding) -> Finding:
    """Adds "tell an administrator" where only they can fix the fault, and no fix says so yet."""
    theirs = finding.cause.admin and not finding.by_design and finding.place is not None
    if not (theirs and finding.fixes) or any("administrator" in fix.text for fix in finding.fixes):
        return finding
    tell = Fix("If that does not help, tell an administrator: the cluster may be at fault.")
    return finding.adding(fixes=[tell])


def _reworded(case: Case, job: Job, finding: Finding, wording: Wording) -> Finding:
    values = Values(job.label, job.id, {"summary": finding.summary})
    own = fixes(case, job, wording.fixes, values)
    summary = wording.summary and values.text(wording.summary.replace("{summary}", "\0"))
    return replace(
        finding.adding(wording.detail and values.text(wording.detail)),
        summary=summary.replace("\0", finding.summary) if summary else finding.summary,
        fixes=own if wording.replace_fixes else (*finding.fixes, *own),
        links=(*finding.links, *wording.links),
    )

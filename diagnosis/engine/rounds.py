"""One round of a diagnosis: from the captures so far to a report and the probes still wanted."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case, Scheduler
from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.probes import AnyProbe, LogProbe
from diagnosis.case.registry import recognise, scheduler_named
from diagnosis.catalogue.index import Catalogue, builtin_catalogue
from diagnosis.engine import problems
from diagnosis.engine.check import instead_of
from diagnosis.engine.child_jobs import with_children
from diagnosis.engine.public_view import public_view
from diagnosis.engine.unseen import with_closed_log
from diagnosis.engine.workflow_steps import with_steps
from diagnosis.jobs import as_public, diagnose_jobs
from diagnosis.model import Capture, Job, Line, Outcome, Report, Site
from diagnosis.model.capture import NOT_RECORDED
from diagnosis.notes.collect import collect_notes
from diagnosis.report.finish import finish, finish_note
from diagnosis.report.pictures import with_picture_warnings
from diagnosis.rules.signatures import scheduler_of
from diagnosis.scripts.after import script_notes

MOST_ROUNDS = 24


def diagnose(inquiry: Inquiry, catalogue: Catalogue | None = None) -> Round[Report]:
    case = open_case(inquiry, catalogue)
    scheduler, job_id = case.scheduler, inquiry.job_id
    if job_id is not None and not scheduler.is_id(job_id):
        return case.round(_placed(case, problems.malformed_id(job_id, scheduler)))
    jobs = _read_jobs(case)
    if case.live and not jobs:
        return case.round(_placed(case, problems.lookup_failure(case, job_id or "")))
    of_the_record = dict(case.consulted)
    report = _report(case, jobs)
    with case.guard("the job script"):
        report = instead_of(report, inquiry)
    if case.live:
        blind = Case(case.inquiry, scheduler, case.catalogue, blind=True)
        blind.consulted = {key: c for key, c in of_the_record.items() if not c.private}
        if len(blind.consulted) < len(of_the_record):
            # The record itself was made with private text, as a Swift run's is.
            jobs = _read_jobs(blind) or [Job(job_id, jobs[0].state, owner=jobs[0].owner)]
        # The answer of an early round is only shown when time runs out, so it gets the cause alone.
        seen = _placed(blind, Report(())) if case.awaiting else _report(blind, jobs)
        read = [*case.consulted.values()]
        public = with_closed_log(case, public_view(report, seen, blind, read), read)
        own = with_closed_log(case, report, read)
        # Last, so that a stranger learns nothing of the steps that a private log names.
        report, public = _deeper(case, own), _deeper(blind, public)
        withheld = public.withheld or own.findings != report.findings != public.findings
        return case.round(replace(report, public=replace(public, withheld=withheld)))
    return case.round(_deeper(case, report))


def _deeper(case: Case, report: Report) -> Report:
    read, unchecked = len(case.consulted), len(case.not_checked)
    with case.guard("the workflow's steps"):
        with_its_steps = with_steps(case, report)
        unchanged = with_its_steps.findings == report.findings
        report = with_children(case, with_its_steps) if unchanged else with_its_steps
    return replace(
        report,
        not_checked=(*report.not_checked, *case.not_checked[unchecked:]),
        commands=(*report.commands, *[c.source for c in case.consulted.values()][read:]),
        faults=tuple(case.faults),
    )


def _report(case: Case, jobs: Sequence[Job]) -> Report:
    diagnosis = diagnose_jobs(case, jobs or [Job(None)])
    if case.blind:
        diagnosis = replace(diagnosis, job=as_public(diagnosis.job))
    notes = collect_notes(case, jobs, diagnosis)
    with case.guard("the job's script"):
        notes += script_notes(case, diagnosis.job, diagnosis.findings)
    report = Report(
        tuple(map(finish, diagnosis.findings)),
        job=_subject(case, jobs, diagnosis.job),
        notes=tuple(map(finish_note, notes)),
        not_checked=tuple(case.not_checked),
        to_run=tuple(case.to_run),
        rulings=diagnosis.rulings,
    )
    return _placed(case, with_picture_warnings(report, case.paste))


def settled(inquiry: Inquiry, catalogue: Catalogue | None = None) -> Report:
    """The final report when no more commands can be run, as when a bundle is replayed."""
    step = diagnose(inquiry, catalogue)
    for _ in range(MOST_ROUNDS):
        if not step.wanted:
            break
        absent = {probe.key: not_recorded(probe) for probe in step.wanted}
        step = diagnose(inquiry := inquiry.with_captures(absent), catalogue)
    return step.result


def not_recorded(probe: AnyProbe) -> Capture:
    source = probe.path if isinstance(probe, LogProbe) else probe.key
    return Capture(source, outcome=Outcome.FAILED, status=None, errors=NOT_RECORDED)


def open_case(inquiry: Inquiry, catalogue: Catalogue | None = None) -> Case:
    catalogue = catalogue or builtin_catalogue()
    scheduler = None if inquiry.live else _scheduler_in_paste(inquiry.paste, catalogue)
    scheduler = scheduler or scheduler_named(inquiry.site.scheduler)
    if inquiry.site.scheduler not in (None, scheduler.name):
        # A paste from some other cluster: this site's settings do not hold for it.
        inquiry = replace(inquiry, site=Site())
    return Case(inquiry, scheduler, catalogue)


def site_for(paste: Sequence[Line], sites: Sequence[Site], catalogue: Catalogue | None) -> Site:
    """The site settings to use for a paste. They apply only if just one cluster can be meant."""
    shown = _scheduler_in_paste(paste, catalogue or builtin_catalogue()) if sites else None
    possible = [site for site in sites if shown is None or site.scheduler == shown.name]
    if len(possible) == 1:
        # Its name and zone are left out: nothing proves that the paste comes from there.
        return replace(possible[0], name=None, timezone=None)
    kinds = {site.scheduler for site in possible}
    return Site(scheduler=kinds.pop() if len(kinds) == 1 else None)


def _scheduler_in_paste(paste: Sequence[Line], catalogue: Catalogue) -> Scheduler | None:
    if scheduler := recognise(paste):
        return scheduler
    name = scheduler_of(catalogue, paste)
    return scheduler_named(name) if name else None


def _read_jobs(case: Case) -> Sequence[Job]:
    with case.guard(f"the {case.scheduler.title} record"):
        return case.scheduler.jobs(case, case.inquiry.job_id)
    return ()


def _subject(case: Case, jobs: Sequence[Job], example: Job) -> Job | None:
    """The job that the report is about. For an array: its own id, and the example task's state."""
    if case.live and len(jobs) > 1:
        return replace(example, id=case.inquiry.job_id)
    return example if jobs else None


def _placed(case: Case, report: Report) -> Report:
    return replace(
        report,
        scheduler=case.scheduler.name or None,
        cluster=case.site.name,
        faults=tuple(case.faults),
        commands=tuple(capture.source for capture in case.consulted.values()),
    )

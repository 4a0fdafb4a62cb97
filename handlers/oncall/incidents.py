"""Hands over what only an administrator can fix, and groups similar failures in one alert."""

from dataclasses import replace
from datetime import timedelta

from diagnosis.model import Cause, Confidence, Finding, Problem, Report
from diagnosis.report.privacy import without_private
from diagnosis.text.patterns import Pattern
from handlers.core.app import App
from handlers.core.context import Context
from handlers.lookups.lookup import Answer
from handlers.oncall import handovers
from handlers.oncall.alert_cards import SUSPECT_NODE, users_in
from handlers.oncall.known_trouble import doing
from handlers.ports.message import Bold, Part, paragraph
from handlers.settings import Logs
from handlers.store import amend
from handlers.store.records import Answered, Handover, Sighting, Stage

# A job that ended longer ago than this is handed over only if someone asks for that.
_STALE = timedelta(days=1)
_TOP_OF_PATH = Pattern(r"(?:^|[\s'\"‘(=])((?:/(?:mnt|net|nfs|gpfs|lustre|cvmfs))?/[\w.-]+)")
_PLACE_IN_CODE = Pattern(r'\S+: line \d+|File "[^"]*"|^/\S+/bin/\S+:')
_ON_THE_NODE = ("/tmp", "/var", "/dev", "/usr", "/bin", "/local")
_NO_ACCESS = (Problem.UNREACHABLE, Problem.UNTRUSTED_HOST, Problem.LOGIN_REFUSED)


async def count(context: Context, record: Answered, answer: Answer) -> Handover | None:
    """Open or join a hand-over if the cause needs one. Returns it if on-call must be told."""
    app = context.app
    if not context.may_ask_oncall:
        return None
    with app.despite_store():
        handover = await _count(context, _with_cluster(app, record, answer.report), answer)
        return handover if handover and handover.stage != Stage.QUIET else None
    return None


def remark(handover: Handover) -> Part:
    """What the asker is told about the hand-over."""
    if handover.stage == Stage.RESOLVED:
        return paragraph(Bold("This was a known problem"), ", and on-call has marked it resolved.")
    if handover.incident:
        known = Bold("This is a known problem, and not your fault.")
        return paragraph(known, f" Other people have it too, and on-call {doing(handover)}.")
    return f"This needs an administrator, so on-call {doing(handover)}."


async def _count(context: Context, record: Answered, answer: Answer) -> Handover | None:
    app = context.app
    report = without_private(answer.report) if app.settings.logs is Logs.NEVER else answer.report
    finding, now = report.findings[0], app.now()
    ended = report.job.ended if report.job else None
    age = now - ended if ended and ended.tzinfo else timedelta()
    suspect = next((note.culprit for note in report.notes if note.culprit), None)
    admin, system = _who_can_fix(report)
    if age > _STALE or not (admin or system or suspect):
        return None
    if not (admin or system):
        topic = f"{SUSPECT_NODE} {record.cluster} {suspect}"
    elif finding.cause == Cause.HOLD_ADMIN or age > app.settings.incident_window:
        topic = handovers.job_topic(record)
    else:
        topic = f"cause {record.cluster} {finding.cause}"
    if record.job_id and (told := await _told_already(app, record, answer)):
        await handovers.attach(app, told, record)
        return told

    def is_current(handover: Handover) -> bool:
        lately = now - handover.last_seen <= app.settings.incident_window
        return handover.stage != Stage.RESOLVED and (lately or not topic.startswith("cause"))

    stage = Stage.OPEN if admin or suspect else Stage.QUIET
    handover, _ = await handovers.open_for(context, topic, record, answer, stage, is_current)
    culprit = _culprit(app, answer.report) or suspect or ""
    if not await handovers.attach(app, handover, record, culprit):
        return handover
    users = users_in(await app.store.find(Sighting, handover=handover.key))

    def updated(latest: Handover) -> Handover:
        incident = latest.incident or users >= app.settings.incident_users
        opens = latest.stage == Stage.QUIET and (incident or stage is Stage.OPEN)
        stage_now = Stage.OPEN if opens else latest.stage
        return replace(latest, last_seen=now, incident=incident, stage=stage_now)

    return await amend(app.store, Handover, handover.key, updated)


def _culprit(app: App, report: Report) -> str | None:
    finding = report.findings[0]
    from_log = any(line.private for line in finding.evidence)
    if from_log and app.settings.logs is Logs.NEVER:
        return None
    return _file_system(finding) or finding.culprit


def _file_system(finding: Finding) -> str | None:
    """The top folder of the path in a file system error. That is at fault, not the node."""
    lines = finding.evidence if finding.cause == Cause.SYSTEM_FILESYSTEM else ()
    texts = (_PLACE_IN_CODE.sub("", line.text) for line in lines)
    tops = [found[1] for text in texts for found in _TOP_OF_PATH.finditer(text)]
    return tops[-1] if tops and tops[-1] not in _ON_THE_NODE else None


def _who_can_fix(report: Report) -> tuple[bool, bool]:
    """Whether only an administrator can fix it, and whether it is the cluster's fault."""
    finding = report.findings[0]
    if report.problem in _NO_ACCESS:
        # One failed connection may be chance, so on-call is told only when several people have one.
        return report.problem is not Problem.UNREACHABLE, True
    if finding.confidence is Confidence.LOW or finding.by_design:
        return False, False
    return finding.cause.admin, finding.cause.startswith("system.")


async def _told_already(app: App, record: Answered, answer: Answer) -> Handover | None:
    """The hand-over that already has this job, so that asking again sends no second alert."""
    for seen in reversed(
        await app.store.find(Sighting, cluster=record.cluster, job_id=record.job_id)
    ):
        handover = await app.store.get(Handover, seen.handover)
        if handover and handover.stage != Stage.QUIET and handover.cause == answer.cause:
            job = answer.report.job
            # A job that still waits after the hand-over was resolved is a new problem.
            if handover.stage != Stage.RESOLVED or (job and job.state.ended):
                return handover
    return None


def _with_cluster(app: App, record: Answered, report: Report) -> Answered:
    """For a paste, fill in the cluster if only one has the paste's scheduler."""
    alike = [
        n for n, cluster in app.clusters.items() if report.scheduler in (None, cluster.scheduler)
    ]
    return replace(record, cluster=alike[0]) if not record.cluster and len(alike) == 1 else record

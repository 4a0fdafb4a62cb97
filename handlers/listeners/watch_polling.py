"""Polls watched jobs, and sends a direct message when one starts, goes quiet, is held or ends."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import structlog

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.registry import scheduler_named
from diagnosis.engine import queries
from diagnosis.model import Job, Outcome, Problem, Report, State
from diagnosis.notes.running import QUIET
from handlers.asking.followups.progress import stuck
from handlers.asking.ids import Ids
from handlers.asking.material import Material
from handlers.asking.present import note_disclosure, present
from handlers.core.app import App
from handlers.core.context import Context, direct_context
from handlers.core.people import split_user
from handlers.core.visibility import may_see_record, owns
from handlers.lookups.lookup import Answer
from handlers.ports.chat import ChatError
from handlers.ports.cluster import Cluster, NoAccess
from handlers.ports.message import compose
from handlers.store import key_of
from handlers.store.records import Watch

log = structlog.get_logger()

FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(minutes=10)
# The most job ids in one command.
BATCH = 100

# From the ninth poll on, every third one also checks a running job's log: about twice an hour.
_FIRST_LOG_CHECK, _LOG_CHECK_EVERY = 9, 3

_ENDED = "ended"
# A running job whose owner has been told that it went quiet.
_QUIET = "quiet"
_NO_ANSWER = (Outcome.TIMED_OUT, Outcome.UNREACHABLE, Outcome.UNTRUSTED_HOST, Outcome.LOGIN_REFUSED)


async def poll(app: App, cluster: Cluster) -> None:
    """Check the cluster's watched jobs that are due, in as few commands as possible."""
    now = app.now()
    due = []
    for watch in await app.store.find(Watch, cluster=cluster.name):
        if watch.due <= now and split_user(watch.user)[0] in app.chats:
            pause = min(FIRST_PAUSE * 1.5 ** min(watch.polls, 20), LONGEST_PAUSE)
            # Round the time up, so that watches that began at different times share one poll.
            later = now + pause + timedelta(seconds=-(now + pause).timestamp() % 30)
            # Only the replica that saves the new time polls this watch now.
            if mine := await app.store.swap(replace(watch, due=later, polls=watch.polls + 1)):
                due.append(mine)
    for at in range(0, len(due), BATCH):
        batch = due[at : at + BATCH]
        jobs = await _states(app, cluster, list(dict.fromkeys(watch.job_id for watch in batch)))
        await asyncio.gather(*(_follow(app, cluster, watch, jobs) for watch in batch))


async def _states(app: App, cluster: Cluster, ids: Sequence[str]) -> Sequence[Job] | None:
    """The jobs that are in the queue, or None if the cluster did not answer."""

    def ask(inquiry: Inquiry) -> Round[Sequence[Job] | None]:
        step = queries.jobs_by_id(inquiry, ids)
        down = scheduler_named(inquiry.site.scheduler).down
        silent = any(
            capture.outcome in _NO_ANSWER or (down and down.search(capture.errors))
            for capture in inquiry.captures.values()
        )
        return Round(None if silent else step.result, step.wanted)

    try:
        return await app.lookups.query(cluster, ask)
    except NoAccess:
        return None


def overall_state(jobs: Sequence[Job]) -> str:
    """The state of a job, or of an array as a whole."""
    states = {job.state for job in jobs}
    for state in State.HELD, State.RUNNING, State.SUSPENDED, State.PENDING, State.UNKNOWN:
        if state in states:
            return State.RUNNING if state is State.SUSPENDED else state
    return _ENDED


def _has_id(job: Job, job_id: str) -> bool:
    """Whether `job_id` means this job. Schedulers print "77.server" for 77, and "55.0" for 55."""
    short, full = job_id.partition("@")[0], (job.id or "").partition("@")[0]
    return short in (full, job.array_id) or full.startswith((f"{short}.", f"{short}_", f"{short}["))


async def _follow(app: App, cluster: Cluster, watch: Watch, jobs: Sequence[Job] | None) -> None:
    state = overall_state([job for job in jobs or () if _has_id(job, watch.job_id)])
    still_quiet = state == State.RUNNING and watch.state == _QUIET
    if jobs is None or state == State.UNKNOWN or still_quiet:
        state = watch.state
    expired = watch.until <= app.now()
    check_log = jobs is not None and state == State.RUNNING and _log_check_is_due(watch)
    if state == watch.state and not (expired or check_log):
        return
    platform, user = split_user(watch.user)
    key = key_of("watch", watch.key, watch.at, watch.version)
    with structlog.contextvars.bound_contextvars(question=key):
        try:
            context = await direct_context(app, app.chats[platform], user, key)
            context.trail.action = "watch"
            updated = await _tell(context, cluster, watch, state)
        except ChatError as error:
            log.warning("cannot tell a watcher", error=str(error))
            updated = watch
        else:
            await context.audit("answered" if context.reply.said_something else "silent")
    if updated is None or expired:
        await app.store.remove(watch)
    elif updated != watch:
        await app.store.swap(updated)


async def _tell(context: Context, cluster: Cluster, watch: Watch, state: str) -> Watch | None:
    """Tell the watcher what has changed. Returns the updated watch, or None if it is over."""
    job = f"job {watch.job_id} on {cluster.name}"
    record = Report((), cluster.scheduler, cluster.name, Job(watch.job_id, owner=watch.account))
    if not may_see_record(context.viewer, record, context.app.settings):
        return watch
    if state in (_ENDED, State.HELD) and state != watch.state:
        answer = await context.access.job(cluster, watch.job_id, deep=True)
        if _is_news(answer, state):
            await present(context, answer, Material(Ids((watch.job_id,))))
            return None if state == _ENDED else replace(watch, state=state, polls=0)
        state = watch.state
    if watch.until <= context.app.now():
        await context.reply.say(
            compose(f"I have stopped watching {job}: the time limit for a watch has passed.")
        )
        return None
    if state != State.RUNNING:
        return replace(watch, state=state)
    if not watch.told_of_start:
        await context.reply.say(compose(f"J{job[1:]} has started."))
        return replace(
            watch, state=state, told_of_start=True, polls=0, due=context.app.now() + FIRST_PAUSE
        )
    quiet = _log_check_is_due(watch) and await _tell_if_quiet(context, cluster, watch)
    return replace(watch, state=_QUIET if quiet else state)


def _log_check_is_due(watch: Watch) -> bool:
    return watch.polls >= _FIRST_LOG_CHECK and watch.polls % _LOG_CHECK_EVERY == 0


async def _tell_if_quiet(context: Context, cluster: Cluster, watch: Watch) -> bool:
    """Tell the owner if the job's log has stopped growing. Returns whether they were told."""
    if context.viewer.account(cluster.name) != watch.account:
        return False
    answer = await context.access.job(cluster, watch.job_id, deep=True)
    view = context.private_view(answer)
    if not (view and owns(context.viewer, view) and any(n.kind == QUIET for n in view.notes)):
        return False
    told = stuck(view)
    headline = f"Job {watch.job_id} on {cluster.name} has stopped writing to its log."
    await context.reply.say(compose(headline, told.headline, *told.blocks))
    note_disclosure(context, view)
    return True


def _is_news(answer: Answer, state: str) -> bool:
    """Whether the full lookup confirms that the job has ended or is held."""
    report = answer.report
    if report.job is None:
        return report.problem is Problem.NOT_FOUND and state == _ENDED
    return report.job.state.ended or (report.job.state is State.HELD and state == State.HELD)

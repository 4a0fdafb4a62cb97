"""Replies about a job that waits: when it starts, how it could start sooner, what is in its way."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from diagnosis.case.registry import scheduler_named
from diagnosis.model import CPUS, GPUS, MEMORY, Cause, Change, Confidence, Fix, Job, Report, State
from diagnosis.resources.overview import Overview
from diagnosis.resources.prospects import Prospect
from diagnosis.text import units
from handlers.asking.amounts import resource_in
from handlers.core.cards import fix_blocks, general_words, prose
from handlers.ports.message import Message, compose

# If a job waits for one of these reasons, another queue may have room for it.
_FOR_ROOM = (
    Cause.QUEUE_PRIORITY,
    Cause.QUEUE_CPUS,
    Cause.QUEUE_MEMORY,
    Cause.QUEUE_GPUS,
    Cause.QUEUE_RESOURCES,
    Cause.QUEUE_RESERVED,
    Cause.QUEUE_NODES_DOWN,
    Cause.QUEUE_CLOSED,
)
_SMALLER = "A shorter time limit or a smaller request often helps: such a job fits into gaps."


def when(report: Report, now: datetime, show: Callable[[datetime], str]) -> Message:
    job, first = report.job or Job(None), report.findings[0]
    if job.state is State.RUNNING:
        since = f", since {show(job.started)}" if job.started else ""
        limit = job.request.walltime
        end = job.started + timedelta(seconds=limit) if job.started and limit else None
        ends = f"Its time limit ends {show(end)}." if end else None
        return compose(f"{job.label} is running{since}.", ends)
    if obstacle := _not_in_line(report):
        return obstacle
    title = scheduler_named(report.scheduler).title or "The scheduler"
    start = job.expected_start
    if start and (start.tzinfo is None or start > now):
        caveat = "That can change if other jobs end early, or if more urgent ones arrive."
        return compose(f"{title} estimates its start at {show(start)}.", caveat)
    if not report.cluster:
        ask = "With the job's id, I can look for the scheduler's own estimate."
        return compose("The text does not show when it will start.", ask)
    why = None if first.cause == Cause.UNKNOWN else general_words(report)
    return compose(f"I cannot say when: {title} gives no start time for it.", why)


def can_be_watched(report: Report) -> bool:
    in_queue = report.job and not report.job.state.ended
    return bool(in_queue and report.cluster and report.scheduler != "swift")


def watch(report: Report) -> Message:
    if can_be_watched(report):
        return compose("Press Watch, and I will message you when it starts, ends or is held.")
    if report.job and report.job.state.ended:
        return compose(f"{report.job.label} has already ended, so there is nothing to watch.")
    return compose("I can watch a job that is waiting or running. Give me its id.")


def sooner(report: Report, prospects: Sequence[Prospect]) -> Message:
    if obstacle := _not_in_line(report):
        return obstacle
    first = report.findings[0]
    changes = [fix for fix in first.fixes if fix.change]
    moves = any(fix.change and fix.change.queue for fix in changes)
    if first.cause in _FOR_ROOM and not moves and (move := _move(report, prospects)):
        changes.append(move)
    if changes:
        return compose("This may let it start sooner:", *fix_blocks(changes))
    if first.cause in _FOR_ROOM:
        return compose("I found no change that would start it now.", _SMALLER)
    return compose(f"It {first.cause.says}.", *fix_blocks(first.fixes))


def occupied(report: Report, question: str, state: Overview | None) -> Message:
    if state is None and report.findings[0].cause in _FOR_ROOM:
        known = prose(report.findings[0].summary)
        return compose("I cannot see the other jobs. I know only this:", known)
    if state is None:
        ask = None if report.cluster else "Give me the job's id, and I will look."
        return compose("I cannot see what is in use.", ask)
    job, first, pool = report.job or Job(None), report.findings[0], state.whole
    resource = resource_in(question) or (first.figures.resource if first.figures else None)
    if resource not in (CPUS, MEMORY, GPUS):
        resource = GPUS if job.request.on_a_host(GPUS) else CPUS
    stock = {CPUS: pool.cpus, MEMORY: pool.memory, GPUS: pool.gpus}[resource]
    place = state.queues[0][0].name if len(state.queues) == 1 else state.cluster
    if resource == GPUS and not stock.total:
        return compose(f"I see no GPUs in {place}.")
    if stock.free is None or not stock.total:
        return compose(f"The scheduler does not tell me how much of {place} is in use.")
    used = units.figure(resource, stock.total - stock.closed - stock.free)
    facts = [f"Free: {units.figure(resource, stock.free)}."]
    if stock.closed:
        facts.append(f"Down or reserved: {units.figure(resource, stock.closed)}.")
    if pool.waiting is not None:
        facts.append(f"Jobs waiting there: {pool.waiting:,}.")
    turn = prose(first.summary) if first.cause == Cause.QUEUE_PRIORITY else None
    return compose(
        f"Running jobs hold {used} of the {units.amount(resource, stock.total)} in {place}.",
        " ".join(facts),
        turn,
        footer="I do not show other users' names.",
    )


def _not_in_line(report: Report) -> Message | None:
    """The reply for a job that is not simply waiting for its turn."""
    job, first = report.job or Job(None), report.findings[0]
    fixes = tuple(fix_blocks(first.fixes[:1], "Fix: "))
    if job.state.ended or job.state is State.RUNNING:
        state = "has ended" if job.state.ended else "is running"
        return compose(f"{job.label} is not waiting: it {state}.")
    if first.cause == Cause.OK_SCRIPT:
        return compose("I see no mistake in it. Submit it, and then give me the job's id.")
    if first.cause.startswith("request.") and not (job.id or job.state.waiting):
        return compose("Fix this first. Then submit it, and give me the job's id.", *fixes)
    if first.cause.startswith("request."):
        will = "will not" if first.confidence is Confidence.HIGH else "will probably not"
        return compose(f"It {will} start as it is, however long you wait.", *fixes)
    if first.cause.startswith("hold."):
        return compose("It is held, and will not start until it is released.", *fixes)
    if job.state is State.HELD:
        return compose("It will not start by itself: this must be fixed first.", *fixes)
    if not (job.state.waiting or first.cause.startswith("queue.")):
        return compose("I see no waiting job here.", "Give me the id of the one you mean.")
    return None


def _move(report: Report, prospects: Sequence[Prospect]) -> Fix | None:
    """A move to the first other queue that has room for the job."""
    job, scheduler = report.job or Job(None), scheduler_named(report.scheduler)
    for each in prospects:
        name = each.queue.name
        if each.has_room and each.queue.usable and name not in (*job.queues, ""):
            ahead = units.count(each.waiting, "job") if each.waiting else None
            though = f", though {ahead} may go first" if ahead else ""
            return Fix(
                f"The {scheduler.word('queue')} {name} has room for it now{though}."
                " Check that it is meant for jobs like yours.",
                scheduler.syntax.modify(job, Change(queue=name)),
            )
    return None

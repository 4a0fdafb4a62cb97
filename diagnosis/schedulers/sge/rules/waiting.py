"""The reason for a wait that Grid Engine's settings or remarks give.

Its remarks say "only offers 0 slots" of busy and of impossible requests alike, and are often
turned off. So they decide only what the figures cannot.
"""

from collections.abc import Iterator, Sequence

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Fix, Job, State, Support
from diagnosis.model.facts import Waiting
from diagnosis.resources import offers
from diagnosis.rules import common_waits, placement
from diagnosis.rules.rows import from_state
from diagnosis.schedulers.sge import inventory, request
from diagnosis.schedulers.sge.job import asked_of, detail_of
from diagnosis.schedulers.sge.parsers.tables import Instance
from diagnosis.schedulers.sge.rules import limits, remarks, shut_out
from diagnosis.schedulers.sge.syntax import number_of, verify
from diagnosis.text import units
from diagnosis.text.shell import command

_OVER_LIMIT = "sge.never_{resource}"


def waiting(case: Case, job: Job) -> Iterator[Waiting]:
    if job.state is not State.PENDING:
        return
    if begin := _begin_time(case, job):
        yield Waiting(reason=begin, evidence=(), about_hosts=False, rule_if_over_limit=_OVER_LIMIT)
        return
    patterns = asked_of(job).queues
    named = [i for i in inventory.instances(case, job) if inventory.is_named(i, patterns)]
    suitable = [i for i in inventory.suitable(case, job) if inventory.is_named(i, patterns)]
    reason = None
    if case.live and (reason := shut_out.stated(case, job, named)):
        # The instances that are left belong to other queues, so their sizes must not speak.
        yield Waiting(reason=reason, evidence=(), has_place=True, rule_if_over_limit=None)
        return
    if case.live:
        reason = (
            _closed(case, job, suitable)
            or _throttled(case, job)
            or limits.stated(case, job, suitable)
            or _counted_out(case, job, suitable)
        )
    reason = reason or remarks.stated(case, job, measured=bool(named) and case.live)
    if not (reason or (job.cite("request") and placement.explain(case, job))):
        reason = _no_reason(case, job)
    yield Waiting(reason=reason, evidence=job.cite("pe"), rule_if_over_limit=_OVER_LIMIT)


def _begin_time(case: Case, job: Job) -> Candidate | None:
    start = job.expected_start
    if not start or (start <= case.now and not remarks.about(job, "time not")):
        return None
    now = command("qalter", "-a", "200001010000", number_of(job))
    found = common_waits.start_time(case, job, "sge.begin_time", start, now)
    return found.adding(evidence=job.cite("start"))


def _closed(case: Case, job: Job, suitable: Sequence[Instance]) -> Candidate | None:
    """A whole queue is disabled or suspended, and not just some of its hosts."""
    closed = {queue.name for queue in case.scheduler.queues(case, job) if not queue.open}
    names = sorted({instance.queue for instance in suitable})
    if not names or not closed.issuperset(names):
        return None
    by_calendar = all(set(instance.states) & set("CD") for instance in suitable)
    fixes = offers.move_to_open_queue(case, job, "Run it elsewhere.")
    return Candidate(
        Cause.QUEUE_CLOSED,
        "sge.closed",
        f"{job.label} is waiting because the queue {units.listing(names)} is closed"
        f" by {'its calendar' if by_calendar else 'an administrator'}.",
        Support.MESSAGE,
        evidence=(*job.cite("queues"), suitable[0].line),
        fixes=(*fixes, Fix("If you leave it, it starts when the queue is opened again.")),
    )


def _throttled(case: Case, job: Job) -> Candidate | None:
    detail = detail_of(job)
    most = units.parse_int(detail.get("maximum concurrency")) if detail else None
    tasks = case.scheduler.jobs(case, job.array_id) if most else ()
    if not (detail and most) or sum(task.state is State.RUNNING for task in tasks) < most:
        return None
    more = command("qalter", "-tc", 2 * most, number_of(job))
    found = common_waits.array_limit(case, job, "sge.task_concurrency", most, more)
    return found.adding(evidence=(*detail.cite("maximum concurrency"), *job.cite("state")))


def _counted_out(case: Case, job: Job, suitable: Sequence[Instance]) -> Candidate | None:
    """A consumable that the shared fit does not know, such as a licence, is all in use."""
    for name, text in inventory.other_resources(job).items():
        offered = [i.values[name] for i in suitable if name in i.values]
        each = request.amount(name, text)
        if not (each and offered) or any(value.source[1] != "c" for value in offered):
            continue
        best = max(offered, key=lambda value: request.amount(name, value.text) or 0)
        shared = best.source[0] == "g"
        slots = job.request.tasks if shared else job.request.tasks_on_a_host
        slots = slots if request.per_slot(case, name) else 1
        if (request.amount(name, best.text) or 0) < each * slots:
            times = f" for each of {slots} slots" if slots > 1 else ""
            return Candidate(
                Cause.QUEUE_LICENSE if shared else Cause.QUEUE_RESOURCES,
                "sge.consumable",
                f"{job.label} is waiting for {name}: it asks for {text}{times}, and other jobs"
                f" have left {best.text.removesuffix('.000000')}.",
                Support.FIGURES,
                evidence=(*job.cite("resources"), best.line),
            )
    return None


def _no_reason(case: Case, job: Job) -> Candidate:
    shorter = Fix("A shorter `h_rt` lets it use the gaps between other jobs.")
    test = Fix("As its owner, you can ask Grid Engine whether it could ever run.", verify(job))
    if found := common_waits.nothing_in_its_way(
        case, job, "sge.new", "sge.priority", shorter, test
    ):
        return found.adding(evidence=job.cite("state"))
    return from_state(case, job, "waiting").adding(fixes=[test])

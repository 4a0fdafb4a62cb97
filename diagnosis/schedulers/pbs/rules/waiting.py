"""The reason that PBS states for a wait: in the job's state, its queue or its comment."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Cause, Doubt, Fix, Job, State, Support
from diagnosis.model.facts import Waiting
from diagnosis.resources import offers
from diagnosis.rules import common_waits, placement
from diagnosis.rules.rows import from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.pbs import queues
from diagnosis.schedulers.pbs.job import PRO, array_counts, is_array, moment
from diagnosis.schedulers.pbs.rules import shortage
from diagnosis.schedulers.pbs.syntax import target
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import Raw, command

_STAGE_IN_FAILED = "37"
_RESERVATION_QUEUE = Pattern(r"[RSM]\d+")


def waiting(case: Case, job: Job) -> Iterator[Waiting]:
    if job.state is not State.PENDING:
        return
    case.scheduler.inventory(case, job)  # in the same round as the queues
    own = _begin_time(case, job) or _throttled(case, job) or _in_queue(case, job)
    reason = own or shortage.stated(job) or _by_comment(case, job)
    if not (reason or (job.cite("request") and placement.explain(case, job))):
        reason = _no_reason(case, job)
    if reason and job.expected_start and reason.cause.startswith("queue."):
        reason = reason.adding(placement.start_estimate(case, job))
    if reason and is_array(job) and "traced" in job.native:
        text = "An array's log does not show its subjobs, so they may have run since."
        doubt = Doubt(text, command=command("qstat", "-x", "-f", "-t", job.id))
        reason = replace(reason, doubts=(doubt, *reason.doubts))
    yield Waiting(
        reason=reason,
        evidence=job.cite("comment"),
        about_hosts=own is None,
        has_place=job.expected_start is not None or _ignores_a_feature(case, job),
        rule_if_over_limit="pbs.queue_limit" if _limits_still_hold(case, job) else None,
    )


def _limits_still_hold(case: Case, job: Job) -> bool:
    """PBS Pro checks `resources_max` only as a job enters the queue; Maui checks it later too."""
    if job.flavour != PRO:
        return True
    caps = (q for q in queues.queues(case, job, caps_only=True) if q.name == job.queue)
    return any(offers.breach(job.request, queue) for queue in caps)


def _ignores_a_feature(case: Case, job: Job) -> bool:
    """The scheduler would have refused a value that no node has, if it looked at that resource."""
    hosts = offers.hosts_for(case, job)
    if not (hosts and job.comment.startswith("Not Running") and job.flavour == PRO):
        return False
    real = {feature for host in hosts for feature in host.features or ()}
    absent = (name for group in job.request.features for name in group - real)
    return any(name.partition("=")[0] not in job.comment for name in absent)


def _by_comment(case: Case, job: Job) -> Candidate | None:
    comment, lines = job.comment, job.cite("comment")
    # In tracejob's output the line lacks the "Not Running: " that the signatures look for.
    said = scan(case, job, [replace(line, text=comment) for line in lines])
    if not said:
        return None
    found = replace(said[0], evidence=lines)
    if found.cause is Cause.QUEUE_LIMIT and case.live and not queues.caps_are_known(case, comment):
        return replace(found, doubts=tuple(replace(d, rival=None) for d in found.doubts))
    return found


def _begin_time(case: Case, job: Job) -> Candidate | None:
    if job.own_state != "W":
        return None
    substate = job.native.get("substate")
    if substate == _STAGE_IN_FAILED or ("stagein" in job.native and not substate):
        found = from_state(case, job, "stage-in failed")
        return found if substate else replace(found, support=Support.ASSUMPTION)
    start = case.local(moment(job.native.get("execution_time", "")))
    text = "A job whose files could not be staged in waits in the same state."
    doubt = Doubt(text, Cause.FILE_TRANSFER, case.scheduler.syntax.inspect(job))
    now = command("qalter", "-a", Raw('"$(date +%Y%m%d%H%M)"'), target(job))
    return common_waits.start_time(case, job, "pbs.begin_time", start, now).adding(
        evidence=job.cite("state", "execution_time"), doubts=[] if start or substate else [doubt]
    )


def _throttled(case: Case, job: Job) -> Candidate | None:
    most = units.parse_int(job.native.get("max_run_subjobs"))
    if not most or array_counts(job.native).get("Running", 0) < most:
        return None
    more = command("qalter", "-W", f"max_run_subjobs={2 * most}", target(job))
    found = common_waits.array_limit(case, job, "pbs.array_throttle", most, more)
    return found.adding(evidence=job.cite("max_run_subjobs", "array_state_count"))


def _in_queue(case: Case, job: Job) -> Candidate | None:
    """Its queue is stopped, or is a routing queue that has not passed it on."""
    record, queue = queues.record_of(case, job.queue), job.queue or ""
    if record is None:
        # A job gets its `etime` when it enters a queue that can run it.
        whole = {"ctime", "qtime", "substate", "project"} <= job.native.keys()
        if not whole or job.native.keys() & {"etime", "comment"}:
            return None
        found = from_state(case, job, "not routed", queue=queue)
    elif queues.is_routing(record):
        found = replace(from_state(case, job, "not routed", queue=queue), support=Support.MESSAGE)
        found = found.adding(evidence=record.cite("route_destinations"))
    elif queues.is_set(record, "started"):
        return None
    else:
        evidence = (*job.cite("comment"), *record.cite("started"))
        if _RESERVATION_QUEUE.fullmatch(queue):
            return from_state(case, job, "reservation ahead", *evidence, queue=queue)
        found = from_state(case, job, "queue stopped", *evidence, queue=queue)
    return found.leading_with(fixes=offers.move_to_open_queue(case, job, "Run it elsewhere."))


def _no_reason(case: Case, job: Job) -> Candidate:
    evidence, comment = job.cite("state", "comment"), job.comment
    if comment.startswith("Can Never Run"):
        summary = f"{job.label} will never start, PBS says: {comment.partition(': ')[2]}"
        return Candidate(
            Cause.REQUEST_RESOURCES, "pbs.never", summary, Support.MESSAGE, evidence=evidence
        )
    if not comment.startswith("Not Running"):
        tell = "tracejob" if job.flavour == PRO else "checkjob"
        look = Fix("The scheduler may tell more.", command(tell, target(job)))
        if found := common_waits.nothing_in_its_way(case, job, "pbs.new", "pbs.priority", look):
            return found.adding(evidence=evidence)
    if queued := array_counts(job.native).get("Queued"):
        return from_state(case, job, "array begun", job=target(job), count=f"{queued:,}")
    ask = case.to_run[0] if case.to_run else case.scheduler.syntax.inspect(job)
    look = Fix("Run this, and paste the result here.", ask)
    return from_state(case, job, "waiting").adding(fixes=[look])

"""A job that is not running: who holds it, or the reason that Slurm gives."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import Row
from diagnosis.model import Candidate, Fix, Job, Support
from diagnosis.model.facts import Actor, AnyFact, Held, Suspended, Waiting
from diagnosis.resources import offers
from diagnosis.rules import placement
from diagnosis.rules.rows import from_row
from diagnosis.schedulers.slurm import inventory, probes
from diagnosis.schedulers.slurm.parsers import cluster, values
from diagnosis.schedulers.slurm.parsers.reasons import (
    HELD_BY_ADMIN,
    HELD_BY_USER,
    limit_named,
    reason_named,
    reason_row,
)
from diagnosis.schedulers.slurm.rules import limits, priority
from diagnosis.schedulers.slurm.syntax import target, update
from diagnosis.text import units

# Where a job is in one of these states, its reason is free text or missing.
_REASON_OF_STATE = {
    "RESV_DEL_HOLD": "ReservationDeleted",
    "SPECIAL_EXIT": "job requeued in special exit state",
    "REQUEUE_HOLD": "job requeued in held state",
}


def waiting(case: Case, job: Job) -> Iterator[AnyFact]:
    evidence, name = job.cite("state"), _reason(job)
    if job.own_state == "SUSPENDED":
        yield Suspended(rule="slurm.suspended", evidence=evidence, by=Actor.UNKNOWN)
    if not job.state.waiting:
        return
    if name == HELD_BY_USER:
        yield Held(rule="slurm.held_by_user", evidence=evidence, by=Actor.OWNER)
    elif name == HELD_BY_ADMIN:
        yield Held(rule="slurm.held_by_admin", evidence=evidence, by=Actor.ADMIN)
    stated, about_hosts = None, name is None
    if limit := limit_named(job.reason):
        stated, about_hosts = limits.limit(case, job, limit), False
    elif name and (row := reason_row(name)):
        stated, about_hosts = _stated(case, job, name, row), "hosts" in row.tags
    elif not (job.reason or case.live):
        return
    # A QOS can lift a partition's limits, so the job is within them once Slurm finds it eligible.
    eligible = name in ("Priority", "Resources")
    yield Waiting(
        reason=stated,
        evidence=evidence,
        about_hosts=about_hosts,
        rule_if_over_limit=None if eligible else "slurm.partition_{resource}",
    )


def _reason(job: Job) -> str | None:
    text = job.reason or ""
    if text.startswith("Reservation") and text.endswith(("deleted", "invalid")):
        return "ReservationDeleted"
    # sacct says "None" for any reason; a table may not show one at all.
    unset = any(mark in line.text for line in job.cite("state") for mark in ("=None", "(None)"))
    by_state = _REASON_OF_STATE.get(job.own_state)
    return reason_named(text) or by_state or ("None" if unset and not text else None)


def _stated(case: Case, job: Job, name: str, row: Row) -> Candidate:
    gaps = {"job": target(job), "array": job.array_id or "JOBID", "reason": job.reason or name}
    stated = from_row(case, row, job, *job.cite("state"), **gaps)
    if "estimate" in row.tags:
        stated = replace(stated, detail=placement.start_estimate(case, job))
    return _IN_DEPTH[name](case, job, stated) if name in _IN_DEPTH else stated


def _planned(case: Case, job: Job, stated: Candidate) -> Candidate:
    """Slurm has looked at a job that has a start time, even if it shows no reason."""
    if not job.expected_start:
        return stated
    return replace(
        stated,
        summary=f"{job.label} is waiting, and Slurm gives no reason for that.",
        detail=placement.start_estimate(case, job),
        support=Support.ASSUMPTION,
        fixes=(Fix("Wait until then. If that time keeps moving, ask an administrator."),),
    ).adding(evidence=job.cite("start"))


def _begin_time(case: Case, job: Job, stated: Candidate) -> Candidate:
    begins = values.moment(job.native.get("eligibletime"), case.zone) or job.expected_start
    when = f" until {case.when(begins)}" if begins else ""
    stated = stated.adding(evidence=job.cite("eligibletime") or job.cite("start"))
    summary = f"{job.label} was told not to start{when} (--begin)." if begins else stated.summary
    if units.parse_int(job.native.get("restarts")):
        summary = f"{job.label} was put back in the queue, and Slurm pauses it{when}."
    return replace(stated, summary=summary)


def _licenses(case: Case, job: Job, stated: Candidate) -> Candidate:
    known = case.parsed(probes.LICENSES, cluster.licenses) or {}
    for asked in job.native.get("licenses", "").replace("|", ",").split(","):
        name, _, count = asked.replace("*", ":").partition(":")
        record, needed = known.get(name), units.parse_int(count) or 1
        free, total = (
            units.parse_int(record.get(key) if record else None) for key in ("free", "total")
        )
        if record and free is not None and free < needed:
            return replace(
                stated,
                summary=f"{job.label} is waiting for {units.count(needed, f'{name} licence')}:"
                f" {free or 'none'} of the {total} {'is' if free < 2 else 'are'} free.",
                evidence=(*job.cite("state", "licenses"), *record.cite("free")),
            )
    return stated


def _reservation(case: Case, job: Job, stated: Candidate) -> Candidate:
    name = job.native.get("reservation")
    record = next(
        (r for r in inventory.reservations(case) if r.get("reservationname") == name), None
    )
    start = record and values.moment(record.get("starttime"), case.zone)
    if not record or not start or start <= case.now:
        return stated
    outside = update(job, ReservationName="")
    return replace(
        stated,
        summary=f"{job.label} is waiting for its reservation {name} to begin, {case.when(start)}.",
        support=Support.FIGURES,
        doubts=(),
        evidence=(*stated.evidence, *values.evidence(record, "reservationname", "starttime")),
        fixes=(
            Fix(
                "Wait until then. Or, to queue for other nodes now, leave the reservation.", outside
            ),
        ),
    )


def _downtime(case: Case, job: Job, stated: Candidate) -> Candidate:
    """For a paste that shows the reservation but not the nodes."""
    for record in inventory.reservations(case):
        start, end = (values.moment(record.get(k), case.zone) for k in ("starttime", "endtime"))
        if start and end and "MAINT" in (record.get("flags") or ""):
            lasts = f"The downtime lasts from {case.when(start)} to {case.when(end)}."
            return stated.adding(lasts, values.evidence(record, "starttime", "endtime"))
    return stated


def _closed(case: Case, job: Job, stated: Candidate) -> Candidate:
    record = inventory.partitions(case).get(job.queue or "")
    line = values.quote(record, "state", "partitionname") if record else None

    return replace(
        stated,
        summary=f"{stated.summary[:-1]} {job.queue}." if job.queue else stated.summary,
        evidence=(*stated.evidence, *filter(None, [line])),
        fixes=offers.move_to_open_queue(case, job, "Wait for it to open, or move the job."),
    )


# The reasons to which another command's output adds something.
_IN_DEPTH = {
    "Priority": priority.behind_others,
    "None": _planned,
    "BeginTime": _begin_time,
    "Licenses": _licenses,
    "Reservation": _reservation,
    "ReqNodeNotAvail, Reserved for maintenance": _downtime,
    "PartitionDown": _closed,
    "PartitionInactive": _closed,
}

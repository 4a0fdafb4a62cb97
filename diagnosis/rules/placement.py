"""Words the result of `fit` for a waiting job, the same way on every scheduler."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import (
    CPUS,
    DISK,
    MEMORY,
    RESOURCES,
    Bar,
    Blocker,
    Candidate,
    Cause,
    Change,
    Doubt,
    Figures,
    Fix,
    Job,
    Line,
    Link,
    Support,
)
from diagnosis.resources import offers, sizing
from diagnosis.resources.fit import Fit, Verdict, capacity, fit, in_all, vacancy
from diagnosis.text import units

MOVE = "Keep the request, and run it where it fits."


def explain(case: Case, job: Job, evidence: Sequence[Line] = ()) -> Candidate | None:
    """Why the hosts cannot take the job now. None if they can, or if they are unknown."""
    inventory = case.scheduler.inventory(case, job)
    if not inventory or not inventory.hosts:
        return None
    outcome = fit(job.request, inventory.hosts, case.now)
    if outcome.verdict is Verdict.FITS:
        return None
    word = {Verdict.NEVER: _never, Verdict.BLOCKED: _blocked, Verdict.BUSY: _busy}[outcome.verdict]
    finding = word(case, job, outcome)
    doubts = [Doubt(assumption) for assumption in job.request.assumptions]
    if not inventory.complete:
        doubts.append(Doubt("This goes by the hosts shown; the cluster may have others."))
    host = outcome.best or outcome.hosts[0]
    free_line = host.free_lines.get(str(outcome.binding))
    host_line = free_line if free_line and outcome.verdict is Verdict.BUSY else host.line
    return replace(
        finding,
        support=Support.ASSUMPTION if doubts or not outcome.measured else Support.FIGURES,
        doubts=tuple(doubts),
        evidence=(*evidence, *job.cite("request"), *([host_line] if host_line else [])),
        bars=finding.bars or (funnel_bars(outcome) if inventory.complete else ()),
    )


def nearest_name(name: str, real: Iterable[str]) -> str | None:
    """The real name that a misspelt one most likely means."""
    by_lower = {candidate.lower(): candidate for candidate in sorted(real)}
    close = difflib.get_close_matches(name.lower()[:100], by_lower, n=1, cutoff=0.5)
    return by_lower[close[0]] if close else None


def start_estimate(case: Case, job: Job) -> str:
    """Answers "when will it start?" as far as the scheduler does."""
    if job.expected_start:
        return f"{case.scheduler.title} expects it to start by {case.when(job.expected_start)}."
    return f"{case.scheduler.title} gives no estimate of when it will start."


def dashboards(case: Case) -> tuple[Link, ...]:
    return tuple(Link(title, url) for title, url in case.site.dashboards.items())


def funnel_bars(outcome: Fit) -> tuple[Bar, ...]:
    steps = outcome.funnel
    narrowing = [step for at, step in enumerate(steps) if at == 0 or step[1] < steps[at - 1][1]]
    return tuple(Bar(f"hosts {label}", hosts, f"{hosts:,}") for label, hosts in narrowing)


def _asked(job: Job, outcome: Fit, summed: bool) -> tuple[float, str]:
    resource, request = str(outcome.binding), job.request
    value = request.in_all(resource) if summed else request.on_a_host(resource)
    hosts = request.hosts_needed
    where = "" if summed else " on one host" if hosts == 1 else f" on each of {hosts} hosts"
    return value, units.amount(resource, value) + where


def _smaller(job: Job, outcome: Fit, summed: bool) -> Change | None:
    """The request cut down to `outcome.most`."""
    resource, request, most = str(outcome.binding), job.request, outcome.most or 0
    if resource == CPUS:
        most *= 1 if summed else request.in_all(CPUS) / request.on_a_host(CPUS)
    elif summed:
        most /= request.tasks
    if resource == MEMORY and outcome.best:
        most = min(most, outcome.best.memory_to_offer)
    amount = sizing.round_down(resource, most)
    return Change.of(resource, amount) if amount > 0 else None


def _never(case: Case, job: Job, outcome: Fit) -> Candidate:
    if outcome.binding not in RESOURCES:
        return _never_by_name(case, job, outcome)
    resource, most = str(outcome.binding), outcome.most or 0
    summed = bool(outcome.best and in_all(job.request, resource, capacity(outcome.best)))
    value, asked = _asked(job, outcome, summed)
    total = outcome.best.total.get(resource, most) if outcome.best else most
    figure = units.figure(resource, most)
    if summed:
        has = f"the hosts that it may use have {figure} in all"
    elif outcome.jointly:
        has = f"the hosts that have all else that it asks for offer at most {figure}"
    elif most < total:
        has = f"the largest has {units.figure(resource, total)}, of which one job may take {figure}"
    elif job.request.hosts_needed > 1:
        has = f"no {job.request.hosts_needed} that it may use have more than {figure} each"
    else:
        has = f"the largest that it may use has {figure if most else 'none'}"
    fixes = offers.move_to_fit(case, job, MOVE)
    if (change := _smaller(job, outcome, summed)) and (offer := offers.check(case, job, change)):
        amount = units.amount(resource, getattr(change, resource))
        fixes += offers.fixes(
            case, job, offer, f"Ask for {amount}.{offers.prospects(offer)}", alternative=bool(fixes)
        )
    return Candidate(
        Cause(f"request.{resource}"),
        f"fit.{resource}",
        f"{job.label} will never start: it asks for {asked}, and {has}.",
        Support.MESSAGE,
        fixes=fixes,
        figures=Figures(resource, value, possible=most),
        bars=units.bars(resource, asked=value, possible=most),
    )


def _never_by_name(case: Case, job: Job, outcome: Fit) -> Candidate:
    request, hosts, queue = job.request, outcome.hosts, case.scheduler.word("queue")
    change, real, meant = None, set[str](), tuple[Fix, ...]()
    if outcome.binding == "gpu_model":
        real = {model for host in hosts for model in host.gpu_models or ()}
        cause, fault = "gpu_model", f"no host that it may use has the GPU model {request.gpu_model}"
        if name := nearest_name(request.gpu_model or "", real):
            change = Change(gpu_model=name), f"Ask for {name}, the nearest model that exists."
    elif outcome.binding == "feature":
        real = {feature for host in hosts for feature in host.features or ()}
        absent = [g for g in request.features if not g & real] or request.features
        names = [" or ".join(sorted(group)) for group in absent]
        cause, fault = "feature", f"no host that it may use has {units.listing(names)}"
        if len(request.features) == 1 and (name := nearest_name(names[0], real)):
            change = Change(feature=name), f"Ask for {name}, the nearest name that exists."
    elif outcome.binding == "nodes":
        cause = "nodes"
        fault = f"it asks for {request.hosts_needed} hosts, and only {len(hosts)} could take it"
        change = Change(nodes=len(hosts)), f"Ask for {units.count(len(hosts), 'host')}."
        meant = _hosts_for_cpus(case, job)
    elif outcome.binding == "hosts":
        named = sorted(request.allowed_hosts)
        cause, fault = "nodes", f"its {queue} has no host {units.listing(named, joint='or')}"
        fault = fault if named else f"it excludes every host of its {queue}"
        real = {name for n in named[:3] if (name := nearest_name(n, (h.name for h in hosts)))}
        change = Change(any_host=True), "Let the scheduler choose the host."
    else:
        cause, fault = "queue", f"no host serves the {queue} {units.listing(request.queues)}"
    move = offers.move_to_fit(case, job, MOVE)
    return Candidate(
        Cause(f"request.{cause}"),
        f"fit.{outcome.binding}",
        f"{job.label} will never start: {fault}.",
        Support.MESSAGE,
        detail=f"The cluster has {units.listing(sorted(real), 8)}." if real else None,
        fixes=move + meant + (offers.offer_fixes(case, job, *change) if change else ()),
    )


def _hosts_for_cpus(case: Case, job: Job) -> tuple[Fix, ...]:
    """Many hosts with one CPU on each are most often a mistake for that many CPUs."""
    count = job.request.hosts_needed
    text = f"If you meant {count} CPUs, ask for them on one host."
    one_each = job.request.in_all(CPUS) == count
    return offers.offer_fixes(case, job, Change(nodes=1, cpus=count), text)[:1] if one_each else ()


def _blocked(case: Case, job: Job, outcome: Fit) -> Candidate:
    hosts = units.listing([host.name for host in outcome.hosts])
    why = f" ({outcome.best.block_reason})" if outcome.best and outcome.best.block_reason else ""
    fixes: tuple[Fix, ...] = ()
    left, shrinks = outcome.most or 0, outcome.binding == Blocker.MAINTENANCE
    longest = sizing.ending_before(left) if shrinks else sizing.round_down("walltime", left)
    if longest > 0:
        opens = units.count(len(outcome.hosts), "host")
        text = f"If it can finish in {units.duration(longest)}, that limit opens {opens} to it now."
        fixes = offers.offer_fixes(case, job, Change(walltime=longest), text)
    if job.request.allowed_hosts:
        offer = offers.check(case, job, Change(any_host=True))
        if offer and offer.fit and offer.fit.verdict is not Verdict.BLOCKED:
            text = f"Let the scheduler choose the host.{offers.prospects(offer)}"
            fixes += offers.fixes(case, job, offer, text, alternative=bool(fixes))

    if outcome.binding != Blocker.MAINTENANCE:
        down = outcome.binding == Blocker.DOWN
        cause = "nodes_down" if down else "reserved"
        state = "out of service" if down else "reserved for others"
        summary = (
            f"{job.label} is waiting because the hosts that it needs are {state}: {hosts}{why}."
        )
    elif outcome.best and outcome.best.closes_at and not outcome.best.block:
        cause, begins = "maintenance", case.when(outcome.best.closes_at)
        walltime = job.request.walltime
        limit = (
            f"its time limit of {units.duration(walltime)}" if walltime else "with no time limit it"
        )
        downtime = f"a downtime that begins {begins}"
        summary = f"{job.label} is waiting because {limit} runs into {downtime}."
    else:
        cause = "maintenance"
        summary = f"{job.label} is waiting for the end of maintenance on {hosts}{why}."
    return Candidate(
        Cause(f"queue.{cause}"),
        f"fit.{cause}",
        summary,
        Support.MESSAGE,
        detail=start_estimate(case, job),
        fixes=fixes,
    )


def _busy(case: Case, job: Job, outcome: Fit) -> Candidate:
    resource, best = str(outcome.binding), outcome.best
    fixes: tuple[Fix, ...] = (Fix("Wait. It starts by itself when there is room."),)
    if best is None or outcome.most is None:
        summary = f"{job.label} is waiting for a host to itself, and all that fit it are in use."
    else:
        summed = in_all(job.request, resource, vacancy(best))
        figure = units.figure(resource, outcome.most)
        free = f"{figure} free in all" if summed else f"at most {figure} free, on {best.name}"
        if not outcome.most:
            free = "none free"
        asked = _asked(job, outcome, summed)[1]
        hosts = (
            "the hosts with room for the rest of it" if outcome.jointly else "the hosts that fit it"
        )
        summary = f"{job.label} is waiting for {asked}: {hosts} have {free}."
        if len(outcome.hosts) == 1:
            wanted = units.amount(resource, _asked(job, outcome, summed)[0])
            has = figure if outcome.most else "none"
            summary = f"{job.label} is waiting for {wanted} on {best.name}, which has {has} free."
        change = _smaller(job, outcome, summed)
        offer = change and offers.check(case, job, change)
        if offer and offer.fits_now:
            amount = units.amount(resource, getattr(offer.change, resource))
            fixes += offers.fixes(case, job, offer, f"If it needs only {amount}, it fits now.")
    return Candidate(
        Cause.QUEUE_RESOURCES if resource in (DISK, "nodes") else Cause(f"queue.{resource}"),
        f"fit.busy_{resource}",
        summary,
        Support.MESSAGE,
        detail=start_estimate(case, job),
        fixes=fixes,
        figures=Figures(resource, job.request.on_a_host(resource), free=outcome.most),
    )

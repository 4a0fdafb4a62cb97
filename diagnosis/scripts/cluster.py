"""Checks a script's request against a cluster's limits and hosts. Nothing is submitted."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import GPUS, Candidate, Cause, Change, Fix, Job, Line, Support
from diagnosis.model.facts import Waiting
from diagnosis.resources import offers, sizing
from diagnosis.resources.fit import Verdict, fit
from diagnosis.rules import placement
from diagnosis.rules.waiting import waiting
from diagnosis.scripts.dialect import last
from diagnosis.scripts.diff import diff
from diagnosis.scripts.model import Edit
from diagnosis.scripts.options import read_options
from diagnosis.scripts.script import Script
from diagnosis.text import units

CLEAN = "I found no mistake in this script"
MOST_OBSTACLES = 5


def obstacles(case: Case, script: Script, job: Job) -> Iterator[Candidate]:
    """Every reason why it could never start. A scheduler names only one at a time."""
    seen: set[Cause] = set()
    for _ in range(MOST_OBSTACLES):
        found = _unknown_queue(case, job) or _seen(case, job)
        if not found or not found.cause.startswith("request.") or found.cause in seen:
            return
        seen.add(found.cause)
        kind = found.cause.removeprefix("request.").replace("gpu_model", "gpus")
        own = [s.line for s in script.settings if s.kind == kind]
        others = (line for line in found.evidence if line not in script.lines)
        # A fix that was checked leaves no obstacle. Otherwise this one goes, and the next shows.
        checked = any(fix.change for fix in found.fixes) and found.cause is not Cause.REQUEST_QUEUE
        step = None if checked else _past(case, job, found)
        fixes = (step,) if step else found.fixes
        yield replace(
            found,
            summary=found.summary.replace(" will never ", " would never "),
            evidence=(*(own[-2:] or [s.line for s in script.settings][:4]), *others),
            fixes=tuple(_as_diff(case, script, job, fix) for fix in fixes),
        )
        if not (step and step.change):
            return
        request = job.request.changed(step.change)
        job = replace(job, request=request, queue=step.change.queue or job.queue)


def prospects(case: Case, script: Script, job: Job) -> Candidate | None:
    """ "It fits now" or "it would wait". None where the hosts are unknown."""
    hosts = offers.hosts_for(case, job)
    if not hosts:
        return None
    word, names = case.scheduler.word("queue"), job.request.queues
    own = [queue for queue in case.scheduler.queues(case, job) if queue.name in names]
    where = f" in the {word} {units.listing(names, joint='or')}" if names else ""
    clean = Candidate(Cause.OK_SCRIPT, "script.fits", "", Support.FIGURES)
    outcome, seen = fit(job.request, hosts, case.now), _seen(case, job)
    closed = bool(own) and not any(queue.open for queue in own)
    if outcome.verdict is Verdict.FITS and not closed:
        if not outcome.measured:
            return replace(clean, summary=f"{CLEAN}, and there are hosts big enough for it{where}.")
        free = units.count(len(outcome.hosts), case.scheduler.word("host"))
        detail = f"There is room for it on {free}. Jobs that already wait may still go first."
        return replace(clean, summary=f"{CLEAN}, and it fits now{where}.", detail=detail)
    why = f"That {word} is closed." if closed else seen.summary if seen else None
    sooner = _sooner(case, job)
    return replace(
        clean,
        rule="script.would_wait",
        summary=f"{CLEAN}, but it would wait{where}.",
        detail=why and why.replace(" is waiting ", " would wait "),
        evidence=seen.evidence if seen else (),
        fixes=tuple(_as_diff(case, script, job, fix) for fix in sooner),
    )


def _seen(case: Case, job: Job) -> Candidate | None:
    line = next(iter(job.lines.values()), Line("script", 1, ""))
    job = replace(job, lines={"request": line, **job.lines})
    fact = Waiting(reason=None, evidence=(), rule_if_over_limit="script.over_{resource}")
    return next(waiting(case, job, fact), None)


def _unknown_queue(case: Case, job: Job) -> Candidate | None:
    real = [queue.name for queue in case.scheduler.queues(case, job)]
    unknown = [name for name in job.request.queues if name not in real]
    if not (real and unknown):
        return None
    word, meant = case.scheduler.word("queue"), placement.nearest_name(unknown[0], real)
    return Candidate(
        Cause.REQUEST_QUEUE,
        "script.unknown_queue",
        f"The job would be refused: this cluster has no {word} {unknown[0]}.",
        Support.FIGURES,
        detail=f"It has {units.listing(real, 8)}.",
        fixes=(Fix(f"The nearest name is {meant}.", change=Change(queue=meant)),) if meant else (),
    )


def _past(case: Case, job: Job, found: Candidate) -> Fix | None:
    """The smallest change that removes this obstacle."""
    if found.cause is Cause.REQUEST_QUEUE:
        return next(iter(found.fixes), None)
    request, figures = job.request, found.figures
    if found.cause in (Cause.REQUEST_GPU_MODEL, Cause.REQUEST_GPUS):
        # No host of this queue has them, so the way on is through a queue whose hosts do.
        having = [host for host in offers.hosts_for(case, job) if host.total.get(GPUS)]
        served = sorted({name for host in having for name in host.queues or ()})
        models = {model for host in having for model in host.gpu_models or ()}
        model = request.gpu_model and placement.nearest_name(request.gpu_model, models)
        queue = served[0] if served and not set(served) & set(request.queues) else None
        if queue or (model and model != request.gpu_model):
            change = Change(queue=queue, gpu_model=None if model == request.gpu_model else model)
            where = f" in the {case.scheduler.word('queue')} {queue}" if queue else ""
            return Fix(f"The cluster has {f'{model} ' if model else ''}GPUs{where}.", change=change)
    if figures and (most := sizing.round_down(figures.resource, figures.possible or 0)):
        text = f"Ask for at most {units.amount(figures.resource, most)}."
        return Fix(text, change=Change.of(figures.resource, most))
    return None


def _sooner(case: Case, job: Job) -> Iterator[Fix]:
    """The queue, of those that its owner may use, with the most hosts that have room now."""
    room = {}
    for name in sorted(offers.other_queues(case, job)):
        move = offers.check(case, job, Change(queue=name))
        if move and move.fit and move.fits_now and move.fit.measured:
            room[name] = len(move.fit.hosts)
    if room:
        name, word = max(room, key=lambda name: room[name]), case.scheduler.word("queue")
        text = f"It would start soonest in the {word} {name}, where it fits now."
        yield Fix(text, change=Change(queue=name))


def _as_diff(case: Case, script: Script, job: Job, fix: Fix) -> Fix:
    directive = fix.change and case.scheduler.syntax.directive(job, fix.change)
    changed = directive and script.settings and diff(script, _edits(script, directive))
    text = fix.text.removesuffix(" Submit it again with:")
    return replace(fix, text=text, command=changed or directive or fix.command)


def _edits(script: Script, directive: str) -> Iterator[Edit]:
    """Edits that replace the script's settings with the directive's, or add missing ones."""
    dialect, old, end = script.dialect, last(script.settings), script.settings[-1].line
    if dialect.prefix:
        new = read_options(dialect, end, directive.removeprefix(dialect.prefix))[0]
    else:
        new = dialect.read([replace(end, text=text) for text in directive.split("\n")])[0]
    inner = {part for setting in new for part in dialect.parts(setting)}
    for setting in (setting for setting in new if setting not in inner):
        parts = [part for part in dialect.parts(setting) if part.text in (setting.value or "")]
        pieces = parts or [setting]
        if all(piece.name in old for piece in pieces):
            yield from (old[piece.name].with_value(piece.value or "") for piece in pieces)
        else:
            yield Edit(end, below=(f"{dialect.prefix} {setting.text}".strip(),))

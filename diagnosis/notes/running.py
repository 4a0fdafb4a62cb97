"""What a running job is doing, going by its log and its use of CPUs and GPUs."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.advice.idle_cpus import mostly_idle, spread_advice
from diagnosis.case.case import Case
from diagnosis.model import CPUS, GPUS, Cause, Finding, Fix, Job, Note, Outcome
from diagnosis.model.activity import Activity
from diagnosis.report.finish import shorten
from diagnosis.rules import stuck
from diagnosis.rules.log_files import job_logs
from diagnosis.rules.stuck import LastLog
from diagnosis.scripts.source import with_log_paths
from diagnosis.text import units

# The kinds of note. A job that is quiet gets the second in place of the first.
ACTIVITY, QUIET, IDLE = "activity", "quiet", "idle"
QUIET_AFTER = 30 * units.MINUTE
# A job may first load its data, and a host's load lags by minutes.
WARMED_UP = 10 * units.MINUTE
# With fewer CPUs or GPUs busy than this it does nothing, and with more than that it computes.
_NOTHING, _COMPUTING = 0.05, 0.5

_BUFFERED = (
    "Many programs hold their output back when it goes to a file. `python -u` or"
    " `stdbuf -oL PROGRAM` makes it appear at once."
)


def notes(case: Case, job: Job, root: Finding) -> Iterator[Note]:
    is_stuck = root.while_running
    if root.cause not in (Cause.OK_RUNNING, Cause.OK_COMPLETED) and not is_stuck:
        return
    use = case.scheduler.activity(case, job)
    warm = (use.elapsed or 0) >= WARMED_UP
    if root.cause is not Cause.OK_COMPLETED:
        log, use = _newest_log(case, job), use if warm else replace(use, load=None)
        yield from _progress(case, job, log, use, is_stuck)
        if warm:
            yield from _idle_cpus(job, use)
    if warm:
        yield from _idle_gpus(job, use)


def _newest_log(case: Case, job: Job) -> LastLog | None:
    job = with_log_paths(case, job) if case.live and not case.blind else job
    for log in job_logs(case, job):
        if log.outcome is Outcome.NO_SUCH_FILE:
            # PBS, for one, keeps a job's output on the node until the job ends.
            case.could_not_check("the job's log (it may appear only when the job ends)")
        elif not log.usable:
            case.could_not_check(f"the job's log {log.source}", log)
    return stuck.last_log(case, job)


def _progress(
    case: Case, job: Job, log: LastLog | None, use: Activity, is_stuck: bool
) -> Iterator[Note]:
    facts = [*([_growth(log)] if log else []), *_figures(job, use)]
    unmeasured = use.cpus is None and use.load is None
    measure = case.scheduler.syntax.measure(job) if unmeasured else None
    fixes = [Fix(_BUFFERED)] if log and not log.lines else []
    if measure:
        ask = "I cannot see its CPU and memory use. Its owner can run this, and paste the result."
        fixes.append(Fix(ask, measure))
    evidence = (*(log.lines[-1:] if log else ()), *use.lines)
    quiet = log and (log.silent or 0) >= QUIET_AFTER
    if is_stuck or not quiet:
        if facts or (measure and (use.elapsed or 0) >= WARMED_UP):
            text = " ".join(facts) or "I cannot tell whether it is making progress."
            yield Note(QUIET if quiet else ACTIVITY, text, evidence, tuple(fixes))
        return
    now = max(use.load or 0, use.gpus or 0 if use.gpus_sampled else 0)
    busy = use.cpus if use.load is None else use.load
    if now >= _COMPUTING:
        verdict = (
            "It is silent, but it is computing. A program that waits in a loop looks the same."
        )
        yield Note(ACTIVITY, " ".join([verdict, *facts]), evidence, tuple(fixes))
        return
    if busy is not None and busy < _NOTHING and (use.gpus or 0) < _NOTHING:
        verdict = "It looks stuck: it writes nothing, and uses almost no CPU."
    else:
        verdict = "It has gone quiet, but a silent log alone does not prove that it is stuck."
    yield Note(QUIET, " ".join([verdict, *facts]), evidence, (*fixes, *stuck.end_it(case, job)))


def _growth(log: LastLog) -> str:
    ago = None if log.silent is None else units.duration(log.silent)
    if not log.lines:
        return f"Its log is still empty{f' after {ago}' if ago else ''}."
    last = shorten(log.lines[-1].text.strip().replace("`", "'"), 160)
    if ago is None:
        return f"The last line of its log is `{last}`."
    return f"Its log last grew {ago} ago, and the last line is `{last}`."


def _figures(job: Job, use: Activity) -> Iterator[str]:
    cpus, gpus = job.request.in_all(CPUS), job.request.in_all(GPUS)
    if use.cpus is not None:
        of = f"of its {units.amount(CPUS, cpus)}" if cpus else "CPUs"
        yield f"On average it has kept {use.cpus:.1f} {of} busy."
    if use.load is not None:
        yield f"No other job runs beside it, and the load there is now {use.load:.1f}."
    if use.memory:
        yield f"It has used {units.size(use.memory)} of memory."
    if use.gpus and gpus:
        when = "in the last sample" if use.gpus_sampled else "on average"
        yield f"Its GPU use was {use.gpus / gpus:.0%} {when}."


def _idle_cpus(job: Job, use: Activity) -> Iterator[Note]:
    measured = [figure for figure in (use.cpus, use.load) if figure is not None]
    asked, busy = job.request.in_all(CPUS), max(measured, default=0)
    # A job that does nothing at all is not helped by fewer CPUs.
    if busy < _NOTHING or not mostly_idle(asked, busy):
        return
    text = f"Most of its CPUs are idle: about {busy:.1f} of {asked:,.0f} are busy."
    if len(job.hosts) > 1 and use.load is None:
        text += " Processes that it starts through `ssh` are not counted."
    yield Note(IDLE, text, use.lines, (Fix(f"{spread_advice(job)} Otherwise ask for fewer."),))


def _idle_gpus(job: Job, use: Activity) -> Iterator[Note]:
    asked = job.request.in_all(GPUS)
    if not asked or use.gpus is None:
        return
    if use.gpus < _NOTHING:
        when = "The last sample" if use.gpus_sampled else "Its record"
        text = f"{when} shows almost no use of its {units.amount(GPUS, asked)}."
        fix = (
            "Not every cluster measures this, so check with `nvidia-smi` inside the job. If it"
            " is true, the program was not built for a GPU, or was not told to use one."
        )
    elif asked > 1 and use.gpus <= 1:
        text = f"Its {units.amount(GPUS, asked)} together were measured at no more than one's work."
        fix = "Most programs use only the first GPU unless they are told otherwise. Ask for one."
    else:
        return
    yield Note(IDLE, text, use.lines, (Fix(fix),))

"""How a job ended. Its TERM_ reason outranks the exit code, which only says how."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import MEMORY, Candidate, Cause, Change, Doubt, Fix, Job, State, Support
from diagnosis.model.facts import Actor, AnyFact, Cancelled, HostLost, Killed, OverLimit, Preempted
from diagnosis.rules import overuse
from diagnosis.rules.facts import from_fact
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.lsf.job import memory_of, record_of
from diagnosis.text import units

_SIGUSR2, _SIGXCPU, _KILL_SIGNALS = 12, 24, (2, 9, 15)
_RULE_BY_LIMIT = {
    MEMORY: "lsf.term_memlimit",
    "walltime": "lsf.term_runlimit",
    "cputime": "lsf.term_cpulimit",
}
_FAR_OVER = 2
# What of the record goes with a TERM_ reason.
_FIGURES = {
    "TERM_THREADLIMIT": ("max_threads", "It had {} threads."),
    "TERM_PROCESSLIMIT": ("max_processes", "It had {} processes."),
    "TERM_CWD_NOTEXIST": ("sub_cwd", "The directory is {}."),
}


def ending(case: Case, job: Job) -> Iterator[AnyFact]:
    record = record_of(job)
    lost = record.get("lost") and record.get("stat") not in ("DONE", "RUN")
    if record.get("stat") in ("UNKWN", "ZOMBI") or (lost and not record.get("term")):
        host, evidence = next(iter(job.hosts), None), job.cite("lost", "state", "exit")
        yield HostLost(rule="lsf.host_lost", evidence=evidence, host=host)
    if record.get("term"):
        yield from filter(None, [termination(job)])
    elif job.state is State.CANCELLED:
        name = record.get("killed_by")
        by = Actor.named(name, job.owner)
        yield Cancelled(rule="lsf.bkill", evidence=job.cite("killed_by", "exit"), by=by, name=name)
    elif job.state is State.FAILED:
        yield from _by_signal(case, job)


def termination(job: Job) -> AnyFact | None:
    """None for a reason that only LSF has: messages.toml words those."""
    record, evidence = record_of(job), job.cite("term", "exit", "killed_by")
    if not job.state.ended:
        return None
    match (record.get("term") or "").removeprefix("TERM_").removeprefix("FORCE_"):
        case "OWNER":
            return Cancelled(rule="lsf.term_owner", evidence=evidence, by=Actor.OWNER)
        case "ADMIN":
            name = record.get("killed_by")
            return Cancelled(rule="lsf.term_admin", evidence=evidence, by=Actor.ADMIN, name=name)
        case "PREEMPT":
            return Preempted(rule="lsf.term_preempt", evidence=evidence)
        case "ZOMBIE" | "REMOVE_HUNG_JOB":
            return HostLost(rule="lsf.term_zombie", evidence=evidence)
        case "CPULIMIT":
            return OverLimit(
                rule=_RULE_BY_LIMIT["cputime"],
                evidence=(*evidence, *job.cite("cpulimit")),
                resource="cputime",
                asked=units.parse_int(record.get("cpulimit")),
            )
        case term if term.startswith("RUNLIMIT"):
            return _out_of_time(job)
        case term if term.startswith("MEMLIMIT"):
            return OverLimit(
                rule=_RULE_BY_LIMIT[MEMORY],
                evidence=(*evidence, *job.cite("memlimit")),
                remark=_on_both_options(job),
                resource=MEMORY,
                asked=_memory_limit(job),
            )
    return None


def _by_signal(case: Case, job: Job) -> Iterator[AnyFact]:
    """Older versions, and a report that is cut short, give no TERM_ reason."""
    signal = job.fatal_signal
    if signal == _SIGUSR2 and not (job.usage.walltime and job.request.walltime):
        text = "LSF sends SIGUSR2 (exit code 140) at the run limit, but this shows no limit."
        doubt = Doubt(text, Cause.KILLED_SIGNAL, case.scheduler.syntax.inspect(job))
        yield _out_of_time(job, doubt)
    elif signal in (_SIGUSR2, _SIGXCPU, *_KILL_SIGNALS):
        limits = {
            MEMORY: _memory_limit(job),
            "cputime": units.parse_int(record_of(job).get("cpulimit")),
        }
        yield Killed(
            rule="lsf.term_runlimit",
            evidence=job.cite("exit", "memlimit", "runlimit", "cpulimit"),
            rule_by_limit=_RULE_BY_LIMIT,
            limits=limits,
        )


def _out_of_time(job: Job, *doubts: Doubt) -> OverLimit:
    # A report does not show the limit, but the job ran for just about that long.
    limit = job.request.walltime or (job.usage.walltime or 0) // units.MINUTE * units.MINUTE
    return OverLimit(
        rule=_RULE_BY_LIMIT["walltime"],
        evidence=job.cite("term", "exit", "runlimit", "run_time"),
        remark=None if job.request.walltime else "Without -W, a job gets its queue's limit.",
        doubts=doubts,
        resource="walltime",
        asked=limit,
        used=limit,
    )


def _memory_limit(job: Job) -> int | None:
    return int(record_of(job).get("memlimit") or 0) * memory_of(job).limit_slots or None


def _on_both_options(job: Job) -> str:
    memory, tasks = memory_of(job), job.request.tasks
    text = "-M is the limit that kills and rusage[mem=] only reserves, so set both."
    if memory.limit_slots > 1:
        text += f" Here -M counts for each of its {memory.limit_slots} slots."
    elif tasks > 1 and (not memory.amount or memory.per_slot is None):
        text += f" If this cluster counts rusage[] per slot, divide it by {tasks}."
    return text


def terminated(case: Case, job: Job) -> Iterator[Candidate]:
    record = record_of(job)
    term, evidence = record.get("term"), job.cite("term", "exit")
    if not term or term == "TERM_UNKNOWN" or not job.state.ended or termination(job):
        return
    key, sentence = _FIGURES.get(term, ("killed_by", "The request came from {}."))
    for found in scan(case, job, [replace(evidence[0], text=f"{term}: job killed")])[:1]:
        host = next(iter(job.hosts), None) if found.cause is Cause.SYSTEM_NODE_FAILURE else None
        found = replace(found, evidence=(*evidence, *job.cite(key)), culprit=host)
        yield found.leading_with(record.get(key) and sentence.format(record.get(key)))


def far_over_its_reservation(case: Case, job: Job) -> Iterator[Candidate]:
    """An administrator killed a job that used far more than rusage[], which sets no limit."""
    used, reserved = job.usage.memory, job.request.on_a_host(MEMORY)
    by_admin = (record_of(job).get("term") or "").endswith("_ADMIN")
    if by_admin and used and reserved and used >= _FAR_OVER * reserved * (len(job.hosts) or 1):
        yield Candidate(
            Cause.KILLED_CANCELLED,
            "lsf.over_reservation",
            f"{job.label} was killed by an administrator, probably because it used"
            f" {units.size(used)} of memory and had reserved {units.size(reserved)}.",
            Support.FIGURES,
            evidence=job.cite("term", "usage", "request"),
            fixes=overuse.fixes(case, job, MEMORY),
            detail="LSF does not record the reason, so ask the administrators before you rerun it.",
        )


def limit_below_reservation(case: Case, job: Job) -> Iterator[Candidate]:
    """A report shows what was reserved, but not the limit that killed the job."""
    fact, used, reserved = termination(job), job.usage.memory, job.request.on_a_host(MEMORY)
    if not (isinstance(fact, OverLimit) and fact.resource == MEMORY and not fact.asked):
        return
    if not used or used > reserved / 2:
        return
    text = "If -M was lower than the reservation, or not given, raise it to match."
    matched = Fix(text, case.scheduler.syntax.directive(job, Change(memory=int(reserved))))
    for found in from_fact(case, job, fact):
        summary = (
            f"{job.label} was stopped at its memory limit, although its last sample was only"
            f" {units.size(used)} of the {units.size(reserved)} that it reserved."
        )
        either = "Either its limit was lower, or it grew between two samples."
        found = replace(found, summary=summary, support=Support.FIGURES)
        yield found.leading_with(either, fixes=[matched])

"""Adds to a message's finding what the record and the node can tell."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Basis, Candidate, Cause, Fix, Support
from diagnosis.model.facts import Actor, AnyFact, Cancelled, HostLost, OverLimit, Preempted
from diagnosis.resources import sizing
from diagnosis.rules.facts import from_fact
from diagnosis.rules.refusals import refused
from diagnosis.schedulers.hpcpack import lookup
from diagnosis.schedulers.hpcpack.job import Work
from diagnosis.schedulers.hpcpack.messages import node_of, tags_of
from diagnosis.schedulers.hpcpack.parsers.nodes import is_unreachable
from diagnosis.schedulers.hpcpack.syntax import plain, run_again, run_time
from diagnosis.text import units

_PATH_LABELS = {
    "working directory": ("workdirectory", "workdir"),
    "standard input": ("stdinfilepath", "stdin"),
    "standard output": ("stdoutfilepath", "stdout"),
    "standard error": ("stderrfilepath", "stderr"),
}
# Letters that are nearly always a node's own disks.
_LOCAL_DRIVES = "CDE"


def refined(case: Case, finding: Candidate, work: Work, alike: Sequence[Work] = ()) -> Candidate:
    """`alike` are all the tasks that failed as this one did."""
    rule, evidence, stated = finding.rule, finding.evidence, finding.basis is Basis.VERDICT
    fact: AnyFact = finding
    match finding.cause:
        case Cause.KILLED_CANCELLED if stated:
            fact = Cancelled(rule=rule, evidence=evidence, by=Actor.PERSON)
        case Cause.KILLED_PREEMPTED if stated:
            fact = Preempted(rule=rule, evidence=evidence)
        case Cause.REQUEST_SITE_RULE if stated and work.message:
            return refused(rule, [work.message], evidence)
        case Cause.SYSTEM_NODE_FAILURE:
            fact = HostLost(rule=rule, evidence=evidence, host=node_of(work)) if stated else fact
            return _lost_node(case, from_fact(case, work, fact)[0], work)
        case Cause.KILLED_WALLTIME if "task_time" in tags_of(finding):
            return _task_run_time(case, finding, work, alike)
        case Cause.KILLED_WALLTIME:
            return _job_run_time(case, finding, work)
        case Cause.SYSTEM_CREDENTIALS:
            return _credentials(case, finding, work)
        case Cause.FILE_WORKDIR | Cause.FILE_MISSING:
            return _path(case, finding, work, alike)
    return from_fact(case, work, fact)[0]


def _job_run_time(case: Case, finding: Candidate, job: Work) -> Candidate:
    whole = lookup.parent(case, job) or job
    if not (limit := whole.request.walltime or whole.usage.walltime):
        return finding
    evidence = (*finding.evidence, *whole.entry.cite("runtimeseconds", "runtime"))
    fact = OverLimit(
        rule=finding.rule,
        evidence=evidence,
        remark=finding.detail,
        resource="walltime",
        asked=limit,
    )
    return from_fact(case, whole, fact)[0]


def _task_run_time(case: Case, finding: Candidate, task: Work, alike: Sequence[Work]) -> Candidate:
    limit = task.request.walltime or task.usage.walltime
    longer = sizing.after_kill("walltime", limit, None)
    if not (limit and longer):
        return finding
    options = [f"/runtime:{run_time(longer)}"]
    if task.request.nodes or task.request.tasks > 1:
        options.append(f"/num{'nodes' if task.request.nodes else 'cores'}:{task.request.tasks}")
    for labels in _PATH_LABELS.values():
        if path := task.entry.get(*labels):
            options.append(f"/{labels[1]}:{path}")
    program = [] if case.blind else (task.entry.get("commandline") or "").split()
    text = f"Run a new copy of the task with a longer run time, {units.duration(longer)}."
    exact = plain("job", "submit", *options, *program) if program else None
    copy = Fix(text, exact)
    clicks = "In HPC Job Manager, copy the task and give the copy a longer run time."
    return replace(
        finding,
        summary=f"{task.label} failed on reaching the task's run time of {units.duration(limit)}.",
        evidence=(*finding.evidence, *task.entry.cite("runtimeseconds", "runtime")),
        fixes=(copy, Fix(clicks)) if exact and len(alike) <= 1 else (Fix(f"{text} {clicks}"),),
    )


def _lost_node(case: Case, finding: Candidate, work: Work) -> Candidate:
    name = node_of(work)
    if retries := units.parse_int(work.entry.get("autorequeuecount")):
        tried = f"HPC Pack tried again {units.count(retries, 'time')} before it gave up."
        finding = finding.adding(tried, work.entry.cite("autorequeuecount"))
    if not name:
        return finding
    if node := lookup.node(case, name):
        state = (node.get("state") or "up").lower()
        now = "is still unreachable" if is_unreachable(node) else f"answers now, and is {state}"
        finding = finding.adding(f"{name} {now}.", node.cite("state", "reachable"))
    text = f"Tell an administrator about {name}. To keep the job off that node, run this instead."
    avoid = Fix(text, run_again(work, addexcludednodes=name))
    return finding.adding(fixes=[avoid]) if finding.culprit else finding


def _credentials(case: Case, finding: Candidate, work: Work) -> Candidate:
    account = (lookup.parent(case, work) or work).entry.get("username", "runasuser", "owner")
    if not account or not plain(account):
        return finding
    fixes = tuple(
        replace(fix, command=fix.command and fix.command.replace("DOMAIN\\NAME", account))
        for fix in finding.fixes
    )
    return replace(finding, fixes=fixes)


def _path(case: Case, finding: Candidate, task: Work, alike: Sequence[Work]) -> Candidate:
    what = next((what for what in _PATH_LABELS if what in finding.summary), None)
    if what is None or not (path := task.entry.get(*_PATH_LABELS[what])):
        return finding
    cited = task.entry.cite(*_PATH_LABELS[what])
    finding = finding.leading_with(f"The path is {path}.").adding(evidence=cited)
    guess = "no_reason" in tags_of(finding) and _guess(case, path, task, alike)
    if not guess:
        return finding
    kind, why, fix = guess
    return replace(
        finding,
        rule=f"hpcpack.path_{kind}",
        support=Support.ASSUMPTION,
        detail=f"The path is {path}. {why}",
        fixes=(fix, *finding.fixes[1:]),
    )


def _guess(case: Case, path: str, task: Work, alike: Sequence[Work]) -> tuple[str, str, Fix] | None:
    """Where Windows gave no reason, guesses one from the kind of path and the failing nodes."""
    unc = Fix("Use a \\\\server\\share path, which is the same on every node, and submit again.")
    local = path[1:2] == ":"
    if local and path[0].upper() not in _LOCAL_DRIVES:
        why = f"{path[:2]} looks like a mapped drive, which does not exist in a task's session."
        return "missing", why, unc
    if local:
        return "missing", "That is the node's own disk, where it probably does not exist.", unc
    job, nodes = lookup.parent(case, task), {node_of(other) for other in alike}
    finished = job and units.parse_int(job.entry.get("finishedtaskcount", "finished"))
    node = node_of(task)
    if job and finished and len(job.hosts) > 1 and len(nodes) == 1 and len(alike) > 1:
        why = (
            f"It failed only on {node}, while {units.count(finished, 'task')} of the job finished:"
            " probably that node cannot reach the share over the network."
        )
        text = f"Run the failed tasks again without {node}, and tell an administrator."
        return "network", why, Fix(text, run_again(task, addexcludednodes=node))
    return None

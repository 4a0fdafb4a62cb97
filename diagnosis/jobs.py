"""Runs every rule on a job, and groups the findings of several jobs by cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from diagnosis.advice.tailor import tailor
from diagnosis.case.case import Case
from diagnosis.judge.hangs import crash_before_limit
from diagnosis.judge.rank import merge_causes
from diagnosis.judge.verdict import Verdict, judge
from diagnosis.model import Candidate, Cause, Finding, Job, Ruling, State
from diagnosis.model.ranges import join
from diagnosis.rules import endings, placement, stuck, waiting
from diagnosis.rules.facts import from_fact
from diagnosis.rules.job_log import log_findings
from diagnosis.rules.tasks import Group, by_log
from diagnosis.rules.unknown import unknown_finding
from diagnosis.scripts.after import with_script
from diagnosis.scripts.source import with_log_paths

# Jobs that ended alike are diagnosed by one example; live, each example costs commands.
MOST_EXAMPLES_LIVE = 6
MOST_EXAMPLES_PASTED = 40


@dataclass(frozen=True)
class Diagnosis:
    # The job that the first finding is about.
    job: Job
    findings: tuple[Finding, ...]
    # Each example's root cause, with all the jobs that it stands for.
    groups: tuple[tuple[Finding, tuple[Job, ...]], ...]
    rulings: tuple[Ruling, ...]


def diagnose_job(case: Case, job: Job) -> Verdict:
    """Never empty, and the root cause first."""
    job = as_public(job) if case.blind else job
    with case.guard("the logs that its script names"):
        job = with_log_paths(case, job) if case.inquiry.deep and not job.state.waiting else job
    found: list[Candidate] = []
    for rule in (*case.scheduler.rules, log_findings, stuck.rule, endings.rule):
        with case.guard(f"the rule {rule.__module__.rpartition('.')[2]}.{rule.__name__}"):
            found.extend(each for fact in rule(case, job) for each in from_fact(case, job, fact))
    found = crash_before_limit(found)
    verdict = judge(found)
    if not verdict.findings:
        verdict = judge([*found, unknown_finding(case, job)])
    with case.guard("the job's script"):
        verdict = with_script(case, job, found, verdict)
    findings = tuple(tailor(case, job, _linked(case, finding)) for finding in verdict.findings)
    return replace(verdict, findings=findings)


def diagnose_jobs(case: Case, jobs: Sequence[Job]) -> Diagnosis:
    alike: dict[object, list[Job]] = {}
    for job in jobs:
        alike.setdefault((job.state, job.reason, job.exit_code, job.signal), []).append(job)
    kinds = sorted(alike.values(), key=lambda group: (_is_well(group[0]), -len(group)))
    groups = [part for kind in kinds[:MOST_EXAMPLES_LIVE] for part in _by_log(case, kind)]
    groups += map(Group, kinds[MOST_EXAMPLES_LIVE:])
    groups.sort(key=lambda group: (_is_well(group.jobs[0]), -len(group.jobs)))
    most = MOST_EXAMPLES_LIVE if case.live else MOST_EXAMPLES_PASTED
    if left_out := sum(len(group.jobs) for group in groups[most:]):
        case.could_not_check(f"{left_out:,} more jobs, which ended or wait in yet other ways")

    diagnosed = []
    rulings: list[Ruling] = []
    for group in groups[:most]:
        ids = tuple(job.id for job in group.jobs if job.id)
        verdict = diagnose_job(case, example_of(group.jobs))
        rulings += verdict.rulings
        root, *others = (replace(f, jobs=ids or f.jobs) for f in verdict.findings)
        diagnosed.append(([root.adding(group.remark), *others], group.jobs))
    diagnosed.sort(key=lambda pair: _interest(pair[0][0]))
    roots = [findings[0] for findings, _ in diagnosed]
    if all(job.array_id for job in jobs):
        # The note on the array counts the tasks that are well.
        roots = [root for root in roots if not root.cause.startswith("ok.")] or roots
    further = [finding for its, _ in diagnosed for finding in its[1:]]
    findings = merge_causes([*roots, *further])
    if len(groups) > len(kinds):
        # Tasks whose logs show different errors stay apart, even where the cause is the same.
        findings = [*roots, *(f for f in findings if all(f.cause is not r.cause for r in roots))]
    return Diagnosis(
        diagnosed[0][1][0],
        tuple(findings),
        tuple((findings[0], tuple(group)) for findings, group in diagnosed),
        tuple(rulings),
    )


def _by_log(case: Case, jobs: Sequence[Job]) -> list[Group]:
    with case.guard("each task's log"):
        return by_log(case, jobs, lambda task: with_log_paths(case, task))
    return [Group(jobs)]


def example_of(group: Sequence[Job]) -> Job:
    """The first job, standing for all its array's tasks here, so that a fix reruns them all."""
    first = group[0]
    siblings = [job for job in group if job.array_id and job.array_id == first.array_id]
    tasks = join(job.array_tasks for job in siblings)
    return replace(first, array_tasks=tasks or first.array_tasks, more_alike=len(group) - 1)


def as_public(job: Job) -> Job:
    """Without what its owner typed. Some schedulers record a whole command line as the script."""
    only_a_path = job.script and len(job.script.split()) == 1
    return replace(job, submit_line=None, log_paths=(), script=job.script if only_a_path else None)


def _is_well(job: Job) -> bool:
    return job.state in (State.RUNNING, State.COMPLETED)


def _interest(finding: Finding) -> int:
    """Trouble first, then a dead dependency, other waits, unknowns, and last the healthy."""
    if finding.cause.startswith("ok."):
        return 5
    later = {Cause.REQUEST_DEPENDENCY: 1, Cause.QUEUE_DEPENDENCY: 3, Cause.UNKNOWN: 4}
    return later.get(finding.cause, 2 if finding.cause.startswith("queue.") else 0)


def _linked(case: Case, finding: Finding) -> Finding:
    if finding.cause not in waiting.BUSY:
        return finding
    return replace(finding, links=(*finding.links, *placement.dashboards(case)))

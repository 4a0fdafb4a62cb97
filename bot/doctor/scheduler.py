"""Runs the scheduler's commands, and checks that whyjob can parse their output on this site."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.connector.cluster import Connector
from bot.doctor.result import Result, Status, fail, ok, warn
from diagnosis.case.captures import FAULT, why_not
from diagnosis.case.inquiry import Inquiry
from diagnosis.engine import queries
from diagnosis.engine.parser_check import ParserCheck, check_parsers
from diagnosis.model import CPUS, Capture, Cause, Outcome, Problem, Report, State
from diagnosis.model.capture import CLOSED
from handlers.lookups.lookup import Lookup

_SEND_IT = (
    "If a command above failed, fix that first. Otherwise please send a bug report with {path},"
    " in which I saved the output without logs and secrets."
)
_HIDDEN_JOBS = (
    "I cannot look up, list or watch jobs, or notice a failing node. Users are given a"
    " command to run, and I answer from its pasted output. To change that, give this account"
    " AdminLevel=Operator (only behind the gate, since an operator can cancel jobs), or remove"
    " the setting: docs/security.md."
)
_CLOSED_HOMES = (
    "Where homes are closed (mode 700), I see that a job failed but often not why. Its owner is"
    " given a command to run, and I answer from its pasted output. To change that, add the gate's"
    " sudo rule, or let this account into those folders with a group or an ACL: docs/security.md."
)


@dataclass(frozen=True)
class Trial:
    cluster: Connector
    lookup: Lookup
    save: Callable[[Inquiry], Path]

    async def run(self, job_ids: Sequence[str]) -> list[Result]:
        seen = await self.lookup.query(self.cluster, check_parsers)
        results = [
            *_commands(seen.inquiry),
            *self._save_if_failed(seen.inquiry, list(_parsed(seen))),
        ]
        job_ids = job_ids or seen.sample_jobs
        if setting := await self.lookup.query(self.cluster, lambda i: queries.hidden_jobs(i, None)):
            results.append(warn(f"{setting} hides other users' jobs from me", _HIDDEN_JOBS))
        elif not job_ids:
            remedy = "Add `--job ID` with the id of another user's job that has ended."
            results.append(warn("I found no job to try", remedy))
        for job_id in job_ids:
            answer = await self.lookup.job(self.cluster, job_id, deep=True)
            if answer.inquiry is None or answer.report.problem:
                results.append(_not_seen(answer.report))
                continue
            results += _commands(answer.inquiry)
            results += self._save_if_failed(answer.inquiry, list(_understood(answer.report)))
            results += _logs(answer.inquiry)
        return list(dict.fromkeys(results))

    def _save_if_failed(self, inquiry: Inquiry, results: list[Result]) -> list[Result]:
        """If a check failed, save the output for a bug report, and say so in the remedy."""
        if all(result.status is Status.OK for result in results):
            return results
        public = {key: c for key, c in inquiry.captures.items() if not c.private}
        remedy = _SEND_IT.format(path=self.save(replace(inquiry, captures=public)))
        return [r if r.status is Status.OK else replace(r, remedy=remedy) for r in results]


def _commands(inquiry: Inquiry) -> Iterator[Result]:
    """A command that fails is only a warning: a site may lack accounting, say, or an option."""
    for key, capture in inquiry.captures.items():
        if key.startswith("log "):
            continue
        shown = _short_name(key)
        if capture.outcome is Outcome.OK:
            yield ok(f"`{shown}` works")
        else:
            yield warn(f"`{shown}`: {why_not(capture)}", _remedy(capture))


def _short_name(command: str) -> str:
    """The program and its subcommand, such as "scontrol show node"."""
    program, *arguments = command.split()
    words = [word for word in arguments if word.isalpha() and word.islower()]
    return " ".join([program, *words[:2]])


def _remedy(capture: Capture) -> str:
    other = f"Answers that need it will say so. To see why it fails, run: {capture.source}"
    return {
        Outcome.TIMED_OUT: "If the scheduler is up and only slow, raise the cluster's `timeout`.",
        Outcome.CUT_SHORT: "Raise the cluster's `max_output`.",
        Outcome.DENIED: "Install the gate again, from this version of whyjob.",
    }.get(capture.outcome, other)


def _parsed(seen: ParserCheck) -> Iterator[Result]:
    sized = [host for host in seen.hosts if host.total.get(CPUS)]
    if sized:
        yield ok(
            f"read the sizes of {len(sized)} of {len(seen.hosts)} hosts, and {seen.queues} queues"
        )
    elif seen.hosts_expected:
        yield fail("I could read no host from the scheduler's output")
    yield from (fail(f"could not check {fault}") for fault in seen.faults)


def _not_seen(report: Report) -> Result:
    finding = report.findings[0]
    if report.unseen:
        return warn(finding.summary, "The setting that hides it is named above.")
    if report.problem is Problem.NOT_FOUND:
        remedy = "If it exists, the site hides other users' jobs. Let this account see them."
        return fail(finding.summary, remedy)
    return fail(f"{finding.summary} {finding.detail or ''}".strip(), finding.fixes[0].text)


def _understood(report: Report) -> Iterator[Result]:
    job, cause = report.job, report.findings[0].cause
    if job is None or job.state is State.UNKNOWN or not job.owner or cause == Cause.UNKNOWN:
        yield fail(f"I could not make sense of {job.label.lower() if job else 'a job'}")
    else:
        yield ok(f"job {job.id} of {job.owner} is visible: {job.state}, {cause}")
    faults = (note for note in report.not_checked if FAULT in note)
    yield from (fail(f"could not check {fault}") for fault in faults)


def _logs(inquiry: Inquiry) -> Iterator[Result]:
    for key, capture in inquiry.captures.items():
        if not key.startswith("log "):
            continue
        if capture.usable:
            yield ok(f"the log of job {key.split()[1]} is readable")
        elif capture.outcome is not Outcome.NO_SUCH_FILE:
            remedy = _CLOSED_HOMES if capture.errors == CLOSED else "Users are asked to paste it."
            yield warn(f"{capture.source}: {why_not(capture)}", remedy)

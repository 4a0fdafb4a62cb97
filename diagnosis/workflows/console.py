"""Reads a workflow tool's console for the steps that failed, their jobs and their logs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from diagnosis.model import Job, Line
from diagnosis.workflows.tools import Tool, tools

# A job's name of this length is not in a console by chance.
_TELLING_NAME = 32


@dataclass(frozen=True)
class Step:
    tool: Tool
    name: str | None
    job_id: str | None
    folder: str | None
    logs: tuple[str, ...]
    # What the console says of its failure.
    lines: tuple[Line, ...]

    def label(self, job_id: str | None = None) -> str:
        """ "Snakemake's rule align (job 41048)"."""
        job_id = job_id or self.job_id
        if not self.name:
            return f"{self.tool.name}'s {f'job {job_id}' if job_id else self.tool.noun}"
        job = f" (job {job_id})" if job_id else ""
        return f"{self.tool.name}'s {self.tool.noun} {self.name}{job}"

    def holds(self, quoted: Line) -> bool:
        return any(x.place == quoted.place for x in self.lines)

    def could_be(self, job: Job, console: Sequence[Line]) -> bool:
        """Whether this job is the step's. Ids are reused, so its record must show the tool too."""
        if self.tool.step_of(job) is not None or (self.folder and job.workdir == self.folder):
            return True
        # Snakemake names its jobs by the id of its run, which it prints.
        name = job.name or ""
        return len(name) >= _TELLING_NAME and any(name in line.text for line in console)


@dataclass
class _Report:
    """One passage on a failure. A tool may write several on the same step."""

    named: dict[str, str]
    lines: list[Line] = field(default_factory=list)

    @property
    def key(self) -> str | None:
        return self.named.get("key") or self.named.get("job")


def failed_steps(lines: Sequence[Line]) -> list[Step]:
    """The last run's failed steps, in order, without those that succeeded on a retry."""
    text = "\n".join(line.text for line in lines)
    shown = (tool for tool in tools() if "failed" in tool.patterns and tool.shows("marker", text))
    # A step's own log may have been read too, and repeats the report without the job's id.
    files = [list(file) for _, file in groupby(lines, lambda line: line.source)]
    found = (steps_of(tool, file) for tool in shown for file in files)
    return max(
        found, key=lambda steps: (sum(bool(s.job_id) for s in steps), bool(steps)), default=[]
    )


def steps_of(tool: Tool, lines: Sequence[Line]) -> list[Step]:
    reports: list[_Report] = []
    submitted: dict[str | None, dict[str, str]] = {}
    succeeded: set[str | None] = set()
    current = None
    for line in lines:
        text = line.text
        if (named := tool.find("failed", text)) is not None:
            reports.append(current := _Report(named))
        elif current and (tool.shows("end", text) or line.source != current.lines[0].source):
            current = None
        if current:
            current.lines.append(line)
            current.named = (tool.find("details", text) or {}) | current.named
        elif named := tool.find("submitted", text):
            submitted[named["key"]] = named
        elif named := tool.find("succeeded", text):
            succeeded.add(named["key"])
        elif tool.shows("new_run", text):
            reports, submitted, succeeded = [], {}, set()
    merged: dict[str | None, _Report] = {}
    # A passage that names only the step belongs to one that also gives its number.
    keys = {report.named.get("step"): report.key for report in reports if report.key}
    for report in reports:
        step = report.named.get("step")
        key = report.key or (step and keys.get(step, step))
        earlier = merged.get(key) or _Report(submitted.get(key, {}))
        retried = earlier.named.get("job") != report.named.get("job", earlier.named.get("job"))
        said = report.lines if retried else earlier.lines + report.lines
        merged[key] = _Report(earlier.named | report.named, said)
    return [_step(tool, report) for key, report in merged.items() if key not in succeeded]


def _step(tool: Tool, report: _Report) -> Step:
    named = report.named
    logs = named["logs"].split(", ") if "logs" in named else []
    with suppress(KeyError):
        logs = logs or ([tool.log.format_map(named)] if tool.log else [])
    known = named.get("step"), named.get("job"), named.get("folder")
    return Step(tool, *known, tuple(logs), tuple(report.lines))

"""Swift's log and its console, which tell the same story in two layouts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from diagnosis.model import Line
from diagnosis.schedulers.swift.parsers.settings import Setting, read_settings
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_MOST_TROUBLE = 2000
_ALARMS = ("fail", "exception", "error", "exceed", "lost", "could not", "cannot", "warn")
# These repeat the user's own arguments and names.
_ECHOES = (" JOB_START ", " JOB_TASK ", " PROCEDURE ", " ARGUMENTS ", " END_FAILURE ", "task spec:")
_NOT_EVIDENCE = ("at ", "Arguments:", "Directory:", "Host:", "Progress:", "exception @")
_MARKERS = {
    "failed": ("Swift finished with errors", "Execution failed", "completed with errors"),
    "succeeded": ("Swift finished with no errors",),
    "requested": ("BLOCK_REQUESTED",),
    "worker": ("WORKER_ACTIVE", "WORKER_LOST", "Started worker ", "Connection to worker lost"),
    "lost": ("WORKER_LOST", "Connection to worker lost"),
    "cause": ("Caused by:",),
    "rsl": ("RSL: ",),
    "trunk": ("Swift trunk", "Swift svn"),
    "progress": ("Progress:", "ProgressTicker  "),
    "final": ("Final status:",),
    "start": ("RUN_START",),
}
TASKS_RAN = Pattern(r"(?:Active|Stage out|Finished successfully):\s*[1-9]")
_RUN_ID = Pattern(r"(?:RunID:|RUN_ID|RUNID id=run:)\s*([\w-]{1,40})")
_BLOCK_ID = Pattern(r"\b([01]\d[0-3]\d-\d{5,7})-\d{6}")
_BATCH_JOB = Pattern(r"Submitted job with id '([^'\s]{1,100})'")


@dataclass
class Story:
    name: str | None = None
    # The last line with each of `_MARKERS`.
    marks: dict[str, Line] = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)
    # "0130-221044": what the ids of this run's blocks, and so its worker logs' names, begin with.
    blocks: set[str] = field(default_factory=set)
    batch_jobs: dict[str, Line] = field(default_factory=dict)
    began: datetime | None = None
    last_heard: datetime | None = None
    # The lines that may say what went wrong.
    trouble: list[Line] = field(default_factory=list)

    def cite(self, *marks: str) -> tuple[Line, ...]:
        return tuple(self.marks[mark] for mark in marks if mark in self.marks)

    def shows(self, counts: Pattern) -> bool:
        """Whether the last progress line has these counts."""
        return bool(counts.first(self.cite("progress")))

    @property
    def is_untroubled(self) -> bool:
        lines = (*self.trouble, *self.cite("progress"))
        return not any(alarm in line.text.lower() for line in lines for alarm in _ALARMS)

    @property
    def succeeded(self) -> bool:
        if "failed" in self.marks:
            return False
        final = self.marks.get("final")
        return "succeeded" in self.marks or bool(final and "Failed" not in final.text)


def read_story(lines: Sequence[Line]) -> Story:
    story, stamped, quoted = Story(), [], []
    for line, is_quoted in _with_quotations(lines):
        text = line.text
        if is_quoted or "<profile " in text or "<execution " in text:
            quoted.append(line)
            continue
        if _is_stamped(text):
            stamped.append(text)
            if any(echo in text for echo in _ECHOES):
                continue
        _note(story, line)
        if _may_be_trouble(text):
            story.trouble.append(line)
    # A paste may show its configuration by itself, outside any log.
    story.settings = read_settings(quoted) or read_settings(story.trouble[:_MOST_TROUBLE])
    story.trouble = [] if story.succeeded else story.trouble[-_MOST_TROUBLE:]
    if stamped:
        ends = (units.parse_time(stamped[at][:28], "%Y-%m-%d %H:%M:%S,%f%z") for at in (0, -1))
        story.began, story.last_heard = ends
    return story


def _with_quotations(lines: Sequence[Line]) -> Iterator[tuple[Line, bool]]:
    """The log quotes the configuration and the script, each up to its next stamped line."""
    inside = in_script = False
    for line in lines:
        if _is_stamped(line.text):
            inside = "SWIFT_CONFIGURATION" in line.text or " BEGIN " in line.text
            in_script = "BEGIN SWIFTSCRIPT" in line.text
            yield line, False
        elif not in_script:
            yield line, inside


def _note(story: Story, line: Line) -> None:
    text = line.text
    for mark, phrases in _MARKERS.items():
        for phrase in phrases:
            if phrase in text:
                story.marks[mark] = line
    if ("RunID" in text or "RUN_ID" in text or "RUNID" in text) and (hit := _RUN_ID.search(text)):
        story.name = hit[1]
    if ("lock" in text or "BLOCK" in text) and (hit := _BLOCK_ID.search(text)):
        story.blocks.add(hit[1])
    if "Submitted job" in text and (hit := _BATCH_JOB.search(text)):
        story.batch_jobs[hit[1]] = line


def _may_be_trouble(text: str) -> bool:
    if _is_stamped(text):
        return any(alarm in text.lower() for alarm in _ALARMS)
    return bool(text.strip()) and not text.lstrip().startswith(_NOT_EVIDENCE)


def _is_stamped(text: str) -> bool:
    return text[:2] == "20" and text[4:5] == "-" and text[19:20] == ","

"""Finds a run and its logs: in a directory, or in a paste."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from posixpath import dirname, normpath

from diagnosis.case.case import Case
from diagnosis.case.probes import LOG_TAIL, MAX_LOG, ProbeSpec
from diagnosis.model import Capture, Job, Line, Outcome, State, Usage
from diagnosis.schedulers.swift import probes
from diagnosis.schedulers.swift.logpath import owner_in
from diagnosis.schedulers.swift.parsers.files import LogFile, found_files
from diagnosis.schedulers.swift.parsers.log import TASKS_RAN, Story, read_story
from diagnosis.text.clean import clean_lines

# A live Swift writes its progress every half minute.
_SILENCE = timedelta(minutes=5)
_EARLIER_RUNS = 6


@dataclass(frozen=True)
class Run(Job):
    """Its id is a directory. A pasted run has none: Swift's run id is no scheduler's job id."""

    story: Story = field(default_factory=Story, compare=False, repr=False)
    log: LogFile | None = None
    # Whether the log was read from its first line to its last.
    whole: bool = False

    @property
    def label(self) -> str:
        name = self.log.folder.rpartition("/")[2] if self.log else self.story.name or ""
        return f"Swift {name}" if name.startswith("run") and name[3:].isdigit() else "The run"


def pasted_jobs(case: Case) -> list[Run]:
    return [_told(case, Run(None), read_story(case.paste))]


def look_up(case: Case, job_id: str) -> Sequence[Run]:
    # People give the log itself, the run's directory, or the directory that holds the runs.
    given = normpath(job_id)
    folder = dirname(given) if given.endswith((".log", "/swift.out")) else given
    stat = case.output(probes.OWNER, path=folder)
    logs = listing(case, probes.RUN_LOGS, folder)
    if stat is None or (logs is None and case.awaiting):
        return ()
    named = [log for log in logs or () if folder == given or log.path == given]
    log = next((log for log in named if log.name != "swift.out"), next(iter(named), None))
    return [_read(case, job_id, log) if log else Run(job_id, owner=owner_in(stat.text))]


def listing(case: Case, spec: ProbeSpec, folder: str) -> list[LogFile] | None:
    """None if the folder could not be looked at."""
    capture = case.attempt(spec, path=folder)
    if capture is None:
        return None
    # find fails if it may not enter one directory, and still lists the others.
    if capture.usable or (capture.outcome is Outcome.FAILED and capture.text):
        return capture.parse(found_files)
    if "No such file" in capture.errors:
        return []
    case.could_not_check(spec.about, capture)
    return None


def read_log(case: Case, folder: str, name: str, size: int) -> Capture | None:
    capture = case.log(folder, name, size)
    if capture and not capture.usable:
        case.could_not_check(f"the log {name}", capture)
    return capture if capture and capture.usable else None


def cleaned(lines: Sequence[Line]) -> list[Line]:
    text = "\n".join(line.text for line in lines)
    return clean_lines(text, lines[0].source, private=True) if lines else []


def last_success(case: Case, run: Run) -> Run | None:
    """The owner's latest earlier run beside this one that finished without errors."""
    if not (case.live and case.inquiry.deep and run.log and run.log.written):
        return None
    in_run_directory = run.log.name == "swift.log" or run.log.name.startswith("run")
    home = dirname(run.log.folder) if in_run_directory else run.log.folder
    earlier = [
        log
        for log in listing(case, probes.RUN_LOGS, home) or ()
        if log.written and log.written < run.log.written and log.name != "swift.out"
    ]
    ends = [(log, case.log(log.folder, log.name, LOG_TAIL)) for log in earlier[:_EARLIER_RUNS]]
    for log, end in ends:
        if end and end.parse(_story).succeeded:
            other = _read(case, log.folder, log)
            if other.owner == run.owner:
                return other
    return None


def _story(lines: Sequence[Line]) -> Story:
    return read_story(cleaned(lines))


def _read(case: Case, path: str, log: LogFile) -> Run:
    # Whose log it is goes by its own directory, which may be below the one that was named.
    stat = case.output(probes.OWNER, path=log.folder)
    run = Run(path, owner=owner_in(stat.text) if stat else None, log=log)
    capture = read_log(case, log.folder, log.name, MAX_LOG)
    if capture is None:
        return run
    whole = not capture.source.startswith("tail ")
    if not whole:
        case.could_not_check("the start of the log, with the run's settings (it is over 4 MB)")
    return _told(case, replace(run, whole=whole), capture.parse(_story))


def _told(case: Case, run: Run, story: Story) -> Run:
    """The run, with what its log says."""
    state, line = State.UNKNOWN, story.cite("progress")
    if story.succeeded:
        state, line = State.COMPLETED, story.cite("succeeded", "final")
    elif "failed" in story.marks:
        state, line = State.FAILED, ()
    elif _goes_on(case, story, run.log):
        state = State.RUNNING
    took = (
        story.last_heard - story.began if run.whole and story.began and story.last_heard else None
    )
    return replace(
        run,
        state=state,
        started=story.began if run.whole else None,
        ended=story.last_heard if state.ended else None,
        usage=Usage(walltime=int(took.total_seconds()) if took else None),
        lines={"state": line[0]} if line else {},
        story=story,
    )


def _goes_on(case: Case, story: Story, log: LogFile | None) -> bool:
    if log and log.written:
        return case.now - log.written < _SILENCE
    return story.shows(TASKS_RAN) and story.is_untroubled

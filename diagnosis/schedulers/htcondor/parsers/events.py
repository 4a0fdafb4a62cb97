"""The user log. Its events are applied in order, which leaves the job's last attempt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from diagnosis.model import Line
from diagnosis.schedulers.htcondor.parsers import ads
from diagnosis.schedulers.htcondor.parsers.ads import Draft
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

# Events are known by their words, since people cut off the numbers before them.
_KINDS = {
    "submitted": r"Job submitted (?:from host|to grid resource)",
    "executing": r"(?:Job|Node \d+) executing on host",
    "unrunnable": r"\(\d\) (?:Job file not executable|Job not properly linked)",
    "evicted": r"Job was evicted\.",
    "terminated": r"(?:Job|Node \d+) terminated\.",
    "measured": r"Image size of job updated:",
    "exception": r"Shadow exception!",
    "aborted": r"Job was aborted(?: by the user)?\.",
    "suspended": r"Job was suspended\.",
    "resumed": r"Job was unsuspended\.|Job reconnected to",
    "held": r"Job was held\.",
    "released": r"Job was released\.",
    "error": r"(?:Error|Warning) from (?:starter|shadow) on \S+:",
    "disconnected": r"Job disconnected, ",
    "lost": r"Job reconnection failed",
    "grid_down": r"Detected Down (?:Grid|Globus) Resource",
    "post": r"POST Script terminated\.",
}
_HEAD = r"\d{3} \((\d{1,10}\.\d{1,9})\.\d+\) +(?:[\d/-]+[T ] *[\d:.+Z-]+ +)?"
_EVENT = Pattern(
    rf"(?:{_HEAD}|^\s*(?:\d{{3}} )?(?:\S+ +[\d:]{{8}} +)?)"
    + "(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())
    + r"|(?P<ending>\([01]\) (?:Abn|N)ormal termination))"
)
# Every event has one of these words. Looking for them first saves most of the time on a long log.
_MAYBE_EVENT = re.compile(r"Job [a-z]|Node |Image |Shadow | from s|Detected |POST |mal termination")
_ANY_HEAD = Pattern(_HEAD)
_ENDING = Pattern(r"ormal termination \((return value|signal) (\d{1,3})\)")
_CODES = Pattern(r"\s*\bCode (\d{1,5}) Subcode (-?\d{1,10})\s*")
_HOST = Pattern(r"(?:SlotName: |alias=)([\w.@-]+)")
_MEASURE = Pattern(r"(\d{1,15}) +- +(MemoryUsage|ResidentSetSize) of job")
_RESOURCE = Pattern(r"(Memory|Disk) \([KM]B\) *: +([\d.]{1,15})(?: used,)? +(\d{1,15})( +\d+| req)")
_BOOKKEEPING = Pattern(
    r"^\s*(?:Usr \d|\d+ +- +|Partitionable Res|\w+(?: \(\w+\))? +: |\w+ = |\([01]\) |Code \d+ Subc"
    r"|Job terminated of its|(?:Disk|Memory) \([KM]B\))"
)
_LONGEST_BODY = 30
_STATUS = {
    **dict.fromkeys(("submitted", "released", "evicted", "exception", "lost"), ads.IDLE),
    **dict.fromkeys(("executing", "resumed"), ads.RUNNING),
    **dict.fromkeys(("terminated", "ending"), ads.COMPLETED),
    "aborted": ads.REMOVED,
    "held": ads.HELD,
    "suspended": ads.SUSPENDED,
}
_INTERRUPTIONS = "evicted", "exception", "error", "disconnected", "lost", "unrunnable", "grid_down"
# An eviction that follows an error is that error's doing.
_ONE_FAULT = "evicted", '"error"'


@dataclass
class Event:
    kind: str
    job_id: str | None
    head: Line
    # What follows the event's own words on its first line, as in a flattened paste.
    rest: str
    body: list[Line] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [self.head, *self.body]

    @property
    def reason(self) -> tuple[Line, str] | None:
        """The free text of the event as one line, and its words alone."""
        said = [line for line in self.body if not _BOOKKEEPING.match(line.text)]
        rest = _CODES.split(self.rest)[0].lstrip(" .") if self.kind != "disconnected" else ""
        words = " ".join([rest, *(line.text.strip() for line in said)]).strip()
        if rest:
            return replace(self.head, text=self.head.text.replace(self.rest, f" {words}")), words
        return (replace(said[0], text=words), words.removeprefix("Reason: ")) if said else None


def read_events(lines: Sequence[Line]) -> list[Event]:
    events: list[Event] = []
    event = None
    for line in lines:
        match = _EVENT.search(line.text) if _MAYBE_EVENT.search(line.text) else None
        if match and (kind := match.lastgroup) and not (kind == "ending" and event):
            events.append(event := Event(kind, match[1], line, line.text[match.end() :]))
        elif event and _belongs(event, line):
            event.body.append(line)
        elif line.text.strip():
            event = None
    return events


def _belongs(event: Event, line: Line) -> bool:
    """A body is indented, but chat takes the indent away; then only what is expected counts."""
    text = line.text.strip()
    if text in ("", "...") or len(event.body) > _LONGEST_BODY:
        return False
    if " (" in text and "." in text and _ANY_HEAD.search(text):
        return False
    if line.text[0] in " \t" or _BOOKKEEPING.match(text):
        return True
    explains = event.kind in ("held", "aborted", "exception", "error", "disconnected", "lost")
    closed = any(_BOOKKEEPING.match(other.text) for other in event.body)
    follows = line.number == event.lines[-1].number + 1
    return explains and follows and not closed and len(event.body) < 4 and text[0] not in "$["


def read_user_log(events: Sequence[Event]) -> list[Record]:
    jobs: dict[str | None, Draft] = {}
    job_id = None
    for event in events:
        job_id = event.job_id or job_id
        _play(event, jobs.setdefault(job_id, Draft().identify(event.head, job_id)))
    return list(jobs.values())


def earlier_clusters(events: Sequence[Event]) -> set[int]:
    """In a log that is used many times: the jobs that were over when the latest was submitted."""
    events = [event for event in events if event.job_id]
    # A DAG's nodes follow each other, and are still one piece of work.
    if any("DAG Node: " in line.text for event in events for line in event.body):
        return set()
    clusters = [int(str(event.job_id).partition(".")[0]) for event in events]
    last = {cluster: at for at, cluster in enumerate(clusters)}
    start = reach = 0
    for at, event in enumerate(events):
        if at > reach and event.kind == "submitted":
            start = at
        reach = max(reach, last[clusters[at]])
    return set(clusters[:start])


def _play(event: Event, job: Draft) -> None:
    kind, head = event.kind, event.head
    if kind in _STATUS:
        before = job.values.get("jobstatus")
        job.set(head, jobstatus=_STATUS[kind], lastjobstatus=int(before) if before else None)
    if kind == "executing":
        job.forget("exitcode", "exitsignal", "exitbysignal")
        job.forget("memoryusage", "diskusage", "lastholdreason")
        job.set(head, numjobstarts=int(job.values.get("numjobstarts", 0)) + 1)
        for line, host in _HOST.hits(event.lines):
            job.set(line, lastremotehost=host[1])
    elif kind in ("released", "resumed"):
        if "holdreason" in job.values:
            job.put(job.lines["holdreason"], {"lastholdreason": job.values["holdreason"]})
        job.forget("holdreason", "holdreasoncode", "interruption", "vacatereason")
    elif kind in _INTERRUPTIONS and (kind, job.values.get("interruption")) != _ONE_FAULT:
        job.forget("vacatereason")
        job.set(head, interruption=kind)
    name = {"held": "holdreason", "aborted": "removereason"}.get(kind)
    if (name or kind in _INTERRUPTIONS) and (reason := event.reason):
        job.set(reason[0], **{name or "vacatereason": reason[1]})
    if kind == "held" and (codes := _CODES.first(event.lines)):
        job.set(codes[0], holdreasoncode=int(codes[1][1]))
    _measure(event, job)


def _measure(event: Event, job: Draft) -> None:
    for line, ending in _ENDING.hits(x for x in event.lines if "termination" in x.text):
        by_signal = ending[1] == "signal"
        if event.kind != "post" or int(ending[2]):
            name = "exitsignal" if by_signal else "exitcode"
            job.set(line, exitbysignal=by_signal, **{name: int(ending[2])})
    for line, measure in _MEASURE.hits(x for x in event.lines if " of job" in x.text):
        job.set(line, **{measure[2].lower(): int(measure[1])})
    for line, row in _RESOURCE.hits(x for x in event.lines if "B)" in x.text):
        name, used = row[1].lower(), row[2].partition(".")[0]
        job.set(line, **{f"{name}usage": int(used or 0), f"request{name}": int(row[3])})

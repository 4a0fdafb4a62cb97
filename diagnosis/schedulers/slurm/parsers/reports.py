"""Reports that people paste: seff, jobstats and their kin, mail subjects, a bare reason."""

from collections.abc import Iterator, Sequence

from diagnosis.model import Line
from diagnosis.schedulers.slurm.parsers.reasons import BARE_REASON
from diagnosis.schedulers.slurm.parsers.states import STATES
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.sections import file_names
from diagnosis.text.table import Record

_STATE = "|".join(STATES)
_SIZE = r"[\d.]+ ?[KMGT]i?B?"
_CLOCK = r"[\d-]+:[\d:]+"
# Each group is named after the field that it fills.
_LABELLED = Pattern(
    r"(?i)(?:^|\s)(?:(?P<array>Array )?Job ?ID\s*: *(?P<jobid>\d+(?:_\d+)?)"
    rf"|(?:State|Status)\s*[:=] *(?-i:(?P<jobstate>(?:{_STATE})(?: by \d+)?))"
    r"(?: \(exit code (?P<exit>\d+)\))?"
    r"|Exit ?Code\s*[:=] *(?P<exitcode>\d+(?::\d+)?)"
    r"|(?:User/Group|NetID/Account|User/Account)\s*: *(?P<userid>[\w.-]+)"
    r"|Nodes\s*: *(?P<numnodes>\d+)\b"
    rf"|(?:Wall-clock time|Run ?Time|Used walltime|Elapsed)\s*: *(?P<runtime>{_CLOCK})"
    rf"|(?:Time ?Limit|Reserved walltime)\s*: *(?P<timelimit>{_CLOCK})"
    rf"|(?:Memory Utilized|Max Mem used)\s*: *(?P<used>{_SIZE})"
    rf"|(?:Memory Efficiency: *[\d.]+% of|CPU Memory *:|Mem reserved *:) *(?P<reqmem>{_SIZE}))"
)
SUBJECT = Pattern(
    r"(?i)Job_id=(?P<jobid>\d+(?:_\d+)?)\S* (?:\(\d+\) )?Name=.*? "
    r"(?P<event>Began|Ended|Failed|Requeued|Reached (?:\d+% of )?time limit)"
    r"(?:, (?:Run|Queued) time (?P<runtime>[\d:-]+))?"
    rf"(?:, (?P<jobstate>{_STATE}|Mixed))?(?:, ExitCode \[?(?:\d+-)?(?P<exitcode>\d+))?"
    r"(?:, MaxSignal \[(?P<signal>\d+))?"
)
_EVENTS = {"began": "RUNNING", "failed": "FAILED", "requeued": "REQUEUED"}
_BARE = Pattern(
    rf"(?P<name>{BARE_REASON})"
    r"|(?:\b[Rr]eason[=:]? *[\"'(]?|(?:\b(?:PD|PENDING|[Pp]ending)\b.*|^\s*)\()"
    r"(?P<word>Priority|Resources|Dependency|BeginTime|Licenses|Reservation)\b"
)
_MENTION = Pattern(
    r"\*\*\* (?:JOB|STEP) (\d+)|\bStepId=(\d+)|Submitted batch job (\d+)"
    r"|\bslurm-(\d+(?:_\d+)?)\.(?:out|err)"
)


def labelled(lines: Sequence[Line]) -> Iterator[Record]:
    found = [Record()]
    for line in lines:
        for match in _LABELLED.finditer(line.text) if ":" in line.text else ():
            fields = {name: value for name, value in match.groupdict().items() if value}
            if "exit" in fields:
                fields["exitcode"] = fields.pop("exit")
            if "used" in fields:
                nodes = units.parse_int(found[-1].get("numnodes")) or 1
                fields["peak"] = str((units.parse_size(fields.pop("used")) or 0) // nodes)
            again = {"jobid", "jobstate"} & fields.keys() & found[-1].values.keys()
            if again and "array" not in fields:
                found.append(Record())
            found[-1].put(line, fields)
    return (record for record in found if record.get("jobstate"))


def subjects(lines: Sequence[Line]) -> Iterator[Record]:
    for line, match in SUBJECT.hits(line for line in lines if "_id=" in line.text):
        event, state = match["event"].lower(), (match["jobstate"] or "").upper()
        fields = {"jobid": match["jobid"], "jobstate": _EVENTS.get(event, "RUNNING")}
        if state or event == "reached time limit":
            fields["jobstate"] = {"MIXED": "FAILED", "": "TIMEOUT"}.get(state, state)
        if match["exitcode"] or match["signal"]:
            fields["exitcode"] = f"{match['exitcode'] or 0}:{match['signal'] or 0}"
        if match["runtime"] and event != "began":
            fields["runtime"] = match["runtime"]
        yield Record.on(line, fields)


def bare_reason(lines: Sequence[Line]) -> Iterator[Record]:
    """A reason that is quoted without its job."""
    if hit := _BARE.first(line for line in lines if "error:" not in line.text.lower()):
        yield Record.on(hit[0], {"jobstate": "PENDING", "reason": hit[1]["name"] or hit[1]["word"]})


def mentioned_id(lines: Sequence[Line]) -> str | None:
    """The job that a log is of, if it names just one. Failing that, its file's name may."""
    matches = [match for _, match in _MENTION.hits(lines)]
    matches = matches or [m for name in file_names(lines) if (m := _MENTION.fullmatch(name))]
    ids = {"".join(filter(None, match.groups())) for match in matches}
    return ids.pop() if len(ids) == 1 else None

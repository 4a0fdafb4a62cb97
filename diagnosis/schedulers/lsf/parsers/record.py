"""One job in the long form of bjobs, bhist and bacct, or in a job report.

The text is squashed first, so that wrapping and flattening make no difference. The standard
library's patterns are used for their speed over long histories; all their repeats are bounded.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from diagnosis.model import Line
from diagnosis.model.capture import CUT
from diagnosis.schedulers.lsf.parsers.pending import Reasons, read_reasons
from diagnosis.schedulers.lsf.parsers.resreq import SECTION
from diagnosis.schedulers.lsf.parsers.times import STAMP, read_limits
from diagnosis.text.squashed import Squashed
from diagnosis.text.table import Record

_VALUE = r"<([^<>]{1,1000})>"
_HOSTS = r"((?:<[^<>]{1,200}>,?){1,5000})"
_SIZE = r"(\d{1,15}(?:\.\d{1,6})?(?:[KMGT](?:bytes|B)?))"
_SECONDS = r"(\d{1,12})(?:\.\d{1,6})?"
# Terminals set variables with the same prefix.
_TERM = r"TERM_(?!PROGRAM|SESSION)[A-Z_]{2,30}"
# The end of a report's subject, whose job name has been blanked out with "~".
_SUBJECT = r"(?:~|incluster<[^<>]{1,99})>"
_ID = r"(\d{1,12}(?:\[\d{1,10}\])?)"


def _table(**sources: str) -> dict[str, re.Pattern[str]]:
    return {key: re.compile(source) for key, source in sources.items()}


# The first match counts. The keys are the field names of `bjobs -o`, where it has one.
_FIELDS = _table(
    jobid=rf"Job(?:Id)?<{_ID}>(?:,|issubmitted)|Subject:Job{_ID}:",
    user=rf"(?:,User|byuser){_VALUE}",
    proj_name=rf",Project{_VALUE}",
    application=rf",Application{_VALUE}",
    service_class=rf"ServiceClass{_VALUE}",
    stat=r"Status<([A-Z]{3,5})>",
    queue=rf"(?:,|to|in)[Qq]ueue{_VALUE}",
    user_group=rf"UserGroup{_VALUE}",
    job_group=rf"JobGroup{_VALUE}",
    login_shell=rf"LoginShell{_VALUE}",
    rsvid=rf"Reservation{_VALUE}",
    tasks=r"(?<!\d)(\d{1,7})(?:-\d{1,7})?(?:Task\(s\)|Processors?Requested)",
    resreq=r"RequestedResources<((?:\[[^\[\]]{0,2000}\]|>[=\d]|[^\[>]){1,2000}+)>",
    gpu_request=rf"RequestedGPU(?:{_VALUE}|()(?=[,;]))",
    combined_resreq=rf"(?:Combined:|EffectiveRES_REQ<)((?:{SECTION}){{1,12}})",
    combined_gpu=r"Combined:(num=[\w=:/.,-]{1,300}?)(?=Effective|$)",
    ask_hosts=rf"SpecifiedHosts{_HOSTS}",
    exclusive=r"(ExclusiveExecution)",
    rerunnable=r"(Re-runnable)",
    interactive=r",Interactive(|pseudo-terminal|pseudo-terminalshell)mode",
    priority=rf",JobPriority{_VALUE}",
    mail=rf",Mail{_VALUE}",
    mail_at_start=r"(Notifywhenjobbegins)",
    mail_at_end=r"Notifywhenjob(?:begins/)?(ends)",
    overwrites_output=r"OutputFile\((overwrite)\)",
    overwrites_errors=r"ErrorFile\((overwrite)\)",
    most_tasks=r"\d-(\d{1,7})(?:Task\(s\)|Processors?Requested)",
    begin=rf"Specified(?:Start|Begin)Time<({STAMP})",
    submit_time=rf"({STAMP}):Submittedfromhost",
    submitted=r":(Submittedfromhost)(?:<[^<>]{1,200}>)?",
    reserved=rf"Reserved<\d{{1,7}}>jobslots?onhost(?:\(s\))?{_HOSTS}",
    earliest=rf"({STAMP}):Jobwillstartnosoonerthan(?:indicatedtimestamp)?",
    estimate=rf"({STAMP}):(?:Simulated|Estimated)jobstarttime(?:onhost\(s\){_HOSTS})?",
    estimate_hosts=rf"jobstarttimeonhost\(s\){_HOSTS}",
    max_mem=rf"(?:MAXMEM|MaxMemory):{_SIZE}",
    reserved_mem=rf"TotalRequestedMemory:{_SIZE}",
    run_time=rf"Runtime:{_SECONDS}sec",
    cpu_used=rf"CPUtime(?::|usedis){_SECONDS}sec",
    other_reason=(
        r"(?:Candidatehostpendingreasons\([1-9]\w{1,30}\):|PENDINGREASONS:(?!Candidate))"
        r"([^;:]{5,200})[:;]"
    ),
    max_threads=r"MaxThreads:(\d{1,9})",
    max_processes=r"MaxProcesses:(\d{1,9})",
)
# Their spaces matter.
_TEXTS = _table(
    sub_cwd=rf",CWD{_VALUE}|{_VALUE}wasusedastheworkingdirectory",
    specified_cwd=rf"SpecifiedCWD{_VALUE}",
    exec_cwd=rf"ExecutionCWD{_VALUE}",
    output_file=rf"OutputFile(?:\(overwrite\))?{_VALUE}",
    error_file=rf"ErrorFile(?:\(overwrite\))?{_VALUE}|Readfile{_VALUE}forstderr",
    input_file=rf"InputFile{_VALUE}",
    pre_exec=r"Pre-executeCommand<(.{1,2000}?)>(?=[,;])",
    post_exec=r"Post-executeCommand<(.{1,2000}?)>(?=[,;])",
    dependency=r"DependencyCondition<(.{1,4000}?)>(?=[,;]|$)",
)
_STARTED = re.compile(
    r"(?:Started|Dispatched|started)(?:\d{1,7}Task\(s\))?(?:on|to)"
    rf"(?:Host\(s\)|\d{{1,7}}Hosts/Processors)?{_HOSTS}|executedonhost\(s\){_HOSTS}"
)
# What happened to the last attempt. Of each, the last match counts.
_EVENTS = _table(
    exit_code=r"Exitedwithexitcode(\d{1,3})",
    signal=r"Exited(?:by|with)signal(?:termination:)?(\d{1,2})",
    signal_name=r"Exitedwithsignaltermination:([\w/]{1,30})",
    term=(
        r"(?:Completed<exit>;|LSFsignal)(TERM_[A-Z_]{2,30})(?![a-z])(?::[^.;]{0,100})?"
        rf"|({_TERM}):[A-Za-z][^.;]{{0,100}}"
    ),
    killed_by=rf"Signal<(?:KILL|TERM|INT)>requestedbyuseroradministrator{_VALUE}",
    lost=r"(Unknown;unabletoreachtheexecutionhost|Executionhostunavailable;jobiskilled)",
)
# The names are LSF's states. A digit and a colon end the timestamp of an event.
_STATE_EVENTS = re.compile(
    rf"(?P<DONE>\d:Donesuccessfully|Successfullycompleted\.|Completed<done>|{_SUBJECT}Done)"
    r"|(?P<EXIT>Exited(?:withexit|withsignal|bysignal|byLSF|;job|\.TheCPU)|Completed<exit>"
    rf"|\d:Exited(?![a-z])|{_SUBJECT}Exited|{_TERM}:[A-Za-z])"
    r"|(?P<PEND>\d:Submittedfromhost|\d:Pending:|<<Waitingfordispatch)"
    r"|(?P<PSUSP>Suspendedbytheuseroradministrator(?:<[^<>]{1,99}>)?whilepending)"
    r"|(?P<USUSP>Suspendedbytheuser)|(?P<SSUSP>\d:Suspended[:;])"
    r"|(?P<UNKWN>Unknown;unabletoreach)"
    r"|(?P<STARTED><<Startingon|<<Terminatedwhile|<<Jobisfinished)"
    r"|(?P<RUN>\d:(?:Running(?:;|withexec)|Starting\(Pid"
    r"|(?:Started|Dispatched)(?:\d{1,7}T|on<|to<)))"
)
_STAMP_BEFORE = re.compile(rf"({STAMP}):?(?:\[\d{{1,10}}\]:?)?$")
_REPORT_TIMES = _table(start_time=rf"Startedat({STAMP})", finish_time=rf"Terminatedat({STAMP})")

_END_OF_HEADER = re.compile(rf">(?:,[A-Za-z]{{3,30}}<[^<>]{{0,999}}>){{0,12}}+{STAMP}:Submitted")
# What the user wrote, which may say anything. Each runs to its end mark or else its line's end.
_USERS_WORDS = (
    ("job_name", "JobName<", re.compile(r">,User<")),
    ("job_name", ":<", re.compile(r">(?:incluster<[^<>]{1,99}>)?(?:Exited|Done)")),
    ("command", ",Command<", _END_OF_HEADER),
    ("job_description", ",JobDescription<", _END_OF_HEADER),
    ("command", "#LSBATCH:Userinput", re.compile(r"-{30}|\(\.\.\.more\.\.\.\)")),
)
# What may stand in a submission's lines besides its options.
_NO_OPTION = re.compile(
    r"(?:JobName|Command|JobDescription)<~*>|Sharegroupcharged<[^<>]*>|withhold|[\W~]"
)


@dataclass(frozen=True)
class JobRecord(Record):
    reasons: Reasons = field(default_factory=Reasons)


def read_record(lines: Sequence[Line]) -> JobRecord:
    """`lines` are unwrapped, and about one job."""
    reader = _Reader(Squashed(lines))
    reader.set_aside_users_words()
    reader.read(_FIELDS | _REPORT_TIMES)
    reader.read(_TEXTS, spaced=True)
    if reader.has_read_every_option():
        reader.values["whole_submission"] = "yes"
    reader.read_attempt()
    for name, value, line in read_limits(reader.text, reader.masked):
        reader.values[name], reader.lines[name] = str(value), line
    over = reader.values.get("stat") in ("DONE", "EXIT", "RUN")
    reasons = Reasons() if over else read_reasons(reader.text, reader.masked)
    return JobRecord(reader.values, reader.lines, reasons)


class _Reader:
    def __init__(self, text: Squashed) -> None:
        self.text = text
        self.masked = text.text
        self.values: dict[str, str] = {}
        self.lines: dict[str, Line] = {}
        self.spans: dict[str, tuple[int, int]] = {}

    def set_aside_users_words(self) -> None:
        for key, opening, closing in _USERS_WORDS:
            found = self.masked.find(opening)
            if found < 0 or (opening == ":<" and "Subject:Job" not in self.masked[:found]):
                continue
            start = found + len(opening)
            closed = closing.search(self.masked, start)
            end = closed.start() if closed else self._last_bracket(start)
            words = self.masked[start:end]
            if words:
                self.values.setdefault(key, self._spaced(start, end))
                self.masked = self.masked[:start] + "~" * len(words) + self.masked[end:]
                # A report repeats the name.
                repeated = f"Job<{words}>was"
                self.masked = self.masked.replace(repeated, f"Job<{'~' * len(words)}>was")

    def read(self, patterns: dict[str, re.Pattern[str]], spaced: bool = False) -> None:
        for key, pattern in patterns.items():
            if found := pattern.search(self.masked):
                self._keep(key, found, spaced)

    def has_read_every_option(self) -> bool:
        """Whether the header and the submission are there to their end, with nothing unknown."""
        if not {"jobid", "submitted", "command"} <= self.values.keys():
            return False
        position, unread = self.spans["jobid"][0], ""
        for start, end in [*sorted(self.spans.values()), (len(self.masked),) * 2]:
            gap, ends, _ = self.masked[position : max(start, position)].partition(";")
            unread, position = unread + gap, max(position, end)
            if ends:
                return start > self.spans["submitted"][0] and not _NO_OPTION.sub("", unread)
        return False

    def read_attempt(self) -> None:
        starts = list(_STARTED.finditer(self.masked))
        since = starts[-1].start() if starts else 0
        if starts:
            self._keep("exec_host", starts[-1])
            self._keep_time("start_time", since)
        for key, pattern in _EVENTS.items():
            if found := _last(pattern.finditer(self.masked, since)):
                self._keep(key, found)
        events = list(_STATE_EVENTS.finditer(self.masked))
        for event in events:
            if event.lastgroup in ("DONE", "EXIT"):
                self._keep_time("finish_time", event.start() + 2 * event[0][0].isdigit())
        if events:
            self._read_state(events[-1])

    def _read_state(self, event: re.Match[str]) -> None:
        state = str(event.lastgroup)
        # Only bhist and reports lack a status. A lone "Submitted" line may be of any job, and an
        # interactive job does not say when it has ended.
        if "stat" not in self.values and state != "STARTED" and "Submitted" not in event[0]:
            self.values["stat"], self.lines["stat"] = state, self.text.line_at(event.end() - 1)

    def _keep(self, key: str, found: re.Match[str], spaced: bool = False) -> None:
        group = next(at for at, value in enumerate(found.groups(), 1) if value is not None)
        self.values[key] = self._spaced(*found.span(group)) if spaced else found[group]
        start, end = self.spans[key] = found.span()
        start += found[0].startswith(",")
        if key == "term":
            end = min(end, self.text.end_of_line(found.end(group) - 1))
        line = self.text.line_at(start)
        is_short = len(line.text) <= 100 and end <= self.text.end_of_line(start)
        self.lines[key] = line.tidy() if is_short else self.text.quote(start, end)

    def _keep_time(self, key: str, position: int) -> None:
        if stamp := _STAMP_BEFORE.search(self.masked[max(0, position - 40) : position]):
            self.values[key] = stamp[1]

    def _spaced(self, start: int, end: int) -> str:
        """A value that spans lines has lost some of its spaces, which is marked."""
        value = self.text.original(start, end)
        return value if end <= self.text.end_of_line(start) else f"{value}{CUT}"

    def _last_bracket(self, start: int) -> int:
        end = self.text.end_of_line(start - 1)
        next_field = re.search(r">,[A-Z][A-Za-z]{3,30}<", self.masked[start:end])
        last = self.masked.rfind(">", start, end)
        return start + next_field.start() if next_field else last if last >= 0 else end


def _last(matches: Iterable[re.Match[str]]) -> re.Match[str] | None:
    return next(reversed(list(matches)), None)

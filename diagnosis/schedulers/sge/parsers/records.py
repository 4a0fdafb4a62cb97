"""`qstat -j` and `qacct -j`: blocks of named values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from diagnosis.model import Line
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

_DETAIL_NAMES = (
    r"job_number|exec_file|submission_time|execution_time|owner|uid|gid|group|account|project|cwd"
    r"|sge_o_[a-z_]+|merge|(?:hard|soft)[ _](?:resource|queue)_list|mail_[a-z]+|notify|job_name"
    r"|std[a-z]+_path_list|jobshare|shell_list|env_list|job_args|script_file|submit_cmd|context"
    r"|parallel environment|jid_[a-z]+_list(?: \(req\))?|ja_ad_[a-z]+_list|job-array tasks|binding"
    r"|maximum concurrency|job_type|reserve|restart|department|priority|version|ar_id|usage"
    r"|error reason|scheduling info|job_state|start_time|exec_host_list"
)
_DETAIL = Pattern(rf"(?:^|\s)({_DETAIL_NAMES})(?: +(\d+))? ?:(?:\s+|$)")
_ACCOUNTED = frozenset(
    """qname hostname group owner project department jobname jobnumber taskid pe_taskid account
    priority cwd submit_host submit_cmd qsub_time start_time end_time granted_pe slots failed
    deleted_by exit_status ru_wallclock wallclock ru_utime ru_stime ru_maxrss cpu mem io iow maxvmem
    maxrss maxpss arid category""".split()  # noqa: SIM905
)
_MAILED = {
    "User": "owner",
    "Host": "hostname",
    "Exit Status": "exit_status",
    "Wallclock Time": "ru_wallclock",
    "CPU": "cpu",
    "Max vmem": "maxvmem",
}
_MAIL_HEAD = Pattern(r"Job(?:-array task)? (\d+)\S* \(\S+\) (?:Aborted|Complete)")
_ACCOUNTED_NAME = Pattern(rf"(?:^|\s)({'|'.join(sorted(_ACCOUNTED))})\s")
_REMARK = Pattern(
    r'(?:\((?:-l|project|no project|\d+ slots)[^)]*\) )?(?:cannot run |queue instance "[^"]*" '
    r"(?:dropped|is in)|has no permission for|does not (?:request|have the correct)|job dropped"
    r"|is not allowed to run|All queues dropped|not all array tasks|would put queue"
    r"|\((?:Collecting of s|S)cheduler job information|execution time not|Job is in \w+ state)"
)
# What the owner writes freely, newlines and all.
_FREE_TEXT = ("env_list", "job_args", "context", "submit_cmd")
_OWNERS_WORDS = ("jobname  ", "submit_cmd ", "category  ", "Full jobname:")


@dataclass(frozen=True)
class Detail(Record):
    """One job in `qstat -j`. A task's value is under "usage 3", and the first under "usage"."""

    errors: list[Line] = field(default_factory=list)
    # The scheduler's remarks. Those on full and disabled queues are the same for every job.
    remarks: list[Line] = field(default_factory=list)


def details(lines: Sequence[Line]) -> list[Detail]:
    found = [Detail()]
    last = ""
    for line in (piece for whole in lines for piece in _cut(whole, _DETAIL)):
        match = _DETAIL.match(line.text)
        name = match[1].replace("hard_resource", "hard resource") if match else ""
        if name == "job_number" and name in found[-1].values:
            found.append(Detail())
        if name == "error reason":
            found[-1].errors.append(line)
        elif name == "scheduling info":
            found[-1].remarks.extend(_cut(line, _REMARK))
        elif not name and last not in _FREE_TEXT:
            last = _carry_on(found[-1], line, last)
        if match:
            last = name
            value = "" if name == "env_list" else line.text[match.end() :].strip()
            for key in name, f"{name} {match[2]}":
                found[-1].put_new(line, key, value)
    return [detail for detail in found if detail.values or detail.remarks]


def _carry_on(detail: Detail, line: Line, last: str) -> str:
    """Take in a line that has no name: a further remark, or the end of one that mail wrapped."""
    text = line.text.strip()
    if _REMARK.search(text):
        detail.remarks.extend(_cut(line, _REMARK))
        return "scheduling info"
    kept = {"error reason": detail.errors, "scheduling info": detail.remarks}.get(last)
    if not (kept and text) or text[0] == "=":
        return ""
    if last == "error reason" and text.partition(":")[0].isdigit():
        kept.append(line)
    else:
        kept[-1] = replace(kept[-1], text=f"{kept[-1].text.rstrip()} {text}")
    return last


def accounts(lines: Sequence[Line]) -> list[Record]:
    found = [Record()]
    for whole in lines:
        flattened = " exit_status " in whole.text and not whole.text.lstrip().startswith("exit_s")
        for line in _cut(whole, _ACCOUNTED_NAME) if flattened else (whole,):
            name, value = _accounted(line.text)
            if name.startswith("=====") or name in found[-1].values:
                found.append(Record())
            if name in _ACCOUNTED:
                found[-1].put(line, {name: value.strip()})
    return [record for record in found if record.get("exit_status", "failed", "jobnumber")]


def _accounted(text: str) -> tuple[str, str]:
    """A line of qacct's, or of the mail that is sent when a job ends."""
    label, equals, value = text.partition(" = ")
    if equals and label.strip() in _MAILED:
        return _MAILED[label.strip()], value
    if text.lstrip().startswith("Job") and (head := _MAIL_HEAD.search(text)):
        return "jobnumber", head[1]
    name, value = [*text.split(None, 1), "", ""][:2]
    name = name.removesuffix(":")
    # These are common words too.
    if name in ("failed", "exit_status", "slots", "cpu") and not value[:1].isdigit():
        return "", ""
    return name, value


def without_fields(lines: Sequence[Line]) -> list[Line]:
    """The lines that are no field of a record, where the owner may put any words at all."""
    kept, in_environment = [], False
    for line in lines:
        text = line.text
        match = _DETAIL.match(text) if ":" in text[:45] else None
        if match:
            in_environment = match[1] == "env_list"
        elif in_environment and not text.strip():
            in_environment = False
        elif not in_environment and not text.lstrip().startswith(_OWNERS_WORDS):
            kept.append(line)
    return kept


def _cut(line: Line, start: Pattern) -> Iterator[Line]:
    """A line that was flattened from several, in its pieces."""
    text = line.text
    starts = [match.start() for match in start.finditer(text)] if len(text) > 100 else []
    if len(starts) < 2 or text.startswith(_FREE_TEXT):
        yield line
        return
    for begin, end in zip([0, *starts], [*starts, len(text)], strict=True):
        if text[begin:end].strip():
            yield replace(line, text=text[begin:end].strip())

"""The tables of `condor_q` and `condor_history`, and reasons wherever a paste shows one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from diagnosis.model import Line
from diagnosis.schedulers.htcondor.parsers import ads
from diagnosis.schedulers.htcondor.parsers.ads import Draft
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.sections import is_prompt
from diagnosis.text.table import Record

_ID = r"\d{1,10}\.\d{1,9}"
_WHEN = r"\d\d?/\d\d? +\d\d?:\d\d"
_ROW_START = rf"^\s*(?P<id>{_ID}) +(?P<owner>\S+) +{_WHEN} +"
_ROW = Pattern(rf"{_ROW_START}(?P<time>\d+\+[\d:]{{8}})? *(?P<state>[IRXCHS<>])(?: |$)")
_HELD_ROW = Pattern(rf"{_ROW_START}(?P<reason>[A-Za-z(\[].{{5,}})")
_BATCH_ROW = Pattern(rf"^\s*(\S+) .*{_WHEN}((?: +[\d_]{{1,9}}){{4,5}}) +({_ID})")
_LETTERS = {**dict(zip("IRXCH>S", range(1, 8), strict=True)), "<": ads.RUNNING}
_SAID_STATE = Pattern(
    rf"({_ID}): +(?:Job|Request) is (running|being serviced|removed|completed|held|suspended)"
)
_STATES = {"removed": ads.REMOVED, "completed": ads.COMPLETED, "held": ads.HELD}

_LABELLED = Pattern(
    r"""(?i)(?:\b(?P<last>Last)?(?P<kind>Hold|Remove)[ _]?Reason["']? *[=:]"""
    r"|\bheld(?: because| with (?:reason|message))?:|\bput on hold:|\breason for hold:) *"
    r"(?P<reason>\S.*)"
)
# Reasons that are known without a label.
_BARE = Pattern(
    r"(?P<reason>(?:Error from (?:slot|glidein|vm)\S*@|Transfer (?:in|out)put files failure"
    r"|(?:Docker j|J)ob has (?:gone over|exceeded request_|encountered an out-of-m)"
    r"|The (?:job attribute|system macro) \w+ expression|The job exceeded allowed"
    r"|(?:Job (?:in status \d )?)?(?:removed|held|put on hold) by SYSTEM_PERIODIC"
    r"|(?:\S+ job \S+ )?(?:removed|put on hold) because its"
    r"|via condor_(?:hold|rm) \(by user"
    r"|(?:memory|disk|CPU) usage exceeded (?:request_|allocated)).*)"
)
_ASKS_FOR_REASON = Pattern(
    r"condor_(?:q|history)\b.* -(?:af\S*|autoformat|format) .*?(\w+Reason)\b"
)
_OWN_ID = Pattern(rf"(?i)(?:^\s*|\bjob \(?)({_ID})\b")
_QUOTED = Pattern(r'"((?:[^"\\]|\\.)*)"')
_NEXT_THING = Pattern(
    rf"^\s*(?:$|\w+ = |{_ID}[ :]|\d+ jobs;|Total for|--|Code \d|\.\.\.|[\d/-]+ [\d:]{{8}}"
    r"|Last \w+ match"
    r"|(?:I|I'm|My|Any|What|Why|How|Can|Could|Thanks?|Is|Does|Please)\b)"
)
_SAYS_SOMETHING = Pattern(r"[A-Za-z]{3}")
_NO_REASON = "undefined", "none", "null"
_MOST_CONTINUATIONS = 5
# Mail and terminals do not wrap a shorter line.
_WRAPPED_FROM = 50


@dataclass(frozen=True)
class Reason:
    ad: Record
    # The lines that it covers.
    numbers: tuple[int, ...]


def read_rows(lines: Sequence[Line]) -> Iterator[Record]:
    for line in lines:
        if row := _ROW.match(line.text):
            draft = Draft().identify(line, row["id"]).set(line, jobstatus=_LETTERS[row["state"]])
            owner = None if row["owner"].startswith("|") else row["owner"]
            yield draft.set(line, owner=owner, remotewallclocktime=units.parse_clock(row["time"]))
        elif row := _BATCH_ROW.match(line.text):
            # DONE RUN IDLE HOLD TOTAL; the HOLD column is there only when some job is held.
            _, running, idle, *held, _ = (cell.strip("_0") for cell in row[2].split())
            status = ads.HELD if any(held) else ads.IDLE if idle else ads.RUNNING
            mixed = sum(map(bool, (running, idle, *held))) > 1
            job_id = row[3].partition(".")[0] if mixed else row[3]
            if running or idle or any(held):
                yield Draft().identify(line, job_id).set(line, jobstatus=status, owner=row[1])
        elif said := _SAID_STATE.search(line.text):
            status = ads.SUSPENDED if said[2] == "suspended" else _STATES.get(said[2], ads.RUNNING)
            yield Draft().identify(line, said[1]).set(line, jobstatus=status)


def read_reasons(lines: Sequence[Line]) -> Iterator[Reason]:
    asked, at = None, 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if not (found := _reason_in(line.text, asked)):
            if _is_command(line.text):
                request = _ASKS_FOR_REASON.search(line.text)
                asked = request and request[1].lower()
            elif not line.text.strip():
                asked = None
            continue
        name, text, row = found
        more = list(_continuations(line, text, lines[at : at + _MOST_CONTINUATIONS]))
        at += len(more)
        tail = "".join(f" {other.text.strip()}" for other in more)
        whole, text = replace(line, text=line.text.rstrip() + tail), text.rstrip() + tail
        if quoted := _QUOTED.match(text):
            text = quoted[1].replace('\\"', '"')
        if _SAYS_SOMETHING.search(text := text.strip("\"', ")) and text.lower() not in _NO_REASON:
            own = _OWN_ID.search(line.text)
            draft = Draft().identify(whole, own and own[1]).set(whole, **{name: text})
            draft.set(whole, owner=row, jobstatus=ads.HELD if row else None)
            yield Reason(draft, (line.number, *(other.number for other in more)))


def _reason_in(text: str, asked: str | None) -> tuple[str, str, str | None] | None:
    """The attribute, its text, and the owner if the line is a row of `condor_q -hold`."""
    if text == "...":  # a user log has one after each event
        return None
    if (row := _HELD_ROW.match(text)) and not _ROW.match(text):
        return "holdreason", row["reason"], row["owner"]
    if label := _LABELLED.search(text):
        name = f"{label['last'] or ''}{label['kind'] or 'hold'}reason".lower()
        return name, label["reason"], None
    if bare := _BARE.search(text):
        removed = any(word in text for word in ("_REMOVE", "PeriodicRemove", "via condor_rm"))
        return asked or ("removereason" if removed else "holdreason"), bare["reason"], None
    if asked and text.strip() and not _is_command(text) and not _is_remark(text):
        return asked, text.strip(), None
    return None


def _is_command(text: str) -> bool:
    return is_prompt(text) or text.lstrip().startswith("condor_")


def _is_remark(text: str) -> bool:
    """A question, a banner or the heading of `-af:h`."""
    return text.rstrip().endswith("?") or text.lstrip().startswith("--") or "HoldReason" in text


def _continuations(first: Line, reason: str, following: Sequence[Line]) -> Iterator[Line]:
    """The lines over which a terminal or a mail program wrapped the reason."""
    previous, quoted = first, reason.startswith('"')
    for line in following:
        if quoted and _QUOTED.match(reason):
            return
        if not quoted and len(previous.text) < _WRAPPED_FROM:
            return
        if _NEXT_THING.match(line.text) or _is_command(line.text) or _is_remark(line.text):
            return
        if _LABELLED.search(line.text) or _BARE.match(line.text.strip()):
            return
        # With no closing quote to go by, only a line of about a wrapping width goes on.
        if not quoted and (len(previous.text) > 135 or len(line.text) > len(first.text) + 30):
            return
        reason, previous = f"{reason} {line.text}", line
        yield line

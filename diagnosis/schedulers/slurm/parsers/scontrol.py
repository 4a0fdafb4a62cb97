"""The `Key=value` records of `scontrol show`, on many lines, on one, or flattened by a chat."""

import re
from collections.abc import Iterator, Sequence

from diagnosis.model import Capture, Line
from diagnosis.schedulers.slurm.parsers.values import NOTHING
from diagnosis.text.table import Record

_KEY = re.compile(r"(?<![^\s\"'`])([A-Z][\w:/]*)=")
_OPENERS = ("jobid", "nodename", "partitionname", "reservationname", "licensename")
# At the start of a line, these take all the rest of it.
FREE_TEXT = (
    *("Command=", "SubmitLine=", "WorkDir=", "Comment=", "AdminComment=", "SystemComment="),
    *("Extra=", "StdErr=", "StdIn=", "StdOut="),
)
_JOB = re.compile(r"\n[^\S\n]*JobId=")
_OWNER = re.compile(r"\n[^\S\n]*UserId=([^ \n]*)")
_IN_FREE_TEXT = re.compile(rf"[^\S\n]*(?:JobId=|{'|'.join(FREE_TEXT)})")
_WITH_SPACES = frozenset({"reason", "jobname", *(key[:-1].lower() for key in FREE_TEXT)})


def records(lines: Sequence[Line]) -> list[Record]:
    found = [Record()]
    for index, line in enumerate(lines):
        if "=" not in line.text:
            continue
        following = lines[index + 1].text if index + 1 < len(lines) else ""
        for position, (key, value) in enumerate(_pairs(line.text.strip(), following)):
            if _opens(key, position, found[-1].values):
                found.append(Record())
            if value not in NOTHING:
                found[-1].put_new(line, key, value)
    return [record for record in found if record.values]


def is_forged(capture: Capture) -> bool:
    """Whether a name or a comment in `scontrol show job` holds lines that pose as fields."""
    text = f"\n{capture.text}"
    owners, jobs = _OWNER.findall(text), len(_JOB.findall(text))
    starts = (text.rfind("\n", 0, state.start()) + 1 for state in re.finditer("JobState=", text))
    states = sum(not _IN_FREE_TEXT.match(text, start) for start in set(starts))
    return len(set(owners)) > 1 or not jobs == len(owners) == states


def _opens(key: str, position: int, current: dict[str, str]) -> bool:
    if key == "partitionname":  # also a field of reservations
        return position == 0 or key in current
    if key == "jobstate":  # a lone line, from grep
        return key in current or any(opener in current for opener in _OPENERS[1:])
    return key in _OPENERS


def _pairs(text: str, following: str) -> Iterator[tuple[str, str]]:
    if text.startswith(FREE_TEXT):
        key, _, value = text.partition("=")
        yield key.lower(), value
        return
    before, named, after = text.partition(" JobName=")
    if not named:
        yield from _plain_pairs(text)
        return
    yield from _plain_pairs(before)
    ends_here = following.lstrip().startswith(("UserId=", "HetJobIdSet="))
    end = None if ends_here else _KEY.search(after, 1)
    yield "jobname", after[: end.start()].strip() if end else after
    # A flattened paste can hold many records.
    first, *others = after[end.start() :].split(" JobId=") if end else [""]
    yield from _plain_pairs(first)
    for other in others:
        yield from _plain_pairs(f"JobId={other}")


def _plain_pairs(text: str) -> Iterator[tuple[str, str]]:
    parts = _KEY.split(text)
    for name, value in zip(parts[1::2], parts[2::2], strict=True):
        key = name.lower()
        yield key, value.strip() if key in _WITH_SPACES else value.partition(" ")[0].strip("`'\"")

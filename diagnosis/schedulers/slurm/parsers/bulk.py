"""Output that may hold 100,000 jobs. Most are read only far enough to count and group them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache

from diagnosis.model import Capture, Job, Line, State
from diagnosis.schedulers.slurm.job import to_job
from diagnosis.schedulers.slurm.parsers import rows, values
from diagnosis.schedulers.slurm.parsers.rows import JOB_ID
from diagnosis.text.table import Record

# Of the tasks of an array that ended alike, this many are read in full.
IN_FULL = 20

_TASK = re.compile(r"JobId=\d+ ArrayJobId=(\d+) ArrayTaskId=(\d+) ")
_ENDING = re.compile(
    r"\n   JobState=(\S+) Reason=(\S+).*\n.* Restarts=(\d+) .*ExitCode=(\S+)(?:\n.*)*?"
    r"\n   NodeList=(\S*)"
)
_STEP = re.compile(r"(\d+_\d+)(\.[\w+]+)?\|[^|]*\|([A-Z_]+(?: by \d+)?)\|([\d:]*)\|")


@dataclass(frozen=True)
class Thinned:
    """The lines of an array's records, without those of the tasks in `alike`."""

    current: list[Line]
    history: list[Line]
    # For each task that was left out: a task that ended in the same way, and its own nodes.
    alike: dict[str, tuple[str, str]]


def thinned(current: Capture | None, history: Capture | None) -> Thinned:
    endings: dict[str, tuple[object, ...]] = {}
    nodes: dict[str, str] = {}
    # The controller's come second: its nodes are the newer.
    steps = [(_STEP.match(text), text) for text in _texts(history)]
    for step, text in steps:
        if step:
            part, state, code = step.group(2, 3, 4)
            endings[step[1]] = _with(endings.get(step[1], ()), (part == ".batch", state, code))
            nodes[step[1]] = nodes.get(step[1], "") if part else _cell(text, 8)
    blocks = []
    for number, text in _blocks(current):
        task, ending = _TASK.match(text), _ENDING.search(text)
        identity = f"{task[1]}_{task[2]}" if task and ending else ""
        if ending and identity:
            endings[identity] = _with(endings.get(identity, ()), ending.group(1, 2, 3, 4))
            nodes[identity] = ending[5]
        blocks.append((number, identity, text))

    seen: Counter[object] = Counter()
    first: dict[object, str] = {}
    alike = {}
    for identity, how in endings.items():
        seen[how] += 1
        if first.setdefault(how, identity) and seen[how] > IN_FULL:
            alike[identity] = first[how], nodes.get(identity, "")
    shown = [
        current.line(number + at, line)
        for number, identity, text in blocks
        if current and identity not in alike
        for at, line in enumerate(text.split("\n"))
    ]
    recorded = [
        history.line(number, text)
        for number, (step, text) in enumerate(steps, 1)
        if history and not (step and step[1] in alike)
    ]
    return Thinned(shown, recorded, alike)


def like(example: Job, identity: str, nodes: str) -> Job:
    """A task of which nothing is known but where it ran, and that it fared as `example` did."""
    return Job(
        identity,
        example.state,
        example.name,
        example.owner,
        example.account,
        example.queue,
        example.reason,
        example.request,
        exit_code=example.exit_code,
        signal=example.signal,
        hosts=() if example.state.waiting else _hosts(nodes),
        array_id=example.array_id,
        array_tasks=(int(identity.partition("_")[2]),),
    )


def newest(capture: Capture, most: int) -> list[Line]:
    texts = _texts(capture)
    start = max(0, len(texts) - most)
    return [capture.line(number, text) for number, text in enumerate(texts[start:], start + 1)]


def outlines(
    capture: Capture, columns: Sequence[str], zone: tzinfo, but_last: int = 0
) -> list[Job]:
    """Who ran what, where, when and how it ended. The last rows may be left to a fuller parser."""
    names = [rows.field_name(column) for column in columns]
    texts, jobs = _texts(capture), []
    for text in texts[: max(0, len(texts) - but_last)]:
        cells = text.split("|", len(names))
        if len(cells) < len(names) or not JOB_ID.fullmatch(cells[0]) or "." in cells[0]:
            continue
        get = dict(zip(names, cells, strict=False)).get
        how = _ending(get("jobstate", ""), get("reason", ""), get("exitcode", ""), zone)
        identity = f"{cells[0].partition('%')[0]}]" if "%" in cells[0] else cells[0]
        array, _, tasks = identity.partition("_")
        job = Job(
            identity,
            how.state,
            name=_shared(get("jobname")),
            owner=_shared(get("userid")),
            queue=_shared(get("partition")),
            reason=how.reason,
            exit_code=how.exit_code,
            signal=how.signal,
            submitted=values.moment(get("submittime"), zone),
            ended=values.moment(get("endtime"), zone) if how.state.ended else None,
            hosts=() if how.state is State.PENDING else _hosts(get("nodelist", "")),
            array_id=array if tasks else None,
            array_tasks=values.indices(tasks) if tasks else (),
        )
        jobs.append(job)
    return jobs


@lru_cache(1024)
def _ending(state: str, reason: str, code: str, zone: tzinfo) -> Job:
    fields = {"jobstate": state, "reason": reason, "exitcode": code}
    return to_job(Record({k: v for k, v in fields.items() if v not in values.NOTHING}, {}), zone)


@lru_cache(4096)
def _shared(text: str | None) -> str | None:
    """One copy of a value that many rows repeat."""
    return text or None


def _hosts(text: str) -> Sequence[str]:
    return () if text in values.NOTHING else values.hosts(text)


@lru_cache(4096)
def _with(endings: tuple[object, ...], ending: object) -> tuple[object, ...]:
    return endings if ending in endings else (*endings, ending)


def _cell(text: str, at: int) -> str:
    return "".join(text.split("|", at + 1)[at : at + 1])


def _texts(capture: Capture | None) -> list[str]:
    return capture.text.removesuffix("\n").split("\n") if capture and capture.text else []


def _blocks(capture: Capture | None) -> Iterator[tuple[int, str]]:
    """Each record of `scontrol show job`, with the number of its first line."""
    number = 1
    for text in re.split(r"\n(?=JobId=)", capture.text) if capture else ():
        yield number, text
        number += text.count("\n") + 1

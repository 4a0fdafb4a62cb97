"""Tells apart the tasks of an array that ended alike, by what the end of each one's log says."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from diagnosis.case.case import Case
from diagnosis.case.named_logs import named_logs, path_of, relative
from diagnosis.model import Capture, Job, Line, State
from diagnosis.rules.job_log import pasted_tasks, root_in
from diagnosis.rules.log_files import job_logs
from diagnosis.text.clean import clean_lines
from diagnosis.text.patterns import Pattern

MOST_READ = 100
# Where the logs cannot be read in one probe, each costs several commands.
MOST_READ_SINGLY = 8
_END = 8 * 1024
_NUMBER = Pattern(r"\d+")
# A size may have a fraction in one task's message, and none or another unit in the next.
_FIGURE = Pattern(r"\d+(?:[.,]\d+)*(?: [KMGT]B\b)?")


@dataclass(frozen=True)
class Group:
    jobs: Sequence[Job]
    # What is known of how alike their logs are.
    remark: str | None = None


def by_log(case: Case, tasks: Sequence[Job], with_paths: Callable[[Job], Job]) -> list[Group]:
    """`with_paths` adds the files that a task's script sends output to."""
    first = tasks[0]
    one_array = first.array_id and all(task.array_id == first.array_id for task in tasks)
    if not (one_array and len(tasks) > 1 and first.state is State.FAILED):
        return [Group(tasks)]
    pasted = pasted_tasks(case, first)
    logs = {t.id: pasted[t.array_tasks[0]] for t in tasks if pasted and t.array_tasks[0] in pasted}
    if case.live and not logs:
        if not case.inquiry.deep:
            return [Group(tasks, "So far I have looked at one of these tasks.")]
        logs = {task: _ends(its) for task, its in _logs(case, tasks, with_paths(first)).items()}
    if not logs:
        return [Group(tasks)]
    said = {task.id: _said(case, task, logs[task.id]) for task in tasks if task.id in logs}
    alike: dict[str, list[Job]] = {}
    for task in (task for task in tasks if task.id in said):
        alike.setdefault(_FIGURE.sub("0", said[task.id]), []).append(task)
    read = f"I read the logs of {len(said):,} of the {len(tasks):,} tasks that ended this way."
    groups = []
    for group in alike.values():
        same = len({said[task.id] for task in group}) == 1
        remarks = [] if same else ["The other tasks give the same error, with their own numbers."]
        if len(group) > 1 and not said[group[0].id]:
            remarks.append("Their logs name no error, so they may have different reasons.")
        remarks += [read] if len(said) < len(tasks) else []
        groups.append(Group(tasks if len(alike) == 1 else group, " ".join(remarks) or None))
    return groups


def _logs(case: Case, tasks: Sequence[Job], first: Job) -> dict[str | None, list[Capture]]:
    own = [path_of(log) for log in job_logs(case, first) if log.usable]
    if not own:
        return {}
    # A file whose name is the same for every task cannot tell them apart.
    own = [path for path in own if _like(path, first, tasks[-1]) != path] or own
    own = own[: len(case.scheduler.log_streams) + 1]
    paths = {task.id: [_like(p, first, task) for p in own] for task in _sample(tasks, MOST_READ)}
    if all(relative(first, path) for path in own) and paths[tasks[-1].id] != own:
        found = named_logs(case, first, (path for its in paths.values() for path in its), _END)
        if found or case.awaiting:
            by_path = {path_of(log): log for log in found or ()}
            logs = {task: [by_path[p] for p in its if p in by_path] for task, its in paths.items()}
            return {task: its for task, its in logs.items() if its}
    singly = {task.id: job_logs(case, task) for task in _sample(tasks, MOST_READ_SINGLY)}
    usable = {task: [log for log in its if log.usable] for task, its in singly.items()}
    return {} if case.awaiting else {task: its for task, its in usable.items() if its}


def _sample(tasks: Sequence[Job], most: int) -> Iterator[Job]:
    """Evenly spread, with the first and the last."""
    count = min(most, len(tasks))
    return (tasks[round(at * (len(tasks) - 1) / (count - 1))] for at in range(count))


def _like(path: str, first: Job, task: Job) -> str:
    """Another task's log has its own id or index where the first one's has."""
    if not (first.id and task.id and first.array_tasks and task.array_tasks):
        return path
    whole_id = Pattern(rf"{re.escape(first.array_id or '')}_{first.array_tasks[0]}(\D|$)")
    if whole_id.search(path):
        return whole_id.sub(lambda end: f"{task.array_id}_{task.array_tasks[0]}{end[1]}", path)
    for number in reversed(list(_NUMBER.finditer(path))):
        if int(number[0]) == first.array_tasks[0]:
            index = str(task.array_tasks[0]).zfill(len(number[0]) if number[0][0] == "0" else 0)
            return path[: number.start()] + index + path[number.end() :]
    return path


def _ends(logs: Sequence[Capture]) -> list[Line]:
    return [line for log in logs for line in clean_lines(log.text[-_END:], log.source, True)]


def _said(case: Case, task: Job, lines: Sequence[Line]) -> str:
    """The error in a task's log, in words that leave the task itself out."""
    root = root_in(case, task, case.scheduler.log_lines(lines))
    return f"{root.rule} {root.summary.replace(task.label, '')}" if root else ""

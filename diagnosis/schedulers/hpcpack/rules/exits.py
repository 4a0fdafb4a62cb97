"""A task's exit code."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import Basis, Candidate, Fix, Job
from diagnosis.rules import endings
from diagnosis.rules.rows import from_row, from_state
from diagnosis.schedulers.hpcpack.job import Work
from diagnosis.schedulers.hpcpack.lookup import outside_records
from diagnosis.schedulers.hpcpack.syntax import command, list_failed, run_again
from diagnosis.text.patterns import Pattern

_CODE = r"(?P<code>0x[0-9a-f]{1,8}|-?\d{1,10})\b"
IN_MESSAGE = Pattern(rf"(?i)failed during execution with exit code:? {_CODE}")
# A node's own log numbers tasks across the cluster, so only its job id is of use.
_IN_NODE_LOG = Pattern(
    rf"(?i)\bJob (?P<job>\d+), Task [\d.]+[,:] (?:returned|Process \d+:) exit code {_CODE}"
)
# Windows' own status codes are known wherever they stand: signed, unsigned or in hex.
_STATUS = Pattern(
    r"(?i)(?P<code>-107374\d{4}|\b32212\d{5}|\b0xC0000[0-9a-f]{3}|-532462766|\b0xE0434352)\b"
)
# What a shell on a Linux node gives. Windows programs seldom choose these.
_FROM_LINUX = (126, 127, 132, 134, 135, 136, 137, 139, 143)
_SUCCESS = Pattern(
    r"(?i)\b(?:(?:completed?|finished|ended|terminated) (?:successfully|normally)"
    r"|successfully (?:completed|finished)|normal termination)\b"
)
_DOUBT = Pattern(r"(?i)\b(?:not|errors?|fail\w*|exception)\b")
_ROBOCOPY_FAILS_FROM = 8


def number(text: str) -> int:
    return int(text, 16 if "x" in text.lower() else 10)


def finding(case: Case, task: Work, code: int) -> Candidate:
    """What the code says by itself, with no evidence attached yet."""
    unsigned = code & 0xFFFFFFFF
    shown = f"{code} (0x{unsigned:08X})" if unsigned >> 31 and code != -1 else str(code)
    if row := table("hpcpack", "exits").get(f"0x{unsigned:X}"):
        known = from_row(case, row, task, code=shown)
        again = Fix("Then run the failed tasks again.", run_again(task))
        # An exception's own text, where the output has it, says more than that there was one.
        basis = Basis.SYMPTOM if row.cause.startswith(("app.", "killed.")) else Basis.FATAL
        return replace(known, basis=basis).adding(fixes=[again])
    if code in _FROM_LINUX and (linux := endings.by_exit(task.label, code)):
        detail = "That is the code's meaning on a Linux node."
        return replace(linux, detail=detail, fixes=(_read_output(task),))

    valid = task.entry.get("taskvalidexitcodes", "validexitcodes") or "0"
    valid = valid if set(valid) <= set("0123456789,.-minax") else "0"
    accept = run_again(task, validexitcodes=f"{valid},{code}")
    if _seems_to_have_worked(task, code):
        fix = Fix(f"If the results are good, count {code} as success (2012 and later).", accept)
        return from_state(case, task, "exit code after success", code=str(code)).adding(fixes=[fix])
    text = f"If the program returns {code} on success, make it a valid exit code (2012 and later)."
    fixes = _read_output(task), Fix(text, accept)
    return from_state(case, task, "exit code", code=shown).adding(fixes=fixes)


def in_loose_text(case: Case, job: Job) -> Iterator[Candidate]:
    """A message copied from Job Manager, or a node's log."""
    lines = outside_records(case.paste)
    patterns = IN_MESSAGE, _IN_NODE_LOG, _STATUS
    for line, hit in (hit for pattern in patterns for hit in pattern.hits(lines)):
        if code := number(hit["code"]):
            job_id = hit.groupdict().get("job") or job.id
            task = Work(job_id, is_task=True, title=f"A task of job {job_id}" if job_id else None)
            yield replace(finding(case, task, code), evidence=(line,))
            return


def _seems_to_have_worked(task: Work, code: int) -> bool:
    program = (task.entry.get("commandline") or "").lower().partition(" ")[0]
    if "robocopy" in program:
        return 0 < code < _ROBOCOPY_FAILS_FROM
    last = " ".join(line.text for line in task.entry.output[-3:])
    return bool(_SUCCESS.search(last)) and not _DOUBT.search(last)


def _read_output(task: Work) -> Fix:
    clicks = "View Job → View Failed Tasks, then Task Properties → Results, in HPC Job Manager."
    if path := task.entry.get("stderrfilepath", "stdoutfilepath", "stderr", "stdout"):
        return Fix(f"Read the end of the task's output, {path}, and paste it here.")
    if task.entry.output:
        return Fix(f"Read all that was kept of the task's output under {clicks}")
    view = task.id and "." in task.id and command("task", "view", task.id, detailed="true")
    text = f"Read the task's output with this command, or under {clicks}"
    return Fix(text, view or list_failed(task))

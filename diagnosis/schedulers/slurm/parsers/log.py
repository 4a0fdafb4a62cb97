"""Which of Slurm's text is no evidence of an error."""

from collections.abc import Sequence

from diagnosis.model import Line
from diagnosis.schedulers.slurm.parsers import rows
from diagnosis.schedulers.slurm.parsers.scontrol import FREE_TEXT


def evidence_lines(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if not _is_record(line.text)]


def _is_record(text: str) -> bool:
    """These hold a job's name or command, which may well read like an error."""
    start = text.lstrip()
    if start[:1].isdigit():
        return "error" not in text and rows.is_row(text)
    in_record = start.startswith(("JobId=", "Job Name:", "#SBATCH", *FREE_TEXT))
    return (in_record or "Job_id=" in text) and "error: " not in text

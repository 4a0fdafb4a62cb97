"""bsub's directives."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from diagnosis.case.case import Case
from diagnosis.model import Job, Line, Request
from diagnosis.model.capture import CUT
from diagnosis.schedulers.lsf.job import make_job, record_of
from diagnosis.schedulers.lsf.parsers.record import JobRecord
from diagnosis.schedulers.lsf.parsers.resreq import Requirement
from diagnosis.scripts.dialect import KEPT, Dialect, last, values_of
from diagnosis.scripts.model import Edit, Mistake, Setting, Severity
from diagnosis.scripts.options import nearest
from diagnosis.scripts.source import private_lines
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

# The field of a job's record that each option becomes.
_FIELDS = {
    "-gpu": "gpu_request",
    "-m": "ask_hosts",
    "-n": "tasks",
    "-P": "proj_name",
    "-q": "queue",
    "-sla": "service_class",
    "-U": "rsvid",
    "-x": "exclusive",
}
_SECTIONS = ("select", "order", "rusage", "span", "same", "cu", "affinity")
_SECTION = Pattern(r"([A-Za-z]+)\s*\[")


class LsfDialect(Dialect):
    name = "lsf"
    submit = "bsub"
    reads_whole_script = reads_indented = reads_spaced = runs_commands = True
    joins_kept_lines = True
    placeholders: ClassVar = {"LSB_JOBID": "%J", "LSB_JOBINDEX": "%I", "LS_SUBCWD": ".", "PWD": "."}
    submit_folder = "LS_SUBCWD"
    id_variable = "LSB_JOBID"
    task_variable = "LSB_JOBINDEX"
    array_directive = "#BSUB -J name[1-10]"

    def seconds(self, value: str) -> int | None:
        hours, _, minutes = value.partition("/")[0].rpartition(":")
        count = units.parse_int(minutes)
        if count is None or ":" in hours:
            return None
        return (units.parse_int(hours) or 0) * units.HOUR + count * units.MINUTE

    def hours(self, count: int) -> str:
        return f"{count}:00"

    def parts(self, setting: Setting) -> Iterator[Setting]:
        usage = Requirement.parse(setting.value).settings("rusage") if setting.name == "-R" else {}
        if memory := usage.get("mem"):
            yield self.setting("rusage mem", memory, setting.line, f"mem={memory}")

    def conflicts(self, settings: Sequence[Setting]) -> Iterator[Mistake]:
        for setting in (setting for setting in settings if setting.name == "-R"):
            for word in (found[1] for found in _SECTION.finditer(setting.value or "")):
                if word not in _SECTIONS and (meant := nearest(word.lower(), _SECTIONS)):
                    says = f"has `{word}[`, which is no section of a resource requirement"
                    edit = Edit(setting.line, word, meant)
                    yield Mistake("value", setting.line, says, f"Write `{meant}`.", (edit,))

    def scattered(self, settings: Sequence[Setting], request: Request) -> Iterator[Mistake]:
        slots = last(settings).get("-n")
        placed = any("span" in (s.value or "") or s.name == "-m" for s in settings)
        if slots and request.tasks > 1 and not placed:
            yield Mistake(
                "no_span",
                slots.line,
                f"asks for {request.tasks} slots, which LSF may spread over several hosts,"
                " while a program without MPI can use only the first",
                "Keep the slots on one host, unless the queue does so already.",
                (Edit(slots.line, below=('#BSUB -R "span[hosts=1]"',)),),
                severity=Severity.WARNING,
            )

    def job(self, case: Case, settings: Sequence[Setting]) -> Job:
        given = values_of(settings)
        fields = {_FIELDS[name]: value for name, value in given.items() if name in _FIELDS}
        fields["resreq"] = " ".join(s.value or "" for s in settings if s.name == "-R")
        if seconds := self.seconds(given.get("-W", "")):
            fields["runlimit"] = str(seconds)
        return make_job(case, JobRecord(fields, {}))

    def kept_script(self, case: Case, job: Job) -> Sequence[Line]:
        """A script that came on bsub's input is the job's command, with ";" for each line end."""
        command = record_of(job).get("command") or ""
        if "#BSUB" not in command or CUT in command:
            return ()
        return private_lines(KEPT, command.replace(";", "\n"))


DIALECT = LsfDialect()

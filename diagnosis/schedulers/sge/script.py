"""Grid Engine's directives."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import ClassVar

from diagnosis.case.case import Case
from diagnosis.model import Job
from diagnosis.schedulers.sge.job import GridJob
from diagnosis.schedulers.sge.parsers import values
from diagnosis.schedulers.sge.request import Asked, request
from diagnosis.scripts.dialect import Dialect, last
from diagnosis.scripts.model import Mistake, Setting
from diagnosis.scripts.options import misspelt_resources
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

# Real names that are spelt nearly like the common ones.
_OTHERS = (
    "s_rss",
    "s_data",
    "d_rt",
    "mem",
    "rmem",
    "vmem",
    "h_mem",
    "ram_free",
    "mfree",
    "tmp_free",
)


class GridDialect(Dialect):
    name = "sge"
    submit = "qsub"
    reads_whole_script = True
    joins_values = False
    expands = Pattern(r"HOME|USER|JOB_ID|JOB_NAME|HOSTNAME|TASK_ID|~")
    placeholders: ClassVar = {"SGE_TASK_ID": "$TASK_ID"}
    submit_folder = "SGE_O_WORKDIR"
    id_variable = "JOB_ID"
    task_variable = "SGE_TASK_ID"
    array_directive = "#$ -t 1-10"

    def seconds(self, value: str) -> int | None:
        return super().seconds(":".join(part or "0" for part in value.split(":")))

    def parts(self, setting: Setting) -> Iterable[Setting]:
        return self.listed(setting) if setting.name == "-l" else ()

    def conflicts(self, settings: Sequence[Setting]) -> Iterable[Mistake]:
        yield from misspelt_resources(self, settings, _OTHERS)
        if array := last(settings).get("-t"):
            tasks = sorted(islice(values.tasks(array.value), 1000))
            if len({b - a for a, b in pairwise(tasks)}) > 1:
                says = "lists tasks that are not one range, and qsub takes only one"
                fix = "Write FIRST-LAST:STEP, or submit a job for each range."
                yield Mistake("value", array.line, says, fix)

    def job(self, case: Case, settings: Sequence[Setting]) -> Job:
        hard: dict[str, list[str]] = {"-l": [], "-q": [], "-pe": [""]}
        soft = False
        for setting in settings:
            soft = {"-soft": True, "-hard": False}.get(setting.name, soft)
            if setting.name in hard and not soft:
                hard[setting.name].append(setting.value or "")
        environment, _, slots = hard["-pe"][-1].partition(" ")
        asked = Asked.read(",".join(hard["-l"]), ",".join(hard["-q"]), environment)
        wanted = request(case, asked, units.parse_int(slots.partition("-")[0]) or 1)
        return GridJob(None, queue=next(iter(wanted.queues), None), request=wanted, asked=asked)


DIALECT = GridDialect()

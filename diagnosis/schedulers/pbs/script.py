"""The directives of PBS."""

from collections.abc import Iterator, Sequence

from diagnosis.case.case import Case
from diagnosis.model import Job
from diagnosis.schedulers.pbs import request
from diagnosis.scripts.dialect import Dialect, last, values_of
from diagnosis.scripts.model import Edit, Mistake, Setting
from diagnosis.scripts.options import misspelt_resources
from diagnosis.text.patterns import Pattern

# Real names that are spelt nearly like the common ones.
_OTHERS = ("nodect", "soft_walltime", "min_walltime", "max_walltime", "hpmem")


class PbsDialect(Dialect):
    name = "pbs"
    submit = "qsub"
    reads_indented = True
    # Torque does. PBS Professional leaves it to the shell that copies the log back.
    expands = Pattern(r"PBS_\w+|HOME|USER|~")
    submit_folder = "PBS_O_WORKDIR"
    id_variable = "PBS_JOBID"
    task_variable = "PBS_ARRAY_INDEX"
    array_directive = "#PBS -J 1-10"
    size_suffixes = ("gb", "mb")

    def parts(self, setting: Setting) -> Iterator[Setting]:
        for resource in self.listed(setting) if setting.name == "-l" else ():
            yield resource
            if resource.name in ("select", "nodes"):
                yield from self.listed(resource, ":+#")

    def conflicts(self, settings: Sequence[Setting]) -> Iterator[Mistake]:
        yield from misspelt_resources(self, settings, _OTHERS)
        asked = last(self._job_wide(settings))
        select = asked.get("select")
        for name in "ncpus", "mem", "vmem", "nodes":
            if select and (other := asked.get(name)):
                lists = (s for s in settings if s.name == "-l" and s.value == other.text)
                alone = next(lists, None) if name != "nodes" else None
                moved = select.with_value(f"{select.value}:{other.text}")
                yield Mistake(
                    "conflict",
                    other.line,
                    f"sets `{name}` beside `select`, and qsub refuses the two together",
                    "Ask for it inside `select`, where it counts for each chunk.",
                    (moved, Edit(other.line, alone.text, "")) if alone else (),
                )

    def job(self, case: Case, settings: Sequence[Setting]) -> Job:
        asked = values_of(self._job_wide(settings))
        queue = values_of(settings).get("-q", "").partition("@")[0] or None
        native = {f"resource_list.{name}": value for name, value in asked.items()}
        return Job(None, queue=queue, request=request.request(asked, queue), native=native)

    def _job_wide(self, settings: Sequence[Setting]) -> list[Setting]:
        return [item for s in settings if s.name == "-l" for item in self.listed(s)]


DIALECT = PbsDialect()

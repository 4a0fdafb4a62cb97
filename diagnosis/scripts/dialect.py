"""What a scheduler supplies for its scripts: `schedulers/NAME/script.py` and `script.toml`."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module, resources
from typing import Any, ClassVar

from diagnosis.case.case import Case
from diagnosis.model import Job, Line, Request
from diagnosis.scripts.model import Mistake, Setting, Shape
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

# How each scheduler's directives begin. HTCondor has submit files instead.
PREFIXES = {"slurm": "#SBATCH", "lsf": "#BSUB", "pbs": "#PBS", "sge": "#$"}
WITH_SCRIPTS = (*PREFIXES, "htcondor")
# The source of the lines of a scheduler's own copy of a script.
KEPT = "script"


class Dialect:
    name: ClassVar[str]
    # The command that submits a script.
    submit: ClassVar[str]
    # Whether directives count after the first command, when indented, and as "# BSUB".
    reads_whole_script: ClassVar[bool] = False
    reads_indented: ClassVar[bool] = False
    reads_spaced: ClassVar[bool] = False
    # Whether "-n4" is "-n 4".
    joins_values: ClassVar[bool] = True
    # Whether it takes a command to run, and reads a script only from its input.
    runs_commands: ClassVar[bool] = False
    # Whether its copy of a job's script has lost the line ends.
    joins_kept_lines: ClassVar[bool] = False
    needs_shebang: ClassVar[bool] = False
    # The other schedulers whose commonest directives it translates.
    translates: ClassVar[tuple[str, ...]] = ()
    # Words that may stand on a directive without being options.
    keywords: ClassVar[tuple[str, ...]] = ()
    # The variables that it fills in in a path, and what to write for some that it does not.
    expands: ClassVar[Pattern | None] = None
    placeholders: ClassVar[Mapping[str, str]] = {}
    # The variable that holds the folder from which the job was submitted, and the job's id.
    submit_folder: ClassVar[str] = ""
    id_variable: ClassVar[str] = ""
    # The variable that holds a task's index, and a directive that makes an array.
    task_variable: ClassVar[str] = ""
    array_directive: ClassVar[str] = ""
    # What follows a number of gigabytes or megabytes.
    size_suffixes: ClassVar[tuple[str, str]] = ("G", "M")

    @property
    def prefix(self) -> str:
        return PREFIXES.get(self.name, "")

    @cached_property
    def table(self) -> dict[str, Any]:
        folder = resources.files(f"diagnosis.schedulers.{self.name}")
        return tomllib.loads((folder / "script.toml").read_text("utf-8"))

    @cached_property
    def options(self) -> dict[str, tuple[str, str]]:
        """By spelling: the long name, and its values: "none", "one", "two", "many", "maybe"."""
        return {
            spelling: (names.split("|")[0], takes)
            for takes, listed in self.table["options"].items()
            for names in listed.split()
            for spelling in names.split("|")
        }

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        shapes = [Shape(**entry) for entry in self.table["values"]]
        return {name: shape for shape in shapes for name in shape.of}

    def setting(self, name: str, value: str | None, line: Line, text: str) -> Setting:
        shape, amount = self.shapes.get(name, _ANY), None
        if shape.kind == "walltime":
            amount = self.seconds(value or "")
        elif shape.kind in ("memory", "disk") and (shape.unit or units.parse_int(value) is None):
            amount = units.parse_size(value, shape.unit)
        return Setting(name, value, line, text, shape, amount)

    def listed(self, setting: Setting, separators: str = ",") -> Iterator[Setting]:
        """Each `name=value` in a setting's value."""
        for item in map(str.strip, Pattern(f"[{separators}]").split(setting.value or "")):
            name, sign, value = item.partition("=")
            if sign:
                yield self.setting(name, value, setting.line, item)

    def seconds(self, value: str) -> int | None:
        return units.parse_clock(value) if ":" in value else units.parse_int(value)

    def hours(self, count: int) -> str:
        return f"{count}:00:00"

    def read(self, lines: Sequence[Line]) -> tuple[list[Setting], list[Mistake]]:
        """For a scheduler whose files are not shell scripts with directives."""
        raise NotImplementedError

    def parts(self, setting: Setting) -> Iterable[Setting]:
        """The resources inside an option's value, such as those of `-l mem=4G,walltime=60`."""
        return ()

    def conflicts(self, settings: Sequence[Setting]) -> Iterable[Mistake]:
        """What is wrong only in combination, or only on this scheduler."""
        return ()

    def scattered(self, settings: Sequence[Setting], request: Request) -> Iterable[Mistake]:
        """For a script with no launcher: a request whose CPUs may land on several hosts."""
        return ()

    def job(self, case: Case, settings: Sequence[Setting]) -> Job:
        """The job that these settings would submit, with its request."""
        raise NotImplementedError

    def kept_script(self, case: Case, job: Job) -> Sequence[Line]:
        """The scheduler's own copy of a job's script, if it keeps one and shows it to us."""
        return ()


_ANY = Shape()


@cache
def dialect_named(name: str) -> Dialect:
    dialect: Dialect = import_module(f"diagnosis.schedulers.{name}.script").DIALECT
    return dialect


def last(settings: Iterable[Setting]) -> dict[str, Setting]:
    """The settings by name. If an option is given twice, the later one counts."""
    return {setting.name: setting for setting in settings}


def values_of(settings: Iterable[Setting]) -> dict[str, str]:
    return {setting.name: setting.value or "" for setting in settings}

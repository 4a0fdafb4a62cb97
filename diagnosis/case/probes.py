"""Probes: the named, read-only commands that are all the bot ever runs on a cluster."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import quote

# Argument shapes. The gate checks the same ones with `re`, so they keep to what both engines
# read alike. None may begin with "-", or hold a quote, "!" or a backslash: csh reads those even
# inside quotes.
NAME = r"[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,127}"
NAMES = rf"{NAME}(,{NAME})*"
NUMBER = r"[0-9]{1,12}"
PATH = r"/[A-Za-z0-9_./@+=,: -]{0,900}"

SLOT = re.compile(r"\{([a-z_]+)\}")
MAX_ARGUMENT = 8000


@dataclass(frozen=True, eq=False)
class ProbeSpec:
    """A command with `{slots}`, each of which has a shape in `arguments`."""

    name: str
    # The words of the command, quoted as for a POSIX shell.
    command: str
    # What it looks at, as "could not check ..." would go on: "the node list".
    about: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    # The same for every job, so cached briefly and fetched once however many ask.
    cluster_wide: bool = False
    # Its output is the job owner's own, as a script is.
    private: bool = False
    # Text by which its output is recognised in a paste, in any layout that its parser reads.
    marker: Pattern | None = None
    # What a person should run and paste in its place. Without it, pastes are never asked for it.
    by_hand: str | None = None
    # What it says, with a failing exit status, when there is merely nothing to list.
    nothing: Pattern | None = None
    # Seconds, for a command that is known to be slow. The question's deadline still holds.
    timeout: float | None = None

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(shlex.split(self.command))

    @cached_property
    def _shapes(self) -> dict[str, Pattern]:
        return {slot: Pattern(shape) for slot, shape in self.arguments.items()}

    def accepts(self, slot: str, value: str | None) -> bool:
        if value is None or len(value) > MAX_ARGUMENT:
            return False
        return bool(self._shapes[slot].fullmatch(value))

    def bind(self, **values: str | None) -> "Probe | None":
        """The probe for these values, or None if one of them has the wrong shape."""
        if not all(self.accepts(slot, values[slot]) for slot in self.arguments):
            return None
        argv = tuple(SLOT.sub(lambda slot: str(values[slot[1]]), word) for word in self.words)
        return Probe(self, argv)

    def suggestion(self, **values: str | None) -> str | None:
        """`by_hand` filled in, with a name in capitals for each value that is not known."""

        def fill(slot: re.Match[str]) -> str:
            value = values.get(slot[1])
            if self.accepts(slot[1], value):
                return quote(str(value))
            return "JOBID" if slot[1] == "job" else slot[1].upper()

        return self.by_hand and SLOT.sub(fill, self.by_hand)


@dataclass(frozen=True)
class Probe:
    spec: ProbeSpec
    argv: tuple[str, ...]

    @property
    def key(self) -> str:
        return shlex.join(self.argv)

    @property
    def path(self) -> str:
        """The file or folder that it looks at, if any. It hangs when that file system does."""
        return next((word for word in self.argv[1:] if word.startswith("/")), "")


@dataclass(frozen=True)
class LogProbe:
    """The last `size` bytes of a job's log.

    A gate goes by `job` and `stream` and finds the path and the owner for itself. Without one,
    `path` is read if it is a regular file that belongs to `owner`.
    """

    scheduler: str
    job: str
    stream: str
    size: int
    path: str
    owner: str
    # With these, `path` is the job's working directory, and they name logs in or below it.
    names: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return " ".join(("log", self.job, self.stream, str(self.size), *self.names))


AnyProbe = Probe | LogProbe

LOG_TAIL = 64 * 1024
MAX_LOG = 4 * 1024 * 1024


def specs_in(module: Mapping[str, object]) -> tuple[ProbeSpec, ...]:
    """All those among a module's names. Their order is part of a gate's version."""
    return tuple(value for value in module.values() if isinstance(value, ProbeSpec))

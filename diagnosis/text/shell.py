"""Builds the commands that the bot suggests. Quoting happens here and nowhere else."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from diagnosis.text.patterns import Pattern

_OPTION = Pattern(r"(?s)(-{0,2}[A-Za-z][\w.-]*=)(.+)")


@dataclass(frozen=True)
class Raw:
    """Shell syntax of our own, such as a pipe or `"$USER"`. Never text from a job or a user."""

    text: str


def command(*words: "str | int | Raw | None") -> str:
    """One command, in which each word stays one word. None is left out."""
    return " ".join(w.text if isinstance(w, Raw) else quote(str(w)) for w in words if w is not None)


def chain(*commands: str | None) -> str:
    """Commands made by `command`, each run only if the one before it worked."""
    return " && ".join(filter(None, commands))


def quote(word: str) -> str:
    """Only the value of `--name=value` is quoted, as a person would write it."""
    if option := _OPTION.fullmatch(word):
        return option[1] + shlex.quote(option[2])
    return shlex.quote(word)


def path(name: str) -> Raw:
    """A path whose leading `~/` the shell still expands, and that cannot be read as an option."""
    if name.startswith("~/"):
        return Raw(f"~/{shlex.quote(name[2:])}")
    return Raw(shlex.quote(f"./{name}" if name.startswith("-") else name))


def show_ends(logs: Iterable[str]) -> str:
    return command("tail", "-n", 50, *map(path, logs))

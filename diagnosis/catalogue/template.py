"""Wording with gaps: `{name}`, `{name|default}`, `{name:format}` and `[?an optional part?]`."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from diagnosis.catalogue.distributions import distribution
from diagnosis.text import shell, units

# Always there, and never taken from a log.
JOB_NAMES = frozenset({"Job", "job"})
FORMATS = ("size", "duration", "path", "dir", "name", "pip")
SIZE_UNITS = {"B": 1, "KB": units.KB, "MB": units.MB, "GB": units.GB}
TIME_UNITS = {"ms": 0.001, "s": 1, "min": units.MINUTE, "h": units.HOUR}
LONGEST_VALUE = 160

_GAP = r"\{\{|\}\}|\{(?P<name>\w+)(?::(?P<format>\w+))?(?:\|(?P<default>[^{}]*))?\}"
_PART = re.compile(rf"\[\?(?P<optional>.*?)\?\]|{_GAP}", re.DOTALL)
_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,9})?")


class Missing(LookupError):
    """The message did not give a value that the wording needs."""


def gaps(template: str) -> list[tuple[str, str | None]]:
    """The name and the format of each gap."""
    return [(gap["name"], gap["format"]) for gap in re.finditer(_GAP, template) if gap["name"]]


@dataclass(frozen=True)
class Values:
    """What fills the gaps: the job's label and id, and the groups of a match."""

    label: str
    job_id: str | None
    groups: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    workdir: str | None = None

    def text(self, template: str) -> str:
        return self._fill(template, command=False)

    def command(self, template: str) -> str:
        return self._fill(template, command=True)

    def if_known(self, template: str | None, command: bool = False) -> str | None:
        """None if it needs a value that is not there."""
        try:
            return self._fill(template or "", command).strip() or None
        except Missing:
            return None

    def size(self, name: str) -> int | None:
        unit = SIZE_UNITS.get(self.units.get(name, "B"), 1)
        return units.parse_size(self.groups.get(name, "").replace(",", ""), unit)

    def seconds(self, name: str) -> int | None:
        value = self.groups.get(name, "")
        if _NUMBER.fullmatch(value):
            return round(float(value) * TIME_UNITS.get(self.units.get(name, "s"), 1))
        return units.parse_clock(value)

    def _fill(self, template: str, command: bool) -> str:
        def fill(part: re.Match[str]) -> str:
            if part["optional"] is not None:
                try:
                    return self._fill(part["optional"], command)
                except Missing:
                    return ""
            if not part["name"]:
                return part[0][0]
            value = self._value(part["name"], part["format"])
            # In a command, a value that begins with a dash would be read as an option.
            if not value or (command and value.startswith("-")):
                if part["default"] is None:
                    raise Missing(part["name"])
                return part["default"]
            if command:
                return shell.path(value).text
            return value if len(value) <= LONGEST_VALUE else f"{value[:LONGEST_VALUE]}…"

        return _PART.sub(fill, template)

    def _value(self, name: str, form: str | None) -> str | None:
        if name in JOB_NAMES:
            job_id = self.groups.get("job") or self.job_id or "JOBID"
            return self.label if name == "Job" else job_id
        value = self.groups.get(name)
        if not value or not form:
            return value
        if form == "size":
            size = self.size(name)
            return units.size(size) if size else None
        if form == "duration":
            seconds = self.seconds(name)
            return units.duration(seconds) if seconds else None
        if form == "pip":
            return distribution(value)
        if form == "name":
            return posixpath.basename(value.rstrip("/"))
        path = value if value.startswith("~") else posixpath.join(self.workdir or "", value)
        path = path.replace("/./", "/")
        return path if form == "path" else posixpath.dirname(posixpath.normpath(path)) or "."

"""Values that are malformed, hold a variable, or lack their unit."""

import re
from collections.abc import Iterator
from dataclasses import replace

from diagnosis.model import Cause
from diagnosis.scripts.dialect import Dialect
from diagnosis.scripts.model import Edit, Mistake, Setting, Severity, Shape
from diagnosis.scripts.options import nearest
from diagnosis.scripts.script import Script
from diagnosis.text import shell, units
from diagnosis.text.patterns import Pattern

_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w{0,80}|\d)\}?|\$\(|`|^~(?=/)")
_WORDED_TIME = re.compile(r"(?i)(\d{1,4}) ?(?:(d)(?:ays?)?|(h)(?:ours?|rs?)?|m(?:in(?:ute)?s?)?)")
_PATH_TROUBLE = (Cause.FILE_WORKDIR, Cause.FILE_TRANSFER, Cause.SYSTEM_LAUNCH)
# No program runs in less, so a smaller bare number was meant in a larger unit.
LEAST_MEMORY = 100 * units.MB
LEAST_DISK = units.MB
# Nobody picks these as a number of minutes or seconds.
_SURELY_HOURS = (24, 36, 48, 72, 96, 168)
_MOST_HOURS = 12
_USUAL_MINUTES = (5, 10)


def values(script: Script) -> Iterator[Mistake]:
    dialect, seen = script.dialect, set()
    # A resource comes after its list, and tells more exactly what is wrong.
    for setting in reversed(script.settings):
        value = setting.value
        if value is None or (setting.line in seen and any(dialect.parts(setting))):
            continue
        if _VARIABLE.search(value):
            mistake = _variable(script, setting) if dialect.prefix else None
        elif not setting.shape.admits(value):
            mistake = _malformed(dialect, setting)
        else:
            mistake = _no_size_unit(dialect, setting) or _no_hours(dialect, setting)
        if mistake:
            seen.add(setting.line)
            yield mistake
    yield from dialect.conflicts(script.settings)
    yield from _twice(script)


def _twice(script: Script) -> Iterator[Mistake]:
    dialect, earlier = script.dialect, dict[str, Setting]()
    # A submit file may set a value anew for each `queue`.
    for setting in script.settings if dialect.prefix else ():
        if setting.name in dialect.keywords:
            earlier.clear()
        first = earlier.setdefault(setting.name, setting)
        differs = first.line != setting.line and first.value != setting.value
        if differs and setting.kind in ("memory", "walltime", "cpus"):
            says = f"sets `{setting.text}` after `{first.text}`, and only one of them counts"
            yield Mistake("twice", setting.line, says, "Remove one.", severity=Severity.WARNING)


def _variable(script: Script, setting: Setting) -> Mistake | None:
    dialect, value, line = script.dialect, setting.value or "", setting.line
    is_path = setting.kind == "path"
    left = [
        found
        for found in _VARIABLE.finditer(value)
        if not (is_path and dialect.expands and dialect.expands.fullmatch(found[1] or found[0]))
    ]
    if not left:
        return None
    written = setting.text.replace("'", "").replace('"', "")
    option = written if written.startswith("-") else f"-l {written}"
    name, separator, given = re.split(r"([= ])", f"{option} ", maxsplit=1)
    quoted = '"' + re.sub(r"^~", "$HOME", given.strip()) + '"'
    # LSF's job name also holds an array's range.
    harmless = setting.kind == "label" and "[" not in value[: left[0].start()]
    mistake = Mistake(
        "variable",
        line,
        f"has `{left[0][0]}`, but nothing is expanded in a directive, so it stays as it is",
        f"Write {'the full path' if is_path else 'the value itself'} there. Or remove the option"
        " and give it when you submit, so that your shell fills it in.",
        command=shell.command(
            shell.Raw(dialect.submit),
            shell.Raw(name + separator + quoted),
            *[shell.Raw("<")] * dialect.runs_commands,
            "SCRIPT",
        ),
        severity=Severity.WARNING if harmless else Severity.MISTAKE,
        leads_to=_PATH_TROUBLE if is_path else (),
        shown_by=Pattern(re.escape(left[0][0])),
    )
    known = {name: text for name, text, _ in script.code.assignments if not _VARIABLE.search(text)}
    # The placeholders work in the names of log files only.
    if is_path and setting.name in dialect.table.get("logs", ()):
        known |= dialect.placeholders
    if all(found[1] in known for found in left):
        right = _VARIABLE.sub(lambda found: known.get(found[1], found[0]), value)
        edits = (setting.with_value(right),)
        return replace(mistake, fix="Write it without the variable.", edits=edits, command=None)
    return mistake


def _malformed(dialect: Dialect, setting: Setting) -> Mistake:
    value, shape = setting.value or "", setting.shape
    says = f"gives `{setting.name}` the value `{value[:60]}`, but it takes {shape.takes}"
    if not value:
        says = f"has no value for `{setting.name}`, which takes {shape.takes}"
    guesses = (guess for guess in _guesses(dialect, value, shape) if guess and shape.admits(guess))
    if right := next(guesses, None):
        edit = setting.with_value(right)
        if value.startswith("="):
            edit = Edit(setting.line, setting.text, re.sub(r" ?=", " ", setting.text, count=1))
        return Mistake("value", setting.line, says, f"Write `{right}`.", (edit,))
    fix = f"Correct the value. For example: `{shape.good[0]}`."
    return Mistake("value", setting.line, says, fix)


def _guesses(dialect: Dialect, value: str, shape: Shape) -> Iterator[str | None]:
    yield value.strip("=,;").replace(" ", "")
    if shape.kind in ("memory", "disk") and (size := units.parse_size(value, shape.unit)):
        giga, mega = dialect.size_suffixes
        yield units.size_option(size).replace("G", giga).replace("M", mega)
    if shape.kind == "walltime" and (worded := _WORDED_TIME.fullmatch(value)):
        minutes = int(worded[1]) * (24 * 60 if worded[2] else 60 if worded[3] else 1)
        yield dialect.hours(minutes // 60).replace(":00", f":{minutes % 60:02}", 1)
    if shape.kind == "walltime" and (seconds := units.parse_clock(value)):
        yield units.clock(seconds)
        yield units.clock(seconds)[:-3]
    if value.isalpha():
        yield nearest(value.upper(), shape.good)


def _no_size_unit(dialect: Dialect, setting: Setting) -> Mistake | None:
    least = {"memory": LEAST_MEMORY, "disk": LEAST_DISK}.get(setting.kind, 0)
    number, size = units.parse_int(setting.value), setting.amount
    if not (number and size and size < least) or number >= 2**20:
        return None
    giga, mega = dialect.size_suffixes
    suffix, unit = (giga, units.GB) if number < 1000 else (mega, units.MB)
    asked = units.amount(setting.kind, size)
    counts = {1: "bytes", units.KB: "kilobytes", units.MB: "megabytes"}[setting.shape.unit]
    return Mistake(
        "no_unit",
        setting.line,
        f"asks for only {asked}, because a number with no unit counts in {counts}",
        f"If you meant {units.size(number * unit)}, add the unit.",
        (setting.with_value(f"{number}{suffix}"),),
        misread=(setting,),
    )


def _no_hours(dialect: Dialect, setting: Setting) -> Mistake | None:
    value = setting.value or ""
    number, seconds = units.parse_int(value.removesuffix(":00")), setting.amount
    if setting.kind != "walltime" or not number or not seconds or seconds >= number * units.HOUR:
        return None
    if number in _SURELY_HOURS or (seconds == number and number <= _MOST_HOURS):
        severity = Severity.MISTAKE
    elif number > _MOST_HOURS or ":" not in value:
        return None
    elif number in _USUAL_MINUTES or value[0] == "0":
        severity = Severity.SUSPECT
    else:
        severity = Severity.WARNING
    reads = "minutes:seconds" if ":" in value else "seconds" if seconds == number else "minutes"
    return Mistake(
        "no_unit",
        setting.line,
        f"asks for only {units.duration(seconds)}, because `{value}` is read as {reads}",
        f"If you meant {units.count(number, 'hour')}, write `{dialect.hours(number)}`.",
        (setting.with_value(dialect.hours(number)),),
        severity=severity,
        misread=(setting,),
    )

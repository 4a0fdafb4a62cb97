"""HTCondor's submit files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from diagnosis.case.case import Case
from diagnosis.model import CPUS, Cause, Job, Line, Request
from diagnosis.schedulers.htcondor.job import RESOURCES
from diagnosis.scripts.dialect import Dialect, last
from diagnosis.scripts.diff import removal
from diagnosis.scripts.model import Edit, Mistake, Setting, asks
from diagnosis.scripts.options import LONGEST_DIRECTIVE, nearest, plain_text
from diagnosis.scripts.script import MOST_DIRECTIVES
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_ASSIGNMENT = re.compile(r"\s*+([+\w.]++)\s*+(@?=)\s*+(.*)")
_QUEUE = re.compile(r"(?i)\s*+queue(?:\s|$)")
_CONTROL = re.compile(r"(?i)\s*+(?:if|elif|else|endif|include|use|error|warning)\b")
_SHELL_VARIABLE = re.compile(r"(?<!\$)\$(?:\{(\w+)\}|([A-Za-z_]\w*+)(?!\())|^(~)(?=/)")
_STRING = Pattern(r'"(?:[^"\\]|\\.)*"')
_NEEDS_ONE_OF = ("executable", "shell", "docker_image", "container_image", "grid_resource")
_NOT_FOUND = (Cause.FILE_MISSING, Cause.FILE_TRANSFER, Cause.FILE_WORKDIR)


class CondorDialect(Dialect):
    name = "htcondor"
    submit = "condor_submit"
    size_suffixes = ("GB", "MB")

    def read(self, lines: Sequence[Line]) -> tuple[list[Setting], list[Mistake]]:
        settings: list[Setting] = []
        mistakes: list[Mistake] = []
        queue, counted, includes = None, 0, False
        for line, text in _statements(lines):
            text, pasted = plain_text(self, line, text, text)
            mistakes += pasted
            if found := _ASSIGNMENT.match(text):
                name = self._known(found[1]) or found[1].lower()
                settings.append(self.setting(name, found[3].strip(), line, text.strip()))
            elif _QUEUE.match(text):
                queue, counted = line, len(settings)
            elif _CONTROL.match(text):
                includes |= text.lstrip().lower().startswith(("include", "use"))
            else:
                mistakes.append(self._no_statement(line, text))
        whole = "\n".join(line.text for line in lines).lower()
        mistakes += self._misspelt(settings, whole)
        if queue:
            mistakes += self._late(settings[counted:], queue)
            del settings[counted:]
        if not includes and not mistakes:
            mistakes += _missing(lines, settings, queue)
        return settings, mistakes

    def conflicts(self, settings: Sequence[Setting]) -> Iterator[Mistake]:
        for setting in settings:
            found = _SHELL_VARIABLE.search(setting.value or "")
            if found and setting.kind == "path":
                right = _SHELL_VARIABLE.sub(_from_environment, setting.value or "")
                yield Mistake(
                    "variable",
                    setting.line,
                    f"has `{found[0]}`, but a submit file does not fill in shell variables",
                    "Write `$ENV(NAME)` for a variable of your shell, and `$(NAME)` for a macro.",
                    (setting.with_value(right),),
                    leads_to=_NOT_FOUND,
                    shown_by=Pattern(re.escape(found[0])),
                )
        given = last(settings)
        if requirements := given.get("requirements"):
            bare = _STRING.sub("", requirements.value or "")
            if '"' in bare or bare.count("(") != bare.count(")"):
                says = "has a bracket or a quote that is not closed"
                yield Mistake("value", requirements.line, says, "Close it.")
        should, files = given.get("should_transfer_files"), given.get("transfer_input_files")
        if should and files and files.value and (should.value or "").upper() == "NO":
            says = "switches file transfer off, although `transfer_input_files` needs it"
            edit = should.with_value("YES")
            yield Mistake("conflict", should.line, says, "Switch it on.", (edit,))

    def job(self, case: Case, settings: Sequence[Setting]) -> Job:
        given, amounts = last(settings), {CPUS: 1.0}
        ad = {"requirements": "true"}
        for resource, (name, unit) in RESOURCES.items():
            setting = given.get(f"request_{name.lower()}")
            if setting and (amount := setting.amount or units.parse_int(setting.value)):
                amounts[resource] = amount
            ad[f"request{name.lower()}"] = str(int(amounts.get(resource, 0) // unit))
        ad |= {
            n.removeprefix("+").removeprefix("my."): s.value or ""
            for n, s in given.items()
            if n.startswith(("+", "my."))
        }
        # condor_submit adds the platform of the machine that it runs on, which is not known here.
        if own := given.get("requirements"):
            ad["requirements"] = own.value or "true"
        return Job(None, request=Request(per_host=amounts, nodes=1), native=ad)

    def _known(self, name: str) -> str | None:
        """`RequestMemory` is `request_memory` too."""
        return self._spellings.get(name.lower().replace("_", ""))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.replace("_", ""): name for name in self.options}

    def _no_statement(self, line: Line, text: str) -> Mistake:
        word, _, rest = text.strip().replace(":", " ", 1).partition(" ")
        says = "is neither `name = value` nor a `queue` statement"
        mistake = Mistake("stray_word", line, says, "Correct it, or put `#` before a comment.")
        if self._known(word) and rest:
            edit = Edit(line, text, f"{word} = {rest.strip()}")
            return replace(mistake, fix="Put `=` after the name.", edits=(edit,))
        if nearest(word.lower(), ["queue"], 0.6):
            return replace(mistake, fix="Write `queue`.", edits=(Edit(line, word, "queue"),))
        return mistake

    def _misspelt(self, settings: Sequence[Setting], whole: str) -> Iterator[Mistake]:
        given = last(settings)
        for setting in list(given.values())[:MOST_DIRECTIVES]:
            name = setting.name
            if name in self.options or name[0] == "+" or "." in name or f"({name}" in whole:
                continue
            meant = self.table["meant"].get(name) or nearest(name, self.options, 0.86)
            if meant and meant not in given:
                intended = self.setting(meant, setting.value, setting.line, setting.text)
                yield Mistake(
                    "unknown_option",
                    setting.line,
                    f"{asks([intended])}, but HTCondor has no command `{name}`",
                    f"The nearest one is `{meant}`.",
                    (Edit(setting.line, setting.text[: len(name)], meant),),
                    ignored=(intended,),
                )

    def _late(self, settings: Sequence[Setting], queue: Line) -> Iterator[Mistake]:
        for setting in settings:
            if setting.name in self.options or setting.name[0] == "+":
                yield Mistake(
                    "late_directive",
                    setting.line,
                    f"{asks([setting])}, but HTCondor ignores it because it comes after"
                    " the last `queue`",
                    "Put `queue` last.",
                    (removal(setting.line), Edit(queue, above=(setting.text,))),
                    ignored=(setting,),
                )


def _statements(lines: Sequence[Line]) -> Iterator[tuple[Line, str]]:
    """Without comments, and without the further lines of a statement that has several."""
    closer, continued = None, False
    for line in lines:
        text = line.text.rstrip()[:LONGEST_DIRECTIVE]
        if closer:
            closer = None if text.lstrip().startswith(closer) else closer
        elif text.strip() and not text.lstrip("\ufeff \t").startswith("#"):
            found = _ASSIGNMENT.match(text)
            if found and found[2] == "@=":
                closer = f"@{found[3]}"
            elif _QUEUE.match(text) and text.count("(") > text.count(")"):
                closer = ")"
            # Of a value that goes on, the start alone would look malformed.
            if not continued:
                whole = not (found and (closer or text.endswith("\\")))
                yield line, text if whole or not found else f"{found[1]} = $(continued)"
            continued = text.endswith("\\")
        elif not text.strip():
            continued = False


def _missing(
    lines: Sequence[Line], settings: Sequence[Setting], queue: Line | None
) -> Iterator[Mistake]:
    end = next((line for line in reversed(lines) if line.text.strip()), lines[-1])
    if queue is None:
        says = "is the last one, and there is no `queue` statement, so no job is submitted"
        edit = Edit(end, below=("queue",))
        yield Mistake("no_queue", end, says, "End the file with `queue`.", (edit,))
    elif last(settings).keys().isdisjoint(_NEEDS_ONE_OF) and "executable" not in queue.text.lower():
        says = "submits a job, but no `executable` says what it runs"
        yield Mistake("no_executable", queue, says, "Add `executable = PROGRAM` above it.")


def _from_environment(found: re.Match[str]) -> str:
    name = found[1] or found[2] or "HOME"
    return f"$({name})" if name.lower() in ("cluster", "process", "item") else f"$ENV({name})"


DIALECT = CondorDialect()

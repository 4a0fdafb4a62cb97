"""A script as its scheduler reads it."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile

from diagnosis.model import Line
from diagnosis.scripts import shell
from diagnosis.scripts.dialect import KEPT, PREFIXES, Dialect, dialect_named
from diagnosis.scripts.model import Mistake, Setting
from diagnosis.scripts.options import read_options

MOST_BYTES = 256 * 1024
MOST_DIRECTIVES = 300

# "#!/bin/bash", and the ways in which people get it wrong.
SHEBANG = re.compile(
    r"\ufeff?\s{0,80}(?:#\s?!|!#?|#)\s{0,9}(/?(?:usr/|bin/)\S.*)|\ufeff?\s{0,80}#!\s?(\S.*)"
)
_SHELL = re.compile(r"\b(?:ba|da|k|z|t?c)?sh\b")
_DIRECTIVE = re.compile(r"(\s{0,80})(#?)( {0,3})(\$|[A-Za-z]{3,8}+)(:?)(.*)")
_OPTION = re.compile(r"\s{0,80}[-\u2010-\u2015\u2212]{1,2}[A-Za-z]")
_SUBMIT_FILE = re.compile(
    r"(?i)\s{0,80}(?:(executable|universe|request_(?:memory|cpus|disk|gpus)|arguments|output|error|log"
    r"|transfer_input_files|should_transfer_files|(?:container|docker)_image)\s{0,80}=|(queue)\b)"
)


class Dead(Enum):
    """Why the scheduler ignores a line that looks like a directive."""

    LATE = auto()
    INDENTED = auto()
    SPACED = auto()
    MISSPELT = auto()
    FOREIGN = auto()


@dataclass(frozen=True)
class Directive:
    line: Line
    scheduler: str
    # The line up to its options, and the options.
    lead: str
    text: str
    dead: Dead | None = None


@dataclass(frozen=True)
class Script:
    lines: tuple[Line, ...]
    dialect: Dialect
    settings: tuple[Setting, ...]
    # What could not be read.
    unreadable: tuple[Mistake, ...]
    directives: tuple[Directive, ...] = ()
    first_command: Line | None = None
    # Empty for a submit file, and for a script in another language.
    code: shell.Shell = field(default_factory=shell.Shell)

    @property
    def numbered(self) -> bool:
        """Whether its line numbers match the user's file. A scheduler's copy may differ."""
        return not (self.dialect.joins_kept_lines and self.lines[0].source == KEPT)

    def number(self, line: Line) -> int:
        """The line's number in the user's file. A paste may have other lines above the script."""
        return line.number - self.lines[0].number + 1

    @property
    def interpreter(self) -> str | None:
        return interpreter_of(self.lines)

    @property
    def without_comments(self) -> list[Line]:
        return [line for line in self.lines if line not in self.code.comments]


def interpreter_of(lines: Sequence[Line]) -> str | None:
    found = SHEBANG.match(next((line.text for line in lines if line.text.strip()), ""))
    return (found[1] or found[2]).strip() if found else None


def is_shell(lines: Sequence[Line]) -> bool:
    return bool(_SHELL.search(interpreter_of(lines) or "sh"))


def is_command(line: Line) -> bool:
    return line.text.lstrip("\ufeff \t\r")[:1] not in ("", "#") and not SHEBANG.match(line.text)


def directive_in(line: Line) -> Directive | None:
    """What looks like some scheduler's directive. "##SBATCH" and "#!SBATCH" are comments."""
    if not (found := _DIRECTIVE.match(line.text)):
        return None
    indent, mark, space, word, colon, text = found.groups()
    lead = line.text[: found.start(6)]
    exact = next((name for name, prefix in PREFIXES.items() if prefix[1:] == word), None)
    if not _OPTION.match(text):
        # "#$HOME/bin/x" is a command that was commented out.
        plain = exact and exact != "sge" and lead == PREFIXES[exact] and text[:1].isspace()
        return Directive(line, exact, lead, text) if exact and plain else None
    if exact and mark and not colon:
        dead = Dead.SPACED if space else Dead.INDENTED if indent else None
        return Directive(line, exact, lead, text, dead)
    # "sbatch --wait x.sh" is a command, and "# sbatch -p gpu x.sh" tells how to submit.
    if (space or not mark) and (not word.isupper() or indent):
        return None
    meant = next((name for name, prefix in PREFIXES.items() if _resembles(word, prefix[1:])), None)
    return Directive(line, meant, lead, text, Dead.MISSPELT) if meant else None


def _resembles(word: str, prefix: str) -> bool:
    if sorted(word.upper()) == sorted(prefix):
        return word.isupper() or word.upper() == prefix
    # A letter before the prefix, as in "#xSBATCH", is a way to switch the line off.
    if len(prefix) < 5 or (word.endswith(prefix) and word[0] != prefix[0]):
        return False
    return difflib.SequenceMatcher(None, word.upper(), prefix).ratio() > 0.8


def is_submit_file(lines: Sequence[Line]) -> bool:
    found = (_SUBMIT_FILE.match(line.text) for line in lines)
    names = {(match[1] or match[2]).lower() for match in found if match}
    return len(names) > 1 and bool(names - {"output", "error", "log"}) and not interpreter_of(lines)


def read_script(lines: Sequence[Line], scheduler: str | None = None) -> Script | None:
    """As `scheduler` reads it, or else the one that it is written for. None if that is unknown."""
    lines = _dedented(lines)
    if scheduler == "htcondor" or (not scheduler and is_submit_file(lines)):
        condor = dialect_named("htcondor")
        found, wrong = condor.read(lines)
        return Script(lines, condor, tuple(found), tuple(wrong))
    code = shell.parse(lines) if is_shell(lines) else _other_language(lines)
    looks = [d for line in lines if (d := directive_in(line))]
    misspelt = {d.line for d in looks}
    first = next((line for line in lines if is_command(line) and line not in misspelt), None)
    # Further down, only the shell can tell a comment from the text of a script that it writes.
    looks = [d for d in looks if not first or d.line.number < first.number or _is_comment(d, code)]
    counts = Counter(d.scheduler for d in looks)
    if not (name := scheduler or max(counts, key=lambda name: counts[name], default=None)):
        return None
    dialect = dialect_named(name)
    directives = tuple(_judged(dialect, looks[:MOST_DIRECTIVES], first))
    read = [read_options(dialect, d.line, d.text) for d in directives if not d.dead]
    settings = tuple(setting for found, _ in read for setting in found)
    unreadable = tuple(mistake for _, wrong in read for mistake in wrong)
    return Script(lines, dialect, settings, unreadable, directives, first, code)


def _other_language(lines: Sequence[Line]) -> shell.Shell:
    """In Python, R or Perl, a comment is certain only above the first text of several lines."""
    plain = takewhile(lambda line: not _opens_text(line), lines)
    return shell.Shell(comments={line for line in plain if not is_command(line)})


def _opens_text(line: Line) -> bool:
    unpaired = line.text.count('"') % 2 or line.text.count("'") % 2
    return is_command(line) and bool(unpaired or "<<" in line.text)


def _is_comment(directive: Directive, code: shell.Shell) -> bool:
    return directive.line in code.comments and directive.line not in code.continued


def _judged(dialect: Dialect, looks: list[Directive], first: Line | None) -> Iterator[Directive]:
    read = {Dead.INDENTED: dialect.reads_indented, Dead.SPACED: dialect.reads_spaced}
    for directive in looks:
        dead = None if directive.dead and read.get(directive.dead) else directive.dead
        late = first and directive.line.number > first.number
        if directive.scheduler != dialect.name:
            if not dead and not late:
                yield replace(directive, dead=Dead.FOREIGN)
        elif not late or (dialect.reads_whole_script and not dead):
            yield replace(directive, dead=dead)
        elif not dead:
            yield replace(directive, dead=Dead.LATE)


def _dedented(lines: Sequence[Line]) -> tuple[Line, ...]:
    """Removes the indent that a forum or a mail adds to every line."""
    texts = [line.text for line in lines if line.text.strip()]
    indent = min((len(text) - len(text.lstrip(" \t")) for text in texts), default=0)
    return tuple(replace(line, text=line.text[indent:]) if indent else line for line in lines)

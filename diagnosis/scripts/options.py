"""Reads the options on one directive, as the submit command would."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from diagnosis.model import Line
from diagnosis.scripts.dialect import Dialect
from diagnosis.scripts.model import Edit, Mistake, Setting
from diagnosis.text.clean import LOOKALIKES

# A word, a quote that is never closed, or the start of a comment. It has nothing to go back over.
_WORD = re.compile(r"""(?:"[^"]*+"|'[^']*+'|\\.|[^\s"'#]|(?<=\w)#(?=\w))++|["'#]""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'|\\(.)""")
_DASHES = re.compile(r"(?<!\S)-?[\u2010-\u2015\u2212]+-?(?=([A-Za-z][\w-]{0,40}))")
_PLAIN = {ord(odd): plain for odd, plain in LOOKALIKES.items()}
_LOOSE = re.compile(r"(?<=\S) {0,9}([=,]) {0,9}(?=[^\s#-])")
LONGEST_DIRECTIVE = 4000


@dataclass(frozen=True)
class _Word:
    value: str
    start: int
    end: int


def read_options(dialect: Dialect, line: Line, text: str) -> tuple[list[Setting], list[Mistake]]:
    """`text` is the line after its prefix."""
    text = text.rstrip("\r")[:LONGEST_DIRECTIVE]
    text, mistakes = plain_text(dialect, line, text, text.partition(" #")[0])
    found = list(_read(dialect, line, text))
    wrong = [item for item in found if isinstance(item, Mistake)]
    if wrong and (tight := _LOOSE.sub(r"\1", text)) != text:
        again = list(_read(dialect, line, tight))
        if not any(isinstance(item, Mistake) for item in again):
            says = "has a space beside `=` or `,`, which splits the option in two"
            edit = Edit(line, text, tight)
            found = again
            wrong = [Mistake("spaces", line, says, "Take the space out.", (edit,))]
    settings = [item for item in found if isinstance(item, Setting)]
    return [part for s in settings for part in (s, *dialect.parts(s))], mistakes + wrong[:1]


def plain_text(dialect: Dialect, line: Line, text: str, code: str) -> tuple[str, list[Mistake]]:
    """Replaces a word processor's characters in `code`, the first part of the text."""

    def dashes(found: re.Match[str]) -> str:
        return "--" if _resolve(dialect, f"--{found[1]}") and len(found[1]) > 1 else "-"

    plain = _DASHES.sub(dashes, code).translate(_PLAIN)
    if plain == code:
        return text, []
    odd = next(c for c in code if ord(c) in _PLAIN or "\u2010" <= c <= "\u2015")
    what = {'"': "a curly quote", "'": "a curly quote", "-": "a long dash"}.get(
        _PLAIN.get(ord(odd), "-"), "an invisible character"
    )
    says = f"has {what} (U+{ord(odd):04X}), as text copied from a web page or a document often has"
    fix = f"Type it again: {dialect.submit} reads only plain dashes, quotes and spaces."
    mistake = Mistake("pasted_character", line, says, fix, (Edit(line, code, plain),))
    return plain + text[len(code) :], [mistake]


def nearest(name: str, real: Iterable[str], cutoff: float = 0.75) -> str | None:
    return next(iter(difflib.get_close_matches(name[:60], list(real), 1, cutoff)), None)


def _read(dialect: Dialect, line: Line, text: str) -> Iterator[Setting | Mistake]:
    words: list[_Word] = []
    for found in _WORD.finditer(text):
        if found[0] == "#":
            break
        if found[0] in ("'", '"'):
            closed = Edit(line, text, text.rstrip() + found[0])
            yield Mistake(
                "quote", line, "opens a quote and never closes it", "Close it.", (closed,)
            )
            return
        value = _QUOTED.sub(lambda quoted: "".join(quoted.groups("")), found[0])
        words.append(_Word(value, *found.span()))
    while words:
        word = words.pop(0)
        if word.value.lower() in dialect.keywords:
            yield dialect.setting(word.value.lower(), None, line, word.value)
            continue
        yield (item := _option(dialect, line, text, word, words))
        if isinstance(item, Mistake):
            return


def _option(
    dialect: Dialect, line: Line, text: str, word: _Word, rest: list[_Word]
) -> Setting | Mistake:
    """Takes the option's values off `rest`."""
    if not word.value.startswith("-") or not word.value.strip("-"):
        return _stray(dialect, line, text, word)
    spelling, value = _split(dialect, word.value)
    if not (known := _resolve(dialect, spelling)):
        return _unknown(dialect, line, spelling)
    (name, takes), end = known, word.end
    if value is not None and takes == "none":
        says = f"gives `{spelling}` a value, but it takes none"
        edit = Edit(line, text[word.start : end], spelling)
        return Mistake("value", line, says, "Leave the value out.", (edit,))
    # A value that an option does not need is taken only after "=".
    for _ in range({"one": 1, "two": 2, "many": len(rest)}.get(takes, 0) - (value is not None)):
        if not rest or (rest[0].value[:1] == "-" and _resolve(dialect, _name(rest[0].value))):
            if takes == "many":
                break
            return Mistake("value", line, f"has no value for `{spelling}`", "Add the value.")
        given = rest.pop(0)
        value, end = given.value if value is None else f"{value} {given.value}", given.end
    return dialect.setting(name, value, line, text[word.start : end])


def _name(word: str) -> str:
    return word.partition("=")[0]


def _split(dialect: Dialect, word: str) -> tuple[str, str | None]:
    name, sign, value = word.partition("=")
    if word.startswith("--"):
        return name, value if sign else None
    # "-mem=4G" is "--mem" with a dash missing, although it would pass for "-m em=4G".
    if word in dialect.options or not dialect.joins_values or f"-{name}" in dialect.options:
        return name if word not in dialect.options else word, None
    takes = dialect.options.get(word[:2], ("", "none"))[1]
    return (name, None) if takes == "none" else (word[:2], word[2:])


def _resolve(dialect: Dialect, spelling: str) -> tuple[str, str] | None:
    """A long option may be shortened, if no other option begins the same way."""
    if spelling in dialect.options or not spelling.startswith("--"):
        return dialect.options.get(spelling)
    meant = {known for name, known in dialect.options.items() if name.startswith(spelling)}
    return meant.pop() if len(meant) == 1 else None


def _meant(dialect: Dialect, spelling: str) -> str | None:
    bare = spelling.lstrip("-")
    spellings = (f"--{bare}", f"-{bare}", f"--{bare.lower().replace('_', '-')}")
    exact = next((name for name in spellings if name in dialect.options), None)
    usual: str | None = dialect.table.get("meant", {}).get(bare.lower())
    return exact or usual or nearest(spelling, (n for n in dialect.options if len(n) > 2))


def _unknown(dialect: Dialect, line: Line, spelling: str) -> Mistake:
    says = f"has `{spelling}`, which is not an option of {dialect.submit}"
    if meant := _meant(dialect, spelling):
        edit = Edit(line, spelling, meant)
        if f"{spelling}=" in line.text and not meant.startswith("--"):
            edit = Edit(line, f"{spelling}=", f"{meant} ")
        return Mistake("unknown_option", line, says, f"The nearest one is `{meant}`.", (edit,))
    doubt = "A site's plug-in or another version may add options that I do not know."
    fix = f"Remove it, or look for the right one in `man {dialect.submit}`."
    return Mistake("unknown_option", line, says, fix, doubt=doubt)


def _stray(dialect: Dialect, line: Line, text: str, word: _Word) -> Mistake:
    written, after = text[word.start : word.end], text[word.start :]
    says = f"has `{written[:60]}` where {dialect.submit} expects an option"
    mistake = Mistake("stray_word", line, says, "")
    name = _name(word.value)
    if not name.strip("-") and after[len(written) :].strip():
        edit = Edit(line, after, written + after[len(written) :].lstrip())
        return replace(mistake, fix="Take out the space after the dash.", edits=(edit,))
    if meant := next((n for n in (f"--{name}", f"-{name}") if n in dialect.options), None):
        edit = Edit(line, after, meant + after[len(name) :])
        return replace(mistake, fix=f"Write `{meant}`.", edits=(edit,))
    if "=" in word.value and name in dialect.shapes and "-l" in dialect.options:
        edit = Edit(line, after, f"-l {after}")
        return replace(mistake, fix="Put `-l` before a resource.", edits=(edit,))
    return replace(mistake, fix="Put quotes around a value with spaces, and `#` before a comment.")


def misspelt_resources(
    dialect: Dialect, settings: Iterable[Setting], others: Iterable[str]
) -> Iterator[Mistake]:
    """A site may name its own resources as it likes, so only a likely typo is reported."""
    common = [name for name in dialect.shapes if not name.startswith("-")]
    for setting in settings:
        name = setting.name
        if name.startswith("-") or name in (*common, *others):
            continue
        # Short names are too much alike to tell a slip from a site's own name.
        close = nearest(name, common, 0.83 if len(name) > 4 else 0.88)
        if meant := dialect.table["resources"].get(name) or close:
            yield Mistake(
                "unknown_resource",
                setting.line,
                f"asks for the resource `{name}`, which looks like a slip for `{meant}`",
                f"Write `{meant}`.",
                (Edit(setting.line, setting.text, meant + setting.text[len(name) :]),),
                doubt="A site can define a resource of any name.",
            )

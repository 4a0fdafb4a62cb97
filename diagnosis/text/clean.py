"""Splits raw text into clean lines, which keep their original line numbers."""

import html
import re
from collections.abc import Iterator

from diagnosis.model import Line
from diagnosis.text.redact import redact

# Plain repeats with nothing to go back over, so these take linear time.
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]{0,400}(?:\x07|\x1b\\)|\([AB0])")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|nbsp|apos|#39|#x27|#34);")
_MAIL_QUOTE = re.compile(r"(?: ?[:|]?>)++(?: |$|(?=[^=]))")
_FENCE = re.compile(r"\s*+(?:`{3,}+|~~~)[\w+-]{0,12}\s*+|\s*+(?:\{code\}|\{noformat\}|</?pre>)\s*+")
_PROGRESS = re.compile(r"\d ?%|it/s|s/it|B/s|\d/\d|ETA")
LOOKALIKES = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\xad", ""),
    **dict.fromkeys("\u2010\u2011\u2212", "-"),
}
# The longest that a progress bar is drawn. A longer piece has a message behind the bar.
_LONGEST_BAR = 200
_LABEL = re.compile(r"[A-Za-z]{3,}")
_WORDS = re.compile(r"(?i)error|exception|fatal|killed|fault|abort|traceback|exceeded|denied")


def clean_lines(text: str, source: str, private: bool = False, first: int = 1) -> list[Line]:
    """Without colours, mail quoting, code fences and the overwritten states of progress bars."""
    text = _CONTROLS.sub("", _ESCAPES.sub("", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        for lookalike, plain in LOOKALIKES.items():
            text = text.replace(lookalike, plain)
    # Before any rule can cut a line, and with it the name by which a secret is recognised.
    text = redact(text)
    lines = []
    for number, raw in enumerate(text.removesuffix("\n").split("\n"), first):
        for piece in _pieces(raw) if "\r" in raw else (raw,):
            quote = _MAIL_QUOTE.match(piece) if ">" in piece[:3] else None
            shown = piece[quote.end() :] if quote else piece
            if not _FENCE.fullmatch(shown):
                lines.append(Line(source, number, shown.replace("```", ""), private))
    return lines


def _pieces(raw: str) -> Iterator[str]:
    """Splits a line at its carriage returns. Of a progress bar, only the last state is kept."""
    # A shell names the stray return of a DOS script by printing it: "/bin/bash\r: bad interpreter".
    *earlier, last = raw.rstrip("\r").replace("\r: ", "^M: ").replace("\r': ", "^M': ").split("\r")
    # Returns may also be a file's only line ends, so a bar is known by being drawn again.
    bars = [_bar(piece) for piece in (*earlier, last)]
    latest = {bar: at for at, bar in enumerate(bars)}
    for at, piece in enumerate(earlier):
        if piece.strip() and (bars[at] is None or latest[bars[at]] == at):
            yield piece
    yield last


def _bar(piece: str) -> str | None:
    """For what may be a progress bar, the words that stay the same as it advances."""
    if len(piece) < _LONGEST_BAR and _PROGRESS.search(piece) and not _WORDS.search(piece):
        return " ".join(_LABEL.findall(piece))
    return None


def without_escapes(data: bytes) -> bytes:
    """Colours only, for text that is too long to clean as a whole."""
    return re.sub(rb"\x1b\[[0-9;:?]*[A-Za-z]", b"", data) if b"\x1b" in data else data

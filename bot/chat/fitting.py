"""Makes a message fit a platform's limit, measured as that platform will receive it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from diagnosis.report.display import printable
from handlers.ports.message import Block, Code, Mention, Message, Paragraph, Span

_CUT = Paragraph(("Cut short: the rest does not fit in one message.",))
_NO_COMMAND = Paragraph(("(I left out a command: it is too long, or chat would change it.)",))
_MOST_BLOCKS = 45
_MOST_BUTTONS = 25
# Long blocks are first cut to this length. Only then are later blocks, such as the fix, dropped.
_SHORTEST_BLOCK = 400


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: max(most - 1, 0)] + "…"


def one_line(text: str, most: int) -> str:
    return clip(" ".join(_clean(text).split()), most)


def fit(message: Message, size: Callable[[Message], int], limit: int) -> Message:
    """Shorten the message until `size(message)` is at most `limit`. A command is never cut."""
    whole = _tidy(message, limit)
    if len(whole.blocks) <= _MOST_BLOCKS and size(whole) <= limit:
        return whole

    def cut(count: int, length: int) -> Message:
        return replace(whole, blocks=(*(_shorten(b, length) for b in whole.blocks[:count]), _CUT))

    while whole.buttons and size(cut(0, 0)) > limit * 0.75:
        whole = replace(whole, buttons=whole.buttons[:-1])
    most = min(len(whole.blocks), _MOST_BLOCKS)
    count = _largest(0, most, lambda n: size(cut(n, _SHORTEST_BLOCK)) <= limit)
    return cut(count, _largest(_SHORTEST_BLOCK, limit, lambda n: size(cut(count, n)) <= limit))


def _largest(low: int, high: int, fits: Callable[[int], bool]) -> int:
    return low + bisect_left(range(low + 1, high + 1), True, key=lambda n: not fits(n))


def _clean(text: str) -> str:
    """Remove control characters, and replace lone surrogates, which JSON cannot carry."""
    return printable(text).encode(errors="replace").decode()


def _tidy(message: Message, limit: int) -> Message:
    buttons = [
        replace(button, label=one_line(button.label, 75) or "…")
        for button in message.buttons
        if len(button.value) <= 2000
    ]
    return replace(
        message,
        headline=one_line(message.headline, limit // 10) or "…",
        blocks=tuple(filter(None, (_tidy_block(block, limit) for block in message.blocks))),
        footer=one_line(message.footer, limit // 20),
        buttons=tuple(buttons[:_MOST_BUTTONS]),
        notification=message.notification and one_line(message.notification, limit // 10),
    )


def _tidy_block(block: Block, limit: int) -> Block | None:
    if isinstance(block, Paragraph):
        spans = [_with_text(span, _clean(_text(span))) for span in block.spans]
        kept = tuple(span for span in spans if _text(span))
        return Paragraph(kept) if any(_text(span).strip() for span in kept) else None
    text = _clean(block.text)
    if block.command and (text != block.text or len(text) > limit // 2):
        return _NO_COMMAND
    return replace(block, text=text) if text.strip() else None


def _shorten(block: Block, length: int) -> Block:
    if isinstance(block, Code):
        return block if block.command else Code(clip(block.text, length))
    spans = []
    for span in block.spans:
        if length > 0:
            spans.append(_with_text(span, clip(_text(span), length)))
        length -= len(_text(span))
    return Paragraph(tuple(spans))


def _text(span: Span) -> str:
    return span if isinstance(span, str) else span.id if isinstance(span, Mention) else span.text


def _with_text(span: Span, text: str) -> Span:
    if isinstance(span, Mention):
        return span
    return text if isinstance(span, str) else replace(span, text=text)

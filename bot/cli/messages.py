"""A chat message as a terminal shows it."""

from collections.abc import Iterator

import click

from diagnosis.report.display import printable
from handlers.ports.message import Anchor, Bold, Code, Literal, Message, Span


def message_lines(message: Message) -> Iterator[str]:
    yield click.style(printable(message.headline), bold=True)
    for block in message.blocks:
        if isinstance(block, Code):
            colour = "cyan" if block.command else None
            yield from (
                click.style(f"  {row}", colour) for row in printable(block.text).split("\n")
            )
        else:
            yield "".join(map(_span, block.spans))
    if message.footer:
        yield click.style(printable(message.footer), dim=True)
    if message.buttons:
        yield click.style(" ".join(f"[{printable(b.label)}]" for b in message.buttons), "blue")


def _span(span: Span) -> str:
    match span:
        case str():
            return printable(span)
        case Bold():
            return click.style(printable(span.text), bold=True)
        case Literal():
            return click.style(printable(span.text), "cyan")
        case Anchor():
            return printable(f"{span.text}: {span.url}")
    return f"@{span.id}"

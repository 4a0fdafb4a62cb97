"""A reply, before a platform gives it its own markup. Every string in it is plain text.

Whatever shows a message takes the control characters out of it, so handlers need not.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Bold:
    text: str


@dataclass(frozen=True)
class Literal:
    """Inline code."""

    text: str


@dataclass(frozen=True)
class Anchor:
    """A link from the bot or the site's config. Never use a URL from a job or a paste."""

    text: str
    url: str


@dataclass(frozen=True)
class Mention:
    """A mention that notifies a user."""

    id: str


Span = str | Bold | Literal | Anchor | Mention


@dataclass(frozen=True)
class Paragraph:
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Code:
    """Fixed-width text. People copy a `command`, so it is shown whole or not at all."""

    text: str
    command: bool = False


Block = Paragraph | Code
# A string stands for a paragraph of plain text. An empty string and None are left out.
Part = Block | str | None


@dataclass(frozen=True)
class Button:
    label: str
    # Lower-case letters only. `action` and `value` come back in `Pressed`.
    action: str
    value: str = ""
    primary: bool = False


@dataclass(frozen=True)
class Message:
    # The first line, shown in bold and in a phone's notification.
    headline: str
    # Put the most important first: a message that is too long is cut from the end.
    blocks: tuple[Block, ...] = ()
    footer: str = ""
    buttons: tuple[Button, ...] = ()
    # The first line of a notification, for when the headline quotes a log.
    notification: str | None = None

    def adding(self, *parts: Part) -> Self:
        """A copy with these after its own blocks."""
        return replace(self, blocks=_blocks(*self.blocks, *parts))

    def leading_with(self, *parts: Part) -> Self:
        """A copy with these before its own blocks."""
        return replace(self, blocks=_blocks(*parts, *self.blocks))


def compose(
    headline: str,
    *parts: Part,
    footer: str = "",
    buttons: Iterable[Button] = (),
    notification: str | None = None,
) -> Message:
    return Message(headline, _blocks(*parts), footer, tuple(buttons), notification)


def paragraph(*spans: Span) -> Paragraph:
    return Paragraph(spans)


def _blocks(*parts: Part) -> tuple[Block, ...]:
    return tuple(paragraph(part) if isinstance(part, str) else part for part in parts if part)

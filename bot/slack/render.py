"""A message as Block Kit. All text goes in rich_text or plain_text, which Slack never parses."""

import json
from html import escape
from typing import Any

from bot.chat.fitting import fit
from handlers.ports.message import Anchor, Bold, Button, Code, Literal, Mention, Message, Span

Json = dict[str, Any]

# Slack refuses blocks of some 11,000 characters in all, though it documents no such limit.
BUDGET = 8000
# The limit on the top-level text. It is counted in bytes here, to be safe.
_MOST_TEXT = 4000


def render(message: Message) -> Json:
    shown = fit(message, lambda m: len(json.dumps(_blocks(m), ensure_ascii=False)), BUDGET)
    text = _whole_text(shown)
    if len(text.encode()) > _MOST_TEXT:
        text = _whole_text(fit(message, lambda m: len(_whole_text(m).encode()), _MOST_TEXT))
    return {
        "text": text.encode()[:_MOST_TEXT].decode(errors="ignore"),
        "blocks": _blocks(shown),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _whole_text(message: Message) -> str:
    """The whole message as text, because a screen reader does not read the blocks.

    A phone's notification shows how it begins, so its first line never quotes a log.
    """
    lines = [_text(message.notification or ""), _text(message.headline)]
    for block in message.blocks:
        spans = (block.text,) if isinstance(block, Code) else block.spans
        lines.append("".join(map(_text, spans)))
    return "\n".join(filter(None, [*lines, _text(message.footer)]))


def _text(span: Span) -> str:
    if isinstance(span, Mention):
        return f"<@{span.id}>"
    return escape(span if isinstance(span, str) else span.text, quote=False)


def _blocks(message: Message) -> list[Json]:
    # Slack leaves a gap between blocks, so code goes in the same block as the text before it.
    groups = [[_section(Bold(message.headline))]]
    for block in message.blocks:
        if isinstance(block, Code):
            groups[-1].append({"type": "rich_text_preformatted", "elements": [_leaf(block.text)]})
        else:
            groups.append([_section(*block.spans)])
    blocks = [{"type": "rich_text", "elements": group} for group in groups]
    if message.footer:
        blocks.append({"type": "context", "elements": [_plain(message.footer)]})
    if message.buttons:
        buttons = [_button(number, button) for number, button in enumerate(message.buttons)]
        blocks.append({"type": "actions", "elements": buttons})
    return blocks


def _section(*spans: Span) -> Json:
    return {"type": "rich_text_section", "elements": [_leaf(span) for span in spans]}


def _leaf(span: Span) -> Json:
    match span:
        case Bold(text):
            return {"type": "text", "text": text, "style": {"bold": True}}
        case Literal(text):
            return {"type": "text", "text": text, "style": {"code": True}}
        case Anchor(text, url):
            return {"type": "link", "url": url, "text": text}
        case Mention(user):
            return {"type": "user", "user_id": user}
    return {"type": "text", "text": span}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _button(number: int, button: Button) -> Json:
    # An action's id must be unique in its block, and a value may not be empty.
    element = {
        "type": "button",
        "text": _plain(button.label),
        "action_id": f"{button.action}.{number}",
    }
    if button.value:
        element["value"] = button.value
    if button.primary:
        element["style"] = "primary"
    return element

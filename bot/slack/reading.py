"""Turns Slack's payloads into the handlers' events, and restores text to what was typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from bot.slack.render import Json
from handlers.ports.chat import (
    Attachment,
    Command,
    Event,
    HomeOpened,
    Place,
    Post,
    Posted,
    Pressed,
    Reacted,
    Shortcut,
)

_MESSAGE_SUBTYPES = {None, "file_share", "thread_broadcast", "bot_message", "me_message"}
# Matches only Slack's own markup, because "Job <7>" in a command may arrive unescaped.
_BRACKETS = re.compile(r"<((?:[@#][A-Z]|![a-z]|[a-z][a-z0-9+.-]{0,20}://|mailto:|tel:)[^<>]*)>")
_FENCE = re.compile(r"\n?```\n?")


@dataclass(frozen=True)
class Identity:
    """Who the bot is, as auth.test says."""

    user: str = ""
    bot: str = ""
    team: str = ""
    enterprise: str | None = None


def typed(text: str, me: Identity) -> str:
    """The text as it was typed: without Slack's markup, and without mentions of the bot."""

    def unwrap(match: re.Match[str]) -> str:
        target, _, label = match[1].partition("|")
        if target == f"@{me.user}":
            return ""
        if target.startswith("#"):
            return f"#{label or target[1:]}"
        if target.startswith(("@", "!")):
            return "@" + (label or target[1:]).removeprefix("@")
        return label or target.removeprefix("mailto:")

    text = _FENCE.sub("\n", _BRACKETS.sub(unwrap, text))
    return _unescape(text).strip("\n").rstrip()


def _unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def post_of(message: Json, channel: str, me: Identity) -> Post:
    author = message.get("user") or message.get("bot_id", "")
    own, root = author in (me.user, me.bot), message.get("thread_ts")
    # A person's blocks only repeat the text; a bot's text is often only a title for its blocks.
    parts = [typed(message.get("text") or "", me)]
    if "bot_id" in message:
        parts += _block_texts(message.get("blocks", []), me)
    files = list(message.get("files", []))
    for card in message.get("attachments", []):
        if "from_url" not in card or card.get("is_share") or card.get("is_msg_unfurl"):
            parts += _card_texts(card, me)
            files += card.get("files", [])
    return Post(
        id=message["ts"],
        place=Place(channel, None if root == message["ts"] else root),
        author=author,
        text="\n".join(dict.fromkeys(filter(None, parts))),
        attachments=tuple(map(attachment_of, files)),
        from_bot="bot_id" in message or author in ("USLACKBOT", "USLACK"),
        from_self=own,
        key=metadata_of(message).get("key") if own else None,
    )


def metadata_of(message: Json) -> Json:
    """The metadata that the bot stored with one of its own posts."""
    return dict(message.get("metadata", {}).get("event_payload", {}))


def attachment_of(file: Json) -> Attachment:
    url = None if file.get("is_external") else file.get("url_private_download")
    return Attachment(file["id"], file.get("name") or "the attached file", file.get("size"), url)


def _card_texts(card: Json, me: Identity) -> list[str]:
    texts = [card.get(name) or "" for name in ("pretext", "title", "text")]
    texts += [f"{field.get('title')}: {field.get('value')}" for field in card.get("fields", [])]
    found = [typed(text, me) for text in texts if text]
    found += _block_texts(card.get("blocks", []), me)
    return found or [typed(card.get("fallback") or "", me)]


def _block_texts(nodes: list[Json], me: Identity) -> Iterator[str]:
    for node in nodes:
        kind, inner = node.get("type"), node.get("elements", [])
        if kind in ("mrkdwn", "plain_text", "markdown"):
            yield typed(node["text"], me)
        elif kind == "raw_text":
            yield node["text"]
        elif kind == "table":
            yield from _table_rows(node.get("rows", []), me)
        elif kind in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
            yield "".join(map(_leaf_text, inner))
        elif kind != "actions":
            title = [node["text"]] if isinstance(node.get("text"), dict) else []
            yield from _block_texts(title + node.get("fields", []) + inner, me)


def _table_rows(rows: list[list[Json | None]], me: Identity) -> Iterator[str]:
    """A table's rows, in aligned columns as a scheduler prints them."""
    texts = [[" ".join(_block_texts([cell or {}], me)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*texts, fillvalue="")]
    return (" ".join(map(str.ljust, row, widths)).rstrip() for row in texts)


def _leaf_text(leaf: Json) -> str:
    if leaf["type"] == "emoji":
        return f":{leaf['name']}:"
    return str(leaf.get("text") or leaf.get("url") or "")


def event_of(body: Json, me: Identity) -> Event | None:
    match found := body["event"]:
        case {"type": "message" | "app_mention"}:
            return posted(found, me)
        case {"type": "reaction_added"}:
            return reacted(found, me)
        case {"type": "app_home_opened", "tab": "home"}:
            return HomeOpened(found["event_ts"], Place(found["channel"]), found["user"])
    return None


def posted(event: Json, me: Identity) -> Posted | None:
    """Read a `message` or an `app_mention` event. A mention in a channel arrives as both."""
    changed = event.get("subtype") == "message_changed"
    message = event["message"] if changed else event
    if message.get("subtype") not in _MESSAGE_SUBTYPES:
        return None
    post = post_of(message, event["channel"], me)
    before = event.get("previous_message") or {}
    # Slack also reports a change when a link gets its preview, or the post gets a reply.
    if post.from_self or (changed and before.get("text") == message.get("text")):
        return None
    mentioned = any(f"<@{me.user}{end}" in (message.get("text") or "") for end in ">|")
    direct = event.get("channel_type") == "im"
    return Posted(post, mentioned, direct, edited=changed or "edited" in message)


def reacted(event: Json, me: Identity) -> Reacted | None:
    item = event["item"]
    if item["type"] != "message" or event["user"] == me.user:
        return None
    emoji = event["reaction"].partition("::skin-tone")[0]
    return Reacted(item["channel"], item["ts"], event["user"], emoji)


def command(body: Json, me: Identity) -> Command:
    text = typed(body.get("text", ""), me)
    place = Place(body["channel_id"])
    return Command(body["trigger_id"], place, body["user_id"], text, body["response_url"])


def shortcut(body: Json, me: Identity) -> Shortcut:
    post = post_of(body["message"], body["channel"]["id"], me)
    return Shortcut(post, body["user"]["id"], _respond_to(body, post.thread))


def pressed(body: Json, _: Identity) -> Pressed:
    container, action = body["container"], body["actions"][0]
    user, name = body["user"]["id"], action["action_id"].partition(".")[0]
    value = action.get("value", "")
    if container.get("type") == "view":
        # The Home tab is in no channel, so `show_home` stores the channel to answer in.
        place = Place(body["view"]["private_metadata"])
        return Pressed(body["trigger_id"], place, None, user, name, value)
    root = container.get("thread_ts") or body.get("message", {}).get("thread_ts")
    post_id = None if container.get("is_ephemeral") else container["message_ts"]
    place = Place(body["channel"]["id"], None if root == post_id else root)
    return Pressed(body["trigger_id"], place, post_id, user, name, value, _respond_to(body, place))


def _respond_to(body: Json, place: Place) -> str:
    """The response URL, with the thread and the user added, since Slack does not keep them."""
    return f"{body['response_url']}#{place.channel}/{place.thread or ''}/{body['user']['id']}"

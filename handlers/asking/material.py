"""What a question is made from: typed text, posts and their files."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Self

from diagnosis.engine import problems
from diagnosis.engine.paste import Refused
from diagnosis.model import Cause, Line, Report
from diagnosis.report.finish import shorten
from diagnosis.report.pictures import ENDINGS, is_picture, picture_source
from handlers.asking.ids import Ids, find_ids, id_in_file_name, is_talk
from handlers.core.context import Context
from handlers.lookups.computing import own_turn
from handlers.lookups.lookup import LARGE, Answer
from handlers.ports.chat import Attachment, ChatError, Post

MOST_FILES = 5
MOST_POSTS = 50

_OTHER_PICTURES = (".gif", ".heic", ".webp")
_PASTE_THE_TEXT = "Paste the text itself, or attach the log file."
_SEND_ITS_END = "Paste the end of it instead: `tail -n 200 FILE`."


@dataclass(frozen=True)
class Material:
    ids: Ids
    lines: tuple[Line, ...] = ()
    # A report for each file that could not be read.
    unread: tuple[Report, ...] = ()
    # The text of the slash command and the ids of the posts, so that they can be read again.
    typed: str = ""
    posts: tuple[str, ...] = ()
    # Who wrote the posts.
    authors: tuple[str, ...] = ()
    # Whether it is only a sentence or two, with no file and no pasted output.
    talk: bool = True
    # What people wrote, without their files.
    text: str = ""
    # Sentences to put before the answer: how the job was chosen, or how it compares.
    remarks: tuple[str, ...] = ()
    # The answer from `lines` alone, if `read_question` made this.
    pasted: Answer | None = None

    @property
    def is_telling(self) -> bool:
        """Whether the text itself shows a cause or a job's record."""
        pasted = self.pasted
        return bool(pasted and (pasted.cause != Cause.UNKNOWN or pasted.report.job))

    @property
    def says_enough(self) -> bool:
        return bool(self.ids.best or not self.talk or self.is_telling)

    def with_remark(self, remark: str | None) -> Self:
        return replace(self, remarks=(*self.remarks, remark)) if remark else self


async def read_question(context: Context, posts: Sequence[Post] = (), typed: str = "") -> Material:
    """Gather the material, and diagnose its text."""
    material = await gather(context, posts, typed)
    pasted = await context.app.lookup.paste(material.lines) if material.lines else None
    return replace(material, pasted=pasted)


async def gather(context: Context, posts: Sequence[Post] = (), typed: str = "") -> Material:
    posts = [post for post in posts if not post.from_self][-MOST_POSTS:]
    texts = [text for text in (typed, *(post.text for post in posts)) if text.strip()]
    files = [attachment for post in posts for attachment in post.attachments]
    ids = _ids(texts, files, list(context.app.clusters))
    lines: list[Line] = []
    unread = [
        _unreadable(file, f"I read only the last {MOST_FILES} files", "Send it by itself.")
        for file in files[:-MOST_FILES]
    ]
    sources: list[tuple[Attachment, str | None]] = [(file, None) for file in files[-MOST_FILES:]]
    if texts and not ids.alone:
        sources.insert(0, (Attachment("", "paste"), "\n".join(texts)))
    for file, text in sources:
        try:
            lines += await _read(context, file, text)
        except Refused as refusal:
            unread.append(_unreadable(file, refusal.why, refusal.remedy))
    return Material(
        ids,
        tuple(lines),
        tuple(unread),
        typed,
        tuple(post.id for post in posts),
        tuple(dict.fromkeys(post.author for post in posts if not post.from_bot)),
        not files and all(map(is_talk, texts)),
        "\n".join(texts),
    )


def _ids(texts: Sequence[str], files: Sequence[Attachment], clusters: Sequence[str]) -> Ids:
    found = [find_ids(text, clusters) for text in texts]
    if len(found) == 1 and not files:
        return found[0]
    named = filter(None, (id_in_file_name(file.name) for file in files))
    # The latest id comes first, because it may correct an earlier one.
    sure = (*(job for ids in reversed(found) for job in ids.sure), *named)
    likely = (job for ids in reversed(found) for job in ids.likely)
    return Ids(sure=tuple(dict.fromkeys(sure)), likely=tuple(dict.fromkeys(likely)))


async def _read(context: Context, file: Attachment, text: str | None) -> tuple[Line, ...]:
    lookup, limit = context.app.lookup, context.app.settings.attachment_bytes
    if text is not None:
        return await lookup.read(text.encode(errors="replace"), file.name)
    read_picture, name = context.app.settings.read_picture, file.name.lower()
    if name.endswith(_OTHER_PICTURES) or (name.endswith(ENDINGS) and not read_picture):
        raise Refused(
            "it is a picture" + (", and I read only PNG and JPEG" if read_picture else ""),
            _PASTE_THE_TEXT,
        )
    if file.size and file.size > limit:
        raise Refused(f"it is larger than {limit // 2**20} MB", _SEND_ITS_END)
    small = file.size is not None and file.size <= LARGE
    async with own_turn("download"), nullcontext() if small else context.app.downloads:
        try:
            data = await context.chat.download(file, limit)
        except ChatError as error:
            raise Refused(str(error).rstrip("."), _SEND_ITS_END) from error
        if not (read_picture and (is_picture(data) or name.endswith(ENDINGS))):
            return await lookup.read(data, _source(file))
        async with context.app.pictures:
            seen = await asyncio.to_thread(read_picture, data)
    return await lookup.read(seen.encode(), picture_source(_source(file)))


def has_picture(post: Post) -> bool:
    return any(f.name.lower().endswith((*ENDINGS, *_OTHER_PICTURES)) for f in post.attachments)


def _source(file: Attachment) -> str:
    # A source with a space in it would be shown as a command.
    return shorten("_".join(file.name.split()), 60) or "file"


def _unreadable(file: Attachment, why: str, remedy: str) -> Report:
    return problems.unreadable(_source(file), why, remedy)

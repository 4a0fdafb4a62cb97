"""From the bytes of a paste or a file to the lines worth diagnosing."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, cast

from diagnosis.case.registry import all_schedulers
from diagnosis.catalogue.index import Catalogue, builtin_catalogue
from diagnosis.logs.event_logs import latest_events
from diagnosis.logs.long_logs import sift
from diagnosis.model import Line
from diagnosis.scripts.pasted import as_typed
from diagnosis.text.clean import clean_lines
from diagnosis.text.patterns import Pattern

MAX_BYTES = 100 * 1024 * 1024
# Up to here every line is kept. A scheduler's tables need all their rows, so they get more.
WHOLE = 256 * 1024
WHOLE_TABLES = 16 * 1024 * 1024
_CHUNK = 1024 * 1024

GZIP = b"\x1f\x8b"
_UTF16 = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
# A run of NULs counts once. Tabs, line ends, backspaces and colours' escapes are text.
_NOT_TEXT = re.compile(rb"\0+|[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_TEXT_PER_HOLE = 24


class Refused(ValueError):
    """The input is not text that can be read. Both arguments are words for the user."""

    def __init__(self, why: str, remedy: str) -> None:
        super().__init__(why, remedy)
        self.why, self.remedy = why, remedy

    def __str__(self) -> str:
        return self.why


def read_paste(
    stream: BinaryIO, source: str, catalogue: Catalogue | None = None
) -> tuple[Line, ...]:
    """UTF-8, or UTF-16 with its byte order mark; plain or gzipped. Raises `Refused`."""
    seekable = stream.seekable()
    if seekable:
        here = stream.tell()
        _check_size(stream.seek(0, io.SEEK_END) - here)
        stream.seek(here)
    if not _start(stream).startswith(GZIP):
        return _read_text(stream, source, catalogue)
    try:
        unpacked = cast(BinaryIO, gzip.GzipFile(fileobj=stream, mode="rb"))
        if seekable:
            # This unpacks no further than the limit, and keeps nothing.
            _check_size(unpacked.seek(MAX_BYTES + 1))
            unpacked.seek(0)
        return _read_text(unpacked, source, catalogue)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        remedy = "Paste the end of it instead: `zcat FILE | tail -n 200`."
        raise Refused("it is a damaged gzip file", remedy) from None


def _start(stream: BinaryIO) -> bytes:
    if isinstance(stream, io.BufferedReader | gzip.GzipFile):
        return stream.peek(2)
    if not stream.seekable():
        return b""
    start = stream.read(2)
    stream.seek(-len(start), io.SEEK_CUR)
    return start


def _read_text(stream: BinaryIO, source: str, catalogue: Catalogue | None) -> tuple[Line, ...]:
    if _start(stream).startswith(_UTF16):
        stream = cast(BinaryIO, codecs.EncodedFile(stream, "utf-8", "utf-16", "replace"))
    data = stream.read(WHOLE + 1)
    _check_text(data)
    whole, head = WHOLE, None
    if len(data) > WHOLE:
        start = data[:4096].decode("utf-8", "replace")
        if (head := _event_head(start)) or _begins_as_table(start):
            whole = WHOLE_TABLES
            data += stream.read(WHOLE_TABLES - WHOLE)
    if len(data) <= whole:
        text = data.decode("utf-8", "replace")
        if head:
            return tuple(latest_events(text, source, head))
        return as_typed(clean_lines(text, source), text)
    chunks = chain([data], _rest(stream, len(data)))
    return tuple(sift(chunks, source, catalogue or builtin_catalogue()))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused("it is larger than 100 MB", "Send its end: `tail -n 5000 FILE`.")


def _check_text(start: bytes) -> None:
    # A few runs of NULs are the holes that NFS leaves in a log which two nodes write.
    head = start.lstrip(b"\0")[:512]
    only_nuls = not head and len(start) <= WHOLE
    odd = len(_NOT_TEXT.findall(head))
    if b"\0" in start[:512] and (only_nuls or odd * _TEXT_PER_HOLE > len(head)):
        raise Refused("it is a binary file, not text", "Send it as plain text, in UTF-8.")


def _begins_as_table(start: str) -> bool:
    probes = (probe for scheduler in all_schedulers() for probe in scheduler.probes)
    return any(probe.marker and probe.marker.search(start) for probe in probes)


def _event_head(start: str) -> Pattern | None:
    heads = (scheduler.event_log for scheduler in all_schedulers())
    return next((head for head in heads if head and head.search(start)), None)


def _rest(stream: BinaryIO, size: int) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        _check_size(size)
        yield chunk

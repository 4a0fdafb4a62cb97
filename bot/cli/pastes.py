"""Explains a file or standard input, with no cluster to ask."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import cast

from diagnosis.case.inquiry import Inquiry
from diagnosis.catalogue.index import Catalogue
from diagnosis.engine import bundle, problems
from diagnosis.engine.paste import MAX_BYTES, Refused, read_paste
from diagnosis.engine.rounds import settled, site_for
from diagnosis.model import Line, Report, Site
from diagnosis.report.pictures import is_picture, picture_source


def explain_file(
    name: str, catalogue: Catalogue | None = None, sites: Sequence[Site] = ()
) -> tuple[Report, Inquiry | None]:
    try:
        inquiry = read_file(name, catalogue, sites)
    except Refused as refusal:
        return unreadable(name, refusal), None
    return settled(inquiry, catalogue), inquiry


def unreadable(name: str, refusal: Refused) -> Report:
    return problems.unreadable(
        "standard input" if name == "-" else name, refusal.why, refusal.remedy
    )


@contextmanager
def opened(name: str) -> Iterator[BufferedReader]:
    """The file, or standard input for "-". Any failure to read it is raised as `Refused`."""
    if name == "-" and sys.stdin.isatty():
        print("Paste the text, then press Enter and Ctrl-D.", file=sys.stderr)
    stdin = nullcontext(cast(BufferedReader, sys.stdin.buffer))
    try:
        with stdin if name == "-" else Path(name).open("rb") as stream:
            yield stream
    except OSError as error:
        raise Refused(str(error.strerror).lower(), "Check the path.") from error
    except bundle.BundleError as error:
        raise Refused(str(error), "Save it again with `--save`.") from error


def read_file(name: str, catalogue: Catalogue | None, sites: Sequence[Site] = ()) -> Inquiry:
    """Raises `Refused`."""
    with opened(name) as stream:
        if bundle.is_bundle(stream.peek(64)):
            if len(saved := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise bundle.BundleError("it is larger than 100 MB")
            return bundle.loads(saved.decode("utf-8-sig", "replace"))
        if is_picture(stream.peek(8)):
            paste = _read_picture(stream, picture_source("picture" if name == "-" else name))
        else:
            paste = read_paste(stream, "paste" if name == "-" else name, catalogue)
    return Inquiry(datetime.now(UTC), site_for(paste, sites, catalogue), paste=paste)


def _read_picture(stream: BufferedReader, source: str) -> tuple[Line, ...]:
    from bot.pictures import read_picture

    return read_paste(BytesIO(read_picture(stream.read(MAX_BYTES)).encode()), source)

"""What a pasted bsub command or its #BSUB lines ask for, where no record says so."""

import re
from collections.abc import Sequence

from diagnosis.model import Line
from diagnosis.text import units
from diagnosis.text.table import Record

_OPTION = re.compile(
    r"""(?<!\S)-(n|R|gpu|q|W|M|m)\s+(?:"([^"]{0,999})"|'([^']{0,999})'|([^\s;]+))"""
)
_RUN_LIMIT = re.compile(r"(?:(\d{1,6}):)?(\d{1,9})")
_ASKED_ABOUT = re.compile(
    r"\b(?:bjobs|bhist|bacct)(?: -[\w-]{1,9}(?: 0)?){0,6} ['\"]?([1-9]\d{1,11})\b"
)
_KEYS = {"n": "tasks", "R": "resreq", "gpu": "gpu_request", "q": "queue", "m": "ask_hosts"}


def read_options(lines: Sequence[Line]) -> Record:
    found = Record()
    for line in lines:
        if asked := _ASKED_ABOUT.search(line.text):
            found.values["jobid"] = asked[1]
        if "#BSUB" not in line.text and "bsub " not in line.text:
            continue
        # After the last directive comes the script, whose commands have options of their own.
        directives = [part.partition(";")[0] for part in line.text.split("#BSUB")[1:]]
        for option in _OPTION.finditer(" ".join(directives) or line.text.partition("bsub")[2]):
            flag, value = option[1], option[2] or option[3] or option[4] or ""
            if flag == "W" and (limit := _RUN_LIMIT.match(value)):
                seconds = int(limit[1] or 0) * units.HOUR + int(limit[2]) * units.MINUTE
                key, value = "runlimit", str(seconds)
            elif not (key := _KEYS.get(flag, "")):
                continue
            if key == "resreq" or key not in found.values:
                shown = line.excerpt(option[0]) if len(line.text) > 100 else line
                found.put(shown, {key: f"{found.get(key) or ''} {value}".strip()})
    return found

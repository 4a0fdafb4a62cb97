"""Finds the job ids in what someone typed, and leaves other numbers alone."""

from collections.abc import Collection
from dataclasses import dataclass

from diagnosis.text.patterns import Pattern
from handlers.lookups.lookup import SWIFT_PREFIX

# Longer text is a log, and the schedulers' parsers find the ids in that.
_LONGEST_SCANNED = 4000
_LONGEST_TALK = 600

_WORD = Pattern(r"[^\s,;=]*\[[\d,:%-]*\][^\s,;=]*|[^\s,;=]+")
_ID = Pattern(
    r"(?:(?P<cluster>[A-Za-z][\w.-]*):)?"
    r"(?P<number>\d{1,12})(?:_?\[[\d,:%-]*\]|[._+]\d+){0,3}(?:\.[A-Za-z][\w.-]*)?(?:@[\w.@-]+)?"
)
_LOG_NAME = Pattern(r"(?:^|/)slurm-(\d+(?:_\d+)?)\.(?:out|err)$")
_GLUED_CUE = Pattern(r"(?i)^job(?:[_-]?id)?[:#]+")
_SWIFT = Pattern(r"(?i)swift(?:: *| +)[`'\"]?([/~][^`'\"\n]*)[`'\"]?")
_COURTESY = Pattern(
    r"(?i:(?:hi|hello|hey|dear|good \w+|thanks?|thx|cheers|best|(?:kind )?regards)\b\D{0,25})"
    r"|(?:[A-Z][a-z]+)?"
)
_WRAPPING = "\"'`*_~()<>{}#?!.:“”‘’"

_CUES = frozenset({"job", "jobs", "jobid", "jobids", "job_id", "job-id", "array"})
_AFTER_CUE = frozenset({"id", "ids", "number", "no", "nr", "array", ""})
_JOINERS = frozenset({"and", "or", "&", ""})
_VERSUS = frozenset({"vs", "versus"})
_BEFORE_AN_ID = frozenset({"is", "did", "was", "has", "does", "about", "check", "explain", "why"})
# "The log of 41007" has an id, and "a size of 41007" does not.
_PARTS_OF_A_JOB = frozenset({"log", "logs", "output", "stderr", "stdout", "status", "state", "end"})
_BEFORE_OTHER_NUMBERS = Pattern(
    r"port|line|pid|process|ticket|issue|pr|room|ext|version|v|code|status|exit|errno|error"
    r"|signal|step|epoch|rank|seed|uid|gid|size|node|project|grant|order|invoice|rt|inc|than"
    r"|python|cuda|gcc|matlab|ansys|intel|since|until|in|of|--?[a-z][\w-]*"
)
_UNITS = Pattern(
    r"[kmgtp]i?b?|%|x|s|h|ms|(?:sec|second|min|minute|hr|hour|day|week|month|year|time|core|cpu"
    r"|gpu|node|task|job|file|slot|thread|rank|step|epoch|sample|line|byte|user|su|gig|image"
    r"|row|run|iteration|atom|dollar|euro)s?|core-hours|processes|people|am|pm"
)


@dataclass(frozen=True)
class Ids:
    # Numbers after a word such as "job", or in a place where only an id can be.
    sure: tuple[str, ...] = ()
    # Numbers in a sentence that may be ids.
    likely: tuple[str, ...] = ()
    versus: str | None = None
    # Whether the text holds nothing else.
    alone: bool = False

    @property
    def best(self) -> tuple[str, ...]:
        return self.sure or self.likely

    @property
    def all(self) -> tuple[str, ...]:
        return *self.sure, *self.likely


def find_ids(text: str, clusters: Collection[str]) -> Ids:
    text = text.replace("\xa0", " ").strip()
    if swift := _SWIFT.fullmatch(text):
        return Ids((SWIFT_PREFIX + swift[1].strip(),), alone=True)
    words = [word for hit in _WORD.finditer(text[:_LONGEST_SCANNED]) for word in _words(hit[0])]
    rest = [word for word in words if word.lower() not in _CUES | _AFTER_CUE | _JOINERS | _VERSUS]
    if rest and len(text) <= _LONGEST_SCANNED and all(map(_ID.fullmatch, rest)):
        sure, likely, alone = rest, list[str](), True
    else:
        sure, likely = _among_words(words, {name.casefold() for name in clusters}, is_talk(text))
        alone = False
    found = {*sure, *likely}
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if word.lower() in _VERSUS and before in found and _ID.fullmatch(after):
            return Ids((before,), versus=after.rpartition(":")[2], alone=alone)
    return Ids(tuple(dict.fromkeys(sure)), tuple(dict.fromkeys(likely)), alone=alone)


def is_talk(text: str) -> bool:
    """Whether it is a sentence or two that a person wrote, and not program output."""
    if len(text) > _LONGEST_TALK:
        return False
    return sum(not _COURTESY.fullmatch(line.strip()) for line in text.splitlines()) <= 2


def id_in_file_name(name: str) -> str | None:
    named = _LOG_NAME.search(name.removesuffix(".gz"))
    return named[1] if named else None


def _words(raw: str) -> list[str]:
    word = raw.strip(_WRAPPING).removesuffix("'s").removesuffix("’s")
    if cue := _GLUED_CUE.match(word):
        return ["job", word[cue.end() :].strip(_WRAPPING)]
    if named := id_in_file_name(word):
        return ["job", named]
    return [word]


def _among_words(
    words: list[str], clusters: set[str], sentence: bool
) -> tuple[list[str], list[str]]:
    sure: list[str] = []
    likely: list[str] = []
    cued, lower = False, ["", *(word.lower() for word in words), ""]
    for at, word in enumerate(words):
        before, here, after = lower[at : at + 3]
        shape = _ID.fullmatch(word)
        if not shape:
            cued = here in _CUES or (cued and here in _AFTER_CUE | _JOINERS)
        elif shape["cluster"]:
            sure += [word] if shape["cluster"].casefold() in clusters else []
        elif _UNITS.fullmatch(after) and not (cued and len(shape["number"]) > 4):
            cued = False
        elif cued:
            sure.append(word)
        elif sentence and _could_be_an_id(shape["number"], before, lower[max(at - 1, 0)]):
            (likely if at else sure).append(word)
    return sure, likely


def _could_be_an_id(number: str, before: str, before_that: str) -> bool:
    if before == "of" and before_that in _PARTS_OF_A_JOB:
        return True
    a_year = len(number) == 4 and number.startswith(("19", "20"))
    if len(number) < 4 or a_year:
        return before in _BEFORE_AN_ID
    return not number.startswith("0") and not _BEFORE_OTHER_NUMBERS.fullmatch(before)

"""A first version of a signature, from a question that got no answer or a wrong one."""

import json
import re
from collections.abc import Sequence

from diagnosis.case.inquiry import Inquiry
from diagnosis.catalogue.index import Catalogue
from diagnosis.engine.rounds import diagnose
from diagnosis.model import Line
from diagnosis.rules.unknown import suspicious
from diagnosis.text.clean import clean_lines
from diagnosis.text.prefixes import message
from diagnosis.text.redact import redact

# What a person must replace before `whyjob rules check` accepts a draft.
BLANK = "…"
BLANK_SUMMARY = f"{{Job}} failed because {BLANK}"

_LONGEST = 300
_SPECIAL = re.compile(r"([\\.^$*+?()\[\]{}|])")


class NothingToDraft(ValueError):
    """The question holds no text that a signature could match."""


def draft_rule(inquiry: Inquiry, catalogue: Catalogue | None = None) -> str:
    """A signature in TOML whose pattern matches its example. A person must fill in the "…"."""
    finding = diagnose(inquiry, catalogue).result.findings[0]
    lines = _scanned(inquiry)
    quoted = {line.place for line in finding.evidence}
    candidates = [
        *reversed(suspicious(lines)),
        *(line for line in lines if line.place in quoted),
        *reversed(lines),
    ]
    texts = (
        redact(message(line.text)).partition("[redacted]")[0].strip(" …") for line in candidates
    )
    examples = list(dict.fromkeys(t[:_LONGEST] for t in texts if any(map(_is_fixed, t.split()))))
    if not examples:
        raise NothingToDraft("it holds no paste and no log, so there is no line to match")
    words = examples[0].split()
    name = "_".join(re.findall(r"[a-z]+", " ".join(filter(_is_fixed, words)).lower())[:4])
    others = "".join(f"#   {_toml(text)}\n" for text in examples[1:3])
    return (
        f"# The answer was {finding.cause}, by the rule {finding.rule}.\n"
        + (f"# Other lines to consider:\n{others}" if others else "")
        + "[[signature]]\n"
        f'id = "site.{name or "draft"}"\n'
        'cause = "app.exception"  # choose the cause\n'
        'confidence = "medium"\n'
        f"pattern = {_toml(_pattern(words))}\n"
        f'summary = "{BLANK_SUMMARY}"  # say why, in one sentence\n'
        f'fixes = [{{ text = "{BLANK}" }}]  # say what to do\n'
        f"example = {_toml(examples[0])}\n"
        f'near_miss = "{BLANK}"  # a similar line that must not match\n'
    )


def _scanned(inquiry: Inquiry) -> list[Line]:
    logs = [capture for key, capture in inquiry.captures.items() if key.startswith("log ")]
    return [*inquiry.paste, *(line for log in logs for line in clean_lines(log.text, log.source))]


def _is_fixed(word: str) -> bool:
    """Whether a word is the same for every job. Numbers, paths and quoted names are not."""
    varies = any(mark.isdigit() or mark in "/\\@=" for mark in word) or word[0] in "'\"`<"
    return not varies and any(map(str.isalpha, word))


def _pattern(words: Sequence[str]) -> str:
    fixed = [at for at, word in enumerate(words) if _is_fixed(word)]
    kept = words[fixed[0] : fixed[:12][-1] + 1]
    return " ".join(_SPECIAL.sub(r"\\\1", word) if _is_fixed(word) else r"\S+" for word in kept)


def _toml(text: str) -> str:
    literal = "'''" not in text and text.isprintable()
    return f"'''{text}'''" if literal else json.dumps(text, ensure_ascii=False)

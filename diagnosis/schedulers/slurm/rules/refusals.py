"""Why sbatch, srun or salloc refused a job, where that takes more than one message to tell.

Their last line is often generic. The real reason stands above it: a limit's name, or whatever the
site's job_submit filter printed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Basis, Candidate, Cause, Job, Line
from diagnosis.rules import refusals
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.slurm.parsers.reasons import limit_named
from diagnosis.schedulers.slurm.rules import limits
from diagnosis.text.clients import usual_name
from diagnosis.text.patterns import Pattern

_SPEAKER = Pattern(r"\b(sbatch|srun|salloc): (?i:error):\s*")
_LAST_LINE = Pattern(
    r"(?i)Batch job submission failed|Unable to allocate resources|Job submit/allocate failed"
    r"|allocation failure: |cli_filter plugin terminated"
)
# Slurm's own asides, which no filter wrote.
_ASIDE = Pattern(
    r"^(?:spank|Try \"|plugin_|\w+_\w+: |\w+/\w+: |Couldn't (?:load|find)|cannot (?:create|find))"
)
_DEMAND = Pattern(r"(?i)\b(?:must|please|required|mandatory|not (?:allowed|permitted))\b")
_FRAME = Pattern(r"^(?:[\s=*#>|!]|-+(?:[\s>]|$))+|[\s=*#>|!-]+$")


def refused(case: Case, job: Job) -> Iterator[Candidate]:
    said = [(line, text) for line in case.paste if "rror" in line.text for text in _messages(line)]
    if not said:
        return
    last = [line for line, text in said if _LAST_LINE.search(text)][:1]
    for line, text in said:
        if name := limit_named(text):
            yield replace(limits.by_name(name, job.label, refused=True), evidence=(line, *last))
            return
    found_in = scan(case, job, [line for line, _ in said])
    known = [f for f in found_in if case.speaker(f.rule) == "slurm"]
    specific = [f for f in known if f.basis <= Basis.FATAL]
    # In a flattened paste one line holds several messages, of which only some may be Slurm's own.
    alone = len(last) != 1 or len(_messages(last[0])) == 1 or bool(specific)
    understood = {x.number for finding in known for x in finding.evidence if alone or x != last[0]}
    from_site = [
        (line, text)
        for line, text in said
        if (line.number not in understood or _demands(case, job, line, text))
        and not _LAST_LINE.search(text)
        and _is_sites(line, text, last)
    ]
    if from_site:
        found = _site_rule(from_site, last)
        # A filter may return any error code, and Slurm then prints that code's usual message.
        demands = any(_demands(case, job, *message) for message in from_site)
        if specific and found.cause is Cause.REQUEST_SITE_RULE and not demands:
            found = specific[0].adding(evidence=found.evidence[:4])
        yield found
    elif not specific:
        requests = (f for f in known[:1] if f.cause.startswith("request."))
        yield from (replace(f, basis=Basis.VERDICT) for f in requests)


def _messages(line: Line) -> list[str]:
    """A flattened paste has several on one line. A filter's frames of stars are left out."""
    # A program that reports what sbatch said may print its line breaks as "\n".
    parts = _SPEAKER.split(usual_name(line.text).replace("\\n", " "))[2::2]
    texts = (_FRAME.sub("", part) for part in parts)
    return [text for text in texts if any(map(str.isalpha, text))]


def _demands(case: Case, job: Job, line: Line, text: str) -> bool:
    """Whether this asks something of the user, in words that are not Slurm's."""
    alone = replace(line, text=f"sbatch: error: {text}")
    if not _DEMAND.search(text):
        return False
    return all(found.basis > Basis.FATAL for found in scan(case, job, [alone]))


def _is_sites(line: Line, text: str, last: Sequence[Line]) -> bool:
    """srun's errors also come from running steps, so they count only beside a refusal."""
    if _ASIDE.match(text):
        return False
    if last:
        return abs(last[0].number - line.number) <= 30
    return "sbatch: " in usual_name(line.text)


def _site_rule(said: Sequence[tuple[Line, str]], last: Sequence[Line]) -> Candidate:
    messages = [text for _, text in said]
    _, telling = refusals.first_topic(messages) or (None, "")
    lines = sorted((line for line, _ in said), key=lambda line: telling not in line.text)
    return refusals.refused("slurm.site_filter", messages, (*lines[:5], *last), bool(last))

"""Finds the catalogue's signatures in lines of text, and words what they mean for a job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.index import Catalogue
from diagnosis.catalogue.rulefile import RuleError
from diagnosis.catalogue.signature import Signature
from diagnosis.catalogue.template import Values
from diagnosis.judge.overlap import winners
from diagnosis.judge.timeline import in_time
from diagnosis.logs.matching import Hit, all_hits
from diagnosis.logs.mentions import credible
from diagnosis.logs.submissions import unaccepted
from diagnosis.logs.suspects import FAILING, STATED
from diagnosis.model import Basis, Candidate, Cause, Doubt, Job, Line, State, Support
from diagnosis.model.capture import CUT
from diagnosis.rules import endings, refusals
from diagnosis.rules.error_details import with_details
from diagnosis.rules.fixes import fixes
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.redact import redact

MOST_QUOTES = 3
LONGEST_QUOTE = 360

# Open MPI and UCX write "[node:pid]", NCCL "node:pid:tid".
_HOST = Pattern(r"^(?:\[[\d.]+\] )?\[?([A-Za-z][\w.-]*):\d+(?:\]|:\d+| +:\d)")
_OF_SUBMITTING = Pattern(
    r"(?i)\b(?:sbatch|[bq]sub|submi\w+|project|account|partition|queue|qos|wall.?time|time limit)\b"
)
_ONLY_A_WARNING = Doubt("The log gives this only as a warning, so the job may have survived it.")


def scan(case: Case, job: Job, lines: Sequence[Line]) -> list[Candidate]:
    """A finding for each signature that is evidence in these lines, in the order of the lines."""
    return [found for found in read_log(case, job, lines) if not found.set_aside]


def read_log(case: Case, job: Job, lines: Sequence[Line]) -> list[Candidate]:
    """Like `scan`, but with the findings that are set aside too."""
    alike: dict[object, list[Hit]] = {}
    for hit in in_time(case.once(recognised, tuple(lines)), lines, job):
        # A log says "running" only of the time when it was written.
        if hit.signature.cause.startswith("ok.") and job.state is not State.UNKNOWN:
            continue
        ending = (hit.groups.get("code"), hit.groups.get("signal")) if hit.signature.by_exit else ()
        alike.setdefault((hit.signature.id, hit.basis, ending, hit.set_aside), []).append(hit)
    # Of several signatures for one cause, one that is not broad gives the wording.
    places: dict[object, int] = {}
    for at, (hit, *_) in enumerate(alike.values()):
        places.setdefault((hit.signature.cause, hit.basis, hit.set_aside), at)

    def place(hits: Sequence[Hit]) -> tuple[int, bool]:
        hit = hits[0]
        return places[hit.signature.cause, hit.basis, hit.set_aside], hit.signature.broad

    found: list[Candidate] = []
    beaten: list[Candidate] = []
    for hits in sorted(alike.values(), key=place):
        hit = min(hits, key=lambda hit: hit.support.weakness)
        with case.guard(f"the signature {hit.signature.id}"):
            if hit.set_aside:
                found.append(_loser(job, hit, hit.signature, hit.set_aside))
            elif finding := _finding(case, job, hit, hits):
                finding = with_details(finding, hit, lines, job.label)
                if hit.signature.by_topic:
                    finding = _by_topic(finding, lines, hits[0])
                found.append(finding)
                why = f"{hit.signature.id} matches the same message more exactly"
                beaten += (_loser(job, hit, other, why) for other in hit.beaten)
    if all(c.set_aside or c.support is Support.HINT for c in found):
        found += _refusal(case, job, lines)
    return found + beaten


def _refusal(case: Case, job: Job, lines: Sequence[Line]) -> list[Candidate]:
    """A site's wrapper of the submit command refuses in its own words, and may not sign them."""
    answer = [] if case.live or job.state is not State.UNKNOWN else unaccepted(lines)
    messages = tuple(line.text for line in answer)
    text = " ".join(messages)
    complains = any(words.search(text) for words in (FAILING, STATED))
    if not (refusals.first_topic(messages) or (complains and _OF_SUBMITTING.search(text))):
        return []
    refused = refusals.refused(
        "log.refusal", messages, (quote(x, "") for x in answer[:MOST_QUOTES])
    )
    return [replace(refused, support=Support.KEYWORD, basis=Basis.GENERIC)]


def recognised(case: Case, lines: tuple[Line, ...]) -> list[Hit]:
    """The messages that the catalogue knows, harmless ones too. For `case.once`."""
    return winners(credible(all_hits(case.catalogue, lines, case.guard), lines))


def scheduler_of(catalogue: Catalogue, lines: Sequence[Line]) -> str | None:
    """The name of the scheduler whose own messages stand in these lines."""
    try:
        found = all_hits(catalogue, lines, wanted=lambda entry: entry.scheduler is not None)
        hits = winners(credible(found, lines))
    except RuleError:
        return None
    signatures = {hit.signature.id: hit.signature.scheduler for hit in hits}
    counts = Counter(filter(None, signatures.values()))
    return counts.most_common(1)[0][0] if counts else None


def quote(line: Line, part: str) -> Line:
    """The line, cut to what stands around `part` if it is too long to show."""
    if len(line.text) <= LONGEST_QUOTE:
        return line
    # Secrets go first: a cut could take away the name by which one is recognised.
    text = redact(line.text)
    found = next((at for size in (60, 20, 8) if (at := text.find(part[:size])) >= 0), 0)
    start = max(0, found - 60)
    if start:
        start = text.find(" ", start, found) + 1 or start
    end = start + LONGEST_QUOTE
    return replace(line, text=CUT * bool(start) + text[start:end] + CUT * (end < len(text)))


def _loser(job: Job, hit: Hit, signature: Signature, why: str) -> Candidate:
    """A candidate that lost. It gets no fixes, since making them could run commands."""
    summary = f"{job.label} {signature.cause.says}."
    evidence = (quote(hit.line, hit.matched),)
    return Candidate(
        signature.cause,
        signature.id,
        summary,
        hit.support,
        hit.basis,
        None,
        evidence,
        set_aside=why,
    )


def _finding(case: Case, job: Job, hit: Hit, hits: Sequence[Hit]) -> Candidate | None:
    signature, groups = hit.signature, dict(hit.groups)
    if "host" not in groups and (host := _HOST.match(hit.line.text.strip())):
        groups["host"] = host[1]
    # Some schedulers record a whole command line as the script.
    if job.script and len(job.script.split()) == 1:
        groups.setdefault("script", job.script)
    ids = tuple(dict.fromkeys(other.groups["job"] for other in hits if "job" in other.groups))
    if job.id is None and len(ids) == 1:
        job = replace(job, id=ids[0])
    values = Values(job.label, job.id, groups, signature.units, job.workdir)
    finding = Candidate(
        signature.cause,
        signature.id,
        values.if_known(signature.summary) or f"{job.label} {signature.cause.says}.",
        hit.support,
        hit.basis,
        detail=values.if_known(signature.detail),
        evidence=_evidence(hit, hits),
        fixes=fixes(case, job, signature.fixes, values),
        links=signature.links,
        doubts=tuple(
            Doubt(values.if_known(d.text) or "", d.rival, values.if_known(d.command, command=True))
            for d in signature.doubts
        ),
        jobs=ids,
        last_words=any(other.last_words for other in hits),
        by_design=signature.by_design,
        teardown=signature.teardown or hit.line.text.rstrip().endswith("Terminated"),
        culprit=_culprit(job, values, signature.culprit),
    )
    only_warned = hit.basis is Basis.WARNING and signature.basis is not Basis.WARNING
    doubts = _ONLY_A_WARNING if only_warned else None, hits[-1].doubt
    finding = finding.adding(doubts=filter(None, doubts))
    return _by_exit(case, job, finding, hit) if signature.by_exit else finding


def _culprit(job: Job, values: Values, template: str | None) -> str | None:
    only_host = job.only_host if template == "{host}" else None
    return values.if_known(template) or only_host


def _evidence(hit: Hit, hits: Sequence[Hit]) -> tuple[Line, ...]:
    """The deciding line first. The same message from many ranks is quoted once."""
    distinct: dict[str, Line] = {}
    for other in (hit, *hits):
        words = "".join(filter(str.isalpha, other.matched + other.after))
        if words not in distinct and len(distinct) < MOST_QUOTES:
            distinct[words] = quote(other.line, other.matched)
    first, *others = distinct.values()
    return first, *(quote(line, "") for line in hit.context), *others


def _by_topic(finding: Candidate, lines: Sequence[Line], hit: Hit) -> Candidate:
    """A site's refusal: what its own message is about decides the cause."""
    message = refusals.message_around(lines, hit.first)
    finding = finding.adding(
        evidence=(quote(x, "") for x in message if x.number != hit.line.number)
    )
    by_topic = refusals.refused(finding.rule, (line.text for line in message), finding.evidence)
    if by_topic.cause is refusals.SITE_RULE:
        return finding
    return replace(by_topic, basis=finding.basis, links=finding.links)


def _by_exit(case: Case, job: Job, finding: Candidate, hit: Hit) -> Candidate | None:
    """The groups `code` and `signal` decide. The signature's own words are for a plain code."""
    code, name = units.parse_int(hit.groups.get("code")), hit.groups.get("signal", "")
    signal = units.parse_int(name) or endings.signal_number(name)
    if code and -32 < code < 0 and code != -1:
        signal, code = -code, 0
    meaning = endings.explained(case, job, code, signal)
    if meaning is None or meaning.cause == Cause.APP_EXIT_CODE:
        return meaning and finding
    return replace(
        meaning,
        basis=max(finding.basis, meaning.basis),
        evidence=finding.evidence,
        jobs=finding.jobs,
    )

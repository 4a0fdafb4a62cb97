"""Recognises the program that wrote a log, and finds its advice for a finding."""

from collections.abc import Sequence

from diagnosis.catalogue.index import Catalogue
from diagnosis.catalogue.keys import reduced
from diagnosis.catalogue.signature import Program, Wording
from diagnosis.model import Candidate, Cause, Line

# A crash that is known only by its exit code gets the advice for the message of that signal.
SAME_SIGNAL = {
    "exit.sigsegv": "signal.segfault",
    "exit.sigbus": "signal.bus",
    "exit.sigabrt": "signal.abort",
    "exit.sigfpe": "signal.arithmetic",
}


def advice_for(catalogue: Catalogue, finding: Candidate, lines: Sequence[Line]) -> list[Wording]:
    words = reduced("".join(line.text for line in lines).encode(errors="replace"))
    near = finding.evidence[0] if finding.evidence else None
    rule = SAME_SIGNAL.get(finding.rule, finding.rule)
    for cause in (finding.cause, *_like_a_memory_kill(finding)):
        if program := writer(catalogue.programs_for(rule, cause, words), lines, near):
            # A program's own signature for a lack of memory has that advice already.
            repeats = cause is not finding.cause and rule.startswith(f"{program.id}.")
            return [] if repeats else program.advice_for(rule, cause)
    return []


def _like_a_memory_kill(finding: Candidate) -> list[Cause]:
    """What saves memory also helps after a failed allocation, or a kill with no stated reason."""
    unexplained = finding.cause is Cause.KILLED_SIGNAL and "memory ran out" in finding.summary
    return [Cause.KILLED_MEMORY] if unexplained or finding.cause is Cause.APP_MEMORY else []


def writer(programs: Sequence[Program], lines: Sequence[Line], near: Line | None) -> Program | None:
    """The program in these lines that no other is built on; of several, the one nearest `near`."""
    if not programs:
        return None
    text = "\n".join(line.text for line in lines)
    at = next((at for at, x in enumerate(lines) if x.place == (near and near.place)), len(lines))
    cut = sum(len(line.text) + 1 for line in lines[: at + 1])
    shown = {}
    for program in programs:
        starts = [match.start() for pattern in program.patterns for match in pattern.finditer(text)]
        if starts:
            # A program announces itself before it fails, so a later mark is the next program's.
            shown[program] = min((start >= cut, abs(cut - start)) for start in starts)
    libraries = {name for program in shown for name in program.uses}
    return min(
        shown, key=lambda p: (not p.from_site, p.id in libraries, shown[p], p.id), default=None
    )

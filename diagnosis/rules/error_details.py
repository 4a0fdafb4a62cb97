"""Adds to a finding what the log says around its error, and a fix that fits the message."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from diagnosis.catalogue.hints import Hint, fix_for, hints, program_hints
from diagnosis.logs.banners import bare, continuation, message_under
from diagnosis.logs.frames import Frame, installed_program, is_frame, own_frame
from diagnosis.logs.matching import Hit
from diagnosis.model import Candidate, Cause, Fix, Line
from diagnosis.text import shell
from diagnosis.text.patterns import Pattern
from diagnosis.text.prefixes import message

_IN_THE_CODE = (Cause.APP_EXCEPTION, Cause.APP_CRASH, Cause.FILE_MISSING, Cause.FILE_PERMISSION)
_NEEDS_A_FILE = (Cause.FILE_MISSING, Cause.ENV_CONDA)
_NODE_LOCAL = ("/tmp/", "/var/tmp/", "/dev/shm/")
_WRITES = Pattern(
    r"""\b(?:open|File|Dataset)\(.*['"][wax][bt+]{0,2}['"]"""
    r"|\.(?:save(?:fig|txt|z|z_compressed)?|to_(?:csv|json|netcdf|parquet|pickle))\("
)
# Errors that a program runs into, and does not raise on purpose.
_UNPLANNED = Pattern(r"\b(?:Key|Index|ZeroDivision|UnboundLocal)Error|'NoneType'|values to unpack")
_BAD_ACCESS = Pattern(r"(?i)segmentation|SIGSEGV")
_LONGEST_CODE = 160
_AT_THE_CRASH = Fix(
    "Check the array indices, sizes and pointers on that line, and the input that sets them."
)


def with_details(finding: Candidate, hit: Hit, lines: Sequence[Line], label: str) -> Candidate:
    if hit.signature.from_site or hit.signature.scheduler:
        return finding
    said = [hit.line, *hit.context]
    unknown_kind = hit.signature.broad and finding.cause is Cause.APP_EXCEPTION
    if hit.signature.broad and (below := message_under(lines, hit.first)):
        text = " ".join(map(bare, below))
        summary = f"{label} stopped on an error that its program reported: {text}"
        finding = replace(finding, summary=summary, evidence=(*below, *finding.evidence))
        said += below
    elif unknown_kind and finding.summary.endswith(":") and (rest := continuation(lines, hit.last)):
        summary = f"{finding.summary} {bare(rest)[:_LONGEST_CODE]}"
        finding = replace(finding, summary=summary, evidence=(*finding.evidence, rest))
        said.append(rest)
    if finding.cause in _NEEDS_A_FILE and (why := _why_missing(hit.groups.get("path") or "")):
        finding = finding.adding(why)
    frame = own_frame(lines, hit.first) if finding.cause in _IN_THE_CODE else None
    if frame:
        finding = _with_frame(finding, hit, frame)
        said += filter(None, [frame.code])
    if not unknown_kind:
        return finding
    if not frame and (program := installed_program(lines, hit.first)):
        return _in_installed(finding, said, program)
    return with_hint(finding, said, one_program=not hit.signature.any_program)


def _in_installed(finding: Candidate, said: Sequence[Line], program: str) -> Candidate:
    """Its user cannot be sent to a line of code, so the fixes are about what it was given."""
    summary = finding.summary.replace("an error in its Python code", f"an error in {program}")
    release = Fix(
        f"If the input is right, install the newest {program} in a fresh environment, with the "
        "database version that goes with it, and look for this message in its issue tracker."
    )
    if _UNPLANNED.search(said[0].text):
        text = (
            f"{program} met data that it does not expect. Check that each input is in the format "
            "that it asks for and is not empty, that names agree between the files, and that no "
            "earlier step in its log failed."
        )
        general = replace(finding, summary=summary, fixes=(Fix(text), release))
        return with_hint(general, said, among=program_hints())
    text = f"This is {program}'s own message. Change the input or option that it names."
    hinted = with_hint(replace(finding, summary=summary, fixes=(Fix(text),)), said)
    return replace(hinted, fixes=(*hinted.fixes, release))


def _why_missing(path: str) -> str | None:
    """Why a file that its owner can see may be missing for the job."""
    if path.startswith(_NODE_LOCAL):
        return "Each node has its own folder for temporary files, which the others cannot see."
    # A bare word may be a command, and a colon marks a URL or a Windows drive.
    if {"/", "."} & set(path) and not path.startswith(("/", "~", "$")) and ":" not in path:
        return "A relative path counts from the directory that the job runs in."
    return None


def _with_frame(finding: Candidate, hit: Hit, frame: Frame) -> Candidate:
    if frame.line.number == hit.line.number and frame.place in finding.summary:
        return finding
    whose = "your" if frame.in_script else "the program's"
    start = f"Start at {frame.place}: the last place in {whose} own code."
    # A detail that is worded from this same frame would only repeat it.
    rest = None if frame.line in hit.context else finding.detail
    first, *others = (x for x in finding.evidence if x not in hit.context or not is_frame(x))
    shown = [frame.line] if frame.line.number != first.number else []
    if frame.code and len(frame.code.text) <= _LONGEST_CODE:
        shown.append(frame.code)
    fixes = finding.fixes
    if _BAD_ACCESS.search(hit.text) and not frame.in_script:
        fixes = (_AT_THE_CRASH, *fixes)
    folder = posixpath.dirname(hit.groups.get("path") or "")
    writes = frame.code and _WRITES.search(frame.code.text)
    if finding.cause is Cause.FILE_MISSING and folder and writes:
        text = "That line writes the file, but its folder is missing. Make it in the job script."
        fixes = (Fix(text, shell.command("mkdir", "-p", shell.path(folder))),)
    evidence = tuple(dict.fromkeys((first, *shown, *others)))
    return replace(finding, detail=f"{start} {rest or ''}".strip(), evidence=evidence, fixes=fixes)


def with_hint(
    finding: Candidate, said: Sequence[Line], one_program: bool = False, among: Sequence[Hint] = ()
) -> Candidate:
    """Replaces the fixes, if a hint knows the mistake that these lines describe.

    Fixes that were written for `one_program` are replaced only by a hint for one program.
    """
    text = "\n".join(message(line.text[:600]) for line in said if not is_frame(line))
    if not (fix := fix_for(text, among or hints())):
        return finding
    kept = finding.fixes if one_program and not fix_for(text, program_hints()) else ()
    return replace(finding, fixes=(*kept, fix))

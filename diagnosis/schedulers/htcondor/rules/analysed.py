"""Reads HTCondor's own analysis: a pasted one, or the fall-back where ours cannot decide."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.case.syntax import quoted_id
from diagnosis.model import Bar, Basis, Candidate, Cause, Fix, Job, Support
from diagnosis.model.finding import sentences
from diagnosis.rules.rows import from_state
from diagnosis.schedulers.htcondor.parsers.analysis import Analysis, Condition
from diagnosis.schedulers.htcondor.rules import negotiator
from diagnosis.schedulers.htcondor.rules.remedies import readable
from diagnosis.schedulers.htcondor.rules.requirements import subject_of
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_SIZES = "gpus", "memory", "cpus", "disk"
_IN_USE = "own", "others", "outranked", "unpreemptable", "drained"


def explain(case: Case, job: Job, analyses: Sequence[Analysis]) -> Candidate | None:
    analysis = _merged(analyses)
    if analysis.counts.get("total") == 0:
        return from_state(case, job, "no machines", analysis.lines["total"])
    if "job_limit" in analysis.notes:
        jobs = units.count(int(analysis.notes["job_limit"]), "job")
        return from_state(case, job, "job limit", *analysis.cite("job_limit"), jobs=jobs)
    if "cooling" in analysis.notes:
        return from_state(case, job, "cooling", *analysis.cite("cooling"))
    if analysis.count(*_IN_USE, "available", "unknown"):
        return _matches(case, job, analysis)
    if found := _one_slot(case, job, analysis):
        return found
    if count := analysis.count("offline"):
        return from_state(case, job, "offline", *analysis.cite("offline"), count=f"{count:,}")
    found = _rejected(case, job, analysis) or _unwanted(case, job, analysis)
    return found or last_refusal(case, job, analysis) or _new(case, job, analysis)


def last_refusal(case: Case, job: Job, analysis: Analysis) -> Candidate | None:
    reason = analysis.notes.get("reason")
    return negotiator.refusal(case, job, reason, analysis.lines["reason"]) if reason else None


def _merged(analyses: Sequence[Analysis]) -> Analysis:
    whole = Analysis()
    for part in analyses:
        for name in "counts", "notes", "attributes", "lines":
            getattr(whole, name).update(getattr(part, name))
        whole.conditions += part.conditions
    return whole


def _matches(case: Case, job: Job, analysis: Analysis) -> Candidate:
    """Some machines accept the job, so those that reject it do not matter."""
    names = (*_IN_USE, "available", "unknown")
    matching, evidence = units.count(analysis.count(*names), "machine"), analysis.cite(*names)
    aside = f"{matching} can run it, so those that reject it do not matter."
    if refusal := last_refusal(case, job, analysis):
        return refusal.adding(aside, evidence)
    if not analysis.count(*_IN_USE) and (new := _new(case, job, analysis)):
        return new.adding(evidence=evidence)
    # One machine that is seen to be busy says nothing of five hundred that are not.
    key = "in use" if analysis.count(*_IN_USE) > analysis.count("available") else "not given"
    cause = Cause.QUEUE_RESOURCES
    doing = "full of other jobs" if analysis.count("drained") else "running your other jobs"
    if analysis.count("others", "outranked", "unpreemptable"):
        cause, doing = Cause.QUEUE_PRIORITY, "running other users' jobs, which it may not preempt"
    empty = _unmet([c for c in analysis.conditions if not c.reverse])
    if empty and (subject := subject_of(empty[0].text)) in _SIZES[:3]:
        cause, evidence = Cause(f"queue.{subject}"), (empty[0].line, *evidence)
    evidence += analysis.cite("reason")
    found = from_state(case, job, key, *evidence, matching=matching, doing=doing)
    return replace(found, cause=cause, bars=_bars(analysis))


def _new(case: Case, job: Job, analysis: Analysis) -> Candidate | None:
    said = analysis.cite("unconsidered")
    return from_state(case, job, "unconsidered", *said) if said else None


def _one_slot(case: Case, job: Job, analysis: Analysis) -> Candidate | None:
    """The output of `-reverse`."""
    failed = [c for c in analysis.conditions if c.reverse and not c.matched]
    if analysis.count("accepted") or not (failed or analysis.counts.get("accepted") == 0):
        return None
    # It is part of every old slot's requirements, and true of every job but a checkpointed one.
    failed = [c for c in failed if "checkpoint" not in c.text.lower()] or failed
    clause = failed[0].text if failed else "its START expression"
    clause = analysis.attributes.get(clause.lower(), clause)
    shown = [name for name in analysis.attributes if name in clause.lower()]
    values = [analysis.lines[name].text.strip().removeprefix("TARGET.") for name in shown]
    subject = subject_of(clause) if failed else None
    evidence = (*(c.line for c in failed[:2]), *analysis.cite("start", *shown))
    accepted = [analysis.lines["accepted"]] if "accepted" in analysis.lines else []
    gaps = {"clause": readable(clause), "values": units.listing(values, 3)[:120]}
    found = from_state(case, job, "rejected by one", *evidence, *accepted, **gaps)
    if subject in _SIZES and "my." in clause.lower():
        return replace(found, cause=Cause(f"request.{subject}"), support=Support.ASSUMPTION)
    return found if failed else replace(found, support=Support.ASSUMPTION)


def _rejected(case: Case, job: Job, analysis: Analysis) -> Candidate | None:
    count, total = analysis.count("rejecting"), analysis.counts.get("total")
    if not count and "no_taker" not in analysis.notes:
        return None
    if not count and any(not condition.matched for condition in analysis.conditions):
        return None
    who = f"all {count:,} machines" if count > 1 else "the machine" if count else "the machines"
    reject = "rejects it by its" if count == 1 else "reject it by their"
    gaps = {"who": who, "total": f"{total:,}" if total else "", "reject": reject}
    evidence = analysis.cite("rejecting", "unwanted", "matched", "no_taker", "imagesize")
    found = replace(from_state(case, job, "rejected", *evidence, **gaps), bars=_bars(analysis))
    if "matched" not in analysis.notes:
        return found
    sizes = f"condor_q {quoted_id(job)} -af:lng ImageSize MemoryUsage DiskUsage"
    return found.adding(fixes=[Fix("Compare what it has grown to.", sizes)]).leading_with(
        "It matched before, so something has changed since: most often its ImageSize or memory"
        " use grew as it ran, past what the machines allow."
    )


def _unwanted(case: Case, job: Job, analysis: Analysis) -> Candidate | None:
    conditions = [c for c in analysis.conditions if not c.reverse]
    # "[0] && [1]" only joins other steps.
    plain = [c for c in conditions if not c.text.startswith("[")]
    empty = _unmet(conditions)
    evidence = analysis.cite("unwanted", "no_match")
    if empty:
        return _no_such_machine(
            job, analysis, min(empty, key=lambda c: "FileSystemDomain" in c.text)
        )
    if not evidence and not any(not c.matched for c in conditions):
        return None
    scarce = sorted(plain, key=lambda c: c.matched)[:2]
    gaps = dict(zip(("first", "second"), (readable(c.text)[:80] for c in scarce), strict=False))
    evidence += tuple(c.line for c in (*scarce, *(c for c in conditions if not c.matched)))
    found = from_state(case, job, "not all at once", *evidence, **gaps)
    subject = subject_of(scarce[0].text) if scarce else None
    return replace(found, cause=Cause(f"request.{subject}")) if subject in _SIZES else found


def _unmet(conditions: Sequence[Condition]) -> list[Condition]:
    """Those that no machine meets, unless they are one side of an "or" that some machine does."""
    excused = ""
    for condition in reversed(conditions):
        if condition.text.startswith("[") and (condition.matched or condition.step in excused):
            excused += condition.text
    transfers = any("HasFileTransfer" in c.text and c.matched for c in conditions)
    return [
        c
        for c in conditions
        if not (c.matched or c.text.startswith("[") or (c.step and c.step in excused))
        if not (transfers and "FileSystemDomain" in c.text)
    ]


def _no_such_machine(job: Job, analysis: Analysis, condition: Condition) -> Candidate:
    subject = subject_of(condition.text)
    if (
        subject == "gpus"
        and "countmatches" in condition.text.lower()
        and "requiregpus" in analysis.attributes
    ):
        condition = replace(condition, text=analysis.attributes["requiregpus"])
        subject = "gpu_model"
    asked = job.request.on_a_host(subject) if subject in _SIZES else None
    needs = units.amount(str(subject), asked) if asked else readable(condition.text)
    names = {"gpu_model": "GPUs_DeviceName GPUs_Capability GPUs_GlobalMemoryMb", "nodes": "Machine"}
    columns = f"TotalSlot{subject.title()}" if subject in _SIZES else names.get(str(subject))
    if subject in _SIZES:
        text = f"Lower request_{subject} to what a machine has. This lists the largest."
        command = f"condor_status -af {columns} | sort -nu | tail -3"
    else:
        text = "Correct or drop that condition. This lists what the machines have."
        attribute = columns or _first_name(condition.text)
        command = f"condor_status -af {attribute} | sort | uniq -c"
    advice = condition.advice.lower() if condition.advice and "MODIFY" in condition.advice else None
    # Without the "If Drained" column, a full machine looks as small as what is left of it.
    maybe_busy = subject in (*_SIZES, "gpu_model") and condition.drained is None
    return Candidate(
        Cause(f"request.{subject or 'feature'}"),
        "htcondor.analysis_requirements",
        f"{job.label} is not starting because it needs {needs}, and no machine offers that.",
        Support.ASSUMPTION if maybe_busy else Support.MESSAGE,
        Basis.VERDICT,
        detail=sentences(
            advice and f"HTCondor suggests to {advice[:9]}{str(condition.advice)[9:]}.",
            "This counts only what is free now: a machine that has enough may be in use."
            * maybe_busy,
        ),
        evidence=(condition.line, *analysis.cite(f"request{subject}", "unwanted")),
        fixes=(Fix(text, command),),
    )


_NAME = Pattern(r"(?i)(?:TARGET\.)?([A-Za-z_]\w*)\b(?: |$|[^(.\w])")


def _first_name(text: str) -> str:
    found = _NAME.search(Pattern(r'"[^"]*"').sub("", text))
    return found[1] if found else "Name"


def _bars(analysis: Analysis) -> tuple[Bar, ...]:
    groups = (
        ("it rejects", analysis.count("unwanted")),
        ("reject it", analysis.count("rejecting")),
        ("can run it", analysis.count(*_IN_USE, "available", "unknown")),
    )
    return tuple(Bar(label, count, f"{count:,}") for label, count in groups)

"""Directives that the scheduler silently ignores."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.registry import scheduler_named
from diagnosis.model import Cause
from diagnosis.scripts.dialect import Dialect, dialect_named, values_of
from diagnosis.scripts.diff import removal
from diagnosis.scripts.model import Edit, Mistake, Setting, Severity, asks
from diagnosis.scripts.options import read_options
from diagnosis.scripts.script import Dead, Directive, Script
from diagnosis.text import units

# With more lines than this for another scheduler, the script is written for both.
_FEW = 2


def dead_directives(script: Script) -> Iterator[Mistake]:
    live = values_of(script.settings)
    for directive in script.directives:
        if directive.dead is Dead.FOREIGN:
            yield from _foreign(script, directive)
        elif directive.dead:
            settings, unreadable = read_options(script.dialect, directive.line, directive.text)
            lost = tuple(s for s in settings if live.get(s.name) != (s.value or ""))
            # "#sbatch -p gpu job.sh" is a command that was commented out.
            is_command = unreadable and directive.dead in (Dead.MISSPELT, Dead.SPACED)
            replaced = directive.dead is Dead.SPACED and all(s.name in live for s in lost)
            if lost and not (is_command or replaced):
                yield _own(script, directive, lost)


def _own(script: Script, directive: Directive, lost: tuple[Setting, ...]) -> Mistake:
    line, dialect = directive.line, script.dialect
    right = dialect.prefix + directive.text.rstrip("\r")
    start = f"{asks(lost)}, but {scheduler_named(dialect.name).title} ignores it because"
    edits: tuple[Edit, ...] = (Edit(line, directive.lead, dialect.prefix),)
    severity = Severity.MISTAKE
    if directive.dead is Dead.LATE and (command := script.first_command):
        rule, fix = "late_directive", "Move every directive above the first command."
        why = f"it comes after `{command.text.strip()[:60]}`, the first command"
        edits = (removal(line), Edit(command, above=(right,)))
    elif directive.dead is Dead.INDENTED:
        rule, why, fix = "indented_directive", "it is indented", "Begin the line with the `#`."
    elif directive.dead is Dead.SPACED:
        rule, why = "spaced_directive", "there is a space after the `#`"
        fix = "If it is meant to count, take the space out."
        # Beside directives that count, this is a common way to switch one off.
        if script.settings:
            severity = Severity.WARNING
    else:
        rule, fix = "misspelt_directive", f"Write `{dialect.prefix}`."
        why = f"it begins with `{directive.lead.strip()}`, not `{dialect.prefix}`"
    return Mistake(rule, line, f"{start} {why}", fix, edits, severity=severity, ignored=lost)


def _foreign(script: Script, directive: Directive) -> Iterator[Mistake]:
    dialect, other = script.dialect, dialect_named(directive.scheduler)
    settings, _ = read_options(other, directive.line, directive.text)
    theirs = [d for d in script.directives if d.scheduler == other.name]
    covered = {setting.kind for setting in script.settings}
    lost = [s for s in settings if s.kind not in (*covered, "", "label")]
    if not lost or (script.settings and len(theirs) > _FEW):
        return
    ours, title = scheduler_named(dialect.name).title, scheduler_named(other.name).title
    mistake = Mistake(
        "foreign_directive",
        directive.line,
        f"{asks(lost)}, but {ours} ignores it because `{other.prefix}` is for {title}",
        f"Write it as a `{dialect.prefix}` line: `man {dialect.submit}` lists the options.",
    )
    ours_too = tuple(filter(None, (_translated(dialect, setting) for setting in lost)))
    if len(ours_too) == len(lost):
        right = " ".join([dialect.prefix, *(setting.text for setting in ours_too)])
        edit = Edit(directive.line, directive.line.text, right)
        mistake = replace(mistake, fix=f"Write it for {ours}.", edits=(edit,), ignored=ours_too)
    if other.name in dialect.translates:
        says = f"is a directive for {title}, and {ours} understands only some of those"
        mistake = replace(mistake, says=says, severity=Severity.WARNING)
        # Left in, it may be read in another unit, and then clashes with a request of our own.
        if not mistake.edits and [s.kind for s in settings] == ["memory"]:
            mistake = replace(
                mistake,
                fix=f"Take the `{other.prefix}` line out, and ask for memory with"
                f" `{dialect.prefix}`.",
                edits=(removal(directive.line),),
                misread=tuple(settings),
                leads_to=(Cause.KILLED_MEMORY,),
            )
    yield mistake


def _translated(dialect: Dialect, setting: Setting) -> Setting | None:
    kind, amount = setting.kind, setting.amount
    template: str | None = dialect.table["write"].get(kind)
    if not template or not (amount or kind == "queue"):
        return None
    value = setting.value
    if amount and kind == "walltime":
        value = units.clock(amount)[: None if dialect.hours(1).count(":") > 1 else -3]
    elif amount:
        value = units.size_option(amount)
    text = template.format(value)
    return replace(read_options(dialect, setting.line, text)[0][-1], text=text)

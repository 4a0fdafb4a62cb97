"""Shell code that works in a terminal, but fails or wastes time in a job."""

from collections.abc import Iterator

from diagnosis.model import Cause, Request
from diagnosis.scripts.model import Edit, Mistake, Severity
from diagnosis.scripts.script import Script
from diagnosis.scripts.shell import READS_IN
from diagnosis.text.patterns import Pattern

_OWN_FOLDER = Pattern(r"""\$\(\s*dirname\s+(?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\s*\)""")
_SPOOL = Pattern(r"spool|slurm_script|mom_priv|job_scripts|\.lsbatch|/job\d+/")
_LAUNCHER = Pattern(
    r"(?i)mpi|srun|[ai]prun|[aij][sb]?run\b|blaunch|pbsdsh|\bssh\b|qrsh|parallel|launch|charmrun"
    r"|torchrun|deepspeed|\bray\b|dask|spark|NODEFILE|NODELIST|HOSTFILE|LSB_\w*HOSTS"
)
_MODULE = ("module", "ml")
_CONDA = Pattern(r"(?i)conda|forge|mamba")
_LOGIN_SHELL = Pattern(r" (?:-\w*[li]|--login)")
_NO_WORK = ("echo", "printf", "date", "exit", "sleep", "cd")
_CONDA_HOOK = 'eval "$(conda shell.bash hook)"'


def _own_folder(script: Script) -> Iterator[Mistake]:
    variable = script.dialect.submit_folder
    if any(variable in line.text for line in script.lines):
        return
    for line in script.code.own_name:
        if "dirname" in line.text or "%/*" in line.text:
            found = _OWN_FOLDER.search(line.text)
            yield Mistake(
                "own_folder",
                line,
                "looks for files beside the script, but a job runs a copy of the script in the"
                " scheduler's own folder",
                f"Use `${variable}`, the folder from which you submit, or write the full path.",
                (Edit(line, found[0], f"${{{variable}}}"),) if found else (),
                severity=Severity.WARNING,
                leads_to=(Cause.FILE_MISSING, Cause.FILE_PERMISSION, Cause.ENV_COMMAND),
                shown_by=_SPOOL,
            )
            return


def _conda(script: Script) -> Iterator[Mistake]:
    commands = script.code.commands
    at = next((n for n, c in enumerate(commands) if c.words[:2] == ("conda", "activate")), None)
    if at is None:
        return
    line = commands[at].line
    # Any of these may set it up, and only a failure shows that it did not.
    perhaps = _LOGIN_SHELL.search(script.interpreter or "") or any(
        c.words[0] in READS_IN or (c.words[0] in _MODULE and _CONDA.search(" ".join(c.words)))
        for c in commands[:at]
    )
    indent = line.text[: -len(line.text.lstrip())]
    yield Mistake(
        "conda_not_set_up",
        line,
        "runs `conda activate`, but a job's shell has not been set up for that",
        "Set conda up first.",
        (Edit(line, above=(indent + _CONDA_HOOK,)),),
        severity=Severity.SUSPECT if perhaps else Severity.WARNING,
        leads_to=(Cause.ENV_CONDA,),
        shown_by=Pattern(r"conda init|not been properly configured"),
    )


def _no_wait(script: Script) -> Iterator[Mistake]:
    if not script.code.background:
        return
    line = script.code.background[-1]
    after = [c for c in script.code.commands if c.line.number >= line.number]
    # A monitor or a server may run beside the real work, and end with it.
    works_on = [c for c in after if c.line != line and c.program not in _NO_WORK]
    if not works_on and not any(c.program == "wait" for c in after):
        leaves = next((c.line for c in after if c.program == "exit" and c.line != line), None)
        end = next(line for line in reversed(script.lines) if line.text.strip())
        yield Mistake(
            "no_wait",
            line,
            "starts a command in the background, and nothing waits for it: the job ends at once,"
            " and the command is killed",
            "Add `wait` at the end.",
            (Edit(leaves, above=("wait",)) if leaves else Edit(end, below=("wait",)),),
            severity=Severity.WARNING,
            leads_to=(Cause.OK_COMPLETED,),
        )


def _eats_the_list(script: Script) -> Iterator[Mistake]:
    for command in script.code.share_a_list[:1]:
        own_input = (
            ("-n", "-f") if command.program == "ssh" else ("-i", "--input", "--stdin", "-stdin")
        )
        if not any(word.startswith(own_input) for word in command.words):
            yield Mistake(
                "loop_input",
                command.line,
                f"runs `{command.program}` in a `while read` loop, where it reads the rest of the"
                " list as its own input: the loop ends after the first line",
                "Give it an empty input.",
                (Edit(command.line, command.words[0], f"{command.words[0]} </dev/null"),),
                severity=Severity.WARNING,
                skips_work=True,
            )


CHECKS = (_own_folder, _conda, _no_wait, _eats_the_list)


def no_launcher(script: Script, request: Request) -> Iterator[Mistake]:
    nodes = [s for s in script.settings if s.kind == "nodes"]
    if not script.code.commands or _LAUNCHER.first(script.without_comments):
        return
    yield from script.dialect.scattered(script.settings, request)
    if (hosts := request.hosts_needed) > 1 and nodes:
        yield Mistake(
            "no_launcher",
            nodes[-1].line,
            f"asks for {hosts} nodes, but I see no launcher such as `mpirun`, so all but the first"
            " may stand idle",
            "Ask for one node, unless the program starts its own processes on the others.",
            severity=Severity.WARNING,
        )

"""A script compared with one run of it, on Slurm. The captures are synthetic."""

from datetime import timedelta
from fnmatch import fnmatchcase

import pytest

from diagnosis.case.inquiry import Inquiry
from diagnosis.case.probes import LogProbe
from diagnosis.engine.rounds import diagnose
from diagnosis.model import Capture, Job, Outcome, Site
from diagnosis.schedulers.slurm.logpath import HISTORY_COLUMNS
from diagnosis.scripts.script import read_script
from diagnosis.scripts.source import output_files, private_lines
from tests.support.core import NOW, words

ENDED = NOW - timedelta(hours=1)
STARTED = ENDED - timedelta(hours=1)
NO_MODULE = "ModuleNotFoundError: No module named 'h5py'"


def first(code, log="", files=None, written=ENDED, shell="bash", **fields):
    """The first finding for a job that only the accounting records know."""
    start, end = (f"{time:%Y-%m-%dT%H:%M:%S}" for time in (STARTED, ENDED))
    row = {"JobID": "7", "JobIDRaw": "7", "User": "alice", "State": "FAILED", "ExitCode": "1:0"}
    row |= {"Submit": start, "Start": start, "End": end, "WorkDir": "/w", "JobName": "a"}
    row |= {"SubmitLine": "sbatch job.sh", "ReqTRES": "cpu=2,mem=2G,node=1", **fields}
    at = int(written.timestamp())

    def answer(probe):
        if not isinstance(probe, LogProbe):
            if probe.spec.name == "history":
                return Capture(probe.key, "|".join(row.get(c, "") for c in HISTORY_COLUMNS))
            gone = {"outcome": Outcome.FAILED, "errors": "Invalid job id specified"}
            return Capture(probe.key, private=probe.spec.private, **gone)
        if probe.stream == "script":
            script = f"#!/bin/{shell}\n{code}\n"
            return Capture(probe.path, script, private=True, changed=int(STARTED.timestamp()))
        if probe.names:
            names = (n for n in files or () if any(fnmatchcase(n, p) for p in probe.names))
            text = "".join(f"9 {at} {name}\n|{files[name]}\n" for name in names)
            return Capture(probe.key, text, private=True)
        if log is None:
            return Capture(probe.path, outcome=Outcome.NO_SUCH_FILE, private=True)
        return Capture(probe.path, log, private=True, modified=at)

    inquiry = Inquiry(NOW, Site("hpc", "slurm", "UTC"), True, row["JobID"], deep=True)
    while (step := diagnose(inquiry)).wanted:
        inquiry = inquiry.with_captures({probe.key: answer(probe) for probe in step.wanted})
    return step.result.findings[0]


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ("a >out/t_${SLURM_ARRAY_TASK_ID}.log", ["/w/out/t_3.log"]),
        ("L=run_$(date +%F).log\na >$L", ["/w/run_*.log"]),
        ('cd b\na 2>"$PWD/${s%.fq}$1.err"', ["/w/b/*.err"]),
        ("a >$DIR/x.log\nb >$LOG", []),
    ],
)
def test_what_is_unknown_in_a_files_name_becomes_a_wildcard(code, paths):
    script = read_script(private_lines("job.sh", code), "slurm")
    job = Job("7_3", workdir="/w", array_id="7", array_tasks=(3,))
    assert [file.path for file in output_files(script, job)] == paths


def test_a_log_with_a_variable_in_its_name_is_read_behind_a_success():
    code, files = "for c in 1 2; do fit &>c$c.log & done; wait", {"c2.log": NO_MODULE}
    assert first(code, files=files, State="COMPLETED", ExitCode="0:0").cause == "env.package"


def test_the_owner_is_asked_for_an_error_file_that_cannot_be_read():
    assert first("fit &>trace").fixes[0].command == "tail -n 50 /w/trace"
    assert first("#SBATCH -e bad/%j\nfit", log=None).fixes[0].command == "tail -n 50 /w/bad/7"
    assert first("fit >table.csv").rule == "exit.code"


def test_a_log_that_every_run_shares_gets_the_jobs_id():
    finding = first("#SBATCH -o a.out\nfit", None, {"a.out": NO_MODULE}, written=NOW)
    assert "+#SBATCH -o a-%j.out" in finding.fixes[0].command


@pytest.mark.parametrize(("task", "blamed"), [("7_0", True), ("7_1", False)])
def test_task_0_has_no_line_in_a_list(task, blamed):
    finding = first('f=$(sed -n "${SLURM_ARRAY_TASK_ID}p" list)\nfit $f', JobID=task)
    assert (finding.rule == "script.line_zero") == blamed


def test_curly_quotes_in_a_command():
    log = r"wc: ''$'\342\200\234''a.txt'$'\342\200\235': No such file or directory"
    assert '+wc "a.txt"' in first("wc “a.txt”", log).fixes[0].command
    other = "wc: a.txt: No such file or directory"
    assert first("echo “a.txt”; wc a.txt", other).rule == "shell.tool_missing_file"


def test_a_wrapped_command_has_no_first_line_to_change():
    log = "/var/spool/job7/slurm_script: 4: source: not found"
    finding = first("", log, SubmitLine="sbatch --wrap source env.sh && fit")
    assert "bash -c" in finding.fixes[0].text


@pytest.mark.parametrize(("code", "blamed"), [("source env.sh", True), ("./other.sh", False)])
def test_sh_is_blamed_for_a_missing_source_only_if_the_script_itself_uses_it(code, blamed):
    finding = first(code, "job: 2: source: not found", shell="sh")
    assert (finding.rule == "script.not_bash") == blamed


def test_more_memory_is_asked_for_by_the_option_that_the_file_uses():
    finding = first("#SBATCH -c 2 --mem-per-cpu=1G\nfit", State="OUT_OF_MEMORY", ExitCode="0:125")
    assert "--mem-per-cpu=2G" in words(finding)
    assert "--mem=" not in words(finding)


@pytest.mark.parametrize(("megabytes", "both"), [(49, False), (50, True)])
def test_a_bare_number_that_may_be_megabytes_also_gets_a_larger_size(megabytes, both):
    ending = {"State": "OUT_OF_MEMORY", "ExitCode": "0:125", "ReqTRES": f"cpu=1,mem={megabytes}M"}
    fixes = first(f"#SBATCH --mem={megabytes}\nfit", **ending).fixes
    assert f"+#SBATCH --mem={megabytes}G" in fixes[0].command
    assert any(fix.change for fix in fixes) == both


@pytest.mark.parametrize(("typed", "folder"), [("", "/w/logs"), ("-o out/a.log ", "/w/out")])
def test_the_folder_of_a_log_that_was_never_made_is_named_after_slurm_forgets(typed, folder):
    run = {"ExitCode": "0:53", "SubmitLine": f"sbatch {typed}job.sh"}
    finding = first("#SBATCH -o logs/%j.out\nfit", None, **run)
    assert finding.fixes[0].command.startswith(f"mkdir -p {folder} && ")


def test_no_folder_is_made_with_a_variable_or_a_placeholder_in_its_name():
    finding = first("#SBATCH -o $USER/a.out\nfit", None, ExitCode="0:53")
    assert finding.rule == "script.variable"
    assert "mkdir" not in words(finding)
    assert "mkdir" not in words(first("#SBATCH -o %j/a.out\nfit", None, ExitCode="0:53"))


def test_another_schedulers_memory_line_goes_before_more_memory_is_asked_for():
    ending = {"State": "OUT_OF_MEMORY", "ExitCode": "0:125", "ReqTRES": "cpu=1,mem=2M"}
    edit, more = first("#BSUB -M 2000\nfit", **ending).fixes
    assert "-#BSUB -M 2000" in edit.command
    assert more.change.memory


def test_another_schedulers_memory_line_also_explains_a_failed_allocation():
    finding = first("#BSUB -M 2000\nfit", "MemoryError", ReqTRES="cpu=1,mem=2M")
    assert (finding.cause, finding.rule) == ("app.memory", "script.foreign_directive")
    assert finding.fixes[1].text.startswith("If that is not it")


SUCCESS = {"State": "COMPLETED", "ExitCode": "0:0"}
WORK = "".join(f"packed scan {number}\n" for number in range(30))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("align a.fq", "env.command"),
        ("align a.fq || exit", "env.command"),
        ("align a.fq || echo 'that failed'", "env.command"),
        ("[ -f a.bam ] || align a.fq", "env.command"),
        ("if [ -f a.fq ]; then align a.fq; fi", "env.command"),
        ("align a.fq >log || echo skipped", "ok.completed"),
        ("if ! align a.fq; then b; fi", "ok.completed"),
        ("align --version", "ok.completed"),
    ],
)
@pytest.mark.parametrize("output", ["", WORK])
def test_the_script_tells_whether_a_command_that_never_ran_mattered(line, cause, output):
    log = f"/var/spool/job7/slurm_script: line 2: align: command not found\n{output}"
    assert first(f"{line}\npack", log, **SUCCESS).cause == cause


def test_a_step_that_is_cancelled_when_the_script_ends_was_not_waited_for():
    log = "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-03-10T11:00:00 ***"
    assert first("srun fit &\nsleep 1", log, **SUCCESS).rule == "script.no_wait"


@pytest.mark.parametrize(("cpu_time", "idle"), [("04:00:00", True), ("04:01:00", False)])
def test_idle_cpus_are_named_at_the_time_limit(cpu_time, idle):
    run = {"State": "TIMEOUT", "ExitCode": "0:0", "Elapsed": "01:00:00", "Timelimit": "01:00:00"}
    finding = first("fit", ReqTRES="cpu=10,mem=2G,node=1", TotalCPU=cpu_time, **run)
    assert ("4.0 of its 10 CPUs busy" in words(finding)) == idle


def test_a_retry_that_worked_is_no_failure():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: try again\n'
    assert first("fit", f"{trace}retrying\nsaved\n", **SUCCESS).cause == "ok.completed"
    assert first("fit", f"{trace}retrying\n{trace}", **SUCCESS).cause == "app.exception"


@pytest.mark.parametrize(
    ("opening", "cause"), [("Job started", "file.permission"), ("reading a", "env.package")]
)
def test_one_line_that_marks_a_start_divides_a_log_into_runs(opening, cause):
    trace = f'{opening}\nTraceback (most recent call last):\n  File "a.py", line 1\n'
    denied = "PermissionError: [Errno 13] Permission denied: 'a'"
    assert first("fit", f"{trace}{NO_MODULE}\n{trace}{NO_MODULE}\n{trace}{denied}").cause == cause


def test_a_programs_own_advice_is_passed_on():
    log = "vault: the project's lease has run out, run 'vault extend' (V-3)"
    assert "\"run 'vault extend'\"" in first("vault get", log).fixes[0].text


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('fit "${SAMPLE:?}" $HOME $SLURM_JOB_ID $1', True),
        ("SAMPLE=a\nfit $SAMPLE", False),
        ("for SAMPLE in a b; do fit $SAMPLE; done", False),
        ("read -r SAMPLE <list\nfit $SAMPLE", False),
        ("source names.sh\nfit $SAMPLE", False),
        ("spack load fit\nfit $SAMPLE", False),
    ],
)
def test_a_resubmission_names_the_variables_that_came_from_the_shell(code, named):
    finding = first(f"#SBATCH --mem=2G\n{code}", State="OUT_OF_MEMORY", ExitCode="0:125")
    assert "sbatch" in finding.fixes[0].command
    assert ("First set `SAMPLE` as" in finding.fixes[0].text) == named


NO_ARGUMENT = "a.py: error: argument --n: expected one argument"
NOT_AT_HOME = "cat: /home/alice/a.csv: No such file or directory"
STEP_KILL = "slurmstepd: error: StepId=7.0 exceeded memory limit (9000 > 6000), being killed"


@pytest.mark.parametrize(
    ("rule", "slip", "sound", "log"),
    [
        ("empty_variable", "cd $PBS_O_WORKDIR", "cd $SLURM_SUBMIT_DIR", NOT_AT_HOME),
        ("empty_variable", "cd $DATA", "DATA=/d\ncd $DATA", NOT_AT_HOME),
        ("empty_variable", "a --n $SGE_TASK_ID", "a --n ${SGE_TASK_ID:-1}", NO_ARGUMENT),
        ("empty_variable", "a --n $SLURM_ARRAY_TASK_ID", "a --n $SLURM_JOB_ID", NO_ARGUMENT),
        ("empty_variable", "a --n $1", "f() { a --n $1; }", NO_ARGUMENT),
        (
            "empty_variable",
            "#SBATCH -n 2\na --n $SLURM_CPUS_PER_TASK",
            "#SBATCH -c 2\na --n $SLURM_CPUS_PER_TASK",
            NO_ARGUMENT,
        ),
        ("empty_variable", "wc a_$N.csv", "wc b_$N.csv", "wc: a_.csv: No such file or directory"),
        (
            "late_directive",
            "set -e\n#SBATCH -a 1-3\nwc a_$SLURM_ARRAY_TASK_ID.csv",
            "set -e\n#SBATCH -a 1-3\nwc a_.csv",
            "wc: a_.csv: No such file or directory",
        ),
        ("no_stops_script", "set -e\nn=$(grep -c x f)\nfit", "n=$(grep -c x f)\nfit", ""),
        ("no_stops_script", "set -e\ngrep x f\nfit", "set -e\ngrep x f || true\nfit", ""),
        ("no_stops_script", "set -e\ntest -f a\nfit", "set -e\necho $(grep x f)\nfit", ""),
        (
            "empty_variable",
            "wc $DATA/a.csv # count",
            "# wc $DATA/a.csv\nwc b",
            "wc: /a.csv: No such file or directory",
        ),
        ("last_command", "# no pipefail\nfit | grep x", "set -o pipefail\nfit | grep x", ""),
        (
            "copies",
            "#SBATCH -n 2\nsrun -c 1 fit -n 1",
            "#SBATCH -n 2\nsrun -c 1 -n 1 fit",
            "FileExistsError: [Errno 17] File exists: 'out'",
        ),
        ("own_package", "python h5py/fit.py", "python bin/fit.py", NO_MODULE),
        (
            "cannot_write",
            "fit >$D/a.gbs",
            "$D/a.gbs >b",
            "job: line 2: /d/a.gbs: Permission denied",
        ),
        ("space_after_backslash", "a \\ \n -n", "a \\\n -n", "job: line 3: -n: command not found"),
        ("own_exit", "test -f a || exit 1\nfit", "test -f a || exit 2\nfit", ""),
        ("own_ulimit", "ulimit -v 9000\nfit", "ulimit -v unlimited\nfit", "MemoryError"),
        ("step_limit", "srun -n 1 --mem=1G fit", "srun --mem=2G fit", STEP_KILL),
        ("step_limit", "srun --mem 1G fit", "srun fit --mem=1G", STEP_KILL),
    ],
)
def test_a_mistake_is_named_and_its_sound_twin_is_not(rule, slip, sound, log):
    assert first(slip, log).rule == f"script.{rule}"
    assert not first(sound, log).rule.startswith("script.")


def test_a_pipe_into_head_fails_only_under_pipefail():
    code, ending = "zcat a | head -1\nfit", {"ExitCode": "141:0"}
    assert first(f"set -eo pipefail\n{code}", **ending).rule == "script.broken_pipe"
    assert first(f"set -e\n{code}", **ending).rule == "exit.code"


def test_a_programs_last_words_come_before_a_guess_from_the_script():
    code, said = "set -e\ngrep x f\nfit", "the lease on this data has ended"
    assert said in first(code, said).summary
    assert first(f"echo {said}\n{code}", said).rule == "script.no_stops_script"


@pytest.mark.parametrize(("guard", "cause"), [(" || true", "ok.completed"), ("", "file.missing")])
def test_a_tools_complaint_that_the_script_expects_is_no_failure(guard, cause):
    log = "mv: cannot stat 'a': No such file or directory"
    assert first(f"mv a b{guard}\nfit", log, **SUCCESS).cause == cause


def test_an_unknown_errors_own_advice_comes_first():
    log = "vault: ERROR: the lease has run out; renew it with vault-login (rc=3)"
    assert '"renew it with vault-login"' in first("vault get", log).fixes[0].text


@pytest.mark.parametrize(
    ("old", "new"), [("run 5 of data", "run 7 of data"), ("== run, Mon 06:00", "== run, Tue 06:00")]
)
def test_a_heading_with_the_jobs_id_or_another_date_opens_its_run(old, new):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\n'
    log = f"{old}\n{trace}{NO_MODULE}\n{new}\n{trace}ValueError: bad height\n"
    assert first("fit", log).cause == "app.exception"


@pytest.mark.parametrize(("said", "well"), [("going on without it", True), ("that failed", False)])
def test_a_traceback_above_the_scripts_own_fallback_was_expected(said, well):
    log = f'Traceback (most recent call last):\n  File "<string>", line 1\n{NO_MODULE}\n{said}\n'
    finding = first(f"python -c 'import h5py' || echo '{said}'\nfit", log, **SUCCESS)
    assert (finding.cause == "ok.completed") == well


@pytest.mark.parametrize(("typed", "warned"), [("--mem=2G ", True), ("--time=5 ", False)])
def test_a_directive_would_lose_to_the_same_option_on_the_command_line(typed, warned):
    run = {"State": "OUT_OF_MEMORY", "ExitCode": "0:125", "SubmitLine": f"sbatch {typed}job.sh"}
    assert ("from your submit command" in first("fit", **run).fixes[1].text) == warned

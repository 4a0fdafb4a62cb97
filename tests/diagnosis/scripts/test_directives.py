"""The checks of a script's text. The scripts are synthetic; tests/lab/scripts submits some."""

import io
import random
import subprocess
import sys

import pytest

from diagnosis.case.inquiry import Inquiry
from diagnosis.engine.paste import read_paste
from diagnosis.engine.rounds import settled
from diagnosis.scripts.dialect import WITH_SCRIPTS
from tests.diagnosis.scripts.examples import DEAD, NOW, checked, judged_scripts, patched


def bash(*lines):
    return "\n".join(["#!/bin/bash", *lines, ""])


def explained(text):
    return settled(Inquiry(NOW, paste=read_paste(io.BytesIO(text.encode()), "paste")))


@pytest.mark.parametrize("scheduler", WITH_SCRIPTS)
def test_sound_and_refused_directives(scheduler):
    judged = judged_scripts(scheduler)
    causes = [checked(text).findings[0].cause for text, _ in judged]
    wrong = [j for j, cause in zip(judged, causes, strict=True) if j[1] != (cause == "ok.script")]
    assert wrong == []


@pytest.mark.parametrize("scheduler", WITH_SCRIPTS)
def test_every_diff_leaves_a_clean_script(scheduler):
    texts = [text for text, sound in judged_scripts(scheduler) if not sound]
    texts += [bash(lines, "true") for lines in DEAD] * (scheduler == "slurm")
    diffs = {text: checked(text).findings[0].fixes[0].command or "" for text in texts}
    fixed = [patched(text, diff) for text, diff in diffs.items() if diff.startswith("@@")]
    assert len(fixed) >= 4
    assert [text for text in fixed if checked(text).findings[0].cause != "ok.script"] == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("#SBATCH --mem=16", "#SBATCH --mem=16G"),
        ("#SBATCH --mem=99", "#SBATCH --mem=99G"),
        ("#SBATCH --mem=1.5G # for sorting", "#SBATCH --mem=1536M # for sorting"),
        ("#SBATCH -t 48", "#SBATCH -t 48:00:00"),
        ("#SBATCH --time=24:00", "#SBATCH --time=24:00:00"),
        ("#SBATCH --time=90min", "#SBATCH --time=1:30:00"),
        ("#SBATCH —cpus-per-task=4 –p gpu", "#SBATCH --cpus-per-task=4 -p gpu"),
        ("#SBATCH --partiton=gpu", "#SBATCH --partition=gpu"),
        ("#SBATCH --walltime=5", "#SBATCH --time=5"),
        ("#SBATCH -output=a.log", "#SBATCH --output=a.log"),
        ("#SBATCH -p=gpu", "#SBATCH -p gpu"),
        ("#SBATCH -o /data/$USER/${SLURM_JOB_ID}.out", "#SBATCH -o /data/%u/%j.out"),
        ("#SBATCH -c $N\nN=4", "#SBATCH -c 4\nN=4"),
        ("#BSUB -W 2:30:00", "#BSUB -W 02:30"),
        ("#BUSB -n 4", "#BSUB -n 4"),
        ("#PBS -l select=2:mem=16", "#PBS -l select=2:mem=16gb"),
        ("#PBS -l walltime=12", "#PBS -l walltime=12:00:00"),
        ("#PBS -l select=1\n#PBS -l mem=4gb", "#PBS -l select=1:mem=4gb"),
        ("#PBS -N a\ncd x\n#PBS -q long", "#PBS -N a\n#PBS -q long\ncd x"),
        ("#$ -l h_vmem=4000", "#$ -l h_vmem=4000M"),
        ("#$ -cwd\n#SBATCH --mem=4G", "#$ -cwd\n#$ -l h_vmem=4G"),
    ],
)
def test_the_corrected_lines(wrong, right):
    finding = checked(bash(wrong, "./run")).findings[0]
    assert (finding.cause, finding.confidence) == ("request.syntax", "high")
    assert patched(bash(wrong, "./run"), finding.fixes[0].command) == bash(right, "./run")


@pytest.mark.parametrize(
    "lines",
    [
        "#SBATCH --mem=100 -t 10",
        "#SBATCH -t 10:00",
        "#SBATCH -t 30:00",
        "#SBATCH -t 5\n##SBATCH --mem=4\n#!SBATCH --mem=4\n#xSBATCH --mem=4\n# #SBATCH --mem=4",
        "#SBATCH -t 5\n# sbatch -p gpu job.sh\n#sbatch --wait job.sh\n#$HOME/bin/old -x",
        "#SBATCH -t 5\ncat >next.sh <<EOF\n#!/bin/bash\n#SBATCH --mem=$M\nEOF\nsbatch next.sh",
        '#SBATCH -t 5\necho "#!/bin/bash\n#SBATCH --mem=4\n" | sbatch',
        "#SBATCH -t 5\ncd x\n#SBATCH -t 5",
        "#SBATCH --mem=1G\n#SBATCH hetjob\n#SBATCH --mem-per-cpu=1G",
        "#SBATCH -t 5 # “about” five – or so",
        "#SBATCH -t 5\n#SBATCH -n 1\n#SBATCH -J a\n#$ -l h_rt=300\n#$ -l h_vmem=1G\n#$ -N a",
        "cd x\n#BSUB -n 1",
        "#BSUB -M 16 -R rusage[mem=16]",
        "cd x\n#$ -o $HOME/$JOB_ID.log",
        "#PBS -l walltime=13 -o $PBS_JOBID.log",
        "#SBATCH -N 2\nsrun ./a &\nsrun ./b &\nwait",
        "#SBATCH -t 5\nnvidia-smi -l &\n./train",
        "#SBATCH -t 5\nsource ~/conda/etc/profile.d/conda.sh\nconda activate ml",
        "#BSUB -n 8\nmpirun ./a",
        "#SBATCH -N 2\nmpirun ./a  # the real work",
        "#BSUB -n 8 -R span[hosts=1]",
    ],
)
def test_no_false_alarm(lines):
    report = checked(bash(lines, "./run"))
    assert (report.findings[0].cause, report.notes) == ("ok.script", ())


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('#SBATCH -t 5\nsource "$(dirname "$0")/a.sh"', '+source "${SLURM_SUBMIT_DIR}/a.sh"'),
        ("#SBATCH -t 5\nmodule load cuda\nconda activate ml", "conda shell.bash hook"),
        ("#SBATCH -t 5\nfor n in 1 2; do\n  ./a $n &\ndone\necho done", "+wait"),
        ("#PBS -l select=2:ncpus=4 -l place=scatter\n./a", "2 nodes"),
        ("#BSUB -n 8\n./a", "span[hosts=1]"),
        ("#SBATCH --time=12:00\n./a", "12:00:00"),
        ("#SBATCH -t 5\n# SBATCH --mem=4G", "a space after"),
        ("#SBATCH -J $NAME", "$NAME"),
        ("#SBATCH --mem=4G\n#SBATCH --mem=8G", "only one of them"),
        ("#SBATCH -N 4 -n 2\nsrun ./a", "gets only 2"),
    ],
)
def test_a_warning_leaves_the_script_sound(lines, words):
    report = checked(bash(lines))
    (note,) = report.notes
    assert report.findings[0].cause == "ok.script"
    assert words in f"{note.text} {note.fixes[0].command}"


def test_an_option_that_a_plug_in_may_add_is_not_certain():
    assert checked(bash("#SBATCH --zzyzx")).findings[0].confidence == "medium"


@pytest.mark.parametrize(
    "wrap",
    [
        "will this run?\n```\n{}```\nThanks for any help!".format,
        "will this run? ```{}```".format,
        "$ cat job.sh\n{}".format,
        lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
        lambda text: "".join(f"    {line}" for line in text.splitlines(True)),
        lambda text: f"Is this right?\n{text}".replace("\n", "\r\n"),
    ],
)
def test_a_script_as_people_paste_it(wrap):
    finding = explained(wrap(bash("cd x", "#SBATCH --mem=4G", "./run"))).findings[0]
    assert finding.summary.startswith("Line 3 asks for 4 GB of memory, but Slurm ignores it")
    clean = bash("#SBATCH --mem=4G", "./run || echo 'CUDA out of memory'")
    assert explained(wrap(clean)).findings[0].cause == "ok.script"


@pytest.mark.parametrize(
    "output", ["run: something odd happened", "CUDA out of memory. Tried to allocate 2.00 GiB"]
)
def test_a_clean_script_is_no_answer_to_a_failure(output):
    assert explained(bash("#SBATCH --mem=4G", "./run", output)).findings[0].cause != "ok.script"


def test_a_few_directives_in_a_question_need_no_shebang():
    assert explained("I use these\n#SBATCH --mem=4G\nis that ok?").findings[0].cause == "ok.script"


def test_a_script_that_only_writes_a_job_script_is_sound():
    text = bash("cat >job.sh <<EOF", "#!/bin/bash", "#SBATCH --mem=$M", "EOF", "sbatch job.sh")
    assert checked(text).findings[0].cause == "ok.script"


def test_a_script_in_another_language():
    head = "#!/usr/bin/env python3\n#SBATCH -t 5\nimport os\n"
    assert checked(f"{head}#SBATCH --mem=4G\n").findings[0].cause == "request.syntax"
    assert checked(f'{head}text = """\n#SBATCH --mem=4G\n"""\n').findings[0].cause == "ok.script"


def test_what_is_no_script_or_too_long_is_refused():
    assert "no `#SBATCH`" in checked("hello\n").findings[0].summary
    assert "256 KB" in checked(bash("#SBATCH -t 5", "echo 123456789\n" * 20000)).findings[0].summary


@pytest.mark.parametrize(("pipes", "cause"), [(2000, "request.syntax"), (2001, "ok.script")])
def test_shell_code_is_read_only_up_to_a_number_of_pipes(pipes, cause):
    text = bash("#SBATCH -t 5", *["a | b"] * pipes, "#SBATCH --mem=4G")
    assert checked(text).findings[0].cause == cause


def test_damaged_scripts_crash_nothing():
    shuffle, texts = random.Random(7), [t for s in WITH_SCRIPTS for t, _ in judged_scripts(s)]
    for text in texts:
        at = shuffle.randrange(len(text))
        odd = shuffle.choice(["\n", '"', "=", " ", "$(", "<<", "\\", "–", "9" * 30, ":", "&", "#"])
        assert checked(text[:at] + odd + text[at + shuffle.randrange(3) :]).findings


def test_the_shell_parser_is_loaded_only_for_a_script():
    code = (
        "import sys, datetime, diagnosis; diagnosis.explain('Killed', now=datetime.datetime.now())"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", f"{code}; print(*sys.modules)"], text=True
    )
    assert "diagnosis.scripts.shell" in said
    assert "tree_sitter" not in said


@pytest.mark.parametrize(("others", "flagged"), [(1, True), (2, False)])
def test_three_foreign_directives_are_a_header_for_another_cluster(others, flagged):
    theirs = ["#BSUB -W 1:00", "#BSUB -J fit", "#BSUB -o fit.log"][: others + 1]
    ours = ["#SBATCH -c 2", "#SBATCH -J fit", "#SBATCH -o fit.log", "#SBATCH --mem=2G"]
    report = checked(bash(*ours, *theirs, "./fit"))
    said = [report.findings[0].summary, *(note.text for note in report.notes)]
    assert any("LSF" in text for text in said) == flagged

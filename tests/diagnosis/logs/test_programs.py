"""Advice that fits the program which wrote the log."""

import pytest

from bot.authoring.check import answer, program_faults
from diagnosis.catalogue.index import RuleError, builtin_catalogue
from diagnosis.catalogue.packs import catalogue_with
from diagnosis.catalogue.programs import _read, _texts
from diagnosis.model import Cause

OOM = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."
VLLM = "INFO 03-09 10:00:01 Initializing a V1 LLM engine (v0.8.5)"
TRAINER = '  File "/env/site-packages/transformers/trainer.py", line 9, in train\n    step()'
GROMACS, LAMMPS = ":-) GROMACS - gmx mdrun, 2023.3 (-:", "LAMMPS (2 Aug 2023)"
SEGFAULT = "job.sh: line 5:  4411 Segmentation fault      (core dumped) $EXE"
PACK = """
[[program]]
id = "tomo"
pattern = 'TomoRec v[0-9]'
example = "TomoRec v3"
[[program.advice]]
cause = "app.gpu_memory"
replace_fixes = true
fixes = [{ text = "Lower --slab." }]
"""


def advice(text, catalogue=None):
    finding = answer(text, catalogue or builtin_catalogue()).findings[0]
    return " ".join(f"{fix.text} {fix.command or ''}" for fix in finding.fixes)


@pytest.mark.parametrize(
    ("log", "said", "unsaid"),
    [
        (OOM, "gradient accumulation", "max-model-len"),
        (f"{VLLM}\n{OOM}", "max-model-len", "gradient"),
        (f"{TRAINER}\n{OOM}", "per_device_train_batch_size", "no_grad"),
        ("ERROR: out of memory in /a/relion-4/src/cuda/a.cuh at line 4", "--pad 1", "gradient"),
        ("cudaMalloc failed: out of memory", "GPU with more memory", "gradient"),
        ("Error: segmentation violation\n   rax 0000000000000000, rbx 0", "termination", "ulimit"),
        ("spades-core finished abnormally, err code: -6", "spades.log", "sanitize"),
        ("Conda environments: ignored\nbash: STAR: command not found", "--use-conda", "gdb"),
        (f"{LAMMPS}\n{GROMACS}\n{SEGFAULT}", "LINCS", "thermo"),
        (f"{GROMACS}\n{LAMMPS}\n{SEGFAULT}\n{GROMACS}", "thermo", "LINCS"),
    ],
)
def test_the_fix_is_for_the_program_that_failed(log, said, unsaid):
    assert said in advice(log)
    assert unsaid not in advice(log)


def test_advice_is_added_to_a_schedulers_verdict():
    kill = "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch."
    with_star = advice(f"Mar 09 10:00:00 ..... started STAR run\n{kill}")
    assert with_star.startswith(advice(kill))
    assert "genomeSAsparseD" in with_star


def test_a_sites_program_comes_before_the_built_in_ones():
    catalogue = catalogue_with({"site.toml": PACK})
    assert advice(f"TomoRec v3\n{OOM}", catalogue).strip() == "Lower --slab."
    assert advice(OOM, catalogue) == advice(OOM)


def test_a_mistake_in_a_program_is_named():
    with pytest.raises(RuleError, match=r"site\.toml: tomo: advice: cause: 'app\.gpu' is unknown"):
        catalogue_with({"site.toml": PACK.replace("app.gpu_memory", "app.gpu")})
    (program,) = catalogue_with({"site.toml": PACK.replace("v3", "3")}).site_programs
    assert list(program_faults(program)) == ["example: no pattern matches: 'TomoRec 3'"]


def test_built_in_programs_match_their_examples_and_name_what_exists():
    programs = list(map(_read, _texts()))
    rules = {entry.id for entry in builtin_catalogue().entries}
    assert [f"{p.id}: {fault}" for p in programs for fault in program_faults(p)] == []
    assert {name for p in programs for name in p.uses} <= {p.id for p in programs}
    for wording in (wording for program in programs for wording in program.advice):
        assert wording.rule in rules or wording.cause in list(Cause)

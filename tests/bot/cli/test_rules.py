import json

import pytest
from click.testing import CliRunner

from bot.cli.main import app

PACK = """[[signature]]
id = "site.tape"
cause = "system.filesystem"
pattern = 'tape \\S+ is offline'
summary = "{Job} needs a tape that is offline."
example = "tape T1 is offline"
near_miss = "tape T1 is online"
"""


def run(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


@pytest.fixture
def config(tmp_path):
    (tmp_path / "packs").mkdir()
    (tmp_path / "packs/site.toml").write_text("\ufeff" + PACK, "utf-8")
    (tmp_path / "whyjob.toml").write_text('rule_packs = ["packs"]')
    return tmp_path / "whyjob.toml"


def test_list_and_show_know_the_sites_signatures(config):
    listed = run("rules", "list", "site.tape", "--config", config)
    assert listed.output.split()[:2] == ["site.tape", "system.filesystem"]
    assert "needs a tape" in run("rules", "show", "site.tape", "--config", config).output


def test_show_suggests_a_name():
    result = run("rules", "show", "gpu.memroy")
    assert result.exit_code == 1
    assert "did you mean gpu.memory" in result.output


@pytest.mark.parametrize(
    ("pack", "status", "said"),
    [
        (PACK, 0, "1 signature, 0 wordings, 0 faults"),
        (PACK.replace("is online", "is offline"), 1, "site.tape: near_miss: it matches"),
        (PACK.replace("cause", "kause"), 1, "site.tape: kause: no such key"),
    ],
)
def test_check(tmp_path, pack, status, said):
    (tmp_path / "site.toml").write_text(pack)
    result = run("rules", "check", tmp_path / "site.toml")
    assert result.exit_code == status
    assert said in result.output


def test_a_draft_in_the_sites_pack_answers_the_next_such_log(config, tmp_path):
    log = tmp_path / "job.err"
    log.write_text("recall of 3 files failed: robot busy\n")
    (tmp_path / "packs/new.toml").write_text(run("rules", "draft", log).output, "utf-8")
    answer = json.loads(run("explain", "--json", "--config", config, log).output)
    assert answer["findings"][0]["rule"] == "site.recall_of_files_failed"


@pytest.mark.parametrize(("command", "why"), [("check", "No such file"), ("draft", "no such file")])
def test_a_missing_file_is_named(command, why, tmp_path):
    result = run("rules", command, tmp_path / "nope")
    assert result.exit_code == 1
    assert f"nope: {why}" in result.output

import json

import pytest
from click.testing import CliRunner

from bot.cli.main import app


@pytest.mark.parametrize(
    ("text", "cause", "status"),
    [
        ("#!/bin/bash\n#SBATCH -N 2\n./run\n", "ok.script", 0),
        ("#!/bin/bash\n#SBATCH --mem=4\n./run\n", "request.syntax", 1),
        ("#!/bin/bash\r\n#SBATCH -N 1\r\n./run\r\n", "file.format", 1),
        ("hello\n", "unknown", 1),
    ],
)
def test_the_status_tells_whether_there_is_a_mistake(tmp_path, text, cause, status):
    (script := tmp_path / "job.sh").write_bytes(text.encode())
    # With no scheduler on the PATH, this machine is not asked.
    done = CliRunner().invoke(app, ["check", str(script), "--json"], env={"PATH": str(tmp_path)})
    assert (json.loads(done.stdout)["findings"][0]["cause"], done.exit_code) == (cause, status)


@pytest.mark.parametrize("command", ["check", "explain"])
def test_a_file_that_cannot_be_read_gets_the_same_report_from_both_commands(tmp_path, command):
    done = CliRunner().invoke(app, [command, str(tmp_path), "--json"], env={"PATH": str(tmp_path)})
    assert json.loads(done.stdout)["error"] == f"I could not read {tmp_path}: is a directory."
    assert done.exit_code == 1

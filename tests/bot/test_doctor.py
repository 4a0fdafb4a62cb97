"""The doctor's checks that need no cluster. tests/lab/gate has the rest."""

import pytest

from bot.config.file import load_config
from bot.doctor.service import check_chat, check_people, check_rule_packs
from tests.fakes.chat.wiring import PLATFORMS


def config_in(folder, text):
    (folder / "whyjob.toml").write_text(text)
    return load_config(folder / "whyjob.toml")


@pytest.mark.parametrize(
    ("row", "status", "words"),
    [
        ("alice@example.org,asmith,main", "ok", "has 1 row"),
        ("alice@example.org", "fail", "accounts.csv:1: write PERSON,ACCOUNT"),
        ("asmith,alice@example.org", "warn", "match nobody: asmith"),
        ("U024BE7LH,asmith,mian", "warn", "unknown cluster: mian"),
    ],
)
def test_the_accounts_file_is_checked(tmp_path, row, status, words):
    (tmp_path / "accounts.csv").write_text(row)
    config = config_in(tmp_path, 'people.accounts_file = "accounts.csv"\n[clusters.main]')
    *_, last = check_people(config)
    assert last.status == status
    assert words in last.what


@pytest.mark.parametrize("platform", PLATFORMS)
async def test_staff_given_by_name_are_noticed(tmp_path, monkeypatch, platform):
    async with PLATFORMS[platform]() as fake:
        for name, value in fake.environment().items():
            monkeypatch.setenv(name, value)
        text = f'staff.users = ["{fake.id("carol")}", "bob"]\nsupport.channels = ["~general"]'
        results = await check_chat(config_in(tmp_path, text))
    assert [r.what for r in results if r.status != "ok"] == [f"{platform.title()}: staff bob"]


def test_an_editors_hidden_file_among_the_rule_packs_is_ignored(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/.#site.toml").symlink_to("alice@login1.4711")
    assert check_rule_packs(config_in(tmp_path, 'rule_packs = ["rules"]')).status == "ok"

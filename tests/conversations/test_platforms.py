"""What each platform does in its own way."""

import pytest

from bot.doctor.service import check_platform
from handlers.ports.chat import ChatError, Place
from handlers.ports.message import Code, Mention, Message, paragraph
from handlers.settings import Settings
from tests.fakes.chat.platform import until
from tests.fakes.chat.wiring import Listener, adapters_for, serving
from tests.handlers.slurm import MemorySlurm

MISSING = "ModuleNotFoundError: No module named 'torch'"
slack_only = pytest.mark.parametrize("chat", ["slack"], indirect=True)
mattermost_only = pytest.mark.parametrize("chat", ["mattermost"], indirect=True)


async def failed_checks(chat, *arguments, **named):
    (adapter,) = adapters_for(chat)
    try:
        return [c for c in await check_platform(adapter, *arguments, **named) if c.status != "ok"]
    finally:
        await adapter.close()


async def test_a_slow_answer_is_a_new_post_so_that_it_notifies(chat, serve):
    cluster = MemorySlurm()
    cluster.fail(41007)
    cluster.answering.clear()
    bot = await serve({"main": cluster}, settings=Settings(patience=0.01))
    chat.settle = None
    question = await chat.mention("alice", "41007")
    await until(lambda: chat.replies(question))
    cluster.answering.set()
    await bot.idle()
    (answer,) = chat.replies(question)
    assert "41007" in answer.versions[0].notification
    assert [post.headline for post in chat.deleted] == ["Looking into it…"]


@slack_only
async def test_a_private_answer_to_a_button_stays_in_the_thread(chat, serve):
    await serve()
    question = await chat.mention("alice", MISSING)
    await chat.press("alice", chat.replies(question)[0], "Evidence")
    assert (chat.last("alice").only_for, chat.last("alice").root) == ("alice", question)


@slack_only
async def test_a_screen_reader_gets_the_whole_reply(chat):
    alice = chat.id("alice")
    blocks = (Code("a log's line"), paragraph("Ask ", Mention(alice)), Code("sbatch -c 2", True))
    message = Message("No module foo.", blocks, "High confidence", notification="Job 7 failed.")
    async with serving(bot := Listener(), chat):
        await bot.chat.post(Place(chat.id("general")), message)
    assert chat.last("alice").notification.splitlines() == [
        *("Job 7 failed.", "No module foo.", "a log's line"),
        *(f"Ask <@{alice}>", "sbatch -c 2", "High confidence"),
    ]


@slack_only
async def test_forwarded_files_and_pasted_tables_are_read(chat):
    def cell(text):
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
        return {"type": "rich_text", "elements": [section]}

    rows = [[cell("JobID"), cell("State")], [{"type": "raw_text", "text": "7"}, cell("FAILED")]]
    cards = [
        {"from_url": "x", "is_share": True, "files": [{"id": "F1", "name": "job.log"}]},
        {"blocks": [{"type": "table", "rows": rows}]},
    ]
    event = {"type": "message", "channel": chat.id("general"), "ts": "1.1", "attachments": cards}
    async with serving(bot := Listener(), chat):
        await chat.event(event | {"user": chat.id("alice")})
        await chat.event(event | {"user": "USLACK"})
    person, system = (posted.post for posted in bot.events)
    assert (person.text, person.attachments[0].name) == ("JobID State\n7     FAILED", "job.log")
    assert (person.from_bot, system.from_bot) == (False, True)


@slack_only
async def test_refusals_that_come_with_http_200(chat, monkeypatch):
    monkeypatch.setattr("bot.chat.retry.random.uniform", lambda *_: 0)
    async with serving(bot := Listener(), chat):
        chat.refusals += ["rate_limited", "restricted_action_thread_locked"]
        with pytest.raises(ChatError, match="may not post there"):
            await bot.chat.post(Place(chat.id("general")), Message("Hello"))


@slack_only
@pytest.mark.parametrize(("vouch_for", "email"), [("", None), ("email", "dave@example.org")])
async def test_an_unconfirmed_address_needs_the_operators_word(chat, vouch_for, email):
    (adapter,) = adapters_for(chat, SLACK_VOUCH_FOR=vouch_for)
    await adapter.log_in()
    assert (await adapter.chat.person(chat.add_user("dave", confirmed=False))).email == email
    await adapter.close()


@mattermost_only
@pytest.mark.parametrize("vouch_for", ["", "email", "username"])
async def test_a_default_server_maps_owners_only_on_the_operators_word(chat, serve, vouch_for):
    chat.vouch_for, cluster = vouch_for, MemorySlurm()
    cluster.fail(41007)
    await serve({"main": cluster}, settings=Settings(email_domains=frozenset({"example.org"})))
    await chat.dm("alice", "41007")
    assert ("zebrafish" in chat.all_seen_by("alice")) == bool(vouch_for)
    remedies = [check.remedy for check in await failed_checks(chat, by_email=True)]
    assert ["MATTERMOST_VOUCH_FOR" in remedy for remedy in remedies] == [True] * (not vouch_for)


@mattermost_only
async def test_the_doctor_names_each_setting_of_the_server(chat):
    chat.settings["ShowEmailAddress"], chat.autocomplete = "false", False
    chat.channels["general"].has_bot = False
    chat.closed_groups.add(group := chat.add_group("staff", ["carol"]))
    failed = await failed_checks(chat, ["general"], [group], by_email=True)
    words = "ShowEmailAddress", "Autocomplete", "/invite", "Enable Group Mention"
    assert all(word in check.remedy for word, check in zip(words, failed, strict=True))
    assert [check.status for check in failed] == ["fail", "warn", "fail", "fail"]


@mattermost_only
async def test_past_the_edit_limit_the_news_comes_as_a_reply(chat):
    chat.edits_allowed, place = False, Place(chat.id("general"))
    async with serving(bot := Listener(), chat):
        post_id = await bot.chat.post(place, Message("Open"))
        await bot.chat.update(place, post_id, Message("Resolved"))
    assert [post.headline for post in chat.replies(chat.posts[post_id])] == ["Resolved"]


@mattermost_only
@pytest.mark.parametrize(
    ("trigger", "typed", "meant"),
    [("/whyjob-watch", "7", "watch 7"), ("/whyjob-help", "", "help"), ("/whyjob-test", "7", "7")],
)
async def test_a_command_may_have_a_trigger_of_its_own_to_be_completed(chat, trigger, typed, meant):
    chat.trigger = trigger
    async with serving(bot := Listener(), chat):
        await chat.command("alice", typed)
    assert [command.text for command in bot.events] == [meant]

"""The REST calls one by one, against canned answers."""

import json

import httpx
import pytest
import respx

from bot.chat import retry
from bot.config.platforms import MattermostSettings
from bot.mattermost.adapter import MattermostAdapter
from bot.mattermost.reading import Identity, post_of
from handlers.ports.chat import Attachment, ChatError, NotAMember, Place
from handlers.ports.message import Button, Code, Mention, Message, Paragraph

SITE = "https://chat.example/mm"
HELLO = Message("Hello")


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(retry, "_back_off", lambda state: 0)
    with respx.mock(base_url=f"{SITE}/api/v4", assert_all_called=False) as mock:
        mock.get("/users/me").respond(json={"id": "bot", "username": "whyjob"})
        mock.get("/config/client", params={"format": "old"}, name="settings").respond(json={})
        yield mock


@pytest.fixture
async def chat(api):
    adapter = MattermostAdapter(MattermostSettings(url=f"{SITE}/", token="sesame"))
    await adapter.log_in()
    yield adapter.chat
    await adapter.close()


def sent(route):
    return [json.loads(call.request.content) for call in route.calls]


async def test_a_post_is_retried_under_one_pending_id(api, chat):
    answers = [
        httpx.ConnectError("refused"),
        httpx.Response(429, text="limit exceeded", headers={"Retry-After": "0"}),
        httpx.Response(500, json={"id": "api.post.deduplicate_create_post.pending"}),
        httpx.Response(201, json={"id": "p2"}),
        httpx.Response(201, json={"id": "p3"}),
    ]
    route = api.post("/posts").mock(side_effect=answers)
    assert [await chat.post(Place("c1", "p1"), HELLO) for _ in range(2)] == ["p2", "p3"]
    *tries, other = sent(route)
    assert tries == [tries[0]] * 4
    assert other["pending_post_id"] != tries[0]["pending_post_id"]
    assert (other["root_id"], other["message"]) == ("p1", "**Hello**")
    assert route.calls.last.request.headers["Authorization"] == "Bearer sesame"


@pytest.mark.parametrize("headers", [{"Retry-After": "7"}, {"X-RateLimit-Reset": "7"}])
def test_the_wait_is_read_from_either_header(headers):
    assert retry.RateLimited("Mattermost", headers).seconds == 7


@pytest.mark.parametrize(
    ("status", "body", "kind", "remedy"),
    [
        (403, {"json": {"id": "api.context.permissions.app_error"}}, NotAMember, "/invite"),
        (401, {"json": {"id": "api.context.session_expired.app_error"}}, ChatError, "_TOKEN"),
        (400, {"json": {"id": "api.post.create_post.root_id.app_error"}}, ChatError, "root_id"),
        (404, {"html": "<h1>Not found</h1>"}, ChatError, "MATTERMOST_URL"),
        (200, {"html": "<h1>Sign in</h1>"}, ChatError, "MATTERMOST_URL"),
        (302, {"headers": {"Location": "https://other.example/"}}, ChatError, "MATTERMOST_URL"),
    ],
)
async def test_a_refusal_names_its_remedy_and_is_not_retried(api, chat, status, body, kind, remedy):
    route = api.post("/posts").respond(status, **body)
    with pytest.raises(kind, match=remedy):
        await chat.post(Place("c1"), HELLO)
    assert route.call_count == 1


@pytest.mark.parametrize(("settings", "most"), [({}, 4000), ({"MaxPostSize": "16383"}, 16383)])
async def test_the_servers_own_size_limit_is_used(api, chat, settings, most):
    api["settings"].respond(json=settings)
    await chat.log_in()
    route = api.post("/posts").respond(201, json={"id": "p"})
    await chat.post(Place("c1"), Message("Log", (Code("x" * 20_000),)))
    assert len(sent(route)[0]["message"]) == most


async def test_without_a_callback_address_there_are_no_dead_buttons(api, chat):
    route = api.post("/posts").respond(201, json={"id": "p"})
    await chat.post(Place("c1"), Message("Hello", buttons=(Button("Wrong", "wrong"),)))
    assert sent(route)[0]["props"] == {}


async def test_a_mention_that_cannot_be_looked_up_does_not_cost_the_message(api, chat):
    api.get("/users/u9").respond(404, json={"id": "app.user.missing_account.const"})
    route = api.post("/posts").respond(201, json={"id": "p"})
    await chat.post(Place("c1"), Message("Hello", (Paragraph((Mention("u9"),)),)))
    assert sent(route)[0]["message"] == "**Hello**\n\nu9"


@pytest.mark.parametrize(
    ("settings", "user", "email"),
    [
        ({}, {}, None),
        ({"RequireEmailVerification": "true"}, {}, "a@b.org"),
        ({"RequireEmailVerification": "true"}, {"email": ""}, None),
    ],
)
async def test_an_address_counts_only_if_something_verified_it(api, chat, settings, user, email):
    api["settings"].respond(json=settings)
    await chat.log_in()
    api.get("/users/u1").respond(json={"id": "u1", "email": "a@b.org"} | user)
    assert (await chat.person("u1")).email == email


async def test_a_group_conversation_is_not_direct(api, chat):
    api.get("/channels/c1").respond(json={"name": "abc", "type": "G"})
    assert not (await chat.channel("c1")).direct


async def test_a_download_follows_no_redirect(api, chat):
    api.get("/files/f1").respond(302, headers={"Location": "https://other.example/f1"})
    with pytest.raises(ChatError):
        await chat.download(Attachment("f1", "a.log"), 100)
    assert {call.request.url.host for call in api.calls} == {"chat.example"}


@pytest.mark.parametrize(
    ("channel", "kind", "read"), [("c2", "O", True), ("c1", "P", True), ("c2", "D", False)]
)
def test_a_linked_post_is_read_unless_only_the_bot_may_see_it(channel, kind, read):
    blocks = [{"type": "container", "content": [{"type": "text", "text": "Killed"}, 7]}]
    post = {"id": "p1", "user_id": "u1", "channel_id": "c1", "root_id": "", "message": "why?"}
    linked = post | {"channel_id": channel, "message": "", "file_ids": ["f1"]}
    preview = {"post": linked | {"props": {"mm_blocks": blocks}}, "channel_type": kind}
    embeds = [{"type": "permalink", "data": preview}, {"type": "link"}]
    found = post_of(post | {"metadata": {"embeds": embeds}}, Identity("bot", "whyjob"))
    assert (found.text, len(found.attachments)) == (("why?\nKilled", 1) if read else ("why?", 0))

"""What the adapter sends, and what the fake answers, against Mattermost's own API description."""

from pathlib import Path

import pytest
import yaml
from jsonschema import Draft4Validator

from bot.doctor.service import check_platform
from handlers.ports.chat import ChatError, Place
from handlers.ports.message import Button, Message
from tests.fakes.chat.mattermost import FakeMattermost
from tests.fakes.chat.platform import until
from tests.fakes.chat.wiring import Listener, serving
from tests.support.core import NOW

DESCRIPTION = Path(__file__).parents[3] / "shared/samples/mattermost-openapi-subset.yaml"
pytestmark = pytest.mark.skipif(not DESCRIPTION.exists(), reason="needs ../shared")

# The subset has no groups or commands, and a response address is no part of the API.
NOT_DESCRIBED = {"/api/v4/groups/{group_id}", "/api/v4/groups/{group_id}/members"}
NOT_DESCRIBED |= {"/hooks/commands/{hook}", "/api/v4/teams/{team_id}/commands/autocomplete"}
# Where the description's own header says that it departs from the server.
KNOWN_GAPS = {
    ("/api/v4/posts", "pending_post_id"),
    ("/api/v4/posts/{post_id}/patch", "props"),
    ("/api/v4/config/client", "format"),
}


async def every_call(server):
    message = Message("Hello", buttons=(Button("Wrong", "wrong"),))
    async with serving(bot := Listener(), server) as (adapter,):
        chat, general = bot.chat, server.id("general")
        root = await server.say("alice", "help", files={"a.log": b"Killed"})
        await server.react("bob", root)
        await server.command("alice")
        posted, _, command = bot.take()
        await chat.update(
            Place(general), await chat.post(Place(general, root.id), message, "k"), message
        )
        await chat.respond(command.respond_to, message, public=False)
        await chat.whisper(Place(general), server.id("bob"), message)
        await chat.download(posted.post.attachments[0], 100)
        await chat.thread(Place(general, root.id))
        await chat.recent(general, NOW)
        await chat.person(server.id("bob"))
        await chat.channel(general)
        await check_platform(adapter, ["general"], [server.add_group("staff", ["bob"])])
        with pytest.raises(ChatError):
            await chat.read(general, "gone")
        server.forget_connection()
        await server.drop_socket()
        await server.say("alice", "missed")
        await until(lambda: bot.events)


async def test_every_call_and_every_answer_is_as_described():
    document = yaml.load(DESCRIPTION.read_text(), yaml.CSafeLoader)

    def schema_of(part):
        if "$ref" in part:
            part = document["components"]["responses"][part["$ref"].rpartition("/")[2]]
        schema = part.get("content", {}).get("application/json", {}).get("schema", {})
        return schema | {"components": document["components"]}

    async with FakeMattermost() as server:
        server.traffic = []
        await every_call(server)
    used = set()
    for method, route, query, body, status, answer in server.traffic:
        if route in NOT_DESCRIBED:
            continue
        used.add(route)
        operation = document["paths"][route][method.lower()]
        gaps = {name for path, name in KNOWN_GAPS if path == route}
        parameters = {p["name"] for p in operation.get("parameters", []) if p["in"] == "query"}
        assert set(query) - gaps <= parameters, route
        if body is not None:
            schema = schema_of(operation["requestBody"])
            if isinstance(body, dict):
                body = {name: value for name, value in body.items() if name not in gaps}
                assert set(body) <= set(schema["properties"]), route
            Draft4Validator(schema).validate(body)
        if not isinstance(answer, bytes):
            described = operation["responses"]["401" if status >= 400 else str(status)]
            Draft4Validator(schema_of(described)).validate(answer)
    assert len(used) == 12

"""What `whyjob doctor` asks of Slack."""

from bot.config.platforms import SlackSettings
from bot.doctor.result import Result, attempted, fail, ok
from bot.slack.api import SlackApi, scope_remedy

SCOPES = frozenset(
    {
        "app_mentions:read",
        "channels:history",
        "channels:read",
        "chat:write",
        "commands",
        "files:read",
        "groups:history",
        "groups:read",
        "im:history",
        "im:read",
        "im:write",
        "mpim:history",
        "mpim:read",
        "reactions:read",
        "usergroups:read",
        "users:read",
        "users:read.email",
    }
)


async def check_slack(
    settings: SlackSettings, api: SlackApi, scopes: frozenset[str]
) -> list[Result]:
    missing = ", ".join(sorted(SCOPES - scopes))
    results = [fail("Slack: scopes", scope_remedy(missing)) if missing else ok("Slack: scopes")]
    if settings.app_token:
        opening = api.call("apps.connections.open", token=settings.app_token.get_secret_value())
        results.append(await attempted("Slack: app token", opening))
    return results

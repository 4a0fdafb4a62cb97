"""What `whyjob doctor` asks of Mattermost."""

from bot.config.platforms import MattermostSettings
from bot.doctor.result import Result, Status, attempted, ok
from bot.mattermost.api import MattermostApi
from bot.mattermost.chat import MattermostChat
from handlers.ports.chat import ChatError

HINT = "[job id | status | limits | check | watch | whoami | help]"


async def check_mattermost(
    settings: MattermostSettings, api: MattermostApi, chat: MattermostChat, by_email: bool
) -> list[Result]:
    results = [await attempted("Mattermost: member of a team", _in_a_team(api))]
    if settings.vouch_for == "username":
        results.append(ok("Mattermost: user names are taken as cluster accounts"))
    elif by_email:
        results.append(
            await attempted("Mattermost: e-mail addresses map to accounts", _addresses(chat))
        )
    if settings.command_token:
        what = "Mattermost: /whyjob has autocomplete"
        results.append(await attempted(what, _autocomplete(api), Status.WARN))
    return results


async def _addresses(chat: MattermostChat) -> None:
    if chat.server.get("ShowEmailAddress") == "false":
        raise ChatError(
            "The server hides addresses from me. Turn on PrivacySettings.ShowEmailAddress."
        )
    if not chat.trusts_email:
        raise ChatError(
            "The server does not verify addresses, so I trust none. If people cannot change"
            " theirs, as with LDAP or single sign-on, set MATTERMOST_VOUCH_FOR=email."
        )


async def _autocomplete(api: MattermostApi) -> None:
    """Only a check: a bot with the role Member is not allowed to edit slash commands."""
    for team in await api.get("/users/me/teams"):
        offered = await api.get(f"/teams/{team['id']}/commands/autocomplete")
        if not any(command["trigger"] == "whyjob" for command in offered):
            raise ChatError(
                f"In the team {team['name']}, edit /whyjob under Integrations > Slash Commands."
                f" Turn on Autocomplete, with the hint {HINT}"
            )


async def _in_a_team(api: MattermostApi) -> None:
    if not await api.get("/users/me/teams"):
        raise ChatError("Add the bot to a team, with Invite People in the team's menu.")

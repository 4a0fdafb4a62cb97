"""Sends a hand-over to on-call: one alert that is kept up to date, and one reminder."""

from dataclasses import replace
from datetime import timedelta

import structlog

from handlers.core.app import App
from handlers.oncall import duty
from handlers.oncall.alert_cards import alert_card, webhook_body
from handlers.ports.chat import ChatError, Place
from handlers.store import amend
from handlers.store.records import Handover, Sighting, Stage

log = structlog.get_logger()

_RETRY_AFTER = timedelta(minutes=2)


async def publish(app: App, key: str) -> bool:
    """Send the alert, or update it if it was sent before. Returns whether anyone got it."""
    async with app.alerting:
        handover = await app.store.get(Handover, key)
        if handover is None or handover.stage == Stage.QUIET:
            return False
        if handover.alerts:
            await _update(app, handover)
        elif handover.sent_at is None and handover.stage == Stage.OPEN:
            mine = await app.store.swap(replace(handover, sent_at=app.now()))
            if mine is None:
                return True
            handover = await _send(app, mine)
    paged = await _page(app, key, "opened")
    if handover.incident:
        await _page(app, key, "incident")
    if handover.stage != Stage.OPEN:
        await _page(app, key, handover.stage)
    return bool(handover.alerts) or paged


async def chase(app: App) -> None:
    """Resend alerts that reached nobody, and send one reminder of an unclaimed hand-over."""
    now = app.now()
    for handover in await app.store.find(Handover, stage=Stage.OPEN):
        if handover.reminded:
            continue
        waited = now - (handover.sent_at or handover.at)
        unsent = not handover.alerts and bool(app.settings.staff or app.settings.staff_groups)
        unpaged = app.pager is not None and "opened" not in handover.paged
        if waited >= app.settings.remind_after:
            if await app.store.swap(replace(handover, reminded=True)):
                await _remind(app, handover)
        elif (unsent or unpaged) and waited >= _RETRY_AFTER:
            again = handover if handover.alerts else replace(handover, sent_at=None)
            if await app.store.swap(again):
                await publish(app, handover.key)


async def _post(app: App, handover: Handover, lead: str = "") -> Handover:
    sightings = await app.store.find(Sighting, handover=handover.key)
    with structlog.contextvars.bound_contextvars(handover=handover.key):
        posted = await duty.notify(app, lambda chat: alert_card(chat, handover, sightings, lead))

    def with_alerts(latest: Handover) -> Handover:
        return replace(latest, alerts=(*latest.alerts, *posted))

    return await amend(app.store, Handover, handover.key, with_alerts) or handover


async def _send(app: App, handover: Handover) -> Handover:
    sent = await _post(app, handover)
    # Another replica changed the hand-over meanwhile, when there was no alert yet to update.
    if sent.version > handover.version + 1:
        await _update(app, sent)
    return sent


async def _update(app: App, handover: Handover) -> None:
    sightings = await app.store.find(Sighting, handover=handover.key)
    for platform, channel, post in map(str.split, handover.alerts):
        if (chat := app.chats.get(platform)) is None:
            continue
        card = alert_card(chat, handover, sightings)
        if app.alerts_shown.get(f"{channel} {post}") == card:
            continue
        try:
            await chat.update(Place(channel), post, card)
            app.alerts_shown[f"{channel} {post}"] = card
        except ChatError as error:
            log.warning("cannot update an alert", handover=handover.key, error=str(error))


async def _remind(app: App, handover: Handover) -> None:
    await _post(app, handover, "Still unclaimed")
    await _page(app, handover.key, "opened")
    await _page(app, handover.key, "reminder")


async def _page(app: App, key: str, event: str) -> bool:
    """Send an event to the webhook, unless that was done before. Returns whether it is sent."""
    while app.pager and (handover := await app.store.get(Handover, key)):
        if event in handover.paged:
            return True
        if not await app.store.swap(replace(handover, paged=(*handover.paged, event))):
            continue
        sightings = await app.store.find(Sighting, handover=key)
        if await app.pager(webhook_body(event, handover, sightings)):
            return True

        def unpaged(latest: Handover) -> Handover:
            return replace(latest, paged=tuple(name for name in latest.paged if name != event))

        await amend(app.store, Handover, key, unpaged)
        break
    return False

"""Share: copy the link, or make and revoke links for people who have no account."""

import logging
from typing import Any
from urllib.parse import parse_qsl, urlencode

from dash import html
from flask import request

from genequilt.app import urls
from genequilt.app.browser import Icon
from genequilt.app.catalogue import Share
from genequilt.app.context import current_library, current_settings, is_guest
from genequilt.app.pages.frame import Asked, Dialog, ask_button, date, text_field
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.visitor import visitor

_STOPPED = {"revoked": "Revoked", "binned": "Stopped when the result was deleted"}

log = logging.getLogger("genequilt.access")


def share_control(shown: Shown) -> Any:
    label = [Icon("link"), "Share"]
    if current_settings().hosted and not is_guest():
        return ask_button(label, "share", "button primary", result=shown.id)
    return parts.button(label, "button primary", action="clipboard.mjs:copyLink")


def share(asked: Asked) -> Dialog:
    result_id = asked["result"]
    for_lab = [
        html.Div([html.H3("With the lab"), html.P("Members sign in, and can go on from here.")]),
        parts.button("Copy link", action="clipboard.mjs:copyLink"),
    ]
    reach = (
        "A guest link needs no account. It opens this result with its views and downloads,"
        " including the matrix, and nothing else."
    )
    make = [
        text_field("label", "Who is it for?", placeholder="Reviewers, a collaborator…"),
        ask_button("Make a guest link", "add-share", "button primary", result=result_id),
    ]
    links = [_link_row(link) for link in current_library().catalogue.shares.of(result_id)]
    content = [
        html.Div(for_lab, className="line"),
        html.Div([html.H3("With anyone"), html.P(reach)], className="part"),
        html.Div(make, className="line entry"),
        html.Div(links, className="links") if links else None,
    ]
    return Dialog("Share this view", content)


def add_share(asked: Asked) -> Dialog:
    library, result_id = current_library(), asked["result"]
    view = library.pinned_view(result_id, dict(parse_qsl(asked["view"])))
    link = library.catalogue.shares.add(result_id, urlencode(view), asked["label"])
    log.info("%s shared result %s as link:%.6s", visitor().name, result_id, link.token)
    return share(asked)._replace(copy=_address(link), news="Guest link copied.")


def switch_share(asked: Asked) -> Dialog:
    on = asked["turn"] == "on"
    current_library().catalogue.shares.switch(asked["token"], on=on)
    log.info("%s turned %s link:%.6s", visitor().name, "on" if on else "off", asked["token"])
    return share(asked)._replace(news="The link works again." if on else "Link revoked.")


def described(link: Share) -> list[Any]:
    made = f"Made by {link.owner}, {date(link.created)}" if link.owner else date(link.created)
    state = _STOPPED.get(link.stopped) or _address(link)
    title = [html.B(link.label or "Guest link"), html.Small(made)]
    return [html.Div(title, className="title"), html.Small(state, className="address")]


def _link_row(link: Share) -> html.Div:
    which = {"token": link.token, "result": link.result}
    if link.stopped:
        buttons = [ask_button("Turn on again", "switch-share", turn="on", **which)]
    else:
        buttons = [
            parts.button(
                "Copy",
                action="clipboard.mjs:copyText",
                text=_address(link),
                news="Guest link copied.",
            ),
            ask_button("Revoke", "switch-share", "button danger", turn="off", **which),
        ]
    kind = "line stopped" if link.stopped else "line"
    return html.Div([html.Div(described(link)), *buttons], className=kind)


def _address(link: Share) -> str:
    origin = current_settings().public_origin or request.origin or request.host_url.rstrip("/")
    return origin + urls.shared(link.token)

"""What every page has in common."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import dash_mantine_components as dmc
from dash import html
from flask import current_app

from genequilt.app import urls
from genequilt.app.browser import Icon, logo_address
from genequilt.app.context import current_settings, is_guest
from genequilt.app.jobs.manager import JobManager
from genequilt.app.views import parts
from genequilt.app.visitor import visitor

type Asked = Mapping[str, str]
"""What a dialog's button sends: its own data, the dialog's fields and the link's `view`."""


class Page(NamedTuple):
    """`job` is watched once the page is up.

    Loading plotly freezes a page for up to a second. It is done ahead only if `charts` come next.
    """

    title: str
    content: list[Any]
    job: dict[str, Any] | None = None
    charts: bool = False


class Dialog(NamedTuple):
    """With no content, the dialog closes and the page is built again."""

    title: str = ""
    content: Sequence[Any] = ()
    news: str = ""
    copy: str = ""


def ask_button(label: Any, step: str, style: str = "button", **data: str) -> Any:
    """A button that one of the steps in `dialogs` answers."""
    return parts.with_data(parts.button(label, style, action="dialogs.mjs:ask", step=step), **data)


def text_field(name: str, label: str, **options: Any) -> Any:
    return dmc.TextInput(name=name, label=label, size="xs", autoComplete="off", **options)


def date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def job_request(task: dict[str, Any], title: str, back: str) -> dict[str, Any]:
    """Starts the job, for the page to follow. `back` is where it goes if the job is cancelled."""
    jobs: JobManager = current_app.extensions["jobs"]
    return {"task": task, "follow": jobs.start(task).id, "title": title, "back": back}


def header(subject: Any = None, *tools: Any) -> html.Header:
    logo = html.Img(src=logo_address(), alt="")
    theme = dmc.ColorSchemeToggle(
        lightIcon=Icon("sun"),
        darkIcon=Icon("moon"),
        className="icon-button",
        variant="transparent",
    )
    parts.labelled(theme, "Switch between light and dark")
    leads_to = "The view that was shared" if is_guest() else "Library"
    home = html.A([logo, "genequilt"], href=urls.LIBRARY, className="brand", title=leads_to)
    left = [home, html.Div(subject, className="subject")]
    if is_guest():
        left.append(html.Span("Shared with you · read only", className="guest-badge"))
    return html.Header([*left, *tools, theme, _account()], className="top")


def _account() -> html.Details | None:
    who = visitor()
    if not who.name:
        return None
    items: list[Any] = [html.Small(f"{who.name}, admin" if who.admin else who.name)]
    if current_settings().access == "accounts":
        items += [
            html.A("Change password", href=urls.PASSWORD, target="_self"),
            html.Form(html.Button("Sign out"), action=urls.SIGN_OUT, method="post"),
        ]
    opener = parts.labelled(html.Summary(who.name[0].upper(), title=who.name), "Your account")
    return html.Details(
        [opener, html.Div(items, className="card")], className="popover menu account"
    )

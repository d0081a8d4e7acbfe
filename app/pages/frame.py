"""What every page has in common."""

from typing import Any, NamedTuple

import dash_mantine_components as dmc
from dash import html

from genequilt.app import urls
from genequilt.app.views import parts


class Page(NamedTuple):
    """`job` is started and watched once the page is up."""

    title: str
    content: list[Any]
    job: dict[str, Any] | None = None


def job_request(task: dict[str, Any], title: str, back: str) -> dict[str, Any]:
    """`back` is where the page goes if the job is cancelled."""
    return {"task": task, "title": title, "back": back}


def header(subject: Any = None, *tools: Any) -> html.Header:
    logo = html.Img(src=urls.asset("icons/logo.svg"), alt="")
    theme = dmc.ColorSchemeToggle(
        lightIcon=parts.icon("sun"),
        darkIcon=parts.icon("moon"),
        className="icon-button",
        variant="transparent",
    )
    parts.labelled(theme, "Switch between light and dark")
    home = html.A([logo, "genequilt"], href=urls.LIBRARY, className="brand", title="Library")
    return html.Header(
        [home, html.Div(subject, className="subject"), *tools, theme], className="top"
    )

"""The card that shows a job's progress. It is part of the shell, so it outlasts any one page."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from genequilt.app.browser import in_browser
from genequilt.app.jobs.manager import JobManager
from genequilt.app.jobs.tasks import perform
from genequilt.app.views import parts
from genequilt.app.visitor import visitor


def layout() -> list[Any]:
    """assets/jobs.mjs fills in the texts and shows the buttons that suit the job's state."""
    buttons = [
        parts.with_data(
            html.Button("Cancel", id="cancel-job", className="button when-running"),
            action="jobs.mjs:cancel",
        ),
        parts.button("Close", "button when-stopped", action="jobs.mjs:close"),
        parts.button("Try again", "button primary when-stopped", action="jobs.mjs:retry"),
    ]
    card = [
        html.H2(),
        html.P(role="status"),
        html.Progress(max=1, className="when-running"),
        html.Div(buttons, className="actions"),
    ]
    stores = [
        dcc.Store(name) for name in ("job-request", "job-progress", "job-outcome", "job-cancel")
    ]
    return [html.Section(card, id="job-card", className="job-card"), *stores]


def register(app: Dash, jobs: JobManager) -> None:
    app.callback(
        Output("job-outcome", "data"),
        Input("job-request", "data"),
        background=True,
        progress=[Output("job-progress", "data")],
        interval=1,  # the manager holds each poll until there is news
        prevent_initial_call=True,
    )(perform)

    app.callback(Input("job-cancel", "data"), prevent_initial_call=True)(
        lambda request: jobs.queue.cancel(request["task"], visitor())
    )
    for store, name in (("job-progress", "showProgress"), ("job-outcome", "finish")):
        in_browser(app, "jobs.mjs", name, Input(store, "data"), prevent_initial_call=True)

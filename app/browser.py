"""Callbacks that run in the browser, in the ES modules under assets/."""

from typing import Any

from dash import Dash

from genequilt.app import urls


def in_browser(app: Dash, module: str, function: str, *dependencies: Any, **options: Any) -> None:
    """Register a function that `module` exports as a clientside callback."""
    source = f"async (...values) => (await import('{urls.asset(module)}')).{function}(...values)"
    app.clientside_callback(source, *dependencies, **options)  # type: ignore[no-untyped-call]

"""Calls from Dash into the ES modules under assets/."""

from genequilt.app import urls


def browser_function(module: str, name: str) -> str:
    """The source of a clientside callback that hands its arguments to an exported function."""
    return f"async (...values) => (await import('{urls.asset(module)}')).{name}(...values)"

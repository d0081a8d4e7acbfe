"""What runs in the browser, from the ES modules under assets/, as Python sees it."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dash import ClientsideFunction, Dash
from dash.development.base_component import Component

ASSETS = (Path(__file__).resolve().parents[1] / "assets").resolve()


def in_browser(app: Dash, module: str, function: str, *dependencies: Any, **options: Any) -> None:
    """Register a function that `module` exports as a clientside callback."""
    named = ClientsideFunction("modules", f"{module}:{function}")
    app.clientside_callback(named, *dependencies, **options)  # type: ignore[no-untyped-call]


@cache
def icon_text(name: str) -> str:
    file = ASSETS / "icons" / f"{name}.svg"
    return file.read_text("utf-8").strip() if file.exists() else ""


def logo_address() -> str:
    """It holds the picture, which a browser would ask for again whenever the link changed."""
    return "data:image/svg+xml," + quote(icon_text("logo"), safe="/:=,")


class _OwnComponent(Component):
    """The function of the same name in assets/components.mjs draws it."""

    _namespace = "genequilt"
    _valid_wildcard_attributes: list[str] = []  # noqa: RUF012

    def __init__(self, **props: Any) -> None:
        self._type, self._prop_names = type(self).__name__, list(props)
        super().__init__(**props)  # type: ignore[no-untyped-call]


class Fold(_OwnComponent):
    """`html.Details` whose content is not drawn until it is opened. Callbacks still read it."""

    def __init__(self, summary: Any, content: Any, kind: str, *, is_open: bool = False) -> None:
        super().__init__(children=[summary, content], className=kind, open=is_open)


class Drawing(_OwnComponent):
    """An element for `draw(element, data)` of `module` to fill."""

    def __init__(self, module: str, data: Any, kind: str) -> None:
        super().__init__(module=module, data=data, className=kind)


class Markup(_OwnComponent):
    """`html` elements that no callback reads or changes. Dash then keeps no state for each."""

    def __init__(self, *content: Any) -> None:
        super().__init__(content=list(content))


class Icon(_OwnComponent):
    """Drawn in the page. A request for each icon would take longer than the page itself."""

    def __init__(self, name: str) -> None:
        super().__init__(svg=icon_text(name))

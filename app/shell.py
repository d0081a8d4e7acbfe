"""The one HTML document, arranged so that a new visitor waits for as little as possible."""

import json
import re
from functools import cache
from typing import Any

import dash
from dash._utils import to_json
from flask import Response, request

from genequilt.app import urls
from genequilt.app.access.other_sites import content_security_policy
from genequilt.app.browser import ASSETS, logo_address
from genequilt.app.context import is_guest

# dash-mantine-components needs React 19.
dash._dash_renderer._set_react_version("19.2.4")  # type: ignore[no-untyped-call]

# Scripts that assets/libraries.mjs loads when a page needs them: a pattern for those that Dash
# would load at once, and the parts that they would then ask for one after another.
_DEFERRED = {
    "charts": (
        "/polyfill|/dcc/",
        [
            "dash/dcc/async-graph.js",
            "dash/dcc/async-datepicker.js",  # the graph shares code with it
            "plotly/package_data/plotly.min.js",
        ],
    ),
    "grids": ("/dash_ag_grid/", ["dash_ag_grid/async-community.js"]),
}
_NOT_AT_ONCE = "|".join(["/dash_table/", *(pattern for pattern, _ in _DEFERRED.values())])

_DOCUMENT = """<!DOCTYPE html>
<html lang="en">
<head>
{metas}
<title>{title}</title>
<link rel="icon" href="{icon}">
<script>{{{theme}}}</script>
<style>{styles}</style>
{scripts}
<link rel="preload" as="fetch" crossorigin href="{mount}/_dash-layout">
<link rel="preload" as="fetch" crossorigin href="{mount}/_dash-dependencies">
{modules}
<script id="_dash-renderer" type="module" src="{main}"></script>
</head>
<body>
{app_entry}
{config}
<script id="libraries" type="application/json">{libraries}</script>
</body>
</html>"""


class Shell(dash.Dash):
    def _config(self) -> Any:
        """A guest's page sends its callbacks under the guest's link."""
        config = super()._config()  # type: ignore[no-untyped-call]
        return config | {"requests_pathname_prefix": urls.LIBRARY, "guest": is_guest()}

    def index(self, *arguments: Any, **named: Any) -> Response:
        shell = super().index(*arguments, **named)  # type: ignore[no-untyped-call]
        return Response(shell, headers={"Content-Security-Policy": content_security_policy(shell)})

    def interpolate_index(self, **parts: str) -> str:  # type: ignore[override]
        sources = re.findall(r'src="([^"]+)"', parts.pop("scripts"))
        suites = f"{urls.mount().prefix}/_dash-component-suites"
        libraries = {
            name: [source for source in sources if re.search(pattern, source.removeprefix(suites))]
            + [f"{suites}/{part}" for part in later]
            for name, (pattern, later) in _DEFERRED.items()
        }
        at_once = (s for s in sources if not re.search(_NOT_AT_ONCE, s.removeprefix(suites)))
        return _DOCUMENT.format(
            **parts,
            icon=logo_address(),
            theme=_text_of("theme.mjs"),
            styles=_text_of("styles/*.css"),
            scripts="".join(
                f'<script defer fetchpriority="high" src="{source}"></script>' for source in at_once
            ),
            mount=urls.mount().path,
            modules="".join(
                f'<link rel="modulepreload" href="{urls.asset(name)}">' for name in _imported()
            ),
            main=urls.asset("main.mjs"),
            libraries=json.dumps(libraries),
        )

    def serve_layout(self) -> Response:
        """With the page that asks in it, so that the server builds it while the scripts load."""
        layout = to_json(self.layout(request.referrer))  # type: ignore[no-untyped-call]
        return Response(layout, mimetype="application/json", headers={"Cache-Control": "no-store"})


@cache
def _text_of(pattern: str) -> str:
    return "".join(path.read_text("utf-8") for path in sorted(ASSETS.glob(pattern)))


@cache
def _imported() -> list[str]:
    """What main.mjs imports, which a browser would find one round trip at a time."""
    modules = [ASSETS / "main.mjs"]
    for module in modules:
        imported = re.findall(r'^import [^;]*?"(\.[^"]+)";', module.read_text("utf-8"), re.M)
        modules += {(module.parent / name).resolve() for name in imported} - set(modules)
    return sorted(module.relative_to(ASSETS).as_posix() for module in modules[1:])

"""The import page's side panel: the settings that apply to this file, and its companions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dash import html

from genequilt.app import forms, urls
from genequilt.app.browser import Fold
from genequilt.app.uploads import Reading, Role, Upload
from genequilt.app.views import parts
from genequilt.core.parameters import Setting
from genequilt.core.readers import ReadOptions
from genequilt.core.readers.limits import MOST_BYTES

_COMPANIONS: dict[Role, tuple[str, str]] = {
    "samples": ("Sample sheet", "A row for each sample, or a CLS file."),
    "layout": ("Layout", "A GAL file names the spots; Affymetrix chips need their CDF."),
    "platform": ("Platform table", "Names the gene of each probe."),
}


def panel(upload: Upload, reading: Reading, chosen: Mapping[str, Any]) -> html.Aside:
    """A setting that the problem names stands first. The rarely needed ones are folded away."""
    applying = [s for s in ReadOptions.settings() if s.name in reading.offered or s.name in chosen]
    asked = [s for s in applying if _flag(s) in reading.problem]
    usual = [s for s in applying if s not in asked and (not s.advanced or s.name in chosen)]
    folded = [s for s in applying if s not in asked + usual]

    def controls(settings: list[Setting]) -> list[Any]:
        return [_control(setting, reading, chosen) for setting in settings]

    fields = controls([replace(setting, blank="Choose…") for setting in asked] + usual)
    # Slides get their layout where they are reviewed, which may number its blocks anew.
    scanned = "layout" in reading.offered and not upload.batch_mark.exists()
    if reading.dataset or scanned:
        roles = [role for role in _COMPANIONS if scanned or role != "layout"]
        roles.sort(key=lambda role: f"--{role}" not in reading.problem)  # a drop goes to the first
        fields += [_companion(upload, reading, role) for role in roles]
    if folded:
        inside = html.Div(controls(folded), className="fields")
        fields.append(Fold(html.Summary("Names, rows and columns"), inside, "fold"))
    title = html.H2("Your answer" if reading.asks else "Anything wrong? Correct it")
    return html.Aside(
        [title, html.Div(fields, className="fields scrolls")],
        className="settings corrections",
        hidden=not fields,
    )


def in_page_words(message: str) -> str:
    """Messages name the command line's flags. Here they name the fields."""
    titles = {_flag(setting): setting.title for setting in ReadOptions.settings()}
    titles |= {f"--{role}": title for role, (title, _) in _COMPANIONS.items()}
    return re.sub(r"--[a-z-]+", lambda m: f"“{titles[m[0]]}”" if m[0] in titles else m[0], message)


def _flag(setting: Setting) -> str:
    return "--" + setting.name.replace("_", "-")


def _control(setting: Setting, reading: Reading, chosen: Mapping[str, Any]) -> Any:
    value, names = chosen.get(setting.name, setting.default), reading.offered.get(setting.name, [])
    if setting.kind is str and not setting.choices:
        setting = replace(setting, choices={name: name for name in [*names, value] if name})
    return forms.control("reading", setting, value, names)


def _companion(upload: Upload, reading: Reading, role: Role) -> html.Div:
    file, (title, hint) = upload.file(role), _COMPANIONS[role]
    label = f"Add a {title.lower()}…"
    if file:
        label, hint = "Remove", file.name
    elif found := reading.offered.get(role):
        label = f"Replace the {title.lower().split()[-1]}…"
        hint = f"{found[0]}, found among the files."
    button = parts.button(
        label,
        action="uploads.mjs:removeSheet" if file else "uploads.mjs:chooseSheet",
        to=urls.companion(upload.id, role),
        limit=MOST_BYTES,
    )
    return html.Div([html.Label(title), button, html.P(hint, className="hint")], className="field")

"""Forms from parameter models."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

from genequilt.app.browser import Fold
from genequilt.core.errors import InputError
from genequilt.core.parameters import Parameters, Setting


def form(
    kind: str,
    models: Sequence[type[Parameters]],
    values: Mapping[str, Any],
    suggestions: Mapping[str, Sequence[str]] | None = None,
    hidden: Sequence[str] = (),
) -> list[Any]:
    """Controls with the ids `{kind: name}`.

    `suggestions` has the names on offer: for each kind, or for one setting under "for <name>".
    """
    settings = [s for model in models for s in model.settings() if s.name not in hidden]
    offered = suggestions or {}
    controls = {
        s.name: control(
            kind,
            s,
            values.get(s.name, s.default),
            offered.get(f"for {s.name}") or offered.get(s.names or "samples", ()),
        )
        for s in settings
    }
    usual = [controls[s.name] for s in settings if not s.advanced]
    advanced = [s for s in settings if s.advanced]
    if not advanced:
        return usual
    changed = any(values.get(s.name, s.default) not in (s.default, []) for s in advanced)
    folded = html.Div([controls[s.name] for s in advanced], className="fields")
    return [
        *usual,
        Fold(html.Summary("Advanced"), folded, "fold", is_open=changed),
    ]


def control(
    kind: str, setting: Setting, value: Any, suggestions: Sequence[str] = (), **own: Any
) -> Any:
    shared = {
        "id": {kind: setting.name},
        "label": setting.title,
        "description": setting.hint,
        "inputWrapperOrder": ["label", "input", "error", "description"],
        "placeholder": setting.blank,
        "size": "xs",
    } | own
    if setting.choices:
        data = [{"value": choice, "label": label} for choice, label in setting.choices.items()]
        optional = setting.default is None
        return dmc.Select(data=data, value=value, allowDeselect=False, clearable=optional, **shared)
    if setting.kind is bool:
        data = [{"value": "false", "label": "No"}, {"value": "true", "label": "Yes"}]
        return dmc.Select(data=data, value=str(value).lower(), allowDeselect=False, **shared)
    names = list(dict.fromkeys(suggestions))
    if setting.names == "levels":
        return _pair(kind, setting, value or (None, None), names, shared)
    if setting.kind is str:
        offered = list(dict.fromkeys([*names, *filter(None, [value])]))
        return dmc.Select(data=offered, value=value or None, clearable=True, **shared)
    if setting.kind is tuple:
        return dmc.TagsInput(data=names, value=list(value), splitChars=[], limit=200, **shared)
    return dmc.NumberInput(
        value="" if value is None else value,
        min=setting.lowest,
        max=setting.highest,
        clampBehavior="none",  # a value out of range is explained, not silently changed
        allowDecimal=setting.kind is float,
        step=0.05 if setting.highest == 1 else 1,
        **shared,
    )


def _pair(
    kind: str, setting: Setting, value: Sequence[Any], names: list[str], shared: dict[str, Any]
) -> html.Div:
    """One group over another, as the controls "<name>:0" and "<name>:1"."""
    own = {"description": None}, {"label": None, "aria-label": "Over", "leftSection": "over"}
    selects = []
    for place, chosen in enumerate(value):
        options = shared | own[place] | {"id": {kind: f"{setting.name}:{place}"}}
        width = 40 if place else None
        selects.append(
            dmc.Select(data=names, value=chosen, clearable=True, leftSectionWidth=width, **options)
        )
    return html.Div(selects, className="pair")


def entered(kind: str, ids: Sequence[Mapping[str, str]], values: Sequence[Any]) -> dict[str, Any]:
    """The values of `{kind: ALL}` by name. A blank field is None."""
    found = {
        id_[kind]: None if value == "" else value for id_, value in zip(ids, values, strict=True)
    }
    for name in [key.removesuffix(":0") for key in found if key.endswith(":0")]:
        pair = found.pop(f"{name}:0"), found.pop(f"{name}:1")
        if any(pair) and not all(pair):
            raise InputError(f"Choose both groups of the {name}, or clear both.")
        found[name] = pair if all(pair) else None
    return found

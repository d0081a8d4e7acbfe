"""The workspace: the rail of methods, one method's form, its figure and the inspector."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update

from genequilt.app import forms, urls
from genequilt.app.browser import Icon, Markup
from genequilt.app.context import current_library, is_guest
from genequilt.app.library import preparation_mark
from genequilt.app.pages.frame import Page, header, job_request
from genequilt.app.pages.sharing import share_control
from genequilt.app.pages.tools import result_tools
from genequilt.app.shown import Shown, show
from genequilt.app.views import controls, parts, prepare, view_of
from genequilt.app.views.annotated import annotated_dataset
from genequilt.app.views.inspector import inspector
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.methods import SUMMARIES
from genequilt.core.parameters import Parameters
from genequilt.core.recipe import Recipe, Seed
from genequilt.core.wording import counted, listed

_HOW_TO_ANNOTATE = (
    "No annotation sorts the samples into groups with enough replicates. Add a column such as"
    " “treatment”, typed in or filled from the sample names, or drop the file again together"
    " with a sample sheet."
)
_OR_AGAINST_ZERO = " If each array holds the whole comparison, test against zero (under Advanced)."


def form_page(dataset_id: str, method: str, like: str | None) -> Page:
    """A method not yet run. It keeps the preparation of the recipe `like`."""
    if method not in SUMMARIES:
        raise NotFoundError("genequilt has no such method. Check that the link is whole.")
    store, settings, came_back = current_library().store, {}, False
    if like:
        model = store.load_recipe(like)
        came_back = model.method.name == method
        settings = model.settings() if came_back else model.preparation.model_dump()
    recipe = Recipe.from_settings(dataset_id, method, settings)
    dataset = annotated_dataset(dataset_id)
    recipe = replace(recipe, preparation=recipe.preparation.completed(dataset))
    if view_of(method).runs_unasked and not came_back:
        return job_page(store.save_recipe(recipe.pinned(dataset)))
    try:
        recipe = replace(recipe, parameters=recipe.parameters.completed(dataset))
        advice = f"{SUMMARIES[method]} The settings on the left are a good start."
        run = parts.button(_run_label(recipe), "button primary", action="navigation.mjs:run")
        notice = parts.notice(recipe.method.title, advice, run)
    except InputError:
        link = urls.samples(dataset_id, store.save_recipe(recipe))
        annotate = html.A("Annotate the samples", href=link, className="button primary")
        ratios = method == "differential" and dataset.scale in ("ratio", "log-ratio")
        advice = _HOW_TO_ANNOTATE + _OR_AGAINST_ZERO * ratios
        notice = parts.notice("First say which sample is which", advice, annotate)
    return _workspace(recipe, [Icon(method), notice])


def job_page(recipe_key: str) -> Page:
    recipe = current_library().store.load_recipe(recipe_key)
    return _workspace(recipe, [])._replace(job=_fit_request(recipe))


def result_page(result_id: str, view: Mapping[str, str]) -> Page:
    shown = show(current_library(), result_id, view)
    shown.enrichment  # noqa: B018  Unknown gene sets are reported here, and not by a callback.
    recipe = shown.result.recipe
    return _workspace(
        recipe,
        [
            *view_of(recipe.method.name).panel(shown, view),
            *_if_outdated(recipe),
            *controls.stores(shown, view),
        ],
        shown,
        view,
    )


def to_job(recipe: Recipe) -> dict[str, Any]:
    """The page stays up while the job runs, and the job's link finds it again after a reload."""
    key = current_library().store.save_recipe(recipe)
    return {"link": urls.job(key), "job": _fit_request(recipe)}


def register(app: Dash) -> None:
    app.callback(
        Output("destination", "data", allow_duplicate=True),
        Output("form-problem", "children"),
        Input("run", "n_clicks"),
        State({"setting": ALL}, "value"),
        State({"setting": ALL}, "id"),
        State("recipe", "data"),
        prevent_initial_call=True,
    )(_run)


def _if_outdated(recipe: Recipe) -> list[html.P]:
    changed = [] if is_guest() else recipe.outdated(annotated_dataset(recipe.dataset))
    text = f"{listed(changed)} changed after this was run. Run it again to use the new values."
    return [html.P(text, className="stale")] if changed else []


def _workspace(
    recipe: Recipe, figure: list[Any], shown: Shown | None = None, view: Mapping[str, str] = {}
) -> Page:
    entry = current_library().catalogue.dataset(recipe.dataset)
    subject = [
        html.H1(entry.title),
        html.Span(f"{entry.genes:,} genes × {counted(entry.samples, 'sample')}"),
    ]
    columns = [
        None if is_guest() else _rail(recipe),
        _settings(recipe, shown),
        html.Main(figure, className="stage" if shown else "stage vacant"),
    ]
    if shown and len(shown.result.groups):
        columns.append(inspector(shown, view))
    samples = html.A(
        "Samples",
        href=urls.samples(entry.id, shown.id if shown else recipe.key),
        className="button members-only",
        title="Edit the samples' annotations",
    )
    content = [
        header(subject, samples, *([*result_tools(shown), share_control(shown)] if shown else [])),
        html.Div(columns, className="columns"),
        dcc.Store("recipe", data=recipe.to_json()),
    ]
    method = view_of(recipe.method.name)
    return Page(f"{method.label} · {entry.title}", content, charts=method.charts)


def _rail(recipe: Recipe) -> html.Nav:
    """Each method leads to its latest result under this preparation, or else to its form."""
    library, mark = current_library(), preparation_mark(recipe.preparation)
    latest = {
        r.method: r.id for r in library.catalogue.results(recipe.dataset) if r.preparation == mark
    }
    like = library.store.save_recipe(recipe)
    links = []
    for method, summary in SUMMARIES.items():
        href = (
            urls.result(latest[method])
            if method in latest
            else urls.method_form(recipe.dataset, method, like)
        )
        link = html.A([Icon(method), view_of(method).label], href=href, title=summary)
        if method == recipe.method.name:
            setattr(link, "aria-current", "page")
        links.append(link)
    return html.Nav(Markup(*links), className="rail")


def _settings(recipe: Recipe, shown: Shown | None) -> html.Aside:
    dataset = annotated_dataset(recipe.dataset)
    names = {"samples": dataset.sample_ids, "columns": dataset.samples.columns[1:].tolist()}
    names |= view_of(recipe.method.name).suggestions(dataset, recipe.parameters)
    if recipe.method.name == "prepare":
        fields = prepare.fields(recipe, dataset, names)
    else:
        models: list[type[Parameters]] = [
            recipe.method.parameters,
            *([Seed] if recipe.method.uses_seed else []),
        ]
        fields = forms.form("setting", models, recipe.settings(), names)
    notes = shown.result.notes if shown else ()
    if shown and not notes and recipe.method.name == "prepare":
        notes = ("Nothing needed changing.",)
    parts_in_order = [
        html.H2(recipe.method.title),
        html.Fieldset(fields, className="fields scrolls", disabled=is_guest()),
        html.P(id="form-problem", className="problem", role="alert"),
        html.Button(_run_label(recipe), id="run", className="button primary members-only"),
    ]
    if notes:
        parts_in_order.append(
            html.Div([html.H3("What was done"), parts.note_list(notes)], className="done scrolls")
        )
    return html.Aside(parts_in_order, className=f"settings {recipe.method.name}")


def _run_label(recipe: Recipe) -> str:
    return "Apply" if recipe.method.name == "prepare" else "Run"


def _fit_request(recipe: Recipe) -> dict[str, Any]:
    back = urls.method_form(recipe.dataset, recipe.method.name, recipe.key)
    return job_request({"kind": "fit", "recipe": recipe.key}, recipe.method.title, back)


def _run(
    clicks: int | None, values: list[Any], ids: list[Any], record: dict[str, Any]
) -> tuple[Any, str]:
    if not clicks:
        return no_update, ""
    before = Recipe.from_json(record)
    try:
        settings = before.settings() | forms.entered("setting", ids, values)
        recipe = Recipe.from_settings(before.dataset, before.method.name, settings)
        recipe = recipe.pinned(annotated_dataset(before.dataset))
    except InputError as error:
        return no_update, str(error)
    return to_job(recipe), ""

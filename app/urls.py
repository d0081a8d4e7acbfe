"""Every link is built here. People keep links for years, so their forms do not change."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

LIBRARY = "/"
UPLOADS = "/api/uploads"
GENE_SETS = "/api/gene-sets"
ONTOLOGIES = "/api/ontologies"


def _link(path: str, query: Mapping[str, Any] | None = None) -> str:
    given = {name: value for name, value in (query or {}).items() if value not in (None, "")}
    encoded = urlencode(given, doseq=True)
    return f"{path}?{encoded}" if encoded else path


def example(name: str) -> str:
    return f"/example/{name}"


def import_page(upload_id: str, query: Mapping[str, Any] | None = None) -> str:
    return _link(f"/import/{upload_id}", query)


def companion(upload_id: str, role: str) -> str:
    """Takes the sample sheet, platform table or ontology that goes with an upload."""
    return f"{UPLOADS}/{upload_id}/{role}"


def method_form(dataset_id: str, method: str, like: str | None = None) -> str:
    """A method that has not been run, with the settings of the recipe whose key is `like`."""
    return _link(f"/dataset/{dataset_id}/{method}", {"like": like})


def samples(dataset_id: str, came_from: str | None = None) -> str:
    return _link(f"/samples/{dataset_id}", {"result": came_from})


def job(recipe_key: str) -> str:
    return f"/job/{recipe_key}"


def result(result_id: str, view: Mapping[str, Any] | None = None) -> str:
    return _link(f"/result/{result_id}", view)


def result_data(result_id: str, name: str, view: Mapping[str, Any] | None = None) -> str:
    return _link(f"/api/results/{result_id}/{name}", view)


def asset(name: str) -> str:
    return f"/assets/{name}"

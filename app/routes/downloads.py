"""A result's files, and the selected genes, as the link's view groups them."""

import io
import zipfile
from collections.abc import Iterable

import pandas as pd
from flask import Blueprint, Response, abort, request, send_file

from genequilt.app import urls
from genequilt.app.context import current_library
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown, show
from genequilt.core import export
from genequilt.core.groups import GeneGroup, GeneGroups

routes = Blueprint("downloads", __name__)


@routes.get(urls.result_data("<result_id>", "files/<name>"))
def result_file(result_id: str, name: str) -> Response:
    shown = show(current_library(), result_id, request.args)
    files = dict(
        export.result_files(
            shown.result,
            shown.enrichment,
            inputs={"gene_sets": shown.gene_sets, "sheet": shown.sheet},
        )
    )
    if name in ("matrix.tsv", "all.zip") and "matrix.tsv" not in files:
        files["matrix.tsv"] = shown.result.dataset.to_table()
    if name != "all.zip":
        return _download(name, export.encoded(files[name]) if name in files else abort(404))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, content in files.items():
            with archive.open(member, "w", force_zip64=True) as file:
                file.writelines(export.encoded(content))
    return _download(f"{shown.result.recipe.method.name}-{result_id[:8]}.zip", [packed.getvalue()])


@routes.get(urls.result_data("<result_id>", "selection/genes.tsv"))
def selection_genes(result_id: str) -> Response:
    shown, group = _selection(result_id)
    table = shown.names.iloc[group.rows].reset_index(drop=True)
    if group.scores is not None:
        table[shown.result.groups.score_name.lower()] = group.scores
    values = shown.result.dataset.take_genes(group.rows).to_frame().reset_index(drop=True)
    return _download("genes.tsv", export.encoded(pd.concat([table, values], axis=1)))


@routes.get(urls.result_data("<result_id>", "selection/enrichment.tsv"))
def selection_enrichment(result_id: str) -> Response:
    shown, group = _selection(result_id)
    table = shown.enrichment.table(GeneGroups((group,), len(shown.names)), max_p=1)
    return _download("enrichment.tsv", export.encoded(table))


def _selection(result_id: str) -> tuple[Shown, GeneGroup]:
    shown = show(current_library(), result_id, request.args)
    return shown, selected_genes(shown, request.args.get("select")) or abort(404)


def _download(name: str, pieces: Iterable[bytes]) -> Response:
    content = io.BytesIO(b"".join(pieces))
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)

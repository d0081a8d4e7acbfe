"""Data for the canvas viewers. A result never changes, so browsers may keep all of it for ever."""

from typing import Any

import numpy as np
from flask import Blueprint, Response, abort, jsonify

from genequilt.app import urls
from genequilt.app.context import current_library
from genequilt.app.figures import tiles
from genequilt.app.shown import show, stored_result

routes = Blueprint("viewers", __name__)


@routes.after_request
def _keep_for_ever(response: Response) -> Response:
    if response.status_code == 200:
        response.headers["Cache-Control"] = "private, max-age=31536000, immutable"
    return response


@routes.get(
    urls.result_data("<result_id>", "tiles/<any(none,centre,zscore):how>/<int:level>/<int:number>")
)
def tile(result_id: str, how: Any, level: int, number: int) -> Response:
    return _binary(tiles.pyramid(current_library(), result_id, how).tile(level, number))


@routes.get(urls.result_data("<result_id>", "tree"))
def gene_tree(result_id: str) -> Response:
    tree = getattr(stored_result(current_library(), result_id).fit, "gene_tree", None) or abort(404)
    return _binary(tiles.drawable_tree(tree))


@routes.get(urls.result_data("<result_id>", "labels/<int:number>"))
def row_labels(result_id: str, number: int) -> Response:
    shown = show(current_library(), result_id, {})
    rows = shown.result.fit.gene_order()[number * tiles.TILE_ROWS :][: tiles.TILE_ROWS]
    return jsonify(shown.names.iloc[rows].to_numpy().tolist())


@routes.get(urls.result_data("<result_id>", "row/<int:position>"))
def row_values(result_id: str, position: int) -> Response:
    """One heatmap row exactly, with its samples in the matrix's order."""
    shown = show(current_library(), result_id, {})
    order, prepared = shown.result.fit.gene_order(), shown.result.prepared
    row = order[position] if position < len(order) else abort(404)
    values = prepared.dataset.values[row]
    first, last = np.searchsorted(prepared.imputed, [row * len(values), (row + 1) * len(values)])
    return jsonify(
        **shown.names.iloc[row].to_dict(),
        values=[None if np.isnan(value) else value for value in values.tolist()],
        imputed=(prepared.imputed[first:last] % len(values)).tolist(),
    )


def _binary(array: np.ndarray[Any, Any]) -> Response:
    return Response(array.tobytes(), mimetype="application/octet-stream")

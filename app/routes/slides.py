"""Pixels, spots and files of measured slides."""

import base64
from functools import partial

import numpy as np
from flask import Blueprint, Response, abort, jsonify, request

from genequilt.app import urls
from genequilt.app.context import current_library
from genequilt.app.figures import slides as pictures
from genequilt.app.routes.downloads import download, zipped
from genequilt.app.routes.viewers import binary, keep_for_ever
from genequilt.app.slides import SlideBox
from genequilt.app.uploads import Upload
from genequilt.app.views.slide_viewer import SPOTS_IN_CHUNK
from genequilt.core.export import Files, encoded
from genequilt.core.scans.array_list import read_array_list
from genequilt.core.scans.outputs import gpr_name, slide_files

routes = Blueprint("slides", __name__)
routes.after_request(keep_for_ever)


def _box() -> SlideBox:
    return SlideBox(current_library())


@routes.before_request
def refuse_binned() -> None:
    if slide_id := (request.view_args or {}).get("slide_id"):
        _box().refuse_binned(slide_id)


@routes.get(urls.slide_data("<slide_id>", "tiles/<int(max=12):level>/<int:down>/<int:across>"))
def tile(slide_id: str, level: int, down: int, across: int) -> Response:
    scan, slide = _box().pixels(slide_id), _box().slide(slide_id)[0]
    height, width = scan.green.shape
    if down * (pictures.TILE << level) >= height or across * (pictures.TILE << level) >= width:
        abort(404)
    return binary(pictures.tile(scan, slide, level, down, across))


@routes.get(urls.slide_data("<slide_id>", "spots"))
def spots(slide_id: str) -> Response:
    """For each spot: y, x, radius, its outline's middle (y, x), its faults and its ratio."""
    slide = _box().slide(slide_id)[0]
    columns = slide.centres, slide.radii, slide.middles, slide.found_faults, slide.log_ratios
    return binary(np.column_stack(columns).astype("<f4"))


@routes.get(urls.slide_data("<slide_id>", "outlines/<int:chunk>"))
def outlines(slide_id: str, chunk: int) -> Response:
    slide = _box().slide(slide_id)[0]
    part = slice(chunk * SPOTS_IN_CHUNK, (chunk + 1) * SPOTS_IN_CHUNK)
    bits = base64.b64encode(slide.outlines[part].tobytes()).decode()
    return jsonify(bits=bits, names=slide.names[part])


@routes.get(urls.batch_file("<batch_id>", "<int:number>", "<name>"))
def slide_file(batch_id: str, number: int, name: str) -> Response:
    box, batch = _box(), _box().batch(batch_id)
    if name == "slides.zip":
        files = {}
        for each in range(len(batch.slides)):
            slide = box.reviewed(batch, each)
            own, gpr = slide_files(slide), gpr_name(slide)
            for title in own:
                path = title if title == gpr else gpr.removesuffix("gpr") + title
                files[path] = partial(own.__getitem__, title)
        return zipped(name, Files(files))
    slide = box.reviewed(batch, number - 1)
    if name == "overlay.png":
        picture = pictures.overlay(box.pixels(batch.slides[number - 1]), slide)
        return download(name, [picture], "image/png")
    content = slide_files(slide).get(name)
    return abort(404) if content is None else download(name, encoded(content))


@routes.post(urls.array_lists())
def receive_array_list() -> dict[str, str]:
    upload = Upload.begin(current_library())
    try:
        path = upload.receive("layout", request.args.get("name", ""), request.stream)
        return {"id": _box().save_array_list(read_array_list(path))}
    finally:
        upload.discard()

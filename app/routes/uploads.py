"""Files arrive as the plain body of a POST, and are streamed to disk."""

from flask import Blueprint, request

from genequilt.app import urls
from genequilt.app.context import current_library
from genequilt.app.uploads import Upload
from genequilt.core.readers.gmt import read_gmt
from genequilt.core.readers.text import read_text

routes = Blueprint("uploads", __name__)


@routes.post(urls.UPLOADS)
def receive_matrix() -> dict[str, str]:
    upload = Upload.begin(current_library())
    upload.receive("matrix", request.args.get("name", ""), request.stream)
    return {"link": urls.import_page(upload.id), "sheet": urls.sample_sheet(upload.id)}


@routes.route(urls.sample_sheet("<upload_id>"), methods=["POST", "DELETE"])
def change_sample_sheet(upload_id: str) -> dict[str, str]:
    upload = Upload.find(current_library(), upload_id)
    if request.method == "POST":
        upload.receive("samples", request.args.get("name", ""), request.stream)
    else:
        upload.remove("samples")
    return {}


@routes.post(urls.GENE_SETS)
def receive_gene_sets() -> dict[str, str]:
    library = current_library()
    upload = Upload.begin(library)
    try:
        path = upload.receive("sets", request.args.get("name", ""), request.stream)
        return {"id": library.add_gene_sets(read_gmt(read_text(path)))}
    finally:
        upload.discard()

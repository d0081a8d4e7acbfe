"""Keep other web pages away from a dashboard that has no login."""

from urllib.parse import urlsplit

from flask import Response, abort, request

_OWN_NAMES = ("127.0.0.1", "localhost", "::1")


def refuse_other_sites() -> None:
    # A page can point its own name at this machine (DNS rebinding), but cannot change the Host.
    if urlsplit(request.host_url).hostname not in _OWN_NAMES:
        abort(403)
    origin = request.headers.get("Origin")
    if origin is not None and urlsplit(origin).netloc != request.host:
        abort(403)
    # Following a link from elsewhere is fine; loading data into another site's page is not.
    elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if elsewhere and request.headers.get("Sec-Fetch-Dest") != "document":
        abort(403)


def add_protective_headers(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["Referrer-Policy"] = "same-origin"
    return response

"""Assemble the dashboard."""

import gc
import threading

import dash
import numpy as np
import pandas as pd
from flask import Flask

from genequilt.app import pages, routes, urls
from genequilt.app.access import gate, other_sites, policy, request_log, signing_in
from genequilt.app.browser import ASSETS
from genequilt.app.figures import tiles
from genequilt.app.jobs.manager import JobManager
from genequilt.app.library import Library
from genequilt.app.routes import mounting
from genequilt.app.settings import Settings
from genequilt.app.shell import Shell
from genequilt.core.enrichment import Enrichment
from genequilt.core.examples import BUNDLED_GENE_SETS, bundled_gene_sets

# Warming up would slow the page that the browser asks for at the start.
_FIRST_PAGE_SECONDS = 0.7


def create_app(settings: Settings) -> tuple[dash.Dash, JobManager]:
    library = Library.open(settings.data_dir)
    settings = policy.settled(settings, library)
    library.store.sweep()
    jobs = JobManager(library, settings)
    server = _server(library, settings)
    server.extensions["jobs"] = jobs
    app = Shell(
        __name__,
        server=server,  # type: ignore[arg-type]
        routes_pathname_prefix="/",
        requests_pathname_prefix=f"{settings.prefix}/",
        title="genequilt",
        update_title=None,
        assets_folder=str(ASSETS),
        include_assets_files=False,
        suppress_callback_exceptions=True,
        background_callback_manager=jobs,
        on_error=pages.report_fault,
        enable_mcp=False,
        shared_storage=None,
    )
    with urls.mounted(urls.Mount(settings.prefix)):
        pages.register(app, jobs)
    gate.register(app)
    server.wsgi_app = mounting.under(settings.prefix, server.wsgi_app)  # type: ignore[method-assign,assignment]
    warming = threading.Timer(_FIRST_PAGE_SECONDS, warm_up)
    warming.daemon = True
    warming.start()
    return app, jobs


def _server(library: Library, settings: Settings) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.extensions.update(library=library, settings=settings)
    server.secret_key = library.catalogue.accounts.cookie_key()
    request_log.register(server)
    server.before_request(other_sites.refuse_other_sites)
    server.after_request(other_sites.add_protective_headers)
    if settings.access == "accounts":
        signing_in.register(server, settings)
    routes.register(server)
    return server


def warm_up() -> None:
    """Load the kernels that pages use, and compile them if that has not been done."""
    for name in BUNDLED_GENE_SETS:
        sets = bundled_gene_sets(name)
        Enrichment(pd.DataFrame({"id": sets.genes[:1]}), sets).test(np.arange(1))
    tiles.load_kernel()
    gc.freeze()  # a full collection would stop every request while it went through the libraries

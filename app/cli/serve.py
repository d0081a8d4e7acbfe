"""The commands that start the dashboard, and a worker for its jobs."""

import gc
import os
import signal
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from genequilt.app.cli.serving import existing_library, setting_flags, start_log
from genequilt.app.settings import LOOPBACK, Settings
from genequilt.core.errors import InputError


@click.command()
@setting_flags(*Settings.model_fields)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(no_browser: bool, **flags: Any) -> None:
    settings = Settings.checked(**flags)
    if not settings.broker:
        _warm_up(settings)  # in another process, while this one loads the dashboard

    gc.disable()  # all that the libraries make as they load is there to stay
    import waitress

    from genequilt.app.access.policy import settled
    from genequilt.app.archive.removal import in_use
    from genequilt.app.library import Library
    from genequilt.app.server import create_app
    from genequilt.core.readers.limits import MOST_BYTES

    gc.freeze()
    gc.enable()
    library = Library.open(settings.data_dir)
    settings = settled(settings, library)
    listener = _listen(settings)
    start_log(settings.log_level, "info" if settings.hosted else "warning")
    taken = f"genequilt is serving {library.root} already. Use that one, or another --data-dir."
    with in_use(library, taken):
        app, jobs = create_app(settings)
        address = _announce(settings, listener.getsockname()[1])
        if not (no_browser or settings.hosted):
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        try:
            waitress.serve(
                app.server,
                sockets=[listener],
                threads=settings.threads,
                connection_limit=500,
                asyncore_use_poll=True,  # select() fails once a descriptor's number passes 1023
                max_request_body_size=MOST_BYTES + 1,
                clear_untrusted_proxy_headers=False,  # `context.client_address` judges them
            )
        finally:
            jobs.close()


@click.command()
@setting_flags("broker", "data_dir", "jobs", "geo_mirror", "log_level")
def worker(data_dir: Path | None, **flags: Any) -> None:
    settings = Settings.checked(**flags)
    if not settings.broker:
        raise InputError("A worker needs the --broker that the dashboard was started with.")
    library = existing_library(data_dir)
    _warm_up(settings)

    from genequilt.app.jobs.workers import Workers

    start_log(settings.log_level, "info")
    workers = Workers(settings.broker, library)
    click.echo(f"Taking jobs for {library.root}, {settings.jobs} at a time. Ctrl-C stops it.")
    workers.work(settings.jobs)


def _warm_up(settings: Settings) -> None:
    from genequilt.app.jobs import processes

    os.environ["GENEQUILT_GEO_MIRROR"] = settings.geo_mirror  # jobs read it there
    processes.warm_up()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError:
        raise InputError(
            f"Port {settings.port} of {settings.host} is taken or not allowed; genequilt may be"
            " running already. Choose another (--port)."
        ) from None


def _announce(settings: Settings, port: int) -> str:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    address = f"http://{host}:{port}{settings.prefix}/"
    known_as = f", and at {settings.public_url}/ for its users" if settings.public_url else ""
    click.echo(f"genequilt is at {address}{known_as}")
    click.echo(f"Its library is in {settings.data_dir}. Ctrl-C stops it.")
    if settings.host not in LOOPBACK and not settings.public_url.startswith("https:"):
        click.echo(
            "Passwords and data cross the network unencrypted. Put a proxy with TLS in front, and"
            " give its address as --public-url.",
            err=True,
        )
    return address

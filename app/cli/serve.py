"""The command that starts the dashboard."""

import logging
import signal
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from genequilt.app.settings import Settings
from genequilt.core.errors import InputError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--host", help="A loopback address. [default: 127.0.0.1]")
@click.option("--port", type=int, help="0 takes any free port. [default: 8050]")
@click.option("--data-dir", type=click.Path(path_type=Path), help="The library's folder.")
@click.option("--jobs", type=int, help="Analyses that may run at once. [default: half the cores]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(no_browser: bool, **flags: Any) -> None:
    settings = _settings({name: value for name, value in flags.items() if value is not None})
    listener = _listen(settings)

    from genequilt.app.jobs import processes

    processes.warm_up()  # in another process, while this one loads the dashboard

    import waitress

    from genequilt.app.server import create_app
    from genequilt.core.readers.limits import MOST_BYTES

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, jobs = create_app(settings)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}/"
    click.echo(
        f"genequilt is at {address}\nIts library is in {settings.data_dir}. Ctrl-C stops it."
    )
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        waitress.serve(
            app.server,
            sockets=[listener],
            threads=8,
            connection_limit=500,
            max_request_body_size=MOST_BYTES + 1,
        )
    finally:
        jobs.close()


def _settings(flags: dict[str, Any]) -> Settings:
    try:
        settings = Settings(**flags)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The setting {problem['loc'][0]} is wrong. {problem['msg']}.") from None
    if settings.host not in _LOOPBACK:
        raise InputError(
            f"genequilt has no logins, so on {settings.host} anyone on the network could read your"
            " data. Leave --host out; to use it from another computer, forward the port with"
            f" ssh -L {settings.port}:127.0.0.1:{settings.port}."
        )
    return settings


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError:
        raise InputError(
            f"Port {settings.port} is taken or not allowed; genequilt may be running already."
            " Choose another (--port)."
        ) from None

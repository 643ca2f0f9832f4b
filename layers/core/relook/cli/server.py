"""The process behind `relook serve`: one socket, the web app, the worker pool and the sweep."""

import gc
import logging
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import typer
import uvicorn
from starlette.types import ASGIApp

from relook.admin.people import owner, owner_link
from relook.admin.sweep import resume_unfinished, sweep
from relook.checks.running import load_stages, run_check
from relook.cli import sample_data
from relook.cli.guard import stop
from relook.cli.listening import Listener, Wanted, bound, listener_on
from relook.cli.phone import print_qr
from relook.model.settings import require_ready
from relook.platform import face_model, pretrained
from relook.platform.backends import Backend
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Smtp
from relook.web.demo import Demo
from relook.web.local import create_local_app
from relook.web.sandboxes import Sandboxes
from relook.web.trust import fingerprint, offer_authority

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 30

Chore = Callable[[threading.Event], None]  # runs beside the server, until the event is set


def run(data: Path, wanted: Wanted, *, samples: bool, demo: bool) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    if demo:  # a sandbox refuses to call a model in any case; this way no page offers to
        for name in ("RELOOK_MODEL", "RELOOK_MODEL_URL"):
            os.environ.pop(name, None)
    try:
        smtp, wanted = Smtp.from_environment(os.environ), wanted.checked()
        require_ready()
    except ValueError as error:
        stop(error)
    folder = DataFolder(data)
    folder.create()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too closes what is open
    with suppress(KeyboardInterrupt), folder.locked(), bound(wanted) as opened:
        listener = listener_on(opened, wanted, folder)
        _ready_vision()
        if demo:
            _serve_demo(folder, listener, phone=wanted.phone)
        else:
            _serve(folder, listener, smtp, phone=wanted.phone, samples=samples)


def _ready_vision() -> None:
    pretrained.fetch()
    try:
        face_model.ensure()
    except face_model.NotFetched as error:
        log.warning("%s", error)
    load_stages()


def _serve(folder: DataFolder, listener: Listener, smtp: Smtp | None, *, phone: bool, samples: bool) -> None:
    folder.remember_url(listener.url)
    with open_local(folder, run_check, smtp=smtp) as backend:
        owner(backend)
        resume_unfinished(backend)
        chores: list[Chore] = [partial(_repeat, partial(sweep, backend))]
        if samples:
            typer.echo("Drawing a sample and checking it...")
            typer.echo(sample_data.first_check(backend))
            chores.append(partial(sample_data.draw_the_rest, backend))
        app = create_local_app(backend)
        if listener.tls and listener.tls.authority:
            offer_authority(app, listener.tls.authority)
        with _in_background(chores):
            _announce(backend, folder, listener, phone=phone)
            _answer(app, listener)


def _serve_demo(folder: DataFolder, listener: Listener, *, phone: bool) -> None:
    """Opens none of the folder's own records. The sandboxes go when it stops, and the drawn samples stay."""
    root = folder.root / "demo"
    shutil.rmtree(root / "sandboxes", ignore_errors=True)  # what a crash has left
    shelf = DataFolder(root / "samples")
    shelf.create()
    shelf.remember_url(listener.url)
    with (
        open_local(shelf, run_check, isolated=True) as lobby,
        closing(Sandboxes(root / "sandboxes", lobby)) as sandboxes,
    ):
        typer.echo("Drawing the samples...")
        sample_data.draw_the_rest(lobby, threading.Event())
        app = Demo(lobby, sandboxes)
        with _in_background([partial(_repeat, sandboxes.tend)]):
            if phone:
                print_qr(f"{listener.url}/demo")
            typer.echo(f"The demo is at {listener.url}/demo, and anyone who reaches it may try it. Ctrl+C stops it.")
            _answer(app, listener)


def _answer(app: ASGIApp, listener: Listener) -> None:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # the addresses of pictures carry signatures
        timeout_graceful_shutdown=5,
        ssl_certfile=listener.tls.certificate if listener.tls else None,
        ssl_keyfile=listener.tls.key if listener.tls else None,
    )
    gc.collect()
    gc.freeze()  # else each full collection walks every imported module, and stalls a request by 100 ms
    uvicorn.Server(config).run([listener.socket])


def _announce(backend: Backend, folder: DataFolder, listener: Listener, *, phone: bool) -> None:
    typer.echo(f"relook is at {listener.url}, with its data in {folder.root}. Ctrl+C stops it.")
    if listener.is_exposed:
        typer.echo("It listens beyond this machine without HTTPS: others on the network can read links and photos.")
    invitation = owner_link(backend)
    authority = listener.tls and listener.tls.authority
    if phone:
        typer.echo(f"Scan this with a phone on the same network{', to sign it in' if invitation else ''}:")
        print_qr(f"{listener.url}/{'phone' if authority else 'enter'}{f'#{invitation.key}' if invitation else ''}")
    if authority:
        typer.echo(f"A browser warns of the certificate until it is installed from {listener.url}/phone.")
        typer.echo(f"Its SHA-256 fingerprint is\n  {fingerprint(authority)}")
    if invitation:
        typer.echo(f"Open this link to sign in as administrator (it is good for a day):\n\n  {invitation.link}\n")


@contextmanager
def _in_background(chores: list[Chore]) -> Iterator[None]:
    stopping = threading.Event()
    threads = [threading.Thread(target=chore, args=(stopping,)) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _repeat(sweep_once: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            sweep_once()
        except Exception:
            log.exception("The sweep failed, and will run again")
        stopping.wait(SWEEP_EVERY_S)

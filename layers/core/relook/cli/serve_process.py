"""The process behind `relook serve`: one socket, the web app, the worker pool and the sweep."""

import gc
import logging
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import typer
import uvicorn
from starlette.types import ASGIApp

from relook.admin.clock import watch_clock
from relook.admin.disk_watch import DiskWatch
from relook.admin.people import owner, owner_link
from relook.admin.retention import run_retention
from relook.admin.sweep import resume_unfinished, sweep
from relook.assets import sample_walks
from relook.checks.records.checks import Check
from relook.checks.running import load_stages, run_check
from relook.checks.wording import message_of
from relook.cli.common import stop
from relook.cli.compare import plain_answer
from relook.cli.network import Listener, ListenOptions, listener_on, open_socket, print_qr
from relook.model.settings import require_ready
from relook.platform import face_model, pretrained
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.local import LocalBackend, open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.mail import Smtp
from relook.platform.records import load
from relook.samples import SAMPLES, Sample, SampleShot, Visit
from relook.web.demo import Demo
from relook.web.local import create_local_app, fingerprint, offer_authority
from relook.web.sandboxes import Sandboxes

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 30

Chore = Callable[[threading.Event], None]  # runs beside the server, until the event is set


def run(data: Path, listen: ListenOptions, photos_kept_for: timedelta | None, *, samples: bool, demo: bool) -> None:
    """Serves until Ctrl+C or SIGTERM."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    if demo:  # a sandbox refuses to call a model in any case; this way no page offers to
        for name in ("RELOOK_MODEL", "RELOOK_MODEL_URL"):
            os.environ.pop(name, None)
    try:
        smtp, listen = Smtp.from_environment(os.environ), listen.checked()
        require_ready()
    except ValueError as error:
        stop(error)
    folder = DataFolder(data)
    folder.create()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too closes what is open
    with suppress(KeyboardInterrupt), folder.locked(), open_socket(listen) as opened:
        listener = listener_on(opened, listen, folder)
        _load_vision()
        if demo:
            _serve_demo(folder, listener, phone=listen.phone)
        else:
            _serve(folder, listener, smtp, photos_kept_for, phone=listen.phone, samples=samples)


def _load_vision() -> None:
    """Fetches the weights and imports every stage, so that a fault shows at the start and not with the first photo."""
    pretrained.fetch()
    face_model.ensure()
    load_stages()


def _serve(
    folder: DataFolder,
    listener: Listener,
    smtp: Smtp | None,
    photos_kept_for: timedelta | None,
    *,
    phone: bool,
    samples: bool,
) -> None:
    folder.remember_url(listener.url)
    with open_local(folder, run_check, smtp=smtp) as backend:
        owner(backend)
        watch_clock(backend)
        resume_unfinished(backend)
        chores: list[Chore] = [
            partial(_repeat, [DiskWatch(backend).look, partial(watch_clock, backend), partial(sweep, backend)]),
            partial(_repeat, [partial(run_retention, backend, photos_kept_for)]),  # apart, since a run can be long
        ]
        if samples:
            typer.echo("Drawing a sample and checking it...")
            typer.echo(check_first_sample(backend))
            chores.append(partial(draw_samples, backend))
        app = create_local_app(backend)
        if listener.tls and listener.tls.authority:
            offer_authority(app, listener.tls.authority)
        with _in_background(chores):
            _announce(backend, folder, listener, phone=phone)
            _run_uvicorn(app, listener)


def _serve_demo(folder: DataFolder, listener: Listener, *, phone: bool) -> None:
    """Serves the demo, and opens none of the folder's own records. The sandboxes are deleted when it stops."""
    root = folder.root / "demo"
    shutil.rmtree(root / "sandboxes", ignore_errors=True)  # what a crash has left
    samples_folder = DataFolder(root / "samples")
    samples_folder.create()
    samples_folder.remember_url(listener.url)
    with (
        open_local(samples_folder, run_check, isolated=True) as lobby,
        closing(Sandboxes(root / "sandboxes", lobby)) as sandboxes,
    ):
        typer.echo("Drawing the samples...")
        draw_samples(lobby, threading.Event())
        app = Demo(lobby, sandboxes)
        with _in_background([partial(_repeat, [sandboxes.tend])]):
            if phone:
                print_qr(f"{listener.url}/demo")
            typer.echo(f"The demo is at {listener.url}/demo, and anyone who reaches it may try it. Ctrl+C stops it.")
            _run_uvicorn(app, listener)


def _run_uvicorn(app: ASGIApp, listener: Listener) -> None:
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
    """Prints where the server is, and how to sign in."""
    typer.echo(f"relook is at {listener.url}, with its data in {folder.root}. Ctrl+C stops it.")
    if listener.is_exposed:
        typer.echo("It listens beyond this machine without HTTPS: others on the network can read links and photos.")
    authority = listener.tls and listener.tls.authority
    if phone:
        typer.echo("Scan this with each phone on the same network. It then needs a link from the People page:")
        print_qr(f"{listener.url}/phone" if authority else f"{listener.url}/enter")
    if authority:
        typer.echo(f"A browser warns of the certificate until it is installed from {listener.url}/phone.")
        typer.echo(f"Its SHA-256 fingerprint is\n  {fingerprint(authority)}")
    if invitation := owner_link(backend):
        typer.echo(
            f"Open this link to sign in as administrator (it works once, within a day):\n\n  {invitation.link}\n"
        )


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


def _repeat(steps: list[Callable[[], object]], stopping: threading.Event) -> None:
    """Runs the steps in turn every `SWEEP_EVERY_S`. One that fails does not stop the others."""
    while not stopping.is_set():
        for step in steps:
            try:
                step()
            except Exception:
                log.exception("Background work failed, and will run again")
        stopping.wait(SWEEP_EVERY_S)


def check_first_sample(backend: LocalBackend) -> str:
    """Send a sample's baseline and its damage through the workflow, the first time only, and say what came of it."""
    sample_walks.create_samples(backend)
    sample, caller = SAMPLES[0], Caller(owner(backend))
    if (subject := sample_walks.find_subject(backend, sample)) is None or subject.deleting:
        return f"{sample.name} was deleted, so nothing was checked.\n"
    view = sample_walks.start_up_view(backend, sample)
    for shot in (sample.shots[Visit.BASELINE], sample.shots[Visit.DAMAGE]):
        _draw(backend, sample, shot)
        sent = sample_walks.send_shot(backend, caller, sample, view, shot)
        backend.runner.wait_until_idle()
    check = load(backend.store, Check, sent.key)
    answer = (
        plain_answer(check.comparison) if check.comparison and check.verdict else f"no verdict: {message_of(check)}"
    )
    return f"{sample.name}, {shot.title.lower()}:\n{answer}\n"


def draw_samples(backend: Backend, stopping: threading.Event) -> None:
    """Draws and stores the samples, since the web app must not load OpenCV. The first page's baselines come first."""
    for visit in Visit:
        for sample in SAMPLES:
            if stopping.is_set():
                return
            _draw(backend, sample, sample.shots[visit])


def _draw(backend: Backend, sample: Sample, shot: SampleShot) -> None:
    if not backend.blobs.exists(key := sample_walks.shot_key(sample, shot)):
        backend.blobs.put(key, shot.jpeg())

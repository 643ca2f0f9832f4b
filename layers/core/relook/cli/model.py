"""`relook model`: try the configured model, see what it has used, and fetch the pretrained networks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli import common
from relook.cli.common import DEFAULT_FOLDER, DataOption, StackOption, open_backend, stop

if TYPE_CHECKING:
    from relook.model.records import Usage
    from relook.model.settings import Settings

app = typer.Typer(help="Try a model, see its use, and fetch weights.", no_args_is_help=True, rich_markup_mode=None)


def required_settings() -> "Settings":
    """The configured model's settings. Stops if there is none, or if its extra is missing."""
    from relook.model.settings import configured, require_ready

    try:
        require_ready()
    except ValueError as error:
        stop(error)
    return configured() or stop("No model is set up. Set RELOOK_MODEL, and RELOOK_MODEL_URL unless it is on Bedrock.")


@app.command("try")
def try_out(
    photo: Annotated[Path | None, typer.Argument(help="By default, a drawn sample.")] = None,
    save: Annotated[Path | None, typer.Option(help="Also write the picture that is sent.", metavar="FILE")] = None,
) -> None:
    """Ask the configured model to look for hazards in one photo, and print its answer and the cost."""
    from relook.model.calls import Advisor
    from relook.model.crops import photo_pictures
    from relook.model.errors import NoAnswer
    from relook.model.verifier import look_for_hazards
    from relook.photos import open_photo
    from relook.samples import SAMPLES

    advisor = Advisor(required_settings(), take=lambda _cap: None)
    if save:
        common.check_output(save, (".jpg",), [photo])
    image = open_photo(photo or SAMPLES[0].shots[0].jpeg()).working
    try:
        pictures = photo_pictures(image)
        if save:
            common.write_output(save, pictures[0].jpeg)
        answer = look_for_hazards(advisor, pictures)
    except NoAnswer as failure:
        stop(f"{failure} {failure.detail}")
    typer.echo(f"{answer.usage.model}: {answer.value.reason}")
    typer.echo(f"Hazards: {', '.join(answer.value.hazards) or 'none'}\n{_usage_text(answer.usage)}")


@app.command()
def usage(
    days: Annotated[int, typer.Option(min=1, max=3660, help="How far back to look.")] = 30,
    data: DataOption = DEFAULT_FOLDER,
    stack: StackOption = "",
) -> None:
    """List each day's calls, tokens and cost, newest first."""
    from relook.model.calls import recent_days
    from relook.model.records import Usage

    with open_backend(data, stack) as backend:
        counted = recent_days(backend.store, backend.now().date(), days)
    for day in counted:
        typer.echo(f"{day.day}  {day.cap:6}  {day.calls:5} calls  {_usage_text(day.usage)}")
    total = sum((day.usage for day in counted), Usage())
    typer.echo(f"{'In all':18}  {sum(day.calls for day in counted):5} calls  {_usage_text(total)}")


@app.command()
def fetch() -> None:
    """Download the DINOv2-small weights (88 MB) into RELOOK_MODELS, by default ~/.cache/relook."""
    from relook.platform import pretrained

    typer.echo(pretrained.fetch())


@app.command()
def fetch_faces() -> None:
    """Download the YuNet face detector (230 KB) into RELOOK_FACES_DIR, or else beside the weights."""
    from relook.platform import face_model

    try:
        typer.echo(face_model.fetch())
    except face_model.NotFetched as error:
        stop(error)


def _usage_text(used: "Usage") -> str:
    return f"{used.input_tokens} tokens in, {used.output_tokens} out, ${used.micro_usd / 1e6:.4f}"

"""The `relook` command. Each subcommand imports what it needs when it runs, so that --help stays quick."""

from typing import Annotated

import typer

import relook
from relook.cli import assets, backup, compare, doctor, eval, model, people, serve, station, trace, watch
from relook.cli.common import CommandGroup

app = typer.Typer(
    cls=CommandGroup,
    help=relook.__doc__,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(compare.compare)
app.command()(watch.watch)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.command("eval")(eval.evaluate)
app.command()(people.invite)
app.command()(people.people)
app.command()(people.revoke)
app.command()(serve.mcp)
app.command()(station.station)
app.command()(station.calibrate)
app.add_typer(model.app, name="model")
app.add_typer(assets.app, name="assets")
app.command("export")(backup.export_all)
app.command("import")(backup.import_all)
app.add_typer(trace.app, name="trace")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"relook {relook.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    app()

"""The `rlclaims` command. Imports wait inside each command, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rlclaims.errors import UserError

app = typer.Typer(
    help="Re-run two RL papers, and get a verdict on each of their claims.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    profile: Annotated[str, typer.Option(help="smoke, cpu or paper.")] = "cpu",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a parameter.")
    ] = None,
    checkpoint: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="Study this IRIS agent. The first one plays."),
    ] = None,
    tokenizer: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]MODULE:FACTORY", help="Study this tokenizer."),
    ] = None,
    episodes: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Take the frames from crafter.Recorder's files."),
    ] = None,
    pretrained: Annotated[
        bool,
        typer.Option("--pretrained", help="Take the shipped agent and episodes; train no IRIS."),
    ] = False,
) -> None:
    """Make a workspace. The verdicts speak of the first model that you give."""
    from rlclaims.pipeline import workspace
    from rlclaims.studies.codebooks.options import apply_options

    content = workspace.profile_params(profile, settings or ())
    given = {"checkpoint": checkpoint, "tokenizer": tokenizer}
    order = [name for name in context.params if name in given]  # as they were typed
    models = [(option, value) for option in order for value in given[option] or ()]
    workspace.init(folder, content, apply_options(content, models, episodes, pretrained))
    print(f"Made {folder}. Its parameters are in params.yaml; `rlclaims run` there starts it.")


def _check(stages: list[str]) -> None:
    from rlclaims.pipeline import params, running
    from rlclaims.pipeline.check import check_machine

    sections = params.load()
    sections["compute"].apply()
    needs = check_machine(sections, running.studies_behind(stages))
    duration = (
        f"{needs.minutes:.0f} minutes" if needs.minutes < 180 else f"{needs.minutes / 60:.0f} hours"
    )
    where = "the CPU" if needs.device == "cpu" else f"the GPU {needs.device}"
    print(
        f"The {sections['profile']} parameters are valid, and the networks will run on {where}. "
        f"A whole run needs about {needs.disk_gb:.1f} GB of disk and {needs.memory_gb:.1f} GB of "
        f"memory, and on this CPU alone would take very roughly {duration}."
    )


@app.command()
def check() -> None:
    """Validate the parameters and the machine, and estimate time and disk."""
    _check([])


@app.command()
def run(
    stages: Annotated[list[str] | None, typer.Argument(metavar="[STAGE]...")] = None,
) -> None:
    """Bring the current workspace up to date, or only these stages and what they need."""
    from rlclaims.pipeline import backfill, running, upgrade, workspace

    upgrade.upgrade()
    _check(stages or [])
    with running.exclusive():
        workspace.refresh()
        running.repro(stages or [])
        backfill.record_missing(stages or [])
    if not stages or "report" in stages:
        from rlclaims.report.scorecard import print_scorecard

        print_scorecard(Path("reports"))


@app.command()
def verify(
    against: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Recompute in this workspace, and keep it."),
    ] = None,
) -> None:
    """Recompute in a clean workspace, and compare with the results recorded here."""
    from rlclaims.pipeline.verify import verify_workspace

    if not verify_workspace(against):
        raise UserError("The recomputed results differ from the recorded ones.")


@app.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Open this workspace's runs in MLflow, on loopback."""
    from rlclaims.pipeline.ui import serve

    serve(port)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")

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
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    profile: Annotated[str, typer.Option(help="smoke, cpu or paper.")] = "cpu",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a parameter.")
    ] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Study this IRIS agent; train none.")
    ] = None,
    tokenizer: Annotated[
        str | None, typer.Option(metavar="MODULE:FACTORY", help="Study this tokenizer.")
    ] = None,
) -> None:
    """Make a workspace."""
    from rlclaims.pipeline import workspace

    workspace.init(folder, workspace.profile_params(profile, settings or ()), checkpoint, tokenizer)
    print(f"Made {folder}. Its parameters are in params.yaml; `rlclaims run` there starts it.")


@app.command()
def check() -> None:
    """Validate the parameters and the machine, and estimate time and disk."""
    from rlclaims.pipeline import params
    from rlclaims.pipeline.check import check_machine

    sections = params.load()
    sections["compute"].apply()
    needs = check_machine(sections)
    duration = (
        f"{needs.minutes:.0f} minutes" if needs.minutes < 180 else f"{needs.minutes / 60:.0f} hours"
    )
    print(
        f"The {sections['profile']} parameters are valid. A whole run takes very roughly "
        f"{duration} "
        f"on this CPU, {needs.disk_gb:.1f} GB of disk and {needs.memory_gb:.1f} GB of memory."
    )


@app.command()
def run(
    stages: Annotated[list[str] | None, typer.Argument(metavar="[STAGE]...")] = None,
) -> None:
    """Bring the current workspace up to date, or only these stages and what they need."""
    from rlclaims.pipeline import workspace

    check()
    with workspace.exclusive():
        workspace.refresh()
        workspace.repro(stages or [])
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
    from rlclaims.pipeline.tracking import serve

    serve(port)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")

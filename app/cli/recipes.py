"""recipes, and its subcommands."""

import json
from typing import Annotated

import typer

from app.cli.options import HomeOption, JsonOption, open_home

commands = typer.Typer()

Reference = Annotated[str, typer.Argument(help="NAME for the active version, or NAME@N.")]


@commands.callback(invoke_without_command=True)
def recipes(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List recipes and their versions, or change them."""
    if context.invoked_subcommand:
        return
    from app.errors import StationError
    from app.recipes.library import Library

    library = Library(open_home(context, home))
    for name in library.names():
        for number in library.numbers(name):
            active = number == library.active_number(name)
            try:
                about = " + ".join(library.open(f"{name}@{number}").recipe.models.names())
            except StationError as error:
                about = str(error)
            line = {"name": name, "version": number, "active": active, "models": about}
            print(json.dumps(line) if as_json else f"{f'{name}@{number}':<24} {'active' if active else '':<7} {about}")


@commands.command()
def show(context: typer.Context, recipe: Reference, home: HomeOption = None) -> None:
    """Print a version's settings."""
    import tomli_w

    from app.recipes.library import Library

    print(tomli_w.dumps(Library(open_home(context, home)).open(recipe).recipe.as_data()), end="")


@commands.command()
def activate(context: typer.Context, recipe: Reference, home: HomeOption = None) -> None:
    """Make NAME@N the version that NAME means, from the next run on."""
    from app.recipes.library import Library

    library = Library(open_home(context, home))
    version = library.open(recipe)
    library.activate(version)
    typer.echo(f"{version} is active.", err=True)


@commands.command("set")
def set_rules(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(help="The recipe's name.")],
    assignments: Annotated[list[str], typer.Argument(help="Such as anomaly.review=2.5")],
    home: HomeOption = None,
) -> None:
    """Make a new version with other limits or bins."""
    from app.cli.output import TerminalReporter
    from app.jobs.common import activate_unless_running
    from app.recipes.editing import change_rules
    from app.recipes.library import Library

    station_home = open_home(context, home)
    activate_unless_running(station_home, change_rules(Library(station_home), recipe, assignments), TerminalReporter())

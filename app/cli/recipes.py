"""recipes, and its subcommands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import HomeOption, JsonOption, RuntimeOption, as_engineer, open_home, open_runtime

if TYPE_CHECKING:
    from app.admin.engineer import Engineer

commands = typer.Typer()

Reference = Annotated[str, typer.Argument(help="NAME for the active version, or NAME@N.")]


@commands.callback(invoke_without_command=True)
def recipes(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List recipes and their versions, or change them."""
    if context.invoked_subcommand:
        return
    from app.core.errors import StationError
    from app.recipes.recipe_store import RecipeStore

    recipes = RecipeStore(open_home(context, home))
    for name in recipes.names():
        for number in recipes.numbers(name):
            active = number == recipes.active_number(name)
            try:
                about = " + ".join(recipes.open(f"{name}@{number}").recipe.model_names())
            except StationError as error:
                about = str(error)
            line = {"name": name, "version": number, "active": active, "models": about}
            print(json.dumps(line) if as_json else f"{f'{name}@{number}':<24} {'active' if active else '':<7} {about}")


@commands.command()
def show(context: typer.Context, recipe: Reference, home: HomeOption = None) -> None:
    """Print a version's rules in force, what of them was typed, and what was learned."""
    import tomli_w

    from app.recipes.recipe_store import RecipeStore

    recipes = RecipeStore(open_home(context, home))
    print(tomli_w.dumps(recipes.open_or_newest(recipe).recipe.described()), end="")


@commands.command()
def compare(context: typer.Context, first: Reference, second: Reference, home: HomeOption = None) -> None:
    """Print the settings in which two versions differ."""
    from app.recipes.recipe_store import RecipeStore

    recipes = RecipeStore(open_home(context, home))
    for key, (one, other) in recipes.open(first).recipe.differences(recipes.open(second).recipe).items():
        print(f"{key}: {one} → {other}")


@commands.command()
def activate(context: typer.Context, recipe: Reference, home: HomeOption = None) -> None:
    """Make NAME@N the version that NAME means. A running station takes it on. This also rolls back."""
    from app.recipes.recipe_store import RecipeStore

    engineer = as_engineer(open_home(context, home))
    engineer.activate(version := RecipeStore(engineer.home).open(recipe))
    typer.echo(f"{version} is active.", err=True)


@commands.command("set")
def set_rules(
    context: typer.Context,
    recipe: Reference,
    assignments: Annotated[list[str], typer.Argument(help="Such as anomaly.review=2.5 or camera.exposure_us=800")],
    view: Annotated[str | None, typer.Option(help="Only this view. Default: all.")] = None,
    home: HomeOption = None,
) -> None:
    """Make a new version with other limits, bins or camera settings."""
    engineer = as_engineer(open_home(context, home))
    keyed = [f"views.{view}.{text.strip()}" if view else text for text in assignments]
    objections = _objections(engineer, recipe)
    typer.echo(engineer.activate_if_safe(engineer.change(recipe, keyed), objections), err=True)


@commands.command("remove-view")
def remove_view(context: typer.Context, recipe: Reference, view: str, home: HomeOption = None) -> None:
    """Make a new version without that view."""
    engineer = as_engineer(open_home(context, home))
    objections = _objections(engineer, recipe)
    typer.echo(engineer.activate_if_safe(engineer.remove_view(recipe, view), objections), err=True)


def _objections(engineer: "Engineer", reference: str) -> list[str]:
    """A change to a version that is not the active one must not bring that version into use."""
    from app.recipes.recipe_store import RecipeStore

    recipes = RecipeStore(engineer.home)
    base = recipes.base(reference)
    return (
        [f"it builds on {base}, which is not active"]
        if base and base.number != recipes.active_number(base.name)
        else []
    )


@commands.command()
def clone(context: typer.Context, recipe: Reference, name: str, home: HomeOption = None) -> None:
    """Copy a version as a new recipe."""
    from app.recipes.recipe_store import RecipeStore

    engineer = as_engineer(open_home(context, home))
    recipes = RecipeStore(engineer.home)
    version = recipes.open_or_newest(recipe)
    in_use = not recipes.has_sound_marker(version.name) or recipes.active_number(version.name) is not None
    objections = [] if in_use else [f"it is a copy of {version}, which is not active"]
    typer.echo(engineer.activate_if_safe(engineer.clone(version, name), objections), err=True)


@commands.command()
def export(context: typer.Context, recipe: Reference, archive: Path, home: HomeOption = None) -> None:
    """Write a version as one zip file, for another station."""
    from app.recipes.recipe_store import RecipeStore
    from app.recipes.transfer import export_version

    export_version(RecipeStore(open_home(context, home)).open(recipe), archive)


@commands.command("import")
def import_recipe(
    context: typer.Context,
    archive: Path,
    name: Annotated[str | None, typer.Argument(help="Default: the file's own.")] = None,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Add an exported version. It is not activated."""
    from app.cli.output import open_reporter
    from app.inspection.inspector import Inspector

    station_home = open_home(context, home)
    version = as_engineer(station_home).import_version(archive, name or archive.stem.partition("@")[0])
    open_reporter().made(str(version))
    Inspector(version, open_runtime(station_home, runtime))  # its networks are converted now, and not at the changeover
    typer.echo(
        f"{version} is imported. Check it on this station, then `varispect recipes activate {version}`.", err=True
    )

"""Options that several commands share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.core.home import Home

if TYPE_CHECKING:
    from app.admin.engineer import Engineer
    from app.recipes.recipe import Recipe
    from inference.runtime.engine import Runtime

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", envvar="VARISPECT_HOME", help="The station's folder. Default: the platform's data folder."),
]
RuntimeOption = Annotated[
    Literal["auto", "cuda", "openvino", "torch"],
    typer.Option("--runtime", envvar="VARISPECT_RUNTIME", help="auto is CUDA if there is a GPU, else OpenVINO."),
]
RecipeOption = Annotated[str, typer.Option("--recipe", help="NAME for the active version, or NAME@N.")]
ViewOption = Annotated[str | None, typer.Option("--view", help="One view of the recipe. Default: its only one.")]
LotCodeOption = Annotated[str, typer.Option("--lot-code", help="What the marking must bear in its {LOT} field.")]
UnlabelledOption = Annotated[
    Literal["stop", "good", "skip"], typer.Option("--unlabelled", help="What a picture with no label file means.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
CameraOption = Annotated[
    str, typer.Option(help="genicam:PRODUCER.cti[#SERIAL], video:PATH_OR_INDEX, folder:PATH, watch:PATH or simulator.")
]
RateOption = Annotated[float | None, typer.Option(min=0.01, help="Frames a second, for a source that is not live.")]


def parse_address(text: str) -> str:
    from app.core.settings import split_address

    try:
        split_address(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    return text


def paths_by_view(recipe: "Recipe", texts: list[str]) -> dict[str, Path]:
    """From texts of the form VIEW=PATH, in the recipe's order."""
    given = {}
    for name, sign, path in (text.partition("=") for text in texts):
        if not (sign and path):
            raise typer.BadParameter(f"--view {name}: write it as VIEW=FOLDER")
        if (view := recipe.view(name)[0]) in given:
            raise typer.BadParameter(f"--view {name} is given twice")
        given[view] = Path(path).expanduser()
    return {view: given[view] for view in recipe.views if view in given}


def given_on_command_line(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def open_home(context: typer.Context, home: Path | None) -> Home:
    """`--home` may stand before the command or after it. Either beats the environment."""
    level: typer.Context | None = context
    while level is not None:
        if given_on_command_line(level, "home"):
            return Home.at(Path(level.params["home"]))
        level = level.parent  # type: ignore[assignment]
    return Home.at(home)


def open_runtime(home: Home, name: RuntimeOption) -> "Runtime":
    from inference.runtime.engine import Runtime

    runtime = Runtime(home.cache, name)
    if runtime.notice:
        typer.echo(runtime.notice, err=True)
    return runtime


def as_engineer(home: Home) -> "Engineer":
    """The PIN, if one is set, comes from the environment or is asked for: on a command line others could read it."""
    from app.admin.engineer import Engineer
    from app.core import access
    from app.core.errors import StationError

    name, pin = access.user_name(), os.environ.get(access.PIN_VARIABLE, "")
    if access.has_pin(home) and not pin:
        if not sys.stdin.isatty():
            raise StationError(f"this needs the engineer's PIN: give it at a terminal, or in {access.PIN_VARIABLE}")
        if access.users(home):
            name = typer.prompt("Name", name, err=True)
        pin = typer.prompt("Engineer's PIN", hide_input=True, err=True)
    return Engineer(home, name, pin)


def permit_recipe(home: Home, reference: str) -> None:
    """Sorting with a version that is not active would be a way round the PIN."""
    from app.recipes.recipe_store import RecipeStore

    if "@" in reference and (version := RecipeStore(home).open(reference)).number != RecipeStore(home).active_number(
        version.name
    ):
        as_engineer(home).allow_inactive(version)


def yield_to_station() -> None:
    """Teaching and review may share the machine with a station that is sorting."""
    import psutil

    # torch reads this as it loads. Threads that spin while they wait made teaching 16 times as slow on busy cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or max(process.nice(), 5))

"""run, and the commands that speak to a running station."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import (
    CameraOption,
    HomeOption,
    JsonOption,
    RateOption,
    RecipeOption,
    RuntimeOption,
    open_home,
    open_runtime,
    permit_recipe,
)
from app.errors import StationError
from app.home import Home
from app.verdict import summary

if TYPE_CHECKING:
    from app.station.protocol import Status

commands = typer.Typer()


@commands.command()
def run(
    context: typer.Context,
    camera: CameraOption,
    recipe: RecipeOption,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many parts.")] = None,
    lot: Annotated[str | None, typer.Option(help="Default: none, or that of a run which was cut off.")] = None,
    operator: Annotated[str, typer.Option(help="Logged with each part.")] = "",
    rate: RateOption = None,
    loop: Annotated[bool, typer.Option("--loop", help="Show a folder again and again.")] = False,
    every_frame: Annotated[bool, typer.Option("--every-frame", help="Do not follow parts across frames.")] = False,
    as_json: JsonOption = False,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Background mode: capture, inspect and log, with no window."""
    from app.cli.output import print_record
    from app.station.protocol import RunOrder
    from app.station.service import run_in_background

    order = RunOrder(
        camera=camera, recipe=recipe, lot=lot, operator=operator, count=count, rate=rate, loop=loop,
        every_frame=every_frame,
    )  # fmt: skip
    station_home = open_home(context, home)
    permit_recipe(station_home, recipe)
    ended = run_in_background(
        station_home, open_runtime(station_home, runtime), order, lambda row: print_record(row, as_json=as_json)
    )
    typer.echo(f"{summary(ended.run_counts)} ({ended.recipe}, {ended.runtime}).", err=True)
    if ended.counts != ended.run_counts:
        typer.echo(f"With the runs that this one went on from, {summary(ended.counts)}.", err=True)


def _tell(home: Home, **request: str) -> "Status":
    from app.station.client import tell_station
    from app.station.protocol import Request

    if (answer := tell_station(home, Request.model_validate(request))) is None:
        raise StationError(f"no station is running in {home.root}: start one with `varispect run`")
    return answer


@commands.command()
def status(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """Say whether the running station is ready, and what it has counted."""
    answer = _tell(open_home(context, home))
    print(answer.model_dump_json() if as_json else answer.line())


@commands.command()
def stop(context: typer.Context, home: HomeOption = None) -> None:
    """Have the running station finish the parts in flight and stop."""
    _tell(open_home(context, home), command="stop")


@commands.command()
def switch(context: typer.Context, recipe: str, home: HomeOption = None) -> None:
    """Have the running station take on another recipe, between two parts."""
    station_home = open_home(context, home)
    permit_recipe(station_home, recipe)
    _tell(station_home, command="switch", recipe=recipe)

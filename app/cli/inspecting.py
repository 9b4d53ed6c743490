"""run, inspect, explain and results."""

from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import (
    HomeOption,
    JsonOption,
    RateOption,
    RecipeOption,
    RuntimeOption,
    open_home,
    open_runtime,
    yield_to_station,
)
from app.verdict import Verdict

commands = typer.Typer()


@commands.command()
def run(
    context: typer.Context,
    camera: Annotated[str, typer.Option(help="folder:PATH or simulator[:key=value,…]")],
    recipe: RecipeOption,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many parts.")] = None,
    lot: Annotated[str, typer.Option(help="Logged with each part.")] = "",
    operator: Annotated[str, typer.Option(help="Logged with each part.")] = "",
    rate: RateOption = None,
    loop: Annotated[bool, typer.Option("--loop", help="Show a folder again and again.")] = False,
    as_json: JsonOption = False,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Background mode: capture, inspect and log, with no window."""
    from app.cli.output import print_record, summary
    from app.station.protocol import RunOrder
    from app.station.service import run_in_background

    order = RunOrder(camera=camera, recipe=recipe, lot=lot, operator=operator, count=count, rate=rate, loop=loop)
    station_home = open_home(context, home)
    status = run_in_background(
        station_home,
        open_runtime(station_home, runtime),
        order,
        lambda row: print_record(row, as_json=as_json),
    )
    typer.echo(f"{summary(status.counts)} ({status.recipe}, {status.runtime}).", err=True)


@commands.command()
def inspect(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Pictures, or folders of them.")],
    recipe: RecipeOption,
    overlays: Annotated[Path | None, typer.Option(help="Save each picture here with its findings.")] = None,
    as_json: JsonOption = False,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Folder review: judge pictures without logging them."""
    from app.cli.output import print_record, summary
    from app.jobs.review import review
    from app.recipes.library import Library

    yield_to_station()
    station_home = open_home(context, home)
    version = Library(station_home).open(recipe)
    counts: Counter[str] = Counter()
    failed = False
    for result in review(version, paths, open_runtime(station_home, runtime), overlays):
        print_record(result.record(), as_json=as_json)
        counts[result.decision.verdict] += 1
        failed |= result.findings is None
    typer.echo(f"{summary(counts)} ({version}).", err=True)
    raise typer.Exit(int(failed))


@commands.command()
def explain(
    context: typer.Context,
    picture: Path,
    recipe: RecipeOption,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path(),
    home: HomeOption = None,
) -> None:
    """Show by Grad-CAM++ which pixels made the detector report each defect."""
    from app.jobs.explain import explain_detections
    from app.recipes.library import Library

    written = explain_detections(Library(open_home(context, home)).open(recipe), picture, out)
    for path in written:
        print(path)
    if not written:
        typer.echo(f"The detector reports no defect in {picture}.", err=True)


def _parse_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write it as 2027-01-31 or 2027-01-31T06:00") from None


@commands.command()
def results(
    context: typer.Context,
    lot: Annotated[str | None, typer.Option(help="Only this lot.")] = None,
    verdict: Annotated[Verdict | None, typer.Option(case_sensitive=False, help="Only this verdict.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(parser=_parse_time, metavar="TIME", help="ISO 8601; local unless it has a zone."),
    ] = None,
    as_json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(help="Write a file for a spreadsheet.")] = None,
    home: HomeOption = None,
) -> None:
    """List logged inspections, oldest first."""
    if as_json and csv:
        raise typer.BadParameter("give --json or --csv, not both")
    from app.cli.output import print_record, summary
    from app.store.export import write_csv
    from app.store.store import Query, Store, printable

    with closing(Store(open_home(context, home).database)) as store:
        rows = store.rows(Query(lot, verdict, since))
        if csv:
            typer.echo(f"Wrote {write_csv(rows, csv)} rows to {csv}.", err=True)
            return
        counts: Counter[str] = Counter()
        for row in rows:
            print_record(printable(row), as_json=as_json, flush=False)
            counts[row["verdict"]] += 1
        typer.echo(f"{summary(counts)}.", err=True)

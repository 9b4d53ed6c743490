"""results, events, hold, backup and restore."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import HomeOption, JsonOption, as_engineer, open_home
from app.core.errors import StationError
from app.core.files import write_whole
from app.core.home import Home, UnfinishedRestore
from app.core.verdict import summary
from inference.checks import Verdict

if TYPE_CHECKING:
    from app.reports.lot import Wording
    from app.store.backup import Copied
    from app.store.search import Query
    from app.store.store import Row

commands = typer.Typer()

_MOST_PROBLEMS_TOLD = 5


def _parse_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write it as 2027-01-31 or 2027-01-31T06:00") from None


Time = Annotated[
    datetime | None, typer.Option(parser=_parse_time, metavar="TIME", help="ISO 8601; local unless it has a zone.")
]


@commands.command()
def results(
    context: typer.Context,
    lot: Annotated[str | None, typer.Option(help="Only this lot.")] = None,
    verdict: Annotated[Verdict | None, typer.Option(case_sensitive=False, help="Only this verdict.")] = None,
    defect: Annotated[str | None, typer.Option(help="Only parts with this defect, or that failed this check.")] = None,
    marking: Annotated[str | None, typer.Option(help="Only parts whose marking holds this text.")] = None,
    part_id: Annotated[str | None, typer.Option(help="Only parts with this id.")] = None,
    since: Time = None,
    until: Time = None,
    as_json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(help="Write a file for a spreadsheet.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write the whole lot's report, as .html or .pdf.")] = None,
    golden: Annotated[bool, typer.Option("--golden", help="The golden samples, instead of production.")] = False,
    plant: Annotated[bool, typer.Option("--plant", help="From the plant's database, of every station.")] = False,
    station: Annotated[str | None, typer.Option(help="With --plant: only this station.")] = None,
    language: Annotated[Literal["en", "zh_CN"], typer.Option(help="Of the report.")] = "en",
    home: HomeOption = None,
) -> None:
    """List logged inspections, oldest first."""
    if sum(map(bool, (as_json, csv, report))) > 1:
        raise typer.BadParameter("give only one of --json, --csv and --report")
    filtered = any((verdict, defect, marking, part_id, since, until, plant))
    if report and (lot is None or filtered):
        raise typer.BadParameter("--report needs --lot, and no other filter")
    if (station and not plant) or (golden and (lot or filtered)):
        raise typer.BadParameter("--station needs --plant, and --golden takes no filter")
    from app.cli.output import print_record
    from app.export.csv_file import COLUMNS, FIELDS, write_csv
    from app.store.read_only import read_only_store
    from app.store.search import Query, golden_samples, oldest_first
    from app.store.store import printable

    station_home = open_home(context, home)
    with read_only_store(station_home.database) as store:
        query = Query(lot, verdict, since, until, defect, marking=marking, part_id=part_id)
        found = (
            _from_plant(station_home, query, station) if plant else oldest_first(store, query, FIELDS if csv else ())
        )
        rows = map(printable, golden_samples(store) if golden else found)
        if report:
            from app.reports.lot import lot_report

            _write_page(lot_report(station_home, store, lot or "", _wording(language)), report)
        elif csv:
            typer.echo(f"Wrote {write_csv(rows, csv, ('station',) * plant + COLUMNS)} rows to {csv}.", err=True)
        else:
            counts: Counter[str] = Counter()
            for row in rows:
                print_record(row, as_json=as_json, flush=False)
                counts[row["verdict"]] += 1
            typer.echo(f"{summary(counts)}.", err=True)


def _wording(language: str) -> "Wording":
    from app.reports.lot import ENGLISH, Wording

    if language == ENGLISH.language:
        return ENGLISH
    from app.gui.language import tr, tr_message, tr_word, use_language
    from app.gui.pdf import without_window

    without_window()
    use_language(language)
    return Wording(language, tr, tr_word, tr_message)


def _write_page(page: str, path: Path) -> None:
    if path.suffix.lower() == ".pdf":
        from app.gui.pdf import as_pdf

        write_whole(path, as_pdf(page))
    else:
        write_whole(path, page.encode(errors="replace"))


def _from_plant(home: Home, query: "Query", station: str | None) -> Iterator["Row"]:
    from app.core.settings import StationSettings
    from app.export.plant_database import plant_rows

    if (url := StationSettings.of(home).plant.database) is None:
        raise StationError("no plant database is set: set plant.database with `varispect settings`")
    return plant_rows(url, query, station)


@commands.command()
def events(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help="change is the audit trail.")] = None,
    as_json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(help="Write a file for a spreadsheet.")] = None,
    home: HomeOption = None,
) -> None:
    """List gaps, faults and changes, oldest first."""
    from app.export.csv_file import write_events
    from app.store.read_only import read_only_store
    from app.store.store import printable

    with read_only_store(open_home(context, home).database) as store:
        if csv:
            typer.echo(f"Wrote {write_events(store, kind, csv)} rows to {csv}.", err=True)
            return
        for row in map(printable, reversed(store.events(kind))):
            who = f" ({row['who']})" if row["who"] else ""
            print(json.dumps(row) if as_json else f"{row['time'][:19]}Z  {row['kind']:<8}  {row['text']}{who}")


@commands.command()
def hold(
    context: typer.Context,
    lot: Annotated[str | None, typer.Argument(help="With none, list the lots on hold.")] = None,
    release: Annotated[bool, typer.Option("--release", help="End the hold.")] = False,
    home: HomeOption = None,
) -> None:
    """Put a lot on hold, so that none of its pictures is deleted for room."""
    from app.core.access import user_name
    from app.store.pictures import held_lots, hold_lot
    from app.store.store import Store

    station_home = open_home(context, home)
    with closing(Store(station_home.database)) as store:
        if lot is None:
            print(*held_lots(store), sep="\n")
        elif release:
            as_engineer(station_home).release(lot)
        else:
            hold_lot(store, lot, user_name(), held=True)


@commands.command()
def backup(
    context: typer.Context,
    archive: Annotated[Path, typer.Argument(help="A new zip file.")],
    pictures: Annotated[bool, typer.Option(help="The kept pictures are most of its size.")] = True,
    home: HomeOption = None,
) -> None:
    """Copy the log, recipes, settings and pictures into one file, also while the station runs."""
    from app.store.backup import back_up

    copied = back_up(open_home(context, home), archive, with_pictures=pictures)
    _raise_problems(copied, f"{archive} was written, but is not whole")
    typer.echo(f"Wrote {archive}, with {copied.inspections} inspections.", err=True)


@commands.command()
def restore(context: typer.Context, archive: Path, home: HomeOption = None) -> None:
    """Unpack a backup into a new home."""
    from app.store.restore import restore as restore_into

    try:
        station_home = open_home(context, home)
    except UnfinishedRestore as unfinished:
        station_home = unfinished.home
    _raise_problems(restore_into(archive, station_home), f"{station_home.root} was restored, but not whole")
    typer.echo(f"Restored into {station_home.root}.", err=True)


def _raise_problems(copied: "Copied", outcome: str) -> None:
    if copied.problems:
        more = len(copied.problems) - _MOST_PROBLEMS_TOLD
        told = copied.problems[:_MOST_PROBLEMS_TOLD] + [f"and {more} more"] * (more > 0)
        raise StationError(f"{outcome}: {'; '.join(told)}")

"""A lot's report, for its customer: nothing in it is of another lot. It shows any tool's checks without knowing it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from acquisition.images import ImageError, read_image
from app.core.errors import StationError
from app.core.home import Home
from app.core.settings import StationSettings
from app.inspection.reasons import reasons_in
from app.reports.capability import is_gauge, summarise_gauges
from app.reports.rendering import as_jpeg, filled
from app.store import lots, search
from app.store.pictures import held_lots
from app.store.store import Row, Store, utc_now
from app.store.views import defects_in, failed_checks
from inference.checks import Verdict
from resources.messages import Message

_REJECTS_SHOWN = 12
_PARTS_SUMMARISED = 5000
_TEXTS_SHOWN = 3
_GAUGE_FIELDS = ("sequence", "recipe", "checks", "views", "source", "anomaly_score")


@dataclass(frozen=True)
class Wording:
    """How the page's own texts, a name and a message are put. These are the English ways."""

    language: str = "en"
    text: Callable[[str], str] = str
    word: Callable[[str], str] = lambda name: name.replace("_", " ")
    message: Callable[[Message], str] = str

    def of_event(self, event: Row) -> str:
        coded = event["detail"].get("message")
        return self.message(Message.from_data(coded) if coded else Message.of(event["text"]))


ENGLISH = Wording()


def lot_report(home: Home, store: Store, lot: str, wording: Wording = ENGLISH) -> str:
    """As HTML that can also be set as a PDF file."""
    query = search.Query(lot=lot)
    if not (latest := search.newest_first(store, query, _PARTS_SUMMARISED)):
        raise StationError(Message("no_such_lot", "no part of lot '{lot}' is in the log: check its name", lot=lot))
    series = search.verdicts_over_time(store, query, 24)
    counts = {verdict: sum(point.get(verdict, 0) for point in series.values()) for verdict in Verdict}
    first = next(search.oldest_first(store, query))
    runs = lots.runs_of(store, lot)
    rejects = search.newest_first(store, search.Query(lot=lot, verdict=Verdict.REJECT), 4 * _REJECTS_SHOWN)
    pictured = ({**row, "pictures": pictures} for row in rejects if (pictures := _pictures_of(home, row)))
    gauged = any(is_gauge(check) for row in (first, *latest) for check in row["checks"])
    made = lots.production_of(store, query)
    return filled(
        "lot.html",
        language=wording.language.replace("_", "-"),
        tr=wording.text,
        word=wording.word,
        said=wording.of_event,
        reasons=lambda part: map(wording.message, reasons_in(part)),
        station=StationSettings.of(home).station_name(),
        written=utc_now(),
        lot=lot,
        first=first,
        last=latest[0],
        held=lot in held_lots(store),
        simulated=lots.has_simulated_parts(store, lot),
        counts=counts,
        parts=sum(counts.values()) - counts[Verdict.EMPTY],
        series=series,
        failures=search.failed_check_counts(store, query),
        summarised=len(latest),
        checks=_summarise_checks(latest),
        gauges=summarise_gauges(search.oldest_first(store, query, _GAUGE_FIELDS) if gauged else ()),
        operators=lots.summed(made, "operator"),
        versions=lots.summed(made, "recipe", "recipe_version"),
        bins=lots.summed(made, "bin"),
        golden=lots.golden_checks(store, runs, {one["recipe"] for one in made}),
        gaps=lots.gaps_in(store, runs),
        rejects=list(islice(pictured, _REJECTS_SHOWN)),
    )


def _summarise_checks(newest_first: Iterable[Row]) -> list[Row]:
    by_name: defaultdict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in newest_first:
        for check in _worst_of_each(row) if row["verdict"] != Verdict.EMPTY else ():
            by_name[check["view"], check["name"], check.get("unit", "")].append(check)
    return [_summarise(by_name[key]) for key in sorted(by_name)]


def _worst_of_each(row: Row) -> Iterable[Row]:
    """A check that failed in several places is in the row once for each, and counts once."""
    scored = (one for one in failed_checks(row) if isinstance(one.get("value"), int | float))
    checks = [*row["checks"], *failed_checks(row), *sorted(scored, key=lambda one: one["value"])]
    return {(one["view"], one["name"]): one for one in checks}.values()


def _summarise(checks: list[Row]) -> Row:
    values = [check["value"] for check in checks if "value" in check]
    numbers = [value for value in values if not isinstance(value, str)]
    return {
        **checks[0],  # for its name and unit, and the latest limits
        "made": len(checks),
        "failed": sum(check["verdict"] != Verdict.PASS for check in checks),
        "spread": (min(numbers), fmean(numbers), max(numbers)) if numbers else (),
        "texts": Counter(value for value in values if isinstance(value, str)).most_common(_TEXTS_SHOWN),
    }


def _pictures_of(home: Home, row: Row) -> list[Row]:
    pictures = []
    for view, facts in row["views"].items():
        try:
            pixels = read_image(home.root / facts["image"]) if facts.get("image") else None
        except ImageError:  # deleted for room
            continue
        if pixels is not None:
            boxes = {tuple(defect["box_xyxy"]) for defect in defects_in(row, view)}
            placed = (check for check in failed_checks(row) if check["view"] == view and "box_xyxy" in check)
            boxes |= {tuple(check["box_xyxy"]) for check in placed}
            height, width = pixels.shape[:2]
            pictures.append({"view": view, "jpeg": as_jpeg(pixels), "width": width, "height": height, "boxes": boxes})
    return pictures

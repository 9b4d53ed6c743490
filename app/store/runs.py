"""Runs: beginning and ending them, and going on from one that was cut off."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, insert, select, update

from app.core.text import storable
from app.store.schema import deliveries, events, inspections, judged_files, runs, tallies
from app.store.store import Row, Store, event_row, utc_now
from inference.checks import REJECT_BIN, Check, Verdict
from resources.messages import Message

_UNTOLD = Message("cut_off_before_told", "the station was cut off, and the PLC is not known to have read the verdict")

_MOST_FOLLOWED = 10_000  # runs


@dataclass(frozen=True)
class Begun:
    run: int
    lot: str
    counts: dict[str, int]  # that it goes on from
    sequence: int  # of the log's last row
    gap: Message | None  # what was logged of an earlier run that never ended


def last_run(store: Store) -> Row | None:
    """Its `recipe` is the one that it used last. It has one `camera`, or else `cameras` by view."""
    if not (found := store.fetch(select(runs).order_by(runs.c.id.desc()).limit(1))):
        return None
    run = found[0]
    cameras = {"camera": "", "cameras": json.loads(run["camera"])} if run["camera"][:1] == "{" else {"cameras": {}}
    return {**run, **cameras, "recipe": run["changed_to"] or run["recipe"], "began_with": run["recipe"]}


def run_to_resume(store: Store, lot: str | None, recipe: str) -> Row | None:
    """The last run, if it was cut off after a changeover, and this lot and recipe are those that it was begun with."""
    last = last_run(store)
    if last is None or last["ended"] or not last["changed_to"] or (lot is not None and storable(lot) != last["lot"]):
        return None
    began_with = last["began_with"].casefold()
    return last if recipe.casefold() in (began_with, began_with.partition("@")[0]) else None


def lot_to_resume(store: Store, lot: str | None) -> str | None:
    """If the last run was cut off, and began as this lot, then the lot that it had been changed to meanwhile."""
    latest = store.fetch(select(runs).order_by(runs.c.id.desc()).limit(_MOST_FOLLOWED))
    if lot is None or not latest or latest[0]["ended"]:
        return lot
    first = latest[0]
    for before in latest[1:]:
        if before["ended"] != first["started"] and (before["ended"] or before["lot"] != first["lot"]):
            break  # neither a change of lot on the run, nor a restart
        first = before
    return latest[0]["lot"] if first["lot"] == storable(lot) else lot


def note_changeover(store: Store, run: int, recipe: str) -> None:
    with store.writing() as connection:
        connection.execute(update(runs).where(runs.c.id == run).values(changed_to=recipe))


def begin_run(
    store: Store,
    lot: str | None,
    cameras: str | Mapping[str, str],
    recipe: str,
    runtime: str,
    *,
    changed_to: str | None = None,
    plc: bool = False,
) -> Begun:
    """A named lot's counts always go on. With no lot given, a run that was cut off hands on its lot and counts."""
    last, now, gap = last_run(store), utc_now(), None
    camera = cameras if isinstance(cameras, str) else json.dumps(cameras, ensure_ascii=False)
    cut_off = last if last and last["ended"] is None else None
    lot = storable(lot if lot is not None else cut_off["lot"] if cut_off else "")
    if cut_off and cut_off["plc"]:
        _withdraw_untold(store, cut_off)
    with store.writing() as connection:
        if cut_off:
            newest = select(inspections.c.time, inspections.c.run).order_by(inspections.c.sequence.desc()).limit(1)
            part = connection.execute(newest).first()
            since = part.time if part and part.run == cut_off["id"] else cut_off["started"]
            gap = Message(
                "run_cut_off",
                "run {run} was cut off, and nothing was judged since {since} UTC",
                run=cut_off["id"],
                since=f"{since:%Y-%m-%d %H:%M:%S}",
            )
            detail = {"run": cut_off["id"], "since": f"{since.isoformat()}Z", "seconds": (now - since).total_seconds()}
            connection.execute(insert(events), event_row("gap", gap, **detail))
        batch = connection.scalar(select(func.max(runs.c.batch)).where(runs.c.lot == lot)) if lot else None
        if cut_off and cut_off["lot"] == lot:
            batch = cut_off["batch"]
        number = last["id"] + 1 if last else 1
        values: Row = {"camera": storable(camera), "recipe": recipe, "runtime": runtime, "lot": lot}
        values |= {"changed_to": changed_to, "plc": plc}
        connection.execute(insert(runs), {"id": number, "batch": batch or number, "started": now, **values})
        sequence = connection.scalar(select(func.max(inspections.c.sequence))) or 0
    return Begun(number, lot, tally(store, number)[0], sequence, gap)


def follow_run(store: Store, run: int, lot: str) -> Begun:
    """A run has one lot. So another lot ends it, and in the same instant begins one that is like it in all else."""
    now, before = utc_now(), store.fetch(select(runs).where(runs.c.id == run))[0]
    with store.writing() as connection:
        batch = connection.scalar(select(func.max(runs.c.batch)).where(runs.c.lot == lot)) if lot else None
        connection.execute(
            insert(runs), before | {"id": run + 1, "batch": batch or run + 1, "started": now, "lot": lot}
        )
        connection.execute(update(runs).where(runs.c.id == run).values(ended=now))
    counts, sequence = tally(store, run + 1)
    return Begun(run + 1, lot, counts, sequence, None)


def changeover_ordered(old: str, new: str) -> Message:
    return Message("changeover_ordered", "a changeover from {old} to {new} was ordered", old=old, new=new)


def _withdraw_untold(store: Store, run: Row) -> None:
    """The PLC reads results in order, and sends a part with none to the reject bin. These were never announced."""
    told = select(func.coalesce(func.max(deliveries.c.sequence), 0)).scalar_subquery()
    # The last parts of the lot that it followed without a stop may not have been read either.
    unbroken = select(runs.c.id).where((runs.c.id == run["id"]) | (runs.c.ended == run["started"]))
    first = select(func.min(tallies.c.first)).where(tallies.c.run.in_(unbroken)).scalar_subquery()
    untold = select(inspections).where(inspections.c.sequence > func.max(told, first - 1), inspections.c.sample == "")
    check = Check("deadline", Verdict.ERROR, _UNTOLD)
    withdrawn = [
        {
            "sequence": row["sequence"],
            "verdict": Verdict.ERROR,
            "bin": REJECT_BIN,
            "reasons": [str(_UNTOLD), *([] if row["verdict"] == Verdict.PASS else row["reasons"])],
            "checks": [check.as_data(), *row["checks"]],
        }
        for row in store.parts(untold)
        if row["verdict"] != Verdict.ERROR
    ]
    store.append([], withdrawn=withdrawn)


def last_part_id(store: Store) -> str:
    """A frame that no trigger asked for has the id 0, and is passed over."""
    ids = select(inspections.c.part_id).where(inspections.c.part_id != "0")
    newest = store.fetch(ids.order_by(inspections.c.sequence.desc()).limit(1))
    return str(newest[0]["part_id"]) if newest else ""


def end_run(store: Store, run: int, last_deliveries: Sequence[Row]) -> None:
    with store.writing() as connection:
        if last_deliveries:
            connection.execute(insert(deliveries), last_deliveries)
        connection.execute(update(runs).where(runs.c.id == run).values(ended=utc_now()))


def tally(store: Store, run: int) -> tuple[dict[str, int], int]:
    """The count of each verdict in a run and those that it goes on from, and their last sequence number."""
    batch = select(runs.c.id).where(runs.c.batch == select(runs.c.batch).where(runs.c.id == run).scalar_subquery())
    statement = select(tallies.c.verdict, func.sum(tallies.c.parts), func.max(tallies.c.last))
    statement = statement.where(tallies.c.run.in_(batch), tallies.c.label == "").group_by(tallies.c.verdict)
    with store.reading() as connection:
        groups = connection.execute(statement).all()
    return {verdict: count for verdict, count, _ in groups}, max((last for _, _, last in groups), default=0)


def judged_by_camera(store: Store, camera: str) -> dict[str, tuple[int, int]]:
    """The size and the time of change that each file of a watched folder had when it was last logged."""
    files = store.fetch(select(judged_files).where(judged_files.c.camera == storable(camera)))
    return {file["source"]: (file["size"], file["modified_ns"]) for file in files}

"""Another lot or operator between two parts."""

from contextlib import closing
from itertools import groupby

from app.station.client import tell_station
from app.station.protocol import LotChange, Request
from app.store.runs import begin_run, follow_run, lot_to_resume
from app.store.search import Query, oldest_first
from app.store.store import Store
from tests.helpers import background, logged, part_row, wait_for


def test_each_part_is_in_one_lot_and_none_is_lost(home):
    turns = [("A", "Mei"), ("B", "Mei"), ("B", "Li"), ("A", "Li")]
    options = "--camera=simulator", "--recipe=demo", "--rate=10", "--lot=A", "--operator=Mei"
    with background(home, *options) as station:
        station.next()
        for lot, operator in turns[1:]:
            change = LotChange(lot=lot, lot_code="" if lot == "B" else "A7", operator=operator)
            assert tell_station(home, Request(command="lot", lot=change, who=operator)).lot == lot
            wait_for(
                lambda change=change: {"lot": change.lot, "operator": change.operator}.items() <= station.next().items()
            )
        status = tell_station(home, Request())
        tell_station(home, Request(command="stop"))
        station.communicate()
    rows = logged(home)
    assert status.order.lot_code == "A7"
    assert [turn for turn, _ in groupby((row["lot"], row["operator"]) for row in rows)] == turns
    assert [row["source"] for row in rows] == [f"simulator:0/{number + 1}" for number in range(len(rows))]
    assert sum(status.counts.values()) == sum(row["lot"] == "A" for row in rows[: status.sequence])
    with closing(Store(home.database)) as store:
        for lot in "AB":
            assert list(oldest_first(store, Query(lot=lot))) == [row for row in rows if row["lot"] == lot]
        assert [event["who"] for event in store.events("change")] == ["Li", "Li", "Li", "Mei"]
        assert not store.events("gap")


def test_a_kill_just_after_it_withdraws_the_old_lots_unread_verdicts(home):
    with closing(Store(home.database)) as store:
        old = begin_run(store, "A", "simulator", "demo@0", "", plc=True)
        store.append([part_row(run=old.run, lot="A")])
        follow_run(store, old.run, "B")
        assert begin_run(store, None, "simulator", "demo@0", "").lot == "B"
    assert [row["verdict"] for row in logged(home)] == ["error"]


def test_the_same_command_after_a_power_cut_goes_on_with_the_lot_that_was_running(home):
    with closing(Store(home.database)) as store:
        follow_run(store, follow_run(store, begin_run(store, "A", "simulator", "demo@0", "").run, "B").run, "C")
        begin_run(store, lot_to_resume(store, "A"), "simulator", "demo@0", "")  # and that one is cut off too
        assert lot_to_resume(store, "D") == "D"
    for _ in range(2):
        with background(home, "--camera=simulator", "--recipe=demo", "--count=1", "--lot=A") as station:
            station.communicate()
    assert [row["lot"] for row in logged(home)] == ["C", "A"]

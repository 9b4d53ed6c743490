import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
from sqlalchemy import Engine, event

from acquisition.images import read_image
from app.core.errors import StationError
from app.core.home import Home
from app.recipes.recipe_store import RecipeStore
from app.state.status import RunOrder
from app.station import result_writer as journal
from app.station.station import open_station
from app.store.store import Store
from tests.helpers import background, engineer, happened, json_lines, logged, pocket, varispect, wait_for

ENDLESS = ("run", "--camera", "simulator", "--recipe", "demo", "--json")


def test_run_and_inspect_agree_and_an_unreadable_file_is_an_error_row(home, mixed_parts, tmp_path):
    folder = shutil.copytree(mixed_parts / "images", tmp_path / "零件")
    (folder / "000003.png").write_bytes((folder / "000003.png").read_bytes()[:9000])
    ran = json_lines(home.root, "run", "--camera", f"folder:{folder}", "--recipe", "demo")
    reviewed = json_lines(home.root, "inspect", folder, "--recipe", "demo", "--overlays", tmp_path / "seen", status=1)
    for key in ("source", "verdict", "reasons", "anomaly_score", "defects"):
        assert [line[key] for line in ran] == [line[key] for line in reviewed]
    assert {line["verdict"] for line in ran} >= {"pass", "reject", "error"}
    assert (ran[2]["verdict"], ran[2]["anomaly_score"]) == ("error", None)
    assert "cut off" in ran[2]["reasons"][0]
    assert json_lines(home.root, "results") == ran
    assert [line["sequence"] for line in ran] == list(range(1, 31))
    assert len(list((tmp_path / "seen").iterdir())) == 29
    assert read_image(tmp_path / "seen" / "000001.overlay.jpg").shape == (480, 640, 3)


def test_lost_frames_and_empty_pockets_are_rows(home):
    lines = json_lines(
        home.root, "run", "--camera", "simulator:drop_rate=0.2,empty_rate=0.3", "--recipe", "demo", "--count", 40
    )
    assert [line["part_id"] for line in lines] == [str(number) for number in range(1, 41)]
    assert {"error", "empty", "pass"} <= {line["verdict"] for line in lines}


@pytest.mark.parametrize(
    ("camera", "recipe", "message"),
    [
        ("simulator", "nothing", "there is no recipe 'nothing'"),
        ("folder:{empty}", "demo", "holds no pictures"),
        ("folder:{empty}/missing", "demo", "is not a folder"),
        ("webcam", "demo", "is not a camera"),
        ("simulator:colour=red", "demo", "simulator.colour: there is no such setting"),
    ],
)
def test_an_expected_failure_is_one_line(home, tmp_path, camera, recipe, message):
    (tmp_path / "empty").mkdir()
    done = varispect(
        home.root, "run", "--camera", camera.format(empty=tmp_path / "empty"), "--recipe", recipe, status=1
    )
    assert message in done.stderr
    assert (len(done.stderr.splitlines()), done.stdout) == (1, "")


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_every_announced_verdict_is_in_the_log_and_a_killed_lot_goes_on(home, ending):
    with background(home, *ENDLESS[1:-1], "--lot", "L1", "--rate", 20) as station:
        lines = [station.stdout.readline() for _ in range(10)]
        assert "already running" in varispect(home.root, *ENDLESS, status=1).stderr
        getattr(station, ending)()
        lines += station.stdout.readlines()
        station.wait()
    announced = [json.loads(line)["uuid"] for line in lines if line.endswith("\n")]
    stored = [row["uuid"] for row in logged(home)]
    assert stored[: len(announced)] == announced
    again = varispect(home.root, *ENDLESS, "--count", 1)
    assert json.loads(again.stdout)["sequence"] == len(stored) + 1
    if ending == "terminate" and os.name == "posix":
        assert (station.returncode, len(stored)) == (0, len(announced))
        assert (json.loads(again.stdout)["lot"], happened(home, "gap")) == ("", [])
    else:
        assert json.loads(again.stdout)["lot"] == "L1"
        assert f"went on from, {len(stored) + 1} parts" in again.stderr
        assert "run 1 was cut off" in happened(home, "gap")[0]
    assert "run 2 began" in home.messages.read_text("utf-8")


def test_a_full_disk_makes_the_station_not_ready_until_there_is_room(home, demo_runtime):
    announced, order = [], RunOrder(camera="simulator", recipe="demo")
    with open_station(home, demo_runtime) as station:
        room = {"pages": 1}  # SQLite raises a limit that is too low to the file's present size

        @event.listens_for(Engine, "begin")
        def limit(connection):
            connection.exec_driver_sql(f"PRAGMA max_page_count={room['pages']}")

        station.accept(order)
        thread = threading.Thread(target=station.run, args=([lambda part: announced.append(part.row["uuid"])],))
        thread.start()
        try:
            wait_for(lambda: "disk is full" in station.state.status.fault)
            assert not station.state.status.ready
            assert announced == [row["uuid"] for row in logged(home)]
            before, room["pages"] = len(announced), 10**6
            wait_for(lambda: len(announced) > before + 3)
            assert station.state.status.ready
        finally:
            event.remove(Engine, "begin", limit)
            station.stop.set()
            thread.join()
    assert [row["part_id"] for row in logged(home)] == [str(number + 1) for number in range(len(announced))]
    assert ["not ready" in text for text in happened(home, "log")] == [True, False]


def test_a_station_that_is_stopped_while_the_log_fails_says_so_and_announces_nothing(home, demo_runtime, monkeypatch):
    def refuse(*_, **__):
        raise StationError("disk full")

    announced, order = [], RunOrder(camera="simulator", recipe="demo", count=2)
    monkeypatch.setattr(Store, "append", refuse)
    monkeypatch.setattr(journal, "_RETRY_SECONDS", 0.01)
    with open_station(home, demo_runtime) as station, pytest.raises(StationError, match="disk full"):
        station.accept(order)
        station.run([announced.append])
    assert announced == []


def test_a_new_version_takes_over_between_parts_only_once_it_is_activated(home):
    with background(home, *ENDLESS[1:-1], "--rate", 5) as station:
        station.next()
        said = varispect(home.root, "recipes", "set", "demo", "anomaly.review=-9").stderr
        assert "saved but not active" in said
        assert (RecipeStore(home).numbers("demo"), RecipeStore(home).active_number("demo")) == ([0, 1], 0)
        assert "no recipe 'other'" in varispect(home.root, "switch", "other", status=1).stderr
        varispect(home.root, "recipes", "activate", "demo@1")
        wait_for(lambda: station.next()["recipe_version"] == 1)
        assert varispect(home.root, "status").stdout.startswith("ready | demo@1")
        varispect(home.root, "stop")
        station.communicate()
    rows = logged(home)
    assert station.returncode == 0
    assert [row["part_id"] for row in rows] == [str(number + 1) for number in range(len(rows))]
    assert [row["recipe_version"] for row in rows] == sorted(row["recipe_version"] for row in rows)
    assert {row["recipe_version"] for row in rows if row["verdict"] == "pass"} == {0}


def test_a_backup_of_a_running_station_is_restored_whole(home, tmp_path):
    engineer(home).change("demo", ["anomaly.review=2"])
    archive, copy = tmp_path / "备份.zip", Home.at(tmp_path / "restored")
    with background(home, "--camera", "simulator:defect_rate=0.5", "--recipe", "demo", "--rate", 10) as station:
        announced = [station.next() for _ in range(6)]
        varispect(home.root, "backup", archive)
    assert "not empty" in varispect(home.root, "restore", archive, status=1).stderr
    (tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:-999])
    assert "damaged" in varispect(copy.root, "restore", tmp_path / "cut.zip", status=1).stderr
    varispect(copy.root, "restore", archive)
    assert json_lines(copy.root, "results")[:6] == announced
    assert RecipeStore(copy).open("demo@1").recipe == RecipeStore(home).open("demo@1").recipe
    reject = next(row for row in announced if row["verdict"] == "reject")
    assert (read_image(copy.root / reject["image"]) == pocket(reject["sequence"], seed=0, defect_rate=0.5).pixels).all()


def test_help_and_results_load_no_model_library(home):
    script = (
        "import sys; from app.cli.main import cli; cli(['--help'], standalone_mode=False);"
        "cli(['results', '--home', sys.argv[1]], standalone_mode=False);"
        "assert not {'torch', 'openvino', 'cv2', 'PySide6'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, home.root], capture_output=True).returncode == 0


def test_bench_times_every_stage_and_leaves_the_log_alone(home):
    (figures,) = json_lines(home.root, "bench", "--count", 20)
    stages = {"body", "marking", "memory", "var_mndr", "detector", "networks", "shape", "gauges", "total"}
    assert set(figures["stages_ms"]) - {"second_look"} == stages
    assert all(0 <= ms <= figures["stages_ms"]["total"] for ms in figures["stages_ms"].values())
    assert figures["line_parts_per_minute"] == pytest.approx(48 * figures["top_parts_per_second"], abs=3)
    assert sorted(path.name for path in home.root.iterdir()) == ["cache"]

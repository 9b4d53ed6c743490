import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from acquisition.images import read_image
from app.errors import StationError
from app.recipes.library import Library
from app.station.loop import open_station
from app.station.protocol import RunOrder
from app.store.store import Query, Store
from inference.runtime.engine import Runtime
from tests.helpers import command, json_lines, varispect

ENDLESS = ("run", "--camera", "simulator", "--recipe", "demo", "--json")


def logged(home):
    with closing(Store(home.database)) as store:
        return list(store.rows(Query()))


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
        home.root,
        "run",
        "--camera",
        "simulator:drop_rate=0.2,empty_rate=0.3",
        "--recipe",
        "demo",
        "--count",
        40,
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
def test_every_announced_verdict_is_in_the_log(home, ending):
    with subprocess.Popen(command(home.root, *ENDLESS), stdout=subprocess.PIPE, text=True) as station:
        lines = [station.stdout.readline() for _ in range(20)]
        assert "already running" in varispect(home.root, *ENDLESS, status=1).stderr
        getattr(station, ending)()
        lines += station.stdout.readlines()
    announced = [json.loads(line)["uuid"] for line in lines if line.endswith("\n")]
    stored = [row["uuid"] for row in logged(home)]
    assert stored[: len(announced)] == announced
    if ending == "terminate" and os.name == "posix":
        assert (station.returncode, len(stored)) == (0, len(announced))
    assert json_lines(home.root, *ENDLESS[:-1], "--count", 1)[0]["sequence"] == len(stored) + 1


def test_nothing_is_announced_once_the_log_fails(home, monkeypatch):
    announced, order = [], RunOrder(camera="simulator", recipe="demo")
    append = Store.append

    def append_until_full(store, rows):
        if len(announced) >= 3:
            raise StationError("disk full")
        return append(store, rows)

    monkeypatch.setattr(Store, "append", append_until_full)
    with (
        open_station(home, Runtime(home.cache, "openvino")) as station,
        pytest.raises(StationError, match="disk full"),
    ):
        station.run(order, announced.append)
    assert [row["uuid"] for row in announced] == [row["uuid"] for row in logged(home)]


def test_a_running_recipe_is_not_swapped(home):
    with subprocess.Popen(command(home.root, *ENDLESS, "--rate", 5), stdout=subprocess.PIPE) as station:
        station.stdout.readline()
        said = varispect(home.root, "recipes", "set", "demo", "anomaly.review=1").stderr
        station.terminate()
    assert "saved but not active" in said
    assert (Library(home).numbers("demo"), Library(home).active_number("demo")) == ([0, 1], 0)


def test_help_and_results_load_no_model_library(home):
    script = (
        "import sys; from app.cli.main import cli; cli(['--help'], standalone_mode=False);"
        "cli(['results', '--home', sys.argv[1]], standalone_mode=False);"
        "assert not {'torch', 'openvino', 'cv2', 'PySide6'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, home.root], capture_output=True).returncode == 0

"""The marking, taught in one week and verified in others."""

import csv
import json
import shutil
import time

import cv2
import numpy as np
import pytest

from acquisition.simulator.dataset import write_dataset
from acquisition.simulator.settings import SimulatorSettings
from app.core.errors import StationError
from app.core.home import Home
from app.inspection.inspector import Inspector
from app.recipes.recipe import Recipe
from app.recipes.recipe_store import RecipeStore
from app.training.good_parts import PartOptions
from app.training.teach import TeachOrder, teach
from inference.checks import Check, Verdict
from inference.errors import InferenceError
from inference.findings import Defect
from inference.geometry import invert, map_points, then
from inference.runtime.engine import Runtime
from inference.tools.marking import layout
from inference.tools.marking.recogniser import recogniser_for
from inference.tools.marking.strips import to_line
from inference.tools.marking.teaching import find_lines, learn_lines, read_lines
from inference.tools.marking.tool import unless_damaged
from tests.helpers import Notes, engineer, happened, json_lines, part_of, pocket, varispect, write_pictures

LINES = ("VSP", "10D471K", "{YYWW}")
PRINT = {"logo": True, "font": "slanted", "date_code": "2614"}
WEEKS = ("2701", "2853", "3038", "2547", "2911", "2622")


def taught_on(home, good, name="r", notes=None, **options):
    parts = PartOptions(resolution=200)
    order = TeachOrder(recipe=name, started=time.monotonic(), good=good, models="memory", parts=parts, **options)
    return teach(engineer(home), order, Runtime(home.cache, "openvino"), notes or Notes())


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    write_dataset(folder, SimulatorSettings(seed=905, defect_rate=0, **PRINT), 24)
    write_pictures(folder / "images", [pocket(1, wrong_rating_rate=1, **PRINT).pixels])
    return folder / "images"


@pytest.fixture(scope="module")
def taught(good, tmp_path_factory):
    home, notes = Home.at(tmp_path_factory.mktemp("marking")), Notes()
    taught_on(home, good, marking=LINES, notes=notes)
    assert any("0.png (marking)" in line for line in notes.said)
    return home


@pytest.fixture(scope="module")
def inspector(taught):
    return Inspector(RecipeStore(taught).open("r"), Runtime(taught.cache, "openvino"))


def inspected(inspector, index, **line):
    inspection = inspector(part_of(pocket(index, **PRINT | line).pixels))
    return inspection, next(check for check in inspection.checks if check.name == "marking")


def test_other_weeks_are_read_and_are_no_anomaly(inspector):
    rises = []
    for index, week in enumerate(WEEKS * 2):
        (then_, _), (now, check) = (inspected(inspector, index, date_code=code) for code in ("2614", week))
        assert (check.verdict, check.value) == ("pass", f"VSP 10D471K {week}")
        rises.append(now.views["main"].anomaly.score - then_.views["main"].anomaly.score)
    assert np.mean(rises) < 0.6


@pytest.mark.parametrize("colour", [(30, 22, 16), (200, 200, 200)])
def test_a_defect_in_a_field_is_still_found(inspector, colour):
    place = inspector.version.recipe.views["main"].learned()["marking"].lines[2].place
    for index, along in enumerate((-1.2, -0.4, 0.3, 1.1)):
        picture = pocket(index, **PRINT | {"date_code": WEEKS[index]}).pixels
        part = inspector.views["main"].locator.locate(picture)[1]
        spot = map_points(np.array([along, 0.1]), invert(then(part.pose.upright(), to_line(place))))
        assert inspector(part_of(cv2.circle(picture, spot.astype(int).tolist(), 4, colour, -1))).verdict != "pass"


def test_no_wrong_or_missing_character_passes(inspector):
    assert "pass" not in {inspected(inspector, index, misprint_rate=1)[1].verdict for index in range(30)}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({"date_code": "2761"}, "reads 2761, which is no valid {YYWW}"),
        ({"date_code": "271"}, "reads 271, not {YYWW}"),
        ({"date_code": "27145"}, "reads 27145, not {YYWW}"),
        ({"date_code": ""}, "{YYWW}"),
    ],
)
def test_the_reason_says_what_was_read(inspector, line, reason):
    inspection, check = inspected(inspector, 3, **line)
    assert (inspection.verdict, inspection.bin) == ("reject", "reject") and reason in str(check.reason)


def test_a_wrong_rating_has_its_bin_and_an_alarm_and_is_found_by_its_text(taught, tmp_path):
    camera = "simulator:seed=6,defect_rate=0,wrong_rating_rate=0.3,logo=true,font=slanted,date_code=2730"
    lines = json_lines(taught.root, "run", "--camera", camera, "--recipe", "r", "--count", 10)
    texts = [next(one["value"] for one in line["checks"] if one["name"] == "marking") for line in lines]
    right = [text == "VSP 10D471K 2730" for text in texts]
    assert [line["bin"] != "wrong_part" for line in lines] == right and 0 < sum(right) < 10
    first = texts[right.index(False)].split()[1]
    assert happened(taught, "alarm") == [
        f"mixed parts: check the feeder and the lot (wrong part: the marking reads {first}, not 10D471K)"
    ]
    assert len(json_lines(taught.root, "results", "--marking", "d471k 27")) == sum(right)
    varispect(taught.root, "results", "--marking", first, "--csv", tmp_path / "log.csv")
    rows = list(csv.DictReader((tmp_path / "log.csv").open(encoding="utf-8-sig")))
    assert len(rows) == sum(first in text for text in texts) and first in json.dumps(rows[0])


def test_teaching_reads_the_lines_and_refuses_others(taught, inspector, tmp_path):
    locator = inspector.views["main"].locator
    parts = [locator.locate(pocket(index, **PRINT | {"date_code": WEEKS[index]}).pixels) for index in range(3)]
    read = read_lines(parts)
    assert read[-2:] == ["10D471K", "{YYWW}"] and read[0].endswith("VSP")
    with pytest.raises(InferenceError, match="bear '10D471K', not '10D431K'"):
        found, _ = find_lines(parts[:1], ["10D431K"], recogniser_for(""))
        learn_lines(found, parts, recogniser_for(""))
    with pytest.raises(StationError, match="must be taught"):
        engineer(taught).change("r", ["marking.lines=[VSP]"])


def test_a_doubtful_half_of_one_line_does_not_make_a_face_a_marked_one(inspector, monkeypatch):
    parts, assign = [inspector.views["main"].locator.locate(pocket(1, **PRINT).pixels)], layout.assign
    monkeypatch.setattr(layout, "TRIES", layout.TRIES[:2])
    with pytest.raises(InferenceError, match="do not bear the line 'XYZQ'"):
        find_lines(parts, ["10D471K", "XYZQ"], recogniser_for(""))
    monkeypatch.setattr(layout, "assign", lambda *given: [(one[0], 0.6, *one[2:]) for one in assign(*given)])
    assert find_lines(parts, ["10D471K", "XYZQ"], recogniser_for("")) is None


def test_a_defect_on_a_character_is_no_mixed_part(demo):
    inspection = demo(part_of(pocket(245, seed=2000, defect_rate=0.6).pixels))
    assert (inspection.verdict, inspection.bin) == ("reject", "reject")
    wrong = Check("marking", Verdict.REJECT, box_xyxy=(100, 100, 200, 130), bin="wrong_part")
    boxes = {(110, 90, 130, 110): "reject", (110, 140, 130, 160): "wrong_part", (50, 50, 250, 200): "wrong_part"}
    assert {box: unless_damaged(wrong, [Defect("stain", 0.9, box)]).bin for box in boxes} == boxes


def test_the_lines_survive_a_teaching_and_a_lots_code_may_be_given_for_the_run(taught, good, tmp_path):
    few = shutil.copytree(good, tmp_path / "few", ignore=lambda _, names: ["0.png", *sorted(names)[11:]])
    recipes = RecipeStore(taught)
    recipe = recipes.open("r").recipe.model_dump()
    view = recipe["views"]["main"]
    view["specification"]["marking"]["lines"][2] = view["looks"]["main"]["tools"]["marking"]["lines"][2]["text"] = (
        "{LOT}"
    )
    view["looks"]["main"]["tools"]["marking"]["lines"][2]["lot_length"] = 4
    recipes.activate(recipes.copy(recipes.open("r"), "lots", Recipe.model_validate(recipe)))
    assert taught_on(taught, few, "lots", activate=True).recipe.views["main"].typed("marking").lines[2] == "{LOT}"
    write_pictures(tmp_path / "parts", [pocket(2, **PRINT | {"date_code": code}).pixels for code in ("9087", "9081")])
    lines = json_lines(taught.root, "inspect", tmp_path / "parts", "--recipe", "lots", "--lot-code", "9087")
    assert [line["checks"][0]["verdict"] for line in lines] == ["pass", "reject"]
    assert lines[1]["reasons"][0] == "wrong part: the marking reads 9081, not 9087"

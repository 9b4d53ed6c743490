"""What each release wrote and answered. Add fixtures for a new format; never change one.

0.1.0.zip is a backup. In 0.1.0/ are rendered pictures, an exported recipe, and that release's answers to session.py.
The recipe has a typed range and review limit, and its part memory has a thinned backbone, so that it packs small.
0.2.0/ has a backup with recipe format 2 and log revision 0002, its rows, and their rendered pictures. Its recipe has
two views, a marking, gauges, a correction, and the same thinned backbone.
0.3.0/ has an exported recipe of format 3, with an int8 memory and a thinned detector that has a screen.
"""

import json
import lzma
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from app.core.home import Home
from app.core.settings import StationSettings
from app.recipes.examples import read_examples
from app.recipes.recipe_store import RecipeStore
from app.store.labels import current_labels
from app.store.restore import restore
from app.store.store import Store
from tests.helpers import happened, json_lines, varispect
from tests.released.session import Session, with_file_name

FIXTURES = Path(__file__).with_name("0.1.0")
THEN = json.loads((FIXTURES / "answers.json").read_text())
NUMBER = r"-?\d+(\.\d+)?"


def as_before(now, then):
    """`now`, less the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_before(now[name], then[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_before, now, then))
    return now


def kinds(value):
    if isinstance(value, dict):
        return {name: kinds(item) for name, item in value.items()}
    return "number" if type(value) in (int, float) else type(value).__name__


def assert_judged_alike(now, then):
    same = ("source", "verdict", "bin", "defects", "sequence", "run", "lot", "sample", "part_id", "recipe")
    for new, old in zip(now, then, strict=True):
        assert as_before(kinds(new), kinds(old)) == kinds(old)
        assert [new.get(name) for name in same] == [old.get(name) for name in same]
        # The margins are for other processors, and their lower precision.
        assert new["anomaly_score"] == pytest.approx(old["anomaly_score"], abs=0.3)
        assert as_before(new["measurements"], old["measurements"]) == pytest.approx(
            old["measurements"], abs=0.05, rel=0.01
        )
        assert [re.sub(NUMBER, "", one) for one in new["reasons"]] == [
            re.sub(NUMBER, "", one) for one in old["reasons"]
        ]


def test_a_home_of_0_1_0_answers_as_it_did(tmp_path):
    shutil.unpack_archive(FIXTURES.with_name("0.1.0.zip"), tmp_path)
    session = Session(FIXTURES, tmp_path)
    now, then = session.records(), THEN["records"]
    now["csv"] = [line[: len(then["csv"][0])] for line in now["csv"]]
    for listing in ("recipes", "recipes --json"):  # a later release ships more recipes of its own
        now[listing] = [line for line in now[listing] if "demo-" not in str(line)]
    assert as_before(now, then) == then
    assert_judged_alike(session.inspections("small"), THEN["inspections"]["small"])


def test_a_recipe_that_0_1_0_exported_gives_the_same_verdicts_status_and_registers(tmp_path):
    restore(FIXTURES.with_name("0.1.0.zip"), Home.at(tmp_path))
    session = Session(FIXTURES, tmp_path)
    session.import_typed()
    assert_judged_alike(session.inspections("typed"), THEN["inspections"]["typed"])
    now, then = session.sorting("typed"), THEN["sorting"]
    assert now["registers"] == then["registers"]
    assert_judged_alike(now["rows"], then["rows"])
    status, old = now["status"], then["status"]
    assert as_before(kinds(status), kinds(old)) == kinds(old)
    steady = old.keys() - {"order", "line", "runtime", "parts_per_minute", "latency_ms"}
    assert {name: status[name] for name in steady} == {name: old[name] for name in steady}


def test_a_backup_of_0_1_0_opens_whole_and_gives_the_same_scores(tmp_path):
    home, released = Home.at(tmp_path), Path(__file__).with_name("0.1.0.zip")
    restore(released, home)
    then = [json.loads(line) for line in released.with_suffix(".jsonl").read_text().splitlines()]
    assert [{name: now[name] for name in then[0]} for now in json_lines(home.root, "results")] == then
    with closing(Store(home.database)) as store:
        assert current_labels(store, "small")[0]["boxes"] == [["pinhole", 10, 20, 30, 40]]
    assert happened(home, "check") == ["the golden check of small@2 passed"]
    assert StationSettings.of(home).golden.shifts[0].hour == 6
    assert RecipeStore(home).open("small").recipe.views["main"].camera.exposure_us == 800

    camera = "simulator:part=blue-5,defect_rate=0.3,seed=52"
    order = ("--recipe", "small", "--simulated-plc", "--golden", "--count", 8, "--lot", "批 1", "--rate", 5)
    again = json_lines(home.root, "run", "--camera", camera, *order)[2:]
    assert [line["sequence"] for line in again] == list(range(11, 17))
    # The margin is for other versions of numpy and OpenCV, which render the parts a little differently.
    assert [line["anomaly_score"] for line in again] == pytest.approx([line["anomaly_score"] for line in then], abs=0.3)


def test_a_backup_of_0_2_0_opens_whole_and_gives_the_same_checks(tmp_path):
    home, released = Home.at(tmp_path / "home"), FIXTURES.with_name("0.2.0")
    restore(released / "backup.zip", home)
    then = [json.loads(line) for line in (released / "results.jsonl").read_text().splitlines()]
    assert as_before(json_lines(home.root, "results"), then) == then
    assert len(read_examples(RecipeStore(home).open("two").folder_of("top"))) == 1

    views = [f"--view={view}={released / view}" for view in ("top", "bottom")]
    for new, old in zip(json_lines(home.root, "inspect", *views, "--recipe", "two"), then, strict=True):
        assert (new["verdict"], new["bin"]) == (old["verdict"], old["bin"])
        now, before = (
            {(one["view"], one["name"]): one.get("value") for one in row["checks"][::-1]} for row in (new, old)
        )
        assert {key: now[key] for key in before} == pytest.approx(before, abs=0.5)


def test_a_recipe_that_0_3_0_exported_gives_the_same_verdicts(tmp_path):
    released, home, plain = FIXTURES.with_name("0.3.0"), tmp_path / "home", ("--runtime", "torch")
    (tmp_path / "small.zip").write_bytes(lzma.decompress((released / "small.zip.xz").read_bytes()))
    varispect(home, "recipes", "import", tmp_path / "small.zip", *plain)
    learned = RecipeStore(Home.at(home)).open("small@1").recipe.view()[1].learned()
    assert learned["anomaly"].memory.integer and learned["defects"].screen
    now = json_lines(home, "inspect", released / "pictures", "--recipe", "small@1", *plain)
    then = [json.loads(line) for line in (released / "results.jsonl").read_text().splitlines()]
    assert_judged_alike(list(map(with_file_name, now)), list(map(with_file_name, then)))

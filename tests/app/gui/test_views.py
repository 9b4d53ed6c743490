"""A part with two views, on every screen."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from acquisition.simulator.dataset import write_dataset
from acquisition.simulator.settings import SimulatorSettings
from app.recipes.recipe_store import DEMO_TWO_FACES, RecipeStore
from app.store.labels import current_labels
from app.store.views import failed_checks
from tests.helpers import engineer, json_lines, logged

VIEWS = ["top", "bottom"]


@pytest.fixture(scope="module")
def both_faces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    write_dataset(folder, SimulatorSettings(seed=903, defect_rate=0.5, camera="both"), 10)
    return folder


@pytest.fixture(autouse=True)
def converted_once(home, tmp_path_factory):
    """The plain face's networks, which the first of these tests converts, serve the next too."""
    kept = tmp_path_factory.getbasetemp() / "two-faces-cache"

    def link_new(source, target):  # Windows cannot write over a network that is loaded
        Path(target).exists() or os.link(source, target)

    copy = partial(shutil.copytree, dirs_exist_ok=True, copy_function=link_new, ignore=shutil.ignore_patterns("*.lock"))
    if kept.exists():
        copy(kept, home.cache)
    yield
    copy(home.cache, kept)


def failed_views(record):
    return [view for view in VIEWS if any(check["view"] == view for check in failed_checks(record))]


def test_inspect_shows_both_faces_and_names_the_one_that_failed(user, home):
    window = user.open()
    screen = window.inspect
    user.choose(screen.controls.recipe, DEMO_TWO_FACES)
    user.click(screen.controls.single)
    assert "Choose a camera" in window.banner.text()
    camera = user.go(window.camera)
    for view in VIEWS:
        user.choose(camera.views.box, view)
        camera.source.choose(f"simulator:camera={view},defect_rate=1")
    user.look("camera-views")
    assert [field.spec[:20] for field in user.go(screen).controls.cameras.values()] == [
        "simulator:camera=top",
        "simulator:camera=bot",
    ]
    seen = []
    for count in range(1, 7):
        user.click(screen.controls.single)
        user.wait(lambda count=count: window.context.status.sequence == count)
        part, pictures = logged(home)[-1], screen.pictures.views
        user.wait(lambda part=part: part["reasons"][0] in screen.verdict.reasons.text())
        assert [view for view, picture in pictures.items() if picture.verdict] == failed_views(part)
        for view, picture in pictures.items():
            own = [one["box_xyxy"] for one in part["defects"] if one["view"] == view]
            assert [one["box_xyxy"] for one in picture.drawing.defects] == own
            assert picture.view_name == view and picture.pixels is not None and picture.drawing.outline
        seen.append(failed_views(part))
    assert ["top"] in seen and ["bottom"] in seen
    user.wait(lambda: len(screen.rejects.tiles) == 6)
    assert [
        tile.caption.partition(":")[0] in views for tile, views in zip(screen.rejects.tiles, seen[::-1], strict=True)
    ] == [True] * 6
    user.look("inspect-views")

    history = user.go(window.history)
    history.parts.choose(5 - seen.index(["bottom"]))
    user.settle()
    part = history.parts.current
    assert [bool(one.verdict) for one in history.part.pictures.views.values()] == [False, True]
    assert len(history.part.checks.items) == len(part["checks"])
    assert history.part.checks.cells(history.part.checks.items[0])[0].startswith("✕ bottom: ")
    user.look("history-views")


def test_folders_and_the_queue_are_labelled_a_view_at_a_time(user, home, both_faces, tmp_path):
    window = user.open(start=False)
    review = user.go(window.review)
    closeup, store = review.closeup, window.context.store
    user.choose(review.recipe, DEMO_TWO_FACES)
    user.pick(review.open, both_faces / "top" / "images")
    user.wait(lambda: "a subfolder for each, named top, bottom" in window.banner.text())
    user.pick(review.open, both_faces)
    user.wait(lambda: len(review.gallery.tiles) == 10 and not review.job.busy)
    bad = next(tile for tile in review.tiles if failed_views(tile.record) == ["bottom"])
    good = next(tile for tile in review.tiles if tile.record["verdict"] == "pass")
    review.gallery.choose(bad)
    user.wait(lambda: closeup.comparison.good.pixels is not None)
    assert closeup.views.view == "bottom" and {check["view"] for check in closeup.checks.items} <= {"bottom", ""}
    user.look("review")
    user.click(closeup.marks["bad"])
    review.gallery.choose(good)
    for view in VIEWS:  # a word is only ever about the picture that is shown
        assert (review.gallery.current, closeup.views.view) == (good, view)
        user.click(closeup.marks["good"])
    user.settle()
    said = [(one["view"], Path(one["source"]), one["judgement"]) for one in current_labels(store, DEMO_TWO_FACES)]
    assert said == [("bottom", bad.paths["bottom"], "bad"), *((view, good.paths[view], "good") for view in VIEWS)]
    user.pick(review.labels, tmp_path / "set")
    user.answer("top")
    user.wait(lambda: "set" in window.footer.news.text())
    assert len(list((tmp_path / "set").rglob("*.png"))) == 1

    recipes = user.go(window.recipes)
    user.choose(recipes.choice, f"{DEMO_TWO_FACES}@0")
    for view in VIEWS:
        user.choose(recipes.editor.views.box, view)
        user.type(recipes.editor.limits.low, str(-50 - VIEWS.index(view)))
    user.choose(recipes.editor.views.box, "top")
    assert recipes.editor.limits.low.text() == "-50"
    user.look("limits-views")
    user.click(recipes.save)
    user.settle()
    changed = RecipeStore(home).open(f"{DEMO_TWO_FACES}@1")
    typed = [view.typed("anomaly") for view in changed.recipe.views.values()]
    assert [(rules.review, rules.reject) for rules in typed] == [(-50, None), (-51, None)]

    engineer(home).activate(changed)
    cameras = (f"--camera={view}=folder:{both_faces / view / 'images'}" for view in VIEWS)
    ran = json_lines(home.root, "run", *cameras, "--recipe", DEMO_TWO_FACES)
    waiting = [line["sequence"] for line in ran if line["verdict"] == "review"]
    user.go(review)
    for left, view in ((waiting, "top"), (waiting, "bottom"), (waiting[1:], "top")):
        user.click(review.queue)
        user.settle()
        assert ([tile.record["sequence"] for tile in review.gallery.tiles], closeup.views.view) == (left, view)
        user.click(closeup.marks["good"])
        user.settle()

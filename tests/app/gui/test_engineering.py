"""An engineer's day, with no terminal."""

import csv
import json
import os
from collections import Counter

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from acquisition.images import write_image
from acquisition.simulator.dataset import write_dataset
from acquisition.simulator.settings import SimulatorSettings
from app.recipes.recipe_store import RecipeStore
from app.store.labels import current_labels
from app.store.views import failed_checks
from inference.datasets.reading import read_dataset
from tests.helpers import engineer, json_lines, logged, pocket

PARTS = 12


def test_review_relabel_and_retrain(user, qtbot, home, tmp_path):
    write_dataset(mixed_parts := tmp_path / "mixed", SimulatorSettings(seed=902, defect_rate=0.6), PARTS)
    dataset = read_dataset(mixed_parts)
    truth = {sample.image: sample for sample in dataset.scored}
    window = user.open()
    review = user.go(window.review)
    user.look("review-empty")
    closeup, dropped = review.closeup, QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(mixed_parts / "images")])
    review.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    user.wait(lambda: len(review.gallery.tiles) == PARTS and not review.job.busy)
    assert review.totals.items[0].counts == Counter(tile.record["verdict"] for tile in review.tiles)
    review.order.setCurrentText("Highest score first")
    review.filter.setCurrentText("Reject")
    scores = [tile.record["anomaly_score"] for tile in review.gallery.tiles]
    assert (
        scores == sorted(scores, reverse=True) and sum(one.defective for one in truth.values()) <= len(scores) < PARTS
    )
    review.gallery.choose(review.gallery.tiles[0])
    user.wait(lambda: closeup.comparison.good.pixels is not None)
    assert closeup.comparison.good.pixels.shape == closeup.comparison.upright.pixels.shape
    assert closeup.comparison.heat.drawing.heat

    closeup.name.setCurrentText("=<b>dent")
    qtbot.keyClick(closeup.name.lineEdit(), Qt.Key.Key_Return)
    user.drag(closeup.picture, (100, 100), (160, 150))
    user.drag(closeup.picture, (130, 125), (150, 135))
    user.drag(closeup.picture, (180, 160), (200, 200))
    user.settle()
    ((name, *box),) = current_labels(window.context.store, "demo")[0]["boxes"]
    assert (name, box) == ("=<b>dent", pytest.approx([120, 110, 200, 200], abs=3))
    user.look("review")

    review.order.setCurrentIndex(0)
    review.filter.setCurrentIndex(0)
    review.gallery.choose(review.gallery.tiles[0])
    window.activateWindow()
    user.wait(window.isActiveWindow)
    for tile in review.gallery.tiles:
        user.wait(lambda: closeup.picture.pixels is not None)
        if truth[tile.paths["main"]].defective:
            user.click(closeup.adopt)
        qtbot.keyClick(review.gallery, "b" if truth[tile.paths["main"]].defective else "g")
    user.settle()
    user.pick(review.csv, tmp_path / "review.csv")
    user.pick(review.labels, tmp_path / "set")
    user.wait(lambda: "set" in window.footer.news.text())
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] == "bad" for row in csv.DictReader(file)] == [one.defective for one in truth.values()]
    exported = read_dataset(tmp_path / "set")
    coco = json.loads((tmp_path / "set" / "train.coco.json").read_text())
    assert (exported.classes, len(exported.train) + len(exported.val)) == (dataset.classes, PARTS)
    assert len(coco["annotations"]) == sum(len(sample.boxes) for sample in exported.train) > 3

    recipes = user.go(window.recipes)
    user.wait(
        lambda: f"0 of {sum(one.defective for one in truth.values())} bad parts" in recipes.editor.limits.outcome.text()
    )
    user.go(review)

    user.click(review.retrain)
    # A time budget gives a loaded machine fewer steps, and so another detector.
    start = review.retraining.job.start
    review.retraining.job.start = lambda words, *rest: start([*words, "--steps=2"], *rest)
    user.click(review.retraining.start)
    user.finish(review.retraining.job, lambda: review.retraining.figures.items)
    bad = sum(sample.defective for sample in exported.val)
    assert review.retraining.figures.items[:2] == [
        ("Version", "demo@0", review.retraining.job.made),
        ("Bad parts that pass", *[f"0 of {bad}"] * 2),
    ]
    assert RecipeStore(home).active_number("demo") == 0
    user.look("retrain", review.retraining)
    user.click(review.retraining.activate)
    user.wait(lambda: RecipeStore(home).active_number("demo"))


def test_history_a_trial_and_the_review_queue(user, home, tmp_path):
    made, lot = engineer(home), "=<i>L1"
    made.activate(made.change("demo", ["anomaly.review=0.5"]))
    markup = "&lt;" if os.name == "nt" else "<img src=x>"
    for number in range(1, 25):
        write_image(tmp_path / "parts" / f"{markup}{number}.png", pocket(number, defect_rate=0.4).pixels)
    ran = json_lines(home.root, "run", "--camera", f"folder:{tmp_path / 'parts'}", "--recipe", "demo", "--lot", lot)
    window = user.open(start=False)
    history = user.go(window.history)
    assert [part["sequence"] for part in history.parts.items] == list(range(24, 0, -1))
    history.lot.setCurrentText(lot)
    history.defect.setCurrentIndex(1)
    history.search()
    user.settle()
    defect = history.defect.currentData()
    assert [part["sequence"] for part in history.parts.items] == [
        line["sequence"] for line in reversed(ran) if defect in {one["name"] for one in failed_checks(line)}
    ]
    assert history.chart.curve.getData()[1].mean() > 0 and lot in history.part.facts.toPlainText()
    assert history.part.version.currentText() == "demo@1"
    before = logged(home)
    history.part.version.setCurrentText("demo@0")
    user.click(history.part.again)
    user.wait(lambda: "With demo@0, not logged" in history.part.outcome.toPlainText())
    assert logged(home) == before
    user.click(history.hold)
    user.wait(lambda: history.hold.text() == "Release the lot")
    user.look("history")
    history.verdict.setCurrentText("reject")
    history.since.stepBy(1)
    user.pick(history.csv, tmp_path / "found.csv")
    user.finish(history.job, (tmp_path / "found.csv").exists)
    assert len((tmp_path / "found.csv").read_text("utf-8").splitlines()) == 1 + len(history.parts.items)
    user.click(history.part.enlarge)
    user.click(history.part.good)
    user.wait(lambda: "Labelled: good" in history.part.facts.toPlainText())
    user.look("history-large")
    user.type(user.go(window.inspect).controls.lot, lot)
    user.wait(window.inspect.held.isVisible)

    recipes = user.go(window.recipes)
    user.choose(recipes.choice, "demo@0")
    recipes.tabs.setCurrentWidget(trial := recipes.trial)
    user.click(trial.line)
    user.finish(trial.job, lambda: trial.gallery.tiles)
    doubted = sum(line["verdict"] == "review" for line in ran)
    assert trial.figures["false_reject"].text() == "1 of 1"  # which was labelled good
    assert 0 < int(trial.figures["now_passes"].text().split()[0]) <= doubted
    assert trial.gallery.tiles[0].caption == "Not labelled, now passes"
    user.look("trial")

    review = user.go(window.review)
    waiting = [line["sequence"] for line in ran if line["verdict"] == "review"]
    for expected in (waiting, waiting[1:]):
        user.click(review.queue)
        user.settle()
        assert [tile.record["sequence"] for tile in review.gallery.tiles] == expected != []
        user.click(review.closeup.marks["good"])
        user.settle()


def test_users_sign_in_and_the_audit_trail_says_who_did_what(user, home, tmp_path):
    engineer(home).set_pin("2468")  # as release 0.1.0 left it
    window = user.open("simulator", "demo", 5)
    users = user.go(window.line).users
    window.line.tabs.setCurrentWidget(users)
    user.click(users.add)
    user.answer("Mei", "engineer", "1357", "1357")
    user.answer("Mei", "2468")
    user.click(users.add)
    user.answer("Li", "operator", "1111", "1111")
    assert users.table.items == [("Li", "operator"), ("Mei", "engineer")]
    user.look("users")
    user.click(window.footer.lock)

    recipes = user.go(window.recipes)
    user.type(recipes.editor.limits.low, "2")
    for name, pin, cause in (("Mei", "1111", "not the PIN of Mei"), ("Li", "1111", "Li is an operator")):
        user.click(recipes.save)
        user.answer(name, pin)
        assert cause in window.banner.text() and RecipeStore(home).numbers("demo") == [0]
    user.click(recipes.save)
    user.answer("Mei", "1357")
    user.wait(lambda: str(recipes.version) == "demo@1")
    recipes.tabs.setCurrentWidget(versions := recipes.versions)
    assert [(key, new) for key, _, new in versions.differences.items] == [("anomaly › review", "2")]
    user.pick(versions.export, tmp_path / "demo.zip")
    user.settle()
    user.pick(versions.import_, tmp_path / "demo.zip")
    user.answer("imported")
    user.finish(versions.job, lambda: str(recipes.version) == "imported@1")
    user.click(versions.clone)
    user.answer("other")
    assert RecipeStore(home).open("other@1").recipe == RecipeStore(home).open("imported@1").recipe
    user.choose(recipes.choice, "demo@1")
    user.click(versions.clone)
    user.answer("next")
    user.click(recipes.activate)
    user.wait(lambda: RecipeStore(home).active_number("next"))

    controls = user.go(window.inspect).controls
    user.wait(lambda: window.context.status.sequence)
    user.choose(controls.recipe, "next")
    user.question().reject()
    assert controls.recipe.currentText() == window.context.next_run.order.recipe == "demo"
    user.choose(controls.recipe, "next")
    assert "Change over to next" in user.answer()
    assert "Sign in" in user.answer("Li", "1111")
    user.wait(lambda: controls.recipe.currentText() == "next" and controls.operator.text() == "Li")
    user.click(controls.next_lot)
    user.answer("L2")
    user.wait(lambda: [logged(home)[-1][name] for name in ("lot", "operator", "recipe")] == ["L2", "Li", "next"])
    assert window.context.engineer is None and "openvino" not in window.footer.about.text()

    events = user.go(window.events)
    user.look("events")
    user.pick(events.export, tmp_path / "events.csv")
    user.settle()
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as file:
        trail = {row["text"].partition(":")[0]: row["who"] for row in csv.DictReader(file)}
    assert trail["demo@1 was changed, from demo@0"] == "Mei"
    assert trail["Li was given a PIN, as operator"] == "Mei"
    assert trail["a changeover from demo@0 to next was ordered"] == "Li"
    window.close()
    assert user.open().context.next_run.order.recipe == "next"

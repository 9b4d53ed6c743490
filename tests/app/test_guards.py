"""Roads by which a bad part once reached the good bin, through the recipe or past the tools."""

import math
import shutil

import cv2
import numpy as np
import pytest

from acquisition.simulator.contents import pocket_contents
from acquisition.simulator.settings import SimulatorSettings
from app.inspection.inspector import Inspector
from app.recipes.recipe_store import RecipeStore
from inference.geometry import invert, map_points
from tests.helpers import engineer, json_lines, moved, part_of, pocket, varispect, write_pictures

PIXELS_PER_MM = 17


def active(home, name):
    return RecipeStore(home).active_number(name)


def with_matter(demo, index, draw):
    """`draw` gets the picture, and a map from millimetres on the upright part, whose leads point to the right."""
    picture = pocket(index).pixels
    to_frame = invert(demo.views["main"].locator.locate(picture)[1].pose.upright(scale=1 / PIXELS_PER_MM))
    draw(picture, lambda *points: map_points(np.array(points), to_frame).round().astype(np.int32))
    return picture


def wire_between_the_leads(picture, at):
    cv2.polylines(picture, [at((7.2, -0.4), (12.1, 0.6))], False, (165, 165, 160), 9)


def wire_on_a_lead(picture, at):
    cv2.polylines(picture, [at((8, 3.4), (11, -0.6))], False, (165, 165, 160), 9)


def fragment_of(colour):
    return lambda picture, at: cv2.fillPoly(picture, [at((7.6, 5.5), (11.2, 5.7), (9.5, 7.6))], colour)


@pytest.mark.parametrize(
    "draw", [wire_between_the_leads, wire_on_a_lead, fragment_of((190, 120, 40)), fragment_of((72, 76, 74))]
)
def test_loose_matter_is_no_pass(demo, draw):
    assert "pass" not in {demo(part_of(with_matter(demo, index, draw))).verdict for index in range(1, 13)}


def test_the_command_says_where_loose_matter_lies_and_lets_dust_be(home, demo, tmp_path):
    speck = with_matter(demo, 1, lambda picture, at: cv2.circle(picture, at((9, 7))[0], 2, (160, 160, 160), -1))
    write_pictures(tmp_path / "parts", [with_matter(demo, 1, wire_between_the_leads), speck])
    wire, dust = json_lines(home.root, "inspect", tmp_path / "parts", "--recipe", "demo")
    (check,) = [one for one in wire["checks"] if one["name"] == "loose_matter"]
    assert (check["verdict"], check["value"], dust["verdict"]) == ("reject", pytest.approx(4, abs=1), "pass")
    assert math.dist(check["box_xyxy"][:2], check["box_xyxy"][2:]) == pytest.approx(5.7 * PIXELS_PER_MM, rel=0.25)


def test_only_a_part_with_nothing_else_wrong_goes_to_rework(home, demo_runtime):
    line = SimulatorSettings(seed=900, defect_rate=1)

    def parts(labels, count):
        fitting = (index for index in range(1, 9999) if pocket_contents(line, index).labels == labels)
        return [pocket(next(fitting), defect_rate=1).pixels for _ in range(count)]

    def bins(pictures, *rules):
        inspector = Inspector(engineer(home).change("demo", ["defects.pinhole.bin=rework", *rules]), demo_runtime)
        return [inspector(part_of(pixels)).bin for pixels in pictures]

    pinholes = parts(("pinhole",), 10)
    index = next(index for index in range(1, 999) if pocket_contents(line, index).labels == ("pinhole",))
    worse = [*parts(("edge_damage", "pinhole"), 4), pocket(index, defect_rate=1, wrong_rating_rate=1).pixels]
    found = bins(pinholes + worse)
    assert found[:10].count("rework") >= 8 and found[10:] == [*["reject"] * 4, "wrong_part"]
    assert set(bins(pinholes[:3], "ranges.height=[9, 10]")) == {"reject"}


def test_a_second_part_never_passes_whatever_is_set(home, tmp_path):
    varispect(home.root, "recipes", "set", "demo", "ranges.parts=", "ranges.area=[1, 2]")
    varispect(home.root, "recipes", "set", "demo", "ranges.area=", "ranges.edge_contact=")
    rules = [dict(RecipeStore(home).open(one).recipe.rule_keys()) for one in ("demo", "demo@0")]
    assert (active(home, "demo"), rules[0]) == (2, rules[1])
    small = moved(pocket(2).pixels, scale=0.45)[0]
    picture = pocket(1).pixels
    corner = min(
        ((-230, -170), (230, -170), (-230, 170), (230, 170)),
        key=lambda shift: picture[moved(small, shift=shift)[0][..., 0] > 90].sum(),
    )
    write_pictures(tmp_path / "parts", [cv2.max(picture, moved(small, shift=corner)[0])])
    (line,) = json_lines(home.root, "inspect", tmp_path / "parts", "--recipe", "demo")
    assert (line["verdict"], line["reasons"][0]) == ("error", "2 parts in view")


def test_a_change_builds_on_the_version_that_it_names(home):
    waiting = engineer(home).change("demo", ["anomaly.review=2.5"])
    varispect(home.root, "recipes", "set", "demo", "deadline_ms=900")
    assert varispect(home.root, "recipes", "compare", "demo@0", "demo").stdout == "rules.deadline_ms: 1000.0 → 900.0\n"
    assert "which is not active" in varispect(home.root, "recipes", "set", waiting, "deadline_ms=800").stderr
    assert active(home, "demo") == 2
    assert RecipeStore(home).open("demo@3").recipe.views["main"].anomaly_limits()[0] == 2.5


def test_a_worse_detector_or_one_that_drops_a_class_is_not_activated(home, mixed_parts, tmp_path):
    folder = shutil.copytree(mixed_parts, tmp_path / "parts")
    (folder / "data.yaml").write_text((folder / "data.yaml").read_text().replace("pitting", "dimples"))
    said = varispect(home.root, "train", folder, "--recipe", "demo", "--steps", 2).stderr
    assert "finds next to none" in said and "no longer knows pitting" in said
    assert (RecipeStore(home).numbers("demo"), active(home, "demo")) == ([0, 1], 0)


@pytest.mark.parametrize("name", ["memory.safetensors", "body.safetensors"])
def test_a_damaged_version_is_refused_everywhere(home, tmp_path, name):
    made = engineer(home)
    made.activate(version := made.change("demo", ["deadline_ms=900"]))
    with (version.folder / name).open("r+b") as file:
        file.seek(20_000)
        file.write(bytes(4096))
    (picture,) = write_pictures(tmp_path, [pocket(1).pixels])
    commands = [("inspect", picture, "--recipe", "demo"), ("run", "--camera", "simulator", "--recipe", "demo")]
    if name.startswith("memory"):
        commands = [
            *commands,
            ("recipes", "set", "demo", "deadline_ms=800"),
            ("recipes", "export", "demo", tmp_path / "r.zip"),
            ("doctor",),
        ]
    for command in commands:
        done = varispect(home.root, *command, status=1)
        assert f"demo@1 is damaged ({name} has changed" in done.stdout + done.stderr

"""The checks of a tool that no output knows, on a part with two views."""

import csv
import re
from contextlib import closing

import numpy as np
import pytest

from app.core.home import Home
from app.core.settings import PictureSettings
from app.export.forwarding import Target, forwarding
from app.state.station_state import StationState
from app.store.pictures import PictureKeeper
from app.store.runs import begin_run
from app.store.store import Store
from inference.checks import Check, Verdict
from resources.messages import Message
from tests.helpers import json_lines, part_row, varispect, wait_for

VIEWS = {
    view: {"source": f"{view}.png", "look": "plain", "anomaly_score": 1.0, "image": None} for view in ("front", "back")
}


def two_views(verdict, gloss, stamp):
    why = None if verdict is Verdict.PASS else Message("dull", "too dull")
    checks = [
        Check("gloss", Verdict.PASS, value=-5.0, unit="GU", limits=(-9, 9), view="front"),
        Check("gloss", verdict, why, gloss, "GU", (2, 9), (10, 12, 30, 22), view="back"),
        Check("gloss", verdict, why, gloss, "GU", (2, 9), (40, 12, 50, 22), view="back"),
        Check("<stamp>", Verdict.PASS, value=stamp, view="front"),
        Check("faces", Verdict.PASS),
    ]
    return part_row(lot="L", verdict=verdict, views=VIEWS, checks=[check.as_data() for check in checks])


@pytest.fixture(scope="module")
def lot(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("lot"))
    rows = [part_row(lot="L"), two_views(Verdict.PASS, 7.25, "=1+1"), two_views(Verdict.REJECT, 1.25, "<b>")]
    pixels = {view: np.full((40, 60), grey, np.uint8) for view, grey in zip(VIEWS, (50, 200), strict=True)}
    with closing(Store(home.database)) as store:
        begin_run(store, "L", "camera", "r@1", "runtime")
        kept = PictureKeeper(home, store, PictureSettings(keep_free_gb=0)).keep(rows[-1], pixels, near_limit=False)
        store.append(rows, [None, None, kept])
    return home, rows


def test_json_has_them_and_any_failed_check_is_searched_for(lot):
    home, rows = lot
    (line,) = json_lines(home.root, "results", "--defect", "gloss")
    assert (line["checks"], line["views"]) == (rows[-1]["checks"], rows[-1]["views"])


def test_the_csv_file_has_a_column_for_each(lot, tmp_path):
    home, rows = lot
    varispect(home.root, "results", "--csv", tmp_path / "lot.csv")
    with (tmp_path / "lot.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    expected = {
        "front.gloss (GU)": ["", "-5.0", "-5.0"],
        "back.gloss (GU)": ["", "7.25", "1.25"],
        "front.<stamp>": ["", "'=1+1", "<b>"],
        "part.faces": ["", "pass", "pass"],
        "failed_checks": ["", "", "back.gloss reject"],
        "image of front": ["", "", rows[-1]["views"]["front"]["image"]],
    }
    assert {heading: [line[heading] for line in lines] for heading in expected} == expected


def test_the_lot_report_can_be_in_chinese(lot, tmp_path):
    varispect(lot[0].root, "results", "--lot", "L", "--report", tmp_path / "lot.html", "--language", "zh_CN")
    page = (tmp_path / "lot.html").read_text("utf-8")
    assert "<h2>分选结果</h2>" in page and "Parts" not in page and "Reject" not in page


def test_the_lot_report_has_their_values_and_each_views_picture(lot, tmp_path):
    varispect(lot[0].root, "results", "--lot", "L", "--report", tmp_path / "lot.html")
    page = (tmp_path / "lot.html").read_text("utf-8")
    words = " ".join(re.sub("<[^>]*>", " ", page).split())
    assert "Check Parts gloss 1" in words and "SIMULATED PARTS" in words
    assert "back gloss 2 1 1.25 4.25 7.25 2, 9 GU" in words
    assert "front &lt;stamp&gt; 2 0 &lt;b&gt; (1), =1+1 (1)" in words
    front, back = re.findall("<svg.*?</svg>", page, re.DOTALL)
    assert '<rect x="10" y="12" width="20" height="10"' in back and "<rect" not in front
    assert len(set(re.findall('base64,[^"]+', page))) == 2


def test_a_row_is_forwarded_only_once_it_is_settled(tmp_path):
    sent, told, state = [], [], StationState()

    class Sink:
        send, tell, close = sent.extend, told.append, told.clear

    with closing(Store(tmp_path / "log.sqlite")) as store:
        begin_run(store, "", "camera", "r@1", "runtime")
        store.append([part_row(), part_row()])
        state.update(sequence=1)
        with forwarding(store, [Target("sink", Sink)], state):
            wait_for(lambda: told)
            store.append([], withdrawn=[part_row(sequence=2, verdict="error", checks=[])])
            state.update(sequence=2)
    assert [row["verdict"] for row in sent] == ["pass", "error"]

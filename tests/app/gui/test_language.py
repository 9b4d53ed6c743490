import ast
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
from PySide6.QtCore import QCoreApplication

from app.core.access import Role
from app.gui.language import MESSAGES, TEXTS, WORDS, tr_message, tr_reasons, use_language
from app.plc.signals import BIN_CODES
from app.store.views import with_views
from inference.checks import Verdict
from inference.locate.settings import MEASUREMENTS
from inference.tools.gauges.settings import DISC_SIZES
from resources import RESOURCES
from resources.messages import Message
from tests.helpers import moved, part_of, part_row, pocket

ROOT = RESOURCES.parent
# The calls that name something which the window shows as a word, and which of their arguments does.
NAMING = {"Check": 0, "_error": 0, "tr_word": 0, "each": 1, "training_job": 4}
NAMING |= dict.fromkeys(("event", "event_row", "note", "notice", "interlock"), 0)


@cache
def calls():
    """Each call in the product: its name, its arguments (None for one that is no literal text), and its place."""
    found = []
    for path in (
        path for package in ("acquisition", "inference", "app", "resources") for path in (ROOT / package).rglob("*.py")
    ):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call):
                values = (getattr(one, "value", None) for one in node.args)
                name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
                found.append((name, [one if isinstance(one, str) else None for one in values], f"{path}:{node.lineno}"))
    for path in RESOURCES.glob("*.html"):
        found += (("tr", [text], str(path)) for text in re.findall(r'\btr\("([^"]+)"', path.read_text("utf-8")))
    return found


def wanted(recipe):
    """By context: each source, with the English whose gaps its translation must have."""
    words = {*Verdict, *BIN_CODES, *MEASUREMENTS, *DISC_SIZES, *Role, *recipe.classes()}
    words |= {word for name, given, _ in calls() if name in NAMING for word in given[NAMING[name] :][:1] if word}
    words -= {given[0] for name, given, _ in calls() if name == "note" and " " in (given[0] or "")}  # a data set's
    return {
        TEXTS: {given[0]: given[0] for name, given, _ in calls() if name == "tr"},
        WORDS: {word.replace("_", " "): word for word in words},
        MESSAGES: {given[0]: given[1] for name, given, _ in calls() if name == "Message" and all(given)},
    }


def catalogue():
    contexts = ElementTree.parse(RESOURCES / "zh_CN.ts").iter("context")
    entries = ((context.findtext("name"), one) for context in contexts for one in context.iter("message"))
    return {(context, one.findtext("source")): one.findtext("translation") for context, one in entries}


def gaps(text):
    return sorted(field[1:3] for field in Formatter().parse(text) if field[1] is not None)


def test_texts_and_messages_are_literals_and_a_code_has_one_wording():
    made = [(given, place) for name, given, place in calls() if name in ("tr", "Message")]
    assert [
        place for given, place in made if not all(given) and Path(place.rpartition(":")[0]).stem != "language"
    ] == []
    wordings = defaultdict(set)
    for code, wording in (given for given, _ in made if len(given) == 2):
        wordings[code].add(wording)
    assert len(wordings) > 100
    assert {code: own for code, own in wordings.items() if len(own) > 1} == {}


def test_everything_has_a_translation_with_the_same_gaps(user, demo):
    known, needed = catalogue(), wanted(demo.version.recipe)
    lacking = [
        f"{context}: <message><source>{escape(source)}</source><translation>{escape(english)}</translation></message>"
        for context, sources in needed.items()
        for source, english in sources.items()
        if (context, source) not in known or gaps(known[context, source]) != gaps(english)
    ]
    assert not lacking, "translate these into those contexts of resources/zh_CN.ts:\n" + "\n".join(lacking)
    unused = [key for key in known if key[0] != WORDS and key[1] not in needed[key[0]]]
    assert not unused, f"take these out of resources/zh_CN.ts: {unused}"
    use_language("zh_CN")
    stale = [key for key, chinese in known.items() if QCoreApplication.translate(*key) != chinese]
    assert not stale, "run: pyside6-lrelease resources/zh_CN.ts"


def test_a_parts_reasons_are_made_from_its_checks(user, demo):
    good = pocket(1).pixels
    pictures = [good, good[:99], good[..., 0], np.zeros_like(good), moved(good, shift=(320, 0))[0]]
    pictures += [pocket(1, part="yellow-7").pixels, *(pocket(index, defect_rate=1).pixels for index in range(8))]
    records = [demo(part_of(pixels)).record() for pixels in pictures]
    assert list(map(tr_reasons, records)) == [record["reasons"] for record in records]
    use_language("zh_CN")
    reasons = {reason for record in records for reason in tr_reasons(record)}
    assert len(reasons) > 12
    assert [reason for reason in reasons if re.search("[a-z]{3}", reason)] == []


def test_what_has_no_translation_stays_english_and_the_users_text_stays_as_it_is(user):
    use_language("zh_CN")
    assert tr_reasons(with_views(part_row(reasons=["no part in view {0}"]))) == ["no part in view {0}"]
    assert tr_message(Message("from_a_later_release", "{count} wheels", count=3).as_data()) == "3 wheels"
    assert tr_message(Message("lot_held", "the lot {name} is held", name="L1").as_data()) == "the lot L1 is held"
    assert tr_message(Message("lot_held", "lot {lot} was put on hold", lot="pass").as_data()) == "批次 pass 已冻结"
    inner = Message("failed", "{label} did not pass", label="edge_damage")
    assert (
        tr_message(Message("in_view", "{view}: {reason}", view="{x}", reason=inner).as_data()) == "{x}：边缘破损未通过"
    )


def test_the_language_changes_while_the_station_runs_and_is_remembered(user):
    window = user.open("simulator:defect_rate=1", "demo", 2)
    user.wait(lambda: "REJECT" in window.inspect.verdict.word.text())
    window.footer.language.activated.emit(1)
    user.wait(lambda: "剔除" in window.inspect.verdict.word.text())
    assert (window.context.status.run, window.inspect.controls.button.text()) == (1, "停止")
    for place, screen in enumerate(window.tabs):
        user.go(screen)
        user.look(f"chinese-{place}")
    window.close()
    assert user.open(start=False).inspect.controls.single.text() == "单次检测"

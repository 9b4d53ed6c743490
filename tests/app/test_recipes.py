import pytest

from app.core.errors import StationError
from app.recipes.recipe import RECIPE_FILE, Recipe
from app.recipes.recipe_store import RecipeStore
from tests.helpers import engineer, varispect


def test_a_change_makes_a_version_and_the_old_one_can_come_back(home):
    recipes = RecipeStore(home)
    varispect(home.root, "recipes", "set", "demo", "anomaly.review=1.5", "defects.pinhole.bin=7", "ranges.area=[1, 2]")
    rules = recipes.open("demo").recipe.views["main"].rules()
    assert (rules["anomaly"].review, rules["defects"]["pinhole"].bin, rules["shape"]["area"]) == (1.5, "7", (1, 2))
    assert recipes.open("demo").learned() == recipes.open("demo@0").learned()
    varispect(home.root, "recipes", "activate", "demo@0")
    assert recipes.open("demo").recipe.by_key()["rules.anomaly.review"] != 1.5
    assert engineer(home).change("demo", ["anomaly.reject=50"]).recipe.by_key()["rules.defects.pinhole.bin"] == "reject"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("anomaly.reveiw=1", "reveiw: there is no such setting"),
        ("ranges.widht=[1, 2]", "widht.*no such setting"),
        ("models.detector.iema=false", "no such setting"),
        ("defects.pinhoel.bin=rework", "no such setting"),
        ("ranges.parts=[1, 2]", "always 1"),
        ("ranges.width=[12, 11]", "lower limit first"),
        ("views.back.anomaly.review=1", "no view 'back'"),
        ("golden.B1=dent", "not dent"),
        ("camera.levels=[0.5, 0.2]", "rising"),
        ("anomaly.review=999", "not be above reject"),
        ("anomaly.reject=inf", "finite"),
        ("anomaly.review=1,5", "valid number"),
        ("defects.pinhole.bin=Good", "only a pass"),
    ],
)
def test_an_unsafe_or_misspelt_rule_is_refused(home, assignment, message):
    with pytest.raises(StationError, match=message):
        engineer(home).change("demo", [assignment])
    assert RecipeStore(home).numbers("demo") == [0]


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a\\b", "NUL", "x.", "a" * 65])
def test_a_name_cannot_leave_the_recipes_folder(home, name):
    with pytest.raises(StationError, match="cannot name"):
        RecipeStore(home).open(name)


def test_a_recipe_as_notepad_saves_it(demo, tmp_path):
    text = (demo.version.folder / RECIPE_FILE).read_text("utf-8")

    def read(changed):
        (tmp_path / RECIPE_FILE).write_text(changed, "utf-8-sig", newline="\r\n")
        return Recipe.read(tmp_path / RECIPE_FILE)

    assert read(text) == demo.version.recipe
    with pytest.raises(StationError, match=r"tools\.defects\.nms_iuo: there is no such setting"):
        read(text.replace("nms_iou", "nms_iuo"))
    with pytest.raises(StationError, match="newer Varispect"):
        read(text.replace("format = 3", "format = 4"))


def test_one_change_at_a_time(home):
    with RecipeStore(home).changing("demo"):
        assert "being changed" in varispect(home.root, "recipes", "set", "demo", "anomaly.review=1", status=1).stderr

"""Make the demo recipes in resources/demo from simulated parts. Run it in the project's environment.

    python packaging/make_demo.py [detector] [one-face] [two-faces]

Each stage builds on the recipes as they are. The first trains the detector from nothing, in about an hour on two
cores. The second teaches the marked face, and the third the plain one, in under ten minutes each. The backbone is the
one in the recipe; to change it, give `teach` another with --backbone.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from acquisition.images import list_images, read_image
from app.admin.engineer import Engineer
from app.cli.output import TerminalReporter
from app.core.home import Home
from app.recipes.faces import wrong_looks
from app.recipes.known import KnownPart, write_known
from app.recipes.recipe import Recipe
from app.recipes.recipe_store import DEMO, DEMO_FOLDER, DEMO_TWO_FACES, SHIPPED, RecipeStore
from app.recipes.version import checksum, note_learned
from app.training.common import Order
from app.training.fitting import Fitting
from app.training.good_parts import GoodParts, gather_examples
from app.training.revision import Revision
from inference.datasets.samples import fingerprint
from inference.locate.settings import LOOKS_FILE
from inference.runtime.engine import Runtime
from inference.tools.anomaly.settings import MEMORY_FILE, QUICK_SCHEDULE, AnomalyOptions, AnomalyRules, VarMndrSettings
from inference.tools.anomaly.teaching import add_var_mndr, held_out_scores
from inference.training.settings import Job

FALSE_REJECTS = 0.01
VIEWS = ("top", "bottom")


def varispect(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "app", *map(str, arguments)], check=True)


def copy_of_demo(scratch: Path) -> tuple[object, ...]:
    """The options by which a command changes it. It has the marking, the scale and the tolerances typed already."""
    varispect("recipes", "clone", DEMO, "new", "--home", scratch)
    return "--recipe", "new", "--home", scratch, "--activate"


def ship(scratch: Path) -> None:
    shutil.copytree(RecipeStore(Home.at(scratch)).open("new").folder, DEMO_FOLDER, dirs_exist_ok=True)


def detector(scratch: Path) -> None:
    """Contour deformation is rare and subtle, and needs the later rounds of new parts."""
    recipe, going_on = copy_of_demo(scratch), ("--from", "new")
    rounds = ((2, 3000, 0.9, 2743), (4, 6000, 0.9, 2400), (5, 4000, 0.9, 2400), (6, 6000, 0.7, 1800))
    for number, (seed, count, rate, steps) in enumerate(rounds):
        varispect("simulate", scratch / str(seed), "--count", count, "--seed", seed, "--set", f"defect_rate={rate}")
        varispect("train", scratch / str(seed), *recipe, *(going_on if number else ()), "--steps", steps)
    ship(scratch)


def one_face(scratch: Path) -> None:
    varispect("simulate", scratch / "good", "--count", 1000, "--seed", 1, "--set", "defect_rate=0")
    teaching = ("--pixels-per-mm", 17, "--false-rejects", FALSE_REJECTS, "--steps", 2400)
    varispect("teach", scratch / "good" / "images", *copy_of_demo(scratch), *teaching)
    ship(scratch)


def two_faces(scratch: Path) -> None:
    """Both views share the first recipe's locator, detector and marked face, so only the plain face adds files."""
    home, reporter, folder = Home.at(scratch / "empty"), TerminalReporter(), scratch / "view"
    varispect(
        "simulate", scratch / "sides", "--count", 1600, "--seed", 3, "--set", "defect_rate=0,presentation=either-side"
    )
    demo = RecipeStore(home).open(DEMO)
    name, view = demo.recipe.view()
    fingerprints = {path: fingerprint(read_image(path)) for path in list_images(scratch / "sides" / "images")}
    good = GoodParts(demo.locator_of(name), True, view.learned()["anomaly"].crop, fingerprints)
    gather_examples(good, 0, reporter, keep_odd=False)
    good.looks = {"plain": good.looks["plain"]}

    revision = Revision(Engineer(home, ""), Order(recipe="new", started=time.monotonic()), None, name)
    options = {"anomaly": AnomalyOptions(DEMO_FOLDER / MEMORY_FILE, false_reject_rate=FALSE_REJECTS)}
    fitting = Fitting(revision, good, {}, options, folder, Runtime(home.cache), reporter)
    teaching, learned = fitting.teachings["plain"], fitting.learned["plain"]
    with reporter.training("Teaching Var-MNDR") as on_progress:
        job = Job(steps=1200, on_progress=on_progress)
        learned["anomaly"], _ = add_var_mndr(
            teaching, AnomalyRules(), learned["anomaly"], VarMndrSettings(), QUICK_SCHEDULE, job, None
        )
    write_known(folder, (KnownPart(path.name, score, False) for path, score in held_out_scores(teaching).items()))
    note_learned(folder, "anomaly", list(fingerprints.values()))

    shutil.move(folder / LOOKS_FILE, DEMO_FOLDER / LOOKS_FILE)
    shutil.rmtree(DEMO_FOLDER / "looks", ignore_errors=True)
    shutil.copytree(folder, DEMO_FOLDER / "looks" / "plain", ignore=shutil.ignore_patterns("body.*"))
    marked = next(iter(view.looks.values())).model_copy(update={"detail": good.details["marked"]})
    both = view.model_copy(update={"looks": {"marked": marked, **fitting.as_view()["looks"]}})
    views = dict.fromkeys(VIEWS, both)
    paths = [path for path in sorted(DEMO_FOLDER.rglob("*.*")) if path.suffix != ".toml"]
    files = {
        f"views/{one}/{path.relative_to(DEMO_FOLDER).as_posix()}": checksum(path) for one in VIEWS for path in paths
    }
    Recipe(views=views, wrong_looks=wrong_looks(views, DEMO_FOLDER), files=files).write(SHIPPED[DEMO_TWO_FACES])


STAGES = {"detector": detector, "one-face": one_face, "two-faces": two_faces}
for stage in sys.argv[1:] or STAGES:
    with tempfile.TemporaryDirectory() as temporary:
        STAGES[stage](Path(temporary))

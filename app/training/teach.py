"""`varispect teach`: from one view's good parts to a new version of a recipe."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from acquisition.folder import part_name
from acquisition.images import read_image
from app.admin.engineer import Engineer
from app.recipes.examples import read_examples
from app.recipes.faces import note_looks
from app.recipes.known import KnownPart, write_known
from app.recipes.recipe import CAMERA_FILE, CameraFile
from app.recipes.recipe_store import DEMO, SHIPPED_VERSION, RecipeStore
from app.recipes.version import Version, note_learned, view_folder
from app.training.common import Order, Reporter, checkpoint_path, training_job
from app.training.correct import can_be_corrected, with_examples
from app.training.fitting import Fitting
from app.training.good_parts import PartOptions, read_good_parts
from app.training.marking import marking_rules, require_marking
from app.training.revision import Revision
from app.training.setting_limits import describe_limits, describe_sensitivity, tighten_for_defects
from inference.datasets.reading import defective_pictures, good_pictures
from inference.datasets.samples import fingerprint
from inference.runtime.engine import Runtime
from inference.tools.anomaly import settings as anomaly
from inference.tools.anomaly.teaching import add_var_mndr, held_out_scores, scores_as_new
from inference.tools.gauges.settings import GaugeRules
from resources.messages import Message


@dataclass(frozen=True, kw_only=True)
class TeachOrder(Order):
    good: Path
    parts: PartOptions = PartOptions()  # noqa: RUF009 - it is frozen
    models: Literal["var-mndr", "memory", "both"] = "both"
    var_mndr: anomaly.VarMndrSettings = anomaly.VarMndrSettings()  # noqa: RUF009
    zones: tuple[anomaly.Zone, ...] | None = None  # None keeps those of the specification
    marking: tuple[str, ...] | None = None  # None keeps the lines of the specification
    disc_gauges: bool = False  # False keeps what the specification has
    textures: Path | None = None
    backbone: Path | None = None
    defective: Path | None = None
    false_reject_rate: float | None = None


def shipped_backbone(recipes: RecipeStore) -> Path:
    """The demo recipe holds the pretrained backbone, so that teaching needs no network."""
    demo = recipes.open(f"{DEMO}@{SHIPPED_VERSION}")
    demo.verify()
    return demo.folder / anomaly.MEMORY_FILE


def teach(engineer: Engineer, order: TeachOrder, runtime: Runtime, reporter: Reporter) -> Version:
    home, recipes = engineer.home, RecipeStore(engineer.home)
    pictures, remarks = good_pictures(order.good)
    for remark in remarks:
        reporter.say(remark)
    defective = defective_pictures(order.defective) if order.defective else []
    with recipes.changing(order.name), recipes.draft(order.name) as folder:
        revision = Revision.begin(engineer, order, reporter)
        good = read_good_parts(pictures, order.parts, revision.locator_before(), order.seed, reporter)
        specification = revision.specification(good.locator.pixels_per_mm)
        if order.zones is not None:
            specification["anomaly"] = replace(specification.get("anomaly", anomaly.AnomalyRules()), zones=order.zones)
        specification.pop("marking", None)
        if (marking := marking_rules(order.marking, revision, good, reporter)).lines:
            specification["marking"] = marking
        if order.disc_gauges:
            specification["gauges"] = replace(specification.get("gauges", GaugeRules()), disc=True)
        backbone = None if order.models == "var-mndr" else order.backbone or shipped_backbone(recipes)
        options = anomaly.AnomalyOptions(backbone, order.parts.keep_odd, order.false_reject_rate, bool(order.zones))
        fitting = Fitting(revision, good, specification, {"anomaly": options}, folder, runtime, reporter)
        require_marking(marking, revision, list(fitting.learned.values()))
        fitting.set_aside(view_folder(home.left_out / order.name, revision.view))
        author = _Author(revision, order, fitting, defective, runtime, reporter)
        if order.models == "memory":
            return author.publish(steps=0)
        # A new recipe is usable at once. One that is in use is not swapped for half of its successor.
        if backbone and order.activate is not False and revision.active() is None:
            author.publish(steps=0)
        checkpoints, steps = author.teach_var_mndr()
        version = author.publish(steps)
        for checkpoint in checkpoints:
            checkpoint.unlink()
    return version


@dataclass(frozen=True)
class _Author:
    """Turns what has been taught so far into a version."""

    revision: Revision
    order: TeachOrder
    fitting: Fitting
    defective: Sequence[Path]
    runtime: Runtime
    reporter: Reporter

    def teach_var_mndr(self) -> tuple[list[Path], int]:
        """The looks share the time evenly. Returns their checkpoints, and the steps of all."""
        order, fitting, good, view = self.order, self.fitting, self.fitting.good, self.revision.view
        schedule = anomaly.PAPER_SCHEDULE if order.preset == "paper" else anomaly.QUICK_SCHEDULE
        slowness = 1 if order.var_mndr.size == "compact" else 8
        checkpoints, total = list[Path](), 0
        for look, teaching in fitting.teachings.items():
            count, looks_left = len(teaching.examples), len(fitting.teachings) - len(checkpoints)
            identity = (sorted(good.fingerprints.values()), count, good.locator.settings, good.crop, order.var_mndr)
            model = f"var-mndr/{view}/{look}"
            checkpoints.append(checkpoint_path(self.revision.engineer.home, order, model, (identity, order.textures)))
            deadline = order.deadline((4 + 0.003 * count) * slowness * looks_left + 0.03 * len(self.defective))
            if deadline is not None:
                deadline -= (deadline - time.monotonic()) * (1 - 1 / looks_left)
            with training_job(
                order, checkpoints[-1], deadline, self.runtime, self.reporter, "Teaching Var-MNDR"
            ) as job:
                so_far, rules = fitting.learned[look].get("anomaly"), fitting.typed("anomaly")
                both, steps = add_var_mndr(teaching, rules, so_far, order.var_mndr, schedule, job, order.textures)
            fitting.learned[look]["anomaly"], total = both, total + steps
            parts = count - len(teaching.scores["var_mndr"])
            self.reporter.say(
                Message(
                    "var_mndr_taught", "Var-MNDR learned from {parts} parts in {steps} steps.", parts=parts, steps=steps
                )
            )
        return checkpoints, total

    def publish(self, steps: int) -> Version:
        order, fitting, revision = self.order, self.fitting, self.revision
        held = {look: held_out_scores(teaching) for look, teaching in fitting.teachings.items()}
        with RecipeStore(revision.engineer.home).draft(order.name) as draft:
            defective: dict[str, dict[Path, float]] = {}
            if self.defective:
                reviews, defective = tighten_for_defects(
                    self._assemble(draft, held, steps), revision.view, held, self.defective, self.runtime, self.reporter
                )
                for look, review in reviews.items():
                    fitting.learned[look]["anomaly"] = replace(fitting.learned[look]["anomaly"], review=review)
            for look, teaching in fitting.teachings.items():
                sides = ((held[look], False), (defective.get(look, {}), True))
                known = (KnownPart(path.name, score, bad) for scores, bad in sides for path, score in scores.items())
                write_known(teaching.folder, known)
            version = self._assemble(draft, held, steps)
            view, objections = version.recipe.views[revision.view], [*fitting.good.objections]
            for look, teaching in fitting.teachings.items():
                seen, blind = describe_sensitivity(view, look, teaching.trials["anomaly"])
                self.reporter.say(describe_limits(view, look, scores_as_new(teaching)))
                self.reporter.say(seen)
                objections += blind
            return revision.hand_over(self._with_examples(version), self.reporter, objections)

    def _with_examples(self, draft: Version) -> Version:
        """The corrections of the version before hold for this one too, if it is of the same part."""
        base, view = self.revision.base, self.revision.view
        if not (base and self.revision.before and (kept := read_examples(base.folder_of(view)))):
            return draft
        if not (self.fitting.good.same_upright and can_be_corrected(draft, view)):
            self.reporter.say(
                Message(
                    "examples_left_out",
                    "The {count} examples of {base} do not fit this teaching, and are left out.",
                    count=len(kept),
                    base=str(base),
                )
            )
            return draft
        self.reporter.say(
            Message("examples_kept", "The {count} examples of {base} are kept.", count=len(kept), base=str(base))
        )
        return with_examples(draft, view, kept, (), self.revision.engineer, self.reporter).version

    def _assemble(self, draft: Path, held: dict[str, dict[Path, float]], steps: int) -> Version:
        order, fitting, before = self.order, self.fitting, self.revision.before
        folder, fingerprints = view_folder(draft, self.revision.view), fitting.good.fingerprints
        shutil.copytree(fitting.folder, folder, dirs_exist_ok=True)
        note_learned(folder, "anomaly", [*fingerprints.values(), *map(fingerprint, map(read_image, self.defective))])
        examples = [one for teaching in fitting.teachings.values() for one in teaching.examples]
        if len(held) > 1:
            note_looks(
                folder, {part_name(one.path, order.good): (one.part.look, fingerprints[one.path]) for one in examples}
            )
        lessons = {"anomaly": order.info(len(examples), sum(map(len, held.values())), steps)}
        if before and "defects" in fitting.shared:
            lessons = {**before.lessons, **lessons}  # type: ignore[dict-item]
        view = {**fitting.as_view(), "lessons": lessons}
        if (order.good / CAMERA_FILE).exists():
            view["camera"] = CameraFile.read(order.good / CAMERA_FILE).camera
        elif before:
            view["camera"] = before.camera
        return self.revision.assemble(draft, view)

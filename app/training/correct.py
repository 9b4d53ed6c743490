"""`varispect correct`: a person says that a picture is good or bad, and the recipe is refitted in seconds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from acquisition.images import Image, read_image
from app.admin.engineer import Engineer
from app.core.errors import StationError
from app.core.text import storable
from app.inspection.inspector import Inspector
from app.recipes.examples import MOST_EXAMPLES, Correction, read_examples
from app.recipes.known import read_known
from app.recipes.recipe_store import RecipeStore
from app.recipes.version import Version
from app.training.common import Order, Reporter
from app.training.refitting import Tried, refit
from app.training.revision import Revision
from inference.checks import Box, Verdict
from inference.datasets.samples import fingerprint
from inference.geometry import size_of
from inference.runtime.engine import Runtime
from inference.tools.teaching import Narrator
from inference.tools.tool import grade
from resources.messages import Message

Examples: TypeAlias = Sequence[tuple[Correction, Image]]

_MOST_GOOD_LOST = 0.1  # of the known good parts


@dataclass(frozen=True)
class Change:
    name: str
    bad: bool  # as a person has said
    was: Verdict
    now: Verdict


@dataclass(frozen=True)
class Outcome:
    version: Version
    changed: list[Change]  # of all known parts
    still_wrong: list[str]  # of the examples
    objections: list[Message]


def example_of(path: Path, *, bad: bool, box: Box | None = None) -> tuple[Correction, Image]:
    pixels = read_image(path)
    width, height = size_of(pixels)
    if box and not (0 <= box[0] < box[2] <= width and 0 <= box[1] < box[3] <= height):
        raise StationError(
            Message(
                "box_outside",
                "the box must lie in the {width}×{height} picture, with its top left corner first",
                width=width,
                height=height,
            )
        )
    return Correction(name=storable(path.name), fingerprint=fingerprint(pixels), bad=bad, box_xyxy=box), pixels


def correct(engineer: Engineer, order: Order, given: Examples, reporter: Reporter) -> Outcome:
    recipes = RecipeStore(engineer.home)
    with recipes.changing(order.name), recipes.draft(order.name) as folder:
        revision = Revision.begin(engineer, order, reporter)
        if revision.base is None:
            raise StationError(
                Message("nothing_to_correct", "there is no recipe '{name}' to correct: teach it first", name=order.name)
            )
        view, _ = revision.base.recipe.view(revision.view)
        if not can_be_corrected(revision.base, view):
            raise StationError(
                Message(
                    "cannot_be_corrected",
                    "{version} has no part memory to correct: teach it on good parts first",
                    version=str(revision.base),
                )
            )
        revision.base.copy_files(folder)
        draft = Version.of_draft(order.name, folder, revision.base.recipe)
        outcome = with_examples(draft, view, read_examples(draft.folder_of(view)), given, engineer, reporter)
        version = revision.hand_over(outcome.version, reporter, outcome.objections, "corrected")
    return Outcome(version, outcome.changed, outcome.still_wrong, outcome.objections)


def can_be_corrected(version: Version, view: str) -> bool:
    anomaly = version.recipe.views[view].learned().get("anomaly")
    return bool(anomaly and anomaly.memory)


def with_examples(
    draft: Version, view: str, kept: Examples, given: Examples, engineer: Engineer, narrator: Narrator
) -> Outcome:
    """Refits the draft, and says which known parts change their verdict. A later word on a picture overrules."""
    examples = list({one.fingerprint: (one, pixels) for one, pixels in [*kept, *given]}.values())
    if len(examples) > MOST_EXAMPLES:
        raise StationError(
            Message(
                "too_many_examples",
                "a view keeps at most {most} examples: teach again with the good ones among the good parts, "
                "and train the detector on the bad ones",
                most=MOST_EXAMPLES,
            )
        )
    runtime = Runtime(engineer.home.cache, "torch")  # converting the networks would take longer than all the rest
    before, known_before = _try(draft, view, examples, runtime), list(_known_verdicts(draft, view))
    new = {one.fingerprint for one, _ in given}
    for one in before:
        if one.correction.fingerprint in new and one.inspection.verdict in (Verdict.ERROR, Verdict.EMPTY):
            raise StationError(
                Message(
                    "no_example",
                    "{name} cannot be an example: {reason}",
                    name=one.correction.name,
                    reason=one.inspection.reasons()[0],
                )
            )
    version = refit(draft, view, before)
    after = _try(version, view, examples, runtime)

    changes = [
        Change(old.correction.name, old.correction.bad, old.inspection.verdict, now.inspection.verdict)
        for old, now in zip(before, after, strict=True)
    ]
    known_now = _known_verdicts(version, view)
    changes += (Change(*old, now[2]) for old, now in zip(known_before, known_now, strict=True))
    changed = [one for one in changes if one.was is not one.now]
    wrong = [one for one in after if (one.inspection.verdict is Verdict.PASS) == one.correction.bad]
    _describe(changed, wrong, len(changes), narrator)
    return Outcome(version, changed, [one.correction.name for one in wrong], list(_objections(changes)))


def _try(version: Version, view: str, examples: Examples, runtime: Runtime) -> list[Tried]:
    only = version.recipe.model_copy(update={"views": {view: version.recipe.views[view]}})
    inspector = Inspector(Version(version.name, 0, version.folder, only), runtime)
    return [Tried(one, pixels, inspector.inspect_view(view, pixels)) for one, pixels in examples]


def _known_verdicts(version: Version, view: str) -> Iterator[tuple[str, bool, Verdict]]:
    """Of the parts that the limits were set on, by their anomaly scores."""
    own = version.recipe.views[view]
    for look in own.looks:
        for part in read_known(version.folder_of(view, look)):
            yield part.name, bool(part.defective), grade(part.score, *own.anomaly_limits(look) or (0, 0))


def _objections(changes: Sequence[Change]) -> Iterator[Message]:
    if freed := [one.name for one in changes if one.bad and one.now is Verdict.PASS and one.was is not Verdict.PASS]:
        yield Message("bad_would_pass", "the bad {names} would now pass", names=", ".join(freed))
    good = [one for one in changes if not one.bad]
    lost = sum(one.was is Verdict.PASS and one.now is not Verdict.PASS for one in good)
    if lost > max(1, _MOST_GOOD_LOST * len(good)):
        yield Message(
            "good_would_fail", "{count} of {known} known good parts would now fail", count=lost, known=len(good)
        )


def _describe(changed: Sequence[Change], wrong: Sequence[Tried], known: int, narrator: Narrator) -> None:
    narrator.say(
        Message("known_changed", "{count} of {known} known parts change verdict.", count=len(changed), known=known)
    )
    for one in changed:
        narrator.say(
            Message(
                "verdict_changed",
                "{name}: {was} before, {now} now.",
                name=one.name,
                was=one.was.value,
                now=one.now.value,
            )
        )
    for tried in wrong:
        name, reason = tried.correction.name, tried.inspection.reasons()[0]
        if tried.correction.bad:
            narrator.say(
                Message(
                    "still_passes", "{name} still passes: mark its defect on the part, outside any zone.", name=name
                )
            )
        else:
            narrator.say(
                Message(
                    "still_fails",
                    "{name} still fails ({reason}). An example changes neither a typed rule nor the defect detector.",
                    name=name,
                    reason=reason,
                )
            )

"""A new version in which one view has changed, and whether it may be activated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.admin.engineer import Engineer
from app.core.errors import StationError
from app.recipes.faces import wrong_looks
from app.recipes.recipe import MAIN_VIEW, Recipe, ViewRecipe, view_name
from app.recipes.recipe_store import RecipeStore
from app.recipes.version import ORIGIN_FILE, Version, view_of_file
from app.training.common import Order, Reporter
from inference.locate.locator import Locator
from inference.tools.registry import TOOLS
from resources.messages import Message


@dataclass(frozen=True)
class Revision:
    engineer: Engineer
    order: Order
    base: Version | None
    view: str

    @classmethod
    def begin(cls, engineer: Engineer, order: Order, reporter: Reporter) -> "Revision":
        recipes = RecipeStore(engineer.home)
        if base := recipes.base(order.recipe):
            base.verify()
            if (newest := recipes.numbers(order.name)[-1]) != base.number and "@" not in order.recipe:
                reporter.say(
                    Message(
                        "building_on",
                        "Building on {base}. To build on the newer one, give --recipe {name}@{newest}.",
                        base=str(base),
                        name=order.name,
                        newest=newest,
                    )
                )
        if order.view is None:
            return cls(engineer, order, base, base.recipe.view()[0] if base else MAIN_VIEW)
        try:
            return cls(engineer, order, base, view_name(order.view))
        except ValueError as error:
            raise StationError(str(error)) from None

    @property
    def before(self) -> ViewRecipe | None:
        return self.base.recipe.views.get(self.view) if self.base else None

    def locator_before(self) -> Locator | None:
        return self.base.locator_of(self.view) if self.base and self.before else None

    def specification(self, pixels_per_mm: float | None) -> dict[str, Any]:
        """As it was typed. Only where the unit changes between pixels and millimetres are its lengths converted."""
        if (before := self.before) is None:
            return {}
        old = before.locator.pixels_per_mm if before.locator else None
        if bool(old) == bool(pixels_per_mm):
            return dict(before.specification)
        tools = {tool.key: tool for tool in TOOLS.values()}
        factor = (old or 1) / (pixels_per_mm or 1)
        return {key: tools[key].rescaled(typed, factor) for key, typed in before.specification.items()}

    def assemble(self, draft: Path, view: dict[str, Any]) -> Version:
        """The draft holds this view's files. It gains those of the other views."""
        base, refused = self.base, "the recipe's specification does not fit what was taught"
        views = (base.recipe.views if base else {}) | {self.view: ViewRecipe.from_data(view, refused)}
        if base and len(views) > 1:
            base.copy_files(draft, lambda name: name == ORIGIN_FILE or view_of_file(name) != self.view)
        shared = {"specification": base.recipe.specification} if base else {}
        recipe = Recipe.from_data({**shared, "views": views, "wrong_looks": wrong_looks(views, draft)}, refused)
        return Version.of_draft(self.order.name, draft, recipe)

    def active(self) -> Version | None:
        recipes = RecipeStore(self.engineer.home)
        return None if recipes.active_number(self.order.name) is None else recipes.open(self.order.name)

    def hand_over(
        self, draft: Version, reporter: Reporter, objections: Sequence[Message] = (), how: str = "taught"
    ) -> Version:
        """Publish it. Unless the user says so, it is not activated if it is plainly worse than the active version."""
        active, order = self.active(), self.order
        objections = [*objections, *(what_it_drops(draft.recipe, active) if active else ())]
        version = self.engineer.made(RecipeStore(self.engineer.home).publish(draft), self.base, how)
        reporter.made(str(version))
        if objections and order.activate is not None:
            reporter.say(Message("take_care", "Take care: {objections}.", objections=Message.joined(objections)))
        if order.activate is False:
            reporter.say(Message("saved_not_active", "{version} is saved, and not yet active.", version=str(version)))
        else:
            reporter.say(self.engineer.activate_if_safe(version, () if order.activate else objections))
        return version


def what_it_drops(new: Recipe, active: Version) -> Iterator[Message]:
    """A class takes its rule and its bin with it."""
    for name, old in active.recipe.views.items():
        if (view := new.views.get(name)) is None:
            yield Message("lacks_view", "it lacks the view {view} of {active}", view=name, active=str(active))
        elif tools := [tool for tool in old.learned() if tool not in view.learned()]:
            lost = (model for tool in tools for model in TOOLS[tool].model_names(old.learned()[tool]) or [tool])
            yield Message("drops_models", "it drops {models} from {active}", models=", ".join(lost), active=str(active))
        elif classes := [label for label in old.classes() if label not in view.classes()]:
            yield Message(
                "forgets_classes",
                "it no longer knows {classes}, which {active} finds and sorts",
                classes=", ".join(classes),
                active=str(active),
            )

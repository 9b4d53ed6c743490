"""Activating a version. The engineer first sees whatever speaks against it."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from app.core.errors import StationError
from app.gui.context import AppContext
from app.gui.language import tr, tr_message
from app.gui.widgets.dialogs import ask
from app.recipes.recipe import Recipe
from app.recipes.version import Version
from app.training.revision import what_it_drops
from resources.messages import Message

OBJECTION_CODE = "take_care"


def keep_objections(context: AppContext, version: Version | str, objections: Sequence[Message]) -> None:
    """They outlast the window, for a version may be activated days after it was made."""
    if objections:
        context.memory.setValue(f"objections/{version}", json.dumps([one.as_data() for one in objections]))
    else:
        context.memory.remove(f"objections/{version}")


def objections_to(context: AppContext, version: Version | str) -> list[Message]:
    """What teaching or training said against it."""
    return list(map(Message.from_data, json.loads(str(context.memory.value(f"objections/{version}", "[]")))))


def save_revision(context: AppContext, base: Version, recipe: Recipe, then: Callable[[Version], object]) -> None:
    def saved(version: Version) -> None:
        keep_objections(context, version, objections_to(context, base))  # it has the same models
        then(version)

    context.change(lambda engineer: engineer.revise(base, recipe), saved)


def activate(context: AppContext, version: Version, then: Callable[[], object] = lambda: None) -> None:
    def activated(_: None) -> None:
        keep_objections(context, version, ())
        context.told.emit(tr("{0} is active.").format(version))
        then()

    def proceed() -> None:
        context.change(lambda engineer: engineer.activate(version), activated)

    def weigh(drops: list[Message]) -> None:
        said = objections_to(context, version)
        said += [drop for drop in drops if not any(str(drop) in str(one) for one in said)]
        if said:
            lines = [*(f"⚠ {tr_message(one)}" for one in said), tr("Activate {0} all the same?").format(version)]
            ask(context.window, "\n\n".join(lines), {}, proceed)
        else:
            proceed()

    def find_drops() -> list[Message]:
        with suppress(StationError):  # none is active, or that one is damaged
            return list(what_it_drops(version.recipe, context.recipes.open(version.name)))
        return []

    context.tasks.run(context, find_drops, weigh)

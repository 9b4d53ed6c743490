"""Every change to a station's recipes and settings. Each needs the PIN, if one is set, and is audited."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

from app.core import access
from app.core.errors import StationError
from app.core.home import Home
from app.core.settings import StationSettings
from app.recipes import transfer
from app.recipes.editing import with_changes, without_view
from app.recipes.recipe import Recipe
from app.recipes.recipe_store import RecipeStore
from app.recipes.version import Version
from app.station.client import running_recipe, tell_station
from app.station.protocol import Request
from app.store.pictures import hold_lot
from app.store.store import Store
from resources.messages import Message

Changes: TypeAlias = dict[str, tuple[Any, Any]]  # by key: the old value and the new

_MOST_NAMED = 6  # changes in an event's text; its detail has them all


def sign_in(home: Home, name: str, pin: str) -> access.Person:
    """A wrong PIN is audited."""
    if not pin:
        raise StationError(Message("pin_needed", "this needs the engineer's PIN"))
    if (person := access.identify(home, name, pin)) is None:
        _note(home, Message("wrong_pin_given", "a wrong PIN was given"), name, {})
        if access.users(home):
            raise StationError(Message("not_their_pin", "that is not the PIN of {name}", name=name))
        raise StationError(Message("wrong_pin", "that is not the engineer's PIN"))
    return person


class Engineer:
    def __init__(self, home: Home, name: str, pin: str = "") -> None:
        self.home, self.name, self.pin, self._recipes = home, name, pin, RecipeStore(home)
        person = sign_in(home, name, pin) if access.has_pin(home) else access.Person(name, access.Role.ENGINEER)
        if person.role is not access.Role.ENGINEER:
            raise StationError(
                Message("not_an_engineer", "this needs an engineer, and {name} is an operator", name=name)
            )
        self.who = person.who

    def change(self, reference: str, assignments: Sequence[str]) -> Version:
        base = self._base(reference)
        return self.revise(base, with_changes(base.recipe, assignments))

    def revise(self, base: Version, recipe: Recipe) -> Version:
        """The next version: `base` with other rules."""
        return self.made(self._recipes.copy(base, base.name, recipe), base, "changed")

    def remove_view(self, reference: str, view: str) -> Version:
        base = self._base(reference)
        return self.revise(base, without_view(base.recipe, view))

    def clone(self, version: Version, name: str) -> Version:
        if self._recipes.numbers(name):
            raise StationError(
                Message("recipe_exists", "there is already a recipe '{name}': choose another name", name=name)
            )
        return self.made(self._recipes.copy(version, name), version, "cloned")

    def import_version(self, archive: Path, name: str) -> Version:
        try:
            base = self._recipes.base(name)
        except StationError:  # importing again is the remedy for a damaged version
            base = None
        return self.made(transfer.import_version(self._recipes, archive, name), base, "imported")

    def made(self, version: Version, base: Version | None, how: str) -> Version:
        changes = base.recipe.differences(version.recipe) if base else {}
        news = Message("version_made", "{version} was {how}", version=str(version), how=how)
        self._audit(Message("made_from", "{news}, from {base}", news=news, base=str(base)) if base else news, changes)
        return version

    def activate(self, version: Version) -> None:
        """A station that is running this recipe takes the version on from its next part."""
        version.verify()
        old = self._recipes.active_number(version.name) if self._recipes.has_sound_marker(version.name) else None
        if running_recipe(self.home) == version.name:
            tell_station(self.home, Request(command="switch", recipe=str(version)))  # it refuses one that cannot load
        news = Message("version_activated", "{version} was activated", version=str(version))
        self._audit(news, {"active": (old, version.number)})
        self._recipes.activate(version)

    def activate_if_safe(self, version: Version, objections: Sequence[Message | str] = ()) -> str:
        """For what a command has just made. Returns what to tell its user."""
        causes = list(map(str, objections))
        if access.has_pin(self.home):
            causes.append("an engineer's PIN is set")
        elif running_recipe(self.home) == version.name:
            causes.append("the station is running this recipe")
        if not causes:
            self.activate(version)
            return f"{version} is active."
        return (
            f"{version} is saved but not active, because {', and '.join(causes)}. "
            f"To sort with it, run `varispect recipes activate {version}`."
        )

    def allow_inactive(self, version: Version) -> None:
        self._audit(
            Message(
                "inactive_chosen", "{version} was chosen to sort with, though it is not active", version=str(version)
            )
        )

    def change_settings(self, assignments: Sequence[str]) -> StationSettings:
        old = StationSettings.of(self.home)
        new = old.with_assignments(assignments)
        news = Message("settings_changed", "the station's settings were changed")
        self._audit(news, old.without_secrets().differences(new.without_secrets()))
        new.write(self.home.settings, private=new != new.without_secrets())
        return new

    def set_pin(self, pin: str | None) -> None:
        access.store_pin(self.home, pin)
        self.pin = pin or ""
        self._audit(
            Message("pin_removed", "the PIN was removed") if pin is None else Message("pin_set", "the PIN was set")
        )

    def set_user(self, name: str, role: access.Role, pin: str) -> None:
        name = access.store_user(self.home, name, role, pin)
        self._audit(Message("user_set", "{name} was given a PIN, as {role}", name=name, role=role.value))

    def remove_user(self, name: str) -> None:
        access.remove_user(self.home, name)
        self._audit(Message("user_removed", "the user {name} was removed", name=name))

    def release(self, lot: str) -> None:
        with closing(Store(self.home.database)) as store:
            hold_lot(store, lot, self.who, held=False)

    def _base(self, reference: str) -> Version:
        return self._recipes.base(reference) or self._recipes.open(reference)  # which says that there is none

    def _audit(self, news: Message, changes: Changes | None = None) -> None:
        _note(self.home, news, self.who, changes or {})


def _note(home: Home, news: Message, who: str, changes: Changes) -> None:
    named = ", ".join(f"{key} {_shown(old)} → {_shown(new)}" for key, (old, new) in list(changes.items())[:_MOST_NAMED])
    if named:
        news = Message("with_changes", "{news}: {changes}", news=news, changes=named)
    if (more := len(changes) - _MOST_NAMED) > 0:
        news = Message("and_more", "{news}, and {count} more", news=news, count=more)
    with closing(Store(home.database)) as store:
        store.note("change", news, who, changes=changes)


def _shown(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)

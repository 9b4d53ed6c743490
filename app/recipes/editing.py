"""Changing a recipe's rules, which makes a new version."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from app.errors import StationError
from app.recipes.library import Library, Version, carry_over
from app.recipes.recipe import Recipe


def change_rules(library: Library, name: str, assignments: Sequence[str]) -> Version:
    """Each assignment is a rule's dotted key, `=` and a value, such as anomaly.review=2.5."""
    with library.changing(name):
        base = library.base(name) or library.open(name)
        data = base.recipe.as_data()
        for assignment in assignments:
            key, _, text = assignment.partition("=")
            table, last = _find(data["rules"], key.strip().removeprefix("rules."))
            table[last] = text.strip()
            if not isinstance(_find(base.recipe.as_data()["rules"], key.strip().removeprefix("rules."))[0][last], str):
                with suppress(tomllib.TOMLDecodeError):  # then validation names the value as wrong
                    table[last] = tomllib.loads(f"value = {text}")["value"]
        recipe = Recipe.from_data(data, "the change is refused")
        with library.draft(name) as draft:
            carry_over(base.folder, draft)
            return library.publish(name, draft, recipe)


def _find(rules: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """The table that holds the key, and its last part. A class's name may itself have dots in it."""
    if key in rules and not isinstance(rules[key], dict):
        return rules, key
    for name, table in rules.items():
        if isinstance(table, dict) and key.startswith(f"{name}."):
            return _find(table, key.removeprefix(f"{name}."))
    raise StationError(f"there is no rule '{key}': `varispect recipes show NAME` lists them")

"""Changing a recipe's rules or camera settings, which makes a new version."""

from collections.abc import Sequence

from app.recipes.library import Library, Version, carry_over


def change_recipe(library: Library, name: str, assignments: Sequence[str]) -> Version:
    """Such as anomaly.review=2.5 or camera.exposure_us=800. What was taught cannot be changed so."""
    keyed = (
        text if text.startswith(("camera.", "rules.")) else f"rules.{text}" for text in map(str.strip, assignments)
    )
    with library.changing(name):
        base = library.base(name) or library.open(name)
        recipe = base.recipe.with_assignments(keyed)
        with library.draft(name) as draft:
            carry_over(base.folder, draft)
            return library.publish(name, draft, recipe)

"""Which lines a teaching is to verify."""

from collections.abc import Sequence

from acquisition.images import read_image
from app.core.errors import StationError
from app.training.good_parts import GoodParts
from app.training.revision import Revision
from inference.locate.frames import conform
from inference.locate.teaching import spread_sample
from inference.tools.marking.settings import MarkingRules
from inference.tools.marking.teaching import read_lines
from inference.tools.teaching import Narrator
from resources.messages import Message

AS_READ, NONE = "auto", "none"


def marking_rules(given: Sequence[str] | None, revision: Revision, good: GoodParts, narrator: Narrator) -> MarkingRules:
    """With none given, the view's own lines. A new view takes those of the others, since the part may turn."""
    if given is None:
        views = [revision.before] if revision.before else revision.base.recipe.views.values() if revision.base else ()
        return next((rules for view in views if (rules := view.typed("marking")).lines), MarkingRules())
    if list(given) == [AS_READ]:
        examples = spread_sample(next(iter(good.looks.values())), 12)  # the look with the most print
        given = read_lines([(conform(read_image(one.path), good.locator.frame), one.part) for one in examples])
        if not given:
            raise StationError(
                Message("no_text_read", "no text can be read on the good parts: give each line with --marking")
            )
        narrator.say(
            Message(
                "marking_read",
                "The good parts read: {lines}. If one is a date or a lot's code, teach again and give it as a field.",
                lines=" / ".join(given),
            )
        )
    return MarkingRules(() if list(given) == [NONE] else tuple(given))


def require_marking(rules: MarkingRules, revision: Revision, learned: Sequence[dict[str, object]]) -> None:
    """Of several views, some may show only the plain face."""
    if rules.lines and revision.order.view is None and not any("marking" in tools for tools in learned):
        raise StationError(
            Message(
                "marking_not_borne",
                "the good parts do not bear '{line}': check it, or give --marking {none}",
                line=rules.lines[0],
                none=NONE,
            )
        )

"""What a recipe's TOML file holds: for each view its camera, its locator and its tools.

What an engineer typed is under `specification`, and no teaching changes it. All else was learned.
"""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from acquisition.settings import CameraSettings
from app.core.documents import Document, flatten
from app.core.errors import StationError
from app.recipes.tool_tables import Learned, Typed, rules_as_data
from inference.locate.settings import FrameSettings, LocatorSettings
from inference.tools.registry import TOOLS
from resources.messages import Message

FORMAT = 3
RECIPE_FILE = "recipe.toml"
UPRIGHT_FILE = "upright.png"
CAMERA_FILE = "camera.toml"
MAIN_VIEW = "main"  # of a recipe that was taught with no name for its view
MOST_VIEWS = 8
# It names a folder, on Windows too.
_FOLDER = r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?![\w-]))\w[\w-]{0,31}"
FILE_NAME = re.compile(
    rf"(views/{_FOLDER}/)?(looks/{_FOLDER}/)?([a-z][a-z0-9-]*\.(toml|safetensors|learned|json|png)|imported)"
)


def _is_file_name(name: str) -> str:
    if not FILE_NAME.fullmatch(name):
        raise ValueError("no recipe has such a file")
    return name


def view_name(text: str) -> str:
    """Letter case does not count."""
    if not re.fullmatch(_FOLDER, text.strip().lower()):
        raise ValueError(f"'{text}' cannot name a view: use up to 32 letters, digits, - and _")
    return text.strip().lower()


FolderName = Annotated[str, AfterValidator(view_name)]


class Baseline(Document):
    """A value on the taught parts, for noticing drift."""

    median: float
    spread: float
    parts: int = Field(gt=0)


class TrainingInfo(Document):
    finished: str
    pictures: int
    held_out: int
    steps: int
    seed: int


class Look(Document):
    """A face or a variant of the good part."""

    tools: Learned
    baseline: dict[str, Baseline] = {}
    detail: float = 0  # how much print or pattern it shows


class ViewRecipe(Document):
    specification: Typed = {}
    camera: CameraSettings = CameraSettings()
    frame: FrameSettings
    locator: LocatorSettings | None = None  # None takes the whole frame
    tools: Learned = {}  # those that serve every look
    looks: dict[FolderName, Look] = Field(min_length=1)
    lessons: dict[Literal["anomaly", "detector"], TrainingInfo] = {}

    @model_validator(mode="after")
    def _checks_the_part(self) -> Self:
        for look in self.looks:
            if "shape" not in (rules := self.rules(look)) or len(rules) < 2:
                raise ValueError("a recipe needs its shape checks, and an anomaly model or a defect detector")
        return self

    def learned(self, look: str | None = None) -> dict[str, Any]:
        """Each tool's settings, in the order in which they run. By default those of the first look."""
        found = self.tools | self.looks[look or next(iter(self.looks))].tools
        return {name: found[name] for name in TOOLS if name in found}

    def typed(self, tool: str) -> Any:
        return self.specification.get(TOOLS[tool].key, TOOLS[tool].Specification())

    def rules(self, look: str | None = None) -> dict[str, Any]:
        """Each tool's rules in force."""
        return {name: TOOLS[name].rules_of(learned, self.typed(name)) for name, learned in self.learned(look).items()}

    def classes(self) -> tuple[str, ...]:
        """Of the defects that it can name."""
        return tuple(self.tools["defects"].classes) if "defects" in self.tools else ()

    def anomaly_limits(self, look: str | None = None) -> tuple[float, float] | None:
        """The review and the reject limit."""
        rules = self.rules(look).get("anomaly")
        return None if rules is None else (rules.review, rules.reject)

    def model_names(self) -> list[str]:
        # The anomaly models, which come first in a part's life, are named first.
        names = [TOOLS[name].model_names(learned) for name, learned in self.learned().items()]
        return [name for own in reversed(names) for name in own]

    def described(self) -> dict[str, Any]:
        data = self.as_data()
        own = {name: data.pop(name) for name in ("specification", "camera", "lessons")}
        return {"rules": rules_as_data(self.rules()), **own, "models": data}


class Specification(Document):
    """Of the part as a whole."""

    deadline_ms: float = Field(default=1000, gt=0)  # from a live frame or a trigger to its verdict
    golden: dict[str, str] = {}  # the samples in their order, each `good`, `bad`, or the defect that must be named


class Recipe(Document):
    format: Literal[3] = 3
    specification: Specification = Specification()
    views: dict[FolderName, ViewRecipe] = Field(min_length=1, max_length=MOST_VIEWS)
    wrong_looks: tuple[dict[str, str], ...] = ()  # by view: looks that no good part shows together
    files: dict[
        Annotated[str, AfterValidator(_is_file_name)], str
    ] = {}  # the SHA-256 of each other file of the version

    def view(self, name: str | None = None) -> tuple[str, ViewRecipe]:
        """With no name, the only one."""
        if name is None and len(self.views) == 1:
            return next(iter(self.views.items()))
        if name is None or (name := name.strip().lower()) not in self.views:
            problem = "name one of the recipe's views" if name is None else f"the recipe has no view '{name}'"
            raise StationError(f"{problem}: it has {', '.join(self.views)}")
        return name, self.views[name]

    def classes(self) -> list[str]:
        return list(dict.fromkeys(label for view in self.views.values() for label in view.classes()))

    def uses(self, tool: str) -> bool:
        """Whether any look has the tool, or anything was typed for it."""
        return any(
            view.typed(tool) != TOOLS[tool].Specification() or any(tool in view.learned(look) for look in view.looks)
            for view in self.views.values()
        )

    def golden_kinds(self) -> set[str]:
        """What a golden sample may be. After `VIEW:`, it is that view which must find the defect."""
        in_views = (f"{name}:{kind}" for name, view in self.views.items() for kind in ("bad", *view.classes()))
        return {"good", "bad", *self.classes(), *in_views}

    def golden_samples(self) -> dict[str, str]:
        """A sample whose defect this version cannot name must still not pass."""
        known = self.golden_kinds()
        return {
            name: next(one for one in (kind, f"{kind.partition(':')[0]}:bad", "bad") if one in known)
            for name, kind in self.specification.golden.items()
        }

    def model_names(self) -> list[str]:
        return list(dict.fromkeys(name for view in self.views.values() for name in view.model_names()))

    def described(self, *, by_view: bool = False) -> dict[str, Any]:
        """For people: the `rules` in force first, then what was typed and what was learned."""
        shared, views = self.specification.as_data(), {name: view.described() for name, view in self.views.items()}
        if by_view or len(views) > 1:
            return {"format": self.format, "rules": shared, "views": views, "wrong_looks": list(self.wrong_looks)}
        ((name, only),) = views.items()
        return {"format": self.format, "view": name, **only, "rules": shared | only["rules"]}

    def by_key(self, beside: Self | None = None) -> dict[str, Any]:
        """A view keeps its keys when another is added or removed."""
        described = self.described(by_view=beside is not None and len(beside.views) > 1)
        return {key: value for key, value in flatten(described) if not _TYPED_KEY.match(key)}

    def rule_keys(self) -> Iterator[tuple[str, Any]]:
        """What `recipes set` can change, but for the cameras, with its value now."""
        return ((key, value) for key, value in self.by_key().items() if _RULE_KEY.match(key))

    @classmethod
    def from_data(cls, data: dict[str, Any], origin: str) -> Self:
        if isinstance(found := data.get("format"), int) and found > FORMAT:
            raise StationError(
                Message(
                    "recipe_newer",
                    "{origin} has format {format}, from a newer Varispect: upgrade this station",
                    origin=origin,
                    format=found,
                )
            )
        # Format 3 only adds keys, whose defaults are what format 2 meant.
        return super().from_data(data | {"format": FORMAT} if found == 2 else data, origin)


_RULE_KEY, _TYPED_KEY = (re.compile(rf"(views\.[^.]+\.)?{table}\.") for table in ("rules", "specification"))


class CameraFile(Document):
    """What `capture` leaves beside its pictures, so that a recipe taught on them sets the camera in the same way."""

    camera: CameraSettings = CameraSettings()

    def assignments(self, old: "CameraFile") -> list[str]:
        """Those that turn `old` into this."""
        return [f"{key}={'' if value is None else value}" for key, (_, value) in old.differences(self).items()]

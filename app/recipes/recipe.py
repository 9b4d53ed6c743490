"""What a recipe's TOML file holds."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from app.errors import StationError, describe_invalid
from app.verdict import GOOD_BIN
from inference.settings import DecisionPoints, ModelSettings

FORMAT = 1
RECIPE_FILE = "recipe.toml"
_MAX_BYTES = 2**20


def _not_the_good_bin(name: str) -> str:
    if name.strip().casefold() in ("", GOOD_BIN):
        raise ValueError("only a pass goes to the good bin; name another")
    return name


Confidence = Annotated[float, Field(gt=0, lt=1)]
BadBin = Annotated[str, AfterValidator(_not_the_good_bin)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Limits(_Strict):
    """From `review` up a part does not pass, and from `reject` up it is rejected."""

    review: float
    reject: float

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.review > self.reject:
            raise ValueError("review must not be above reject")
        return self


class DefectRule(Limits):
    review: Confidence = 0.15
    reject: Confidence = 0.25
    least_size: float = Field(default=0, ge=0)  # of the box's longer side, in mm if there is a scale, else in pixels
    bin: BadBin = "reject"


class Rules(_Strict):
    anomaly: Limits | None = None
    defects: dict[str, DefectRule] = {}
    ranges: dict[str, tuple[float, float]] = {}


class Lesson(_Strict):
    """How a model was made."""

    finished: str
    pictures: int
    held_out: int
    steps: int
    seed: int


class Recipe(_Strict):
    format: Literal[1] = 1
    rules: Rules
    models: ModelSettings
    lessons: dict[Literal["anomaly", "detector"], Lesson] = {}

    @model_validator(mode="after")
    def _every_finding_has_a_rule(self) -> Self:
        anomaly, detector = self.models.anomaly, self.models.detector
        if anomaly is None and detector is None:
            raise ValueError("a recipe needs an anomaly model or a defect detector")
        if (anomaly is None) != (self.rules.anomaly is None):
            raise ValueError("rules.anomaly and models.anomaly go together")
        if odd := set(self.rules.defects) ^ set(detector.classes if detector else ()):
            raise ValueError(f"rules.defects and the detector's classes differ in {', '.join(sorted(odd))}")
        return self

    def decision_points(self) -> DecisionPoints:
        anomaly = self.rules.anomaly
        confidences = tuple(limit for rule in self.rules.defects.values() for limit in (rule.review, rule.reject))
        return DecisionPoints((anomaly.review, anomaly.reject) if anomaly else (), confidences)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def write(self, folder: Path) -> None:
        (folder / RECIPE_FILE).write_text(tomli_w.dumps(self.as_data()), encoding="utf-8")

    @classmethod
    def from_data(cls, data: dict[str, Any], origin: str) -> Self:
        if isinstance(found := data.get("format"), int) and found > FORMAT:
            raise StationError(f"{origin} has format {found}, from a newer Varispect: upgrade this station")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise StationError(f"{origin}: {describe_invalid(error)}") from error

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RECIPE_FILE
        if path.stat().st_size > _MAX_BYTES:
            raise StationError(f"{path} is larger than 1 MB, so it is no recipe")
        try:
            return cls.from_data(tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise StationError(f"{path} is not TOML in UTF-8: {error}") from error

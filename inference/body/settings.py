from dataclasses import dataclass
from typing import Literal

BODY_FILE = "body.safetensors"

ROUND = 0  # the symmetry of an outline that every turn leaves as it is


@dataclass(frozen=True)
class FrameSettings:
    """The pictures that a recipe was taught on."""

    size: tuple[int, int]
    kind: Literal["colour", "monochrome", "mixed"]
    smaller_allowed: bool = False  # the data set had several sizes, and `size` holds them all


@dataclass(frozen=True)
class BodySettings:
    """How the part is found. Lengths are in pixels of the frame."""

    search_size: tuple[int, int]  # the frame is reduced to this to find the part
    threshold: float  # the least difference from the background that is part
    area: float
    symmetry: int  # how many turns leave the outline as it is, or ROUND
    turn: bool  # False for a round part that looks alike at every angle
    extent: tuple[float, float, float, float]  # the upright part's box about its centre
    background_bgr: tuple[int, int, int]


@dataclass(frozen=True)
class View:
    """The picture that a network gets."""

    size: tuple[int, int]
    scale: float  # view pixels per frame pixel
    follows_part: bool

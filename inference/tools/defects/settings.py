from dataclasses import dataclass, replace

from inference.checks import GOOD_BIN, REJECT_BIN
from inference.locate.settings import CropSettings
from inference.training.settings import Schedule

WEIGHTS_FILE = "daer-yolo.safetensors"

LEARNED_FILE = "detector.learned"

STRIDES = (8, 16, 32)
BINS = 16  # a box's side lies 0 to 15 strides from its anchor


@dataclass(frozen=True)
class DetectorSettings:
    crop: CropSettings
    classes: tuple[str, ...]
    iema: bool = True
    eucb: bool = True
    nms_iou: float = 0.45
    screen: CropSettings | None = None  # a smaller window. A part that shows nothing in it needs no look at `crop`.

    @property
    def windows(self) -> tuple[CropSettings, ...]:
        """Those that it is trained on, each as often as it is listed."""
        return (self.crop, self.crop, self.screen) if self.screen else (self.crop,)


@dataclass(frozen=True)
class DefectRule:
    """From the `review` confidence up a part does not pass, and from `reject` up it is rejected."""

    review: float = 0.15
    reject: float = 0.25
    least_size: float = 0  # of the box's longer side, in mm if there is a scale, else in pixels
    bin: str = REJECT_BIN

    def __post_init__(self) -> None:
        if not (self.review > 0 and self.reject < 1 and self.least_size >= 0):
            raise ValueError("a confidence lies between 0 and 1, and least_size is not negative")
        if self.review > self.reject:
            raise ValueError("review must not be above reject")
        if self.bin.strip().casefold() in ("", GOOD_BIN):
            raise ValueError("only a pass goes to the good bin; name another")


@dataclass(frozen=True)
class Augmentation:
    tiles: bool  # train on small tiles round the defects instead of whole views
    mosaic: float  # share of pictures
    closing: float  # the last share of the run, which has no mosaic
    scale: float
    degrees: float
    light: float


QUICK_SCHEDULE = Schedule("muon", learning_rate=4e-3, weight_decay=0.05, batch=16, average_weights=True, gpu_batch=64)
QUICK_AUGMENTATION = Augmentation(tiles=True, mosaic=0.25, closing=0.2, scale=0.15, degrees=5, light=0.2)

# Going on from a recipe's own detector. Small tiles at the full rate would unlearn what needs the whole part in view.
POLISH_SCHEDULE = replace(QUICK_SCHEDULE, learning_rate=1e-3)
POLISH_AUGMENTATION = replace(QUICK_AUGMENTATION, closing=0.7)

PAPER_SCHEDULE = Schedule(
    "sgd",
    learning_rate=0.01,
    weight_decay=5e-4,
    batch=16,
    epochs=400,
    warm_up=3 / 400,
    decay=1,
    average_weights=True,
)
PAPER_AUGMENTATION = Augmentation(tiles=False, mosaic=1, closing=10 / 400, scale=0.5, degrees=15, light=0.4)

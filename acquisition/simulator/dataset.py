"""Writes simulated parts as a labelled data set: pictures, YOLO boxes and masks."""

import itertools
from collections.abc import Callable
from pathlib import Path

from acquisition.images import write_image
from acquisition.simulator.contents import pocket_contents
from acquisition.simulator.scene import Defect, render_pocket
from acquisition.simulator.settings import DEFECT_CLASSES, SimulatorSettings
from acquisition.simulator.stage import HEIGHT, WIDTH


def write_dataset(
    folder: Path, settings: SimulatorSettings, count: int, on_progress: Callable[[], object] | None = None
) -> None:
    """Write the first `count` parts of a triggered line. `on_progress` is called after each."""
    if count < 1:
        raise ValueError(f"count must be at least 1, not {count}")
    if settings.empty_rate == 1:
        raise ValueError("with empty_rate=1 there are no parts to write: lower it")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} already exists and is not an empty folder: give a new one")

    (folder / "labels").mkdir(parents=True)
    names = "".join(f"  {number}: {name}\n" for number, name in enumerate(DEFECT_CLASSES))
    (folder / "data.yaml").write_text(f"names:\n{names}", encoding="utf-8")
    filled = (index for index in itertools.count(1) if not pocket_contents(settings, index).empty)
    for number, index in enumerate(itertools.islice(filled, count), start=1):
        pocket, stem = render_pocket(settings, index), f"{number:06}"
        # The picture goes last: if the run is cut short, one without its labels would pass for a good part.
        labels = "".join(map(_yolo_line, pocket.defects))
        (folder / "labels" / f"{stem}.txt").write_text(labels, encoding="utf-8")
        write_image(folder / "masks" / f"{stem}.png", pocket.defect_mask)
        write_image(folder / "images" / f"{stem}.png", pocket.pixels)
        if on_progress:
            on_progress()


def _yolo_line(defect: Defect) -> str:
    x1, y1, x2, y2 = defect.box_xyxy
    box = ((x1 + x2) / 2 / WIDTH, (y1 + y2) / 2 / HEIGHT, (x2 - x1) / WIDTH, (y2 - y1) / HEIGHT)
    return f"{DEFECT_CLASSES.index(defect.label)} {' '.join(f'{value:.6f}' for value in box)}\n"

"""Reading a recipe of format 1. Its files stay as they are, and gain only a list of checksums."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from app.core.documents import read_toml
from app.core.errors import StationError
from app.core.files import write_whole
from app.recipes.recipe import MAIN_VIEW, RECIPE_FILE, Recipe
from app.recipes.version import ORIGIN_FILE, DamagedRecipe, checksum
from inference.locate.settings import ONLY_LOOK
from resources.messages import Message

CHECKSUMS_FILE = "checksums.json"
_OTHER_FILES = ("upright.png", "scores.json", "anomaly.learned", "detector.learned", ORIGIN_FILE)
_MAY_BE_BLANK = re.compile(r"probe|mean|bank\.directions|background|cover|look")
_BLANK = bytes(2048)  # half a disk block, which no trained weights hold


def read_format_1(folder: Path, data: dict[str, Any], earlier: Iterable[Path] = ()) -> Recipe:
    """Format 1 kept no record of what was typed. It is what differs from the `earlier` version that was taught."""
    origin = str(folder / RECIPE_FILE)
    try:
        upgraded = _upgrade(data, _as_taught(data, earlier))
        return Recipe.from_data(upgraded | {"files": _checksums(folder, data["models"])}, origin)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise StationError(
            Message(
                "recipe_not_whole",
                "{origin} is no whole recipe ({cause}): activate another version",
                origin=origin,
                cause=Message.of(error),
            )
        ) from error


def _as_taught(data: dict[str, Any], earlier: Iterable[Path]) -> dict[str, Any]:
    """The rules of the first version that has the same anomaly models, or with none of those the same detector."""

    def models(one: dict[str, Any]) -> object:
        kind = "anomaly" if "anomaly" in data["models"] else "detector"
        return one["models"].get(kind), one.get("lessons", {}).get(kind)

    for folder in earlier:
        with suppress(StationError, OSError, KeyError):
            if models(other := read_toml(folder / RECIPE_FILE)) == models(data):
                return dict(other["rules"])
    return dict(data["rules"])


def _upgrade(data: dict[str, Any], taught: dict[str, Any]) -> dict[str, Any]:
    rules, models = dict(data["rules"]), dict(data["models"])
    ranges, learned = rules.pop("ranges", {}), taught.get("ranges", {})
    changed = {name: span for name, span in ranges.items() if span != learned.get(name) and name != "parts"}
    typed_ranges = {name: span for name, span in changed.items() if name in learned and span[0] <= span[1]}
    typed: dict[str, Any] = {"ranges": typed_ranges, "defects": rules.pop("defects", {})}
    tools = {"shape": {"ranges": learned | {name: ranges[name] for name in changed.keys() - typed_ranges.keys()}}}
    if anomaly := _with_crop(models.pop("anomaly", None)):
        limits = {name: value for name, value in rules.pop("anomaly").items() if value != taught["anomaly"][name]}
        typed["anomaly"] = limits | {"zones": anomaly.pop("zones", [])}
        tools["anomaly"] = anomaly | taught["anomaly"]
    view = {
        "specification": typed,
        "camera": data.get("camera", {}),
        "locator": models.pop("body", None),
        "tools": {"defects": _with_crop(models.pop("detector", None))},
        "looks": {ONLY_LOOK: {"tools": tools, "baseline": data.get("baseline", {})}},
        "lessons": data.get("lessons", {}),
        **models,
    }
    unknown = data.keys() - {"format", "rules", "camera", "models", "lessons", "baseline"}
    return {"specification": rules, "views": {MAIN_VIEW: view}, **{name: data[name] for name in unknown}}


def _with_crop(settings: dict[str, Any] | None) -> dict[str, Any] | None:
    return settings and {"crop" if name == "view" else name: value for name, value in settings.items()}


def _checksums(folder: Path, models: dict[str, Any]) -> dict[str, str]:
    """Taken at the first reading, once the files have been looked over."""
    if (folder / CHECKSUMS_FILE).exists():
        return dict(json.loads((folder / CHECKSUMS_FILE).read_bytes()))
    anomaly = models.get("anomaly", {})
    weights = {
        "body.safetensors": ("cover", models.get("body")),
        "memory.safetensors": ("bank.mean", "memory" in anomaly and anomaly),
        "var-mndr.safetensors": ("steadiness", "var_mndr" in anomaly and anomaly),
        "daer-yolo.safetensors": ("probe", models.get("detector")),
    }
    for name, (telling_tensor, settings) in weights.items():
        if settings and not _looks_whole(folder / name, telling_tensor, settings):
            raise DamagedRecipe(f"{folder.parent.name}@{folder.name}", f"{name} is missing, spoilt or out of place")
    names = [name for name, (_, settings) in weights.items() if settings]
    sums = {name: checksum(folder / name) for name in (*names, *_OTHER_FILES) if (folder / name).exists()}
    with suppress(OSError):  # a read-only home is looked over each time
        write_whole(folder / CHECKSUMS_FILE, json.dumps(sums).encode())
    return sums


def _looks_whole(path: Path, telling_tensor: str, settings: dict[str, Any]) -> bool:
    try:
        with safe_open(path, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    except (SafetensorError, OSError):
        return False
    trained = b"".join(tensor.tobytes() for name, tensor in tensors.items() if not _MAY_BE_BLANK.fullmatch(name))
    size_fits = "view" not in settings or (
        "probe" in tensors and list(tensors["probe"].shape[1::-1]) == settings["view"]["size"]
    )
    return telling_tensor in tensors and size_fits and _BLANK not in trained

"""Ultralytics' YAML file, and the plain lists of class names that other tools write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

from inference.datasets.forms.yolo import Classes
from inference.datasets.names import is_only_a_split, plain, split_named
from inference.datasets.samples import absolute, exists, read_text
from inference.errors import InferenceError
from resources.messages import Message

_NOTHING = (None, "", "null", "~", "None")
_MOST_CLASSES = 10_000
_NAME_LISTS = ("classes.txt", "_classes.txt", "predefined_classes.txt", "labels.txt", "names.txt")


@dataclass(frozen=True)
class Description:
    path: Path
    base: Path  # of the data set
    classes: Classes | None
    splits: Mapping[str, Sequence[Path]]  # folders, lists of pictures, or pictures
    lost: Mapping[str, str]  # splits that it states, but that are not there


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_name_list(path: Path) -> bool:
    return plain(path.name) in _NAME_LISTS or path.suffix.lower() in (".names", ".labels")


def read_name_list(path: Path) -> Classes:
    return Classes(dict(enumerate(line.strip() for line in read_text(path).splitlines() if line.strip())))


def read_description(path: Path) -> Description | None:
    """None for a YAML file about anything else."""
    try:
        # The base loader leaves every value as text, so a class called "no" or "007" keeps its name.
        loaded = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InferenceError(
            Message("not_yaml", "{path} is not valid YAML: {cause}", path=str(path), cause=" ".join(str(error).split()))
        ) from error
    fields = {plain(str(key)): value for key, value in loaded.items()} if isinstance(loaded, dict) else {}
    if not fields.keys() & {"names", "nc", "train"}:
        return None
    stated_base = fields.get("path")
    bases = [*_places(stated_base, [path.parent, path.parent / "datasets"])] if isinstance(stated_base, str) else []
    # A set that was copied still states where it was. What lies beside the file comes first.
    bases = [*(base for base in bases if base.is_relative_to(path.parent)), path.parent, *bases]
    splits: dict[str, list[Path]] = {}
    lost = {}
    for key, value in fields.items():
        if (split := split_named(key)) and is_only_a_split(key) and key != "trainval":
            for stated in value if isinstance(value, list) else [value]:
                if not isinstance(stated, str):
                    raise InferenceError(
                        Message(
                            "split_invalid",
                            "`{key}` in {path} must be a folder, a list of pictures, or several of those",
                            key=key,
                            path=str(path),
                        )
                    )
                if stated not in _NOTHING and (found := next(_places(stated, bases), None)):
                    splits.setdefault(split, []).append(found)
                elif stated not in _NOTHING:
                    lost[split] = stated
    places = [place for own in splits.values() for place in own]
    base = next((base for base in bases if any(place.is_relative_to(base) for place in places)), bases[0])
    return Description(path, base, _classes(fields, path), splits, lost)


def _places(stated: str, bases: Sequence[Path]) -> Iterator[Path]:
    """Where a path that may be another computer's is found here, the likeliest first."""
    written = PureWindowsPath(stated)
    parts = [part for part in written.parts[bool(written.anchor) :] if part != ".."]
    endings = [parts[start:] for start in range(len(parts))]
    # Roboflow writes ../train/images for train/images. But a last name alone says too little to go first.
    likely = [ending for ending in endings if len(ending) > 1]
    for ways in (likely, [[stated.replace("\\", "/")]], endings[len(likely) :]):
        for way in ways:
            found = (_entry(base, way) for base in bases)
            yield from (absolute(place) for place in found if exists(place))


def _entry(folder: Path, way: Sequence[str]) -> Path:
    """Letter case aside, as on Windows."""
    for name in way:
        alike = (path for path in folder.iterdir() if plain(path.name) == plain(name))
        as_written = exists(folder / name) or not (exists(folder) and folder.is_dir())
        folder = folder / name if as_written else next(alike, folder / name)
    return folder


def _classes(fields: dict[str, Any], path: Path) -> Classes | None:
    names, count = fields.get("names"), fields.get("nc")
    if isinstance(names, str) and names and (listed := next(_places(names, [path.parent]), None)) and listed.is_file():
        return read_name_list(listed)
    if names in _NOTHING:
        if any(map(is_name_list, path.parent.iterdir())) or not (isinstance(count, str) and count.isdecimal()):
            return None
        names = [f"class_{index}" for index in range(min(int(count[:9]), _MOST_CLASSES))]
    if isinstance(names, list):
        names = {str(index): name for index, name in enumerate(names)}
    sound = isinstance(names, dict) and names and all(key.isdecimal() and len(key) < 9 for key in names)
    if not sound or not all(isinstance(name, str) and name.strip() for name in names.values()):
        raise InferenceError(
            Message("no_classes", "{path} names no classes: write `names: [first, second]` in it", path=str(path))
        )
    return Classes(dict(sorted((int(key), name.strip()) for key, name in names.items())), "kpt_shape" in fields)

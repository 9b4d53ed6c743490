"""Every file of a data set, and which picture a label file or a mask belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import TypeAlias
from urllib.parse import unquote

from acquisition.images import IMAGE_SUFFIXES, OVERLAY_SUFFIX, find_files, natural_key
from inference.datasets import names
from inference.datasets.masks import looks_like_mask
from inference.datasets.names import plain
from inference.errors import InferenceError
from resources.messages import Message

Closeness: TypeAlias = tuple[int, ...]

_MASK_WORD = re.compile(r"[-_ .](mask|gt|ground_?truth|label|seg)[-_]?\d?$|^(mask|gt)[-_]")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")  # Label Studio puts it before the name of each file


class Inventory:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.root = Path(os.path.commonpath(folders))
        files = sorted({path for folder in folders for path in find_files(folder)}, key=natural_key)
        self.others = [path for path in files if path.suffix.lower() not in IMAGE_SUFFIXES]
        images = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
        self._parts = cache(self._parts_of)
        self._place = cache(self._place_of)
        drawn = {path for path in images if self._is_drawing(path)}
        self.drawings = [path for path in images if path in drawn]
        self.masks = self._find_masks([path for path in images if path not in drawn])
        self.pictures = [path for path in images if path not in drawn and path not in self.masks]
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self.pictures:
            self._by_name[plain(path.name)].append(path)
            self._by_name[plain(path.stem)].append(path)
        self._places = {self._place(path.parent) for path in self.pictures}

    def folders(self, path: Path) -> tuple[str, ...]:
        """Those on the way from the root."""
        return self._parts(path.parent)

    def split_of(self, path: Path) -> str | None:
        return next(filter(None, map(names.split_named, reversed(self.folders(path)))), None)

    def picture_of(self, file: Path, stem: str | None = None) -> tuple[Path, Closeness] | None:
        """The picture that has the name of this label file or mask."""
        place, split = self._place(file.parent), self.split_of(file)
        namesakes, exact = self._namesakes(stem or file.stem)
        closeness: dict[Path, Closeness] = {}
        for path in namesakes:
            own = self._place(path.parent)
            # labels/lot1/7.txt is not for images/lot2/7.png, nor val/7.txt for train/7.png.
            elsewhere = own != place and bool(place) and place in self._places
            if not elsewhere and (split is None or self.split_of(path) in (split, None)):
                nearness = (own == place, _shared(own[::-1], place[::-1]), _shared(path.parts, file.parts))
                not_good = not any(map(names.means_good, self.folders(path)))  # masks/7.png is for bad/7.png
                closeness[path] = (exact, path.parent == file.parent, *nearness, not_good)
        return self._closest(closeness, str(file))

    def picture_named(self, stated: str, origin: Path, split: str | None) -> tuple[Path, Closeness] | None:
        """The stated path may be another computer's. Of namesakes, the one that ends most like it is meant."""
        *folders, name = [plain(part) for part in PureWindowsPath(stated.strip()).parts] or [""]
        namesakes, exact = self._namesakes(name)
        closeness: dict[Path, Closeness] = {
            path: (
                exact,
                _shared(folders[::-1], [plain(part) for part in reversed(path.parent.parts)]),
                split is not None and self.split_of(path) == split,
                _shared(path.parts, origin.parts),
                -len(path.parts),
            )
            for path in namesakes
        }
        return self._closest(closeness, f"{stated} in {origin}")

    def name(self, paths: Sequence[Path], most: int = 5) -> str:
        listed = ", ".join(Path(os.path.relpath(path, self.root)).as_posix() for path in paths[:most])
        return listed if len(paths) <= most else f"{listed} and {len(paths) - most} more"

    def _namesakes(self, name: str) -> tuple[list[Path], bool]:
        """And whether they have that very name. A picture may have been converted since, or uploaded."""
        for spelling in (plain(name), _UPLOAD_PREFIX.sub("", plain(unquote(name)))):
            stem, _, ending = spelling.rpartition(".")
            if found := self._by_name.get(spelling) or (f".{ending}" in IMAGE_SUFFIXES and self._by_name.get(stem)):
                return found, spelling == plain(name)
        return [], False

    def _closest(self, closeness: dict[Path, Closeness], what: str) -> tuple[Path, Closeness] | None:
        if not closeness:
            return None
        best = max(closeness.values())
        if len(tied := [path for path, own in closeness.items() if own == best]) > 1:
            raise InferenceError(
                Message(
                    "label_ambiguous",
                    "{what} may belong to any of {files}: rename them",
                    what=what,
                    files=self.name(tied),
                )
            )
        return tied[0], best

    def _parts_of(self, folder: Path) -> tuple[str, ...]:
        return folder.relative_to(self.root).parts

    def _place_of(self, folder: Path) -> tuple[str, ...]:
        """The same for images/val/lot1 and val/labels/lot1."""
        kept = (part for part in self._parts(folder) if not names.names_a_file_type(part))
        return tuple((names.is_only_a_split(part) and names.split_named(part)) or plain(part) for part in kept)

    def _is_drawing(self, path: Path) -> bool:
        drawn = path.name.endswith((OVERLAY_SUFFIX, "label_viz.png"))
        return drawn or any(map(names.holds_drawings, self.folders(path)))

    def _find_masks(self, images: Sequence[Path]) -> dict[Path, str]:
        """Each with the name of its picture. Where its name and its folder leave a doubt, its pixels decide."""
        in_folder = {path for path in images if any(map(names.may_hold_masks, self.folders(path)))}
        by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in images:
            by_stem[plain(path.stem)] += [] if path in in_folder else [path]
        masks = {}
        for path in images:
            stem = plain(path.stem)
            bare = _MASK_WORD.sub("", stem)
            namesakes = [other for other in by_stem[stem] if other != path]
            if path in in_folder:
                sure = bool(namesakes or by_stem[bare]) and any(map(names.holds_masks, self.folders(path)))
                meant, possible = stem if namesakes else bare, True
            elif bare != stem:
                meant, sure, possible = bare, False, True
            else:
                among_labels = any(map(names.holds_labels, self.folders(path))) and bool(namesakes)
                meant, sure, possible = stem, False, among_labels or _lies_beside(path, namesakes)
            if sure or (possible and looks_like_mask(path)):
                masks[path] = meant
        return masks


def _lies_beside(path: Path, namesakes: Iterable[Path]) -> bool:
    """NAME.png may be the mask of NAME.jpg, NAME.bmp or NAME.tif, and NAME.bmp that of NAME.jpg."""
    order = {".png": 2, ".gif": 2, ".bmp": 1, ".tif": 1, ".tiff": 1}
    rank = order.get(path.suffix.lower(), 0)
    return any(other.parent == path.parent and order.get(other.suffix.lower(), 0) < rank for other in namesakes)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of their common beginning."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(first), len(second)))

"""From the path that was given to the files that make up the data set."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from acquisition.images import IMAGE_SUFFIXES, find_files
from inference.datasets import names
from inference.datasets.description import Description, is_name_list, is_yaml, read_description, read_name_list
from inference.datasets.forms.yolo import Classes
from inference.datasets.inventory import Inventory
from inference.datasets.samples import OnFault, absolute, exists, read_text
from inference.errors import InferenceError
from resources.messages import Message

_LABEL_SUFFIXES = (".json", ".xml", ".csv")


class Source:
    """It keeps the account of the files: those that were read, and what there is to say of the others."""

    def __init__(self, path: Path, on_fault: OnFault) -> None:
        self.on_fault, self.read = on_fault, set[Path]()
        self.notes: dict[str, list[Path]] = defaultdict(list)
        self.only: Path | None = None  # the one label file to read, if one was given
        path = absolute(path)
        if path.is_dir():
            folder = _unwrapped(path)
            self.descriptions, folders = self._descriptions_in(folder), [folder]
        elif not path.is_file():
            raise InferenceError(Message("path_missing", "{path} does not exist: check the path", path=str(path)))
        elif is_yaml(path):
            if (description := read_description(path)) is None:
                raise InferenceError(
                    Message(
                        "no_classes", "{path} names no classes: write `names: [first, second]` in it", path=str(path)
                    )
                )
            self.descriptions, folders = [description], [] if description.splits else [description.base]
        elif path.suffix.lower() in _LABEL_SUFFIXES:
            self.descriptions, self.only = [], path
            folders = [path.parent.parent if names.holds_labels(path.parent.name) else path.parent]
        else:
            raise InferenceError(
                Message(
                    "set_not_a_folder",
                    "{path} is no data set: unpack it if it is an archive, and give the folder",
                    path=str(path),
                )
            )
        self.inventory = Inventory([*folders, *{top for one in self.descriptions for top in _tops(one)}])
        self.read.update(description.path for description in self.descriptions)
        self._name_lists = {path.parent: path for path in reversed(self.inventory.others) if is_name_list(path)}
        self._classes: dict[Path, Classes | None] = {}

    def note(self, remark: str, *paths: Path) -> None:
        self.notes[remark] += paths

    def remarks(self) -> list[str]:
        return [f"{remark}: {self.inventory.name(paths)}." for remark, paths in self.notes.items() if paths]

    def classes_for(self, label: Path) -> Classes | None:
        """The YAML file's, or else the nearest list: labelImg keeps one in each folder, in an order of its own."""
        if label.parent not in self._classes:
            described = [one for one in self.descriptions if one.classes]
            described = [one for one in described if label.is_relative_to(one.base)] or described
            lists = [self._name_lists[folder] for folder in label.parents if folder in self._name_lists]
            lists = lists or sorted(self._name_lists.values(), key=lambda path: not path.name.endswith("classes.txt"))
            self.read.update([] if described else lists[:1])
            found = described[0].classes if described else read_name_list(lists[0]) if lists else None
            self._classes[label.parent] = found
        return self._classes[label.parent]

    def _descriptions_in(self, folder: Path) -> list[Description]:
        """One for each set in the folder. Its data.yaml goes before any other."""
        found: list[Description] = []
        paths = sorted(find_files(folder, (".yaml", ".yml")), key=lambda one: (len(one.parts), one.stem != "data", one))
        for path in paths:
            if not any(path.is_relative_to(one.path.parent) for one in found):
                try:
                    found += filter(None, [read_description(path)])
                except InferenceError as fault:
                    self.on_fault(fault)
        return found


def lines_of(path: Path) -> list[str]:
    return [line.strip().strip('"') for line in read_text(path).splitlines() if line.strip()]


def _unwrapped(folder: Path) -> Path:
    """Unpacking an archive often adds a folder, whose name says nothing of the pictures."""
    inside = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    if len(inside) != 1 or not inside[0].is_dir() or inside[0].is_symlink():
        return folder
    name = inside[0].name
    return folder if names.means_good(name) or names.means_bad(name) or names.is_only_a_split(name) else inside[0]


def _tops(description: Description) -> Iterator[Path]:
    """The folders that hold its pictures and their labels, which need not be near the YAML file."""
    places = [place for own in description.splits.values() for place in own]
    for place in [*places, *_listed_folders(places)]:
        folder = place if place.is_dir() else place.parent
        if folder.is_relative_to(description.base):
            yield description.base
        else:
            yield next((one.parent for one in (folder, *folder.parents[:2]) if one.name.lower() == "images"), folder)


def _listed_folders(places: Sequence[Path]) -> set[Path]:
    """Of pictures that a list names, where none lies near the list."""
    lists = [path for path in places if path.suffix.lower() == ".txt" and not find_files(path.parent, IMAGE_SUFFIXES)]
    pictures = (absolute(path.parent / line) for path in lists for line in lines_of(path))
    return {picture.parent for picture in pictures if picture.suffix.lower() in IMAGE_SUFFIXES and exists(picture)}

"""What a picture shows, by all that the data set says of it: its labels, its mask and its folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inference.datasets.folders import Folders
from inference.datasets.label_files import Labels
from inference.datasets.labels import UNNAMED, Label, NamedBox
from inference.datasets.masks import boxes_in_mask, read_legend
from inference.datasets.names import is_defect, means_good, means_ignore, plain
from inference.datasets.source import Source
from inference.errors import InferenceError
from inference.geometry import Size
from resources.messages import Message


@dataclass
class Contents:
    defective: bool = False
    boxes: list[NamedBox] = field(default_factory=list)  # as shares of the picture
    size: Size | None = None
    mask: Path | None = None
    kind: str | None = None  # of defect, by the folder
    ignored: bool = False  # it has a place that is not to be learned


class Evidence:
    """No source of labels can make a part good while another calls it defective."""

    def __init__(self, source: Source) -> None:
        self._source, inventory = source, source.inventory
        self._masks: dict[Path, list[Path]] = defaultdict(list)
        self.spare_masks: list[Path] = []
        for mask, stem in inventory.masks.items():
            try:
                found = inventory.picture_of(mask, stem)
                (self._masks[found[0]] if found else self.spare_masks).append(mask)
            except InferenceError as fault:
                source.on_fault(fault)
        legends = {path: legend for path in inventory.others if self._masks and (legend := read_legend(path))}
        self._legend = {colour: name for legend in legends.values() for colour, name in legend.items()}
        source.read.update(legends)
        self.labels, self._folders = Labels(source), Folders(inventory)
        self._class_names = {plain(name) for name in self.labels.classes}

    def contents(self, picture: Path) -> Contents | None:
        """None if nothing speaks of it."""
        forms, masks, folder = self.labels.of(picture), self._masks.get(picture, []), self._folders.of(picture)
        found = self._by_labels(picture, forms) if forms else Contents()
        found.mask = masks[0] if masks else None
        if masks and not found.boxes:
            kind = self._folders.class_of_marks(picture) or UNNAMED
            marks = [box for mask in masks for box in boxes_in_mask(mask, self._legend, kind)]
            found.boxes, found.defective = [] if self.labels.boxed else marks, found.defective or bool(marks)
        if folder.good and found.defective:
            origin = forms[0][0].origin if forms else found.mask
            raise InferenceError(
                Message(
                    "good_with_defect",
                    "{picture} lies among good parts, but {origin} gives it a defect: correct either",
                    picture=str(picture),
                    origin=str(origin),
                )
            )
        # Among labelled pictures, a folder's name may be that of a lot, or of the whole set.
        named_so = (folder.outright and self._folders.has_good) or plain(folder.kind or "") in self._class_names
        if folder.kind and (named_so or not (self.labels.boxed or (masks and not self._folders.has_good))):
            if forms and not found.defective and not found.ignored:
                raise InferenceError(
                    Message(
                        "bad_without_defect",
                        "{picture} lies among defective parts, but {origin} gives it no defect: correct either",
                        picture=str(picture),
                        origin=str(forms[0][0].origin),
                    )
                )
            if not (found.defective or folder.outright or self._source.inventory.split_of(picture)):
                self._source.note("Taken as defective, because their folder lies beside that of good parts", picture)
            found.defective, found.kind = True, folder.kind
        return found if forms or masks or folder.good or found.defective else None

    def _by_labels(self, picture: Path, forms: Sequence[Sequence[Label]]) -> Contents:
        leading, others = forms[0], [label for labels in forms[1:] for label in labels]
        found = Contents(defective=any(label.defective for label in leading))
        for label in leading if found.defective else [*leading, *others]:
            if label.fault:
                raise label.fault
            if label.defective and not found.defective:
                raise InferenceError(
                    Message(
                        "labels_disagree",
                        "{one} gives {picture} no defect, but {other} does: correct either",
                        one=str(leading[0].origin),
                        picture=picture.name,
                        other=str(label.origin),
                    )
                )
        for label in leading:
            if label.defective and any(map(means_good, label.tags)):
                raise InferenceError(
                    Message(
                        "label_contradicts",
                        "{origin} calls {picture} good, and gives it a defect: correct it",
                        origin=str(label.origin),
                        picture=picture.name,
                    )
                )
            boxes, size = label.in_shares(picture)
            found.boxes = list(dict.fromkeys([*found.boxes, *(box for box in boxes if is_defect(box[0]))]))
            found.size = size or found.size
            found.ignored |= any(map(means_ignore, [*label.tags, *(box[0] for box in boxes)]))
        if good := {box[0] for label in leading for box in label.boxes if means_good(box[0])}:
            self._source.note(f"Boxes called {min(good)} are not taken as defects, in", picture)
        self._source.note("Labelled in two forms, of which only one is used", *[picture] * bool(others))
        return found

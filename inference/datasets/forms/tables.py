"""CSV tables with a row for each box or each picture, as Roboflow exports them and as people keep them."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path, PurePath

from acquisition.images import IMAGE_SUFFIXES
from inference.datasets.labels import Label, LabelFile, as_form
from inference.datasets.names import means_good, plain, split_named
from inference.datasets.samples import read_text
from inference.errors import InferenceError
from resources.messages import Message

_PICTURE = ("filename", "file", "image", "imagename", "imagepath", "picture", "path")
_CLASS = ("class", "label", "classname", "defect", "choice")
_EDGES = ("xmin", "ymin", "xmax", "ymax")
_HEADLESS = ["filename", *_EDGES, "class"]  # RetinaNet's


def read_table(path: Path) -> LabelFile | None:
    """None for a table of anything else."""
    found = _rows(path)
    if found is None:
        return None
    titles, rows = found
    columns = [_column(title) for title in titles]
    picture, kind = (next((name for name in wanted if name in columns), "") for wanted in (_PICTURE, _CLASS))
    ticks = not kind and plain(path.name) == "_classes.csv"  # a column of 0 and 1 for each class
    if not kind and not ticks:
        return None
    labels: dict[str, Label] = {}
    for number, cells in rows:
        with as_form("CSV", f"{path}, line {number},"):
            row = dict(zip(columns, [*cells, *[""] * (len(columns) - len(cells))], strict=False))
            if any(cells[len(columns) :]):
                raise ValueError("more cells than columns")
            label = labels.setdefault(row[picture], Label(path, row[picture], (row.get("width"), row.get("height"))))
            label.split = split_named(row.get("split", ""))
            if ticks:
                label.tags += _ticked(titles, cells, columns.index(picture))
            elif any(row.get(edge) for edge in _EDGES):
                x1, y1, x2, y2 = (float(row[edge]) for edge in _EDGES)
                label.boxes.append((row[kind], x1, y1, x2, y2))
            elif row[kind] or _EDGES[0] not in row:
                label.tags.append(_class_of_picture(row[kind], f"{path}, line {number}"))
    return LabelFile("CSV", list(labels.values()))


def _ticked(titles: Sequence[str], cells: Sequence[str], picture_column: int) -> list[str]:
    pairs = zip_longest(titles, cells, fillvalue="")
    marks = {title: cell for place, (title, cell) in enumerate(pairs) if title and place != picture_column}
    if odd := [title for title, cell in marks.items() if not re.fullmatch(r"[01](\.0*)?(e\+?0+)?", cell.lower())]:
        raise ValueError(f"the column {odd[0]} must hold 0 or 1")
    return [title for title, cell in marks.items() if float(cell)]


def _class_of_picture(cell: str, origin: str) -> str:
    """Some write 1 for a good part, and some for a bad one."""
    if not means_good(cell) and (not cell[:1].isalpha() or plain(cell) in ("true", "false", "yes", "no")):
        raise InferenceError(
            Message(
                "cell_unclear",
                "{origin}: '{cell}' does not say whether the part is good: write good, or the defect",
                origin=origin,
                cell=cell[:40],
            )
        )
    return cell


def _rows(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]] | None:
    """The column titles, and the rows below them with their line numbers. A title may stand above the table."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
        except csv.Error as error:
            raise InferenceError(
                Message(
                    "not_csv",
                    "{path} is not valid CSV ({cause}): export it again",
                    path=str(path),
                    cause=Message.of(error),
                )
            ) from error
        for place, (_, cells) in enumerate(rows[:10]):
            if len(cells) > 1 and any(_column(cell) in _PICTURE for cell in cells):
                return cells, rows[place + 1 :]
        if rows and _is_headless(rows[0][1]):
            return _HEADLESS, rows
    return None


def _is_headless(cells: Sequence[str]) -> bool:
    return len(cells) == len(_HEADLESS) and PurePath(cells[0]).suffix.lower() in IMAGE_SUFFIXES


def _column(title: str) -> str:
    return "".join(filter(str.isalnum, plain(title)))

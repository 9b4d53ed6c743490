"""Folder review: the station's verdicts on picture files, with nothing logged."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from acquisition.camera import Acquisition
from acquisition.folder import frame_of_file, part_name
from acquisition.images import OVERLAY_SUFFIX, list_images, write_image
from app.core.errors import StationError
from app.inspection.inspection import Inspection
from app.inspection.inspector import Inspector
from app.inspection.overlay import draw_findings
from app.recipes.recipe import Recipe
from inference.parallel import THREADS, map_ahead
from resources.messages import Message


@dataclass(frozen=True)
class PartFiles:
    name: str  # within the folder, with no ending
    paths: dict[str, Path]  # by view


def parts_of_one_view(view: str, paths: Sequence[Path]) -> list[PartFiles]:
    return [
        PartFiles(str(file.relative_to(path if path.is_dir() else path.parent).with_suffix("")), {view: file})
        for path in paths
        for file in (_pictures_in(path) if path.is_dir() else [path])
    ]


def parts_of_views(recipe: Recipe, places: Mapping[str, Path]) -> list[PartFiles]:
    """Each place is a folder, or each is one picture. A part that lacks a picture is still listed, and will fail."""
    if missing := [view for view in recipe.views if view not in places]:
        raise StationError(
            Message(
                "view_folder_missing",
                "the recipe has the views {views}: give --view {view}=FOLDER",
                views=", ".join(recipe.views),
                view=missing[0],
            )
        )
    if len(places) == 1:
        return parts_of_one_view(*next((view, [path]) for view, path in places.items()))
    if len({path.resolve() for path in places.values()}) < len(places):
        raise StationError(Message("same_pictures", "two views are given the same pictures: give each its own"))
    if not any(path.is_dir() for path in places.values()):
        return [PartFiles(next(iter(places.values())).stem, dict(places))]
    parts: dict[str, PartFiles] = {}
    for view, folder in places.items():
        for path in _pictures_in(folder):
            shown = str(path.relative_to(folder).with_suffix(""))
            part = parts.setdefault(part_name(path, folder), PartFiles(shown, {}))
            if part.paths.setdefault(view, path) != path:
                raise StationError(
                    Message(
                        "one_name",
                        "{one} and {other} have one name: take one of them out",
                        one=str(part.paths[view]),
                        other=path.name,
                    )
                )
    return list(parts.values())


def read_parts(parts: Sequence[Mapping[str, Path]]) -> Iterator[Acquisition]:
    """The next parts' files are decoded while the caller works on this one."""

    def read(index: int) -> Acquisition:
        return Acquisition({view: frame_of_file(index + 1, path) for view, path in parts[index].items()})

    return map_ahead(read, range(len(parts)), max(1, THREADS // 2))


def inspect_files(
    inspector: Inspector, parts: Sequence[PartFiles], overlays: Path | None, show: Callable[[Inspection], None]
) -> None:
    numbered, taken = enumerate(parts, start=1), set()

    def deliver(inspection: Inspection) -> None:
        number, part = next(numbered)
        if overlays is not None:
            name = part.name + (f"~{number}" if part.name.casefold() in taken else "")
            taken.add(name.casefold())
            for view, frame in inspection.acquisition.frames.items():
                if frame.pixels is not None:
                    path = overlays / f"{name}{f'.{view}' * (len(inspection.views) > 1)}{OVERLAY_SUFFIX}"
                    write_image(path, draw_findings(frame.pixels, inspection.views[view], inspection.verdict))
        show(inspection)

    inspector.each(read_parts([part.paths for part in parts]), deliver)


def _pictures_in(folder: Path) -> list[Path]:
    return [file for file in list_images(folder) if not file.name.endswith(OVERLAY_SUFFIX)]

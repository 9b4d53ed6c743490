"""Which parts' pictures are kept, and making room for them."""

import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sqlalchemy import delete, func, insert, select

from acquisition.images import Image, ImageError, encode_image
from app.core.errors import StationError
from app.core.files import write_whole
from app.core.home import Home
from app.core.settings import PictureSettings
from app.store.labels import awaits_review, is_labelled
from app.store.png import encode_png
from app.store.schema import holds, inspections, pictures
from app.store.store import Row, Store
from app.store.views import views_failed_first, with_views
from inference.checks import Verdict
from resources.messages import Message

SAMPLE, NEAR = "sample", "near"
_GIGABYTE = 10**9
_AT_A_TIME = 50  # deletions, so that making room never holds up a verdict for long
_REST_SECONDS = 10  # after finding nothing that may be deleted


class PictureKeeper:
    def __init__(self, home: Home, store: Store, settings: PictureSettings) -> None:
        self._home, self._store, self._settings = home, store, settings
        with store.reading() as connection:
            self._used: int = connection.scalar(select(func.sum(pictures.c.bytes))) or 0
        self._passes, self._rest_until = 0, 0.0
        self.trouble: Message | None = None  # why the last pictures were not kept

    def keep(self, row: Row, pixels: Mapping[str, Image | None], *, near_limit: bool) -> Row | None:
        """Write each view's picture if the part's are wanted, and name them in the row. Returns the entry to log."""
        row |= with_views(row)
        taken = {view: picture for view, picture in pixels.items() if picture is not None}
        kept_as = self._reason_to_keep(row["verdict"], near_limit)
        if not taken or kept_as is None or not self._settings.budget_gb:
            return None
        suffix = f".{self._settings.format}"
        paths = {view: self._path_of(row, view, suffix) for view in taken}
        try:
            files = {
                view: encode_png(one) if suffix == ".png" else encode_image(one, suffix) for view, one in taken.items()
            }
            size = sum(map(len, files.values()))
            if not self._make_room(size, samples_only=kept_as == SAMPLE):
                if kept_as != SAMPLE:
                    self.trouble = Message(
                        "no_room_for_pictures",
                        "there is no room for pictures: clear the review queue, release lots, or add space",
                    )
                return None
            for view, data in files.items():
                write_whole(paths[view], data)
        except (OSError, ImageError, StationError) as error:  # the verdict must still be logged
            self.trouble = Message("pictures_not_saved", "pictures cannot be saved: {cause}", cause=Message.of(error))
            with suppress(OSError):  # no row will name them, so nothing else would delete them
                for path in paths.values():
                    path.unlink(missing_ok=True)
            return None
        self._used, self.trouble = self._used + size, None
        images = {view: path.relative_to(self._home.root).as_posix() for view, path in paths.items()}
        row["views"] = {view: {**facts, "image": images.get(view)} for view, facts in row["views"].items()}
        row["image"] = next(images[view] for view in views_failed_first(row) if view in images)
        return {"bytes": size, "kept_as": kept_as}

    def _path_of(self, row: Row, view: str, suffix: str) -> Path:
        number = f"-{list(row['views']).index(view) + 1}" if len(row["views"]) > 1 else ""
        return self._home.pictures / f"{row['time']:%Y-%m-%d/%H}" / f"{row['uuid']}{number}{suffix}"

    def _reason_to_keep(self, verdict: str, near_limit: bool) -> str | None:
        if verdict != Verdict.PASS:
            return None if verdict == Verdict.EMPTY else verdict
        self._passes, every = self._passes + 1, self._settings.sample_every
        return NEAR if near_limit else SAMPLE if every and (self._passes - 1) % every == 0 else None

    def _make_room(self, size: int, *, samples_only: bool) -> bool:
        over_budget = self._used + size - self._settings.budget_gb * _GIGABYTE
        lacking = max(
            over_budget, self._settings.keep_free_gb * _GIGABYTE + size - shutil.disk_usage(self._home.root).free
        )
        if lacking > 0:
            lacking -= self._delete(lacking, samples=True)
        if lacking > 0 and not samples_only and time.monotonic() > self._rest_until:
            freed = self._delete(lacking, samples=False)
            lacking, self._rest_until = lacking - freed, 0 if freed else time.monotonic() + _REST_SECONDS
        return lacking <= 0

    def _delete(self, wanted: float, *, samples: bool) -> int:
        """Only files that the log says the station wrote. Returns the bytes freed."""
        column = inspections.c
        oldest = (
            select(pictures.c.sequence, pictures.c.bytes, column.image, column.views)
            .join(inspections, column.sequence == pictures.c.sequence)
            .where(~is_labelled(), ~awaits_review())
            .where(column.lot.not_in(select(holds.c.lot)), *[pictures.c.kept_as == SAMPLE] * samples)
            .order_by(pictures.c.sequence)
            .limit(_AT_A_TIME)
        )
        freed = 0
        with self._store.writing() as connection:
            for sequence, size, first, views in connection.execute(oldest).all():
                if freed >= wanted:
                    break
                with suppress(PermissionError):  # on Windows, one that is open in a viewer waits for a later turn
                    for image in {first, *(view.get("image") for view in (views or {}).values())} - {None}:
                        self._remove(image)
                    connection.execute(delete(pictures).where(pictures.c.sequence == sequence))
                    freed += size
        self._used -= freed
        return freed

    def _remove(self, image: str) -> None:
        path = self._home.root / image
        if ".." not in path.parts and path.is_relative_to(self._home.pictures):  # a restored log is not trusted
            path.unlink(missing_ok=True)
            with suppress(OSError):  # until they are empty
                path.parent.rmdir()
                path.parent.parent.rmdir()


def held_lots(store: Store) -> list[str]:
    return [row["lot"] for row in store.fetch(select(holds))]


def hold_lot(store: Store, lot: str, who: str, *, held: bool) -> None:
    with store.writing() as connection:
        connection.execute(delete(holds).where(holds.c.lot == lot))
        if held:
            connection.execute(insert(holds), {"lot": lot})
    if held:
        store.note("change", Message("lot_held", "lot {lot} was put on hold", lot=lot), who)
    else:
        store.note("change", Message("lot_released", "lot {lot} was released", lot=lot), who)

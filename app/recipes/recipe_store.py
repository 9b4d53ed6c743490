"""A home's recipes: recipes/NAME/1, recipes/NAME/2, … and a file that says which is active."""

import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from app.core.documents import read_toml
from app.core.errors import StationError
from app.core.files import flush, when_free, write_whole
from app.core.home import Home
from app.recipes.format_1 import read_format_1
from app.recipes.recipe import RECIPE_FILE, Recipe
from app.recipes.version import ORIGIN_FILE, Version, view_of_file
from resources import RESOURCES
from resources.messages import Message

DEMO, DEMO_TWO_FACES = "demo", "demo-two-faces"
DEMO_FOLDER = RESOURCES / "demo"
SHIPPED = {DEMO: DEMO_FOLDER / RECIPE_FILE, DEMO_TWO_FACES: DEMO_FOLDER / "two-faces.toml"}
SHIPPED_VERSION = 0  # which every home has without a copy
_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w(?:[\w. +-]{0,62}[\w+-])?", re.IGNORECASE)


def is_recipe_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def read_recipe(folder: Path, earlier: Iterable[Path] = ()) -> Recipe:
    data = read_toml(folder / RECIPE_FILE)
    if data.get("format", 1) == 1:
        return read_format_1(folder, data, earlier)
    return Recipe.from_data(data, str(folder / RECIPE_FILE))


class RecipeStore:
    def __init__(self, home: Home) -> None:
        self._root = home.recipes

    def names(self) -> list[str]:
        found = {path.name for path in self._root.glob("*") if is_recipe_name(path.name)}
        return sorted(name for name in found | SHIPPED.keys() if self.numbers(name))

    def numbers(self, name: str) -> list[int]:
        own = [path.parent.name for path in self._folder(name).glob(f"*/{RECIPE_FILE}")]
        shipped = [SHIPPED_VERSION] if (file := SHIPPED.get(self._folder(name).name)) and file.exists() else []
        return shipped + sorted(int(number) for number in own if number.isdecimal())

    def active_number(self, name: str) -> int | None:
        marker = self._folder(name) / "active"
        if not marker.exists():
            return SHIPPED_VERSION if SHIPPED_VERSION in self.numbers(name) else None
        text = marker.read_text("utf-8-sig", errors="replace").strip()
        if not text.isdecimal():
            raise StationError(
                Message(
                    "marker_damaged",
                    "{path} holds no version number: run `varispect recipes activate {name}@N`",
                    path=str(marker),
                    name=name,
                )
            )
        return int(text)

    def has_sound_marker(self, name: str) -> bool:
        """Activating is the remedy for a damaged marker, so it must not stumble over one."""
        try:
            self.active_number(name)
        except StationError:
            return False
        return True

    def open(self, reference: str) -> Version:
        """NAME is the active version, and NAME@3 the third."""
        name, _, wanted = reference.partition("@")
        name, numbers = self._folder(name).name, self.numbers(name)
        if not numbers:
            known = ", ".join(self.names()) or "none"
            raise StationError(
                Message(
                    "no_such_recipe",
                    "there is no recipe '{name}' (there are: {known}): make it with `varispect teach`",
                    name=name,
                    known=known,
                )
            )
        number = (int(wanted) if wanted.isdecimal() else None) if wanted else self.active_number(name)
        if number is None or number not in numbers:
            state = f"no version {wanted}" if wanted else "no active version"
            raise StationError(f"recipe '{name}' has {state}: `varispect recipes` lists its versions")
        if number == SHIPPED_VERSION and name in SHIPPED:
            return Version(name, number, DEMO_FOLDER, Recipe.read(SHIPPED[name]), shipped=True)
        folder = self._folder(name) / str(number)
        earlier = (folder.with_name(str(other)) for other in numbers if other < number)
        return Version(name, number, folder, read_recipe(folder, earlier))

    def versions(self, name: str) -> list[Version]:
        """Those that can be read."""
        found = []
        for number in self.numbers(name):
            with suppress(StationError):
                found.append(self.open(f"{name}@{number}"))
        return found

    def base(self, reference: str) -> Version | None:
        """What a change builds on: the version that is named. In a recipe with none active yet, that is the newest."""
        if "@" in reference:
            return self.open(reference)
        if not (numbers := self.numbers(reference)):
            return None
        return self.open(f"{reference}@{numbers[-1]}" if self.active_number(reference) is None else reference)

    def open_or_newest(self, reference: str) -> Version:
        """For work that sorts no parts: a recipe is tried before it is first activated."""
        return self.base(reference) or self.open(reference)  # which says that there is none

    @contextmanager
    def changing(self, name: str) -> Iterator[None]:
        """Two changes at once would each build on the same version, and one would undo the other."""
        folder = self._folder(name)
        self._root.mkdir(exist_ok=True)
        try:
            lock = FileLock(self._root / f".{folder.name}.lock").acquire(timeout=0)
        except Timeout:
            raise StationError(
                Message(
                    "recipe_busy",
                    "recipe '{name}' is being changed by another command: wait for that to end",
                    name=name,
                )
            ) from None
        with lock:
            for abandoned in folder.glob(".draft-*"):
                shutil.rmtree(abandoned)
            yield

    @contextmanager
    def draft(self, name: str) -> Iterator[Path]:
        """A folder to build a version in, while `changing`. It is gone afterwards unless it was published."""
        folder = self._folder(name) / f".draft-{uuid.uuid4().hex[:8]}"
        folder.mkdir(parents=True)  # mkdtemp's would be for this account alone, also on Windows
        try:
            folder.chmod(0o755)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, draft: Version) -> Version:
        """One rename turns the draft into the next version, so a half-written one never exists."""
        draft.recipe.write(draft.folder / RECIPE_FILE)
        for path in draft.folder.rglob("*"):
            # safetensors writes for its owner alone, and a service may have another account.
            path.chmod(0o755 if path.is_dir() else 0o644)
            flush(path)
        number = max(self.numbers(draft.name), default=0) + 1
        folder = self._folder(draft.name) / str(number)
        when_free(lambda: draft.folder.rename(folder))
        flush(folder.parent)
        return replace(draft, name=folder.parent.name, number=number, folder=folder)

    def copy(self, source: Version, name: str, recipe: Recipe | None = None) -> Version:
        """The next version of `name`, with the files of those of the source's views that `recipe` still has."""
        recipe = recipe or source.recipe
        with self.changing(name), self.draft(name) as draft:
            source.copy_files(draft, lambda file: file == ORIGIN_FILE or view_of_file(file) in recipe.views)
            return self.publish(Version.of_draft(name, draft, recipe))

    def activate(self, version: Version) -> None:
        write_whole(self._folder(version.name) / "active", f"{version.number}\n".encode())

    def _folder(self, name: str) -> Path:
        """Case does not count, as on Windows, and a recipe keeps the spelling that it was first given."""
        if not is_recipe_name(name):
            raise StationError(
                Message(
                    "bad_recipe_name",
                    "'{name}' cannot name a recipe: use up to 64 letters, digits, spaces and . + - _",
                    name=name,
                )
            )
        known = [*(path.name for path in self._root.glob("*")), *SHIPPED]
        alike = sorted(one for one in known if one.casefold() == name.casefold())
        return self._root / (alike[0] if alike and name not in alike else name)

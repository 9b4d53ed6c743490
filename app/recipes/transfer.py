"""A version as one zip file, for another station."""

import uuid
import zipfile
import zlib
from pathlib import Path

from app.core.errors import StationError
from app.core.files import replacing
from app.recipes.format_1 import CHECKSUMS_FILE
from app.recipes.recipe import FILE_NAME, RECIPE_FILE
from app.recipes.recipe_store import RecipeStore, read_recipe
from app.recipes.version import ORIGIN_FILE, DamagedRecipe, Version
from resources.messages import Message

MAX_BYTES = 2**30
_MOST_FILES = 512


def export_version(version: Version, archive: Path) -> None:
    version.verify()
    files = {name: path for name, path in version.files().items() if name != ORIGIN_FILE}
    recipe = version.recipe.model_copy(update={"files": {name: version.recipe.files[name] for name in files}})
    with replacing(archive) as partial, zipfile.ZipFile(partial, "w", strict_timestamps=False) as zipped:
        zipped.writestr(RECIPE_FILE, recipe.as_toml())
        for name, path in files.items():
            zipped.write(path, name)


def import_version(recipes: RecipeStore, archive: Path, name: str) -> Version:
    """As the next version of `name`, and not active."""
    with recipes.changing(name), recipes.draft(name) as draft:
        _unpack(archive, draft)
        try:
            recipe = read_recipe(draft)
            Version(name, 0, draft, recipe).verify()
        except DamagedRecipe as error:
            raise StationError(
                Message(
                    "archive_damaged",
                    "{archive} is damaged ({cause}): export it again",
                    archive=str(archive),
                    cause=error.cause,
                )
            ) from error
        except FileNotFoundError as error:
            raise StationError(
                Message(
                    "archive_lacks", "{archive} is no recipe: it lacks {file}", archive=str(archive), file=RECIPE_FILE
                )
            ) from error
        (draft / CHECKSUMS_FILE).unlink(missing_ok=True)
        (draft / ORIGIN_FILE).write_text(uuid.uuid4().hex, "ascii")
        return recipes.publish(Version.of_draft(name, draft, recipe))


def _unpack(archive: Path, draft: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [member for member in zipped.infolist() if not member.is_dir()]
            if len(members) > _MOST_FILES or sum(member.file_size for member in members) > MAX_BYTES:
                raise StationError(
                    Message(
                        "archive_too_large",
                        "{archive} is no recipe: it has over {most} files, or over 1 GB",
                        archive=str(archive),
                        most=_MOST_FILES,
                    )
                )
            if odd := [member.filename for member in members if not FILE_NAME.fullmatch(member.filename)]:
                raise StationError(
                    Message(
                        "archive_odd_file",
                        "{archive} holds {file}, which no recipe has: export it again",
                        archive=str(archive),
                        file=f"{odd[0]!r}",
                    )
                )
            zipped.extractall(draft, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise StationError(
            Message(
                "archive_unreadable",
                "{archive} is damaged or is no recipe ({cause}): export it again",
                archive=str(archive),
                cause=str(error),
            )
        ) from error

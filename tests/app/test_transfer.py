import zipfile

import pytest

from app.core.errors import StationError
from app.recipes import transfer
from app.recipes.recipe_store import RecipeStore


def rezipped(demo, path, change):
    files = {name: (demo.version.folder / name).read_bytes() for name in ("recipe.toml", *demo.version.recipe.files)}
    change(files)
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files.update({"../outside.toml": b""}), "which no recipe has"),
        (lambda files: files.update({"run.py": b""}), "which no recipe has"),
        (lambda files: files.pop("memory.safetensors"), "memory.safetensors is missing"),
        (lambda files: files.update({"body.safetensors": files["body.safetensors"][:999]}), "damaged"),
        (lambda files: files.update({"memory.safetensors": files["var-mndr.safetensors"]}), "has changed"),
        (lambda files: files.pop("recipe.toml"), "is no recipe"),
        (lambda files: files.update({"recipe.toml": b"format = 4"}), "newer Varispect"),
    ],
)
def test_an_unsound_recipe_is_not_imported(home, demo, tmp_path, change, message):
    with pytest.raises(StationError, match=message):
        transfer.import_version(RecipeStore(home), rezipped(demo, tmp_path / "r.zip", change), "theirs")
    assert [path for path in home.recipes.rglob("*") if path.is_file() and path.suffix != ".lock"] == []


def test_an_oversized_recipe_is_refused_before_it_is_unpacked(home, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_BYTES", 10**6)
    transfer.export_version(demo.version, tmp_path / "r.zip")
    with pytest.raises(StationError, match="is no recipe"):
        transfer.import_version(RecipeStore(home), tmp_path / "r.zip", "theirs")

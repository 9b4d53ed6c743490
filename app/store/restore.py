"""A backup unpacked into a new home. Until that is whole, the home is marked, and no other command uses it."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from app.core.errors import StationError
from app.core.files import flush
from app.core.home import Home
from app.store.backup import Copied, belongings
from app.store.integrity import damage_in
from app.store.salvage import salvage
from app.store.store import Store, unusable_log
from resources.messages import Message

_DAMAGE_IN_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_PIECE = 2**16  # the piece in which damage shows is lost whole, and on Windows `extract` takes a megabyte


def restore(archive: Path, home: Home) -> Copied:
    """What a station has logged is never overwritten."""
    not_empty = StationError(f"{home.root} is not empty: restore into a new --home")
    try:
        lock = FileLock(home.station_lock).acquire(timeout=0)
    except Timeout:
        raise not_empty from None
    with lock:
        if not home.unfinished_restore.exists() and set(home.root.iterdir()) - {home.station_lock}:
            raise not_empty
        with _open(archive, home) as zipped:
            home.unfinished_restore.touch()
            flush(home.root)
            try:
                _clear(home)
                copied = _unpack(zipped, home)
            except BaseException:
                _clear(home)
                home.unfinished_restore.unlink()
                raise
        home.unfinished_restore.unlink()
        flush(home.root)
    return copied


def _open(archive: Path, home: Home) -> zipfile.ZipFile:
    try:
        zipped = zipfile.ZipFile(archive)
    except _DAMAGE_IN_ARCHIVE as error:
        raise StationError(f"{archive} is damaged or is no backup ({error}): use another") from error
    if not {home.database.name, home.settings.name} & set(zipped.namelist()):
        zipped.close()
        raise StationError(f"{archive} is damaged or is no backup (it has no log and no settings): use another")
    return zipped


def _restored_paths(home: Home) -> list[Path]:
    logs = [Path(f"{log}{suffix}") for log in (home.database, home.damaged_database) for suffix in ("", "-wal", "-shm")]
    return [*logs, home.database.with_suffix(".lock"), home.settings, *belongings(home)]


def _clear(home: Home) -> None:
    for path in _restored_paths(home):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _unpack(zipped: zipfile.ZipFile, home: Home) -> Copied:
    copied, tops, log_damage = Copied(), {path.name for path in _restored_paths(home)}, ""
    entries = [entry for entry in zipped.infolist() if entry.filename.partition("/")[0] in tops]
    if (size := sum(entry.file_size for entry in entries)) > shutil.disk_usage(home.root).free:
        raise StationError(f"the backup needs {size / 1e9:.1f} GB, which {home.root} lacks: use a larger disk")
    for entry in entries:
        if ".." in PurePosixPath(entry.filename.replace("\\", "/")).parts:
            raise StationError(f"{zipped.filename} is no backup (it names {entry.filename}): use another")
        try:
            if entry.filename == home.database.name:
                with zipped.open(entry) as packed, home.database.open("wb") as log:
                    shutil.copyfileobj(packed, log, _PIECE)
            else:
                zipped.extract(entry, home.root)
        except _DAMAGE_IN_ARCHIVE as error:
            if entry.filename == home.database.name:
                log_damage = str(error)
            else:
                (home.root / entry.filename).unlink(missing_ok=True)
                copied.problems.append(f"{entry.filename} is damaged in the backup, and was left out")
    try:
        _open_log(home, log_damage, copied)
    except sqlite3.Error as error:
        raise unusable_log(home.database, error) from error
    for path in home.root.rglob("*"):
        if path != home.station_lock:
            flush(path)
    return copied


def _open_log(home: Home, damage: str, copied: Copied) -> None:
    with closing(sqlite3.connect(home.database)) as log:
        if not (damage := damage or damage_in(log)):
            Store(home.database).close()
            (copied.inspections,) = log.execute("SELECT count(*) FROM inspections").fetchone()
            return
    for suffix in ("", "-wal", "-shm"):
        if (path := Path(f"{home.database}{suffix}")).exists():
            path.replace(f"{home.damaged_database}{suffix}")
    copied.inspections = salvage(home.damaged_database, home.database)
    loss = Message(
        "log_salvaged",
        "the backup's log is damaged ({cause}): {count} inspections were saved from it, and it is kept as {name}",
        cause=damage,
        count=copied.inspections,
        name=home.damaged_database.name,
    )
    copied.problems.insert(0, str(loss))
    with closing(Store(home.database)) as store:
        store.note("log", loss)

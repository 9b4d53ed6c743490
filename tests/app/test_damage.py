"""A log that is damaged, deleted or replaced, and a home that is read-only or half restored."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from app.core.errors import StationError
from app.core.home import Home
from app.core.settings import StationSettings
from app.store import integrity
from app.store.backup import back_up
from app.store.integrity import guarded
from app.store.restore import restore
from app.store.runs import begin_run, tally
from app.store.search import Query, oldest_first
from app.store.store import Store, printable
from tests.helpers import background, command, happened, logged, part_row, varispect, wait_for

PAGE, PARTS = 4096, 600
RELEASED = Path(__file__).parents[1] / "released" / "0.1.0.zip"
RECIPE_FILE = "recipes/r/1/recipe.toml"


def fill(home):
    with closing(Store(home.database)) as store:
        begin_run(store, "L", "camera", "r@1", "runtime")
        rows = [
            part_row(lot="L", source=f"part {n} of many", reasons=[f"why {n}"], verdict="pass" if n % 3 else "reject")
            for n in range(PARTS)
        ]
        told = [
            {"sequence": n + 1, "step": "told", "time": rows[n]["time"], "verdict": "pass", "bin": 1}
            for n in range(PARTS)
        ]
        store.append(rows, [{"bytes": 1, "kept_as": "reject"}] * PARTS, told=told)
    (home.root / RECIPE_FILE).parent.mkdir(parents=True)
    (home.root / RECIPE_FILE).write_text("precious")
    home.settings.write_text('name = "line 3"')
    return home


@pytest.fixture
def full(tmp_path):
    return fill(Home.at(tmp_path / ("full #1%" if os.name == "nt" else "full #1?")))


def zero_page(path, holding):
    with path.open("r+b") as file:
        file.seek(file.read().rindex(holding) // PAGE * PAGE)
        file.write(bytes(PAGE))


def test_a_damaged_log_stops_the_station_and_gives_back_all_but_its_page(home, tmp_path):
    before, archive, copy = logged(fill(home)), tmp_path / "b.zip", Home.at(tmp_path / "copy")
    zero_page(home.database, b"part 300 of many")
    refused = varispect(home.root, "run", "--camera", "simulator", "--recipe", "demo", "--count", 1, status=1)
    assert "is damaged" in refused.stderr and not refused.stdout
    assert "the log is damaged" in varispect(home.root, "backup", archive, status=1).stderr
    told = varispect(copy.root, "restore", archive, status=1).stderr
    saved = logged(copy)
    lost = [row["sequence"] for row in before if row not in saved]
    assert 301 in lost and lost == list(range(lost[0], lost[-1] + 1)) and len(lost) < PAGE / 100
    assert f"{len(saved)} inspections were saved" in told and happened(copy, "log")[0] in told
    assert (copy.root / RECIPE_FILE).read_text() == "precious" and StationSettings.of(copy).name == "line 3"
    with closing(Store(copy.database)) as store, guarded(store):
        assert tally(store, 1)[0] == Counter(row["verdict"] for row in saved)


def test_whichever_page_is_lost_the_restored_log_is_sound_and_takes_new_parts(full, tmp_path):
    whole, before = full.database.read_bytes(), {row["uuid"] for row in logged(full)}
    pages = len(whole) // PAGE
    harms = [
        whole[: page * PAGE] + bytes(PAGE) + whole[(page + 1) * PAGE :]
        for page in (*range(6), *range(6, pages, 9), pages - 1)
    ]
    counts = []
    for number, harmed in enumerate([*harms, whole[: len(whole) // 2]]):
        full.database.write_bytes(harmed)
        archive = tmp_path / f"{number}.zip"
        assert back_up(full, archive, with_pictures=True).problems
        copied = restore(archive, copy := Home.at(tmp_path / str(number)))
        assert copied.problems and (copy.root / RECIPE_FILE).read_text() == "precious"
        with closing(Store(copy.database)) as store, guarded(store):
            saved = {row["uuid"] for row in oldest_first(store, Query(lot="L"))}
            assert saved <= before and len(saved) == copied.inspections
            run = begin_run(store, "", "camera", "r@1", "runtime").run
            (sequence,) = store.append([part_row(run=run)], [{"bytes": 1, "kept_as": "sample"}])
            assert sequence == PARTS + 1 or number == 0  # the first page describes all the others
        counts.append(len(saved))
    assert sum(count < 0.9 * PARTS for count in counts[:-1]) <= 2 and counts[-1] > 0.2 * PARTS


@pytest.mark.parametrize("name", ["inspections.sqlite", RECIPE_FILE])
def test_one_damaged_file_in_an_archive_does_not_cost_the_others(full, tmp_path, name):
    back_up(full, archive := tmp_path / "b.zip", with_pictures=True)
    with zipfile.ZipFile(archive) as zipped:
        entry = zipped.getinfo(name)
    data = bytearray(archive.read_bytes())
    data[entry.header_offset + len(entry.FileHeader()) + entry.compress_size * 3 // 4] ^= 0xFF
    archive.write_bytes(data)
    (problem,) = restore(archive, copy := Home.at(tmp_path / "copy")).problems
    assert "damaged" in problem and StationSettings.of(copy).name == "line 3"
    assert (copy.root / RECIPE_FILE).exists() == (name != RECIPE_FILE)
    assert len(logged(copy)) > PARTS / 2


def test_a_garbled_row_in_a_sound_page_is_damage_too(full, tmp_path):
    full.database.write_bytes(full.database.read_bytes().replace(b'["why 300"]', b'[\xff\0hy 300"]'))
    (problem,) = back_up(full, tmp_path / "b.zip", with_pictures=True).problems
    assert "garbled" in problem
    restore(tmp_path / "b.zip", copy := Home.at(tmp_path / "copy"))
    assert [row["sequence"] for row in logged(copy)] == [number for number in range(1, PARTS + 1) if number != 301]


def test_a_large_log_is_checked_meanwhile_and_then_refused_at_once(full, monkeypatch):
    monkeypatch.setattr(integrity, "_MOST_BYTES_CHECKED_AT_START", 0)
    zero_page(full.database, b"part 300 of many")
    with closing(Store(full.database)) as store, guarded(store):
        wait_for(store.find_trouble)
        with pytest.raises(StationError, match="is damaged"):
            store.append([part_row()])
    with closing(Store(full.database)) as store, pytest.raises(StationError, match="is damaged"), guarded(store):
        pass


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file go")
@pytest.mark.parametrize("harm", ["rm $0", "rm $0-wal", "rm $0-shm", "mv $1 $0", "cp $1 $0", "truncate -s 8192 $0"])
def test_a_log_that_goes_under_the_station_takes_no_more(full, harm):
    shutil.copy(full.database, full.root / "copy")
    with closing(Store(full.database)) as store, guarded(store):
        for _ in range(3):  # checkpoints and other readers are no harm
            store.append([part_row(source="x" * 4000) for _ in range(400)])
            logged(full)
        store.verify()
        subprocess.run(["sh", "-c", harm, full.database.name, "copy"], cwd=full.root, check=True)
        for use in (store.verify, lambda: store.append([part_row()])):
            with pytest.raises(StationError, match="deleted or replaced"):
                use()


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let an open file go")
def test_a_station_whose_log_is_deleted_is_not_ready(home):
    with background(home, "--camera", "simulator", "--recipe", "demo", "--rate", 10) as station:
        station.next()
        for file in home.root.glob("inspections.sqlite*"):
            file.unlink()
        wait_for(lambda: "deleted or replaced" in varispect(home.root, "status", "--json").stdout)
        assert not json.loads(varispect(home.root, "status", "--json").stdout)["ready"]


# The command ends, with no chance to tidy up, as it opens a file whose name ends so.
KILLED = """
import os, sys
from app.cli.main import main
ending = sys.argv.pop(1)
sys.addaudithook(lambda event, given: event == "open" and str(given[0]).endswith(ending) and os._exit(9))
main()
"""


@pytest.mark.parametrize("moment", ["recipe.toml", "inspections.lock"])
def test_a_killed_restore_is_no_home_and_can_be_given_again(full, tmp_path, moment):
    back_up(full, archive := tmp_path / "b.zip", with_pictures=True)
    root = tmp_path / "copy"
    assert subprocess.run([sys.executable, "-c", KILLED, moment, "restore", archive, "--home", root]).returncode == 9
    assert "has not finished" in varispect(root, "results", status=1).stderr
    varispect(root, "restore", archive)
    assert logged(Home.at(root)) == logged(full)


LEAVE_WAL = """
import os, sqlite3, sys
log = sqlite3.connect(sys.argv[1], isolation_level=None)
log.execute("INSERT INTO events VALUES (999, '2027-01-01 00:00:00', 'gap', '', 'only in the WAL', '{}')")
os._exit(0)
"""


@pytest.mark.skipif(os.name == "nt", reason="it needs POSIX permissions")
@pytest.mark.parametrize(
    ("released", "left_over"), [(False, ""), (True, ""), (True, "-wal"), (False, "-wal -shm")], ids=str
)
def test_a_read_only_home_is_read_and_backed_up(released, left_over, tmp_path):
    home, archive, copy = Home.at(tmp_path / "home"), tmp_path / "b.zip", Home.at(tmp_path / "copy")
    if released:
        shutil.unpack_archive(RELEASED, home.root)
    else:
        fill(home)
    if left_over:
        subprocess.run([sys.executable, "-c", LEAVE_WAL, home.database], check=True)
    if left_over == "-wal":
        Path(f"{home.database}-shm").unlink()
    for path in (home.root, *home.root.rglob("*")):
        path.chmod(0o555)

    def read(*arguments):
        unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
        return subprocess.run([*unprivileged, *command(home.root, *arguments)], capture_output=True, text=True)

    assert "Permission denied" in read("hold", "L").stderr
    assert read("backup", archive).returncode == 0
    assert restore(archive, copy).problems == []
    assert (
        list(map(json.loads, read("results", "--json").stdout.splitlines())) == list(map(printable, logged(copy))) != []
    )
    assert [json.loads(line)["text"] for line in read("events", "--json").stdout.splitlines()] == happened(copy)
    assert ("only in the WAL" in happened(copy)) == bool(left_over)

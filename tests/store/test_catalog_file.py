import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing

import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Outcome
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Rule
from catalog_gui.workspace.user_data import recent_catalogs
from catalog_gui.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("shop")
PROGRAM = (sys.executable, "-m", "catalog_gui")


def change_unseen(file, old, new):
    """Changes a file and keeps its size and time, so that only reading it shows the change."""
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def field_names(workspace, dataset):
    return [field.name for field in workspace.dataset_named(dataset).fields]


def until(work, stage):
    for progress in work:
        if progress.stage == stage:
            return work
    raise AssertionError(f"The work never came to {stage}")


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_reopened_catalog_is_what_was_scanned(workspace, reopen):
    assert reopen().catalog == workspace.catalog
    assert reopen().inventory == workspace.inventory


def test_a_scan_with_no_catalog_loads_no_database(lake):
    code = "import sys; from catalog_gui.__main__ import main; main(sys.argv[1:]); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code, "scan", lake, "--json"], capture_output=True, text=True
    )
    modules = set(result.stdout.splitlines()[-1].split())
    assert "catalog_gui.workspace.workspace" in modules
    assert not modules & {"sqlite3", "catalog_gui.store.identity", "catalog_gui.store.history.changes"}


def test_a_rescan_reads_only_what_changed_until_the_program_does(workspace, reopen, lake, monkeypatch):
    change_unseen(lake / "hr/staff.csv", "age", "day")
    again = reopen()
    follow(again.scan())
    assert field_names(again, "staff")[-1] == "age"
    monkeypatch.setattr("catalog_gui.__version__", "99.0")
    follow(again.scan())
    assert field_names(again, "staff")[-1] == "day"
    assert not any(change.breaking for change in again.catalog.changes)


def test_a_cancelled_scan_leaves_the_last_one_and_its_reading_is_not_repeated(workspace, reopen, write):
    before = workspace.catalog
    desks = write("hr/desks.csv", "desk,floor\n1,2\n")
    until(workspace.scan(), "Saving").close()

    again = reopen()
    assert again.catalog == before
    assert again.scans[-1].outcome is Outcome.CANCELLED
    change_unseen(desks, "floor", "level")
    follow(again.scan())
    assert field_names(again, "desks") == ["desk", "floor"]


def test_a_scan_keeps_the_notes_and_settings_that_were_saved_while_it_ran(workspace, reopen, write):
    write("hr/desks.csv", "desk,floor\n1,2\n")
    running = until(workspace.scan(), "Saving")
    other = reopen()
    other.edit_notes([NoteEdit(other.dataset_named("staff").id, (), "owner", "Ada")])
    follow(other.apply_settings(replace(other.settings, prefix="x_", exclude=("returns",))))

    follow(running)

    found = reopen().catalog
    assert [(each.name, each.owner) for each in found.datasets] == [
        ("x_desks", None),
        ("x_staff", "Ada"),
        ("x_orders", None),
    ]
    assert found == workspace.catalog


def test_two_stewards_keep_both_their_rules(workspace, reopen):
    other = reopen()
    for each, rule in ((other, Rule("people", ("hr/.*",))), (workspace, Rule("sold", ("sales/.*",)))):
        follow(each.apply_settings(replace(each.settings, rules=(rule,))))
    assert other.refresh()
    assert not other.refresh()
    assert [dataset.name for dataset in other.catalog.datasets] == ["people", "sold"]


def test_every_note_survives_scans_that_are_killed_at_random_moments(workspace, catalog, write, reopen):
    chance = random.Random(6)
    staff = workspace.dataset_named("staff").id
    journal = catalog.with_name(catalog.name + "-journal")
    took = 1.0
    for attempt in range(9):
        for part in range(20):
            write(f"logs/part-{attempt}{part:04}.csv", f"hit,page\n{part},home\n")
        workspace.edit_notes([NoteEdit(staff, (), f"property:{attempt}", "kept")])
        start = time.monotonic()
        with subprocess.Popen([*PROGRAM, "scan", catalog, "--jobs", "1"], stdout=subprocess.DEVNULL) as scan:
            if attempt == 0:
                assert scan.wait() == 0
                took = time.monotonic() - start
            elif attempt % 2:
                time.sleep(took * chance.uniform(0.3, 1.0))
            else:  # In the middle of its commit.
                while scan.poll() is None and not os.path.exists(journal):
                    time.sleep(0.0002)
            scan.kill()
        again = reopen()
        assert len(again.dataset_named("staff").properties) == attempt + 1
        complete = [scan for scan in again.scans if scan.outcome is Outcome.COMPLETE]
        assert sum(len(dataset.files) for dataset in again.catalog.datasets) == complete[-1].files
    assert len(follow(reopen().scan()).datasets[1].files) == 180


def test_scans_beside_annotate_lose_no_note(workspace, catalog, write, annotate, reopen):
    for part in range(200):
        write(f"logs/part-{part:05}.csv", f"hit,page\n{part},home\n")
    commands = [
        ("scan", catalog),
        ("scan", catalog, "--database", "shop"),
        ("annotate", catalog, "staff", "--tag", "outside"),
    ]
    others = [subprocess.Popen([*PROGRAM, *command], stdout=subprocess.DEVNULL) for command in commands]
    tags = {"outside"}
    while any(other.poll() is None for other in others):
        tags.add(tag := f"tag{len(tags)}")
        annotate("staff", "--tag", tag)
        time.sleep(0.05)
    assert [other.returncode for other in others] == [0, 0, 0]
    again = reopen()
    assert set(again.dataset_named("staff").tags) == tags
    assert (len(again.dataset_named("logs").files), again.settings.database, len(again.scans)) == (
        200,
        "shop",
        3,
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size to set")
def test_a_full_disk_leaves_the_last_scan_and_the_notes(workspace, catalog, write, annotate, reopen):
    annotate("staff", "--owner", "Ada")
    before = reopen().catalog
    chance = random.Random(6)
    write(
        "wide.csv", ",".join(f"c{chance.getrandbits(64):x}" for _ in range(900)) + "\n" + "1," * 899 + "1\n"
    )
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({catalog.stat().st_size},) * 2)"
    code = f"{limit}; import sys; from catalog_gui.__main__ import main; sys.exit(main(sys.argv[1:]))"
    result = subprocess.run(
        [sys.executable, "-B", "-c", code, "scan", catalog], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "the disk is full" in result.stderr
    assert reopen().catalog == before


def make_text(path):
    path.write_text("my shopping list\n" * 20)


def make_foreign(path):
    path.unlink()
    sql(path, "PRAGMA journal_mode = WAL")
    sql(path, "CREATE TABLE notes (text)")


def make_newer(path):
    sql(path, "PRAGMA user_version = 99")


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def change_a_page(path):
    sql(path, "UPDATE pages SET content = substr(content, 2) WHERE NOT lasting")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (make_text, "not a catalog"),
        (make_foreign, "not a catalog"),
        (make_newer, "newer"),
        (cut_short, "damaged"),
        (change_a_page, "damaged"),
    ],
)
def test_a_file_that_is_no_sound_catalog_is_refused_untouched(record, run, catalog, lake, spoil, cause):
    record()
    spoil(catalog)
    before = catalog.read_bytes(), sorted(catalog.parent.iterdir())
    for command in (
        ("scan", catalog),
        ("scan", lake, "--catalog", catalog),
        ("diff", catalog),
        ("annotate", catalog, "staff", "--tag", "x"),
    ):
        status, _, errors = run(*command)
        assert (status, cause in errors) == (1, True), errors
    assert (catalog.read_bytes(), sorted(catalog.parent.iterdir())) == before


def test_damage_anywhere_gives_a_sentence_or_the_same_datasets(workspace, catalog, reopen):
    workspace.edit_notes([NoteEdit(workspace.dataset_named("staff").id, (), "status", "confirmed")])
    sound, files = catalog.read_bytes(), [dataset.members for dataset in workspace.catalog.datasets]
    used = [place for place, byte in enumerate(sound) if byte]
    chance = random.Random(6)
    refused = 0
    for place in chance.sample(used, 300):
        catalog.write_bytes(
            sound[:place] + bytes([sound[place] ^ chance.choice((1, 16, 128))]) + sound[place + 1 :]
        )
        try:
            assert [dataset.members for dataset in reopen().catalog.datasets] == files
        except UserError:
            refused += 1
    assert refused > 100


def test_save_as_replaces_nothing_but_a_catalog(workspace, tmp_path):
    other = tmp_path / "letter.catalog"
    make_text(other)
    with pytest.raises(UserError, match="not a catalog"):
        workspace.save_as(other)
    assert other.read_text().startswith("my shopping")


def test_a_catalog_deleted_under_an_open_window_can_still_be_saved(workspace, catalog, tmp_path):
    workspace.edit_notes([NoteEdit(workspace.dataset_named("staff").id, (), "owner", "Ada")])
    catalog.unlink()
    with pytest.raises(UserError, match="is gone"):
        workspace.refresh()
    workspace.save_as(tmp_path / "rescued.catalog")
    assert Workspace.open(str(tmp_path / "rescued.catalog")).dataset_named("staff").owner == "Ada"


def test_no_catalog_is_made_by_a_command_that_fails(run, catalog, tmp_path):
    assert run("scan", tmp_path / "nowhere", "--catalog", catalog)[0] == 1
    assert run("search", catalog, "x")[0] == 1
    assert not catalog.exists()


def test_the_file_holds_no_cell_and_no_setting_of_one_run(record, write, catalog):
    write("people.csv", "name,mail\nZaphod,zaphod@example.com\n")
    write("people.jsonl", '{"name": "Zaphod", "age": 42}\n' * 2)
    write("broken.json", '[{"name": Zaphod}]')
    record("--jobs", 1)
    pages = [content for (content,) in sql(catalog, "SELECT content FROM pages")]
    everything = catalog.read_bytes() + b"".join(
        page if page[:1] == b"{" else zlib.decompress(page) for page in pages
    )
    assert b"staff_id" in everything
    assert not any(word in everything.lower() for word in (b"zaphod", b"oslo", b'"jobs"'))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux allows any bytes in a name")
def test_names_that_are_not_utf8_are_kept(lake, catalog, write, reopen):
    write(os.fsdecode(b"caf\xe9.csv"), "id,price\n1,2\n")
    root = lake.rename(lake.with_name(os.fsdecode(b"l\xe4ke")))
    found = follow(Workspace.open(str(root), catalog_file=catalog, remember=True).scan())
    assert follow(reopen().scan()).datasets == found.datasets
    assert recent_catalogs()[0].root == str(root)


def test_a_known_root_reopens_at_once_even_after_it_has_moved(lake, tmp_path):
    first = Workspace.open(str(lake), remember=True)
    assert (first.catalog.scanned, recent_catalogs()) == (None, [])
    found = follow(first.scan())
    assert Workspace.open(str(lake), remember=True).catalog == found

    moved = shutil.copytree(lake, tmp_path / "moved", copy_function=shutil.copy)
    with pytest.raises(UserError, match="does not exist"):
        first.move_root(str(tmp_path / "nowhere"))
    first.move_root(str(moved))

    again = Workspace.open(str(moved), remember=True)
    assert [each.id for each in follow(again.scan()).datasets] == [each.id for each in found.datasets]
    assert [(recent.root, recent.datasets) for recent in recent_catalogs()] == [(str(moved), 3)]
    assert Workspace.open(str(lake), remember=True).catalog.scanned is None


def test_options_on_a_catalog_that_is_only_read_are_not_saved(workspace, catalog, reopen):
    shown = Workspace.open(str(catalog), overrides={"prefix": "x_"})
    assert shown.dataset_named("x_staff").id == workspace.dataset_named("staff").id
    assert reopen().catalog == workspace.catalog

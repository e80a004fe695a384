"""Writes the catalog that stands for this release's format. Run it once for each new format version:

.venv/bin/python -m tests.store.make_fixture

`fixtures/lake.tar.gz` holds the files, one dataset of each kind that leaves its own mark in a catalog.
"""

import os
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.model.history import Frequency, Schedule
from catalog_gui.model.notes import FOLDER_PREFIX, NoteEdit
from catalog_gui.model.settings import Classifier, Pattern, Rule
from catalog_gui.store.catalog_file import CatalogFile
from catalog_gui.store.signature import FORMAT_VERSION
from catalog_gui.store.state import Place
from catalog_gui.workspace.workspace import Workspace

FOLDER = Path(__file__).parent / "fixtures"


def write_lake(lake, name="lake"):
    with tarfile.open(FOLDER / f"{name}.tar.gz") as files:
        files.extractall(lake, filter="data")


def write_catalog(lake, file):
    write_lake(lake)
    (lake / "hr/staff.csv").write_text("staff_id,name,age\n1,Ada,36\n")
    (lake / "legacy.csv").write_text("code,label\n1,old\n")
    stock = Classifier("stock", "csv", "*.dat", delimiter="^", header=False, columns=("id", "place"))
    workspace = Workspace.open(str(lake), catalog_file=file, overrides={"classifier": [stock]})
    follow(workspace.scan())
    orders, staff, legacy, clicks = (
        workspace.dataset_named(name).id for name in ("orders", "staff", "legacy", "clicks")
    )
    workspace.edit_notes(
        [
            NoteEdit(orders, (), "description", "One row for each order"),
            NoteEdit(orders, (), "tags", ("gold", "sales")),
            NoteEdit(orders, (), "status", "confirmed"),
            NoteEdit(orders, (), "property:retention", "7 years"),
            NoteEdit(orders, ("id",), "type", "string"),
            NoteEdit(clicks, ("user", "id"), "description", "The visitor"),
            NoteEdit(staff, ("age",), "description", "In years"),
            NoteEdit(legacy, (), "owner", "Bo"),
            NoteEdit(FOLDER_PREFIX + "hr", (), "owner", "Cy"),
        ]
    )
    write_lake(lake)
    (lake / "legacy.csv").unlink()
    corrections = {
        "rules": (Rule("people", (r"hr/staff\.csv",)),),
        "patterns": (Pattern("visits", "web/clicks.*"),),
    }
    follow(workspace.apply_settings(replace(workspace.settings, **corrections)))
    follow(workspace.scan())
    workspace.set_schedule(Schedule(frequency=Frequency.WEEKLY, weekday=4))


def main():
    os.environ["LOGNAME"] = "ada"
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.catalog")
        write_catalog(Path(folder, "lake"), draft)
        file = CatalogFile(draft, Path(folder))
        saved, _ = file.read()
        state = replace(saved.states[0], place=Place("/data/lake", "/data/lake", "lake"))
        file.commit(saved, saved.with_states(state))
        FOLDER.mkdir(exist_ok=True)
        with closing(sqlite3.connect(draft)) as connection:
            # SQLite refuses to overwrite, so a released fixture is safe.
            connection.execute("VACUUM INTO ?", (str(FOLDER / f"format-{FORMAT_VERSION}.catalog"),))


if __name__ == "__main__":
    main()

import getpass
import random
import shutil
from datetime import UTC, datetime

import openpyxl
import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.model.dataset import Status
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.finding import FindingKind
from catalog_gui.model.notes import FOLDER_PREFIX, FOUND, NoteEdit
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Pattern, Rule, Settings
from catalog_gui.store.notes.edits import dismissal, for_every_field_named
from catalog_gui.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("shop", "without_workers")

MERGE = Settings(rules=(Rule("sales", ("sales/.*",)),))
SPLIT = Settings(rules=(Rule("first day", (r"sales/orders/orders_2025-01-01\.csv",)),))


def describe(workspace, name, text, *field):
    return workspace.edit_notes([NoteEdit(workspace.dataset_named(name).id, field, "description", text)])


def test_notes_outlast_new_files_and_a_changed_type(record, annotate, write):
    before = record()["orders"]
    annotate("orders", "--description", "One row an order", "--owner", "Ada", "--tag", "gold")
    annotate(before["id"], "--tag", "sales", "--tag", "gold", "--status", "confirmed")
    annotate("orders", "--field", "id", "--description", "Order number", "--property", "source=ERP")
    write("sales/orders/orders_2025-01-04.csv", "id,city,total\nA4,Rome,1.5\n")

    orders = record()["orders"]

    assert (orders["id"], len(orders["files"])) == (before["id"], 4)
    assert (orders["description"], orders["owner"]) == ("One row an order", "Ada")
    assert (orders["tags"], orders["status"]) == (["gold", "sales"], "confirmed")
    first = orders["fields"][0]
    assert (first["type"], first["description"], first["properties"]) == (
        "string",
        "Order number",
        {"source": "ERP"},
    )


def test_a_note_says_who_and_when(workspace):
    start = datetime.now(UTC).replace(microsecond=0)
    describe(workspace, "staff", "People")
    (note,) = workspace.catalog.notes
    assert note.author == getpass.getuser()
    assert start <= datetime.fromisoformat(note.time) <= datetime.now(UTC)


def test_an_empty_text_removes_a_note(record, annotate):
    record()
    annotate("staff", "--description", "People", "--owner", "Ada", "--tag", "pii")
    annotate("staff", "--description", "", "--clear-tags")
    staff = record()["staff"]
    assert (staff["description"], staff["owner"], staff["tags"]) == (None, "Ada", [])


def test_an_edit_returns_what_undoes_it(workspace, reopen):
    describe(workspace, "staff", "First")
    undo = describe(workspace, "staff", "Second") + describe(workspace, "staff", "Years", "age")
    workspace.edit_notes(undo)
    assert [(note.field, note.value) for note in reopen().catalog.notes] == [((), "First")]


def test_notes_follow_a_renamed_folder_and_a_newcomer_does_not_get_them(
    record, annotate, lake, write, changes
):
    old = record()["staff"]
    annotate("staff", "--description", "People")
    (lake / "hr").rename(lake / "people")
    assert record()["staff"]["id"] == old["id"]
    assert ("staff", "dataset-renamed", None, False) in changes()

    write("hr/staff.csv", "badge,door\n7,north\n")
    by_path = {dataset["path"]: dataset for dataset in record().values()}

    assert (by_path["people"]["name"], by_path["people"]["description"]) == ("staff", "People")
    assert by_path["hr"]["description"] is None
    assert by_path["hr"]["id"] != old["id"]


def test_notes_follow_a_renamed_file(record, annotate, lake):
    record()
    annotate("staff", "--description", "People")
    (lake / "hr/staff.csv").rename(lake / "hr/employees.csv")
    assert record()["employees"]["description"] == "People"


def test_notes_follow_a_pattern_and_a_prefix(record, annotate):
    old = record()["orders"]
    annotate("orders", "--description", "Sold")
    new = record("--pattern", "purchases=sales/orders/.*", "--prefix", "raw_")["raw_purchases"]
    assert (new["id"], new["description"]) == (old["id"], "Sold")


def test_a_dataset_keeps_its_name_when_a_namesake_arrives(record, write):
    old = record()["staff"]
    write("temps/staff.csv", "agency,hours\nAcme,8\n")
    found = record()
    assert found["staff"]["id"] == old["id"]
    assert len(found) == 4


def test_notes_on_what_is_gone_are_shown_and_come_back(workspace, lake, write, tmp_path):
    describe(workspace, "returns", "Sent back")
    describe(workspace, "staff", "In years", "age")
    shutil.move(lake / "sales/returns", tmp_path / "away")
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")

    gone = follow(workspace.scan())

    assert {(orphan.name, orphan.reason, orphan.note.value) for orphan in gone.orphans} == {
        ("returns", "the dataset is gone", "Sent back"),
        ("staff", "the field is gone", "In years"),
    }
    assert "Sent back" in gone.findings[0].message
    assert "In years" in workspace.dataset_named("staff").findings[0].message

    shutil.move(tmp_path / "away", lake / "sales/refunds")
    write("hr/staff.csv", "staff_id,name,age\n1,Ada,37\n")
    assert follow(workspace.scan()).orphans == ()
    assert workspace.dataset_named("sales/refunds").description == "Sent back"
    assert workspace.dataset_named("staff").fields[2].description == "In years"


def test_notes_on_an_excluded_dataset_are_kept_and_are_no_finding(workspace):
    describe(workspace, "returns", "Sent back")

    found = follow(workspace.apply_settings(Settings(exclude=("returns",))))

    assert (found.findings, [orphan.note.value for orphan in found.orphans]) == ((), ["Sent back"])


def test_a_field_note_follows_a_new_spelling_of_its_name(workspace, write):
    describe(workspace, "staff", "The number", "staff_id")
    write("hr/staff.csv", "Staff ID,name,age\n1,Ada,36\n")
    assert follow(workspace.scan()).orphans == ()
    assert workspace.dataset_named("staff").fields[0].description == "The number"
    describe(workspace, "staff", "", "Staff ID")
    assert workspace.dataset_named("staff").fields[0].description is None


def test_a_merge_shows_both_parts_notes_and_can_be_undone(workspace):
    orders, returns = (workspace.dataset_named(name).id for name in ("orders", "returns"))
    workspace.edit_notes(
        [
            NoteEdit(orders, (), "description", "Sold"),
            NoteEdit(orders, (), "tags", ("gold",)),
            NoteEdit(returns, (), "description", "Sent back"),
            NoteEdit(returns, (), "tags", ("pii",)),
            NoteEdit(returns, (), "status", "deprecated"),
            NoteEdit(returns, ("reason",), "description", "Why"),
        ]
    )
    before = workspace.catalog

    follow(workspace.apply_settings(MERGE))

    merged = workspace.dataset_named("sales")
    assert (merged.id, merged.description, merged.tags, merged.status) == (
        orders,
        "Sold",
        ("gold", "pii"),
        Status.NEW,
    )
    assert merged.fields[-1].description == "Why"
    assert [(orphan.note.value, orphan.reason) for orphan in workspace.catalog.orphans] == [
        ("Sent back", "merged into sales")
    ]
    assert follow(workspace.apply_settings(Settings())) == before


@pytest.mark.parametrize("choice", ["Sold", "Sold or sent back"])
def test_the_part_that_gave_a_merge_its_id_gets_its_own_description_back(workspace, choice):
    def describe(name, text):
        workspace.edit_notes([NoteEdit(workspace.dataset_named(name).id, (), "description", text)])

    def shown(name):
        rivals = [note.value for conflict in workspace.catalog.conflicts for note in conflict.others]
        return workspace.dataset_named(name).description, rivals

    for text in ("Draft", "Sold"):
        describe("orders", text)
    follow(workspace.apply_settings(MERGE))
    for text in ("Both", "Sold or sent back"):
        describe("sales", text)
    assert shown("sales") == ("Sold or sent back", [])

    follow(workspace.apply_settings(Settings()))

    assert shown("orders") == ("Sold", ["Sold or sent back"])
    describe("orders", choice)
    assert shown("orders") == (choice, [])


def test_a_stray_file_that_leaves_a_series_reverts_no_description(workspace):
    orders = workspace.dataset_named("orders").id
    for rules, text in (((), "Old"), ((Rule("orders", ("sales/orders/.*", "hr/.*")),), "New")):
        follow(workspace.apply_settings(Settings(rules=rules)))
        workspace.edit_notes([NoteEdit(orders, (), "description", text)])
    found = follow(workspace.apply_settings(Settings()))
    assert (workspace.dataset_named("orders").description, found.conflicts) == ("New", ())


def test_a_note_inherited_in_a_merge_can_be_removed(workspace):
    describe(workspace, "returns", "Sent back")
    follow(workspace.apply_settings(MERGE))
    undo = describe(workspace, "sales", None)
    assert workspace.dataset_named("sales").description is None
    workspace.edit_notes(undo)
    assert workspace.dataset_named("sales").description == "Sent back"


def test_in_a_split_each_part_gets_its_own_copy_of_the_notes(workspace):
    old = workspace.dataset_named("orders").id
    describe(workspace, "orders", "Sold")
    follow(workspace.apply_settings(SPLIT))
    describe(workspace, old, "Sold later")
    assert len(workspace.dataset_named(old).files) == 2
    assert workspace.dataset_named("first day").description == "Sold"


def test_no_run_of_regroupings_loses_a_note_or_repeats_an_id(workspace):
    for dataset in workspace.catalog.datasets:
        describe(workspace, dataset.id, f"About {dataset.name}")
    choices = [
        MERGE,
        SPLIT,
        Settings(),
        Settings(strategy="folders"),
        Settings(strategy="parts", prefix="x"),
        Settings(exclude=("returns",)),
        Settings(patterns=(Pattern("day", r".*_{logicalEntity:[\d-]+}\.csv"),)),
    ]
    chance = random.Random(6)
    for _ in range(25):
        found = follow(workspace.apply_settings(chance.choice(choices)))
        shown = {dataset.description for dataset in found.datasets} | {
            each.note.value for each in found.orphans
        }
        assert shown >= {"About orders", "About returns", "About staff"}
        assert len({dataset.id for dataset in found.datasets}) == len(found.datasets)
    last = follow(workspace.apply_settings(Settings()))
    assert [dataset.description for dataset in last.datasets] == [
        f"About {each.name}" for each in last.datasets
    ]


def test_the_nearest_folder_gives_the_owner_unless_a_dataset_has_its_own(workspace):
    own = NoteEdit(workspace.dataset_named("returns").id, (), "owner", "Cy")
    workspace.edit_notes(
        [
            NoteEdit(FOLDER_PREFIX, (), "owner", "Ada"),
            NoteEdit(FOLDER_PREFIX + "sales", (), "owner", "Bo"),
            own,
        ]
    )
    owners = {dataset.name: dataset.owner for dataset in workspace.catalog.datasets}
    assert owners == {"staff": "Ada", "orders": "Bo", "returns": "Cy"}


def test_a_folders_owner_follows_its_rename_but_not_a_dataset_that_leaves(workspace, lake):
    workspace.edit_notes(
        [
            NoteEdit(FOLDER_PREFIX + "sales", (), "owner", "Bo"),
            NoteEdit(FOLDER_PREFIX + "hr", (), "owner", "Cy"),
        ]
    )
    (lake / "sales").rename(lake / "trade")
    (lake / "hr/staff.csv").rename(lake / "staff.csv")
    found = follow(workspace.scan())
    assert {each.name: each.owner for each in found.datasets} == {
        "staff": None,
        "orders": "Bo",
        "returns": "Bo",
    }
    assert [(orphan.name, orphan.note.value) for orphan in found.orphans] == [("hr", "Cy")]


def test_one_description_goes_to_every_field_of_that_name(workspace):
    workspace.edit_notes(for_every_field_named(workspace.catalog, "ID", "The order"))
    assert [each.fields[0].description for each in workspace.catalog.datasets] == [
        None,
        "The order",
        "The order",
    ]


def test_a_dismissed_finding_stays_away_until_it_is_restored(workspace, write):
    write("sales/orders/orders_2025-01-04.csv", "id,city,total,tax\n4,Rome,1.5,1\n")
    follow(workspace.scan())
    orders = workspace.dataset_named("orders")
    (drift,) = orders.findings
    workspace.edit_notes([dismissal(orders.id, drift)])
    write("sales/orders/orders_2025-01-05.csv", "id,city,total,tax\n5,Rome,1.5,1\n")
    follow(workspace.scan())
    assert workspace.dataset_named("orders").findings == ()
    workspace.edit_notes([NoteEdit(orders.id, (), dismissal(orders.id, drift).key, None)])
    assert workspace.dataset_named("orders").findings[0].kind is FindingKind.SCHEMA_DRIFT


def test_the_steward_sets_a_type_and_the_data_has_not_changed(record, annotate, changes):
    record()
    annotate("staff", "--field", "STAFF_ID", "--type", "string")
    assert record()["staff"]["fields"][0]["type"] == FieldType.STRING
    assert changes() == set()
    annotate("staff", "--field", "staff_id", "--type", "found")
    assert record()["staff"]["fields"][0]["type"] == FieldType.INTEGER


def test_one_bad_edit_saves_none(workspace, reopen):
    staff = workspace.dataset_named("staff").id
    with pytest.raises(WrongCall, match="confirmed"):
        workspace.edit_notes([NoteEdit(staff, (), "owner", "Ada"), NoteEdit(staff, (), "status", "done")])
    assert reopen().catalog.notes == ()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("order", "--owner", "Ada"), 1, 'the nearest is "orders"'),
        (("orders", "--field", "cty", "--owner", "Ada"), 1, 'the nearest is "city"'),
        (("orders",), 2, "nothing to save"),
        (("orders", "--property", "retention"), 2, "NAME=TEXT"),
    ],
)
def test_annotate_names_what_is_wrong(record, run, catalog, arguments, status, cause):
    record()
    result, _, errors = run("annotate", catalog, *arguments)
    assert result == status
    assert cause in errors


def test_a_name_that_two_datasets_share_is_not_guessed(record, run, catalog, write):
    write("old/orders/a.csv", "x,y\n1,2\n")
    record("--strategy", "folders")
    status, _, errors = run("annotate", catalog, "orders", "--owner", "Ada")
    assert status == 1
    assert "names 2 datasets" in errors
    assert run("annotate", catalog, "old/orders", "--owner", "Ada")[0] == 0


def test_work_in_memory_is_saved_whole_by_save_as(lake, catalog, write, reopen):
    workspace = Workspace.open(str(lake))
    follow(workspace.scan())
    describe(workspace, "staff", "People")
    write("hr/desks.csv", "desk,floor\n1,2\n")
    follow(workspace.apply_settings(replace(workspace.settings, prefix="x_")))
    follow(workspace.scan())
    workspace.save_as(catalog)
    describe(workspace, "x_desks", "Places")
    assert reopen().catalog == workspace.catalog
    assert (len(workspace.catalog.notes), len(reopen().scans)) == (2, 2)


def test_a_note_on_a_dataset_that_is_not_yet_saved_follows_it(workspace, catalog, reopen):
    trial = Workspace.open(str(catalog), overrides={"pattern": [r"early=sales/orders/.*-01\.csv"]})
    describe(trial, "early", "The first day")
    follow(workspace.apply_settings(SPLIT))
    assert reopen().dataset_named("first day").description == "The first day"


def test_data_that_cannot_be_read_takes_notes_that_follow_it_and_are_exported(
    record, write, lake, annotate, ask, run, catalog, tmp_path
):
    write("lab/run.h5", b"\x89HDF\r\n\x1a\n" + bytes(99))
    write("lab/cut.parquet", b"PAR1" + bytes(range(40)))
    record()
    annotate("lab", "--owner", "Marie")
    annotate("lab/run.h5", "--description", "Spectra")
    assert run("annotate", catalog, "run.h5", "--tag", "x")[0] == 2
    (lake / "lab").rename(lake / "science")

    files = [(file["path"], file["description"], file["owner"]) for file in ask("scan")["unassigned"]]

    assert files == [("science/cut.parquet", None, "Marie"), ("science/run.h5", "Spectra", "Marie")]
    for name in ("page.html", "book.xlsx"):
        assert run("export", catalog, tmp_path / name)[0] == 0
    assert "Spectra <small>Owner: Marie" in (tmp_path / "page.html").read_text()
    rows = list(openpyxl.load_workbook(tmp_path / "book.xlsx")["Not in a dataset"].values)
    assert rows[2][3:] == ("Spectra", "Marie")


def test_the_notes_on_a_file_go_to_the_dataset_that_it_becomes(record, write, annotate):
    write("cut.json", '[{"id": 1, "a": tru')
    record()
    annotate("cut.json", "--description", "Sent again")
    write("cut.json", '[{"id": 1, "a": true}, {"id": 2, "a": true}]')
    assert record()["cut"]["description"] == "Sent again"


def test_a_column_that_only_the_rows_show_can_be_tagged(workspace):
    staff = workspace.dataset_named("staff").id
    workspace.edit_notes(
        [NoteEdit(staff, ("mail",), FOUND, "string"), NoteEdit(staff, ("mail",), "tags", "pii")]
    )
    last = workspace.dataset_named("staff").fields[-1]
    assert (last.name, last.tags, workspace.catalog.orphans) == ("mail", ("pii",), ())

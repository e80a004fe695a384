import json
import shutil

import pyarrow
import pyarrow.parquet
import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.detection.corrections.edits import marked_as_snapshots, renamed, split
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Classifier, FamilyRule, Rule, Settings
from catalog_gui.workspace.answers import answered

pytestmark = pytest.mark.usefixtures("without_workers")


@pytest.fixture
def series(write):
    def series(folder, header="id,phone", first=1, name="part"):
        for month in (1, 2, 3):
            write(f"{folder}/{name}_2025-0{month}.csv", f"{header}\n{month},{first}\n")

    return series


@pytest.fixture
def holder(ask):
    """Scans, and gives the dataset that holds a file."""
    return lambda path: next(each for each in ask("scan")["datasets"] if path in each["files"])


@pytest.fixture
def reply(ask, run, catalog):
    def reply(kind, word, about=""):
        (question,) = (q for q in ask("scan")["questions"] if q["kind"] == kind and about in q["message"])
        assert run("answer", catalog, question["id"], word)[0] == 0

    return reply


def notes(dataset):
    return dataset["description"], {
        field["name"]: field["tags"] for field in dataset["fields"] if field["tags"]
    }


def note(annotate, dataset, field="phone"):
    annotate(dataset, "--description", "Ours", "--status", "confirmed")
    annotate(dataset, "--field", field, "--tag", "pii", "--tag", "gold")


OURS = "Ours", {"phone": ["pii", "gold"]}
NOTHING = None, {}
MASKED = None, {"phone": ["pii"]}


def copy_and_delete(old, *new):
    for each in new:
        shutil.copytree(old, each, copy_function=shutil.copyfile)
    shutil.rmtree(old)


@pytest.mark.parametrize("moved", [True, False])
def test_a_stranger_at_the_same_path_gets_no_note(record, annotate, write, lake, holder, moved):
    write("report.csv", "invoice,phone\n1,10\n")
    record()
    note(annotate, "report")
    if moved:
        (lake / "report.csv").rename(lake / "invoices.csv")
    write("report.csv", "patient,diagnosis,age\nAnn,flu,3\n")
    stranger = holder("report.csv")
    assert (notes(stranger), stranger["status"]) == (NOTHING, "new")
    assert not moved or notes(holder("invoices.csv")) == OURS


def test_one_shared_column_is_a_question_and_only_masks_pass_until_the_answer(
    record, annotate, write, holder, reply
):
    write("report.csv", "invoice,phone,total\n1,10,3\n")
    record()
    note(annotate, "report")
    write("report.csv", "patient,diagnosis,phone,age\nAnn,flu,10,3\n")
    assert notes(holder("report.csv")) == MASKED
    reply("identity", "yes")
    assert (notes(holder("report.csv")), holder("report.csv")["status"]) == (OURS, "confirmed")


@pytest.mark.parametrize("by_copying", [False, True])
def test_notes_follow_a_swap_of_folders_that_differ_only_in_their_values(
    record, annotate, series, lake, holder, by_copying
):
    series("blue", first=1)
    series("green", first=22 if not by_copying else 2)
    record("--strategy", "folders")
    note(annotate, "blue")
    for old, new in (("blue", "x"), ("green", "blue"), ("x", "green")):
        copy_and_delete(lake / old, lake / new) if by_copying else (lake / old).rename(lake / new)
    assert [notes(holder(f"{folder}/part_2025-01.csv")) for folder in ("green", "blue")] == [OURS, NOTHING]


def test_two_equal_copies_are_a_question(record, annotate, series, lake, holder, reply, write):
    series("crm/people")
    record("--strategy", "folders")
    note(annotate, "people")
    copy_and_delete(lake / "crm", lake / "north", lake / "south")
    paths = [f"{side}/people/part_2025-01.csv" for side in ("north", "south")]
    assert [notes(holder(path)) for path in paths] == [MASKED, MASKED]
    reply("identity", "no", "north")
    reply("identity", "yes", "south")
    assert [notes(holder(path)) for path in paths] == [MASKED, OURS]


def test_a_copy_that_a_scan_saw_before_the_delete_gets_the_notes(record, annotate, series, lake, holder):
    series("crm")
    record("--strategy", "folders")
    note(annotate, "crm")
    shutil.copytree(lake / "crm", lake / "sales", copy_function=shutil.copyfile)
    assert notes(holder("sales/part_2025-01.csv")) == MASKED
    shutil.rmtree(lake / "crm")
    assert notes(holder("sales/part_2025-01.csv")) == OURS


def test_a_rotated_file_leaves_its_mask_on_its_successor(record, annotate, write, lake, holder):
    write("live/current.csv", "id,phone\n1,2\n")
    record("--strategy", "folders")
    note(annotate, "live")
    (lake / "live").rename(lake / "past")
    write("live/current.csv", "id,phone\n3,4\n5,6\n")
    assert [notes(holder(f"{folder}/current.csv")) for folder in ("past", "live")] == [OURS, MASKED]


@pytest.mark.parametrize(
    "option", [("--pattern", r"most=sales/orders/.*-0[12]\.csv"), ("--settings", "rule.toml")], ids=str
)
def test_the_id_goes_with_most_of_the_files(shop, record, annotate, option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rule.toml").write_text("[[dataset]]\nname = 'most'\nmatch = 'sales/orders/.*-0[12].csv'")
    old = record()["orders"]["id"]
    annotate("orders", "--description", "Sold")
    most = record(*option)["most"]
    assert (most["id"], most["description"]) == (old, "Sold")


def test_an_edit_that_is_undone_in_a_merge_leaves_no_trace_on_the_parts(workspace):
    returns = workspace.dataset_named("returns").id
    workspace.edit_notes([NoteEdit(returns, (), "description", "Sent back")])
    follow(workspace.apply_settings(Settings(rules=(Rule("sales", ("sales/.*",)),))))
    merged = workspace.dataset_named("sales").id
    workspace.edit_notes(workspace.edit_notes([NoteEdit(merged, (), "description", "Oops")]))
    workspace.edit_notes([NoteEdit(merged, ("reason",), "tags", "pii")])
    found = follow(workspace.apply_settings(Settings()))
    assert [each.description for each in found.datasets] == [None, None, "Sent back"]
    assert (found.datasets[2].fields[1].tags, found.orphans) == (("pii",), ())


@pytest.mark.parametrize("in_a_series", [False, True])
@pytest.mark.parametrize(("word", "tags"), [("yes", ["pii", "gold"]), ("no", [])])
def test_a_column_that_seems_renamed_keeps_its_mask_and_is_asked_about(
    record, annotate, write, holder, reply, word, tags, in_a_series
):
    write("people_2025-01.csv", "id,town,age,phone\n1,Bern,3,555\n")
    record("--strategy", "folders")
    note(annotate, record().popitem()[1]["id"])
    path = f"people_2025-0{1 + in_a_series}.csv"
    write(path, "id,town,age,mobile\n2,Chur,4,556\n")
    assert notes(holder(path))[1]["mobile"] == ["pii"]
    reply("renamed-column", word)
    assert holder(path)["fields"][-1]["tags"] == tags


def test_notes_follow_a_tables_field_ids_when_two_columns_swap_names(record, annotate, lake, tmp_path, ask):
    from pyiceberg.catalog.sql import SqlCatalog

    service = SqlCatalog("local", uri=f"sqlite:///{tmp_path}/iceberg.db", warehouse=lake.as_uri())
    service.create_namespace("n")
    rows = pyarrow.table({"phone": [1], "desk": [2]})
    table = service.create_table("n.staff", rows.schema)
    table.append(rows)
    record()
    note(annotate, "staff")
    for old, new in (("phone", "x"), ("desk", "phone"), ("x", "desk")):
        with table.update_schema() as change:
            change.rename_column(old, new)
    assert notes(record()["staff"]) == ("Ours", {"desk": ["pii", "gold"]})
    annotate("staff", "--field", "phone", "--tag", "new")
    assert (notes(record()["staff"])[1]["phone"], ask("scan")["questions"]) == (["new"], [])


def test_a_table_that_is_made_again_in_another_order_keeps_its_masks_by_name(
    record, annotate, lake, tmp_path
):
    from pyiceberg.catalog.sql import SqlCatalog

    for number, rows in enumerate(
        (pyarrow.table({"phone": [1], "desk": [2]}), pyarrow.table({"desk": [3], "phone": [4]}))
    ):
        shutil.rmtree(lake / "n", ignore_errors=True)
        service = SqlCatalog("local", uri=f"sqlite:///{tmp_path}/{number}.db", warehouse=lake.as_uri())
        service.create_namespace("n")
        service.create_table("n.staff", rows.schema).append(rows)
        staff = record()["staff"]
        if not number:
            note(annotate, "staff")
    assert notes(staff) == OURS


def split_rename_and_mark(workspace):
    for correct, name, *details in (
        (split, "orders", ["sales/orders/orders_2025-01-02.csv"], "odd day"),
        (renamed, "returns", "sent back"),
        (marked_as_snapshots, "sent back", True),
    ):
        found = workspace.catalog
        settings = correct(found.settings, workspace.dataset_named(name), *details, catalog=found)
        follow(workspace.apply_settings(settings))


def test_what_the_window_wrote_follows_a_moved_folder(workspace, write, lake):
    write("sales/stock/levels.dat", "1^north\n2^south\n")
    stock = Classifier(
        "stock", "csv", "/sales/stock/*.dat", delimiter="^", header=False, columns=("id", "bay")
    )
    follow(workspace.apply_settings(replace(workspace.settings, classifiers=(stock,))))
    split_rename_and_mark(workspace)

    def described(found):
        return {d.id: (d.name, len(d.files), d.snapshots, d.fields[-1].name) for d in found.datasets}

    before = described(workspace.catalog)
    (lake / "sales").rename(lake / "trade (2025)")

    assert described(follow(workspace.scan())) == before
    assert (workspace.catalog.findings, [each for each in workspace.catalog.changes if each.breaking]) == (
        (),
        [],
    )


@pytest.mark.parametrize("yes", [True, False])
def test_a_rule_on_like_files_follows_a_moved_folder(workspace, write, lake, yes):
    for county in ("kent", "essex", "devon"):
        write(f"Polls 2024/results_{county}.csv", f"ward,votes\n{county},7\n")
    rule = FamilyRule(("polls/results_{}",), "one" if yes else "each")
    follow(workspace.scan())
    before = follow(workspace.apply_settings(Settings(families=(rule,))))
    assert len(before.datasets) == (4 if yes else 6)
    (lake / "Polls 2024").rename(lake / "Elections")
    after = follow(workspace.scan())
    assert {each.id for each in after.datasets} == {each.id for each in before.datasets}
    assert "elections/results_{}" in after.settings.families[0].match


@pytest.mark.parametrize("yes", [True, False])
def test_an_answer_follows_a_moved_folder(workspace, write, lake, yes):
    write(
        "clinic/visits.csv", "Ann Meier,HIV positive,unknown\nBob Keller,diabetes,41\nCem Yilmaz,asthma,52\n"
    )
    found = follow(workspace.scan())
    (question,) = found.questions_on(workspace.dataset_named("visits"))
    follow(workspace.apply_settings(answered(found, question, yes)))
    fields = workspace.dataset_named("visits").fields
    (lake / "clinic").rename(lake / "surgery")
    assert (follow(workspace.scan()).questions, workspace.dataset_named("visits").fields) == ((), fields)


@pytest.mark.parametrize("path", ["people/staff.csv", "roster.csv"])
def test_a_file_that_was_moved_and_rewritten_keeps_its_mask_and_is_asked_about(
    record, annotate, write, lake, holder, reply, path
):
    write("hr/staff.csv", "id,phone\n1,555\n")
    record()
    note(annotate, "staff")
    (lake / "hr/staff.csv").unlink()
    write(path, "id,phone\n1,555\n2,556\n")
    write("parts.csv", "id,weight\n1,3\n")
    assert (notes(holder(path)), notes(holder("parts.csv"))) == (MASKED, NOTHING)
    reply("identity", "yes")
    assert notes(holder(path)) == OURS


@pytest.mark.parametrize(
    ("rows", "description"),
    [("Ann,flu,33\nBob,cold,44\nCy,gout,51\n", None), ("3,1.5,2025-01-03\n4,2.5,2025-01-04\n", "Ours")],
)
def test_files_without_a_header_are_told_apart_by_their_types(
    record, annotate, write, holder, rows, description
):
    write("report.csv", "1,10.5,2025-01-01\n2,11.5,2025-01-02\n")
    record()
    annotate("report", "--description", "Ours")
    write("report.csv", rows)
    assert holder("report.csv")["description"] == description


def test_notes_reach_a_column_that_was_renamed_twice_before_any_answer(
    record, annotate, write, holder, reply
):
    write("people.csv", "id,town,phone\n1,Bern,555\n")
    record()
    note(annotate, "people")
    for name in ("cell", "mobile"):
        write("people.csv", f"id,town,{name}\n1,Bern,555\n")
        record()
    reply("renamed-column", "yes", "“mobile” the column that was “cell”")
    reply("renamed-column", "yes", "“mobile” the column that was “phone”")
    assert notes(holder("people.csv")) == ("Ours", {"mobile": ["pii", "gold"]})


def test_a_rule_that_escapes_more_than_it_must_follows_a_moved_folder(workspace, series, lake):
    series("raw data/feed")
    follow(workspace.scan())
    follow(workspace.apply_settings(Settings(rules=(Rule("calls", (r"raw\ data/feed/.*",)),))))
    (lake / "raw data").rename(lake / "landed")
    follow(workspace.scan())
    assert workspace.dataset_named("calls").folder == "landed/feed"


def test_a_copy_of_a_merge_that_a_scan_saw_before_the_delete_gets_the_notes(
    record, annotate, series, lake, holder
):
    series("old/calls", name="calls")
    series("old/leads", "town,phone,age", name="leads")
    (rules := lake.with_name("rules.toml")).write_text('[[dataset]]\nname = "both"\nmatch = ["old/.*"]\n')
    record("--settings", rules)
    note(annotate, "both")
    shutil.copytree(lake / "old", lake / "new", copy_function=shutil.copyfile)
    record()
    shutil.rmtree(lake / "old")
    assert [notes(holder(f"new/{name}/{name}_2025-01.csv")) for name in ("calls", "leads")] == [OURS, OURS]


def test_a_copy_that_grew_before_the_delete_keeps_the_mask_and_is_asked_about(
    record, annotate, series, write, lake, holder, reply
):
    series("old")
    record()
    note(annotate, "old")
    shutil.copytree(lake / "old", lake / "new", copy_function=shutil.copyfile)
    write("new/part_2025-04.csv", "id,phone\n4,1\n")
    record()
    shutil.rmtree(lake / "old")
    assert notes(holder("new/part_2025-04.csv")) == MASKED
    reply("identity", "yes")
    assert notes(holder("new/part_2025-04.csv")) == OURS


@pytest.mark.parametrize("course", ["at once", "scanned between", "rewritten"])
def test_a_column_that_is_dropped_and_added_again_keeps_only_its_mask(
    record, annotate, lake, tmp_path, course
):
    from pyiceberg.catalog.sql import SqlCatalog
    from pyiceberg.types import LongType

    service = SqlCatalog("local", uri=f"sqlite:///{tmp_path}/iceberg.db", warehouse=lake.as_uri())
    service.create_namespace("n")
    rows = pyarrow.table({"desk": [2], "phone": [1]})
    table = service.create_table("n.staff", rows.schema)
    table.append(rows)
    record()
    note(annotate, "staff")
    annotate("staff", "--field", "phone", "--description", "At home")
    with table.update_schema() as change:
        change.delete_column("phone")
    if course == "scanned between":
        record()
    with table.update_schema() as change:
        change.add_column("phone", LongType())
    if course == "rewritten":
        table.overwrite(pyarrow.table({"desk": [3, 4], "phone": [5, 6]}))

    phone = record()["staff"]["fields"][1]

    assert (phone["description"], phone["tags"]) == (None, ["pii"])
    annotate("staff", "--field", "phone", "--description", "At work")
    assert record()["staff"]["fields"][1]["description"] == "At work"


def test_a_dropped_column_that_is_restored_gets_its_description_back(record, annotate, write, lake):
    def commit(version, **ids):
        fields = [
            {
                "name": name,
                "type": "long",
                "nullable": True,
                "metadata": {"delta.columnMapping.id": id, "delta.columnMapping.physicalName": f"col-{id}"},
            }
            for name, id in ids.items()
        ]
        table = {
            "id": "x",
            "format": {"provider": "parquet"},
            "partitionColumns": [],
            "configuration": {"delta.columnMapping.mode": "name"},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
        }
        file = {"path": "p.parquet", "partitionValues": {}, "size": (lake / "t/p.parquet").stat().st_size}
        actions = {"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}, "metaData": table, "add": file}
        write(
            f"t/_delta_log/{version:020}.json", "".join(f"{json.dumps({k: v})}\n" for k, v in actions.items())
        )
        phone = record()["t"]["fields"][1]
        return phone["description"], phone["tags"]

    (lake / "t").mkdir()
    pyarrow.parquet.write_table(pyarrow.table({"col-1": [1], "col-2": [2]}), lake / "t/p.parquet")
    commit(0, desk=1, phone=2)
    annotate("t", "--field", "phone", "--description", "At home", "--tag", "pii")
    assert commit(1, desk=1, phone=3) == (None, ["pii"])
    assert commit(2, desk=1, phone=2) == ("At home", ["pii"])


@pytest.mark.parametrize("copy", [shutil.copyfile, shutil.copy2])
@pytest.mark.parametrize("is_half_copied", [False, True])
def test_a_rename_with_a_scan_in_its_midst_is_a_move(workspace, write, lake, copy, is_half_copied):
    write(
        "sales/visits.csv", "Ann Meier,HIV positive,unknown\nBob Keller,diabetes,41\nCem Yilmaz,asthma,52\n"
    )
    found = follow(workspace.scan())
    (question,) = found.questions_on(workspace.dataset_named("visits"))
    follow(workspace.apply_settings(answered(found, question, False)))
    split_rename_and_mark(workspace)
    workspace.edit_notes([NoteEdit(workspace.dataset_named("orders").id, (), "description", "Sold")])

    def described(found):
        return {d.id: (d.name, len(d.files), d.snapshots, d.description) for d in found.datasets}

    before = described(workspace.catalog)
    late = shutil.ignore_patterns("*-02.csv") if is_half_copied else None
    shutil.copytree(lake / "sales", lake / "trade", copy_function=copy, ignore=late)
    follow(workspace.scan())
    shutil.copytree(lake / "sales", lake / "trade", copy_function=copy, dirs_exist_ok=True)
    shutil.rmtree(lake / "sales")

    found = follow(workspace.scan())

    assert described(found) == before
    assert (found.questions, found.orphans, [each for each in found.changes if each.breaking]) == ((), (), [])
    assert described(follow(workspace.scan())) == before


@pytest.mark.parametrize(
    ("deleted", "noted", "survivor"),
    [("crm", None, "crm"), ("crm", "sales", "sales"), ("sales", None, "crm")],
)
def test_only_a_copy_without_notes_takes_the_id_of_its_deleted_original(
    record, annotate, series, lake, changes, deleted, noted, survivor
):
    series("crm")
    record("--strategy", "folders")
    shutil.copytree(lake / "crm", lake / "sales")
    ids = {name: dataset["id"] for name, dataset in record().items()}
    if noted:
        note(annotate, noted)
    shutil.rmtree(lake / deleted)
    assert [dataset["id"] for dataset in record().values()] == [ids[survivor]]
    assert any(breaking for *_, breaking in changes()) == (deleted != survivor)

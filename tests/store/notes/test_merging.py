import errno
import os
import shutil
import sys
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Rule
from catalog_gui.workspace.answers import answered
from catalog_gui.workspace.workspace import NotSaved, Workspace
from tests.exports.lakes import drain

pytestmark = pytest.mark.usefixtures("shop", "without_workers")
SALES = Rule("sales", ("sales/.*",))


@pytest.fixture
def as_colleague(monkeypatch, tmp_path):
    @contextmanager
    def as_colleague():
        with monkeypatch.context() as patch:
            patch.setenv("CATALOG_GUI_HOME", str(tmp_path / "their home"))
            patch.setenv("LOGNAME", "bo")
            yield

    return as_colleague


@pytest.fixture
def theirs(record, catalog, annotate):
    """A copy, taken when `staff` had a description and two tags."""
    record()
    annotate("staff", "--description", "People", "--tag", "old", "--tag", "hr")
    return shutil.copy(catalog, catalog.with_name("theirs.catalog"))


@pytest.fixture
def they(run, as_colleague, theirs):
    def they(command, *arguments):
        with as_colleague():
            status, output, errors = run(command, theirs, *arguments)
        assert status == 0, errors
        return output

    return they


def with_rules(workspace, *rules):
    follow(workspace.apply_settings(replace(workspace.settings, rules=rules)))


def test_a_merge_is_a_union_that_can_be_repeated_and_undone(they, theirs, annotate, run, catalog, reopen):
    annotate("staff", "--tag", "mine")
    they("annotate", "staff", "--description", "Our people", "--clear-tags", "--tag", "hr", "--tag", "new")
    with_rules(Workspace.open(str(theirs)), SALES)
    they("annotate", "sales", "--owner", "Bo")
    before, untouched = reopen().catalog, theirs.read_bytes()

    assert run("merge", catalog, theirs)[:2] == (0, "Took 4 edits of notes and 1 rule from theirs.catalog.\n")

    merged = reopen().catalog
    staff, sales = merged.datasets
    assert (staff.description, staff.tags, sales.owner) == ("Our people", ("hr", "mine", "new"), "Bo")
    assert ({note.author for note in merged.notes}, merged.conflicts) == ({"bo"}, ())
    assert run("merge", catalog, theirs)[1] == "theirs.catalog holds nothing new.\n"
    assert (reopen().catalog, theirs.read_bytes()) == (merged, untouched)
    assert run("merge", catalog, "--undo")[0] == 0
    assert reopen().catalog == before
    assert run("merge", catalog, "--undo")[0] == 1
    run("merge", catalog, theirs)
    assert reopen().catalog.datasets == merged.datasets


def test_neither_of_two_texts_is_lost_and_the_choice_reaches_the_colleague(
    they, theirs, annotate, run, catalog, reopen
):
    annotate("staff", "--description", "Mine")
    they("annotate", "staff", "--description", "Theirs")

    status, output, _ = run("merge", catalog, theirs)

    staff = reopen().dataset_named("staff")
    assert (status, staff.description, "“Mine”" in output, "bo wrote “Theirs”" in output) == (
        0,
        "Mine",
        True,
        True,
    )
    assert [finding.kind for finding in staff.findings] == ["conflicting-notes"]
    annotate("staff", "--description", "Mine")
    they("merge", catalog)
    for found in (reopen().catalog, Workspace.open(str(theirs)).catalog):
        assert (found.datasets[0].description, found.conflicts) == ("Mine", ())


@pytest.mark.parametrize("mine", [None, "people"])
def test_their_name_is_taken_or_else_told(write, record, run, catalog, tmp_path, mine):
    write("staff.csv", "id,town\n1,Bern\n2,Oslo\n")
    record()
    theirs = shutil.copy(catalog, tmp_path / "theirs.catalog")
    for file, name in ((catalog, mine), (theirs, "crew")):
        if name:
            (rule := tmp_path / "rule.toml").write_text(
                f"[[dataset]]\nname = '{name}'\nmatch = ['staff.*']\n"
            )
            run("scan", file, "--settings", rule)

    output = run("merge", catalog, theirs)[1]

    assert ("Their name for “people” is “crew”, and yours stays." in output) == bool(mine)
    assert {"people", "crew"} & set(record()) == {mine or "crew"}
    if mine:
        assert "Their name for “crew” is “people”, and it replaces yours." in run("merge", theirs, catalog)[1]
        (finding,) = Workspace.open(str(theirs)).catalog.findings
        assert "“crew” is overruled: a later rule calls the same files “people”" in finding.message


@pytest.mark.parametrize("mine", [None, "no"])
def test_their_answer_is_taken_unless_i_gave_another(write, record, ask, run, catalog, tmp_path, mine):
    write("visits.csv", "Ann Meier,HIV positive,unknown\nBob Keller,diabetes,41\nCem Yilmaz,asthma,52\n")
    record()
    theirs = shutil.copy(catalog, tmp_path / "theirs.catalog")
    (question,) = ask("scan")["questions"]
    run("answer", theirs, question["id"], "yes")
    if mine:
        run("answer", catalog, question["id"], mine)

    output = run("merge", catalog, theirs)[1]

    assert ("your answer stays" in output, ask("scan")["questions"]) == (bool(mine), [])
    assert record()["visits"]["row_count"] == (3 if mine else 2)


def test_a_rule_that_i_removed_does_not_come_back_from_their_copy(workspace, catalog, tmp_path):
    with_rules(workspace, SALES)
    follow(workspace.scan())
    copy = shutil.copy(catalog, tmp_path / "theirs.catalog")
    with_rules(workspace)
    workspace.merge(copy)
    assert workspace.settings.rules == ()


@pytest.mark.parametrize("their_root", ["", "sales", ".."])
def test_a_catalog_of_their_own_is_merged_whatever_its_path(
    record, lake, tmp_path, run, catalog, as_colleague, their_root
):
    record()
    mount = shutil.copytree(lake, tmp_path / "share" / "data", copy_function=shutil.copyfile)
    with as_colleague():
        own = Workspace.open(os.path.normpath(mount / their_root), catalog_file=tmp_path / "own.catalog")
        follow(own.scan())
        folder = own.dataset_named("returns").folder
        with_rules(own, Rule("sent back", (f"{folder}/.*",)))
        orders = own.dataset_named("orders").id
        own.edit_notes(
            [NoteEdit(orders, ("city",), "tags", "pii"), NoteEdit(f"folder:{folder}", (), "owner", "Bo")]
        )

    assert run("merge", catalog, tmp_path / "own.catalog")[0] == 0

    found = record()
    assert (found["orders"]["fields"][1]["tags"], found["sent back"]["owner"]) == (["pii"], "Bo")


def test_a_mask_on_a_dataset_that_i_group_otherwise_reaches_all_its_files(record, they, theirs, run, catalog):
    they("scan", "--strategy", "similarity", "--pattern", "all=.*")
    they("annotate", "all", "--field", "id", "--tag", "pii")
    they("scan", "--pattern", "none=nothing")
    run("merge", catalog, theirs)
    found = record()
    assert [found[name]["fields"][0]["tags"] for name in ("orders", "returns", "staff")] == [
        ["pii"],
        ["pii"],
        [],
    ]


def test_a_catalog_of_other_data_is_refused(record, run, catalog, tmp_path, reopen):
    record()
    (tmp_path / "moon").mkdir()
    (tmp_path / "moon/craters.csv").write_text("crater,width\nTycho,85\n")
    run("scan", tmp_path / "moon", "--catalog", tmp_path / "moon.catalog")
    status, _, errors = run("merge", catalog, tmp_path / "moon.catalog")
    assert (status, "none of this catalog's files" in errors) == (1, True)
    assert [run("merge", catalog, *other)[0] for other in ([catalog], ["no.catalog"], [])] == [2, 1, 2]


def test_a_dictionary_from_their_copy_brings_their_notes_under_their_name(
    they, run, catalog, reopen, tmp_path
):
    for text in ("Draft", "Our people"):
        they("annotate", "staff", "--description", text, "--property", "keep=7 years")
    they("annotate", "orders", "--field", "city", "--tag", "pii")
    they("export", tmp_path / "theirs.xlsx")

    assert run("import-notes", catalog, tmp_path / "theirs.xlsx")[1] == "Imported 3 notes.\n"

    found = reopen().catalog
    assert {(note.key, note.value) for note in found.notes if note.author == "bo"} == {
        ("description", "Our people"),
        ("property:keep", "7 years"),
        ("tags", ("pii",)),
    }
    assert found.conflicts == ()
    run("annotate", catalog, "staff", "--description", "")
    assert run("import-notes", catalog, tmp_path / "theirs.xlsx")[1] == "No new notes.\n"


def test_my_edits_come_back_after_a_sync_and_can_be_declined(they, theirs, annotate, run, catalog, reopen):
    with_rules(reopen(), SALES)
    annotate("sales", "--description", "Mine")
    they("annotate", "staff", "--owner", "Bo")
    os.replace(theirs, catalog)

    errors = run("history", catalog)[2]

    assert "brought back 1 edit of notes and 1 rule" in errors
    assert [(each.description, each.owner) for each in reopen().catalog.datasets] == [
        ("People", "Bo"),
        ("Mine", None),
    ]
    assert run("merge", catalog, "--undo")[0] == 0
    assert [each.description for each in reopen().catalog.datasets] == ["People", None, None]


def test_an_open_catalog_notices_that_it_was_replaced(they, theirs, reopen, catalog):
    workspace = reopen()
    workspace.edit_notes([NoteEdit(workspace.dataset_named("orders").id, (), "owner", "Ada")])
    they("annotate", "returns", "--owner", "Bo")
    os.replace(theirs, catalog)
    assert workspace.refresh()
    assert [each.owner for each in workspace.catalog.datasets] == [None, "Ada", "Bo"]
    assert [bool(notice.restored) for notice in workspace.take_notices()] == [True]


def test_a_new_catalog_in_the_place_of_a_deleted_one_starts_without_notes(theirs, catalog, record):
    catalog.unlink()
    assert record()["staff"]["description"] is None


def test_a_conflicted_copy_is_pointed_out_until_it_is_merged(they, theirs, run, catalog):
    shutil.copy(catalog, catalog.with_name("lake (backup).catalog"))
    they("annotate", "orders", "--owner", "Bo")
    copy = theirs.rename(catalog.with_name("lake (Bo's conflicted copy 2025-01-02).catalog"))
    (line,) = run("history", catalog)[2].splitlines()
    assert line.startswith(copy.name)
    assert (run("merge", catalog, copy)[2], run("history", catalog)[2]) == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Its shares lock files")
def test_a_share_without_locks_is_named_at_once_and_can_be_read(theirs, run, catalog, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.lockf", refuse)
    status, output, errors = run("search", catalog, "people")
    assert (status, "staff" in output, "no file locks" in errors) == (0, True, True)
    assert run("annotate", catalog, "staff", "--owner", "Ada")[0] == 1


@pytest.mark.parametrize("closed", [False, True])
def test_a_note_that_cannot_be_saved_stays_until_it_is(workspace, catalog, reopen, closed):
    away = catalog.rename(catalog.with_name("away"))
    with pytest.raises(NotSaved):
        workspace.edit_notes([NoteEdit(workspace.dataset_named("staff").id, (), "owner", "Ada")], insist=True)
    assert workspace.dataset_named("staff").owner == "Ada"
    away.rename(catalog)
    if not closed:
        workspace.refresh()
    again = reopen()
    assert (again.dataset_named("staff").owner, len(again.take_notices())) == ("Ada", closed)


def test_of_two_answers_given_at_once_the_later_holds_in_the_record_and_in_the_reading(write, scan, tmp_path):
    write("audit.csv", "ref,checked\n1,05/06/2023\n2,07/08/2023\n")
    scan("--catalog", file := tmp_path / "shared.catalog")
    first, second = (Workspace.open_catalog(file) for _ in range(2))

    for workspace, yes in ((first, True), (second, False)):
        drain(workspace.apply_settings(answered(workspace.catalog, workspace.catalog.questions[0], yes)))

    settings = Workspace.open_catalog(file).settings
    assert [each.yes for each in settings.answers] == [False]
    assert [each.day_first for each in settings.classifiers] == [False]

"""A catalog of several roots, through the command line."""

import json
import os
import re
import shutil
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial

import openpyxl
import pytest

from catalog_gui.cli.output import follow
from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Frequency, Schedule
from catalog_gui.model.notes import NoteEdit, folder_subject
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.scan import read_root
from catalog_gui.workspace.schedule import due_run
from catalog_gui.workspace.user_data import recent_catalogs
from catalog_gui.workspace.workspace import Workspace


def put(folder, path, content):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(content)


@pytest.fixture
def depot(tmp_path):
    """It has one of the lake's paths, with other rows."""
    put(tmp_path, "depot/sales/orders.csv", "id,city\n7,Bonn\n8,Graz\n9,Lund\n")
    put(tmp_path, "depot/stock/pallets.csv", "pallet,weight\n1,40\n")
    return tmp_path / "depot"


@pytest.fixture
def catalog(tmp_path, write, scan):
    write("sales/orders.csv", "id,city\n1,Oslo\n2,Rome\n")
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    scan("--catalog", tmp_path / "c.catalog")
    return tmp_path / "c.catalog"


@pytest.fixture
def ok(run):
    def ok(*arguments):
        status, output, errors = run(*arguments)
        assert status == 0, errors
        return json.loads(output) if "--json" in arguments else output

    return ok


@pytest.fixture
def rescan(ok, catalog):
    """The datasets by `ROOT/NAME`."""

    def rescan(*options, source=catalog):
        return {
            f"{each['root']}/{each['name']}": each
            for each in ok("scan", source, "--json", *options)["datasets"]
        }

    return rescan


@pytest.fixture
def both(ok, catalog, depot, rescan):
    ok("add-root", catalog, depot)
    return rescan()


@pytest.fixture
def changes(ok, catalog):
    def changes(*options):
        found = ok("diff", catalog, "--json", *options)["changes"]
        return {(each["root"], each["dataset"], each["kind"], each["breaking"]) for each in found}

    return changes


def test_a_dataset_of_a_root_that_is_not_scanned_yet_is_answered_with_that(ok, run, catalog, depot):
    ok("add-root", catalog, depot)

    assert "scan depot first" in run("annotate", catalog, "depot/orders", "--owner", "Ann")[2]


def test_adding_a_root_changes_nothing_of_the_others(ok, catalog, depot, rescan, changes):
    ok("annotate", catalog, "orders", "--description", "Web orders")
    before = rescan("--pattern", r"people=.*/staff\.csv")

    ok("add-root", catalog, depot)
    after = rescan()

    assert {name: after[name] for name in before} == before
    assert after.keys() - before.keys() == {"depot/orders", "depot/pallets"}
    assert len({each["id"] for each in after.values()}) == 4
    assert (after["depot/orders"]["description"], after["depot/orders"]["row_count"]) == (None, 3)
    assert changes() == {
        ("depot", "depot/orders", "dataset-added", False),
        ("depot", "pallets", "dataset-added", False),
    }


def test_namesakes_are_told_apart_by_their_roots(both, ok, run, catalog, rescan, tmp_path):
    status, _, errors = run("annotate", catalog, "orders", "--owner", "Ada")
    assert (status, "say lake/orders or depot/orders" in errors) == (1, True)

    ok("annotate", catalog, "depot/orders", "--owner", "Ada")
    ok("annotate", catalog, "pallets", "--owner", "Bo")
    ok("extract", catalog, "depot/orders", tmp_path / "out.csv")

    owners = {name: each["owner"] for name, each in rescan().items() if each["owner"]}
    assert owners == {"depot/orders": "Ada", "depot/pallets": "Bo"}
    assert "Bonn" in (tmp_path / "out.csv").read_text()
    hits = ok("search", catalog, "city", "--json")["hits"]
    assert {hit["dataset"] for hit in hits} == {"lake/orders", "depot/orders"}
    sql = 'SELECT city FROM "lake/orders" UNION ALL SELECT city FROM "depot/orders" ORDER BY 1'
    assert ok("query", catalog, sql, "--json")["rows"] == [["Bonn"], ["Graz"], ["Lund"], ["Oslo"], ["Rome"]]


def test_each_root_has_settings_of_its_own(ok, run, catalog, depot, rescan, lake, tmp_path):
    put(tmp_path, "depot.toml", 'prefix = "d_"')
    ok("add-root", catalog, depot, "--exclude", "sales/", "--settings", tmp_path / "depot.toml")
    assert list(rescan()) == ["lake/staff", "lake/orders", "depot/d_pallets"]

    status, _, errors = run("scan", catalog, "--exclude", "hr/")
    assert (status, "--root" in errors) == (2, True)

    assert list(rescan("--root", "lake", "--exclude", "hr/")) == ["lake/orders", "depot/d_pallets"]
    rescan("--catalog", catalog, "--prefix", "x_", source=depot)
    assert list(rescan("--jobs", "1")) == ["lake/orders", "depot/x_pallets"]


def test_a_root_is_rescanned_alone_and_the_history_misses_nothing(
    both, ok, catalog, lake, depot, rescan, changes
):
    (lake / "hr/staff.csv").unlink()
    put(depot, "stock/crates.csv", "crate,colour,height\n1,red,3\n")

    assert "lake/staff" in rescan("--root", "depot")
    assert changes() == {("depot", "crates", "dataset-added", False)}
    put(depot, "stock/pallets.csv", "pallet\n1\n2\n")
    rescan()

    assert {change for change in changes() if change[-1]} == {
        ("lake", "lake/staff", "dataset-removed", True),
        ("depot", "pallets", "field-removed", True),
    }
    scans = ok("history", catalog, "--json")["scans"]
    assert [(each["root"], each["datasets"]) for each in scans] == [
        (None, 2),
        (None, 4),
        ("depot", 3),
        (None, 4),
    ]
    assert len(changes("--from", "2")) == 4


def test_a_scan_of_one_root_does_not_stand_in_for_the_scheduled_one(both, catalog):
    workspace = Workspace.open(str(catalog))
    follow(workspace.scan(root="depot"))
    schedule = Schedule(frequency=Frequency.DAILY, since="2020-01-01T00:00:00Z", hour=0)
    *_, of_all, alone = workspace.scans
    now = datetime.fromisoformat(alone.started).astimezone().replace(tzinfo=None) + timedelta(microseconds=1)

    assert due_run(schedule, [alone], now) is not None
    assert due_run(schedule, [of_all, alone], now) is None


@pytest.mark.parametrize("leaves_its_folder", [False, True])
@pytest.mark.parametrize("away", ["lake", "depot"])
def test_a_root_that_is_away_stays_as_last_seen(
    both, run, ok, catalog, tmp_path, changes, away, leaves_its_folder
):
    there = "depot" if away == "lake" else "lake"
    (tmp_path / away).rename(tmp_path / "unplugged")
    if leaves_its_folder:
        (tmp_path / away).mkdir()
    put(tmp_path / there, "news.csv", "headline,day,words\na,2,3\n")

    status, output, errors = run("scan", catalog, "--json")

    found = json.loads(output)
    assert (status, f"The root {away} is away" in errors) == (0, True)
    assert [each for each in found["datasets"] if each["root"] == away] == [
        each for each in both.values() if each["root"] == away
    ]
    assert [(each["kind"], each["root"]) for each in found["findings"]] == [("root-away", away)]
    assert changes() == {(there, "news", "dataset-added", False)}
    assert run("scan", catalog, "--root", away)[0] == 1
    status, _, errors = run("query", catalog, f'FROM "{away}/orders"')
    assert (status, f"nothing is at {tmp_path / away}; connect its drive" in errors) == (1, True)
    studied = {each["root"] for each in ok("study", catalog, "--json")["datasets"] if each["studied"]}
    assert studied == {there}

    (tmp_path / "unplugged").replace(tmp_path / away)
    assert ok("scan", catalog, "--json")["findings"] == []
    assert changes() == set()


def test_a_root_that_goes_while_it_is_read_fails_the_scan_after_the_others(
    both, run, ok, catalog, depot, monkeypatch
):
    def read(source, *arguments, **options):
        if source.name == "lake":
            yield Progress("Reading", 1, 2)
            raise UserError("The network is down.")
        return (yield from read_root(source, *arguments, **options))

    monkeypatch.setattr("catalog_gui.workspace.scan.read_root", read)
    put(depot, "news.csv", "headline,day,words\na,2,3\n")

    assert run("scan", catalog) == (1, "", "The network is down.\n")
    roots = ok("roots", catalog, "--json")["roots"]
    assert [(each["datasets"], each["away"]) for each in roots] == [(2, "The network is down."), (3, None)]


def test_a_scan_that_is_cancelled_between_roots_loses_no_change(both, catalog, lake, depot, rescan, changes):
    (lake / "hr/staff.csv").unlink()
    (depot / "stock/pallets.csv").unlink()
    with closing(Workspace.open(str(catalog)).scan()) as steps:
        next(step for step in steps if step.provisional)
    assert changes() == {("lake", "lake/staff", "dataset-removed", True)}

    rescan()
    assert changes() == {("depot", "depot/pallets", "dataset-removed", True)}


def test_a_root_that_another_program_adds_during_a_scan_stays(catalog, ok, lake, depot, rescan):
    put(lake, "news.csv", "headline,day,words\na,2,3\n")
    steps = Workspace.open(str(catalog)).scan()
    next(step for step in steps if step.stage == "Saving")
    ok("add-root", catalog, depot)
    rescan("--root", "depot")

    found = follow(steps)

    assert [len(found.within(root.key).datasets) for root in found.roots] == [3, 2]


def test_a_scan_fails_when_every_root_is_away(both, run, catalog, lake, depot):
    shutil.rmtree(lake)
    shutil.rmtree(depot)

    assert run("scan", catalog)[0] == 1


def test_a_moved_drive_keeps_its_name_and_its_notes(both, ok, run, catalog, depot, rescan, changes):
    ok("annotate", catalog, "depot/orders", "--owner", "Ada")
    before, moved = rescan(), depot.rename(depot.with_name("E"))

    status, _, errors = run("scan", moved, "--catalog", catalog)
    assert (status, "add-root" in errors, "--root" in errors) == (2, True, True)

    assert rescan("--catalog", catalog, "--root", "depot", source=moved) == before == rescan()
    assert ok("roots", catalog, "--json")["roots"][1]["address"] == str(moved)


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("name", ["lake", "depot"])
def test_a_removed_root_leaves_its_notes_as_orphans_and_gets_them_back(
    both, ok, catalog, tmp_path, rescan, changes, name, moves
):
    workspace = Workspace.open(str(catalog))
    orders = workspace.dataset_named(f"{name}/orders")
    workspace.edit_notes(
        [
            NoteEdit(orders.id, ("city",), "tags", "pii"),
            NoteEdit(folder_subject(orders.root, "sales"), (), "owner", "Ada"),
        ]
    )
    before = rescan("--root", name, "--exclude", "hr/", "--exclude", "stock/")
    assert [key for key, each in before.items() if each["owner"]] == [f"{name}/orders"]

    assert "brings back its 2 notes" in ok("remove-root", catalog, name)

    assert rescan() == {key: each for key, each in before.items() if each["root"] != name}
    assert changes() == {(name, f"{name}/orders", "dataset-excluded", False)}
    left = Workspace.open(str(catalog)).catalog
    assert {(each.name, each.reason) for each in left.orphans} == {
        (f"{name}/orders", "its root was removed"),
        (f"{name}/sales", "its root was removed"),
    }
    assert left.findings == ()

    ok("add-root", catalog, (tmp_path / name).rename(tmp_path / "E") if moves else tmp_path / name)

    assert rescan() == before
    assert Workspace.open(str(catalog)).catalog.orphans == ()


def test_other_data_under_a_removed_roots_name_gets_none_of_its_notes(both, ok, catalog, tmp_path, rescan):
    ok("annotate", catalog, "depot/orders", "--owner", "Ada")
    ok("remove-root", catalog, "depot")
    put(tmp_path, "new/depot/sales/orders.csv", "id,city\n1,Pisa\n")

    ok("add-root", catalog, tmp_path / "new/depot")

    assert rescan()["depot/orders"]["owner"] is None
    assert len(Workspace.open(str(catalog)).catalog.orphans) == 1


def test_what_would_spoil_a_catalog_is_refused(both, run, catalog, lake, depot, tmp_path):
    (tmp_path / "link").symlink_to(depot)
    put(tmp_path, "more/Depot/a.csv", "a,b\n1,2\n")
    before = catalog.read_bytes()
    add = partial(run, "add-root", catalog)

    for (status, _, errors), cause in [
        (add(f"{lake}/", "--name", "again"), "already, as the root lake"),
        (add(tmp_path / "link"), "already, as the root depot"),
        (add(lake / "sales"), "exclude sales/ from lake"),
        (add(lake / "sales/orders.csv"), "would count twice"),
        (add(tmp_path), "would count twice"),
        (add(tmp_path / "more/Depot"), "another name"),
        (add(tmp_path / "more", "--name", "a/b"), "without a slash"),
        (add(tmp_path / "nowhere"), "does not exist"),
        (add(catalog), "is a catalog"),
        (run("remove-root", catalog, "shed"), "it has lake and depot"),
    ]:
        assert (bool(status), cause in errors) == (True, True), errors
    assert catalog.read_bytes() == before
    assert [run("remove-root", catalog, name)[0] for name in ("LAKE", "depot")] == [0, 1]


def test_an_excluded_folder_can_be_a_root_for_as_long_as_it_is_excluded(ok, run, catalog, lake, rescan):
    rescan("--exclude", "sales/")
    ok("add-root", catalog, lake / "sales")

    assert list(rescan()) == ["lake/staff", "sales/orders"]
    assert "would count twice" in run("scan", catalog, "--root", "lake", "--exclude", "hr/")[2]


def test_a_catalog_may_lie_in_one_of_its_roots_and_no_export_replaces_their_files(
    both, run, catalog, depot, rescan
):
    inside = shutil.copy(catalog, depot)

    assert rescan(source=inside) == both == rescan(source=inside)
    status, _, errors = run("export", inside, depot / "stock/pallets.csv")
    assert (status, "own files" in errors) == (1, True)


def test_the_same_question_in_two_roots_has_two_answers(ok, catalog, lake, depot, rescan):
    for root in (lake, depot):
        put(root, "visits.csv", "day,count\n01/02/2024,5\n03/04/2024,6\n")
    ok("add-root", catalog, depot)
    first, second = (each["id"] for each in ok("scan", catalog, "--json")["questions"])

    ok("answer", catalog, second, "yes")

    asked = ok("questions", catalog, "--json")
    assert ([each["id"] for each in asked["questions"]], [each["id"] for each in asked["answers"]]) == (
        [first],
        [second],
    )
    roots = Workspace.open(str(catalog)).catalog.roots
    assert [len(root.settings.classifiers) for root in roots] == [0, 1]
    ok("answer", catalog, second, "undo")
    assert len(ok("questions", catalog, "--json")["questions"]) == 2


def test_excluding_a_folder_forgets_nothing_of_its_namesake_in_another_root(both, catalog, rescan, changes):
    rescan("--root", "lake", "--exclude", "sales/")
    rescan()

    assert {root for root, *_ in changes("--from", "2")} == {"lake"}


def test_copies_and_joins_span_roots(ok, catalog, lake, depot, rescan, tmp_path):
    customers = "customer_id,town\n" + "".join(f"{1000 + 7 * n},town {n % 9}\n" for n in range(60))
    put(lake, "crm/customers.csv", customers)
    put(depot, "crm/customers.csv", customers)
    rows = "".join(f"{n},{1000 + 7 * (n % 60)}\n" for n in range(200))
    put(depot, "parcels.csv", f"parcel_id,customer_id\n{rows}")
    put(tmp_path, "post/letters.csv", f"letter_id,customer_id\n{rows}200,1007\n")
    ok("add-root", catalog, tmp_path / "post")
    ok("add-root", catalog, depot)
    ids = {name: each["id"] for name, each in rescan().items()}

    studied = ok("study", catalog, "--json")

    copies = {each["id"]: each["copy_of"]["dataset"] for each in studied["datasets"] if each["copy_of"]}
    assert copies == {ids["depot/customers"]: ids["lake/customers"]}
    joins = {(each["from"]["dataset"], each["to"]["dataset"]) for each in studied["relationships"]}
    assert joins == {
        (ids["depot/parcels"], ids["depot/customers"]),  # A root keeps the joins that it has alone.
        (ids["post/letters"], ids["lake/customers"]),
    }
    ok("study", catalog, "--cleanup", tmp_path / "clean.csv")
    (line,) = (tmp_path / "clean.csv").read_text().splitlines()[1:]
    assert line.startswith("depot/crm/customers.csv,")
    assert ",lake/crm/customers.csv," in line


def test_files_alike_in_all_but_their_rows_keep_their_own_profiles(ok, catalog, lake, depot, rescan):
    for root, number in ((lake, 1), (depot, 2)):
        put(root, "twin.csv", f"left,right\n{number},{number}\n")
        os.utime(root / "twin.csv", (10**9, 10**9))
    ok("add-root", catalog, depot)
    rescan()
    ok("study", catalog)

    profiles = (ok("profile", catalog, f"{root}/twin", "--json") for root in ("lake", "depot"))
    assert [profile["fields"][0]["max"] for profile in profiles] == [1, 2]


@pytest.fixture
def theirs(ok, tmp_path, lake, depot):
    """A colleague's own catalog, of the same drives in the other order and at other places."""
    path = tmp_path / "theirs.catalog"
    ok(
        "scan",
        shutil.copytree(depot, tmp_path / "mnt/depot"),
        "--catalog",
        path,
        "--pattern",
        "crates=.*pallets.*",
    )
    ok("add-root", path, shutil.copytree(lake, tmp_path / "mnt/lake"))
    ok("scan", path)
    ok("annotate", path, "depot/orders", "--description", "Shipped")
    ok("annotate", path, "lake/orders", "--description", "Sold")
    Workspace.open(str(path)).edit_notes([NoteEdit(folder_subject("", "sales"), (), "owner", "Bo")])
    return path


def notes_on_orders(datasets):
    return [
        (datasets[name]["description"], datasets[name]["owner"]) for name in ("lake/orders", "depot/orders")
    ]


def test_a_merge_takes_notes_and_patterns_to_the_right_roots(both, theirs, ok, catalog, rescan):
    ok("merge", catalog, theirs)

    assert notes_on_orders(merged := rescan()) == [("Sold", None), ("Shipped", "Bo")]
    assert "depot/crates" in merged
    ok("merge", catalog, "--undo")
    assert rescan() == both


def test_a_merge_says_which_root_it_lacks(catalog, theirs, ok, rescan):
    assert "their root depot were left out" in ok("merge", catalog, theirs)
    assert (rescan()["lake/orders"]["description"], rescan()["lake/orders"]["owner"]) == ("Sold", None)


def describe(dictionary, name, text):
    book = openpyxl.load_workbook(dictionary)
    headers, *rows = book["Datasets"].iter_rows()
    column = [cell.value for cell in headers].index("Description")
    next(row for row in rows if row[0].value == name)[column].value = text
    book.save(dictionary)


def test_a_dictionary_counts_the_files_that_have_one_path_in_two_roots(both, ok, catalog, tmp_path):
    ok("export", catalog, tmp_path / "d.xlsx")

    *_, by_format = openpyxl.load_workbook(tmp_path / "d.xlsx")["Overview"].values
    assert by_format[1:5] == ("CSV", 4, 4, sum(each["size"] for each in both.values()))


def test_a_dictionary_brings_notes_to_the_right_roots(both, theirs, ok, catalog, rescan, tmp_path):
    ok("export", theirs, tmp_path / "d.xlsx")
    describe(tmp_path / "d.xlsx", "lake/orders", "Sold online")

    ok("import-notes", catalog, tmp_path / "d.xlsx")

    assert notes_on_orders(rescan()) == [("Sold online", None), ("Shipped", "Bo")]


def test_the_journal_brings_back_each_roots_edits_after_a_sync(both, ok, catalog, rescan):
    synced = catalog.read_bytes()
    ok("annotate", catalog, "depot/orders", "--description", "Shipped")
    ok("annotate", catalog, "lake/orders", "--description", "Sold")

    catalog.write_bytes(synced)

    assert notes_on_orders(rescan()) == [("Sold", None), ("Shipped", None)]


@pytest.fixture
def exported(ok, catalog, tmp_path):
    def exported(name):
        ok("export", catalog, tmp_path / name)
        return (tmp_path / name).read_text()

    return exported


@pytest.mark.parametrize("how", ["all roots", "the second", "the first is away", "with a new root"])
def test_the_details_for_portals_are_the_catalogs_whichever_root_is_scanned(
    ok, catalog, lake, both, exported, tmp_path, how
):
    ok("annotate", catalog, "depot/orders", "--owner", "Bo Ek")
    details = ("--publisher", "Alder", "--licence", "CC0-1.0", "--environment", "DEV", "--login", "Bo Ek=bek")
    if how == "the first is away":
        lake.rename(tmp_path / "elsewhere")
    if how == "with a new root":
        put(tmp_path, "post/letters.csv", "letter,weight\n1,20\n")
        ok("add-root", catalog, tmp_path / "post", *details)
    else:
        ok("scan", catalog, *details, *["--root", "depot"] * (how == "the second"))

    portal, hub = exported("out.jsonld"), exported("out.datahub.json")
    assert ("Alder" in portal, "license" in json.loads(portal)) == (True, True)
    assert ("corpuser:bek" in hub, ",DEV)" in hub, ",PROD)" in hub) == (True, True, False)


def test_a_first_root_that_comes_back_brings_no_outdated_details(ok, catalog, lake, both, exported):
    ok("scan", catalog, "--publisher", "Alder")
    ok("remove-root", catalog, "lake")
    assert "Alder" in exported("out.jsonld")

    ok("scan", catalog, "--publisher", "Finch")
    ok("add-root", catalog, lake)

    assert json.loads(exported("out.jsonld"))["publisher"]["foaf:name"] == "Finch"


@pytest.mark.parametrize("name", ["out.jsonld", "out.datahub.json"])
def test_removing_the_first_root_changes_no_identifier_of_the_others(ok, catalog, both, exported, name):
    identifier = re.compile(rf'"(urn:[^"]*{both["depot/orders"]["id"]}[^"]*)"')
    before = identifier.findall(exported(name))

    ok("remove-root", catalog, "lake")

    assert identifier.findall(exported(name)) == before != []


@pytest.mark.parametrize(("name", "seconds_older"), [("backup", 60), ("depot", 0)])
def test_the_copies_are_in_the_root_that_mirrors_the_first(ok, catalog, lake, tmp_path, name, seconds_older):
    for table in ("north", "south", "east", "west"):
        put(lake, f"{table}.csv", f"{table}_id,{table}\n" + "".join(f"{n},{table} {n}\n" for n in range(30)))
    for file in shutil.copytree(lake, tmp_path / name).rglob("*.csv"):
        os.utime(file, ns=(0, file.stat().st_mtime_ns - seconds_older * 10**9))
    ok("add-root", catalog, tmp_path / name)
    ok("scan", catalog)

    datasets = ok("study", catalog, "--json")["datasets"]

    assert {each["root"] for each in datasets if each["copy_of"]} == {name}


def test_a_study_names_what_it_could_not_reach(run, catalog, depot, both):
    run("study", catalog)
    shutil.rmtree(depot)

    status, output, errors = run("study", catalog, "--again")

    assert (status, "Read 2 datasets." in output) == (0, True)
    assert "depot/orders" in errors
    assert "pallets" in errors


def test_opening_any_of_its_roots_finds_the_windows_catalog(ok, catalog, lake, depot, both):
    Workspace.open(str(catalog), remember=True)

    assert [(each.name, each.other_roots) for each in recent_catalogs()] == [
        ("lake and depot", (str(depot),))
    ]
    assert [Workspace.open(str(root), remember=True).catalog_file for root in (lake, depot)] == [catalog] * 2
    ok("remove-root", catalog, "depot")
    assert Workspace.open(str(depot), remember=True).catalog_file != catalog


@pytest.mark.parametrize("rows", [1, 9000])
def test_notes_follow_files_that_move_to_another_root(ok, catalog, lake, depot, both, rescan, rows):
    put(lake, "hr/staff.csv", "staff_id,name\n" + "".join(f"{n},Ada {n}\n" for n in range(rows)))
    rescan()
    ok("annotate", catalog, "staff", "--description", "Everyone")
    ok("annotate", catalog, "staff", "--field", "name", "--tag", "pii")
    shutil.move(lake / "hr", depot / "people")

    staff = rescan()["depot/staff"]

    assert (staff["description"], staff["fields"][1]["tags"]) == ("Everyone", ["pii"])
    ok("annotate", catalog, "staff", "--field", "name", "--clear-tags")
    assert rescan()["depot/staff"]["fields"][1]["tags"] == []


def test_only_masks_pass_from_a_removed_root_to_the_same_files(ok, catalog, lake, depot, both, rescan):
    shutil.copytree(lake / "hr", depot / "hr")
    rescan()
    ok("annotate", catalog, "lake/staff", "--description", "The old copy")
    ok("annotate", catalog, "lake/staff", "--field", "name", "--tag", "pii", "--tag", "checked")
    ok("annotate", catalog, "lake/orders", "--field", "city", "--tag", "pii")

    ok("remove-root", catalog, "lake")

    assert ok("query", catalog, "select * from staff", "--json")["columns"] == ["staff_id"]
    found = rescan()
    assert (found["depot/staff"]["description"], found["depot/staff"]["fields"][1]["tags"]) == (None, ["pii"])
    assert found["depot/orders"]["fields"][1]["tags"] == []


def test_a_dictionary_of_a_removed_root_puts_nothing_on_its_namesakes(both, ok, catalog, rescan, tmp_path):
    ok("export", catalog, tmp_path / "d.xlsx")
    describe(tmp_path / "d.xlsx", "lake/orders", "Sold online")
    ok("remove-root", catalog, "lake")

    assert "Skipped lake/orders" in ok("import-notes", catalog, tmp_path / "d.xlsx")
    assert rescan()["depot/orders"]["description"] is None


def test_a_dictionary_of_one_drive_finds_it_under_another_name(ok, catalog, depot, rescan, tmp_path):
    put(depot, "sales/orders.csv", "order_no,shipped\n1,2025-01-02\n")
    ok("export", depot, tmp_path / "d.xlsx")
    describe(tmp_path / "d.xlsx", "orders", "Shipped")
    ok("add-root", catalog, depot, "--name", "store")
    rescan()

    ok("import-notes", catalog, tmp_path / "d.xlsx")

    assert [name for name, each in rescan().items() if each["description"]] == ["store/orders"]

"""Several roots in the real window."""

import shutil
import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QMessageBox

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.exports.targets import TARGETS
from catalog_gui.gui.actions import answers
from catalog_gui.gui.dataset.head import DatasetHead
from catalog_gui.gui.dialogs.settings import SettingsDialog
from catalog_gui.workspace.answers import given_answers
from tests.gui.steps import answer, choose, click, dialog_of, pick_file, press, trigger, type_into
from tests.s3_server import bucket

__all__ = ["bucket"]

ORDERS = "id,city\n7,Bonn\n8,Graz\n9,Lund\n"


@pytest.fixture
def depot(tmp_path):
    for path, content in (("sales/orders.csv", ORDERS), ("sales/pallets.csv", "pallet,weight\n1,40\n")):
        (tmp_path / "depot" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "depot" / path).write_text(content)
    return tmp_path / "depot"


@pytest.fixture
def done(window, settle):
    return lambda: settle(window.document)


@pytest.fixture
def one(open_window, write):
    write("sales/orders.csv", "id,city\n1,Oslo\n2,Rome\n")
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    return open_window()


@pytest.fixture
def two(one, depot, done):
    add_folder(one, depot, done)
    return one


def add_folder(window, folder, done):
    trigger(window.menuBar(), "Catalog", "Roots", "Add a folder")
    pick_file(window, folder)
    done()


def top_rows(window):
    return [branch.text for branch in window.explorer.tree.rows.items]


def datasets(window):
    catalog = window.document.catalog
    return {f"{catalog.root_of(each).name}/{each.name}": each for each in catalog.datasets}


def select(window, name, done):
    window.explorer.show_dataset(datasets(window)[name].id)
    done()


def test_the_tree_has_a_level_of_roots_only_while_there_are_several(one, depot, done):
    before = top_rows(one)

    add_folder(one, depot, done)
    assert top_rows(one) == ["lake", "depot"]
    assert list(datasets(one)) == ["lake/staff", "lake/orders", "depot/orders", "depot/pallets"]

    one.menus.undo.trigger()
    done()
    assert top_rows(one) == before == ["hr", "sales"]


def test_a_root_with_a_taken_name_gets_another_and_one_inside_another_is_refused(two, depot, lake, done):
    add_folder(two, shutil.copytree(depot, depot.parent / "more/depot"), done)
    answer(two, "archive")
    done()
    add_folder(two, lake / "sales", done)

    assert "would count twice" in dialog_of(two, QMessageBox).text()
    assert top_rows(two) == ["lake", "depot", "archive"]
    assert two.document.undo_stack.count() == 2


def test_a_roots_owner_goes_with_it_and_comes_back_with_undo(two, done):
    click(two.explorer.tree, "depot")
    done()
    type_into(two.explorer.overview.owner, "Ada")
    done()
    owners = {name: each.owner for name, each in datasets(two).items()}
    assert [name for name, owner in owners.items() if owner] == ["depot/orders", "depot/pallets"]

    choose(two.explorer.tree, "Remove from the catalog")
    done()
    assert (list(datasets(two)), len(two.document.catalog.orphans)) == (["lake/staff", "lake/orders"], 1)

    two.menus.undo.trigger()
    done()
    assert {name: each.owner for name, each in datasets(two).items()} == owners


def test_corrections_and_settings_stay_in_their_root(two, depot, done):
    select(two, "depot/orders", done)
    assert two.findChild(DatasetHead).path.text() == "depot/sales/orders.csv"
    choose(two.explorer.tree, "Copy path")
    done()
    assert QGuiApplication.clipboard().text() == str(depot / "sales/orders.csv")
    choose(two.explorer.tree, "Rename")
    answer(two, "shipments")
    done()

    two.menus.settings.trigger()
    dialog = dialog_of(two, SettingsDialog)
    assert [rule.name for rule in dialog.form.settings().rules] == ["shipments"]
    dialog.root_box.setCurrentText("lake")
    dialog.form.exclude.setPlainText("sales/")
    assert not dialog.root_box.isEnabled()
    press(dialog, "OK")
    done()

    assert list(datasets(two)) == ["lake/staff", "depot/pallets", "depot/shipments"]


def test_an_answer_and_its_taking_back_go_to_the_questions_root(two, lake, depot, done):
    for root in (lake, depot):
        (root / "visits.csv").write_text("day,count\n01/02/2024,5\n03/04/2024,6\n")
    two.menus.rescan.trigger()
    done()
    document = two.document

    for question in document.catalog.questions:
        answers.answer(document, [question], True)
        done()
    answers.take_back(document, [(root, id) for id, (root, _) in given_answers(document.catalog).items()][1:])
    done()

    assert [question.root for question in document.catalog.questions] == ["depot"]


def test_a_root_that_is_away_says_so_until_it_is_pointed_at(two, depot, write, done):
    moved = depot.rename(depot.with_name("E"))
    write("news.csv", "headline,day,words\na,2,3\n")
    trigger(two.menuBar(), "Catalog", "Roots", "lake", "Rescan this root")
    done()
    assert (top_rows(two), "lake/news" in datasets(two)) == (["lake", "depot"], True)

    two.menus.rescan.trigger()
    done()
    assert (top_rows(two), "depot/pallets" in datasets(two)) == (["lake", "depot (away)"], True)
    assert not [box for box in two.findChildren(QMessageBox) if box.isVisible()]

    click(two.explorer.tree, "depot (away)")
    choose(two.explorer.tree, "It has moved")
    pick_file(two, moved)
    done()
    assert (top_rows(two), two.document.catalog.findings) == (["lake", "depot"], ())


def test_a_folder_and_a_bucket_go_through_scan_study_query_and_every_export(
    open_window, write, lake, bucket, done, tmp_path, monkeypatch
):
    write(
        "sales/orders.csv",
        "order_id,customer_id\n" + "".join(f"{n},{1000 + 7 * (n % 60)}\n" for n in range(200)),
    )
    write("old/shipments.csv", ORDERS)
    bucket.put("sales/orders.csv", ORDERS.encode())
    customers = "".join(f"{1000 + 7 * n},town {n % 9}\n" for n in range(60))
    bucket.put("crm/customers.csv", f"customer_id,town\n{customers}".encode())
    window = open_window()
    monkeypatch.setattr("catalog_gui.gui.dialogs.connection.choose_bucket", lambda parent: bucket.root)

    trigger(window.menuBar(), "Catalog", "Roots", "Add a bucket")
    done()
    assert top_rows(window) == ["lake", bucket.name]
    assert {each.root for each in datasets(window).values() if each.studied} == {""}  # Not unasked.

    trigger(window.menuBar(), "Catalog", "Study the contents")
    done()
    catalog = window.document.catalog
    copy, sales, people, shipped = catalog.datasets
    assert {copy.id, shipped.id} == next({d.id, d.copy_of.dataset} for d in (copy, shipped) if d.copy_of)

    page = window.explorer.show_place("SQL")
    page.editor.replace_all(
        f'select count(*) from "{catalog.name_of(sales)}" join customers using (customer_id)'
    )
    QTest.keyClick(page.editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    done()
    assert page.table.model().index(0, 0).data() == "200"

    on_disk, in_bucket = f"{lake}/sales/orders.csv", f"{bucket.root}/sales/orders.csv"
    by_name = ("lake/orders", "lake/sales", f"{bucket.name}/orders", f"{bucket.name}/crm")
    expected = {
        "xlsx": by_name,
        "html": by_name,
        "csv": by_name,
        "json": ('"root": "lake"', f'"root": "{bucket.name}"', f'"dataset": "{people.id}"'),
        "datapackage": ('"lake/sales/orders.csv"', in_bucket),
        "odcs": (on_disk, in_bucket, '"s3"', '"local"'),
        "dcat": (f"file://{on_disk}", in_bucket),
        "duckdb": (on_disk, in_bucket),
        "hive": (f"{lake}/sales/", f"{bucket.name}/sales/"),
        "spark": (f"file://{lake}/sales/", f"s3a://{bucket.name}/"),
        "datahub": (f"{lake}/sales", f"{bucket.root}/sales", "dataPlatform:s3", "dataPlatform:file"),
    }
    for target in TARGETS:
        window.findChild(QAction, f"export_{target.name}").trigger()
        pick_file(window, path := tmp_path / target.file_name.format("all"))
        done()
        for report in window.findChildren(QDialog):
            report.close()
        text = text_of(path)
        assert [each for each in expected.get(target.name, ("customers",)) if each not in text] == [], (
            target.name
        )
        assert f"{lake}/crm" not in text
        assert f"{bucket.name}/old" not in text
    for tool in ("pandas", "duckdb", "spark"):
        codes = [loading_code(catalog, dataset, tool) for dataset in (sales, shipped)]
        assert [(str(lake) in code, bucket.name in code) for code in codes] == [(True, False), (False, True)]


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text()
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode(errors="ignore") for name in book.namelist())

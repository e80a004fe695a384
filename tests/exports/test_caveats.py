import zipfile

import pytest

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.exports.targets import TARGETS
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.excel.workbook_files import xlsx_bytes

ORDERS = "id,total\n1,20\n2,30\n"


@pytest.fixture
def exported(run, lake, tmp_path):
    def exported(name):
        out = tmp_path / f"out.{name}"
        status, _, errors = run("export", lake, out, "--format", name)
        assert status == 0, errors
        if name != "xlsx":
            return out.read_text(encoding="utf-8")
        with zipfile.ZipFile(out) as book:
            return book.read("xl/sharedStrings.xml").decode()

    return exported


@pytest.mark.parametrize("name", [target.name for target in TARGETS])
def test_every_export_says_when_types_come_from_a_sample(write, exported, name):
    remark = '"sampled": true' if name == "json" else "come from a sample"
    write("orders/orders.csv", ORDERS)
    assert remark not in exported(name)

    write("orders/orders.csv", ORDERS + "3,40\n" * 50_000)
    assert remark in exported(name)


@pytest.mark.parametrize("name", ["xlsx", "html", "json", "csv", "odcs", "dcat", "datahub", "datapackage"])
def test_a_hidden_sheet_is_marked(write, exported, name):
    remark = '"hidden_sheet": true' if name == "json" else "hidden sheet"
    sheets = {"Staff": [["id", "grade"], [1, 7], [2, 9]], "Pay": [["person", "salary"], [1, 50], [2, 60]]}
    write("staff.xlsx", xlsx_bytes(sheets))
    assert remark not in exported(name)

    write("staff.xlsx", xlsx_bytes(sheets, lambda book: book.get_worksheet_by_name("Pay").hide()))
    assert exported(name).count(remark) == (2 if name == "csv" else 1)


@pytest.mark.parametrize("name", ["xlsx", "html"])
def test_documents_are_counted_and_unread_data_is_named(write, lake, exported, name):
    write("orders.csv", ORDERS)
    write("dismissal_meier.pdf", "%PDF-1.7")
    write("warning_keller.pdf", "%PDF-1.7")
    (lake / "complaint_frei.pdf").symlink_to("gone")
    write("stock.parquet", b"PAR1\0\0cut")

    text = exported(name)

    assert "stock.parquet" in text
    assert "3 files" in text
    assert not [person for person in ("meier", "keller", "frei") if person in text]


def test_hive_and_spark_say_which_keys_they_leave_out(write, exported, lake):
    for store in (7, 12):
        write(f"sales/store_{store}_2024-01-05.csv", ORDERS)
    catalog = drain(Workspace.open(str(lake), overrides={"jobs": 1}).scan())

    assert "-- No column holds “store”" in exported("hive")
    assert "# No column holds “store”" in loading_code(catalog, catalog.datasets[0], "spark")

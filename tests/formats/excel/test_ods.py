"""OpenDocument workbooks as report writers save them."""

import io
import re
import zipfile

import pytest

from tests.formats.excel.workbook_files import ods_bytes, rewritten
from tests.formats.text_files import read

ROWS = [("bolt  M4", 3), ("nut", 40), ("washer", 7)]
CHANGES = {
    "a tag on each line": lambda xml: re.sub(rb"(?<=>)(?=</?table:|<text:p)", b"\n ", xml),
    "text of no stated type": lambda xml: xml.replace(b' office:value-type="string"', b""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_it_reads_as_a_spreadsheets_own_does(change):
    data = rewritten(ods_bytes({"Data": [["item", "count"], *ROWS]}), "content.xml", CHANGES[change])
    assert read(data, "stock.ods") == ("item:string count:integer", ROWS)


def test_it_may_state_its_type_only_in_its_manifest():
    file = io.BytesIO()
    written = io.BytesIO(ods_bytes({"Data": [["item", "count"], *ROWS]}))
    with zipfile.ZipFile(written) as whole, zipfile.ZipFile(file, "w") as bare:
        for name in sorted(set(whole.namelist()) - {"mimetype"}):
            bare.writestr(name, whole.read(name))
    assert read(file.getvalue(), "stock.ods") == ("item:string count:integer", ROWS)

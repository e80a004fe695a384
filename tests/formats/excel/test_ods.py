"""OpenDocument workbooks as report writers save them."""

import re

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

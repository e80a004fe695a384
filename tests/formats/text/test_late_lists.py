"""Documents so large that a scan doesn't look for all their lists. The limits are lowered to a megabyte."""

import gzip
import json
import random

import pytest

from catalog_gui.formats.text import head_and_tail
from tests.formats.text_files import read, tables_of

NOTES = [random.Random(n).randbytes(500).hex() for n in range(3000)]
JSON = json.dumps({"data": [{"id": 1, "note": note} for note in NOTES], "staff": [{"age": 30}, {"age": 40}]})
XML = "<all>{}<staff><age>30</age></staff><staff><age>40</age></staff></all>".format(
    "".join(f"<row><id>1</id><note>{note}</note></row>" for note in NOTES)
)
DOCUMENTS = {
    "a.json": JSON,
    "a.xml": XML,
    "a.json.gz": gzip.compress(JSON.encode(), 1),
    "a.xml.gz": gzip.compress(XML.encode(), 1),
}


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(head_and_tail, "MAX_SAMPLE_BYTES", 2**20)
    monkeypatch.setattr(head_and_tail, "MAX_OUTLINE_BYTES", 2**20)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_late_list_is_found_within_the_limits(name):
    assert [table.partly_searched for table in tables_of(DOCUMENTS[name], name)] == [False, False]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_past_them_the_table_says_so_and_a_classifier_reaches_the_list(low_limits, name):
    assert [table.partly_searched for table in tables_of(DOCUMENTS[name], name)] == [True]
    stated = {"records": "$.staff[*]"} if "json" in name else {"row_tag": "staff"}
    assert read(DOCUMENTS[name], name, **stated) == ("age:integer", [(30,), (40,)])


def test_a_scan_names_the_file_that_was_searched_in_part(write, scan):
    records = "".join(f'{{"note": "{random.Random(n).randbytes(5000).hex()}"}},' for n in range(2200))
    write("notes.json.gz", gzip.compress(f'{{"data": [{records[:-1]}]}}'.encode(), 0))
    (dataset,) = scan()["datasets"]
    assert [(each["kind"], each["files"]) for each in dataset["findings"]] == [
        ("partly-searched", ["notes.json.gz"])
    ]

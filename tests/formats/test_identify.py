import gzip
import io
import json
import tarfile
import zipfile

import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pytest

from catalog_gui.formats.registry import FoundArchive, read_tables
from catalog_gui.model.files import EMPTY, FileEntry
from tests.formats.text_files import read, refusal_of, table_of, tables_of

PROSE = (
    "Dear all,\nthe figures are late, again, and I am sorry.\nWe will send them soon, I hope.\n\nBest, Ada\n"
)


def written(write):
    file = io.BytesIO()
    write(pyarrow.table({"id": [1, 2]}), file)
    return file.getvalue()


def zipped(*names):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "format"),
    [
        ("a\tb\n1\t2\n", "report.xls", "csv"),
        ("a,b\n1,2\n", "wrong.json", "csv"),
        ("ORCID,n\nx,2\n", "people", "csv"),
        ("1\x01x\n", "000000_0", "csv"),
        ("code|name\nFR|France\nDE|Germany\n", "lands.dat", "csv"),
        ("time,level,text\n10:00,INFO,up\n10:05,ERROR,down\n", "app.log", "csv"),
        ('{"a": 1}\n{"a": 2}\n', "wrong.csv", "json"),
        ("<a><b><c>1</c></b><b><c>2</c></b></a>", "feed.txt", "xml"),
        (written(pyarrow.parquet.write_table), "wrong.csv", "parquet"),
        (gzip.compress(written(pyarrow.parquet.write_table)), "part.parquet.gz", "parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_content_outranks_the_suffix(content, name, format):
    assert table_of(content, name).format == format
    assert read(content, name)[1]


@pytest.mark.parametrize(
    ("content", "name", "kind", "words"),
    [
        (PROSE, "letter.txt", "not-data", "no table"),
        ("Red, green\nUp, down\nLeft, right\n", "notes", "not-data", "no table"),
        ("The export failed because the server could not be reached\n", "a.csv", "not-data", "no table"),
        ("2024-01-31 10:00:00,123 INFO started\n" * 9, "app.log", "not-data", "a log"),
        ("int a = 1;\nint b = 2;\nint c = 3;\n", "snippet", "not-data", "no table"),
        ("[main]\nhosts = a,b\nports = 1,2\n", "settings", "not-data", "no table"),
        ("a, b = 1, 2\nc, d = 3, 4\n", "script.py", "not-data", "source code"),
        (
            '<opml><body><outline text="a"/><outline text="b"/></body></opml>',
            "plan.opml",
            "not-data",
            "document",
        ),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "a.csv", "not-data", "web page"),
        ('<svg><path d="1"/><path d="2"/></svg>', "logo", "not-data", "image"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a.csv", "not-data", "image"),
        (bytes(range(256)), "blob", "not-data", "binary"),
        (b"\n".join(b"\1x" * (n * 37 % 101) for n in range(60)), "model.bin", "not-data", "no table"),
        (
            "This line is one of many in a long guide.\n" * 40 + "team|n|m\n" + "a|1|2\n" * 400,
            "guide",
            "unsupported",
            "look like data",
        ),
        (gzip.compress(b"a,b\n1,2\n") + bytes(2_000_000), "a.csv.gz", "unreadable", "padding"),
        (zipped("[Content_Types].xml", "word/document.xml"), "letter", "not-data", "document"),
        ('{"type": "record", "fields": [{"name": "a"}]}', "a.json", "not-data", "schema"),
        ("version https://git-lfs.github.com/spec/v1\n", "a.parquet", "unsupported", "Git LFS"),
        (json.dumps({"entries": [{"url": "s3://b/0000_part_00"}]}), "manifest", "housekeeping", "manifest"),
        ("s3://b/one.gz\ns3://b/two.gz\n", "query-manifest.csv", "housekeeping", "manifest"),
        ('{"cells": [{"cell_type": "code"}], "nbformat": 4}', "work.json", "housekeeping", "notebook"),
        (bytes(range(256)), "a.csv", "unreadable", "damaged"),
        (PROSE, "a.parquet", "unreadable", "named .parquet"),
        (gzip.compress(b"a,b\n1,2\n" * 50)[:-12], "a.csv.gz", "unreadable", "cut short"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_no_table_is_named_for_what_it_is(content, name, kind, words):
    failure = refusal_of(content, name)
    assert failure.kind == kind
    assert words in failure.reason


@pytest.mark.parametrize(
    "content", [b"", b" \r\n", b"\xef\xbb\xbf", gzip.compress(b""), b",,\n,,\n"], ids=range(5)
)
def test_a_file_with_nothing_in_it_is_empty(content):
    assert refusal_of(content, "a.csv") == EMPTY


def test_archives_are_known_by_their_content():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    for content in (file.getvalue(), zipped("a.xml")):
        with pytest.raises(FoundArchive):
            tables_of(content, "bundle")


def test_a_failing_disk_is_not_taken_for_damaged_compression():
    class Failing(io.BytesIO):
        reads = 0

        def read(self, size=-1):
            self.reads += 1
            if self.reads > 2:
                raise TimeoutError
            return super().read(size)

    too_long_for_one_read = gzip.compress(b"a,b\n" + b"1,2\n" * 100_000, compresslevel=0)
    with pytest.raises(TimeoutError):
        read_tables(Failing(too_long_for_one_read), FileEntry("a.csv.gz"))

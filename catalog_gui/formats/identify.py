"""Which format a sample is in, or why it holds no table for us."""

import codecs
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from catalog_gui.formats.csv.tables import read_delimited
from catalog_gui.formats.errors import EmptyFile, FoundArchive, housekeeping, not_data, unsupported
from catalog_gui.formats.json.parsing import skip_gap
from catalog_gui.formats.json.tables import read_json
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureKind, Table
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.compression import SUFFIXES as COMPRESSION_SUFFIXES

_Refusal = Callable[[str], Unreadable]

# How to refuse it, what it is, how it starts, and its suffixes.
_KINDS: tuple[tuple[_Refusal, str, bytes, str], ...] = (
    (unsupported, "a SQLite database", rb"SQLite format 3\0", "sqlite sqlite3 gpkg mbtiles"),
    (unsupported, "a DuckDB database", rb".{8}DUCK.\0", "duckdb"),
    (unsupported, "an Access database", rb"\0\x01\0\0Standard (?:Jet|ACE) DB", "mdb accdb"),
    (unsupported, "a database file", rb"PGDMP\x01", "mdf ndf ibd myd fdb gdbtable"),
    (unsupported, "SAS data", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "sas7bdat sas7bcat xpt"),
    (unsupported, "Stata data", rb"<stata_dta>", "dta"),
    (unsupported, "SPSS data", rb"\$FL[23]@\(#\)", "sav zsav por"),
    (unsupported, "R data", rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]", "rds rdata rda fst"),
    (unsupported, "MATLAB data", rb"MATLAB [0-9.]+ MAT-file", "mat"),
    (unsupported, "HDF data", rb"\x89HDF\r\n|\x0e\x03\x13\x01", "h5 hdf hdf5 he5 h5ad"),
    (unsupported, "NetCDF data", rb"CDF[\x01\x02\x05]\0", "nc nc4"),
    (unsupported, "scientific data", rb"SIMPLE  = {20}T|GRIB..[\0-\n][\x01\x02]", "fits grib grib2 grb tdms"),
    (unsupported, "Arrow (Feather) data", rb"ARROW1\0\0|FEA1\0", "feather arrow arrows ipc lance"),
    (unsupported, "NumPy data", rb"\x93NUMPY", "npy npz"),
    (unsupported, "a Python pickle", rb"\x80[\x04\x05]\x95", "pkl pickle joblib"),
    (unsupported, "a shapefile", rb"\0\0\x27\x0a\0{20}", "shp shx"),
    (unsupported, "a dBase table", b"", "dbf"),
    (unsupported, "map data", rb"fgb\x03|LASF..\0", "fgb pbf las laz kmz"),
    (unsupported, "a Hadoop sequence or RC file", rb"SEQ[\x04-\x06]|RCF\x01", ""),
    (unsupported, "a stream of binary records", b"", "bson msgpack cbor tfrecord tfrecords"),
    (unsupported, "Weka data", b"", "arff"),
    (unsupported, "a report tool's data", b"", "qvd hyper tde twbx pbix numbers"),
    (unsupported, "a Lotus or Quattro workbook", b"", "wk1 wk3 wk4 wb3 qpw"),
    (unsupported, "a SYLK or DIF sheet", rb"ID;P[A-Z;]*\r?\n[A-Z];|TABLE\r?\n0,1", "slk"),
    (unsupported, "a 7z or RAR archive", rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07", "7z rar"),
    (unsupported, "compressed in an unusual way", rb"\xff\x06\0\0sNaPpY|\x89LZO\0|\x1f\x9d", ""),
    (unsupported, "encrypted data", rb"-----BEGIN PGP MESSAGE|age-encryption\.org/", "gpg pgp"),
    (unsupported, "a Git LFS pointer to data held elsewhere", rb"version https://git-lfs", ""),
    (housekeeping, "a notebook", b"", "ipynb"),
    (housekeeping, "a shapefile's companion", b"", "prj cpg sbn sbx qix"),
    (
        not_data,
        "an image",
        rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|8BPS\0",
        "png jpg jpeg gif tif tiff bmp webp ico icns heic svg svgz psd eps xpm xbm",
    ),
    (
        not_data,
        "sound or video",
        rb"ID3[\x02-\x04]|OggS\0|fLaC|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3",
        "mp3 wav flac ogg m4a mp4 mov avi mkv webm srt vtt",
    ),
    (
        not_data,
        "a document",
        rb"%PDF-|\{\\rtf|%!PS",
        "pdf doc docx docm dotx ppt pptx odt odp odg rtf epub pages key vsdx msg eml md markdown rst adoc "
        "tex bib pod rmd qmd",
    ),
    (not_data, "a web page", b"", "html htm xhtml mht mhtml"),
    (not_data, "a font", rb"wOF[F2]|OTTO\0", "ttf otf woff woff2 afm pfb"),
    (
        not_data,
        "a program",
        rb"\x7fELF|MZ.\0|\xca\xfe\xba\xbe|\xcf\xfa\xed\xfe|\0asm|!<arch>\n",
        "exe dll so dylib class pyc pyd jar war ear whl egg apk nupkg vsix xpi msi deb rpm dmg iso mo qm",
    ),
    (
        not_data,
        "source code",
        rb"#! ?/|<\?php",
        "py pyi pyx pxd r jl scala java kt c h cc cpp hpp cs go rs rb pl pm php js mjs cjs jsx ts tsx vue "
        "css scss less sh bash zsh ps1 bat cmd vb vbs bas sql hql ddl sas do lua swift f f90 qml tcl vim "
        "el proto thrift avsc xsd xsl xslt dtd wsdl jinja j2 tpl cmake mk diff patch po pot map",
    ),
    (
        not_data,
        "a configuration file",
        rb"-----BEGIN ",
        "yaml yml toml ini cfg conf config properties env tf hcl lock plist desktop service reg pem crt "
        "csproj sln iml ui",
    ),
)
_SIGNED = [(refuse, what, start) for refuse, what, start, _ in _KINDS if start]
_STARTS = re.compile(b"|".join(b"(%s)" % start for _, _, start in _SIGNED), re.DOTALL).match
_BY_SUFFIX = {suffix: (refuse, what) for refuse, what, _, suffixes in _KINDS for suffix in suffixes.split()}
_PACKAGE_MEMBERS = {
    "[Content_Types].xml": "a document",
    "mimetype": "a document",
    "META-INF/MANIFEST.MF": "a program",
    "AndroidManifest.xml": "a program",
}
_PROJECT_TEXT = re.compile(
    r"(?i:readme|licen[cs]e|copying|copyright|changelog)(\.(1st|Debian|txt))?(\.gz)?|NEWS(\.Debian)?(\.gz)?"
).fullmatch
_UNREAD_COMPRESSION = frozenset({"snappy", "lzo", "deflate", "br", "z"})


def suffix_of(name: str) -> str:
    """In lower case, without the dot, and from before any suffix of compression."""
    stem, dot, suffix = name.lower().rpartition(".")
    if suffix in COMPRESSION_SUFFIXES:
        _, dot, suffix = stem.rpartition(".")
    return suffix if dot else ""


def refusal_by_start(head: bytes) -> Unreadable | None:
    found = _STARTS(head)
    if not found or not found.lastindex:
        return None
    refuse, what, _ = _SIGNED[found.lastindex - 1]
    return refuse(what)


def refusal_by_name(name: str) -> Unreadable | None:
    if _PROJECT_TEXT(name):
        return not_data("a document")
    return refusal_by_suffix(suffix_of(name))


def refusal_by_suffix(suffix: str) -> Unreadable | None:
    if suffix not in _BY_SUFFIX:
        return None
    refuse, what = _BY_SUFFIX[suffix]
    return refuse(what)


def refusal_of_binary(suffix: str) -> Unreadable:
    if suffix in _UNREAD_COMPRESSION:
        return unsupported(f"compressed as .{suffix}")
    return refusal_by_suffix(suffix) or not_data("a binary file of no known data format")


def refusal_of_zip(file: BinaryIO, suffix: str) -> Unreadable:
    """For a zip that is no workbook."""
    if refusal := refusal_by_suffix(suffix):
        return refusal
    if suffix == "zip":
        return FoundArchive()
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return Unreadable("its zip directory is missing; the file may be cut short")
    what = next((_PACKAGE_MEMBERS[name] for name in names if name in _PACKAGE_MEMBERS), None)
    return not_data(what) if what else FoundArchive()


_LINES_SUFFIXES = frozenset({"jsonl", "ndjson", "jsonlines", "ldjson"})
_DELIMITED_SUFFIXES = frozenset({"csv", "tsv", "psv", "tab"})
_JSON_SUFFIXES = _LINES_SUFFIXES | {"json", "geojson"}
TEXT_SUFFIXES = _DELIMITED_SUFFIXES | _JSON_SUFFIXES | {"xml"}

_CONTROL_BYTES = bytes({*range(32)} - {*b"\t\n\v\f\r\x01\x02\x03\x1a\x1b\x1c\x1d\x1e\x1f"})
_SURELY_JSON = re.compile(r'(\[\s*)*\{\s*"[^"\n]*"\s*:').match
_SURELY_XML = re.compile(r"<[?!]|<[\w:.-]+(\s+[\w:.-]+\s*=|>\s*<)").match
_HTML = re.compile(r"<(!doctype html|html|head|body|meta|style|script|table|div|h[1-6]|p|br)[\s/>]", re.I)
_HTML_CELL = re.compile(r"<t[dh][\s>]", re.I).search
_FIRST_TAG = re.compile(r"<(?!\?|!--)").search
_DECLARED_ENCODING = re.compile(
    r"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w.-]+)""", re.I
).search
_OPENING = 2048


def is_binary(sample: Sample) -> bool:
    opening = sample.text[:_OPENING].encode(errors="replace") if sample.text else sample.head[:_OPENING]
    controls = len(opening) - len(opening.translate(None, _CONTROL_BYTES))
    return controls > 1 + len(opening) // 100


def read_text(sample: Sample, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    """The content decides. The suffix only says how hard to try, and what to call a failure."""
    if sample.complete and (not sample.text or sample.text.isspace()):
        raise EmptyFile
    start = skip_gap(sample.text)
    opening = sample.text[start : start + _OPENING]
    if stated.format == "csv" and stated.files:
        opening = ""
    if opening.startswith(("{", "[")):
        try:
            return (read_json(sample, stated, lines=suffix in _LINES_SUFFIXES),)
        except Unreadable as error:
            if suffix in _JSON_SUFFIXES or _SURELY_JSON(opening) or not _may_be_other_text(error):
                raise
    elif opening.startswith("<") and (suffix == "xml" or _SURELY_XML(opening) or _HTML.match(opening)):
        try:
            return _read_markup(sample, opening, suffix, stated)
        except Unreadable as error:
            if suffix == "xml" or opening.startswith("<?xml") or not _may_be_other_text(error):
                raise
    return (read_delimited(sample, stated, expected=suffix in _DELIMITED_SUFFIXES),)


def _may_be_other_text(error: Unreadable) -> bool:
    return error.failure.kind is FailureKind.UNREADABLE and "limit" not in str(error)


def _read_markup(sample: Sample, opening: str, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    from catalog_gui.formats.markup_tables import read_markup
    from catalog_gui.formats.xml.tables import read_xml

    # Bytes that are valid Unicode are that, whatever an editor left in the declaration.
    declared = _DECLARED_ENCODING(opening)
    if declared and not stated.encoding and not sample.encoding.startswith("utf"):
        with suppress(LookupError, ValueError):
            if "<a>".encode(declared[1]) == b"<a>":
                name = codecs.lookup(declared[1]).name
                if name not in ("utf-8", "ascii"):
                    sample.decode("cp1252" if name == "iso8859-1" else name)
    if (
        "urn:schemas-microsoft-com:office:spreadsheet" in opening
        and "Workbook" in opening
        and "<html" not in opening
    ):
        return read_markup(sample, "spreadsheetml", stated)
    first_tag = _FIRST_TAG(opening)
    page = _HTML.match(opening, first_tag.start()) if first_tag else None
    if page and ("html" in page[1].lower() or _HTML_CELL(sample.text) or suffix not in ("xml", "")):
        if not (suffix.startswith("xls") or suffix in _DELIMITED_SUFFIXES or stated.format == "excel"):
            raise not_data("a web page")
        return read_markup(sample, "html", stated)
    return (read_xml(sample, stated),)

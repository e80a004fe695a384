"""The files that are in none of our formats: what each is, by its first bytes or its name."""

import re
from collections.abc import Callable
from typing import BinaryIO

from catalog_gui.formats.errors import FoundArchive, housekeeping, not_data, unsupported
from catalog_gui.model.errors import Unreadable
from catalog_gui.sources.compression import SUFFIXES as COMPRESSION_SUFFIXES

_Refusal = Callable[[str], Unreadable]

# How to refuse it, what it is, how it starts, and its suffixes.
_KINDS: tuple[tuple[_Refusal, str, bytes, str], ...] = (
    (unsupported, "a DuckDB database", rb".{8}DUCK.\0", "duckdb"),
    (unsupported, "an Access database", rb"\0\x01\0\0Standard (?:Jet|ACE) DB", "mdb accdb"),
    (
        unsupported,
        "a dBase or MapInfo table that is not named .dbf",
        rb"[\x03\x30\x83].[\x01-\x0c][\x01-\x1f].{28}[A-Za-z].{9}\0[CNFDL]",
        "",
    ),
    (unsupported, "a database file", rb"PGDMP\x01", "mdf ndf ibd myd fdb gdbtable"),
    (unsupported, "SAS data in the CPORT format", rb"\*\*COMPRESSED\*\* |LIB CONTROL ", ""),
    (unsupported, "encrypted SPSS data", rb"\x1c\0{7}ENCRYPTEDSAV", ""),
    (unsupported, "R data", rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]", "rds rdata rda fst"),
    (unsupported, "MATLAB data", rb"MATLAB [0-9.]+ MAT-file", "mat"),
    (unsupported, "HDF data", rb"\x89HDF\r\n|\x0e\x03\x13\x01", "h5 hdf hdf5 he5 h5ad"),
    (unsupported, "NetCDF data", rb"CDF[\x01\x02\x05]\0", "nc nc4"),
    (unsupported, "scientific data", rb"SIMPLE  = {20}T|GRIB..[\0-\n][\x01\x02]", "fits grib grib2 grb tdms"),
    (unsupported, "Lance data", b"", "lance"),
    (unsupported, "NumPy data", rb"\x93NUMPY", "npy npz"),
    (unsupported, "a Python pickle", rb"\x80[\x04\x05]\x95", "pkl pickle joblib"),
    (unsupported, "a shapefile's geometry", b"", "shp"),
    (unsupported, "map data", rb"fgb\x03|LASF..\0", "fgb pbf las laz kmz"),
    (unsupported, "a Hadoop sequence or RC file", rb"SEQ[\x04-\x06]|RCF\x01", ""),
    (unsupported, "a stream of binary records", b"", "bson msgpack cbor tfrecord tfrecords"),
    (unsupported, "Weka data", b"", "arff"),
    (unsupported, "a report tool's data", b"", "qvd hyper tde twbx pbix"),
    (unsupported, "an Apple Numbers workbook", b"", "numbers"),
    (unsupported, "a Lotus or Quattro workbook", b"", "wk1 wk3 wk4 wb3 qpw"),
    (unsupported, "a SYLK or DIF sheet", rb"ID;P[A-Z;]*\r?\n[A-Z];|TABLE\r?\n0,1", "slk"),
    (unsupported, "a 7z or RAR archive", rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07", "7z rar"),
    (unsupported, "compressed in an unusual way", rb"\xff\x06\0\0sNaPpY|\x89LZO\0|\x1f\x9d", ""),
    (unsupported, "encrypted data", rb"-----BEGIN PGP MESSAGE|age-encryption\.org/", "gpg pgp"),
    (unsupported, "a Git LFS pointer to data held elsewhere", rb"version https://git-lfs", ""),
    (housekeeping, "a notebook", b"", "ipynb"),
    (housekeeping, "a shapefile's companion", b"", "shx prj cpg sbn sbx qix"),
    (housekeeping, "a dBase table's memo or index file", b"", "dbt fpt cdx ndx"),
    (housekeeping, "a catalog of SAS value labels", b"", "sas7bcat"),
    (
        housekeeping,
        "a SQLite database's log",
        rb"\x37\x7f\x06[\x82\x83]|\xd9\xd5\x05\xf9\x20\xa1\x63\xd7|\x18\xe2\x2d\0{5}",
        "",
    ),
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
        "tex bib pod rmd qmd xmind mmap opml drawio",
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
    import zipfile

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

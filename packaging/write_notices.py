"""Collects the licences of everything in the build environment that goes into the bundle."""

import json
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

BUILD_TOOLS = {"altgraph", "catalog-gui", "pillow", "pip", "pyinstaller-hooks-contrib", "setuptools"}
LICENCE_FILE = re.compile(r"\.dist-info/.*(licen[cs]e|copying|notice)", re.IGNORECASE)
PREFACE = """\
Catalog Explorer includes the software below, each under its own licence.

Qt and PySide6 are used under the GNU Lesser General Public License 3.0
(https://www.gnu.org/licenses/lgpl-3.0.txt). They are separate libraries in this bundle, which you may
replace with builds of your own. Their source is at https://code.qt.io.

Pebble, pycountry and python-stdnum are under the LGPL too, and are here as source files.

Graphviz (Eclipse Public License 2.0) comes with pygraphviz, together with the libraries that it draws with,
such as Pango and Cairo (LGPL 2.1), FreeType (FreeType License) and, on Linux, JBIG-KIT (GPL 2.0 or later).
They too are separate files, which you may replace. Graphviz's source is at https://graphviz.org.

The English word list comes with simplemma, which draws on Michal Měchura's lemmatization lists
(Open Database License), Wiktionary, FreeLing, spaCy, UniMorph and Wikinflection.
Qt comes with ICU (Unicode License) on Linux.

The icons are Material Design Icons (Apache License 2.0). With Python come OpenSSL (Apache License 2.0),
SQLite and liblzma (public domain), bzip2 (BSD-style) and libffi (MIT). The Linux bundle also holds
the XCB and xkbcommon libraries (MIT).
"""


def notice_of(package: Distribution) -> str:
    about = package.metadata
    named = about.get("License-Expression") or about.get("License") or ""
    files = [file for file in package.files or () if LICENCE_FILE.search(file.as_posix())]
    texts = [Path(file.locate()).read_text(encoding="utf-8", errors="replace") for file in files]
    return "\n\n".join([f"{package.name} {package.version}", named, *carried(package), *dict.fromkeys(texts)])


def carried(package: Distribution) -> Iterator[str]:
    """The libraries of its build system that a Linux wheel brings along."""
    if bill := package.read_text("sboms/auditwheel.cdx.json"):
        _itself, *parts = json.loads(bill)["components"]
        yield (
            "It includes " + ", ".join(sorted({f"{part['name']} {part['version']}" for part in parts})) + "."
        )


def main() -> None:
    packages = [each for each in distributions() if each.name.lower().replace("_", "-") not in BUILD_TOOLS]
    python = f"Python {sys.version.split()[0]}\n\n{python_licence()}"
    notices = [PREFACE, python, *map(notice_of, sorted(packages, key=lambda each: each.name.lower()))]
    Path(sys.argv[1]).write_text(f"\n\n{'=' * 100}\n".join(notices), encoding="utf-8")


def python_licence() -> str:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    files = [place / "LICENSE.txt" for place in places if (place / "LICENSE.txt").exists()]
    return files[0].read_text(encoding="utf-8") if files else "https://docs.python.org/3/license.html"


if __name__ == "__main__":
    main()

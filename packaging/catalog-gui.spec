# PyInstaller's recipe. `build_bundle.py` makes the icon and the notices, and then runs it.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import catalog_gui

work = Path(workpath).parent
icon = str(work / "icon.png")

analysis = Analysis(
    [str(Path(catalog_gui.__file__).with_name("__main__.py"))],
    # Commands, readers, exports and checksums are imported by name.
    hiddenimports=[
        *collect_submodules("catalog_gui"),
        *collect_submodules("stdnum"),
        # pyreadstat's compiled modules import these, where PyInstaller can't see it.
        *collect_submodules("pyreadstat"),
        *collect_submodules("narwhals"),
        "qtawesome",
    ],
    datas=[
        *collect_data_files("catalog_gui.resources"),
        *collect_data_files("stdnum"),
        *collect_data_files("tzdata"),
        *collect_data_files("simplemma", includes=["**/en.plzma"]),
        *collect_data_files("pycountry", includes=["databases/*"]),
        *copy_metadata("pycountry"),  # It looks up its own version,
        *copy_metadata("duckdb"),  # and so does this.
        *collect_data_files("qtawesome", includes=["fonts/materialdesignicons6*"]),
    ],
    # The first is under the GPL. Nothing here uses any of them.
    excludes=["readline", "distributed", "PIL", "pkg_resources", "pytest", "setuptools", "tkinter"],
    # These are under the LGPL, so they stay files that a user can replace.
    module_collection_mode=dict.fromkeys(["pebble", "pycountry", "stdnum"], "py"),
)
# This hook imports pygraphviz at every start. Its own X11 libraries then displace Qt's, and the window crashes.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_pygraphviz"]
if sys.platform == "linux":  # The desktop's own libraries fit it best. These few it may lack.
    analysis.exclude_system_libraries(
        ["libxcb-*", "libxkbcommon*", "libssl*", "libcrypto*", "libffi*", "libsqlite3*", "libbz2*", "liblzma*"]
    )
UNUSED = re.compile(
    "|".join(
        [
            r"pyarrow/(include|src|tests)/|_flight|libarrow_python\w*\.so(\.\d+\.0\.0)?$",
            r"Qt/translations/|Qt6(Qml|Quick|Pdf|VirtualKeyboard)|libqpdf|virtualkeyboardplugin",
            r"botocore/data/(?!(s3|signin|sso|sso-oidc|sts)/)[^/]+/",  # All but S3 and those that sign in to it.
            r"pycountry/locales/|pygraphviz/bin/|qtawesome/fonts/(?!materialdesignicons6)",
            r"simplemma/.*/(?!en\.)\w+\.plzma",
        ]
    )
)


def used(files):
    return [file for file in files if not UNUSED.search(Path(file[0]).as_posix())]


modules = PYZ(analysis.pure)
programs = [EXE(modules, scripts, exclude_binaries=True, name="catalog-gui", icon=icon)]
if sys.platform != "linux":  # There a program has either a console or none, so the window gets its own.
    programs.append(
        EXE(modules, scripts, exclude_binaries=True, name="Catalog Explorer", icon=icon, console=False)
    )
folder = COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="catalog-explorer")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Catalog Explorer.app",
        icon=icon,
        version=catalog_gui.__version__,
        info_plist={"CFBundleExecutable": "Catalog Explorer", "LSBackgroundOnly": False},
    )

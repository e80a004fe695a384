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
        *collect_data_files("simplemma", includes=["**/en.plzma"]),
        *collect_data_files("pycountry", includes=["databases/*"]),
        *copy_metadata("pycountry"),  # It looks up its own version,
        *copy_metadata("duckdb"),  # and so does this.
        *collect_data_files("qtawesome", includes=["fonts/materialdesignicons6*"]),
    ],
    # The first is under the GPL. Nothing here uses any of them.
    excludes=["readline", "distributed", "PIL", "pytest", "tkinter"],
)
if sys.platform == "linux":  # The desktop's own libraries fit it best. These few it may lack.
    analysis.exclude_system_libraries(
        ["libxcb-*", "libxkbcommon*", "libssl*", "libcrypto*", "libffi*", "libsqlite3*", "libbz2*", "liblzma*"]
    )
UNUSED = (
    *("pyarrow/include/", "pyarrow/src/", "pyarrow/tests/", "_flight", "Qt/translations/"),
    *("Qt6Qml", "Qt6Quick", "Qt6Pdf", "libqpdf", "Qt6VirtualKeyboard", "virtualkeyboardplugin"),
)


# botocore describes some 400 services. These are S3 and those that sign in to it.
OTHER_AWS_SERVICE = re.compile(r"botocore/data/(?!(s3|signin|sso|sso-oidc|sts)/)[^/]+/")


def used(files):
    paths = ((file, Path(file[0]).as_posix()) for file in files)
    return [
        file for file, path in paths if not (OTHER_AWS_SERVICE.match(path) or any(part in path for part in UNUSED))
    ]


modules = PYZ(analysis.pure)
programs = [EXE(modules, analysis.scripts, exclude_binaries=True, name="catalog-gui", icon=icon)]
if sys.platform != "linux":  # There a program has either a console or none, so the window gets its own.
    programs.append(
        EXE(modules, analysis.scripts, exclude_binaries=True, name="Catalog Explorer", icon=icon, console=False)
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

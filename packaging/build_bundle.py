"""Builds the desktop bundle for this system into dist/. It needs only Python:

python3 packaging/build_bundle.py
"""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
PROJECT = PACKAGING.parent
WORK = PROJECT / "build" / "bundle"
DIST = PROJECT / "dist"


def main() -> None:
    shutil.rmtree(PROJECT / "build", ignore_errors=True)  # setuptools would keep modules deleted since.
    # An environment of its own, so that nothing but the program's dependencies is bundled.
    venv.create(WORK / "environment", with_pip=True)
    python = WORK / "environment" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def run(*arguments: object) -> None:
        subprocess.run([python, *map(str, arguments)], check=True, cwd=WORK)

    run("-m", "pip", "install", "--quiet", f"{PROJECT}[azure,google]", "pyinstaller>=6.10", "pillow")
    run(PACKAGING / "draw_icon.py", WORK / "icon.png")
    run(PACKAGING / "write_notices.py", WORK / "NOTICES.txt")
    spec = PACKAGING / "catalog-gui.spec"
    run("-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "--workpath", WORK, "--distpath", DIST, spec)
    print(pack())


def pack() -> str:
    folder = DIST / "catalog-explorer"
    if sys.platform == "darwin":
        shutil.rmtree(folder)
        folder.mkdir()
        shutil.move(DIST / "Catalog Explorer.app", folder)
    shutil.copy(WORK / "NOTICES.txt", folder)
    if sys.platform == "linux":
        for file in (PACKAGING / "add-to-menu", PACKAGING / "catalog-gui.desktop", WORK / "icon.png"):
            shutil.copy(file, folder)
    name = f"catalog-explorer-{platform.system()}-{platform.machine()}".lower()
    return shutil.make_archive(str(DIST / name), "zip" if os.name == "nt" else "gztar", DIST, folder.name)


if __name__ == "__main__":
    main()

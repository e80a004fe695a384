"""Draws the program's icon as a PNG, which PyInstaller turns into each system's own format."""

import sys
from importlib.resources import files

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

image = QImage(512, 512, QImage.Format.Format_ARGB32)
image.fill(0)
with QPainter(image) as painter:
    QSvgRenderer(files("catalog_gui.resources").joinpath("icon.svg").read_bytes()).render(painter)
if not image.save(sys.argv[1]):
    sys.exit(f"{sys.argv[1]} can't be written.")

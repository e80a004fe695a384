"""Shows a diagram, to zoom into and to save."""

from collections import Counter
from collections.abc import Generator
from math import sqrt
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QMargins, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtSvgWidgets import QGraphicsSvgItem
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QMenu

from catalog_gui.exports.diagram.content import Diagram
from catalog_gui.exports.diagram.placing import Placed, placed
from catalog_gui.exports.diagram.svg import DARK, LIGHT, Inks, Picture, picture
from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.workspace.outputs import writing_output

ZOOM_STEP = 1.25
_SMALLEST_LEGIBLE, _LARGEST_FIT, _LARGEST_ZOOM = 0.7, 1.15, 4.0
_NOTCH = 120  # Of a mouse wheel.
_PNG_SCALE = 2.0  # Sharp on a projector, and on a dense screen.
_MOST_PIXELS = 40_000_000


class DiagramView(QGraphicsView):
    """It fits the picture as far as names stay legible. A double click opens a dataset."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.placed: Placed | None = None
        self._wanted: Diagram | None = None
        self._picture: Picture | None = None
        self._is_zoomed = self._saves_dark = False
        self._smallest = _SMALLEST_LEGIBLE  # Until the user asks to see all.
        self._renderer, self._item = QSvgRenderer(self), QGraphicsSvgItem()
        self.setScene(QGraphicsScene(self))
        self.scene().addItem(self._item)
        self.setAccessibleName("Diagram of the joins")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)

    def show_diagram(self, diagram: Diagram) -> None:
        if diagram == self._wanted:
            return
        if self._wanted is None or diagram.title != self._wanted.title:
            self._is_zoomed, self._smallest = False, _SMALLEST_LEGIBLE
            self._show(None)
        self._wanted = diagram
        self._document.run(placed(diagram), self._show, key=self, owner=self)

    def _fit(self) -> None:
        self.resetTransform()
        self.scale(scale := max(self._smallest, self._fitting_scale()), scale)
        if self._picture and self.placed:
            diagram = self.placed.diagram
            ends = Counter(end[0] for each in diagram.connectors for end in (each.child, each.parent))
            for most_joined, _ in ends.most_common(1):
                self.centerOn(QRectF(*self._picture.areas[diagram.boxes[most_joined].dataset]).center())

    def zoom(self, factor: float) -> None:
        now = self.transform().m11()
        if now * factor <= self._fitting_scale():
            self._is_zoomed, self._smallest = False, 0.0
            self._fit()
        else:
            self._is_zoomed = True
            self.scale(step := min(factor, _LARGEST_ZOOM / now), step)

    def fill_save_menu(self, menu: QMenu) -> None:
        for suffix in ("svg", "png"):
            saving = menu.addAction(f"As &{suffix.upper()}…", lambda suffix=suffix: self._ask_where(suffix))
            saving.setEnabled(self.placed is not None)
        menu.addSeparator()
        dark = menu.addAction("For a &dark slide")
        dark.setCheckable(True)
        dark.setChecked(self._saves_dark)
        dark.toggled.connect(self._set_saves_dark)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._is_zoomed:
            self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / _NOTCH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factor = {"+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, "0": 0.0}.get(event.text())
        if factor is None:
            super().keyPressEvent(event)
        else:
            self.zoom(factor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        for id, area in self._picture.areas.items() if self._picture else ():
            if QRectF(*area).contains(point):
                self._document.dataset_wanted.emit(id)
                return

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.placed:
            self._show(self.placed)

    def _show(self, layout: Placed | None) -> None:
        self.placed = layout if layout and layout.corners else None
        self._picture = self.placed and picture(self.placed, DARK if theme.is_dark() else LIGHT, titled=False)
        self._item.setVisible(self._picture is not None)
        self.setBackgroundBrush(theme.color("base"))
        if self._picture:
            self._renderer.load(self._picture.svg)
            self._item.setSharedRenderer(self._renderer)
            self.setSceneRect(self._item.boundingRect())
            if not self._is_zoomed:
                self._fit()

    def _fitting_scale(self) -> float:
        area, room = self.sceneRect(), self.maximumViewportSize().shrunkBy(QMargins(1, 1, 1, 1))
        scales = (max(1, room.width()) / max(1, area.width()), max(1, room.height()) / max(1, area.height()))
        return min(_LARGEST_FIT, *scales)

    def _set_saves_dark(self, dark: bool) -> None:
        self._saves_dark = dark

    def _ask_where(self, suffix: str) -> None:
        document, layout, inks = self._document, self.placed, DARK if self._saves_dark else LIGHT
        assert layout

        def save(path: Path) -> None:
            work = _saved(document, layout, inks, path)
            document.run(work, lambda _: document.said.emit(f"Saved {path.name}."), label="Saving")

        kinds = f"{suffix.upper()} picture (*.{suffix})"
        choose_path(self, "Save the diagram", save, kinds, f"{layout.diagram.title} joins.{suffix}")


def _saved(document: Document, layout: Placed, inks: Inks, path: Path) -> Generator[Progress, None, None]:
    svg = picture(layout, inks).svg
    yield Progress("Saving")
    content = _as_png(svg) if path.suffix.lower() == ".png" else svg
    with writing_output(document.catalog, document.workspace.catalog_file, path) as temporary:
        temporary.write_bytes(content)


def _as_png(svg: bytes) -> bytes:
    renderer = QSvgRenderer(svg)
    size = QSizeF(renderer.defaultSize())
    size *= min(_PNG_SCALE, sqrt(_MOST_PIXELS / (size.width() * size.height())))
    image = QImage(size.toSize(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        renderer.render(painter)
    buffer = QBuffer()
    if not QImageWriter(buffer, b"png").write(image):
        raise UserError("The diagram is too large for a PNG file; save it as SVG.")
    return bytes(buffer.data().data())

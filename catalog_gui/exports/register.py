"""The register of personal data as a CSV file. What was not checked follows in the same columns."""

import csv
import io

from catalog_gui.content.formulas import defused
from catalog_gui.exports.request import Rendered, Rendering, Request
from catalog_gui.exports.text import visible
from catalog_gui.model.progress import Progress
from catalog_gui.study.personal_data.register import register_of, unchecked_in

_COLUMNS = (
    "status",
    "risk",
    "dataset",
    "place",
    "column",
    "holds",
    "reason",
    "why_this_risk",
    "owner",
    "rows",
)


def render(request: Request) -> Rendering:
    catalog, text = request.catalog, io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)

    def write(*texts: str | None, rows: int | None = None) -> None:
        writer.writerow((*(defused(visible(each or "")) for each in texts), rows))

    yield Progress("Exporting", 0, len(catalog.datasets), "datasets")
    for entry in register_of(catalog, catalog.datasets):
        dataset = entry.dataset
        where = (dataset.name, catalog.shown_path(dataset.root, dataset.place), entry.column)
        what = (entry.kind, entry.reason, entry.why_risk)
        write(entry.decision, entry.risk, *where, *what, dataset.owner, rows=dataset.row_count)
    for each in unchecked_in(catalog, catalog.datasets, ""):
        name, owner = (each.dataset.name, each.dataset.owner) if each.dataset else ("", "")
        write("not checked", "", name, each.place, "", "", each.reason, "", owner)
    return Rendered(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read UTF-8.

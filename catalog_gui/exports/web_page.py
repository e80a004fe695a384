"""One page that needs no network. It can be read without scripts; the script adds the search."""

from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from catalog_gui.exports import text
from catalog_gui.exports.caveats import (
    caveats,
    copy_sentences,
    files_without_dataset,
    open_questions_by_dataset,
)
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.model import wording
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import match_text

# The browser runs our script alone and fetches nothing, whatever a name may hold.
_POLICY = "default-src 'none'; img-src data:; style-src '{style}'; script-src '{script}'"
_FILES_SHOWN = 10
_FIELDS_SHOWN = 5000
_OTHER_FILES_SHOWN = 1000


def render(request: Request) -> Rendering:
    catalog = request.catalog
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(text=text, wording=wording, walk_fields=walk_fields, caveats=caveats)
    environment.globals.update(files_shown=_FILES_SHOWN, fields_shown=_FIELDS_SHOWN)
    environment.globals.update(match_text=match_text)
    card = environment.from_string(_resource("dataset.html"))
    changed = {change.id for change in catalog.changes}
    asked = open_questions_by_dataset(catalog)
    copies, present = copy_sentences(catalog), {dataset.id for dataset in catalog.datasets}
    keys = KeyBook(catalog)
    referring = grouped(
        (join for join in keys.joins if join.standing.is_settled), lambda join: join.link.parent
    )
    folders: dict[str, list[Markup]] = {}

    def add_card(dataset: Dataset) -> None:
        html = card.render(
            dataset=dataset,
            path=catalog.path_of(dataset),
            keys=keys,
            referring=[join for join in referring.get(dataset.id, ()) if join.link.child != dataset.id],
            changed=dataset.id in changed,
            copy=copies.get(dataset.id),
            present=present,
            questions=asked.get(dataset.id, ()),
        )
        folders.setdefault(catalog.shown_path(dataset.root, dataset.folder.partition("/")[0]), []).append(
            Markup(html)
        )

    yield from each_dataset(catalog, add_card)
    style, script = _resource("page.css"), _resource("page.js")
    sizes = {
        (dataset.root, member.entry.path): member.entry.size
        for dataset in catalog.datasets
        for member in dataset.members
    }
    unread, documents = files_without_dataset(catalog)
    page = environment.from_string(_resource("page.html")).render(
        catalog=catalog,
        folders=folders,
        present=present,
        formats=Counter(dataset.format for dataset in catalog.datasets).most_common(),
        file_count=len(sizes),
        size=sum(sizes.values()),
        field_count=sum(len(dataset.fields) for dataset in catalog.datasets),
        finding_count=len(catalog.findings) + sum(len(dataset.findings) for dataset in catalog.datasets),
        others=sorted(unread, key=lambda file: (not file.description, not file.owner, file.kind)),
        documents=documents,
        others_shown=_OTHER_FILES_SHOWN,
        style=Markup(style),
        script=Markup(script),
        policy=_POLICY.format(style=_digest(style), script=_digest(script)),
    )
    return Rendered(text.visible(page).encode())


def _resource(name: str) -> str:
    return files("catalog_gui.resources").joinpath("web_page", name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()

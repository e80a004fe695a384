"""One page that needs no network. It is whole without scripts, which add the search and the filters."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup
from msgspec.structs import replace

from catalog_gui.content.sensitive.tags import REJECTED_PREFIX
from catalog_gui.exports import text
from catalog_gui.exports.caveats import (
    caveats,
    copy_sentences,
    files_without_dataset,
    open_questions_by_dataset,
)
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.model import wording
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, total_files, total_size
from catalog_gui.model.history import by_event
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.study.briefing import Briefing, briefing_of, headlines_of
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import match_text
from catalog_gui.study.personal_data.register import RegisterEntry, register_summary

# The browser runs our script alone and fetches nothing, whatever a name may hold.
_POLICY = "default-src 'none'; img-src data:; style-src '{style}'; script-src '{script}'"
_FILES_SHOWN = 1000
_FIELDS_SHOWN = 5000
_UNREAD_FILES_SHOWN = 5000
_TOP_FOLDER = "."
_DEEPEST_LISTED = 8


class _ListedFolder(Value, frozen=True):
    path: str
    datasets: Sequence[Dataset]  # With those of the folders below.
    own: Sequence[Dataset]  # Those in no listed folder below.
    below: Sequence["_ListedFolder"]

    @property
    def title(self) -> str:
        return "Top folder" if self.path == _TOP_FOLDER else self.path

    @property
    def files(self) -> int:
        return total_files(self.datasets)

    @property
    def size(self) -> int:
        return total_size(self.datasets)


def render(request: Request) -> Rendering:
    catalog = request.catalog
    briefing = _briefing_for_others(request)
    environment = _environment(catalog, briefing)
    card = environment.get_template("dataset.html").module.card  # type: ignore[attr-defined]
    cards: dict[str, Markup] = {}
    tagged: dict[str, list[Dataset]] = {}

    def add_card(dataset: Dataset) -> None:
        fields = list(walk_fields(dataset.fields))
        on_fields = (tag for _, field in fields for tag in field.tags if not tag.startswith(REJECTED_PREFIX))
        tags = dict.fromkeys((*dataset.tags, *on_fields))
        for tag in tags:
            tagged.setdefault(tag, []).append(dataset)
        cards[dataset.id] = card(dataset, _folder_of(catalog, dataset), fields, tags, _file_names(dataset))

    yield from each_dataset(catalog, add_card)
    style, script = _resource("page.css"), _resource("search.js") + _resource("page.js")
    folders = _folders(catalog, catalog.datasets)
    unread, documents = files_without_dataset(catalog)
    page = environment.get_template("page.html").render(
        headlines=headlines_of(briefing),
        cards=cards,
        events=by_event([each.change for each in briefing.changed if each.change]),
        folders=folders,
        all_folders=list(_flattened(folders)),
        tagged=sorted(tagged.items(), key=lambda pair: (-len(pair[1]), pair[0].casefold())),
        formats=grouped(catalog.datasets, lambda dataset: dataset.format),
        findings=grouped(briefing.findings, lambda found: found[1].kind),
        unread=sorted(unread, key=lambda file: (not file.description, not file.owner, file.kind)),
        documents=documents,
        style=Markup(style),
        script=Markup(script),
        policy=_POLICY.format(style=_digest(style), script=_digest(script)),
    )
    return Rendered(text.visible(page).encode())


def _briefing_for_others(request: Request) -> Briefing:
    """A question about no dataset is the steward's alone. A copy is one even if its original stays behind."""
    catalog = request.catalog
    questions = tuple(each for each in catalog.questions if each.datasets)
    among_all = replace(catalog, datasets=request.whole.datasets, questions=questions)
    return briefing_of(among_all, catalog.datasets)


def _environment(catalog: Catalog, briefing: Briefing) -> Environment:
    """With what both templates look up. The mappings are by a dataset's id."""
    environment = Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    keys = KeyBook(catalog)
    joins = [join for join in keys.joins if join.standing.is_believed]
    personal = (each for each in briefing.register if each.decision != "rejected")
    environment.globals.update(
        text=text,
        counted=wording.counted,
        size_text=wording.size_text,
        iso_time=wording.iso_time,
        some_of=wording.some_of,
        caveats=caveats,
        match_text=match_text,
        register_summary=register_summary,
        field_rows=_field_rows,
        encoded=cache(lambda name: quote(name, safe="/:")),
        files_shown=_FILES_SHOWN,
        fields_shown=_FIELDS_SHOWN,
        unread_shown=_UNREAD_FILES_SHOWN,
        catalog=catalog,
        briefing=briefing,
        keys=keys,
        names={dataset.id: dataset.name for dataset in catalog.datasets},
        joins_from=grouped(joins, lambda join: join.link.child),
        joins_to=grouped((j for j in joins if j.link.child != j.link.parent), lambda join: join.link.parent),
        broken=grouped(briefing.broken, lambda each: each.dataset),
        changed=grouped(briefing.changed, lambda each: each.dataset),
        found=grouped(briefing.findings, lambda found: found[0] and found[0].id),
        asked=open_questions_by_dataset(catalog),
        personal=grouped(personal, lambda each: each.dataset.id),
        # Never the files in no dataset, among which are documents.
        unchecked={each.dataset.id: each.reason for each in briefing.unchecked if each.dataset},
        copies=copy_sentences(catalog),
        stale={each.dataset.id: each.reason for each in briefing.stale},
    )
    return environment


def _field_rows(
    dataset: Dataset,
    fields: Sequence[tuple[FieldPath, Field]],
    key: Sequence[str],
    personal: Sequence[RegisterEntry],
) -> Iterator[tuple[str, str, str, str, tuple[object, ...] | None]]:
    """Plain text for the template, which is slow to look up attributes. Few rows have the last part."""
    proposed = {each.field: each.kind for each in personal if each.decision == "proposed"}
    # Text and sheets declare no types, so their native ones only repeat ours.
    declares_types = not any(each.table and each.table.dialect for each in dataset.members[-1:])
    for path, field in fields[:_FIELDS_SHOWN]:
        is_key, kind, marks = len(path) == 1 and field.name in key, proposed.get(path), None
        if is_key or kind or field.tags or field.properties or field.description_source or not field.nullable:
            remarks = text.properties_text(text.field_properties(field))
            marks = is_key, kind, field.tags, field.nullable, remarks
        type_text = text.type_text(field)
        native_type = field.native_type if declares_types and field.native_type != type_text else ""
        yield ".".join(path), type_text, native_type, field.description or "", marks


def _file_names(dataset: Dataset) -> list[str]:
    """From the dataset's folder on, so that a search for a folder does not find each file in it."""
    folder = f"{dataset.folder}/"
    return [path.removeprefix(folder) for path in dataset.files]


def _folder_of(catalog: Catalog, dataset: Dataset) -> str:
    return catalog.shown_path(dataset.root, dataset.folder) or _TOP_FOLDER


def _folders(catalog: Catalog, datasets: Sequence[Dataset], depth: int = 1) -> list[_ListedFolder]:
    """Those at this depth. Below the top, folders that only hold a dataset each would repeat the list."""

    def folder_at_depth(dataset: Dataset) -> str | None:
        parts = _folder_of(catalog, dataset).split("/")
        return "/".join(parts[:depth]) if depth <= min(len(parts), _DEEPEST_LISTED) else None

    groups = {path: group for path, group in grouped(datasets, folder_at_depth).items() if path}
    if depth > 1 and all(len(group) == 1 for group in groups.values()):
        return []
    folders = []
    for path, group in groups.items():
        below = _folders(catalog, group, depth + 1)
        deeper = {dataset.id for folder in below for dataset in folder.datasets}
        folders.append(_ListedFolder(path, group, [each for each in group if each.id not in deeper], below))
    return folders


def _flattened(folders: Sequence[_ListedFolder]) -> Iterator[_ListedFolder]:
    for folder in folders:
        yield folder
        yield from _flattened(folder.below)


def _resource(name: str) -> str:
    return files("catalog_gui.resources").joinpath("web_page", name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()

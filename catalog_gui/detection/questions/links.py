"""Links that lead out of the root. What lies there may be someone else's, so it is read only when asked."""

import os
from collections.abc import Iterator, Sequence
from typing import ClassVar

from msgspec.structs import replace

from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.inventory import OutsideLink
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import quoted

# Nobody knows how many files lie behind a link to a folder. It is often a whole drive.
_FILES_IN_A_LINKED_FOLDER = 100


class FollowLinks(QuestionKind, frozen=True):
    kind: ClassVar[str] = "symlink"

    first: str
    count: int
    target: str

    def message(self) -> str:
        if self.count == 1:
            return f"The link {quoted(self.first)} leads out of the root, to {self.target}. Follow it?"
        links = f"{quoted(self.first)} and {self.count - 1:,} more"
        return f"The links {links} lead out of the root, to {self.target}. Follow them?"

    def does(self, yes: bool) -> str:
        if yes:
            return f"What links lead to in {self.target} is scanned, now and later."
        return "What lies there stays out of the catalog."

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        settings = catalog.settings
        return replace(settings, link_targets=(*settings.link_targets, self.target)) if yes else settings


def link_questions(links: Sequence[OutsideLink]) -> Iterator[Question]:
    """One for each folder that links lead into."""
    by_folder = grouped(links, lambda link: link.target if link.is_folder else os.path.dirname(link.target))
    for folder, alike in by_folder.items():
        target = folder if len(alike) > 1 else alike[0].target
        paths = sorted(link.path for link in alike)
        files = sum(_FILES_IN_A_LINKED_FOLDER if link.is_folder else 1 for link in alike)
        yield FollowLinks(paths[0], len(paths), target).ask((target,), files=paths, consequence=files)

"""Random runs of what happens to a lake and its catalog. `NOTE_SEQUENCES=1000` runs more of them."""

import os
import random
import shutil
from contextlib import suppress

import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.detection.corrections.edits import merged, split
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteEdit, is_mask
from catalog_gui.store.notes.edits import note_text
from catalog_gui.workspace.workspace import Workspace

STEPS = 12
# The last two undo a merge with a rule on a folder that has since moved.
SEEDS = sorted({*range(int(os.environ.get("NOTE_SEQUENCES", 36))), 528, 843})
TREES = "apple birch cedar daisy elder fern gorse hazel iris larch maple nettle olive poppy rowan sage"
FEEDS = {
    "eggs": "id,size,phone",
    "milk": "id,size,phone",
    "cheese": "wheel,age,phone",
    "staff": "badge,name,pay",
}


class Story:
    """Knows each file by the number that it holds, wherever it has gone."""

    def __init__(self, lake, catalog, seed):
        self.lake, self.catalog, self.chance = lake, catalog, random.Random(seed)
        self.names = iter(self.chance.sample(TREES.split(), 16))
        self.told = []
        self.homes = {}  # The numbers of each feed's files, by its first description.
        self.texts = {}  # The numbers of the files that each text was written about.
        self.ids = {}
        self.masks = set()  # A file's number and a column.
        self.undos = []
        self.colleague = None
        self.files = 0
        for feed, header in FEEDS.items():
            self.homes[f"About {feed}"] = {
                self.deliver(lake / feed, feed, header) for _ in range(self.chance.randint(2, 5))
            }
        self.workspace = Workspace.open(str(lake), catalog_file=catalog)
        self.scan()
        for dataset in self.workspace.catalog.datasets:
            for text, home in self.homes.items():
                if home == self.held[dataset.id]:
                    self.workspace.edit_notes([NoteEdit(dataset.id, (), "description", text)])
                    self.texts[text], self.ids[text] = set(home), dataset.id
        self.annotate()

    def deliver(self, folder, name, header):
        self.files += 1
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}_2025-01-{self.files:02}.csv").write_text(f"{header}\n{self.files + 100},5,6\n")
        return self.files

    @staticmethod
    def numbers(workspace):
        datasets = workspace.catalog.within("").datasets
        return {each.id: {int(path[-6:-4]) for path in each.files} for each in datasets}

    @property
    def held(self):
        return self.numbers(self.workspace)

    def scan(self):
        follow(self.workspace.scan())

    def folder(self):
        return self.chance.choice(sorted({file.parent for file in self.lake.rglob("*.csv")}))

    def move(self):
        target = self.lake / self.chance.choice(("", "old")) / next(self.names)
        target.parent.mkdir(exist_ok=True)
        self.folder().rename(target)
        self.scan()

    def copy_and_delete(self):
        shutil.copytree(folder := self.folder(), self.lake / next(self.names), copy_function=shutil.copyfile)
        if len(self.told) % 2:  # A slow rename.
            self.scan()
        shutil.rmtree(folder)
        self.scan()

    def swap(self):
        one, other, aside = self.folder(), self.folder(), self.lake.with_name("aside")
        if one != other:
            for old, new in ((one, aside), (other, one), (aside, other)):
                old.rename(new)
            self.scan()

    def new_delivery(self):
        sibling = self.chance.choice(sorted(self.lake.rglob("*.csv")))
        feed = sibling.name.partition("_")[0]
        number = self.deliver(sibling.parent, feed, FEEDS[feed])
        self.scan()
        (fellows,) = (files for files in self.held.values() if number in files)
        self.homes[f"About {feed}"].add(number)
        for files in filter(
            None, (*self.texts.values(), *(self.colleague[0].values() if self.colleague else ()))
        ):
            if files & (fellows | self.homes[f"About {feed}"]):
                files.add(number)

    def regroup(self, workspace, settings):
        before = workspace.settings
        follow(workspace.apply_settings(settings))
        if workspace is self.workspace:
            self.undos.append(lambda: follow(workspace.apply_settings(before)))

    def merge(self, workspace=None):
        workspace = workspace or self.workspace
        found = workspace.catalog.within("")
        if len(found.datasets) > 1:
            chosen = self.chance.sample(found.datasets, 2)
            self.regroup(workspace, merged(found.settings, chosen, next(self.names), catalog=found))

    def split(self, workspace=None):
        workspace = workspace or self.workspace
        found = workspace.catalog.within("")
        dataset = self.chance.choice(found.datasets)
        paths = self.chance.sample(dataset.files, self.chance.randint(1, len(dataset.files)))
        with suppress(UserError):
            self.regroup(workspace, split(found.settings, dataset, paths, next(self.names), catalog=found))

    def change_strategy(self):
        strategy = self.chance.choice(("auto", "folders", "parts", "similarity"))
        self.regroup(self.workspace, replace(self.workspace.settings, strategy=strategy))

    def undo(self):
        if self.undos:
            self.undos.pop()()

    def notes_on(self, workspace):
        """Writes a property and a mask, and returns the texts and the masks that must hold."""
        dataset = self.chance.choice(workspace.catalog.within("").datasets)
        text, field = f"Note {len(self.told)}", self.chance.choice(dataset.fields).name
        edits = [
            NoteEdit(dataset.id, (), f"property:{text}", text),
            NoteEdit(dataset.id, (field,), "tags", "pii"),
        ]
        undo = workspace.edit_notes(edits, add_tags=True)
        holders = [each for each in dataset.members if field in {f.name for f in each.table.schema.fields}]
        masks = {(int(each.entry.path[-6:-4]), field) for each in holders} if len(undo) == 2 else set()
        return {text: self.numbers(workspace)[dataset.id]}, masks, undo

    def annotate(self):
        self.expect(*self.notes_on(self.workspace))

    def expect(self, texts, masks, undo):
        new = masks - self.masks
        self.texts |= texts
        self.masks |= masks

        def take_back():
            undo() if callable(undo) else self.workspace.edit_notes(undo)
            self.masks -= new
            for text in texts:
                self.texts[text] = None

        self.undos.append(take_back)

    def merge_catalogs(self):
        """A colleague takes a copy and works on it. The next time, their work comes back."""
        theirs = self.catalog.with_name("theirs.catalog")
        if self.colleague:
            intake = self.workspace.merge(theirs).intake
            merged_once = self.workspace.catalog
            self.workspace.merge(theirs)
            assert self.workspace.catalog == merged_once, self.told
            self.expect(*self.colleague, lambda: self.workspace.take_back(intake))
            self.colleague = None
            return
        self.workspace.save_as(theirs)
        self.workspace = Workspace.open(str(self.catalog))
        self.undos.clear()
        other = Workspace.open(str(theirs))
        self.chance.choice((self.merge, self.split, lambda _: None))(other)
        self.colleague = self.notes_on(other)[:2]

    def check(self):
        found, held = self.workspace.catalog.within(""), self.held
        assert len(held) == len(found.datasets)
        kept = {note_text(orphan.note.value) for orphan in found.orphans}
        for dataset in found.datasets:
            shown = {dataset.description, *dict(dataset.properties).values()} - {None}
            kept |= shown
            for text in shown:
                assert held[dataset.id] & (self.texts[text] or set()), (
                    f"{text} is misplaced on {dataset.name}"
                )
            for text, home in self.homes.items():
                if held[dataset.id] == home and text in self.texts:
                    assert dataset.description == text, f"{text} has not come home"
                    assert dataset.id == self.ids[text]
            tagged = {field.name for field in dataset.fields if "pii" in field.tags}
            assert {name for file, name in self.masks if file in held[dataset.id]} <= tagged, "a mask is lost"
        assert kept >= {text for text, files in self.texts.items() if files}, "a note is lost"


class StoryOfTwoRoots(Story):
    """The second root starts as an exact copy of the first, and has notes of its own."""

    def __init__(self, lake, catalog, seed):
        super().__init__(lake, catalog, seed)
        self.twin = shutil.copytree(lake, lake.with_name("twin"))
        self.add_or_remove_the_twin()
        datasets = self.workspace.catalog.within("twin").datasets
        self.twins = {each.id: f"Twin of {each.name}" for each in datasets}
        self.workspace.edit_notes([NoteEdit(id, (), "description", text) for id, text in self.twins.items()])

    @property
    def has_twin(self):
        return len(self.workspace.catalog.roots) == 2

    def add_or_remove_the_twin(self):
        if self.has_twin:
            self.workspace.remove_root("twin")
        else:
            self.workspace.add_root(str(self.twin))
            self.scan()

    def remove_and_add_again(self):
        if not self.has_twin:
            self.add_or_remove_the_twin()
        before = self.workspace.catalog.within("").datasets
        self.workspace.remove_root("lake")
        kept = {note_text(orphan.note.value) for orphan in self.workspace.catalog.orphans}
        assert kept >= {text for text, files in self.texts.items() if files}, "a note is lost"
        self.workspace.add_root(str(self.lake))
        self.scan()
        assert [each.files for each in self.workspace.catalog.within("").datasets] == [
            each.files for each in before
        ]

    def check(self):
        super().check()
        found = self.workspace.catalog
        if self.has_twin:
            twins = found.within("twin").datasets
            assert {each.id: each.description for each in twins} == self.twins
            assert not any(each.properties for each in twins)
            # A mask whose own dataset has gone passes to the same files here.
            assert all(is_mask(tag) for each in twins for field in each.fields for tag in field.tags)
        else:
            assert {orphan.note.value for orphan in found.orphans} >= set(self.twins.values())


EVENTS = (
    *(
        Story.move,
        Story.copy_and_delete,
        Story.swap,
        Story.change_strategy,
        Story.annotate,
        Story.new_delivery,
    ),
    *(Story.merge, Story.split, Story.undo, Story.merge_catalogs) * 2,
)


ROOT_EVENTS = (StoryOfTwoRoots.add_or_remove_the_twin, StoryOfTwoRoots.remove_and_add_again) * 2


@pytest.mark.usefixtures("without_workers")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_sequence_loses_a_note_or_puts_one_on_other_data(seed, lake, catalog):
    tell(Story(lake, catalog, seed), EVENTS)


@pytest.mark.usefixtures("without_workers")
@pytest.mark.parametrize("seed", SEEDS[::2])
def test_nor_does_adding_and_removing_roots(seed, lake, catalog):
    tell(StoryOfTwoRoots(lake, catalog, seed), (*EVENTS, *ROOT_EVENTS))


def tell(story, events):
    for event in story.chance.choices(events, k=STEPS):
        story.told.append(event.__name__)
        print(event.__name__)
        event(story)
        story.check()
    assert Workspace.open(str(story.catalog)).catalog == story.workspace.catalog

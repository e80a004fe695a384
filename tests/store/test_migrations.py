import shutil

import pytest

from catalog_gui.cli.output import follow
from catalog_gui.model.settings import Settings
from tests.store.make_fixture import FOLDER, write_lake

pytestmark = pytest.mark.usefixtures("without_workers")
# `farm` is eggs and cheese, less an owner and a tag that it had from cheese. `first` was split from staff.
REGROUPED = FOLDER / "regrouped-by-1.0.0.catalog"


def notes(found):
    return {
        each.name: (each.description, each.owner, each.tags, [f.name for f in each.fields if f.tags])
        for each in found.datasets
    }


def test_a_merge_and_a_split_of_format_1_show_as_they_did_and_can_be_undone(catalog, reopen, lake):
    shutil.copy(REGROUPED, catalog)
    write_lake(lake, "regrouped")
    workspace = reopen()
    staff = "About staff", None, (), []
    assert notes(workspace.catalog) == {
        "farm": ("About eggs", None, ("ripe",), ["age"]),
        "staff": staff,
        "first": staff,
    }
    assert [orphan.note.value for orphan in workspace.catalog.orphans] == ["About cheese", "Bo"]

    found = follow(workspace.apply_settings(Settings()))

    assert notes(found) == {
        "eggs": ("About eggs", None, ("ripe",), []),
        "cheese": ("About cheese", "Bo", ("ripe",), ["age"]),
        "staff": staff,
    }
    assert found.orphans == ()


def test_two_copies_that_are_migrated_apart_merge_without_repeats(catalog, reopen, tmp_path):
    shutil.copy(REGROUPED, catalog)
    assert reopen().merge(shutil.copy(REGROUPED, tmp_path / "theirs.catalog")).intake.edits == ()

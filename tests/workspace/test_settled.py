"""A dataset that the steward reviewed is regrouped only with their consent."""

import pytest

from catalog_gui.detection import group as grouping
from catalog_gui.detection.strategies.folders import group_by_folders

ROWS = "year,births,deaths,population\n2020,1,2,30\n2021,3,4,50\n"
STATES = ("Alabama", "Alaska", "Arizona", "Colorado", "Idaho", "Montana", "Nevada", "Oregon", "Texas", "Utah")


def sizes(found):
    return sorted(len(dataset["files"]) for dataset in found["datasets"])


def regroupings(found):
    return [question for question in found["questions"] if question["kind"] == "regroup"]


@pytest.fixture
def reviewed(write, scan, run, tmp_path):
    """A lone file is confirmed, and then its nine siblings arrive."""
    write("states/Ohio.csv", ROWS)
    catalog = tmp_path / "lake.catalog"
    (ohio,) = scan("--catalog", catalog)["datasets"]
    run("annotate", catalog, ohio["id"], "--status", "confirmed")
    for number, state in enumerate(STATES):
        write(f"states/{state}.csv", f"{ROWS}2022,{number},1,9\n")
    return catalog, ohio


def test_new_files_do_not_regroup_a_confirmed_dataset_but_ask(reviewed, scan):
    catalog, ohio = reviewed
    assert sizes(scan()) == [11]

    found = scan(source=catalog)

    kept = next(each for each in found["datasets"] if each["id"] == ohio["id"])
    assert (kept["name"], kept["files"], kept["status"]) == (ohio["name"], ohio["files"], "confirmed")
    (question,) = regroupings(found)
    assert (question["datasets"], [len(files) for files in question["if_yes"]]) == ([ohio["id"]], [11])
    assert regroupings(scan(source=catalog)) == [question]


def test_a_no_keeps_it_apart_and_is_not_asked_again(reviewed, scan, run, write):
    catalog, _ = reviewed
    run("answer", catalog, regroupings(scan(source=catalog))[0]["id"], "no")
    write("states/Vermont.csv", ROWS + "2022,7,7,7\n")

    found = scan(source=catalog)

    assert (sizes(found), regroupings(found)) == ([1, 11], [])


def test_a_yes_regroups_it_and_can_be_taken_back(reviewed, scan, run):
    catalog, ohio = reviewed
    (question,) = regroupings(scan(source=catalog))

    run("answer", catalog, question["id"], "yes")
    assert sizes(scan(source=catalog)) == [11]

    run("answer", catalog, question["id"], "undo")
    found = scan(source=catalog)
    assert [each["id"] for each in found["datasets"] if each["files"] == ohio["files"]] == [ohio["id"]]
    assert regroupings(found) == [question]


def test_a_confirmed_series_still_grows(write, scan, run, tmp_path):
    write("sales_2025-01.csv", ROWS)
    catalog = tmp_path / "lake.catalog"
    run("annotate", catalog, scan("--catalog", catalog)["datasets"][0]["id"], "--status", "confirmed")
    write("sales_2025-02.csv", ROWS)

    found = scan(source=catalog)

    assert (sizes(found), found["questions"]) == ([2], [])


def test_the_stewards_own_pattern_regroups_it_without_a_question(reviewed, scan):
    found = scan("--pattern", "states=.*[.]csv", source=reviewed[0])
    assert (sizes(found), regroupings(found)) == ([11], [])


@pytest.mark.parametrize(("notes", "expected"), [(True, [2]), (False, [1, 1])])
def test_an_upgrade_splits_only_a_dataset_without_notes(
    write, scan, run, tmp_path, monkeypatch, notes, expected
):
    write("shop/orders.csv", "id,total\n1,2\n")
    write("shop/staff.csv", "who,age\nCy,30\n")
    catalog = tmp_path / "lake.catalog"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("catalog_gui.__version__", "1.5")
        earlier_release.setattr(
            grouping,
            "group_automatically",
            lambda found, settings, *_: (group_by_folders(found, settings), []),
        )
        (shop,) = scan("--catalog", catalog)["datasets"]
        if notes:
            run("annotate", catalog, shop["id"], "--owner", "Ada")

    found = scan(source=catalog)

    assert (sizes(found), len(regroupings(found))) == (expected, int(notes))

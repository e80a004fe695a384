import pytest

from tests.detection.lakes import CLICKS, CODES, ORDERS, alike, grouping, ids
from tests.detection.layouts import PEOPLE, TOOLS, Answer

LAYOUTS = TOOLS | PEOPLE


def files_of(layout):
    return {
        path: content
        for part in layout
        for path, content in (part.files if isinstance(part, Answer) else part).items()
    }


@pytest.mark.parametrize("title", LAYOUTS)
def test_a_layout_is_grouped_as_a_steward_would(title):
    layout = LAYOUTS[title]

    found = grouping(files_of(layout))

    answers = [(part.name, sorted(part.files), part.keys) for part in layout if isinstance(part, Answer)]
    assert sorted((each.name, each.files, each.partition_keys) for each in found.datasets) == sorted(answers)
    left_out = [path for part in layout if not isinstance(part, Answer) for path in part]
    assert [entry.path for entry in found.unassigned] == sorted(left_out)


def test_a_long_feed_with_random_ids_takes_no_file_that_only_has_their_length():
    feed = [f"in/clicks_{id}.csv" for id in ids(200, 16)]
    others = ["in/clicks_zoned_by_country.csv", "in/orders_x7Kq2mZp0aB3cD4e.csv"]

    found = grouping(alike(CLICKS, *feed) | alike(ORDERS, *others[1:]) | alike(CODES, others[0]))

    assert sorted(dataset.files for dataset in found.datasets) == sorted(
        [sorted(feed), others[:1], others[1:]]
    )

import pytest

from tests.detection.lakes import grouping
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

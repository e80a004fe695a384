import re
import shlex
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs/patterns.md").read_text(encoding="utf-8")


def test_the_commands_in_the_manual_print_what_it_shows(piped):
    (paths,) = re.findall(r"```text\n(.*?)```", MANUAL, re.S)
    sessions = re.findall(r"\$ catalog-gui (.*?) < paths.txt\n(.*?)```", MANUAL, re.S)
    assert len(sessions) == 2

    for command, shown in sessions:
        _, output, errors = piped(paths.splitlines(), *shlex.split(command))
        assert errors + output == shown


def test_the_examples_in_the_manual_give_their_entities(match):
    examples = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \|$", MANUAL, re.M)
    assert examples

    for path, expression, entity in examples:
        assert match(expression, [path])["entities"] == {entity: [path]}

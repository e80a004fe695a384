"""Does all that README.md and docs/ show, and holds their links, options and labels to the program."""

import ast
import importlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import click
import pytest

from catalog_gui.__main__ import main
from catalog_gui.cli.app import COMMANDS, commands
from catalog_gui.model.settings import Classifier, Placement
from tests.exports.test_metadata_files import DATAHUB
from tests.s3_server import bucket

__all__ = ["bucket"]

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
FIRST_PAGE = PROJECT / "docs/guide/see-what-is-there.md"  # Its commands make what all others start from.
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
INLINE_COMMAND = re.compile(r"(catalog-gui|python3?|pip|\S+/bin/\w+) ")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
OPEN_AND_QUIT = """
import sys
from PySide6.QtCore import QTimer
from catalog_gui.__main__ import main
from catalog_gui.gui.app import start_application

app = start_application()
QTimer.singleShot(0, lambda: app.exit(0 if any(each.isVisible() for each in app.topLevelWidgets()) else 1))
sys.exit(main([]))
"""

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())


def text_of(file):
    return file.read_text(encoding="utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def spans_of(page):
    return re.findall(r"`([^`]+)`", prose_of(page))


def links_of(page):
    return re.findall(r"\]\((?!https://)([^)]+)\)", re.sub(r"`[^`]+`", "", prose_of(page)))


def examples_of(page):
    """Each with its language: the blocks, and then the commands within sentences."""
    inline = [("sh", span) for span in spans_of(page) if INLINE_COMMAND.match(span) and ".NAME" not in span]
    return BLOCK.findall(text_of(page)) + inline


class Reader:
    """Follows a page from top to bottom. Each method takes a block of its language."""

    def __init__(self, request, servers):
        self._fixture, self._servers = request.getfixturevalue, servers
        self._run = self._fixture("run")

    def follow(self, page):
        for language, example in examples_of(page):
            assert language in ("sh", "console", "text", "toml", "sql", "python"), f"Nothing runs {example}"
            getattr(self, language)(example)

    def sh(self, lines):
        for line in lines.splitlines():
            status = re.search(r"# exits with (\d)", line)
            for command in line.partition(" #")[0].split("&&"):
                self._command(command.strip(), int(status[1]) if status else 0)

    def console(self, session):
        for step in session.split("$ ")[1:]:
            command, _, shown = step.partition("\n")
            assert self._command(command) == shown

    def text(self, lines):
        Path("paths.txt").write_text(lines, encoding="utf-8")

    def toml(self, settings):
        Path("settings.toml").write_text(settings, encoding="utf-8")
        self._command("catalog-gui scan lake/sales/targets --jobs 1 --settings settings.toml")

    def sql(self, query):
        assert json.loads(self._command(f"catalog-gui query lake.catalog --json {shlex.quote(query)}"))[
            "rows"
        ]

    def python(self, code):
        if "datahub" not in code:
            exec(code, {})
            return
        python = self._fixture("outside_program")("DataHub, in .venv-datahub,", DATAHUB.exists() and DATAHUB)
        subprocess.run(
            [python, "-c", code], env=os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}, check=True
        )

    def _command(self, command, status=0):
        match shlex.split(command.removeprefix(".venv/bin/")):
            case ["catalog-gui"] | ["python", "-m", "catalog_gui"]:
                subprocess.run([sys.executable, "-c", OPEN_AND_QUIT], check=True)
            case ["catalog-gui", *arguments]:
                return self._program(arguments, status)
            case ["cp", source, target]:
                shutil.copy(source, target)
            case ["mv", source, target]:
                os.rename(source, target)
            case ["python", "-m", module, *arguments] if module.startswith(("benchmarks.", "tests.")):
                check_script(module, OPTION.findall(" ".join(arguments)))
            case ["pip", "install", extra] if extra.startswith(".["):
                extras = tomllib.loads(text_of(PROJECT / "pyproject.toml"))["project"][
                    "optional-dependencies"
                ]
                assert extra[2:-1] in extras["test"][0], "The tests' environment installs each extra."
            case _:
                assert command in automated_commands(), f"No test, check or workflow runs: {command}"
        return None

    def _program(self, arguments, expected):
        if "<" in arguments:
            *arguments, _, file = arguments
            self._fixture("monkeypatch").setattr(
                "sys.stdin", io.TextIOWrapper(io.BytesIO(Path(file).read_bytes()))
            )
        status, output, errors = self._run(*map(self._on_loopback, arguments))
        assert status == expected, f"{shlex.join(arguments)}: {errors}"
        return output

    def _on_loopback(self, argument):
        """An address gets a real server."""
        if argument.startswith("s3://"):
            bucket, folder = self._fixture("bucket"), argument.split("/", 3)[3]
            bucket.upload(Path("lake/sales/targets"), f"{folder}/")
            return f"{bucket.root}/{folder}"
        if argument.startswith("tcp://"):
            from distributed import LocalCluster

            cluster = LocalCluster(
                n_workers=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
            )
            return self._servers.enter_context(cluster).scheduler_address
        return argument


def check_script(module, options):
    """A benchmark takes minutes and public data, so it is only imported, and must know these options."""
    source = text_of(PROJECT / f"{module.replace('.', '/')}.py")
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:  # It may need a library that only it uses.
        if error.name.startswith(("catalog_gui", "benchmarks", "tests")):
            raise
    assert '__name__ == "__main__"' in source
    assert [option for option in options if f'"{option}"' not in source] == []


@cache
def automated_commands():
    """Those that `.ci/run` and the workflows run, which install the program and build it."""
    scripts = [PROJECT / ".ci/run", *(PROJECT / ".github/workflows").iterdir()]
    lines = [line for script in scripts for line in text_of(script).splitlines()]
    return {command.strip().removeprefix("run: ") for line in lines for command in line.split("&&")}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """Where the reader works. A catalog knows its lake's place, so all pages take turns in one folder."""
    desk = tmp_path_factory.mktemp("manual") / "desk"
    desk.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(desk)
        patch.setenv("CATALOG_GUI_HOME", str(desk.with_name("home")))
        for line in BLOCK.search(text_of(FIRST_PAGE))[2].splitlines():
            assert main(shlex.split(line)[1:]) == 0
    shutil.copytree(desk, desk.with_name("after the first page"))
    return desk


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples_of(page)],
    ids=lambda page: page.relative_to(PROJECT).as_posix(),
)
def test_all_that_a_page_shows_works(page, desk, request, monkeypatch):
    shutil.rmtree(desk)
    if page == FIRST_PAGE:
        desk.mkdir()
    else:
        shutil.copytree(desk.with_name("after the first page"), desk)
    monkeypatch.chdir(desk)
    with ExitStack() as servers:
        Reader(request, servers).follow(page)


def test_the_example_expressions_give_their_entities(run, monkeypatch):
    examples = re.findall(r"^\| `(.+)` \| `(.+)` \| `(.+)` \|$", text_of(PROJECT / "docs/patterns.md"), re.M)
    assert examples

    for path, expression, entity in examples:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.encode())))
        assert json.loads(run("match", "--json", expression)[1])["entities"] == {entity: [path]}


def options_of(*names):
    found = [commands.get_command(click.Context(commands), name) for name in names]
    options = {option for each in found for one in each.params for option in (*one.opts, *one.secondary_opts)}
    return {*filter(OPTION.match, options), "--help", "--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_is_in_the_reference_with_all_its_options(run, command):
    spans = spans_of(PROJECT / "docs/commands.md")

    assert run(command, "--help")[0] == 0
    assert command in {span.split()[0] for span in spans}
    assert options_of(command) - set(OPTION.findall(" ".join(spans))) == set()


def test_each_key_of_a_classifier_is_in_the_reference():
    keys = {*Classifier.__struct_fields__, *Placement.__struct_fields__} - {"name"}

    assert keys - set(spans_of(PROJECT / "docs/settings.md")) == set()


@each_page
def test_the_options_and_scripts_that_a_page_names_exist(page):
    for span in spans_of(page):
        first = span.split()[0]
        if script := re.fullmatch(r"benchmarks[./](\w+)(\.py)?", first):
            check_script(f"benchmarks.{script[1]}", OPTION.findall(span))
        elif first in COMMANDS:
            assert set(OPTION.findall(span)) <= options_of(first), span
        elif OPTION.match(span):
            assert set(OPTION.findall(span)) <= options_of(*COMMANDS), span


@cache
def texts_of_the_program():
    """Without the marks of a menu's keys, and the dots that promise a dialog."""
    trees = (ast.parse(text_of(file)) for file in (PROJECT / "catalog_gui").rglob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {str(node.value).replace("&", "").strip(" …").lower() for node in nodes}


def test_what_the_guide_has_in_bold_is_a_label_in_the_window():
    guide = "".join(map(prose_of, FIRST_PAGE.parent.iterdir()))
    labels = {label for bold in re.findall(r"\*\*(.+?)\*\*", guide) for label in bold.split(" › ")}

    assert "Try the sample lake" in labels
    assert [label for label in labels if label.lower() not in texts_of_the_program()] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, PROJECT / "CONTRIBUTING.md", PROJECT / "CHANGELOG.md"], ids=lambda p: p.name
)
def test_links_and_pictures_lead_somewhere(page):
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.is_file(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_index_has_every_page_and_every_picture_is_shown():
    def linked(*pages):
        return {(page.parent / link.partition("#")[0]).resolve() for page in pages for link in links_of(page)}

    assert set(PAGES[1:]) - linked(PAGES[0]) == set()
    assert set((PROJECT / "docs/images").iterdir()) - linked(*PAGES) == set()


def test_the_pages_that_the_code_names_exist():
    folders = ("catalog_gui", "benchmarks", "packaging")
    sources = [text_of(file) for folder in folders for file in (PROJECT / folder).rglob("*.py")]
    named = {path for source in sources for path in re.findall(r"\bdocs/[\w/-]+\.md", source)}

    assert named
    assert [path for path in named if not (PROJECT / path).is_file()] == []

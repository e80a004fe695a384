import random
from datetime import date

import pytest

from catalog_gui.model.settings import Answer, Classifier, Pattern, Rule, Settings
from catalog_gui.workspace.settings import read_settings, with_overrides, write_settings


@pytest.fixture
def file(tmp_path):
    return tmp_path / "settings.toml"


def loaded(file):
    return with_overrides(Settings(), read_settings(file))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(file, encoding):
    text = '# Für die Abteilung Einkauf, geändert im März\r\nprefix = "größe_"\r\nMatched-Only = true\r\n'
    file.write_bytes(text.encode(encoding))
    assert loaded(file) == Settings(prefix="größe_", matched_only=True)


def test_the_usual_shorthands_are_understood(file):
    file.write_text(
        "exclude = '*.bak'\npattern = ['logs=logs/.*']\ndate = 2025-01-02\njobs = '2'\nstrategy = 'Parts'\n"
        "[dataset]\nname = 'a'\nmatch = 'a/.*'\n[[classifiers]]\nname = 'b'\nskip-rows = 2\n"
    )
    assert loaded(file) == Settings(
        exclude=("*.bak",),
        patterns=(Pattern("logs", "logs/.*"),),
        date="2025-01-02",
        jobs=2,
        strategy="parts",
        rules=(Rule("a", ("a/.*",)),),
        classifiers=(Classifier("b", skip_rows=2),),
    )
    before = date.today().isoformat()
    assert before <= with_overrides(Settings(), {"date": "Today"}).date <= date.today().isoformat()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("stratgy = 'auto'", '"stratgy"; the nearest is "strategy"'),
        ("strategy = 'best'", "choose one of auto, folders, parts, similarity"),
        ("jobs = 0", '"jobs"'),
        ("files-per-folder = 'many'", '"files_per_folder"'),
        ("similarity_threshold = 70", '"similarity_threshold"'),
        ("path-separator = ':'", '"path_separator"'),
        ("path-separator = '::'", '"path_separator"'),
        ("date = '2025-02-30'", "2025-02-30"),
        ("archive-pattern = '('", '"archive_pattern"'),
        ("include = [1]", '"include 1"'),
        ("on-change = 'keep'\non_change = 'keep'", '"on_change" is given twice'),
        ("[[pattern]]\nname = 'logs'\nexpression = 'a{logicalEntity:'", 'pattern "logs"'),
        ("[[pattern]]\nname = 'logs'", 'needs "expression"'),
        ("[[dataset]]\nname = 'sold'\nmatch = ['[']", 'rule "sold"'),
        ("[[classifier]]\nname = 'feed'\ndelimeter = ';'", 'the nearest is "delimiter"'),
        ("[[family]]\nmatch = 'a/{}'\ncolums = ['id']", 'the nearest is "columns"'),
        ("[family]\nmatch = 'a/{}'\ndatasets = 'two'", "choose one of one, several, each"),
        ("[[classifier]]\nname = 'feed'\nformat = 'tsv'", "csv, json, xml, excel"),
        ("[[classifier]]\nname = 'feed'\nencoding = 'klingon'", "no encoding called klingon"),
        ("[[classifier]]\nname = 'feed'\nrecords = '$.['", '"records"'),
        ("[[classifier]]\nname = 'feed'\ntypes = { zip = 'text' }", "types"),
        ('member-pattern = "\\d+"', "single quotes"),
        ("prefix = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_is_refused_by_name(run, lake, file, text, named):
    file.write_text(text)
    status, output, errors = run("scan", lake, "--settings", file)
    assert (status, output) == (2, "")
    assert named in errors
    assert errors.count("\n") == 1


def test_options_outrank_the_file_which_outranks_the_catalog(scan, write, file, tmp_path):
    write("a/b/staff.csv", "id,name\n1,Ada\n")
    catalog = tmp_path / "lake.catalog"

    def seen(*options, **source):
        (dataset,) = scan(*options, **source)["datasets"]
        return dataset["name"], dataset["path"]

    assert seen("--catalog", catalog, "--prefix", "saved_", "--path-separator", ".") == ("saved_staff", "a.b")
    file.write_text("prefix = 'file_'")
    assert seen("--settings", file, source=catalog) == ("file_staff", "a.b")
    assert seen("--settings", file, "--prefix", "option_", source=catalog) == ("option_staff", "a.b")
    assert seen(source=catalog) == ("option_staff", "a.b")


def test_a_file_that_is_imported_keeps_what_an_answer_added(file):
    answered, own = Classifier("visits", day_first=True), Classifier("feed", skip_rows=2)
    answer = Answer("q", True, added=Settings(classifiers=(answered,)))
    write_settings(Settings(classifiers=(own,)), file)

    after = with_overrides(Settings(classifiers=(answered,), answers=(answer,)), read_settings(file))

    assert after.classifiers == (answered, own)


def test_what_is_written_is_read_back(file):
    chance = random.Random(6)

    def text():
        return "x" + "".join(chance.choices("ab '\"\\\n\t\x7f#=[]é😀", k=chance.randrange(8)))

    for _ in range(100):
        settings = Settings(
            prefix=text(),
            matched_only=True,
            similarity_threshold=0.5,
            patterns=(Pattern(text(), text(), enabled=False),),
            rules=(Rule(text(), (r"a\d+", "it's"), sheet=text()),),
            classifiers=(Classifier(text(), header=False, columns=(text(),), types={text(): "string"}),),
        )
        write_settings(settings, file)
        assert loaded(file) == settings

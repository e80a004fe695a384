"""What a scan says of rows that its readers could not settle, or had to mend."""

from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.excel.workbook_files import xlsx_bytes

WINES = ["Merlot,Clay\nSyrah,Slate\n", "Gamay,Granite\nPinot,Chalk\n", "Malbec,Gravel\nTannat,Loam\n"]


def scanned(lake, files, workspace=None):
    for name, text in files.items():
        (lake / name).write_text(text)
    return drain((workspace or Workspace.open(str(lake))).scan())


def test_files_that_start_alike_and_go_on_differently_have_that_header(tmp_path):
    workspace = Workspace.open(str(tmp_path))
    alone = scanned(tmp_path, {"wine_2025-01.csv": "Grape,Soil\n" + WINES[0]}, workspace)
    assert (alone.datasets[0].row_count, len(alone.questions)) == (3, 1)
    assert "Grape" not in repr(alone)

    both = scanned(tmp_path, {"wine_2025-02.csv": "Grape,Soil\n" + WINES[1]}, workspace)

    (dataset,) = both.datasets
    assert ([field.name for field in dataset.fields], dataset.row_count) == (["Grape", "Soil"], 4)
    assert not both.questions


def test_versions_of_one_list_do_not_make_its_first_record_a_header(tmp_path):
    catalog = scanned(tmp_path, {"wine_2025-01.csv": WINES[0], "wine_2025-02.csv": WINES[0] + WINES[1]})
    assert "Merlot" not in repr(catalog)
    assert [question.kind for question in catalog.questions] == ["reading"]


def test_sorted_lists_that_start_with_one_person_do_not_publish_that_person(tmp_path):
    rosters = ("Ivo Silva,asthma\nKai Young,flu\n", "Dora Berg,gout\nJo Diaz,eczema\n")
    files = {
        f"roster_2025-0{month}.csv": f"Abelard Aaron,lupus\n{rest}" for month, rest in enumerate(rosters, 1)
    }
    assert "Abelard" not in repr(scanned(tmp_path, files))


def test_parts_that_each_start_otherwise_have_no_header_and_need_no_question(tmp_path):
    catalog = scanned(tmp_path, {f"part-0000{number}.csv": text for number, text in enumerate(WINES)})
    assert ([dataset.row_count for dataset in catalog.datasets], catalog.questions) == ([6], ())


def test_sheets_of_one_workbook_are_no_parts_so_each_first_row_is_still_asked_about(tmp_path):
    grids = ([line.split(",") for line in text.split()] for text in WINES)
    (tmp_path / "wines.xlsx").write_bytes(xlsx_bytes(dict(zip(("Red", "Light", "Dark"), grids, strict=True))))
    catalog = scanned(tmp_path, {})
    asked = {dataset for question in catalog.questions for dataset in question.datasets}
    assert asked == {dataset.id for dataset in catalog.datasets}


def test_ragged_mended_and_cut_rows_each_get_a_finding_with_their_count(tmp_path):
    rows = "id,street,sum\n" + "".join(f"{n},{n} Mill Lane,{n}\n" for n in range(8))
    files = {
        "cut.csv": rows + "9,Elm",
        "ragged.csv": rows + "9,Elm\n" * 2,
        "mended.csv": rows + "9,Rua, 6,1\n",
    }
    findings = {}
    for name, text in files.items():
        (tmp_path / name[:-4]).mkdir()
        (dataset,) = scanned(tmp_path / name[:-4], {name: text}).datasets
        findings |= {finding.kind: finding.message for finding in dataset.findings}
    assert findings == {
        "cut-short": "The text stops in the middle of a row in 1 file: cut.csv.",
        "ragged-rows": "There are too many cells, or too few, in 2 rows of ragged.csv.",
        "mended-rows": "An unquoted separator was read as a part of a value in 1 row of mended.csv.",
    }

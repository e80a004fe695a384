import json
import random

import pytest

from catalog_gui.demo.writers import LAST_DAY, workbook_bytes, zip_bytes
from catalog_gui.study.descriptions.prose import prose_blocks

ORDERS = "order_id,Net Total,zone\n1,5.5,a\n2,7.5,b\n"
ID, TOTAL = "Given at checkout", "In euros, with tax"
FIELDS = [{"name": "order_id", "description": ID}, {"name": "net_total", "description": TOTAL}]
TABLE = (
    f"| Type | Column | Meaning |\n|-|-|-|\n| int | `order_id` | {ID} |\n| float | net total | {TOTAL} |\n"
)
DOCUMENTS = {
    "table/README.md": TABLE,
    "bullets/README.md": f"* **order_id** (int) - {ID}\n* **net_total**: In euros,\n  with [tax](tax.md)\n",
    "brackets/README.md": f"* **order_id** *({ID})*\n* **net_total** (In euros, with tax)\n",
    "lines/readme.txt": f"ORDER_ID = {ID}\r\nNET_TOTAL = {TOTAL}\r\n".encode("utf-16"),
    "below/columns.txt": f"zone\norder_id\n- {ID}\n\nnet_total\n- {TOTAL}\n",
    "sideways/README.md": f"| Field | order_id | net_total |\n|-|-|-|\n| Description | {ID} | {TOTAL} |\n",
    "r/man/orders.Rd": r"\item{order_id}{Given at \code{\link{checkout}}} \item{net_total}{" + TOTAL + "}",
    "headings/notes.md": f"# Columns\n## order_id\n\n{ID}\n## Net Total\n{TOTAL}\n",
    "html/README.md": f"<table><tr><th>Field<th>Meaning<tr><td>order_id<td>{ID}<tr><td>net_total<td>{TOTAL}",
    "codebook/codebook.csv": f"Our codebook;\nVariable;Label\norder_id;{ID}\nnet_total;{TOTAL}\n",
    "workbook/Data dictionary.xlsx": workbook_bytes({"Sheet1": FIELDS}),
    "package/datapackage.json": json.dumps(
        {"resources": [{"path": "orders.csv", "schema": {"fields": FIELDS}}]}
    ),
    "dbt/models/schema.yml": f"models:\n- name: orders\n  columns: {json.dumps(FIELDS)}\n",
    "sidecar/orders.json": json.dumps({"order_id": {"Description": ID}, "net_total": {"Description": TOTAL}}),
}


def described(catalog, path="orders.csv"):
    dataset = next(each for each in catalog["datasets"] if path in each["files"])
    return [(field["description"], field["description_source"]) for field in dataset["fields"]]


def texts(catalog, path="orders.csv"):
    return [text for text, _ in described(catalog, path)]


def test_each_kind_of_document_describes_the_dataset_beside_it(write, study):
    for path, content in DOCUMENTS.items():
        folder = path.partition("/")[0]
        write(path, content)
        write(f"{folder}/orders.csv", ORDERS.replace("zone", f"{folder}_zone"))

    catalog = study()

    assert {path: described(catalog, f"{path.partition('/')[0]}/orders.csv") for path in DOCUMENTS} == {
        path: [(ID, path), (TOTAL, path), (None, None)] for path in DOCUMENTS
    }


def test_a_readme_in_an_archive_is_read(write, study):
    write("drop.zip", zip_bytes({"orders.csv": ORDERS.encode(), "README.md": TABLE.encode()}, LAST_DAY))

    assert texts(study(), "drop.zip!/orders.csv") == [ID, TOTAL, None]


def test_a_section_on_one_file_does_not_describe_another_with_some_of_its_columns(write, study):
    write("dogs.csv", "id,name,breed\n1,Rex,pug\n")
    write("ships.csv", "id,name,tons\n1,Ark,300\n")
    write("README.md", "## dogs.csv\n- id: On its collar\n- name: What it answers to\n- breed: Breed\n")

    catalog = study()

    assert texts(catalog, "dogs.csv") == ["On its collar", "What it answers to", None]
    assert texts(catalog, "ships.csv") == [None, None, None]


def test_a_sample_record_or_a_login_in_a_readme_is_no_description(write, study):
    write("users.csv", "user,password,email\nbo,x,bo@example.org\n")
    write("README.md", "## users.csv\nuser: admin1\npassword: hunter\nemail: ada@example.org\n")

    assert texts(study(), "users.csv") == [None, None, None]


def test_records_written_out_as_lists_are_no_descriptions(write, study):
    towns = ["Ayr", "Bath", "Cork", "Derby", "Ely"]
    write("clubs.csv", "owner,town,sport\nAda,Ayr,golf\n")
    records = [f"## Club of {town}\nowner: Mayor of {town}\ntown: Old {town}\n" for town in towns]
    write("README.md", "".join(records) + "## Last club\nowner: Bo Li\ntown: Hull\nsport: Lawn tennis\n")

    assert texts(study(), "clubs.csv") == [None, None, None]


def test_a_package_with_many_help_pages_has_its_last_one_read(write, study):
    for number in range(40):
        write(f"man/function{number}.Rd", r"\item{x}{A vector}")
    write("man/orders.Rd", DOCUMENTS["r/man/orders.Rd"])
    write("orders.csv", ORDERS)

    assert texts(study()) == [ID, TOTAL, None]


def test_the_stewards_text_wins_and_a_changed_or_deleted_readme_is_noticed(write, study, run, catalog):
    write("orders.csv", ORDERS)
    readme = write("README.md", TABLE)
    study()
    run("annotate", catalog, "orders", "--field", "Net Total", "--description", "Mine")

    readme.write_text(TABLE.replace(ID, "Given by the till"))
    unscanned = json.loads(run("study", catalog, "--json")[1])
    readme.unlink()

    assert described(unscanned) == [("Given by the till", "README.md"), ("Mine", None), (None, None)]
    assert texts(study()) == [None, "Mine", None]


def test_damaged_documents_stop_nothing(write, study):
    write("orders.csv", ORDERS)
    write("README.md", TABLE)
    write("datapackage.json", "[" * 5000)
    write("schema.yml", "description: [a: *b")
    write("codebook.xlsx", b"PK\3\4 cut short")

    assert texts(study()) == [ID, TOTAL, None]


@pytest.mark.parametrize(
    "name", ["out.csv", "out.html", "out.odcs.yaml", "datapackage.json", "out.datahub.json"]
)
def test_an_export_names_the_source_of_a_description(write, study, run, catalog, tmp_path, name):
    write("orders.csv", ORDERS)
    write("columns.md", TABLE)
    study()

    assert run("export", catalog, tmp_path / name)[0] == 0

    text = (tmp_path / name).read_text()
    assert "columns.md" in text[text.index(ID) :]


def test_any_mixture_of_markup_gives_entries_of_one_line():
    chance = random.Random(1)
    pieces = [
        "\n",
        "\n",
        "|",
        "|-|",
        "+-+",
        "# ",
        "- ",
        "  ",
        "`",
        "**",
        "a_b",
        "c d",
        ": ",
        "===",
        "<table>",
        "<tr><td>",
    ]
    entries = [
        entry
        for _ in range(1500)
        for block in prose_blocks("".join(chance.choices(pieces, k=40)))
        for entry in block.entries
    ]

    assert len(entries) > 100
    assert not any("\n" in name + text or "`" in name + text for name, text in entries)


def test_a_codebook_in_a_folder_nearby_describes_the_columns_that_it_knows(write, study):
    write("data/orders.csv", ORDERS)
    write("docs/codebook.csv", f"variable,description\norder_id,{ID}\nzone,Of the warehouse\nage,In years\n")

    assert texts(study(), "data/orders.csv") == [ID, None, "Of the warehouse"]


def test_a_surveys_list_of_questions_describes_its_answers(write, study):
    write("answers.csv", "q_years,q_tool,q_joy\n3,saw,5\n8,axe,4\n")
    asked = ["How long have you worked here?", "Which tool do you use most?", "How much do you enjoy it?"]
    rows = map(",".join, zip(asked, ["q_years", "q_tool", "q_joy"], strict=True))
    write("questions.csv", "\n".join(["Question_text,Question_name", *rows, ""]))

    assert texts(study(), "answers.csv") == asked


def test_a_dataset_is_not_described_by_one_of_its_own_files(write, study):
    for year in (2019, 2020):
        write(f"{year}/degree_dictionary.csv", "Input,Output\nMSc,A master's degree\nPhD,A doctor's degree\n")

    (dataset,) = study()["datasets"]

    assert [field["description"] for field in dataset["fields"]] == [None, None]


def test_sample_rows_and_a_programs_output_describe_nothing(write, study):
    write("orders.csv", ORDERS)
    rows, output = "order_id,zone\n1,north\n2,south", "order_id   is printed here\nzone   as is this"
    write("README.md", f"## orders.csv\n```\n{rows}\n```\n\n```output\n{output}\n```\n")

    assert texts(study()) == [None, None, None]


def test_structs_with_the_same_members_share_their_descriptions(write, study):
    side = {"goals": 1, "shots": 4}
    write("games.jsonl", f"{json.dumps({'game': 1, 'home': side, 'away': side})}\n" * 2)
    write("README.md", "- goals: Without penalties\n- shots: On target\n")

    _, *sides = study()["datasets"][0]["fields"]

    assert [[each["description"] for each in side["children"]] for side in sides] == [
        ["Without penalties", "On target"]
    ] * 2


@pytest.mark.parametrize(
    "cards",
    [
        "owner: Ann Meier\nteam: Night Owls\nrole: Goalkeeper\n",
        "owner: Somebody Else\nteam: Early Birds\nrole: Striker\n",
        "## One\nteam: Sky Larks\nrole: Wing half\n## Two\nteam: Red Kites\nrole: Left back\n",
        "| Field | Content |\n|-|-|\n| team | Night Owls |\n| role | Sweeper |\n",
    ],
)
def test_one_or_two_records_written_as_a_list_are_no_descriptions(write, study, cards):
    names = [f"{first} {last}" for first in ("Ann", "Maria", "John") for last in ("Meier", "Smith", "Jones")]
    write("club.csv", "owner,team,role\n" + "".join(f"{name},Night Owls,Goalkeeper\n" for name in names))
    write("README.md", cards)

    assert texts(study(), "club.csv") == [None, None, None]


def test_a_sentence_or_a_list_of_codes_describes_a_field_of_the_readmes_own_folder(write, study):
    write("shop/orders.csv", ORDERS)
    write("depot/orders2.csv", ORDERS.replace("5.5", "6.5"))
    sentence = "The order_id column is filled at checkout."
    write("shop/README.md", f"We sell bread. {sentence} Ask us.\n\nzone\n\na: Abroad\nb: By the bakery\n")

    catalog = study()

    assert texts(catalog, "shop/orders.csv") == [sentence, None, "a: Abroad; b: By the bakery"]
    assert texts(catalog, "depot/orders2.csv") == [None, None, None]


def test_nested_fields_of_one_name_get_the_texts_under_their_parents(write, study):
    record = {"ship": {"name": "a", "tons": 1}, "port": {"name": "b", "depth": 2}}
    write("calls.jsonl", f"{json.dumps(record)}\n" * 3)
    write(
        "README.md",
        "* **ship** - What came in\n    * **name** - As on its bow\n"
        "* **port** - Where it lay\n    * **name** - As on the chart\n",
    )

    (dataset,) = study()["datasets"]

    assert [each["children"][0]["description"] for each in dataset["fields"]] == [
        "As on its bow",
        "As on the chart",
    ]


def test_a_page_deep_in_a_manual_describes_a_dataset_and_its_copy_elsewhere(write, study):
    rows = "order_id,Net Total\n" + "".join(f"{n},{n}.5\n" for n in range(30))
    write("shop/data/orders.csv", rows)
    write("shop/docs/source/guide/inputs.md", f"# orders.csv\n{TABLE}")
    write("backup/bo/mine.csv", rows)

    catalog = study()

    assert texts(catalog, "shop/data/orders.csv") == texts(catalog, "backup/bo/mine.csv") == [ID, TOTAL]

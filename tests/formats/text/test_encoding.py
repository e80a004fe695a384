import pytest

from tests.formats.text_files import read, refusal_of, table_of


def towns(*names):
    return "id,town\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names))


@pytest.mark.parametrize("names", [("Müller", "Genève"), ("£3", "£m"), ("20°C", "it’s")])
def test_a_few_western_characters_are_read_without_a_question(names):
    data = towns(*names).encode("cp1252")
    assert (read(data)[1], table_of(data).doubts) == (list(enumerate(names)), ())


@pytest.mark.parametrize(
    "encoding",
    [
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-16-le",
        "utf-16-be",
        "utf-32",
        "utf-32-le",
        "utf-32-be",
        "iso2022_jp",
    ],
)
def test_unicode_is_read_with_or_without_a_mark(encoding):
    assert read(towns("東京", "大阪").encode(encoding))[1] == [(0, "東京"), (1, "大阪")]


def test_unmarked_wide_text_that_starts_with_no_latin_letter_is_refused_with_the_cause():
    data = "町,人口\n東京,14\n大阪,9\n".encode("utf-16-le")
    assert "UTF-16" in refusal_of(data, "towns.csv").reason
    assert read(data, encoding="utf-16-le")[1] == [("東京", 14), ("大阪", 9)]


def test_many_damaged_marks_within_english_words_make_no_other_script():
    gifts = [*(b"\xe5\xa3%d" % n for n in range(60)), b"Mary\x89\xdb\xaas", b"Moh\xcc\xa9r\xcc\xacs"]
    table = table_of(b"\n".join([b"gift", *gifts]))
    assert [doubt.topic for doubt in table.doubts] == ["encoding"]
    assert table.dialect.encoding == "cp1252"


@pytest.mark.parametrize("damage", [b"\xe0", b"\xa1\xd2", b"\xca\xc7\xd1"])
def test_a_few_damaged_bytes_do_not_make_english_another_script(damage):
    data = towns("Leeds", "York ?", "Hull", "Ba?th").encode().replace(b"?", damage)
    assert table_of(data).dialect.encoding == "cp1252"


def test_a_damaged_byte_does_not_garble_the_rest_of_utf_8():
    data = towns("Zürich", "Genève", "Köln", "Ba?th").encode().replace(b"?", b"\xe9")
    assert [town for _, town in read(data)[1]] == ["Zürich", "Genève", "Köln", "Ba\\xe9th"]


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1250", "Poznań"), ("cp1254", "Dağıstan"), ("cp1252", "Peña")]
)
def test_a_toss_up_is_a_question_that_has_the_right_answer(write, scan, run, tmp_path, encoding, name):
    write("towns.csv", towns(name, "Bogotá" if encoding == "cp1252" else "Oslo").encode(encoding))
    catalog, out = tmp_path / "lake.catalog", tmp_path / "out.csv"
    (question,) = scan("--catalog", catalog)["questions"]
    looks_right = f"read as {encoding}" in question["message"]

    run("answer", catalog, question["id"], "yes" if looks_right else "no")
    run("extract", catalog, "towns", out)

    assert name in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "東京"), ("cp1252", "Genève"), ("cp1251", "Новосибирск")]
)
def test_an_ascii_sample_does_not_garble_what_follows(encoding, name):
    plain = ["Kingston upon Hull"] * 5000
    assert read(towns(*plain, name, *plain).encode(encoding))[1][5000] == (5000, name)


def test_a_toss_up_beyond_the_sample_is_pointed_out(write, run, lake, tmp_path):
    plain = ["Kingston upon Hull"] * 5000
    write("towns.csv", towns(*plain, "Poznań", *plain).encode("cp1250"))
    assert "read as cp1252" in run("extract", lake, "towns", tmp_path / "out.csv")[2]

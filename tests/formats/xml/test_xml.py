from datetime import date

import pytest

from catalog_gui.model.schema import walk_fields
from catalog_gui.model.settings import Classifier
from tests.formats.text_files import fields_of, read, refusal_of, rows_of, table_of, tables_of

RECORDS = '<p id="1"><name>Zoé</name></p><p id="2"><name><![CDATA[Léa]]></name></p>'.replace("p", "person")
FIELDS, ROWS = "id:integer name:string", [(1, "Zoé"), (2, "Léa")]
DECLARED = '<?xml version="1.0" encoding="{}"?>\n<all>' + RECORDS + "</all>"
FORMS = {
    "plain": f"<all>{RECORDS}</all>",
    "under a header": f"<reply><head><by>x</by><on>y</on></head><body><list>{RECORDS}</list></body></reply>",
    "beside details": f"<rss><channel><title>t</title><link>a</link><link>b</link>{RECORDS}</channel></rss>",
    "namespaces": f'<a:all xmlns:a="u" xmlns="v">{RECORDS.replace("name>", "a:name>")}</a:all>',
    "a type defined elsewhere": f'<!DOCTYPE all SYSTEM "all.dtd"><all>{RECORDS}</all>',
    "under a header with lists": f"<all><fileHeader>{'<by><a>x</a></by>' * 2}</fileHeader>{RECORDS}</all>",
    "in pages": f"<all><page>{RECORDS}</page><page/></all>",
    "a comment in its type": f"<!DOCTYPE all [<!-- it's ours -->]><all>{RECORDS}</all>",
    "after details": f"<all><meta><a/><tags>{'<t>x</t>' * 30}</tags></meta><list>{RECORDS}</list></all>",
    "in a numbered export": f'<export id="7"><by>x</by><on>y</on><at>z</at>{RECORDS}</export>',
    "after warnings": f"<reply><warnings>{'<row><a>x</a></row>' * 2}</warnings><all>{RECORDS}</all></reply>",
    "no root": RECORDS,
    "an entity": f'<!DOCTYPE all [<!ENTITY z "Zoé">]><all>{RECORDS.replace("Zoé", "&z;")}</all>',
    "a database dump": "<dump>"
    + "".join(f'<row><field name="id">{n}</field><field name="name">{x}</field></row>' for n, x in ROWS)
    + "</dump>",
    "latin-1": DECLARED.format("ISO-8859-1").encode("latin-1"),
    "a rare code page": DECLARED.format("cp850").encode("cp850"),
    "utf-16": DECLARED.format("UTF-16").encode("utf-16"),
    "a wrong declaration": "\n" + DECLARED.format("UTF-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_repeating_record_is_found(form):
    assert read(FORMS[form], "people.xml") == (FIELDS, ROWS)


def test_attributes_come_first_and_nesting_is_kept():
    text = (
        '<all><b><price in="EUR">1.5</price><tag>a</tag><tag>b</tag><note>see <i>this</i></note></b>'
        '<b on="2024-01-31"><price>2</price><tag>c</tag><note> </note></b></all>'
    )
    table = table_of(text, "a.xml")
    assert [
        (".".join(path), f.type, f.native_type, f.nullable) for path, f in walk_fields(table.schema.fields)
    ] == [
        ("on", "date", "attribute", True),
        ("price", "struct", "element", False),
        ("price.in", "string", "attribute", True),
        ("price.value", "float", "element", False),
        ("tag", "list", "element", False),
        ("tag.element", "string", "element", False),
        ("note", "string", "element", True),
    ]
    assert rows_of(text, table) == [
        (None, '{"@in":"EUR","#text":"1.5"}', '["a","b"]', "see this"),
        (date(2024, 1, 31), "2", '["c"]', None),
    ]


@pytest.mark.parametrize("lines", [1, 3])
def test_a_file_of_one_record_has_the_fields_of_its_series(lines):
    text = f"<orders><order><no>1</no><lines>{'<line><n>1</n></line>' * lines}</lines></order></orders>"
    assert fields_of(table_of(text, "a.xml")) == "no:integer lines:struct"


@pytest.mark.parametrize("lines", [1, 2, 60])
def test_an_invoice_is_the_record_however_many_lines_it_has(lines):
    text = f'<invoice no="7"><buyer>Ada</buyer>{"<line><sku>a</sku><q>1</q></line>" * lines}</invoice>'
    assert [field.name for field in table_of(text, "a.xml").schema.fields] == ["no", "buyer", "line"]


def test_rows_that_hold_only_a_list_are_not_pages():
    assert fields_of(table_of(f"<set>{f'<row>{RECORDS}</row>' * 2}</set>", "a.xml")) == "person:list"


def test_only_the_words_for_nothing_that_the_sample_held_are_null():
    values = ["-", *range(10_000), "?", *range(10_000)]
    fields, rows = read("<all>" + "".join(f"<r><n>{n}</n></r>" for n in values) + "</all>", "a.xml")
    assert (fields, rows[0], rows[10_001]) == ("n:integer", (None,), ("?",))


def test_stray_text_and_empty_records_cost_no_field():
    text = "<all><r><a>1</a>see<b>2</b></r><r/><r><a>3</a></r></all>"
    assert read(text, "a.xml") == (
        "a:integer b:integer value:string",
        [(1, 2, "see"), (None,) * 3, (3, None, None)],
    )


def test_a_large_file_is_sampled_at_both_ends_and_streams_whole():
    text = "<all>" + "".join(f"<r><n>{n}</n></r>\n" for n in [*range(20_000), 0.5]) + "</all>"
    assert read(text, "a.xml") == ("n:float", [(n,) for n in [*range(20_000), 0.5]])


def test_an_outside_entity_is_never_loaded(tmp_path):
    (tmp_path / "secret").write_text("private")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    fields, rows = read(entity + "<a><r><t>&e;</t></r><r><t>x</t></r></a>", "a.xml")
    assert (fields, rows[1]) == ("t:string", ("x",))
    assert "private" not in str(rows)


NESTED_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (FORMS["plain"][:-12], "cut short"),
        ("<a>\n<b>R&D</b>\n</a><!-- ; -->", "at line 2"),
        ("<a>" * 500 + "</a>" * 500, "nesting limit"),
        (f'<!DOCTYPE a [<!ENTITY e0 "x">{NESTED_ENTITIES}]><a>&e9;</a>', "entity expansion limit"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_refused_with_the_cause(text, reason):
    assert reason in refusal_of(text, "a.xml").reason


def test_a_web_page_named_as_a_workbook_gives_its_table():
    text = (
        "<html><body><table><tr><td><table><tr><td colspan=3>Stock report</td></tr>"
        "<tr><th>site<th>unit<br>count<th>day</tr><tr><td rowspan=2>R&amp;D<td>1,200<td>2024-01-31</tr>"
        "<tr><td>&nbsp;<td>2024-01-31</tr></table></td></tr></table></body></html>"
    )
    day = date(2024, 1, 31)
    assert read(text, "stock.xls") == (
        "site:string unit count:integer day:date",
        [("R&D", 1200, day), ("R&D", None, day)],
    )
    assert refusal_of(text, "stock.html").kind == "not-data"


def test_each_sheet_of_excel_2003_xml_is_a_table():
    def cell(type, text, place=""):
        return f'<Cell{place}><Data ss:Type="{type}">{text}</Data></Cell>'

    header = "".join(cell("String", name) for name in ("ok", "gap", "day"))
    row = cell("Boolean", 1) + cell("DateTime", "2024-01-31T00:00:00.000", ' ss:Index="3"')
    sheets = (
        f'<Worksheet ss:Name="{n}"><Table><Row>{header}</Row><Row>{row}</Row></Table></Worksheet>'
        for n in "AB"
    )
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    text = f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{"".join(sheets)}</Workbook>'
    tables = tables_of(text, "book.xls")
    assert [(table.sheet, fields_of(table)) for table in tables] == [
        (n, "ok:boolean gap:null day:date") for n in "AB"
    ]
    assert rows_of(text, tables[1]) == [(True, None, date(2024, 1, 31))]


@pytest.mark.parametrize("is_html", [True, False])
def test_a_sheet_of_markup_beyond_the_sample_is_found(monkeypatch, is_html):
    monkeypatch.setattr("catalog_gui.formats.markup_tables.MAX_SAMPLE_PARTS", 5000)
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    book, sheet, row, cell = (
        ("<html>{}</html>", "<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>")
        if is_html
        else (
            f'<Workbook xmlns="{space}">{{}}</Workbook>',
            "<Worksheet>{}</Worksheet>",
            "<Row>{}</Row>",
            "<Cell><Data>{}</Data></Cell>",
        )
    )
    grids = ([("id", "town"), *((n, "Bern") for n in range(count))] for count in (6000, 3))
    rows = ("".join(row.format("".join(map(cell.format, each))) for each in grid) for grid in grids)
    text = book.format("".join(map(sheet.format, rows)))
    large, small = tables_of(text, "book.xls")
    assert (large.row_estimate, small.row_count) == (6000, 3)
    assert (len(rows_of(text, large)), rows_of(text, small)[-1]) == (6000, (2, "Bern"))


@pytest.mark.parametrize("count", [2, 20_000])
def test_each_list_of_records_is_a_table(count):
    orders = "".join(f'<order id="{n}"><sum>1</sum></order>' for n in range(count))
    returns = "".join(f"<return><order>{n}</order></return>" for n in range(count + 1))
    sites = "<sites><site><town>Bern</town><size>3</size></site></sites>"
    text = f"<export><header><by>x</by></header><orders>{orders}</orders>{sites}{returns}</export>"
    assert [(t.sheet, t.row_count, rows_of(text, t)[-1]) for t in tables_of(text, "shop.xml")] == [
        ("orders", count, (count - 1, 1)),
        ("sites", 1, ("Bern", 3)),
        ("return", count + 1, (count,)),
    ]


def test_a_description_in_which_a_small_part_repeats_is_one_record():
    facts = "".join(f"<{name}><text>x</text></{name}>" for name in "abcdefg")
    contacts = "<contact><who>x</who><role>y</role></contact>" * 2
    assert table_of(f"<survey>{facts}{contacts}</survey>", "a.xml").row_count == 1


def test_one_record_with_several_lists_stays_one_record():
    lists = "".join(
        f"<{name}s>{f'<{name}><a>1</a><b>2</b></{name}>' * 2}</{name}s>" for name in ("visit", "drug")
    )
    assert table_of(f"<patient><name>x</name><town>y</town>{lists}</patient>", "a.xml").row_count == 1


def test_a_statistical_cube_is_unsupported_unless_it_is_flat():
    message = (
        '<Data xmlns="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/message"><DataSet>{}</DataSet></Data>'
    )
    flat = '<Obs AREA="CH" VALUE="1.5"/><Obs AREA="AT" VALUE="2.5"/>'
    assert read(message.format(flat), "a.xml")[1] == [("CH", 1.5), ("AT", 2.5)]
    assert refusal_of(message.format(f'<Series FREQ="A">{flat}</Series>'), "a.xml").kind == "unsupported"


def test_the_metadata_beside_a_map_is_not_data():
    fields = "<attr><label>a</label><type>text</type></attr>" * 12
    text = f"<metadata><Esri><CreaDate>20150518</CreaDate></Esri><eainfo>{fields}</eainfo></metadata>"
    assert "geographic" in refusal_of(text, "roads.shp.xml").reason


def test_a_text_in_tei_is_one_record_but_its_list_of_places_is_a_table():
    def tei(body):
        return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body>{body}</body></text></TEI>'

    chapter = (
        "<div><head>One</head>" + "<p>It was <hi>late</hi>, and the ship had sailed.</p>" * 12 + "</div>"
    )
    notes = "<note><term>ship</term><gloss>a boat</gloss></note>" * 12
    assert [table.row_count for table in tables_of(tei(chapter * 3 + notes), "a.xml")] == [1]
    places = "<place><placeName>Hull</placeName><geo>53.7</geo></place>" * 12
    assert [table.row_count for table in tables_of(tei(f"<listPlace>{places}</listPlace>"), "a.xml")] == [12]


def test_a_root_around_one_empty_element_is_no_table():
    assert "empty" in refusal_of("<views><data><!-- none yet --></data></views>", "views.xml").reason


def test_a_description_in_sdmx_is_no_table():
    text = '<GenericMetadata xmlns="http://www.SDMX.org/v2_0"><a id="1"/><a id="2"/></GenericMetadata>'
    assert "description of statistical data" in refusal_of(text, "about.xml").reason


def test_a_program_s_settings_are_no_data():
    assert (
        refusal_of(f"<toolSettings>{RECORDS}</toolSettings>", "a.xml").reason == "it is a configuration file"
    )


def test_pairs_within_the_parts_of_a_document_are_no_tables():
    needs = '<needs kind="a"><file>x</file></needs><needs kind="b"><file>y</file></needs>'
    text = f'<jobs><inner tool="t" rank="9">{needs}</inner><outer tool="u" rank="5">{needs}</outer></jobs>'
    assert table_of(text, "run.xml").row_count == 1


def test_a_list_that_leaves_most_of_the_document_out_is_asked_about():
    about = "".join(f"<fact_{letter}>x</fact_{letter}>" for letter in "abcdefghijklmno")
    files = '<file size="1"/>' * 10
    text = f"<study><aim>{about}</aim><plan>{about}</plan><files>{files}</files></study>"
    (doubt,) = table_of(text, "a.xml").doubts
    answers = (choice.laid_over(Classifier("mine")) for choice in (doubt.yes, doubt.no))
    tables = [table for answer in answers for table in tables_of(text, "a.xml", answer)]
    assert [(len(rows_of(text, table)), table.doubts) for table in tables] == [(1, ()), (10, ())]

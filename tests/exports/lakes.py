"""The lakes that the exports are tried on."""

import gzip
import json
import os
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

FORMULA = '=cmd|"/c calc"!A1'
MARKUP = "</script><script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
SQL = 'x\'); DROP TABLE t; -- "q" `b` \\ ${v}'
CONTROL = "bell\x07 \x1b[31m _x0041_ \x85 \u2028 end"
NOTE = f"{FORMULA}\n{MARKUP}\n{SQL}\n{CONTROL} 日本語 😀"
TAGS = ("+plus", "a,b (c)", "<b>")
OWNER = "@O'Brien, (Ann)"
SECRET = "cell-value-7431"
COLUMNS = [FORMULA, MARKUP, SQL, CONTROL, "<r>rich</r>", "a.b", "Case", "case", " padded ", "名前"]


def drain(work):
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def write(folder, path, content):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def write_hostile_lake(folder):
    """Names that would be formulas, markup, SQL or globs. Each glob has a decoy that it would match."""
    header = ",".join('"' + name.replace('"', '""') + '"' for name in COLUMNS)
    rows = "".join(",".join([SECRET, *[str(n)] * (len(COLUMNS) - 1)]) + "\n" for n in range(3))
    write(folder, "text/+cmd.csv", f"{header}\n{rows}")
    table = pa.table({name: [SECRET, SECRET] for name in COLUMNS})
    pq.write_table(table, write(folder, "stored/it's.parquet", ""))
    records = [dict.fromkeys(COLUMNS, n) | {"x/y~": {MARKUP: SECRET}} for n in range(4)]
    write(folder, "records/&amp; #1 100%.jsonl", "\n".join(map(json.dumps, records)))
    write(folder, "globs/star[xy].csv", "planet,moons\nMars,2\n")
    write(folder, "globs/starx.csv", "colour,wavelength\nred,700\nblue,470\n")
    for region in ("O'Hara", "a%2Fb", "__HIVE_DEFAULT_PARTITION__"):
        table = pa.table({"select": [1, 2], "back`tick": [SECRET, None]})
        pq.write_table(table, write(folder, f"drop; --/region={region}/part-0.parquet", ""))
    write(folder, "一/データ.csv", "id,total\n1,2.5\n")
    write(folder, "二/データ.csv", "code,label,rank\nx,y,1\n")
    book = openpyxl.Workbook()
    book.active.title = "It's <b>"
    for row in (["item", "<i>cost</i>"], [SECRET, 4], ["y", 5]):
        book.active.append(row)
    book.save(write(folder, "office/book.xlsx", ""))
    if os.name != "nt":
        write(folder, "globs/any*.csv", "river,length\nNile,6650\n")
        write(folder, "globs/anyone.csv", "peak,height\nK2,8611\nEverest,8849\n")
        write(folder, 'odd/<img src=x onerror="window.hacked=1">?.csv', "lake,depth\nBaikal,1642\n")
        write(folder, "lines/one\nDROP TABLE t;.csv", "sea,area\nRed,438000\n")


def write_untidy_lake(folder):
    """Files as people save them. Every dataset has the columns n and amount, and amounts that total 1,240."""
    rows = [{"n": 1, "amount": 1234.5}, {"n": 2, "amount": 5.5}]
    texts = {
        "titled.csv": "Quarterly figures\n\nn,amount,place\n1,1234.5,a\n\n,,\n2,5.5,b\n",
        "summed.csv": "place,n,amount\nTotal,5813,1240\na,1204,717.25\nb,2977,5.5\nc,1632,517.25\n",
        "totalled.csv": "place,n,amount\na,1,1234.5\nb,2,5.5\nTotal,3,1240\n",
        "trailing.csv": "n,amount\n1,1234.5\n2,5.5\n\n\n",
        "german.csv": "n;amount;day;ok\n1;1.234,5;13.02.2024;ja\n2;5,5;01.03.2024;nein\n",
        "american.csv": 'n,amount,at\n1,"1,234.5",02/13/2024 1:05 PM\n2,5.5,03/01/2024 9:00 AM\n',
        "accounts.csv": "n,amount\n1,1245.5\n2,(5.5)\n",
        "absent.csv": "n,amount,zip\n1,1240.0,01234\n2,N/A,NA\n3,-,02345\n",
        "margin.csv": ",n,amount,place\n,1,1234.5,a\n,2,5.5,b\n",
        "quoted.tsv": 'n\tamount\tremark\n1\t1234.5\t"two\nlines"\n2\t5.5\t"say ""hi"""\n',
        "padded.csv": 'n, amount, place\n1, 1234.5, "a, b"\n2, 5.5, "c"\n',
        "wide.csv": "n,amount,place\n1,1234.5,Łódź\n2,5.5,東京\n".encode("utf-16"),
        "reversed.csv": "\ufeffn,amount,place\n1,1234.5,Łódź\n2,5.5,東京\n".encode("utf-16-be"),
        "euro.csv": "n;amount;remark\n1;1234,5;Größe für 5 €\n2;5,5;„Käse“ und Brötchen\n".encode("cp1252"),
        "nameless.csv.gz": gzip.compress(b"n|amount|place\n1|1234.5|a\n2|5.5|b"),
        "array.json": json.dumps(rows, indent=2),
        "wrapped.json": json.dumps({"meta": {"page": 1}, "result": {"data": rows}}),
        "spaced.xml": '<r xmlns="urn:x"><e n="1"><amount>1234.5</amount></e>'
        '<e n="2"><amount>5.5</amount></e></r>',
        "moved/log_2024-01-01.csv": "n,amount,place,kind\n1,1234,a,x\n",
        "moved/log_2024-01-02.csv": "Kind,Place,Amount,N\ny,b,5.5,2\nz,c,0.5,3",
        "moved/log_2024-01-03.csv": "n,amount,place,kind\n",
    }
    for name, content in texts.items():
        write(folder, name if "/" in name else f"{name.partition('.')[0]}/{name}", content)
    with zipfile.ZipFile(write(folder, "packed/packed.zip", ""), "w") as archive:
        archive.writestr("inner/packed.csv", "n,amount\n1,1234.5\n2,5.5\n")
    book = openpyxl.Workbook()
    for row in (
        ["Report"],
        [],
        [None, "n", "amount"],
        [None, 1, 1234.5],
        [None, 3, "n/a"],
        [None, 2, 5.5],
        [None, "Total", 1240],
    ):
        book.active.append(row)
    book.save(write(folder, "sheet/sheet.xlsx", ""))

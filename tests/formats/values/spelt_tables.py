"""Random tables as people in several countries spell them, with what each value means."""

import csv
import io
import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl
import pandas


class Country(NamedTuple):
    thousands: str
    point: str
    dates: tuple[str, ...]
    months: str
    delimiters: str


ENGLISH = "January February March April May June July August September October November December"
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
FRENCH = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
COUNTRIES = (
    Country(",", ".", ("%m/%d/%Y", "%m/%d/%y", "{month} %d, %Y", "%Y-%m-%d", "%Y%m%d"), ENGLISH, ",;\t|"),
    Country(",", ".", ("%d/%m/%Y", "%d/%m/%y", "%d-%b-%y", "%d {month} %Y"), ENGLISH, ",;\t|"),
    Country(".", ",", ("%d.%m.%Y", "%d.%m.%y", "%d. {month} %Y"), GERMAN, ";\t|"),
    Country("\u202f", ",", ("%d/%m/%Y", "%d {month} %Y"), FRENCH, ";\t"),
    Country("'", ".", ("%d.%m.%Y", "%Y-%m-%d"), GERMAN, ";,"),
)


def spelt_number(number, country, grouped):
    text = f"{number:,f}" if grouped else f"{number:f}"
    return text.translate(str.maketrans({",": country.thousands, ".": country.point}))


def numbers(chance, country, count):
    places, digits = chance.choice([0, 0, 1, 2, 3, 3]), chance.choice([2, 4, 5, 6, 9, 19])
    grouped, unit = chance.random() < 0.5, chance.choice(["{}", "{}", "{}", "{} €", "{}%"])
    values = [
        Decimal(chance.randrange(-(10 ** (digits - 1)), 10**digits)).scaleb(-places) for _ in range(count)
    ]
    cells = [(value, unit.format(spelt_number(value, country, grouped))) for value in values]
    return "amount", [*cells[:-1], (None, chance.choice([":", "(D)", "..", "N/A"]))] if count > 5 else cells


def dates(chance, country, count):
    name, first, last = chance.choice([("day", 1990, 2030), ("due", 2020, 2060), ("born", 1920, 2020)])
    form, span = chance.choice(country.dates), chance.choice([5, 365 * (last - first)])
    start = date(first, 1, 1) + timedelta(chance.randrange(365 * (last - first) - span + 1))
    days = [start + timedelta(chance.randrange(span)) for _ in range(count)]
    return name, [
        (day, day.strftime(form.format(month=country.months.split()[day.month - 1]))) for day in days
    ]


def moments(chance, country, count):
    day, clock = chance.choice(
        [
            ("%Y-%m-%d", "T%H:%M:%S.%f{nanoseconds}"),
            ("%Y-%m-%d", "T%H:%M:%S{zone}"),
            (country.dates[0], " %I:%M:%S %p"),
        ]
    )
    cells = []
    for _ in range(count):
        moment = datetime(2024, 1, 1) + timedelta(seconds=chance.randrange(10**7))
        text = moment.strftime(day + clock.format(nanoseconds=chance.randrange(100, 1000), zone="+02:00"))
        if "zone" in clock:
            moment = moment.replace(tzinfo=UTC) - timedelta(hours=2)
        cells.append((pandas.Timestamp(text) if "nano" in clock else moment, text))
    return "seen", cells


def codes(chance, country, count):
    form = chance.choice(["0####", "#E#", "1#-0#-1#", "+49#########", "1" + "#" * 21])
    texts = ["".join(str(chance.randint(1, 9)) if one == "#" else one for one in form) for _ in range(count)]
    return "part", [(text, text) for text in texts]


def random_file(chance):
    """Its suffix, its bytes, and for each column's name the meaning and the text of each cell."""
    country, count = chance.choice(COUNTRIES), chance.choice([1, 2, 3, 8])
    columns = {"row": [(number, str(number)) for number in range(count)]}
    for number in range(chance.randint(1, 4)):
        name, cells = chance.choice([numbers, numbers, dates, dates, moments, codes])(chance, country, count)
        columns[f"{name}_{number}"] = cells
    rows = [list(columns), *zip(*([text for _, text in cells] for cells in columns.values()), strict=True)]
    # Where nothing says otherwise, three digits after a mark are read as programs write them.
    others = ["xml", "xlsx"] if country.point == "." else []
    suffix = chance.choice(["csv", "csv", "csv", "json", *others])
    return suffix, WRITERS[suffix](rows, chance.choice(country.delimiters)), columns


def as_csv(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def as_json(rows, _):
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]).encode()


def as_xml(rows, _):
    records = (
        "".join(f"<{n}>{escape(text)}</{n}>" for n, text in zip(rows[0], row, strict=True))
        for row in rows[1:]
    )
    return f"<records>{''.join(f'<record>{one}</record>' for one in records)}</records>".encode()


def as_workbook(rows, _):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


WRITERS = {"csv": as_csv, "json": as_json, "xml": as_xml, "xlsx": as_workbook}


def comparable(value):
    """The same for a value, whichever tool gives it."""
    if pandas.isna(value):
        return None
    if isinstance(value, date):
        return pandas.Timestamp(value)
    return value if isinstance(value, str) else Decimal(str(value))

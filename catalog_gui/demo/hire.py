"""The retailer's hire desk, for what a study finds: joins, copies, personal data, a README and late facts."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from random import Random

from catalog_gui.demo import people
from catalog_gui.demo.writers import (
    LAST_DAY,
    Row,
    Rows,
    SampleFile,
    csv_bytes,
    json_lines_bytes,
    parquet_bytes,
    part_of,
    workbook_bytes,
)

_HIRERS, _BOOKINGS, _BACKED_UP_BOOKINGS, _ITEMS = 120, 600, 250, 36
_GATE_EVENTS = 24_000  # More than a scan samples.
_BOOKINGS_TO_AN_ORPHAN = 100
_CATEGORIES = ("Tents", "Boats", "Bicycles", "Climbing", "Skis", "Cooking")
_README = b"""# The hire desk

Exported each night from the booking system. Ask the hire desk before you pass on `hirers.csv`.

## bookings.csv

| Column | Meaning |
| --- | --- |
| `booking_id` | Printed on the hirer's receipt |
| `hirer_id` | Who booked. A few belong to accounts that were erased on request |
| `depot_id` | Where the gear is picked up |
| `starts_on` | The first day that is charged |
| `deposit` | In pounds, paid back on return |

## hirers.csv

- `name_first`, `name_last`: As on the document that was shown at the desk
- `address`: Where reminders are sent
- `allergies`: Asked for guided trips only

## gear.csv

- `gear_id`: The number on the item's tag
- `day_rate`: In pounds, with VAT
"""


def hire_files() -> Iterator[SampleFile]:
    tables = {
        "bookings": _bookings,
        "booking_lines": _booking_lines,
        "categories": _categories,
        "depots": _depots,
        "gear": _gear,
        "hirers": _hirers,
    }
    for name, rows in tables.items():
        yield SampleFile(f"hire/{name}.csv", _as_csv(rows), belongs_to=part_of(name))
    yield SampleFile("hire/gate_log.jsonl", _gate_log, belongs_to=part_of("gate_log"))
    yield SampleFile("hire/README.md", lambda random, day: _README)
    yield SampleFile(
        "Users/dana/mailing list.xlsx",
        lambda random, day: workbook_bytes({"Sheet1": _hirers()[::-1]}),
        belongs_to=part_of("mailing list"),
    )
    yield SampleFile(
        "backup/reservations.parquet",
        lambda random, day: parquet_bytes(_bookings()[:_BACKED_UP_BOOKINGS]),
        _first_day(_BACKED_UP_BOOKINGS),
        part_of("reservations"),
    )


def _as_csv(rows: Callable[[], Rows]) -> Callable[[Random, date], bytes]:
    return lambda random, day: csv_bytes(rows())


def _hirers() -> Rows:
    return [people.hirer(Random(number), 2001 + number) for number in range(_HIRERS)]


def _depots() -> Rows:
    """No date says whether its day or its month comes first, so that there is a question to answer."""
    return [
        {"depot_id": n, "town": town, "bays": 2 + n % 3, "opened": f"{n + 1:02}/{2 * n + 3:02}/{2015 + n}"}
        for n, town in enumerate(people.CITIES[:4], 1)
    ]


def _categories() -> Rows:
    return [{"category_id": n, "label": label} for n, label in enumerate(_CATEGORIES, 1)]


def _gear() -> Rows:
    random = Random(_ITEMS)
    return [
        {
            "gear_id": 301 + n,
            "category_id": 1 + n % len(_CATEGORIES),
            "size": random.choice(("small", "medium", "large")),
            "day_rate": random.randrange(8, 90) / 2,
        }
        for n in range(_ITEMS)
    ]


def _first_day(booking: int) -> date:
    return LAST_DAY - timedelta(days=(_BOOKINGS - booking) // 2)


def _bookings() -> Rows:
    random = Random(_BOOKINGS)
    return [
        {
            "booking_id": 40_000 + n,
            "hirer_id": 2001 + random.randrange(_HIRERS) if n % _BOOKINGS_TO_AN_ORPHAN else 1900 + n // 100,
            "depot_id": random.randint(1, 4),
            "starts_on": _first_day(n),
            "deposit": random.choice((20, 50, 100)),
        }
        for n in range(1, _BOOKINGS + 1)
    ]


def _booking_lines() -> Rows:
    random = Random(_BOOKINGS + _ITEMS)
    return [
        {
            "booking_id": 40_000 + n,
            "line_no": line,
            "gear_id": 301 + random.randrange(_ITEMS),
            "days": random.randint(1, 7),
        }
        for n in range(1, _BOOKINGS + 1)
        for line in range(1, random.randint(2, 4))
    ]


def _gate_log(random: Random, day: date) -> bytes:
    """One event in the middle has a field that no other has."""
    rows: list[Row] = [{"event": n, "seconds_open": random.randint(4, 40)} for n in range(_GATE_EVENTS)]
    middle = _GATE_EVENTS // 2
    rows[middle] = {"event": middle, "seconds_open": 312, "fault": "Jammed"}
    return json_lines_bytes(rows)

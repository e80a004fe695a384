"""Where the made-up retailer keeps its files: one example of each format and each kind of grouping."""

import pickle
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from random import Random
from uuid import UUID

from catalog_gui.demo import rows
from catalog_gui.demo.delta import delta_files
from catalog_gui.demo.hire import hire_files
from catalog_gui.demo.people import CITIES
from catalog_gui.demo.writers import LAST_DAY, SampleFile, last_days, part_of

MISSING_DAY = date(2025, 6, 17)
CORRUPT_FILE = "warehouse/sensor_readings/part-00011.parquet"

_MONTH_ENDS = [date(2025, month + 1, 1) - timedelta(days=1) for month in range(1, 7)]
README = b"""# Alder & Finch shared drive

A made-up outdoor retailer. No person, account or card in these files is real.

Three things are wrong here: a schema drifts, a day is missing and a file is corrupt.
Some columns hold personal data, too. Can you find them?
"""


def company_files() -> Iterator[SampleFile]:
    yield from _sales()
    yield from _operations()
    yield from _office()
    yield from delta_files()
    yield from hire_files()
    yield SampleFile("README.md", _fixed(README))
    yield SampleFile(".DS_Store", _fixed(b"\0\0\0\1Bud1" + bytes(24)))


def bad_deliveries() -> tuple[SampleFile, ...]:
    """Of the day after the lake's last: an export that stopped early, and refunds in cents."""
    orders, returns = _of_a_day(LAST_DAY + timedelta(days=1))
    return (
        orders._replace(content=partial(rows.orders, most=3)),
        returns._replace(content=partial(rows.returns, unit=100)),
    )


def _of_a_day(day: date) -> tuple[SampleFile, SampleFile]:
    path = f"sales/orders/{day:year=%Y/month=%m/day=%d}/part-00000-{_uuid(day)}.snappy.parquet"
    return (
        SampleFile(path, rows.orders, day, part_of("orders")),
        SampleFile(f"sales/returns/returns_{day}.csv", rows.returns, day, part_of("returns")),
    )


def _sales() -> Iterator[SampleFile]:
    for day in last_days(61):
        orders, returns = _of_a_day(day)
        yield from (orders,) if day == MISSING_DAY else (orders, returns)
    yield SampleFile("sales/orders/_SUCCESS", _fixed(b""))
    for region in ("north", "south", "east", "west"):
        yield SampleFile(f"sales/targets/{region}.csv", rows.targets, belongs_to=part_of("targets"))
    for city in CITIES:
        yield SampleFile(f"stores/{city}/footfall.csv", rows.footfall, belongs_to=part_of("footfall"))
    for day in last_days(30):
        path = f"web/clickstream/{day:%Y/%m/%d}/events-{_uuid(day)}.jsonl.gz"
        yield SampleFile(path, rows.clicks, day, part_of("clickstream"))
    yield SampleFile("web/products.xml", rows.products, belongs_to=part_of("products"))


def _operations() -> Iterator[SampleFile]:
    for day in _MONTH_ENDS:
        path = f"warehouse/stock_levels/month={day:%Y-%m}/000000_0"  # Hive writes no suffix.
        yield SampleFile(path, rows.stock_levels, day, part_of("stock_levels"))
    for part in range(11):
        path = f"warehouse/sensor_readings/part-{part:05}.parquet"
        yield SampleFile(path, rows.sensor_readings, belongs_to=part_of("sensor_readings"))
    yield SampleFile(CORRUPT_FILE, rows.cut_short)
    members = (("shipments", "!/shipments.csv"), ("invoices", "!/invoices.xml"))
    for day in last_days(12, step=7):
        yield SampleFile(f"purchasing/inbound/drop_{day:%Y%m%d}.zip", rows.supplier_drop, day, members)
    yield SampleFile("purchasing/Lieferanten.csv", rows.german_suppliers, belongs_to=part_of("Lieferanten"))
    yield SampleFile("purchasing/old_stock_system.pkl", _pickled)


def _office() -> Iterator[SampleFile]:
    for day in last_days(30):
        path = f"finance/payments/payments_{day:%Y%m%d}.avro"
        yield SampleFile(path, rows.payments, day, part_of("payments"))
    sheets = part_of("Management report (Revenue)", "Management report (Costs)")
    for day in _MONTH_ENDS:
        path = f"finance/reports/Management report {day:%Y-%m}.xlsx"
        yield SampleFile(path, rows.management_report, day, sheets)
    yield SampleFile("hr/staff.xlsx", rows.staff, belongs_to=part_of("staff"))
    yield SampleFile("hr/~$staff.xlsx", _fixed(b"\x0bPeople team".ljust(165)))


def _fixed(content: bytes) -> Callable[[Random, date], bytes]:
    return lambda random, day: content


def _uuid(day: date) -> UUID:
    return UUID(int=Random(day.toordinal()).getrandbits(128), version=4)


def _pickled(random: Random, day: date) -> bytes:
    """Data in a format that can't be read."""
    return pickle.dumps([{"bin": "A1", "capacity": 40}], protocol=4)

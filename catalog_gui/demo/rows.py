"""What the made-up retailer's files hold. Each function makes the bytes of one file."""

import gzip
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from random import Random

from catalog_gui.demo import people, writers
from catalog_gui.demo.writers import Row

FIRST_DAY_WITH_DISCOUNT = date(2025, 6, 1)

_GOODS = ("tent", "rucksack", "stove", "sleeping bag", "head torch", "jacket", "boots", "flask")
_RANGES = ("Fell", "Ridge", "Tarn", "Summit", "Moor")
_PRODUCTS = [(f"AF-{100 + 10 * r + g}", f"{line} {good}", 14.5 + 23 * g + 7 * r)
             for r, line in enumerate(_RANGES) for g, good in enumerate(_GOODS)]  # fmt: skip
_SUPPLIERS = ("Müller Zelte", "Bergström & Söhne", "Größl Textil", "Kästner Schuhe", "Weiß Metallbau")
_PAYMENT_FIELDS: tuple[Row, ...] = (
    {"name": "payment_id", "type": "long", "doc": "Given by the payment provider"},
    {"name": "order_id", "type": "long", "doc": "The order that was paid", "aliases": ["order_no"]},
    {"name": "paid_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
    {"name": "currency", "type": "string", "default": "GBP", "doc": "ISO 4217 code"},
    {"name": "card_number", "type": ["null", "string"], "default": None, "doc": "Empty for a voucher"},
)


def orders(random: Random, day: date, most: int | None = None) -> bytes:
    rows = []
    for number, moment in enumerate(_moments(random, day, 90 if day.weekday() > 4 else 55)):
        sku, _, price = random.choice(_PRODUCTS)
        row: dict[str, object] = {
            "order_id": _serial(day, number),
            "ordered_at": moment,
            "customer_id": random.randrange(5000, 5600),
            "sku": sku,
            "quantity": random.choice((1, 1, 1, 1, 2, 2, 3, 5)),
            "unit_price": price,
            "channel": random.choice(("web", "web", "store", "app")),
            "delivery": {"city": random.choice(people.CITIES), "express": random.random() < 0.2},
        }
        if day >= FIRST_DAY_WITH_DISCOUNT:
            row["discount"] = random.choice((0.0, 0.0, 0.0, 0.1, 0.25))
        rows.append(row)
    return writers.parquet_bytes(rows[:most])


def returns(random: Random, day: date, unit: int = 1) -> bytes:
    rows = [
        {
            "return_id": _serial(day, number),
            "order_id": _serial(day - timedelta(days=random.randint(2, 20)), random.randrange(40)),
            "returned_on": day,
            "reason": random.choice(("Too small", "Too large", "Faulty", "Late, not needed", None)),
            "refund": f"{random.choice(_PRODUCTS)[2] * unit:.2f}",
        }
        for number in range(random.randint(6, 14))
    ]
    return writers.csv_bytes(rows)


def targets(random: Random, day: date) -> bytes:
    rows = [
        {
            "category": good,
            "target_units": random.randrange(200, 4000, 50),
            "margin": random.randint(21, 48) / 100,
        }
        for good in _GOODS
    ]
    return writers.csv_bytes(rows)


def clicks(random: Random, day: date) -> bytes:
    rows = [
        {
            "event_id": _serial(day, number),
            "occurred_at": moment.isoformat(),
            "action": random.choice(("view", "view", "view", "search", "add_to_basket", "checkout")),
            "page": f"/products/{random.choice(_PRODUCTS)[0]}",
            "ip_address": people.ip_address(random),
            "device": {"kind": random.choice(("phone", "laptop")), "width": random.choice((390, 1440))},
            "experiments": random.sample(("new-basket", "big-photos", "free-returns"), random.randint(1, 2)),
        }
        for number, moment in enumerate(_moments(random, day, 120))
    ]
    return gzip.compress(writers.json_lines_bytes(rows), mtime=0)


def payments(random: Random, day: date) -> bytes:
    rows = [
        {
            "payment_id": 7 * _serial(day, number),
            "order_id": _serial(day, number),
            "paid_at": int((moment - datetime(1970, 1, 1)).total_seconds() * 1000),
            "amount": Decimal(f"{random.choice(_PRODUCTS)[2]:.2f}"),
            "currency": random.choice(("GBP", "GBP", "GBP", "EUR")),
            "card_number": people.card_number(random) if random.random() < 0.9 else None,
        }
        for number, moment in enumerate(_moments(random, day, 40))
    ]
    return writers.avro_bytes(rows, "Payment", _PAYMENT_FIELDS)


def stock_levels(random: Random, day: date) -> bytes:
    rows = [
        {"sku": sku, "counted_on": day, "on_hand": random.randrange(400), "reserved": random.randrange(30)}
        for sku, _, _ in _PRODUCTS
    ]
    return writers.orc_bytes(rows)


def sensor_readings(random: Random, day: date) -> bytes:
    rows = [
        {
            "measured_at": moment,
            "aisle": random.choice("ABCDEF"),
            "celsius": round(random.gauss(16, 1.5), 1),
            "humidity": random.randint(38, 61),
        }
        for moment in _moments(random, day, 200)
    ]
    return writers.parquet_bytes(rows)


def cut_short(random: Random, day: date) -> bytes:
    return sensor_readings(random, day)[:1500]


def footfall(random: Random, day: date) -> bytes:
    rows = [
        {"date": counted, "visitors": random.randint(120, 900), "conversion": random.randint(8, 31) / 100}
        for counted in writers.last_days(90)
    ]
    return writers.csv_bytes(rows)


def management_report(random: Random, day: date) -> bytes:
    revenue = [
        {"Store": city, "Net sales": _money(random, 90_000), "Transactions": random.randint(700, 2400)}
        for city in people.CITIES
    ]
    costs = [
        {
            "Cost centre": centre,
            "Budget": random.randrange(8000, 40_000, 500),
            "Actual": _money(random, 40_000),
        }
        for centre in ("Rent", "Wages", "Marketing", "Freight", "Energy", "Software")
    ]
    title = f"Alder & Finch management report, {day:%Y-%m}"
    return writers.workbook_bytes({"Revenue": revenue, "Costs": costs}, title)


def supplier_drop(random: Random, day: date) -> bytes:
    shipments = [
        {
            "shipment_no": f"S{_serial(day, number)}",
            "supplier_no": 701 + random.randrange(len(_SUPPLIERS)),
            "sku": random.choice(_PRODUCTS)[0],
            "cartons": random.randint(1, 60),
            "due": day + timedelta(days=random.randint(3, 21)),
        }
        for number in range(15)
    ]
    invoices = [
        {"number": f"INV-{_serial(day, number)}", "issued": day, "net": _money(random, 9000), "terms": 30}
        for number in range(6)
    ]
    members = {
        "shipments.csv": writers.csv_bytes(shipments),
        "invoices.xml": writers.xml_bytes(invoices, "invoices", "invoice"),
    }
    return writers.zip_bytes(members, day)


def german_suppliers(random: Random, day: date) -> bytes:
    rows = [
        {
            "Nummer": 701 + number,
            "Firma": name,
            "Ort": random.choice(("München", "Köln", "Nürnberg", "Düsseldorf", "Lübeck")),
            "PLZ": f"0{random.randrange(1000, 9999)}",
            "Umsatz": f"{_money(random, 80_000):.2f}".replace(".", ","),
            "Geprüft am": f"{day - timedelta(days=14 + 31 * number):%d.%m.%Y}",
        }
        for number, name in enumerate(_SUPPLIERS)
    ]
    return writers.csv_bytes(rows, ";", "cp1252")


def products(random: Random, day: date) -> bytes:
    rows = [
        {"sku": sku, "title": title, "price": f"{price:.2f}", "grams": random.randrange(80, 3200, 10)}
        for sku, title, price in _PRODUCTS
    ]
    return writers.xml_bytes(rows, "products", "product")


def staff(random: Random, day: date) -> bytes:
    rows = [people.employee(random, number) for number in range(1001, 1061)]
    return writers.workbook_bytes({"Staff": rows}, notes=people.STAFF_NOTES)


def _serial(day: date, number: int) -> int:
    return (day - date(2024, 1, 1)).days * 1000 + number


def _money(random: Random, most: int) -> float:
    return round(random.uniform(most / 4, most), 2)


def _moments(random: Random, day: date, about: int) -> list[datetime]:
    seconds = random.sample(range(15 * 3600), round(about * random.uniform(0.8, 1.2)))
    return [datetime.combine(day, time(7)) + timedelta(seconds=second) for second in sorted(seconds)]

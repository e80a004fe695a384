"""Made-up people. Checksums are valid; addresses and phone numbers are those reserved for fiction."""

from datetime import date, timedelta
from random import Random

from catalog_gui.demo.writers import Row

CITIES = ("Bristol", "Cardiff", "Edinburgh", "Keswick", "Leeds", "London", "Norwich", "Sheffield")
_FIRST_NAMES = ("Amara", "Ben", "Chloe", "Daniel", "Elena", "Farid", "Grace", "Hana", "Ivan", "Mei", "Omar")
_LAST_NAMES = ("Adeyemi", "Baker", "Chen", "Davies", "Evans", "Fischer", "Khan", "Novak", "Patel", "Rossi")
_STREETS = ("Alder Road", "Finch Lane", "Tarn Close", "Fell Street", "Moor Avenue")
_ROLES = ("Sales assistant", "Store manager", "Buyer", "Warehouse operative", "Accountant", "Analyst")

STAFF_NOTES = {
    "Employee no": "Given by payroll; never reused",
    "IBAN": "The account that the salary is paid into",
    "Salary": "Gross, in pounds a year",
}


def customer(random: Random, number: int) -> Row:
    first, last = random.choice(_FIRST_NAMES), random.choice(_LAST_NAMES)
    return {
        "customer_id": number,
        "first_name": first,
        "last_name": last,
        "email": f"{first}.{last}{number % 1000}@example.com".lower(),
        "phone": f"+44 20 7946 0{random.randrange(1000):03}" if random.random() < 0.8 else None,
        "birth_date": _birth_date(random),
        "city": random.choice(CITIES),
        "newsletter": random.random() < 0.4,
    }


def employee(random: Random, number: int) -> Row:
    first, last = random.choice(_FIRST_NAMES), random.choice(_LAST_NAMES)
    return {
        "Employee no": number,
        "Full name": f"{first} {last}",
        "Work e-mail": f"{first[0]}{last}{number % 100}@example.org".lower(),
        "Date of birth": _birth_date(random),
        "Role": random.choice(_ROLES),
        "Start date": date(2016, 1, 4) + timedelta(weeks=random.randrange(480)),
        "IBAN": iban(random),
        "Salary": random.randrange(24_000, 68_000, 250),
    }


def hirer(random: Random, number: int) -> Row:
    return {
        "hirer_id": number,
        "name_first": random.choice(_FIRST_NAMES),
        "name_last": random.choice(_LAST_NAMES),
        "address": f"{random.randint(1, 180)} {random.choice(_STREETS)}",
        "postcode": f"ZZ{random.randint(1, 20)} {random.randint(1, 9)}ZZ",
        "allergies": random.choice(("No", "No", "No", "Nuts", "Bee stings", "Penicillin")),
    }


def iban(random: Random) -> str:
    from stdnum.iban import calc_check_digits

    account = f"ALDR{random.randrange(10**14):014}"
    return f"GB{calc_check_digits('GB00' + account)}{account}"


def card_number(random: Random) -> str:
    from stdnum.luhn import calc_check_digit

    digits = f"400000{random.randrange(10**9):09}"
    return " ".join(f"{digits}{calc_check_digit(digits)}"[start : start + 4] for start in range(0, 16, 4))


def ip_address(random: Random) -> str:
    return f"{random.choice(('192.0.2', '198.51.100', '203.0.113'))}.{random.randrange(1, 255)}"


def _birth_date(random: Random) -> date:
    return date(1958, 1, 1) + timedelta(days=random.randrange(14_000))

"""A shop's daily file of takings. Days are counted back from today."""

from datetime import date, timedelta

HEADER = "day,shop,takings,paid_by\n"


def day(back):
    return date.today() - timedelta(days=back)


def path(back):
    return f"till/till_{day(back)}.csv"


def rows(back, scale=1):
    return [
        f"{day(back)},shop {n},{(100 + (back * 7 + n * 13) % 50) * scale},{'card' if n % 3 else 'cash'}\n"
        for n in range(40 + back % 5)
    ]


def without_last_cells(lines):
    return [line.rsplit(",", 1)[0] + ",\n" for line in lines]


def told(failures):
    return [(each["kind"], each["file"], each["field"]) for each in failures]


class Till:
    def __init__(self, write):
        self._write = write

    def deliver(self, *days):
        for back in days:
            self.spoil(back, rows(back))

    def spoil(self, back, lines, header=HEADER):
        return self._write(path(back), header + "".join(lines))

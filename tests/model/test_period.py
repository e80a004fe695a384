import random
from datetime import date, timedelta

from catalog_gui.model.period import Grain, Period, parse_period


def test_a_period_survives_its_text_holds_its_parts_and_spans_its_days():
    chance = random.Random(5)
    for _ in range(300):
        day = date(1990, 1, 1) + timedelta(chance.randrange(20_000))
        hour = Period.of_hour(day, chance.randrange(24))
        periods = [hour.at(grain) for grain in Grain]

        assert periods == sorted(periods)
        for period in periods:
            assert parse_period(str(period)) == period
            assert period.holds(hour)
            assert period.first_day <= day <= period.last_day
            assert not period.holds(Period.of_hour(period.last_day + timedelta(1), 0))

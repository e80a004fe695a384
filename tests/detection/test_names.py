import pytest

from tests.detection.lakes import CODES, CUSTOMERS, ORDERS, alike, grouping


def series(layout, columns=ORDERS):
    return alike(columns, *map(layout.format, (2023, 2024)))


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (series("prices/raw/{}.csv"), ["prices"]),
        (
            series("tweets/raw/{}.csv") | series("tweets/clean/{}.csv", CODES),
            ["tweets (clean)", "tweets (raw)"],
        ),
        (series("scores/yearly/{}.csv"), ["scores (yearly)"]),
        (series("old/rates_{}.csv"), ["rates"]),
        (series("cost_of_living_{}.csv"), ["cost_of_living"]),
        (series("covid-19-totals-{}.csv"), ["covid-19-totals"]),
        (series("H-2A_FY{}.csv"), ["H-2A"]),
        (series("Solar_Y{}.csv"), ["Solar"]),
        (series("matches/{}/match_data.csv") | {"matches.csv": CODES}, ["match_data", "matches"]),
        (
            series("games/post/post_games_{}.csv") | series("teams/post/post_teams_{}.csv", CUSTOMERS),
            ["post_games", "post_teams"],
        ),
        (
            {"pay_2020.csv": ORDERS, "pay_2021.csv": ORDERS} | series("pay_{}.csv", CODES),
            ["pay (2020 to 2021)", "pay (2023 to 2024)"],
        ),
    ],
)
def test_a_name_says_what_the_data_is(files, names):
    assert sorted(dataset.name for dataset in grouping(files).datasets) == names

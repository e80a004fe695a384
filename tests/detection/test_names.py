import deltalake
import pyarrow as pa
import pytest

from catalog_gui.detection.group import group
from catalog_gui.model.files import Reading
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from tests.detection.lakes import CODES, CUSTOMERS, ORDERS, alike, grouping, reading, table

TOWNS = ("Leeds", "Lyon", "Oslo", "Porto", "Turin")
RANDOM_ID = "3f2b8c1e-9a47-4d05-b6e3-71c0d52a9e84"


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
        (series("flights/csv/{}-summary.csv"), ["flights (summary)"]),
        (series("retail/by-day/{}.csv"), ["retail (by-day)"]),
        (series("retail/store_level/{}.csv"), ["retail (store_level)"]),
        (series("2_completed/doses_{}.csv"), ["doses"]),
        (series("census_{}.B02001.csv"), ["census_B02001"]),
        (series("census_{}.S1901.csv"), ["census_S1901"]),
        (series("teams/{}/gw.csv") | series("teams/{}/kits.csv", CODES), ["kits (teams)", "teams"]),
        (alike(ORDERS, *(f"rugby/{town}/gws/gw1.csv" for town in TOWNS)), ["rugby (gws)"]),
        (series("census_ACS5Y{}.csv"), ["census_ACS5Y"]),
        (series("pay_{}.xlsx_Totals.csv"), ["pay_Totals"]),
        (series("Pay scales.html/{}.csv"), ["Pay scales"]),
        (alike(ORDERS, "comma_0x20_test_pay.csv", "comma_0x9_test_pay.csv"), ["comma_test_pay"]),
        (series("trade/XTAB_{}.csv") | {"trade/x.csv": CODES}, ["trade (XTAB)", "x"]),
        (series("homes/main_{}.csv") | {"homes/x.csv": CODES}, ["homes (main)", "x"]),
        (
            alike(ORDERS, "wells/Table_S1.csv", "wells/Table_S2.csv") | {"wells/x.csv": CODES},
            ["wells (Table S1, S2)", "x"],
        ),
        (
            alike(ORDERS, *(f"doses/region_{town}.csv" for town in TOWNS)) | {"doses/x.csv": CODES},
            ["doses (by region)", "x"],
        ),
        (
            alike(ORDERS, *(f"races/{RANDOM_ID}.xlsx_{town}.csv" for town in TOWNS))
            | series("races/{}.csv", CODES),
            ["races", "races (Leeds, Lyon, Oslo…)"],
        ),
        (
            alike(ORDERS, "query_2.csv", "query_9.csv") | alike(CODES, "query_13.csv", "query_14.csv"),
            ["query (13, 14)", "query (order_id, customer, amount…)"],
        ),
        (
            alike(ORDERS, "pay_2024-01.csv", "pay_2024-02.csv")
            | alike(CODES, "pay_2024-03.csv", "pay_2024-04.csv"),
            ["pay (2024-01 to 2024-02)", "pay (2024-03 to 2024-04)"],
        ),
        ({"final.csv": ORDERS, "towns.csv": CODES}, ["final", "towns"]),
        (series("data_month/{}.csv"), ["data_month"]),
        (series("covid/landing/reports/{}.csv"), ["covid (reports)"]),
        (
            series("trade/imports/{}.csv") | series("trade/exports/{}.csv", CODES),
            ["trade (exports)", "trade (imports)"],
        ),
        (series("exports/gold_{}.csv"), ["gold"]),
        (series("Sales for March {}.csv"), ["Sales"]),
        (series("wind_{}_5min.csv"), ["wind_5min"]),
        (series("IoD{}.csv"), ["IoD"]),
        (
            alike(ORDERS, "votes/run_no=0.xlsx", "votes/run_no=1.xlsx") | {"votes/x.csv": CODES},
            ["votes", "x"],
        ),
        (alike(ORDERS, "survey_round1.csv", "survey_round2.csv"), ["survey"]),
        (alike(ORDERS, "pumps/valve1/0.csv", "pumps/valve2/0.csv"), ["pumps (by valve)"]),
        (alike(ORDERS, *(f"quakes/cities/{town}.csv" for town in TOWNS)), ["quakes (by city)"]),
        (
            series("a/north/raw/pay_{}.csv") | series("a/south/csv/pay_{}.csv", CODES),
            ["pay (north)", "pay (south)"],
        ),
        (
            alike(ORDERS, "lines-p0.csv", "lines-p1.csv") | {"lines.csv": CODES},
            ["lines", "lines-p0", "lines-p1"],
        ),
        (series("old/rates_{}.csv"), ["rates"]),
        (
            series("DP02 Housing/ACS{}.DP02-Data.csv") | {"DP02 Housing/x.csv": CODES},
            ["ACS.DP02-Data (Housing)", "x"],
        ),
        (series("{}/rounds/final.csv") | {"2023/rounds/x.csv": CODES}, ["rounds (final)", "x"]),
        (series("affidavits/nchs_{}.csv") | {"affidavits/x.csv": CODES}, ["affidavits (nchs)", "x"]),
        (series("spending/salford/{}.csv") | {"spending/x.csv": CODES}, ["spending (salford)", "x"]),
        (
            series("finanzen/umsatz_{}.csv", "kunde betrag:float") | {"finanzen/x.csv": CODES},
            ["umsatz (finanzen)", "x"],
        ),
        (series("erp/MARA/year={}/part-0.csv") | {"erp/x.csv": CODES}, ["MARA", "x"]),
        (series("oddsportal/matches_{}.csv"), ["matches (oddsportal)"]),
        (series("detroit-health/detroit-cases-{}.csv"), ["detroit-cases (health)"]),
        (series("orders/shop_orders_{}.csv"), ["orders"]),
        (
            alike(ORDERS, *(f"air/{town}_{year}.csv" for town in TOWNS for year in (2023, 2024)))
            | series("air/{}.csv", CODES),
            ["air", "air (Leeds, Lyon, Oslo…)"],
        ),
        (series("larval respiration/{}_oxygen.csv"), ["oxygen (larval respiration)"]),
        (series("Social Humanrights/social_human_rights_{}.csv"), ["Social Humanrights"]),
        (series("regions/health-ministry-regions-{}.csv"), ["regions"]),
        (series("pop/state-pop-estimates-{}.csv"), ["state-pop-estimates"]),
        (series("20210928_bending/{}.csv"), ["bending"]),
        (alike(ORDERS, "east_dose_2.csv", "west_dose_2.csv", "north_dose_2.csv"), ["dose_2"]),
        (series("results/{}.csv") | {"x.csv": CODES}, ["results (order_id, customer, amount…)", "x"]),
        (
            series("ncaa/ncaa_games_{}.csv")
            | series("ncaa_women/ncaa_games_{}.csv", CODES)
            | {"x.csv": CODES},
            ["ncaa_games", "ncaa_games (women)", "x"],
        ),
        (alike(ORDERS, *(f"stroop/Trial {number}.csv" for number in (1, 2, 3))), ["stroop (by trial)"]),
        (series("Data Cleaning/outputdata/wages_{}.csv"), ["wages"]),
        (series("Income/ACS_{}_5YR_S1901.csv"), ["Income (ACS_5YR_S1901)"]),
        (series("routeLengthData_{}.csv"), ["routeLengthData"]),
        (series("unit_test/EURUSD_{}.csv") | {"unit_test/x.csv": CODES}, ["EURUSD", "x"]),
        (series("runs/5_19_S_reads_{}.csv") | {"runs/x.csv": CODES}, ["reads", "x"]),
        (series("Sales in {}.csv"), ["Sales"]),
        (series("tides/recorded/{}.csv"), ["tides (recorded)"]),
        (series("scores/season_{}.csv") | {"scores/x.csv": CODES}, ["scores (by season)", "x"]),
        (series("data/{}.csv") | {"x.csv": CODES}, ["order_id, customer, amount…", "x"]),
        (
            alike(ORDERS, *(f"trade/{code}.csv" for code in ("DEU", "FRA", "ITA", "PER")))
            | {"trade/x.csv": CODES, "trade/y.csv": CUSTOMERS},
            ["trade (by country)", "x", "y"],
        ),
        (series("shop/rentals/{}.csv") | series("Backup/rentals/{}.csv"), ["rentals", "rentals (Backup)"]),
        ({"Sales/stock.csv": ORDERS, "Backup 2023/stock.csv": ORDERS}, ["stock", "stock (Backup 2023)"]),
        ({"poll.xlsx": {"1": ORDERS, "2": CODES}}, ["poll (sheet 1)", "poll (sheet 2)"]),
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


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("rents/raw/area_{}.csv", "area (rents)"),
        ("sales/orders_{}.csv", "orders"),
        ("depot/stock_{}-01.csv", "stock"),
        ("finance/gl_journal_{}-01.csv", "gl_journal"),
        ("weather/Oceanside Airport/{}-01.csv", "Oceanside Airport (weather)"),
        ("womens-world-cup/wwc-forecast-{}-01.csv", "wwc-forecast (womens-world-cup)"),
        ("Income/ACS5Y_overlays_{}-01.csv", "ACS5Y_overlays (Income)"),
        ("currie_cup/currie_{}.csv", "currie_cup"),
        ("refugees/arrivals_by_age_{}.csv", "arrivals_by_age (refugees)"),
        ("nchs/infant_deaths_{}.csv", "infant_deaths"),
        ("refugees/school_meal_costs_{}.csv", "school_meal_costs"),
        ("a folder with a very long account of how the rents were asked/area_{}.csv", "area"),
        ("erp/{}/03/01/orders.csv", "orders"),
        ("erp/orders-00000000{}.csv", "orders"),
    ],
)
def test_a_name_that_says_little_takes_the_folder_that_says_more(layout, name):
    neighbour = {f"{layout.partition('/')[0]}/x.csv": CODES, "y.csv": CUSTOMERS}

    found = grouping(series(layout) | neighbour).datasets

    assert [dataset.name for dataset in found if len(dataset.files) > 1] == [name]


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("Sales (North) {}.csv", "Sales (North)"),
        ("Sales {} (in thousands).csv", "Sales (in thousands)"),
        ("[ONS] wages {}.csv", "[ONS] wages"),
        ("Copy of Budget FY{} - Sheet1.csv", "Budget"),
        ("Crime%20rates%20{}.csv", "Crime rates"),
        ("PM2.5_{}.csv", "PM2.5"),
        ("S&P 500 {}.csv", "S&P 500"),
        ("sp500_{}.csv", "sp500"),
        ("311 calls {}.csv", "311 calls"),
        ("age 18-24 voters {}.csv", "age 18-24 voters"),
        ("Census {} 5-Year Estimates.csv", "Census 5-Year Estimates"),
        ("Staff rota for {} printed.csv", "Staff rota printed"),
        ("growth_rate0.{}_wheat.csv", "growth_rate_wheat"),
        ("growth_steps={}.csv", "growth"),
        ("survey_{}_v3_answers.csv", "survey_answers"),
        ("H1N1_{}.csv", "H1N1"),
        ("prices_24h_{}.csv", "prices_24h"),
        ("Spend over £25,000 {}.csv", "Spend over £25,000"),
        ("Load_{}.csv", "Load"),
        ("peak_load_{}.csv", "peak_load"),
        ("Part D spending {}.csv", "Part D spending"),
        ("Wastewater_SNVs_{}.csv", "Wastewater_SNVs"),
        ("deaths_by_month_{}.csv", "deaths_by_month"),
    ],
)
def test_a_name_keeps_its_brackets_and_numbers_whole(layout, name):
    assert [dataset.name for dataset in grouping(series(layout)).datasets] == [name]


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("Waiting times week ending 0{} May 2020.csv", "Waiting times"),
        ("Staff in post as of 202{}-03-31.csv", "Staff in post"),
        ("As at 202{}-03-31 roster.csv", "roster"),
        ("roster_as_at_202{}-03-31.csv", "roster"),
        ("Debts as at end of March 202{} by age.csv", "Debts by age"),
        ("at 202{}-03-31 roster.csv", "roster"),
        ("Up to 202{}-03-31 claims.csv", "claims"),
        ("Stand 31.03.202{} Mitglieder.csv", "Mitglieder"),
        ("202{}-03-31 at risk pupils.csv", "at risk pupils"),
        ("AT 202{} sales.csv", "AT sales"),
        ("budget_fiscal_year_202{}.csv", "budget"),
        ("turbidity-thru-202{0}-{0}th-quarter.csv", "turbidity"),
        ("Arbeitslose {}. Quartal 2020.csv", "Arbeitslose"),
        ("plot_metadata_day{}.csv", "plot_metadata"),
        ("Table {} - Population by age.csv", "Population by age"),
        ("demand_lr0.0{}.csv", "demand"),
        ("train_{0}0_test_{0}5_horizon_{0}_rainfall.csv", "rainfall"),
        ("survey_250842_answers_202{}.csv", "survey_answers"),
        ("weather_results_weather_202{}.csv", "weather_results"),
        ("03 Labour/202{}.csv", "Labour"),
        ("Raw Data - Revenue/202{}.csv", "Revenue"),
        ("Biomechanics (2024 and 2025)/202{}.csv", "Biomechanics"),
    ],
)
def test_a_date_or_a_counter_leaves_nothing_behind(layout, name):
    assert [dataset.name for dataset in grouping(alike(ORDERS, *map(layout.format, (4, 5)))).datasets] == [
        name
    ]


def test_a_word_that_went_with_a_date_returns_to_tell_names_apart():
    files = alike(ORDERS, "sales_month_01.csv", "sales_month_02.csv") | series("sales_year_{}.csv", CODES)

    assert sorted(dataset.name for dataset in grouping(files).datasets) == ["sales (month)", "sales (year)"]


def test_a_word_that_unlike_folders_share_explains_a_code():
    files = alike(ORDERS, *(f"{town}-Income/S1901.csv" for town in TOWNS)) | {"x.csv": CODES}

    assert sorted(dataset.name for dataset in grouping(files).datasets) == ["Income (S1901)", "x"]


def test_a_unit_goes_with_the_number_that_varies():
    found = grouping(alike(ORDERS, *(f"voltage_{power}mW_dark.csv" for power in (10, 20, 30))))

    assert [dataset.name for dataset in found.datasets] == ["voltage_dark"]


def test_a_sheet_does_not_repeat_the_name_of_its_workbooks():
    found = grouping(series("oxygen_{}.xlsx", {"Oxygen": ORDERS, "Oxygen probes": CODES})).datasets

    assert sorted(dataset.name for dataset in found) == ["oxygen", "oxygen (probes)"]


def test_a_number_that_is_no_likely_year_does_not_label_a_name_as_one():
    files = alike(ORDERS, "soil/2001.csv", "soil/2087.csv") | alike(CODES, "soil/2057.csv", "soil/2096.csv")

    assert not [dataset.name for dataset in grouping(files).datasets if " to " in dataset.name]


def test_tables_of_one_name_are_told_apart(scan, lake):
    for stage in ("bronze", "silver"):
        deltalake.write_deltalake(
            lake / stage / "trips", pa.table({"id": [1], "city": ["Oslo"]}), partition_by="city"
        )

    assert sorted(dataset["name"] for dataset in scan()["datasets"]) == ["trips (bronze)", "trips (silver)"]


def test_a_header_in_doubt_gives_no_words_to_a_name(write, scan):
    for year in (2023, 2024):
        write(f"data/{year}.csv", "Okafor,Leeds,Nurse\nLindqvist,Oslo,Baker\nRoux,Lyon,Pilot\n")
    write("other.csv", "id,total\n1,2\n")

    found = scan()

    assert [question["kind"] for question in found["questions"]] == ["reading"]
    assert sorted(dataset["name"] for dataset in found["datasets"]) == ["data", "other"]


def test_a_further_table_of_text_files_is_named_by_its_first_heading():
    tables = table(ORDERS, sheet="table 1"), table("Region total:float", sheet="table 2")
    readings = tuple(Reading(reading(path, ORDERS).entry, tables) for path in series("sales_{}.csv"))

    found = group(Inventory("lake", readings=readings), Settings())

    assert sorted(dataset.name for dataset in found.datasets) == ["sales", "sales (Region)"]


@pytest.mark.parametrize("word", ["extract", "dump", "delivery"])
def test_a_word_for_how_files_came_leaves_the_name_to_their_folder(word):
    found = grouping(series(f"billing/{word}_{{}}.csv") | {"y.csv": CUSTOMERS}).datasets

    assert sorted(dataset.name for dataset in found) == ["billing", "y"]

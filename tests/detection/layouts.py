"""Folder trees as tools and offices leave them, each with the answer that a steward would give."""

import string
from typing import NamedTuple

from catalog_gui.model.files import EMPTY
from tests.detection.lakes import (
    CLICKS,
    CODES,
    CORRUPT,
    CUSTOMERS,
    ORDERS,
    PRODUCTS,
    PROSE,
    READINGS,
    alike,
    days,
    hashes,
    ids,
    lone_object,
    table,
    uuids,
)

DAYS = days(3)
BASE36 = string.ascii_lowercase + string.digits
CITIES = ("Leeds", "Lyon", "Oslo", "Porto", "San Marino", "Zürich")


class Answer(NamedTuple):
    name: str
    files: dict
    keys: tuple = ()


def one(name, columns, paths, *keys):
    return Answer(name, alike(columns, *paths), keys)


def each_alone(columns, *paths):
    return [one(path.rpartition("/")[2].rpartition(".")[0], columns, [path]) for path in paths]


# A plain dictionary in a layout holds files that belong to no dataset.
TOOLS = {
    "fivetran": [
        one(
            "account",
            CUSTOMERS,
            [f"crm/account/data/{id}_{day:%Y_%m_%d}.parquet" for id, day in zip(uuids(3), DAYS, strict=True)],
        ),
        one("product", PRODUCTS, [f"crm/product/data/{id}.parquet" for id in uuids(2)]),
    ],
    "stitch": [
        one(
            "orders",
            ORDERS,
            [f"shop/orders/{version}_17092836{n}0123.jsonl" for version in (0, 1) for n in (11, 52)],
        ),
        one("customers", CUSTOMERS, ["shop/customers/0_1709283600123.jsonl"]),
    ],
    "snowflake-partitioned": [
        one(
            "orders",
            ORDERS,
            [
                f"stage/orders/date={day}/hour=7/data_{id}_01{n}_1_0.snappy.parquet"
                for day, id in zip(DAYS, uuids(3), strict=True)
                for n in (3, 7)
            ],
            "date",
            "hour",
        ),
        one("customers", 4, [f"stage/flat/customers.csv_0_{n}_0.csv.gz" for n in range(3)]),
        one("products", 7, [f"stage/flat/products.csv_0_{n}_0.csv.gz" for n in range(3)]),
    ],
    "bigquery-daily-shards": [
        one("events", CLICKS, [f"ga4/events_{day:%Y%m%d}/{n:012}.json.gz" for day in DAYS for n in range(2)]),
        one(
            "events_intraday",
            CLICKS,
            [f"ga4/events_intraday_2024030{day}/000000000000.json.gz" for day in (4, 5)],
        ),
    ],
    "redshift-prefixes": [
        one("venue", 5, [f"unload/venue_000{n}_part_00.gz" for n in range(4)]),
        one("sales", 5, [f"unload/sales000{n}_part_00" for n in range(4)]),
        {"unload/venue_manifest": table("url meta", "json"), "unload/salesmanifest": table("url", "json")},
    ],
    "flink": [
        one(
            "clicks",
            CLICKS,
            [
                f"clicks/{day}--{hour}/part-{id}-{n}"
                for day in DAYS
                for hour, id in zip((12, 13), uuids(2), strict=True)
                for n in range(2)
            ],
            "date",
        ),
        {f"clicks/2024-03-03--13/.part-{uuids(1)[0]}-2.inprogress.{uuids(1, 2)[0]}": CLICKS},
    ],
    "beam": [
        one(
            "counts",
            CLICKS,
            [
                f"jobs/counts-{day}T10:00:00.000Z-{day}T10:05:00.000Z-pane-0-last-0000{n}-of-00002.json"
                for day in DAYS
                for n in range(2)
            ],
        ),
        one("errors", ORDERS, [f"jobs/errors.csv-0000{n}-of-00003" for n in range(3)]),
        {f"jobs/beam-temp-errors-{hashes(1, 32)[0]}/{uuids(1)[0]}.errors.csv": ORDERS},
    ],
    "dask": [
        one("trips", ORDERS, [f"trips.parquet/part.{n}.parquet" for n in range(12)]),
        one("fares", PRODUCTS, [f"fares/{n}.csv" for n in range(11)]),
    ],
    "ray": [
        one(
            "scored",
            CLICKS,
            [f"scored/{n}_{id}_00000{n}_000000-0.parquet" for n, id in enumerate(hashes(4, 32))],
        ),
    ],
    "polars": [
        one(
            "sales",
            ORDERS,
            [f"sales/country={country}/{n:08x}.parquet" for country in ("DE", "FR") for n in range(28)],
            "country",
        ),
    ],
    "trino": [
        one(
            "orders",
            ORDERS,
            [
                f"hive/orders/ds={day}/{day:%Y%m%d}_031502_00017_{short}_{id}"
                for day, short, id in zip(DAYS, ids(3, 5, BASE36), uuids(3), strict=True)
            ],
            "ds",
        ),
        one(
            "users",
            CUSTOMERS,
            [f"hive/users/00000{n}_0_{id}_20240301_031502_00018_abcde.gz" for n, id in enumerate(uuids(3))],
        ),
    ],
    "hudi": [
        one(
            "trips",
            ORDERS,
            [
                f"trips/{place}/{id}-0_0-2{n}-31_20240302101010123.parquet"
                for n, (place, id) in enumerate(
                    zip(("americas/brazil", "americas/peru", "asia/india"), uuids(3), strict=True)
                )
            ],
        ),
        {
            "trips/.hoodie/hoodie.properties": PROSE,
            "trips/asia/india/.hoodie_partition_metadata": PROSE,
        },
    ],
    "hive-acid": [
        one(
            "claims",
            ORDERS,
            [
                f"dw.db/claims/{write}/bucket_0000{n}"
                for write in (
                    "base_0000005_v0000123",
                    "delta_0000006_0000006_0000",
                    "delta_0000007_0000007_0000",
                )
                for n in range(2)
            ],
        ),
        {
            "dw.db/claims/delete_delta_0000008_0000008_0000/bucket_00000": ORDERS,
            "dw.db/claims/base_0000005_v0000123/_orc_acid_version": PROSE,
        },
    ],
    "spark-buckets": [
        one(
            "users",
            CUSTOMERS,
            [
                f"users/part-0000{n}-{uuids(1)[0]}_0000{bucket}.c000.snappy.parquet"
                for n in range(2)
                for bucket in range(3)
            ],
        ),
    ],
    "mapreduce": [
        one("wordcount", 2, ["wordcount/part-r-00000", "wordcount/part-r-00001", "wordcount/part-m-00000"])
    ],
    "glue": [
        one(
            "orders",
            ORDERS,
            [
                *(f"clean/orders/run-17092836{n}0123-part-r-0000{n}" for n in range(3)),
                *(f"clean/orders/part-0000{n}-{uuids(1)[0]}-c000.csv" for n in range(2)),
            ],
        ),
        one(
            "users",
            CUSTOMERS,
            [
                f"clean/users/run-AmazonS3_node1709283600123-{n}-part-block-0-r-00000-snappy.parquet"
                for n in (1, 2)
            ],
        ),
    ],
    "dbt": [
        *each_alone(
            CODES, "shop/seeds/country_codes.csv", "shop/seeds/payment_types.csv", "shop/seeds/statuses.csv"
        ),
        one("raw_orders", ORDERS, ["shop/seeds/raw_orders.csv"]),
        {
            "shop/target/manifest.json": lone_object("metadata nodes"),
            "shop/target/catalog.json": lone_object("metadata nodes errors"),
            "shop/models/orders.sql": PROSE,
        },
    ],
    "mlflow": [
        one("predictions", CLICKS, [f"mlruns/1/{id}/artifacts/predictions.csv" for id in hashes(3, 32)]),
        one("importance", PRODUCTS, [f"mlruns/1/{id}/artifacts/importance.csv" for id in hashes(3, 32)]),
        {f"mlruns/1/{id}/artifacts/config.json": lone_object("depth rate") for id in hashes(3, 32)},
    ],
    "short-run-ids": [
        one(
            "metrics",
            READINGS,
            [
                f"wandb/run-20240301_1010{n}0-{id}/files/metrics.csv"
                for n, id in enumerate(ids(12, 8, BASE36, 4))
            ],
        ),
        one("builds", CLICKS, [f"builds/scores-{id}.csv" for id in hashes(60, 7)]),
    ],
    "aws-cost-report": [
        one(
            "costs",
            ORDERS,
            [
                f"billing/costs/2024{month:02}01-2024{month + 1:02}01/{id}/costs-0000{n}.csv.gz"
                for month, id in enumerate(uuids(3), 1)
                for n in (1, 2)
            ],
            "date",
        ),
        {
            f"billing/costs/2024{month:02}01-2024{month + 1:02}01/costs-Manifest.json": table(
                "category name type", "json"
            )
            for month in (1, 2, 3)
        },
    ],
    "aws-load-balancer": [
        one(
            "elasticloadbalancing",
            29,
            [
                f"AWSLogs/111122223333/elasticloadbalancing/eu-west-1/{DAYS[n % 3]:%Y/%m/%d}/"
                "111122223333_elasticloadbalancing_eu-west-1_app.web.50dc6c495c0c9188_"
                f"{DAYS[n % 3]:%Y%m%d}T{n % 24:02}05Z_10.0.{n}.17_{id}.log.gz"
                for n, id in enumerate(ids(40, 8, BASE36))
            ],
            "year",
            "month",
            "day",
        ),
    ],
    "aws-flow-logs": [
        one(
            "vpcflowlogs",
            CLICKS,
            [
                f"AWSLogs/111122223333/vpcflowlogs/us-east-2/2024/03/01/"
                f"111122223333_vpcflowlogs_us-east-2_fl-0a1b2c3d4e5f60718_20240301T{n % 24:02}20Z_{id}.log.gz"
                for n, id in enumerate(hashes(400, 8))
            ],
            "year",
            "month",
            "day",
        ),
    ],
    "cloudfront": [
        one(
            "cdn",
            CLICKS,
            [
                f"cdn/E2K2LNL5N3WR51.{day}-{n:02}.{id}.gz"
                for day in DAYS
                for n, id in enumerate(hashes(20, 8, day.day))
            ],
        ),
    ],
    "s3-access-logs": [
        one(
            "access",
            24,
            [f"access/2024-03-01-10-{n:02}-11-{id.upper()}" for n, id in enumerate(hashes(30, 16))],
        ),
    ],
    "s3-inventory": [
        one("photos (weekly)", 6, [f"inventory/photos/weekly/data/{id}.csv.gz" for id in uuids(3)]),
        {
            f"inventory/photos/weekly/{day}T01-00Z/manifest.json": table("key size MD5checksum", "json")
            for day in DAYS
        },
        {f"inventory/photos/weekly/{day}T01-00Z/manifest.checksum": PROSE for day in DAYS},
        {f"inventory/photos/weekly/hive/dt={day}-01-00/symlink.txt": 1 for day in DAYS},
    ],
    "dynamodb-export": [
        one(
            "carts",
            "Item",
            [
                f"carts/AWSDynamoDB/01709283600123-a1b2c3d4/data/{id}.json.gz"
                for id in ids(12, 26, string.ascii_lowercase + "234567")
            ],
        ),
        {
            "carts/AWSDynamoDB/01709283600123-a1b2c3d4/manifest-files.json": table(
                "itemCount md5Checksum etag dataFileS3Key", "json"
            ),
            "carts/AWSDynamoDB/01709283600123-a1b2c3d4/manifest-summary.json": lone_object(
                "version exportArn"
            ),
            "carts/AWSDynamoDB/01709283600123-a1b2c3d4/_started": EMPTY,
        },
    ],
    "rds-export": [
        one(
            "public.orders",
            ORDERS,
            [
                f"snap-1/shop/public.orders/{n}/part-00000-{id}-c000.gz.parquet"
                for n, id in enumerate(uuids(3), 1)
            ],
        ),
        one(
            "public.users",
            CUSTOMERS,
            [f"snap-1/shop/public.users/1/part-00000-{uuids(1)[0]}-c000.gz.parquet"],
        ),
        {"snap-1/export_info_snap-1.json": lone_object("exportTaskIdentifier status")},
    ],
    "event-hubs-capture": [
        one(
            "telemetry",
            CLICKS,
            [
                f"plant/telemetry/{hub}/{day:%Y/%m/%d}/13/{minute}/17.avro"
                for hub in (0, 1)
                for day in DAYS
                for minute in ("05", "20")
            ],
            "year",
            "month",
            "day",
            "hour",
        ),
    ],
    "azure-monitor": [
        one(
            "insights-logs",
            CLICKS,
            [f"insights-logs/y=2024/m=03/d=0{day}/h=07/m=00/PT1H.json" for day in (1, 2)],
            "y",
            "m",
            "d",
            "h",
            "m_2",
        ),
    ],
    "synapse-link": [
        one("account", 9, [f"dataverse/account/{name}.csv" for name in ("2023-12", "2024-01")]),
        one("contact", 9, [f"dataverse/contact/{name}.csv" for name in ("2023-12", "2024-01")]),
        one(
            "Snapshot",
            9,
            [f"dataverse/account/Snapshot/{name}_1709283600.csv" for name in ("2023-12", "2024-01")],
        ),
        {"dataverse/model.json": lone_object("name entities")},
    ],
    "segment": [
        one(
            "segment-logs",
            CLICKS,
            [
                f"segment-logs/9WkLp3xQ2v/17092{n}1200000/17092{n}1234567.{id}.gz"
                for n, id in enumerate(uuids(3))
            ],
        ),
    ],
    "debezium": [
        one(
            f"db1.shop.{name}",
            "before after source op ts_ms:integer",
            [
                f"topics/db1.shop.{name}/{day:year=%Y/month=%m/day=%d}/db1.shop.{name}+0+00000{day:%d}000.json"
                for day in DAYS
            ],
            "year",
            "month",
            "day",
        )
        for name in ("carts", "items", "orders", "refunds", "stock", "users")
    ],
    "salesforce": [
        one(
            name,
            columns,
            [f"backups/{day}/WE_00D5g000004XyZaEAK_1.ZIP!/{name}.csv" for day in days(3, step=7)],
            "date",
        )
        for name, columns in (("Account", CUSTOMERS), ("Order", ORDERS), ("Product2", PRODUCTS))
    ],
    "airflow-run-folders": [
        one(
            "orders",
            ORDERS,
            [f"dags/orders/scheduled__{day}T00:00:00+00:00/part-0.parquet" for day in DAYS],
            "date",
        ),
    ],
    "ulids": [
        one(
            "events",
            CLICKS,
            [f"events/01HQX{id}.jsonl" for id in ids(25, 21, "0123456789ABCDEFGHJKMNPQRSTVWXYZ")],
        ),
    ],
    "table-as-partition-value": [
        one("orders", ORDERS, [f"cdc/table=orders/dt={day}/part-0.parquet" for day in DAYS], "table", "dt"),
        one("users", CUSTOMERS, [f"cdc/table=users/dt={day}/part-0.parquet" for day in DAYS], "table", "dt"),
    ],
    "daily-then-hourly": [
        one(
            "clicks",
            CLICKS,
            ["clicks/dt=2024-03-01/part-0.orc", "clicks/dt=2024-03-02/hour=01/part-0.orc"],
            "dt",
            "hour",
        ),
    ],
    "appended-with-more-columns": [
        Answer(
            "users",
            {
                "users/part-00000.parquet": "id name city",
                "users/part-00001.parquet": "id name city email phone",
            },
        ),
    ],
    "structured-streaming": [
        one("clicks", CLICKS, [f"stream/clicks/part-00000-{id}-c000.json" for id in uuids(3)]),
        {f"stream/clicks/_spark_metadata/{n}": "path size" for n in range(2)},
        {
            f"stream/checkpoints/clicks/{part}/{n}": lone_object("nextBatchWatermarkMs")
            for part in ("offsets", "commits")
            for n in range(2)
        },
        {"stream/checkpoints/clicks/metadata": lone_object("id")},
    ],
    "rotated-logs": [
        one("audit (logs)", CLICKS, ["logs/audit.jsonl", "logs/audit.jsonl.1", "logs/audit.jsonl.2.gz"]),
        one("app (logs)", table(READINGS, "json"), ["logs/app.json", "logs/app.json-20240301.gz"]),
    ],
    "model-splits": [
        one("reviews (train)", CLICKS, [f"reviews/data/train-0000{n}-of-00002.parquet" for n in range(2)]),
        one("reviews (test)", CLICKS, ["reviews/data/test-00000-of-00001.parquet"]),
        one("reviews (validation)", CLICKS, ["reviews/data/validation-00000-of-00001.parquet"]),
        *each_alone(ORDERS, "churn/training.csv", "churn/val.csv", "churn/holdout.csv", "churn/dev.csv"),
    ],
}

PEOPLE = {
    "open-data-years": [
        one("crimes", ORDERS, [f"portal/crimes_{year}.csv" for year in range(2019, 2023)]),
        one(
            "permits", PRODUCTS, [f"portal/permits-{year}-{year % 100 + 1}.csv" for year in range(2019, 2023)]
        ),
        one("births", CUSTOMERS, [f"portal/births_{decade}s.csv" for decade in (1980, 1990, 2000)]),
        one("Street_Trees_20240301", READINGS, ["portal/Street_Trees_20240301.csv"]),
    ],
    "zipped-and-loose": [
        one(
            "bikes (tripdata)",
            ORDERS,
            [
                "bikes/202401-tripdata.csv.zip!/202401-tripdata.csv",
                "bikes/202402-tripdata.zip!/202402-tripdata/202402-tripdata_1.csv",
                "bikes/202403-tripdata.csv",
            ],
        ),
        {"bikes/202401-tripdata.csv.zip!/__MACOSX/._202401-tripdata.csv": PROSE},
    ],
    "plate-reader": [
        one(
            "plates",
            READINGS,
            [
                f"lab/plates/Plate{plate}_{well}.csv"
                for plate in (1, 2)
                for well in ("A01", "A02", "B01", "B02", "C01", "H12")
            ],
        ),
        one(
            "spectra",
            "nm:float absorbance:float",
            [f"lab/spectra/Sample {n} {day:%d.%m.%Y} 14.05.txt" for n, day in enumerate(DAYS)],
        ),
    ],
    "study-subjects": [
        one("events", CLICKS, [f"study/sub-0{n}/func/sub-0{n}_events.tsv" for n in (1, 2, 3)], "sub"),
        one("participants", CUSTOMERS, ["study/participants.tsv"]),
    ],
    "weather-stations": [
        one(
            "ghcn",
            READINGS,
            [
                f"ghcn/{id}.csv"
                for id in (
                    "USW00094728",
                    "USW00023174",
                    "USC00042319",
                    "GME00111445",
                    "UKM00003772",
                    "FRE00104120",
                )
            ],
            "code",
        ),
    ],
    "file-per-country": [
        one(
            "gdp",
            READINGS,
            [f"gdp/gdp_{code}.csv" for code in ("DEU", "FRA", "MAR", "NOR", "USA")],
            "country",
        ),
        one(
            "prices (shop)",
            PRODUCTS,
            [f"shop/prices_{locale}.csv" for locale in ("de_DE", "en_US")],
            "locale",
        ),
        one("rates", CODES, ["shop/rates.csv"]),
    ],
    "file-per-country-for-one-year": [
        one("census", READINGS, [f"census/{city}_2021.csv" for city in CITIES], "source"),
    ],
    "folder-per-store": [
        one("sales", ORDERS, [f"stores/store_{n}/sales_{day}.csv" for n in (7, 12) for day in DAYS], "store"),
        one("stock", PRODUCTS, [f"stores/store_{n}/stock.csv" for n in (7, 12)], "store"),
    ],
    "store-numbers-like-years": [
        one(
            "receipts (tills)",
            ORDERS,
            [f"tills/{n}/receipts.csv" for n in (1001, 1450, 2001, 3020, 4100)],
            "till",
        ),
    ],
    "folder-per-customer": [
        Answer(
            "invoices",
            {
                f"clients/{city}/billing/invoices_2024-0{month}.csv": ORDERS
                for city in CITIES
                for month in (1, 2)
            }
            | {"clients/Ghent/billing/invoices_2024-01.csv": EMPTY},
            ("client",),
        ),
        one("contacts", CUSTOMERS, [f"clients/{city}/contacts.xlsx" for city in CITIES], "client"),
    ],
    "folders-that-look-like-months": [
        one(
            "shifts",
            ORDERS,
            [f"staff/{name}/shifts.csv" for name in ("Ada", "Bo", "Chen", "Dara", "June", "Eli")],
            "source",
        ),
        one(
            "pay",
            PRODUCTS,
            [f"staff/{name}/pay.csv" for name in ("Ada", "Bo", "Chen", "Dara", "June")],
            "source",
        ),
    ],
    "folder-per-station": [
        one(
            "obs",
            READINGS,
            [f"obs/{id}/hourly.csv" for id in ("USW001", "USW002", "GME001", "GME002", "UKM007")],
            "code",
        ),
    ],
    "four-regions": [
        one("sales", ORDERS, [f"{way}/sales.csv" for way in ("north", "south", "east", "west")], "region")
    ],
    "ids-with-dashes": [
        one(
            "hooks",
            CLICKS,
            [
                f"hooks/{DAYS[n % 3]}/{id}.jsonl"
                for n, id in enumerate(ids(30, 21, string.ascii_letters + string.digits + "-_"))
            ],
            "date",
        ),
    ],
    "weekdays-and-zones": [
        one("till", ORDERS, [f"day/till {day:%a %d %b %Y}.csv" for day in DAYS]),
        one("door", CLICKS, ["day/door_2024-03-09_2300EST.csv", "day/door_2024-03-10_2300EDT.csv"]),
        one("sat_scores", READINGS, [f"day/sat_scores_{day}.csv" for day in DAYS]),
        one("scores", READINGS, [f"day/scores_{day}.csv" for day in DAYS]),
    ],
    "empty-reply": [
        Answer(
            "page (session, millis, referrer…)",
            {"api/page_1.json": CLICKS, "api/page_2.json": table("", "json", 0)},
        )
    ],
    "one-table-for-two-teams": [
        one("orders (eu)", ORDERS, ["eu/orders/year=2024/month=1/part-0.orc"], "year", "month"),
        one("orders (us)", ORDERS, ["us/orders/dt=2024-01-01/part-0.orc"], "dt"),
    ],
    "five-environments": [
        one(f"users ({stage})", CUSTOMERS, [f"app/{stage}/users.csv"])
        for stage in ("dev", "qa", "uat", "staging", "prod")
    ],
    "stages-of-one-table": each_alone(
        ORDERS, "work/orders_raw.csv", "work/orders_clean.csv", "work/orders_rejected.csv"
    ),
    "versions-and-copies": [
        one(
            "Budget (Plans)",
            ORDERS,
            [
                f"Plans/{name}.xlsx"
                for name in (
                    "Budget",
                    "Budget v2",
                    "Copy of Budget",
                    "Budget (1)",
                    "Budget_FINAL_rev3",
                    "Budget - Kopie",
                )
            ],
        ),
        one("Headcount", CUSTOMERS, ["Plans/Headcount.xlsx"]),
    ],
    "remarks-after-the-date": [
        one(
            "Payroll",
            ORDERS,
            [
                f"HR/Payroll {name}.xlsx"
                for name in ("Jan 2024", "Feb 2024", "Feb 2024 corrected", "Mar 2024 JB checked", "Apr 2024")
            ],
        ),
        one("Payroll Jan 2024 rejected", ORDERS, ["HR/Payroll Jan 2024 rejected.xlsx"]),
    ],
    "months-in-other-languages": [
        one(
            "Umsatz",
            ORDERS,
            [f"Berichte/Umsatz {month} 2024.csv" for month in ("Januar", "März", "Ma\u0308rz", "Okt")],
        ),
        one(
            "vendas",
            CLICKS,
            [f"Berichte/vendas_{month}_2024.csv" for month in ("jul", "ago", "set", "out", "nov")],
        ),
        one("ventes", PRODUCTS, [f"Berichte/ventes_{month}_2024.csv" for month in ("1er_février", "2_août")]),
    ],
    "in-and-out": [
        one(f"stock_{way}", PRODUCTS, [f"depot/stock_{way}_{day}.csv" for day in DAYS])
        for way in ("in", "out")
    ]
    + [one("stock", PRODUCTS, [f"depot/stock_{day}.csv" for day in DAYS])],
    "quarters-and-fiscal-years": [
        one(
            "Forecast",
            ORDERS,
            [
                f"Board/{name}.xlsx"
                for name in ("FY23/Forecast Q4", "FY24/Forecast FY24Q1", "FY24/Q2 forecast")
            ],
        ),
        one("Risks", PRODUCTS, [f"Board/Risks {half} 2024.xlsx" for half in ("H1", "H2")]),
    ],
    "weeks": [
        one("Rota", CUSTOMERS, [f"Team/Rota {week}.xlsx" for week in ("week 9", "Wk10", "2024-W11")]),
        one("Leave", PRODUCTS, ["Team/Leave.xlsx"]),
    ],
    "month-folders": [
        one(
            "claims (Expenses)",
            ORDERS,
            [
                f"Expenses/{month}/claims.xlsx"
                for month in ("2023/12 December", "2024/January", "2024/02-Feb")
            ],
            "year",
            "month",
        ),
    ],
    "bank-downloads": [
        one("statement", ORDERS, [f"Downloads/statement{copy}.csv" for copy in ("", " (1)", " (2)")]),
        one("statement (3)", PRODUCTS, ["Downloads/statement (3).csv"]),
        {"Downloads/Unconfirmed 1234.crdownload": ORDERS},
    ],
    "screenshot-style-times": [
        one(
            "Survey",
            CLICKS,
            [f"Forms/Survey_March {day}, 2024_{time}.csv" for day, time in ((1, "09.15"), (12, "14.02"))],
        ),
        one(
            "Poll",
            READINGS,
            [
                f"Forms/Poll 2024-03-0{day} at {time}.csv"
                for day, time in ((1, "9.15.02 AM"), (2, "2.02.11 PM"))
            ],
        ),
    ],
    "numbered-surveys": [
        one("wave1", ORDERS, [f"panel/wave1/part-{n}.csv" for n in range(2)]),
        one("wave2", CLICKS, [f"panel/wave2/part-{n}.csv" for n in range(2)]),
    ],
    "numbered-tables-each-year": [
        one(f"table{n}", f"district year {measure}", [f"stats/table{n}_{year}.csv" for year in (2022, 2023)])
        for n, measure in ((1, "people"), (2, "homes"))
    ],
    "one-table-in-two-formats": [
        one("orders (csv)", ORDERS, [f"out/orders_{day}.csv" for day in DAYS]),
        one("orders (parquet)", ORDERS, [f"out/orders_{day}.parquet" for day in DAYS]),
    ],
    "api-responses": [
        one("weather", lone_object("place wind rain"), [f"weather/{day}T06-00.json" for day in DAYS]),
        {"settings.json": lone_object("key url")},
    ],
    "sidecars": [
        one("orders", ORDERS, [f"drop/orders_{day}.csv" for day in DAYS]),
        {f"drop/orders_{day}.meta.json": lone_object("rows sha") for day in DAYS},
        {f"drop/orders_{day}.ok": EMPTY for day in DAYS},
        {f"drop/orders_{day}.txt": EMPTY for day in DAYS},
        {"drop/orders_2024-03-04.csv": CORRUPT},
    ],
    "cargo-manifests": [one("manifest (port)", ORDERS, [f"port/manifest_{day}.csv" for day in DAYS])],
    "other-scripts": [
        one("売上 (報告)", ORDERS, [f"報告/売上_2024年{month}月.csv" for month in (1, 2, 10)]),
        one("Продажи (報告)", PRODUCTS, ["報告/Продажи_2024-01.csv", "報告/продажи_2024-02.csv"]),
    ],
    "suffixes-with-digits": [
        one("feed", ORDERS, [f"feed/in_1.csv{suffix}" for suffix in ("", ".bz2", ".lz4")]),
        one("app (logs)", CLICKS, ["logs/app-1.log", "logs/app-2.log.bz2"]),
        one("rates", CODES, ["logs/rates.csv.bz2"]),
    ],
    "names-that-look-like-suffixes": [
        one("dbo.zip_codes", CODES, [f"sql/dbo.zip_codes/part-0000{n}.parquet" for n in range(2)]),
        one("audit.log", CLICKS, [f"topics/audit.log/audit.log+0+{n}.avro" for n in range(2)]),
    ],
    "forecast-after-the-years": [
        one("sales", ORDERS, [f"plan/sales_{year}.csv" for year in (2023, 2024)]),
        *each_alone(ORDERS, "plan/sales_2025_forecast.csv"),
    ],
    "query-results": [
        one("queries (2 columns)", "id name", [f"queries/{uuids(2)[0]}.csv"]),
        one("queries (4 columns)", "id name city age", [f"queries/{uuids(2)[1]}.csv"]),
    ],
    "parts-of-a-questionnaire": [
        *each_alone("id age", "poll/survey_part1.csv"),
        *each_alone("id q1 q2", "poll/survey_part2.csv"),
    ],
    "words-that-are-also-technical": [
        one("Budgets", ORDERS, [f"Budgets/{name}.xlsx" for name in ("Legal", "Sales", "Training")], "source"),
        one(
            "production",
            READINGS,
            [f"plant/production/{day}.csv" for day in DAYS],
        ),
        one("uploads", CODES, [f"web/uploads/upload_{day}.csv" for day in DAYS]),
        one("load", CLICKS, [f"grid/load/{day}.csv" for day in DAYS]),
    ],
    "records-named-like-sidecars": [
        one(
            "devices",
            lone_object("model firmware"),
            [f"devices/{city}/info.json" for city in CITIES],
            "device",
        ),
        one("station_info", lone_object("docks bikes"), [f"feed/station_info_{day}.json" for day in DAYS]),
        one("trips", ORDERS, [f"feed/trips_{day}.csv" for day in DAYS]),
    ],
    "dates-in-words": [
        one("spend", ORDERS, ["mix/spend Quarter 4 2023.csv", "mix/spend_Q1_2024.csv"]),
        one("ventas", PRODUCTS, ["mix/ventas 1 de enero de 2024.csv", "mix/ventas marzo 2024.csv"]),
        one("door", CLICKS, ["mix/door_2024-03-01T10%3A15.csv", "mix/door_2024-03-02.csv"]),
        one("offers", CODES, ["mix/offers_fr-ca.csv", "mix/offers_zh_cn.csv"], "locale"),
    ],
    "short-hexadecimal": [
        one("dump", ORDERS, [f"dump/chunk_{n:04x}.csv" for n in (9, 10, 171, 255)]),
        one("blobs", CLICKS, [f"blobs/{prefix}/part-0.json" for prefix in ("1f", "42", "c3", "ff")]),
        one("classes", CUSTOMERS, [f"classes/{name}/1.csv" for name in ("7a", "7b", "8c")], "source"),
    ],
    "a-word-among-hashes": [
        one("orders", ORDERS, [f"in/orders_{id}.csv" for id in (*hashes(3, 8), "be349507")]),
        *each_alone(ORDERS, "in/orders_rejected.csv"),
    ],
    "folders-with-random-ids": [
        one(
            f"jobs_{letter}",
            f"{letter} {letter}_at",
            [f"jobs_{letter}/{id}/{letter}.csv" for id in ids(3, 16, BASE36, seed)],
        )
        for seed, letter in enumerate("ghijklmnop")
    ],
    "folders-named-for-a-format-or-a-split": [
        one("orders (csv)", ORDERS, ["orders/csv/part-0.csv"]),
        one("orders (parquet)", ORDERS, ["orders/parquet/part-0.parquet"]),
        one("reviews", CLICKS, ["reviews/data/train-00000-of-00001.parquet"]),
        one("trips (bikes)", PRODUCTS, [f"bikes/trips-{n}.zip!/trips-{n}.csv" for n in (1, 2)]),
    ],
    "many-xml-documents": [
        one(
            "kind (types)",
            "lang comment",
            [f"types/kind_{letter}.xml" for letter in string.ascii_lowercase],
            "source",
        ),
        *each_alone("lang comment", "few/red.xml", "few/green.xml", "few/blue.xml"),
    ],
    "a-letter-in-a-number": [
        one(
            "daily (taken, celsius, humidity…)",
            READINGS,
            [f"daily/{year}/{id}.csv" for year in (2022, 2023) for id in ("010010", "725030", "A00002")],
            "year",
        ),
        one("B72503", ORDERS, ["daily/2023/B72503.csv"], "year"),
    ],
    "a-letter-and-a-counter": [
        one("Ledger", ORDERS, [f"Ledger/Ledger P{n} FY24.csv" for n in range(1, 13)]),
        one("answers (survey)", CODES, [f"survey/answers_Q{n}.csv" for n in range(1, 13)]),
        one("rota", CLICKS, [f"rota/W{n}/rota.csv" for n in range(8, 12)]),
        one("pay (tax)", PRODUCTS, ["tax/pay_2022.csv", "tax/pay_2023.csv"]),
        one("pay_W2 (tax)", PRODUCTS, ["tax/pay_W2_2022.csv", "tax/pay_W2_2023.csv"]),
    ],
    "signs-in-names": each_alone(CODES, "jobs/C.csv", "jobs/C++.csv", "jobs/C#.csv"),
    "split-with-one-header": [
        Answer("big", {"big/part_00.csv": ORDERS, "big/part_01.csv": 4, "big/part_02.csv": 4})
    ],
}

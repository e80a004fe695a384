import random
import uuid
from collections import Counter

import pytest

from catalog_gui.model.settings import Pattern
from catalog_gui.paths.shapes import shape_of
from catalog_gui.patterns.matching import Matcher
from catalog_gui.patterns.suggest.expression import suggest
from tests.patterns.examples import SENSOR_PATHS, SENSORS, STRAY


def some_uuid(n):
    return uuid.UUID(int=random.Random(n).getrandbits(128))


LAYOUTS = [
    lambda name, n: f"lake/{name}_2024-01-{n:02}.csv",
    lambda name, n: f"lake/in/202401{n:02}_{name}.json",
    lambda name, n: f"lake/{name}/year=2024/day={n}/part-{n:05}-{some_uuid(n)}-c000.snappy.parquet",
    lambda name, n: f"lake/logs/{name}/2024/01/{n:02}/202401{n:02}T0900Z_{some_uuid(n).hex}.json.gz",
    lambda name, n: f"lake/Reports/{name} {['Jan', 'Feb', 'March', 'Apr', 'May'][n % 5]} {2020 + n}.xlsx",
    lambda name, n: f"lake/export/dt=2024-01-{n:02}/{name}.csv",
    lambda name, n: f"lake/topics/{name}/{name}+0+{n:010}.avro",
    lambda name, n: f"lake/shared [old]/{name} ({n}).csv",
]
NAMES = [
    "orders",
    "order_lines",
    "Stock",
    "web-clicks",
    "Ärzte",
    "売上",
    "a.b",
    "R&D costs",
    "my2ndPump",
    "trips",
]


def grouped(expression, paths):
    matcher, entities = Matcher(Pattern("pattern", expression)), {}
    for path in paths:
        found = matcher.match(path)
        entities.setdefault(found and found.entity, []).append(path)
    return entities


def test_sensor_files_give_their_sensors_and_the_stray_is_named(piped, match):
    status, output, errors = piped(SENSOR_PATHS, "suggest")

    assert status == 0
    assert output == "{bucketName:plant}/\\d{8}_[a-z]+_{logicalEntity:[A-Za-z0-9]+}\\.json\n"
    assert errors == f"Left out, as no other path is like it: {STRAY}\n"
    assert match(output.strip(), SENSOR_PATHS) == {"entities": SENSORS, "unmatched": [STRAY]}


def test_no_paths_is_a_wrong_call(piped):
    status, output, errors = piped([], "suggest")

    assert (status, output) == (2, "")
    assert "no paths" in errors


@pytest.mark.parametrize(
    ("paths", "expression"),
    [
        (["orders_2024-01-05.csv"], r"orders_\d{4}-\d{2}-\d{2}\.csv"),
        (["b/north.csv", "b/south.csv"], r"{bucketName:b}/[a-z]+\.csv"),
        (["b/x_1.csv", "b/x_2.csv.gz"], r"{bucketName:b}/x_\d+\.csv(?:\.gz)?"),
        (
            [f"t/{name}.json" for name in ("a3f9c2", "9b01de", "ffe201", "123456")],
            r"{bucketName:t}/[^/]+\.json",
        ),
        (
            [f"{name}ByDayAndStore_{n}" for name in ("Sales", "Stock") for n in (1, 2)],
            r"{logicalEntity:[A-Za-z]+}_\d+",
        ),
        (["Budget.xlsx", "Budget_v2.xlsx"], r"Budget(?:_v\d+)?\.xlsx"),
        (["b/t/y=2023/1.orc", "b/t/y=2024/1.orc"], r"{bucketName:b}/t/{partitionKey:y=\d{4}}/\d+\.orc"),
        (["dev/1.csv", "dev/2.csv", "prod/1.csv", "prod/2.csv"], r"{logicalEntity:[a-z]+}/\d+\.csv"),
        (["ec2_01.csv", "ec2_02.csv", "s3_01.csv", "s3_02.csv"], r"{logicalEntity:[a-z0-9]+}_\d{2}\.csv"),
    ],
)
def test_a_suggestion_reads_as_a_person_would_write_it(paths, expression):
    assert suggest(paths).expression == expression


def test_each_series_becomes_one_entity_that_also_takes_its_later_files():
    seeded = random.Random(7)
    for _ in range(150):
        layouts = seeded.sample(LAYOUTS, seeded.randint(1, 3))
        chosen = [(seeded.choice(layouts), name) for name in seeded.sample(NAMES, seeded.randint(1, 6))]
        known = [layout(name, n) for layout, name in chosen for n in range(1, seeded.randint(3, 6))]
        series = [[layout(name, n) for n in range(1, 13)] for layout, name in chosen]

        suggestion = suggest([*known, "lake/README.md"])

        found = grouped(suggestion.expression, [path for paths in series for path in paths])
        assert sorted(found.values()) == sorted(series), suggestion.expression
        assert None not in found
        assert suggestion.strays == ("lake/README.md",)


def test_whatever_the_paths_only_those_of_a_lone_shape_are_left_out():
    seeded = random.Random(3)
    bits = [
        *"//__--.. ()[]{}+^$\\&=#?*|",
        "a",
        "B",
        "sales",
        "Sales",
        "Jan",
        "v2",
        "1",
        "07",
        "2024",
        "é",
        "📊",
    ]
    bits += ["k=1/", "k=/", ".csv", ".gz", "final", "9f8e7d6c", "e\u0301", "\t", "İ", "ß", "\n", "٢", "T"]
    for _ in range(600):
        template = seeded.choices(bits, k=seeded.randint(1, 7))
        paths = {
            "".join(seeded.choice(["", *bits]) if seeded.random() < 0.2 else bit for bit in template) or "a"
            for _ in range(seeded.randint(1, 8))
        }

        suggestion = suggest(paths)

        assert sorted(grouped(suggestion.expression, paths).get(None, [])) == list(suggestion.strays)
        shapes = Counter(map(shape_of, paths))
        assert all(shapes[shape_of(stray)] == 1 for stray in suggestion.strays), (paths, suggestion)
        assert len(suggestion.strays) < len(paths)


def test_the_one_odd_name_in_a_long_series_is_matched_too():
    paths = [f"b/orders_{n:04}.csv" for n in range(500)]
    paths[1] = "b/orders_0001 (1).csv"

    assert grouped(suggest(paths).expression, paths) == {"pattern": paths}


def test_a_top_folder_named_like_the_root_is_not_made_the_bucket():
    paths = ["data/a_1.csv", "data/a_2.csv"]

    expression = suggest(paths, root_name="data").expression

    assert Matcher(Pattern("p", expression), "data").match(paths[0])

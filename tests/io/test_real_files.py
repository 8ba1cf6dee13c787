"""Public data sets read, with no options, to the figures that their makers publish."""

import csv
import json

import pytest

from firesteel.errors import DataError


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("path", "shape", "measure", "expected"),
    [
        ("text/sms-spam/SMSSpamCollection", (5574, 2), "count_if(_c0 = 'spam')", 747),
        ("text/banking77/train.csv", (10_003, 2), "count(distinct category)", 77),
        ("classification/adult/adult-train.csv.gz", (32_561, 15), "count_if(_c1 = '?')", 1836),
        slow(
            "classification/adult/adult-test.csv.gz", (16_281, 15), "count_if(_c14 = '>50K.')", 3846
        ),
        slow("classification/titanic/train.csv", (891, 12), "count_if(Age is null)", 177),
        slow("clustering/digits/digits.csv.gz", (1797, 65), "max(_c64)", 9),
        ("clustering/penguins/penguins.csv", (344, 8), "count_if(sex is null)", 11),
        slow("ratings/ml-latest-small/ratings.csv.gz", (100_836, 4), "min(rating)", 0.5),
        slow("ratings/ml-latest-small/links.csv", (9742, 3), "min(length(imdbId))", 7),
        slow("implicit/lastfm-2k/user_artists.dat.gz", (92_834, 3), "max(weight)", 352_698),
        (
            "implicit/lastfm-2k/artists.dat.gz",
            (17_632, 4),
            "count_if(name like '\"Weird Al\"%')",
            1,
        ),
        ("graphs/snap/Wiki-Vote.txt.gz", (103_689, 2), "typeof(max(_c1))", "bigint"),
        ("csv/clevercsv/imdb.csv", (100, 44), "count_if(title like 'Dr. Seltsam, oder%')", 1),
        slow("csv/clevercsv/airedale.csv", (54, 8), "typeof(max(`Payment Date`))", "date"),
        slow("csv/clevercsv/milk.csv", (379, 23), "typeof(max(_c1))", "string"),  # and 1 empty row
        slow("json/earthquakes/earthquakes.json.gz", (1707, 4), "count(distinct id)", 1707),
        slow("relational/nycflights13/airlines.csv", (16, 2), "count(distinct carrier)", 16),
        slow("relational/nycflights13/airports.csv", (1458, 8), "count(distinct faa)", 1458),
        slow("relational/nycflights13/planes.csv", (3322, 9), "count(distinct tailnum)", 3322),
        slow(
            "relational/nycflights13/weather.csv.gz",
            (26_115, 15),
            "count(distinct origin, time_hour)",
            26_115,
        ),
        slow("graphs/snap/facebook_combined.txt", (88_234, 2), "max(_c1)", 4038),
        slow(
            "relational/nycflights13/flights.csv.gz",
            (336_776, 19),
            "count_if(tailnum is null)",
            2512,
        ),
        slow(
            "json/nginx-plus-status/nginxplus_json_logs.gz",
            (500, 15),
            "count(server_zones.`hg.nginx.org`)",
            500,
        ),
    ],
)
def test_published_figures(real_data, load, path, shape, measure, expected):
    data, rows, *_ = load(real_data / path)
    assert (rows, len(data.columns)) == shape
    assert tuple(data.selectExpr("count(*)", measure).first()) == (rows, expected)


@pytest.mark.slow
def test_csv_spectrum(real_data, load):
    folder = real_data / "csv" / "csv-spectrum"
    # The expected rows of location_coordinates are known to be wrong.
    paths = [path for path in folder.glob("csvs/*.csv") if path.stem != "location_coordinates"]
    assert len(paths) == 11
    for path in paths:
        found = [
            {name: "" if value is None else str(value) for name, value in row.asDict().items()}
            for row in load(path).data.collect()
        ]
        assert found == json.loads((folder / "json" / f"{path.stem}.json").read_bytes()), path


# Each of these stops with a message that names the option.
POLLOCK_OPTIONS = {
    "public-toilet-borough-grid.csv": {"footer": 0},
    "workforce-management-information-dft_201706.csv": {"header_rows": 3},
}
RAGGED = "ResultsOR30x100-0.75_10.dat__m13.csv"  # even in its cleaned form


def is_same(value, text):
    if value is None or isinstance(value, str):
        value = value and value.replace("\x96", "\N{EN DASH}")  # which one cleaned file mends
        return (value or "").strip() == text.strip() or (value is None and text in ("NA", "N/A"))
    return value == float(text.replace(",", ""))


@pytest.mark.slow
def test_pollock(real_data, load):
    paths = sorted((real_data / "csv" / "pollock" / "csv").iterdir())
    assert len(paths) == 16
    for path in paths:
        options = POLLOCK_OPTIONS.get(path.name, {})
        for option in ["on_bad_rows"] if path.name == RAGGED else options:
            with pytest.raises(DataError, match=f"`{option}`"):
                load(path)
        if path.name == RAGGED:
            continue
        with (path.parents[1] / "clean" / path.name).open(newline="", errors="replace") as file:
            _, *clean = filter(any, csv.reader(file))
        for row, cells in zip(load(path, **options).data.collect(), clean, strict=True):
            assert len(row) <= len(cells), path
            assert not any(cells[len(row) :]), path  # a separator at the end of each line
            assert all(map(is_same, row, cells)), (path, row, cells)

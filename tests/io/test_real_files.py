"""Public data sets read, with no options, to the figures that their makers publish."""

import json

import pytest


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

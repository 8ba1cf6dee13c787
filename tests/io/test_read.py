import gzip
import json
import lzma
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pytest

import firesteel as fs
from firesteel.errors import DataError, UsageError
from firesteel.io.staging import staged_folder


def test_quotes_line_breaks_and_backslashes(make, rows):
    path = make("t.csv", 'id,note,n\n1,"12"" pipe, steel",5\n2,"top\nshelf",6\n3,"D:\\",7')
    assert rows(path) == [(1, '12" pipe, steel', 5), (2, "top\nshelf", 6), (3, "D:\\", 7)]


def test_codes_and_clock_times_stay_as_written(make, rows):
    path = make("t.csv", "zip,seat,lot,opens\n00420,7D,12E3,08:15:00\n01007,9F,45E1,17:45:00")
    assert rows(path) == [("00420", "7D", "12E3", "08:15:00"), ("01007", "9F", "45E1", "17:45:00")]


def test_files_are_matched_by_column_name(make, load, tmp_path):
    make("a.csv", "qty,cost\n2,90")
    make("more/b.csv.gz", gzip.compress(b"Cost;qty;tip\n80;3;1,5"))
    data, _, notes, *_ = load(tmp_path)
    assert sorted(map(tuple, data.collect())) == [(2, 90, None), (3, 80, 1.5)]
    assert notes == ["Some files lack the column 'tip', so it is missing in their rows."]


def test_a_spreadsheets_export(make, load):
    text = (
        "\ufeffStock;;;\r\n\r\nitem ;eur.`net`;item;\r\ntea; 12,50;a;\r\n;;;\r\nrum;1.234,5;b;\r\n"
    )
    data, _, notes, *_ = load(
        make("é [1] 50%/t {2} 10:30.CSV", text), types={"eur.`net`": "decimal(9,2)"}
    )
    assert data.columns == ["item", "eur.`net`", "item_2"]
    assert [row[1] for row in data.collect()] == [Decimal("12.50"), Decimal("1234.50")]
    assert notes[0] == "Skipped 2 lines above the table, starting 'Stock;;;'."
    assert notes[-1] == "Skipped 1 empty row."


def test_an_edge_list_with_comments_and_old_line_ends(make, load, caplog):
    path = make("edges", "# A graph\r# From To\r1 2\r2  3\r")
    assert fs.read(path).columns == ["_c0", "_c1"]
    assert "looks like data" in caplog.text
    named = load(path, columns=["src", "dst"]).data
    assert [row.dst for row in named.collect()] == [2, 3]


def test_a_stray_quote_deep_in_tabbed_text_makes_all_quotes_plain(make, rows):
    text = 'id\tname\n0\t"Quoted"\n' + "1\tx\n" * 200 + '2\t"Weird Al" Yankovic\n'
    found = rows(make("t.dat", text))
    assert (found[0][1], found[-1][1]) == ('"Quoted"', '"Weird Al" Yankovic')


def test_stray_quotes_that_happen_to_pair_join_no_rows(make, rows):
    assert rows(make("t.tsv", 'n\tsms\n1\t"Hi\n2\tbye"\n')) == [(1, '"Hi'), (2, 'bye"')]
    assert rows(make("u.tsv", 'n\tsms\n1\t"Hi\nbye"\n')) == [(1, "Hi\nbye")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_need_the_option(make, rows, encoding):
    path = make("t.csv", "w\npâte\npéte".encode(encoding))
    with pytest.raises(DataError, match=r"(?s)t\.csv, line \d: .*`encoding`"):
        rows(path)
    assert rows(path, encoding=encoding) == [("pâte",), ("péte",)]


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_a_time_without_a_zone_is_the_same_everywhere(make, load, setting, zone):
    setting("spark.sql.session.timeZone", zone)
    data = load(make("t.csv", "t\n2024-03-10 02:30:00")).data
    found = data.selectExpr("t", "string(t)").first()
    assert tuple(found) == (datetime(2024, 3, 10, 2, 30), "2024-03-10 02:30:00")


@pytest.mark.parametrize("name", ["lines", "array"])
def test_json_layouts(make, rows, name):
    records = [{"n": 1}, {"n": 2, "at": {"x.y": [1.5]}}, {"n": 3}]
    text = json.dumps(records, indent=2) if name == "array" else "\n".join(map(json.dumps, records))
    assert rows(make(name, text)) == [(1, None), (2, ([1.5],)), (3, None)]


def test_hidden_files_are_read_if_named_and_else_reported(make, load, rows, tmp_path):
    paths = [make("jan.csv", "m\n1"), make("_feb.csv", "m\n2")]
    assert sorted(rows(paths)) == [(1,), (2,)]
    source = load(f"file:{tmp_path}/*.csv")
    assert source.rows == 1
    assert "_feb.csv" in source.notes[0]


def test_a_jobs_folder_reads_as_its_data(spark, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with staged_folder("out") as stage:
        fs.write(spark.range(1), f"{stage}/data")
        fs.write(spark.range(5), f"{stage}/model")
    assert rows("out") == [(0,)]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "t.csv",
            "k,n\na,1\nb,2\nc,3,extra",
            {},
            "line 4: 3 fields, but the table has 2.\n  c,3,e",
        ),
        ("t.csv", "k,n\na,1\nb,oops", {"types": {"n": "int"}}, "line 3: 'oops' in the column 'n'"),
        ("t.csv", 'k,n\na,1\n"b,2\nc,3', {}, "line 3: a quote is not closed"),
        ("t.csv", "k,n\na,1\nb,2\nTotal,3\n,\n", {}, "line 4: the last row holds totals"),
        (
            "t.csv",
            b"w\n" + b"tea\n" * 20_000 + b"p\xe2te",
            {},
            "line 20,002: the text is not UTF-8",
        ),
        ("t.csv", "d\n01/02/2024", {}, "t.csv: in the column 'd', '01/02/2024' may have the day"),
        ("t.csv", "k,n\n", {}, "t.csv has no rows."),
        ("t.csv", " \n\n", {}, "t.csv has no rows."),
        ("t.csv", "", {}, "t.csv is empty."),
        ("t.csv.gz", gzip.compress(b"k,n\n" * 99)[:-12], {}, "Unexpected end of input"),
        ("t.jsonl", '{"n": 1}\n{"n": 2\n{"n": 3}', {}, "t.jsonl, line 2: not JSON"),
        ("t.json", "[]", {}, "t.json has no rows."),
        ("t.parquet", "k,n\na,1", {}, "t.parquet is not Parquet"),
        ("t.xlsx", "PK", {}, "t.xlsx: it is no workbook"),
        ("t.pdf", "%PDF", {}, "pdf is not supported"),
    ],
    ids=range(15),
)
def test_bad_data_gets_a_short_error(make, load, name, content, options, message):
    with pytest.raises(DataError) as error:
        load(make(name, content), **options)
    assert message in str(error.value)
    assert len(str(error.value)) < 400


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heder": True}, "Did you mean 'header'"),
        ({"sep": ";;"}, "one ASCII character"),
        ({"encoding": "klingon"}, "an encoding that Python knows"),
        ({"types": {"n": "dubble"}}, "Did you mean 'double'"),
        ({"types": {"nn": "int"}}, "Did you mean 'n'"),
        ({"columns": ["a"]}, "has 1 names, but"),
        ({"format": "json", "sep": ";"}, "`sep` does not apply"),
    ],
)
def test_a_wrong_option_is_never_ignored(make, load, options, message):
    with pytest.raises(UsageError, match=message):
        load(make("t.csv", "k,n\na,1"), **options)


@pytest.mark.parametrize(
    ("others", "path", "message"),
    [
        ([], "none.csv", "does not exist"),
        ([], "*.tsv", "No file matches"),
        (["t/a.csv", "t/b.json"], "t", "different formats"),
        (["t/d=1/a.parquet", "t/_delta_log/0.json"], "t/*/*.parquet", "table of Delta"),
        (["t/data/a.parquet", "t/metadata/v1.metadata.json"], "t/data", "table of Iceberg"),
    ],
)
def test_paths_that_hold_no_plain_table(make, load, tmp_path, others, path, message):
    for name in others:
        make(name, "x")
    with pytest.raises(DataError, match=message):
        load(tmp_path / path)


@pytest.mark.parametrize("name", ["t.parquet", pytest.param("t.orc", marks=pytest.mark.slow)])
def test_a_cached_read_does_not_hide_a_later_change(spark, rows, tmp_path, name):
    fs.write(spark.range(1, 2, 1, 1), path := tmp_path / name, one_file=True)
    earlier = fs.read(path).cache()
    assert earlier.count() == 1
    fs.write(spark.range(5, 7, 1, 1), path, one_file=True)
    assert rows(path) == [(5,), (6,)]
    earlier.unpersist()


@pytest.mark.parametrize(("name", "codec"), [("T.CSV.GZ", "gzip"), ("t.csv.zst", "zstd")])
def test_other_compressed_files(make, rows, name, codec):
    assert rows(make(name, pa.compress(b"a,b\n1,2\n", codec, asbytes=True))) == [(1, 2)]


def test_an_unknown_compression_is_not_taken_for_an_encoding(make, load):
    with pytest.raises(DataError, match="xz is not supported"):
        load(make("t.csv.xz", lzma.compress(b"a,b\n1,2\n")))

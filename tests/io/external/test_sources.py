import pytest

import firesteel as fs
from firesteel.errors import DataError, SetupError, UsageError


def test_any_data_source_is_read_and_written_with_its_options(spark, tmp_path, rows):
    out = {"path": str(tmp_path / "out"), "lineSep": "|"}
    words = spark.sql("VALUES ('a'), ('b') t(value)").coalesce(1)
    with pytest.raises(UsageError, match="`mode`"):
        fs.write(words, "source:text", source_options=out)
    fs.write(words, "source:text", source_options=out | {"mode": "append"})
    assert rows("source:text", source_options=out) == [("a",), ("b",)]
    assert rows(tmp_path / "out", format="text") == [("a|b|",)]


def test_a_source_of_files_is_staged_like_any_folder(spark, tmp_path, rows):
    words = spark.sql("VALUES ('a'), ('b') t(value)").coalesce(1)
    fs.write(words, tmp_path / "t", "text", source_options={"compression": "gzip"})
    assert list(tmp_path.glob("t/*.txt.gz"))
    fs.write(fs.read(tmp_path / "t", format="text").where("value > 'a'"), tmp_path / "t", "text")
    assert rows(tmp_path / "t", format="text") == [("b",)]
    with pytest.raises(UsageError, match="written as text"):
        rows(tmp_path / "t")


def test_a_misspelt_format_is_named(make, load):
    with pytest.raises(UsageError, match=r"no format or data source 'parqet'. Did you mean"):
        load(make("t", "x"), format="parqet")


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/x", "Hudi"),
    ],
)
def test_a_lake_is_never_read_or_replaced_as_bare_parquet(spark, make, load, log, name):
    folder = make("t/part-0.parquet", "x").parent
    make(f"t/{log}", "x")
    with pytest.raises(SetupError, match=f"cannot open a table of {name}"):
        load(folder)
    with pytest.raises(DataError, match=f"table of {name}"):
        load(folder, format="parquet")
    with pytest.raises(SetupError, match=f"cannot open a table of {name}"):
        fs.write(spark.range(1), folder)
    assert (folder / "part-0.parquet").read_text() == "x"

import json
import subprocess
import sys

import pytest
from chispa import assert_df_equality
from pyspark.sql import functions as F

import firesteel as fs
from firesteel.errors import DataError, UsageError

FITS = {
    "logistic": lambda df: fs.classify(df, "y", text="body", test=df),
    "forest": lambda df: fs.classify(df, "y", exclude="body", model="forest", test=df),
    "svm": lambda df: fs.classify(df, "y", model="svm", threshold=0.99, test=df),
    "boosted": lambda df: fs.regress(df, "unit.price", exclude="y", model="boosted", test=df),
    "cluster": lambda df: fs.cluster(df, 2, exclude="y"),
    "featurize": lambda df: fs.featurize(df, exclude="y"),
    "recommend": lambda df: fs.recommend(df, "town", "body", "unit.price", test=df),
}


@pytest.fixture(scope="module")
def table(spark):
    return spark.range(40).selectExpr(
        "double(id) as `unit.price`",
        "concat('t', id % 3) as town",
        "if(id < 20, 'poor thing', 'fine thing') as body",
        "id >= 20 as y",
    )


@pytest.fixture(scope="module")
def model(table):
    return FITS["featurize"](table).model


@pytest.mark.parametrize("name", FITS)
def test_a_saved_model_scores_as_it_did(table, tmp_path, name):
    model = FITS[name](table).model
    model.save(tmp_path / "model")
    raw = table.drop("y").selectExpr("*", "9007199254740993 as big", "'mine' as Prediction")
    result = fs.predict(tmp_path, raw)
    assert_df_equality(result.data, model.transform(raw))
    assert [row[:5] for row in result.data.collect()] == [tuple(row) for row in raw.collect()]
    assert result.metrics == {"rows": 40}
    assert len({name.lower() for name in result.data.columns}) == len(result.data.columns)

    for file in (each for each in tmp_path.rglob("*") if each.is_file() and each.stat().st_size):
        assert file.suffix in (".crc", ".parquet") or json.loads(file.read_text())
    assert "firesteel.analyses" not in (tmp_path / "model/model.json").read_text()


def test_unseen_categories_are_pointed_out(spark, table):
    model = fs.featurize(table, features="town").model
    new = spark.createDataFrame([("t1",), ("elsewhere",), (None,)], "town string")

    assert fs.predict(model, new).findings[1].startswith("In 1 of the rows, 'town' has a value")


def test_the_outputs_are_counted(table):
    result = fs.predict(fs.cluster(table, 2, features="y").model, table.limit(25))
    assert [each["rows"] for each in result.details["counts"]] == [20, 5]
    assert result.findings[0].startswith("Of 25 rows, the cluster is ")


@pytest.mark.slow
def test_a_new_process_scores_raw_rows(table, tmp_path):
    FITS["logistic"](table).model.save(tmp_path / "model")
    (tmp_path / "new.csv").write_text("unit.price,town,body\n1,t9,poor\n,t1,fine\n")
    script = (
        "import firesteel as fs; "
        "print([row.prediction for row in fs.predict('model', fs.read('new.csv')).data.collect()])"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert shown.splitlines()[-1] == "[False, True]"


def test_the_first_format_still_opens(spark, tmp_path):
    x = {"column": "x", "kind": "number", "type": "bigint"}
    town = {"column": "town", "kind": "category", "type": "string"}
    encoders = [
        {"source": x, "encoder": "number", "fill": 4, "offset": 1, "scale": 2},
        {"source": x, "encoder": "absence"},
        {"source": town, "encoder": "category", "levels": ["a", "b"]},
    ]
    manifest = {"format": "firesteel-model", "version": 1, "job": "featurize", "encoders": encoders}
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    scored = fs.predict(tmp_path, spark.createDataFrame([(None, "b")], "x int, town string")).data
    assert scored.collect()[0].features.toArray().tolist() == [1.5, 1, 0, 1]

    (tmp_path / "model.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(DataError, match="saved by a later Firesteel"):
        fs.load_model(tmp_path)


def test_missing_and_retyped_columns_are_all_named(table, model):
    changed = table.withColumnRenamed("town", "Towns").withColumn("unit.price", F.lit("cheap"))
    expected = (
        r"(?s)needs the column 'town'.*mean 'Towns'.*'unit.price' holds string, but held double"
    )
    with pytest.raises(DataError, match=expected):
        fs.predict(model, changed)


def test_an_empty_column_may_have_any_type(table, model):
    scored = model.transform(table.withColumn("unit.price", F.lit(None).cast("string")))
    assert {row.features[0] for row in scored.collect()} == {0}


def test_only_models_are_opened_or_replaced(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DataError, match="is not a saved model"):
        fs.load_model(tmp_path)
    with pytest.raises(UsageError, match=r"notes\.txt"):
        model.save(tmp_path)


def test_the_sessions_settings_change_no_feature(spark):
    def features(zone, ansi):
        other = spark.newSession()
        other.conf.set("spark.sql.session.timeZone", zone)
        other.conf.set("spark.sql.ansi.enabled", ansi)
        df = other.range(5).selectExpr(
            "timestamp_seconds(1710030000 + id * 9000) as instant",
            "timestamp_ntz'2024-03-10 02:30:00' + id * interval 1 day as clock",
        )
        return [row.features.toArray().tolist() for row in fs.featurize(df).data.collect()]

    assert features("America/New_York", "true") == features("Asia/Tokyo", "false")

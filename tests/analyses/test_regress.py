import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

import firesteel as fs
from firesteel.errors import DataError

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": RANDOM.normal(50, 9, 200), "town": RANDOM.choice(list("abc"), 200)})
TABLE["price.eur"] = 3 * TABLE.x + 20 * (TABLE.town == "b") + RANDOM.normal(0, 8, 200)
ENCODED = pd.get_dummies(TABLE.town).assign(x=(TABLE.x - TABLE.x.mean()) / TABLE.x.std(ddof=0))

PEERS = {
    "linear": lambda **_: LinearRegression(),
    "ridge": lambda regParam: Ridge(regParam * len(TABLE)),
    "lasso": lambda regParam: Lasso(regParam, tol=1e-10, max_iter=10**5),
    "tree": lambda minInstancesPerNode: DecisionTreeRegressor(min_samples_leaf=minInstancesPerNode),
}


@pytest.fixture(scope="module")
def table(spark):
    return spark.createDataFrame(TABLE).coalesce(1)


def predictions(result):
    return [row.prediction for row in result.data.collect()]


@pytest.mark.parametrize(
    "model",
    ["lasso", *(pytest.param(m, marks=pytest.mark.slow) for m in ("linear", "ridge", "tree"))],
)
def test_the_chosen_settings_give_scikit_learns_model(table, model):
    result = fs.regress(table, "price.eur", model=model, test=table)
    peer = PEERS[model](**result.details["settings"]).fit(ENCODED, TABLE["price.eur"])
    assert predictions(result) == pytest.approx(peer.predict(ENCODED), abs=0.01)
    assert result.metrics["r2"] == pytest.approx(peer.score(ENCODED, TABLE["price.eur"]), abs=1e-4)
    assert result.details["weights"][0]["name"] == "x"
    json.dumps([result.metrics, result.details], allow_nan=False)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "auto"])
def test_mllib_fits_alike_and_its_model_opens_again(table, tmp_path, model):
    ours, stock = (
        fs.regress(table, "price.eur", model=model, engine=engine) for engine in ("native", "mllib")
    )
    assert predictions(stock) == pytest.approx(predictions(ours), abs=0.05)
    assert set(stock.engine.values()) == {"mllib"}
    stock.model.save(tmp_path / "model")
    assert predictions(fs.predict(tmp_path, stock.data.drop("prediction"))) == predictions(stock)


def test_rows_without_a_label_are_counted_and_a_copy_of_the_label_is_named(spark):
    label = "case id when 0 then null when 1 then double('nan') else exp(sin(id)) end as y"
    df = spark.range(0, 202, 1, 1).selectExpr(label, "100 * exp(sin(id)) as cents", "cos(id) as x")
    result = fs.regress(df, "y", model="linear")
    assert (result.metrics["train_rows"], result.metrics["test_rows"]) == (160, 40)
    assert "Left out 2 input rows that have no label." in result.findings
    assert [each.split("'")[1] for each in result.findings if "away" in each] == ["cents"]


@pytest.mark.slow
def test_a_forest_on_noise_is_said_to_over_fit(spark):
    df = spark.range(0, 200, 1, 1).selectExpr(*(f"hash(id, {n}) / 1e9 as c{n}" for n in range(3)))
    result = fs.regress(df, "c0", model="forest")
    assert result.details["fit"]["verdict"].startswith("The model over-fits")


@pytest.mark.parametrize(
    ("label", "message"), [("name", "holds string, not numbers"), ("same", "has one value")]
)
def test_refusals(spark, label, message):
    df = spark.range(9).selectExpr("id as x", "'a' as name", "0.1 as same")
    with pytest.raises(DataError, match=message):
        fs.regress(df, label, test=df)

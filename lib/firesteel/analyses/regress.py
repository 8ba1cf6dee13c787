"""Fit a model of a number to a raw table, and score it on rows that it has not seen."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from firesteel.analyses import options
from firesteel.analyses.details.regress import RegressDetails
from firesteel.analyses.features.sources import finite_sql
from firesteel.analyses.options import Auto, Engine, Names, RegressorName, Scale
from firesteel.analyses.regressor import Regressor
from firesteel.analyses.result import Result
from firesteel.analyses.supervised import account, residuals
from firesteel.analyses.supervised.parts import Part, note_on_unlabelled, require_test_labels
from firesteel.analyses.supervised.plan import Plan
from firesteel.analyses.supervised.study import study
from firesteel.analyses.supervised.targets import Target
from firesteel.engine.passes import cached
from firesteel.errors import DataError


def regress(
    df: DataFrame,
    label: str,
    *,
    text: Names = (),
    features: Names | None = None,
    exclude: Names = (),
    model: RegressorName | Auto = options.REGRESSOR,
    tune: bool | None = None,
    scale: Scale = options.SCALE,
    test: DataFrame | None = None,
    holdout: float = options.HOLDOUT,
    group: str | None = None,
    time: str | None = None,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Learn the number in `label` from the other columns, or from `features` and `text`.

    The model is scored on `test`, or else on a `holdout` share of the rows: those that agree in
    `group` stay together, and with `time` the latest are held out. `model="auto"` and `tune` choose
    by validation within the training rows.

    The result's data is the test rows with their predictions, and its details `RegressDetails`.
    """
    plan = Plan(
        label, text, features, exclude, model, tune, scale, test, holdout, group, time, seed, engine
    )
    sources, unusable = plan.sources(df, RegressorName)
    with cached(df) as rows:
        train, notes = _labelled(rows, label, "input")
        if test is None:
            train, tested = train.holding_out(sources, plan)
        else:
            tested, more = _labelled(test, label, "test")
            notes += more
        target = Target.of_number(train, label)

        with study(train, target, sources, plan) as found:
            regressor = Regressor(found.name, found.encoding, found.model)
        with cached(regressor.against(tested.rows, tested.actual)) as scored:
            scores = residuals.evaluate(scored, target.mean)
        shared = account.details_of(found, target, label, train.rows, scores.squared_errors)

    details = RegressDetails(**shared, points=scores.points, errors=scores.bands)
    metrics = scores.metrics | {"train_rows": target.rows}
    verdict, data = _verdict(metrics, label), tested.rows if test is None else test
    return account.result(found, regressor, data, metrics, details, verdict, notes + unusable)


def _labelled(df: DataFrame, label: str, part: str) -> tuple[Part, list[str]]:
    if not isinstance(kind := df.schema[label].dataType, NumericType):
        raise DataError(
            f"The {part} rows' label column {label!r} holds {kind.simpleString()}, not numbers. "
            "Read or cast it as a number, or use classify."
        )
    actual = F.expr(finite_sql(label))
    rows, labelled = df.select(F.count("*"), F.count(actual)).collect()[0]
    if part == "test":
        require_test_labels(labelled)
    return Part.labelled(df, actual), note_on_unlabelled(rows - labelled, part)


def _verdict(metrics: dict[str, Any], label: str) -> list[str]:
    better = metrics["rmse"] < metrics["baseline_rmse"]
    opening = "The model" if better else "The model is no better than a fixed guess: it"
    missed, fixed = (account.amount(metrics[name]) for name in ("mae", "baseline_mae"))
    findings = [
        f"{opening} misses {label!r} by {missed} on average over "
        f"{metrics['test_rows']:,} test rows; always answering the training mean misses by {fixed}."
    ]
    if metrics["r2"] is None:
        findings.append("The test rows have one label only, so R-squared is undefined.")
    return findings

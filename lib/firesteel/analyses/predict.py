"""Apply a fitted model to raw rows."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.details.predict import PredictDetails
from firesteel.analyses.fitted import FittedModel, load_model
from firesteel.analyses.result import Result
from firesteel.engine.columns import column
from firesteel.errors import DataError
from firesteel.io.storage import Location

_COUNTS_SHOWN = 50
_COUNTS_IN_WORDS = 3


def predict(model: FittedModel | Location, df: DataFrame) -> Result:
    """Score every row of `df` with a model, or with the one saved at a path.

    The result's data is `df` with the model's outputs, and its details are `PredictDetails`.
    """
    fitted = model if isinstance(model, FittedModel) else load_model(model)
    scored = fitted.transform(df)
    added = dict(zip(fitted.outputs, scored.columns[len(df.columns) :], strict=True))
    counts = _counts(scored, added[fitted.counted]) if fitted.counted else {}
    rows = sum(counts.values()) if fitted.counted else df.count()
    if not rows:
        raise DataError("There are no rows to score. Check the input and its filters.")

    shown = [] if fitted.counted == "fallback" else list(counts.items())[:_COUNTS_SHOWN]
    findings = [_headline(rows, list(added.values()), shown)]
    if not shown and "true" in counts:
        findings.append(f"{counts['true']:,} rows have a new user or item, and got a fallback.")
    if encoding := getattr(fitted, "encoding", None):
        findings += [
            f"In {count:,} of the rows, {name!r} has a value that was rare or absent in training."
            for name, count in encoding.unknown_categories(df).items()
        ]
    findings += [
        f"The data already has {name!r}, so the model's is called {given!r}."
        for name, given in added.items()
        if given != name
    ]
    details = PredictDetails(
        model=fitted.job,
        outputs=list(added.values()),
        counts=[{"value": value, "rows": count} for value, count in shown],
    )
    return Result(
        job="predict", metrics={"rows": rows}, data=scored, findings=findings, details=details
    )


def _headline(rows: int, added: list[str], counts: list[tuple[str, int]]) -> str:
    if not counts:
        return f"Added {' and '.join(map(repr, added))} to {rows:,} rows."
    commonest = ", ".join(f"{value!r} for {count:,}" for value, count in counts[:_COUNTS_IN_WORDS])
    others = ", and another for the rest" if counts[_COUNTS_IN_WORDS:] else ""
    return f"Of {rows:,} rows, the {added[0]} is {commonest}{others}."


def _counts(scored: DataFrame, name: str) -> dict[str, int]:
    """The rows with each value of the column, the commonest first."""
    found = scored.groupBy(column(name).cast("string")).agg(F.count("*")).collect()
    return dict(sorted(map(tuple, found), key=lambda pair: (-pair[1], pair[0])))

"""Fit a classifier to a raw table, and score it on rows that it has not seen."""

from typing import Any

from pyspark.sql import DataFrame

from firesteel.analyses import options
from firesteel.analyses.classifier import Classifier
from firesteel.analyses.details.classify import ClassifyDetails
from firesteel.analyses.details.features import Weight
from firesteel.analyses.evaluation import evaluate
from firesteel.analyses.features.fitting import fit_encoding
from firesteel.analyses.features.sources import choose_sources
from firesteel.analyses.features.weights import largest_coefficients, largest_importances
from firesteel.analyses.models import ClassifierKind, Task, kind_named
from firesteel.analyses.options import ClassifierName, Engine, Names, listed
from firesteel.analyses.parts import Parts
from firesteel.analyses.result import Result
from firesteel.engine.columns import require_columns
from firesteel.engine.passes import cached
from firesteel.errors import UsageError


def classify(
    df: DataFrame,
    label: str,
    *,
    text: Names = (),
    features: Names | None = None,
    exclude: Names = (),
    model: ClassifierName = options.CLASSIFIER,
    test: DataFrame | None = None,
    positive: Any = None,
    group: str | None = None,
    holdout: float = options.HOLDOUT,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Learn `label` from the other columns, or from `features` and `text`.

    The model is scored on `test`, or else on a `holdout` share of each class, in which rows that
    agree in `group` stay together. Of two classes, `positive` is the one that precision, recall
    and F1 are about; by default it is the one that sorts last.

    The result's data is the test rows with their predictions, and its details `ClassifyDetails`.
    """
    kind: ClassifierKind = kind_named(model, ClassifierName)
    options.require_choice("engine", engine, Engine)
    fractions = options.holdout_fractions(holdout, test is not None)
    if group and test is not None:
        raise UsageError("Give either test or group: with test rows, none are held out.")
    require_columns(df, [label], "label column")
    require_columns(df, listed(group), "group column")
    sources, unusable = choose_sources(df, text, features, exclude, [label, *listed(group)])

    with cached(df) as rows:
        parts = Parts.of(rows, label, positive)
        if test is None:
            parts = parts.holding_out(fractions, [each.column for each in sources], group, seed)
        else:
            parts = parts.tested_on(test)
        train, classes = parts.train.rows, parts.labels.classes
        encoding, notes = fit_encoding(train, sources, kind.RECIPE, features, engine)
        if test is not None:
            encoding.check(test)
        task = Task(notes.rows, len(classes), encoding.has_text, seed, engine)
        with cached(encoding.encode(train, [parts.label_column()])) as encoded:
            classifier = Classifier(model, encoding, kind.fit(encoded, task), parts.labels)
        with cached(classifier.against(*parts.test)) as scored:
            found = evaluate(scored, classes, parts.commonest)
        weights = _largest_weights(classifier, kind, train)

    details = ClassifyDetails(
        model=model,
        label=label,
        positive=classes[1] if len(classes) == 2 else None,
        inputs=notes.inputs,
        classes=found.classes,
        confusion=found.confusion,
        roc=found.roc,
        weight_kind=kind.WEIGHT_KIND,
        weights=weights,
    )
    test_rows = sum(scores["rows"] for scores in found.classes)
    metrics = found.metrics | {"train_rows": notes.rows, "test_rows": test_rows}
    return Result(
        job="classify",
        metrics=metrics,
        data=classifier.extended(parts.test.rows if test is None else test),
        model=classifier,
        findings=[*_verdict(metrics, details), *parts.findings, *notes.findings, *unusable],
        details=details,
        engine=notes.engine | {model: classifier.fitted.engine},
    )


def _largest_weights(
    classifier: Classifier, kind: ClassifierKind, train: DataFrame
) -> list[Weight]:
    weights = kind.weights(classifier.fitted)
    if kind.WEIGHT_KIND == "importance":
        return largest_importances(classifier.encoding, weights[0], train)
    return largest_coefficients(classifier.encoding, weights, classifier.labels.classes, train)


def _verdict(metrics: dict[str, Any], details: ClassifyDetails) -> list[str]:
    accuracy, baseline = metrics["accuracy"], metrics["baseline_accuracy"]
    opening = (
        "The model"
        if accuracy > baseline
        else "The model is no more accurate than a fixed guess: it"
    )
    findings = [
        f"{opening} is right on {accuracy:.1%} of {metrics['test_rows']:,} test rows; always "
        f"answering the commonest class gets {baseline:.1%}."
    ]
    if details["positive"] is not None:
        findings.append(
            f"It finds {metrics['recall']:.1%} of the positive class, {details['positive']!r}, "
            f"with a precision of {metrics['precision']:.1%}."
        )
        if details["classes"][1]["rows"] > 2 * details["classes"][0]["rows"]:
            findings.append(
                "The positive class is much the commoner one, so a high F1 says little. "
                "Name the other with the option `positive`."
            )
        if metrics["auc"] is None:
            findings.append("The test rows have one class only, so the AUC is undefined.")
    return findings

"""Fit a classifier to a raw table, and score it on rows that it has not seen."""

import math
from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from firesteel.analyses import options
from firesteel.analyses.classifier import Classifier, Decision
from firesteel.analyses.details.classify import ClassifyDetails
from firesteel.analyses.labels import Labels, class_named, find_classes, match_classes, tally
from firesteel.analyses.options import Auto, ClassifierName, Engine, Names, Scale, ThresholdRule
from firesteel.analyses.result import Result
from firesteel.analyses.supervised import account
from firesteel.analyses.supervised.evaluation import best_threshold, evaluate
from firesteel.analyses.supervised.parts import Part, require_test_labels
from firesteel.analyses.supervised.plan import Plan
from firesteel.analyses.supervised.study import Study, study
from firesteel.analyses.supervised.targets import Target
from firesteel.engine.passes import cached
from firesteel.errors import UsageError, require_choice


def classify(
    df: DataFrame,
    label: str,
    *,
    text: Names = (),
    features: Names | None = None,
    exclude: Names = (),
    model: ClassifierName | Auto = options.CLASSIFIER,
    tune: bool | None = None,
    scale: Scale = options.SCALE,
    positive: Any = None,
    threshold: float | ThresholdRule | None = None,
    balance: bool = False,
    class_weight: Mapping[Any, float] | None = None,
    test: DataFrame | None = None,
    holdout: float = options.HOLDOUT,
    group: str | None = None,
    time: str | None = None,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Learn `label` from the other columns, or from `features` and `text`.

    The model is scored on `test`, or else on a `holdout` share of each class: rows that agree in
    `group` stay together, and with `time` the latest rows are held out. `model="auto"`, `tune` and
    a `threshold` of "f1" or "balanced" choose by validation within the training rows.

    Of two classes, `positive` is the one that precision, recall and F1 are about; by default it is
    the one that sorts last. `balance` gives every class the same total weight in the fit, and
    `class_weight` multiplies the weights of the classes that it names.

    The result's data is the test rows with their predictions, and its details `ClassifyDetails`.
    """
    plan = Plan(
        label, text, features, exclude, model, tune, scale, test, holdout, group, time, seed, engine
    )
    sources, unusable = plan.sources(df, ClassifierName)
    with cached(df) as rows:
        counted = tally(rows, label)
        labels = find_classes(counted, positive)
        _check_threshold(threshold, labels)
        weights = _class_weights(class_weight or {}, labels)
        places, notes = match_classes(counted, labels.classes, "input")
        actual = counted.numbered(places)
        train = Part.labelled(rows, actual, labels.value(actual))
        if test is None:
            train, tested = train.holding_out(sources, plan)
        else:
            tested, more = _test_part(test, labels)
            notes += more
        target = Target.of_classes(train, labels.classes, weights, balance)

        with study(train, target, sources, plan, isinstance(threshold, str)) as found:
            decision = _decision(found, threshold)
        classifier = Classifier(found.name, found.encoding, found.model, labels, decision)
        with cached(classifier.against(tested.rows, tested.actual)) as scored:
            scores = evaluate(scored, labels.classes, target.shares)
        shared = account.details_of(found, target, label, train.rows, scores.squared_errors)

    details = ClassifyDetails(
        **shared,
        positive=labels.classes[1] if len(labels.classes) == 2 else None,
        threshold=decision.threshold,
        classes=scores.classes,
        confusion=scores.confusion,
        roc=scores.roc,
        calibration=scores.calibration,
    )
    metrics = scores.metrics | {"train_rows": target.rows}
    verdict, data = _verdict(metrics, details), tested.rows if test is None else test
    return account.result(found, classifier, data, metrics, details, verdict, notes + unusable)


def _test_part(test: DataFrame, labels: Labels) -> tuple[Part, list[str]]:
    counted = tally(test, labels.column)
    require_test_labels(len(counted.rows))
    places, findings = match_classes(counted, labels.classes, "test")
    return Part.labelled(test, counted.numbered(places)), findings


def _check_threshold(threshold: float | str | None, labels: Labels) -> None:
    if threshold is None:
        return
    if isinstance(threshold, str):
        require_choice("threshold rule", threshold, ThresholdRule)
    elif not 0 <= threshold <= 1:
        raise UsageError(f"threshold is {threshold}. Give a probability, 'f1' or 'balanced'.")
    labels.require_two("threshold")


def _class_weights(given: Mapping[Any, float], labels: Labels) -> dict[int, float]:
    if not isinstance(given, Mapping):
        raise UsageError(f"class_weight is {given!r}. Map classes to weights, or set balance.")
    for name, weight in given.items():
        if not 0 < weight < math.inf:
            raise UsageError(f"The weight of the class {name!r} is {weight}. Give one above 0.")
    return {
        labels.classes.index(class_named(name, labels)): float(weight)
        for name, weight in given.items()
    }


def _decision(found: Study, threshold: float | ThresholdRule | None) -> Decision:
    if isinstance(threshold, str):
        validated = Decision(slope=found.slope).against(found.trials[0].validated, classes=2)
        threshold = best_threshold(validated, threshold)
    return Decision(slope=found.slope, threshold=threshold)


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
        at = details["threshold"]
        findings.append(
            ("It" if at is None else f"At a threshold of {at:.3g}, it")
            + f" finds {metrics['recall']:.1%} of the positive class, {details['positive']!r}, "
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

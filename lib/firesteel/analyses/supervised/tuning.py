"""Trying a model's settings on validation rows, and fitting it to all the training rows."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.analyses.supervised.losses import Measured, calibrate, measure
from firesteel.engine.choice import choose

T = TypeVar("T")

HELD_OUT = "held_out"  # marks the validation rows


class Entrant(NamedTuple):
    """A kind of model, with the training rows encoded as it wants them."""

    name: str
    learner: Learner
    problem: Problem
    rows: DataFrame

    def grid(self, tune: bool | None) -> list[Settings]:
        tuning = self.learner.tunes if tune is None else tune
        return self.learner.grid(self.problem)[: None if tuning else 1]

    def estimator(self, **settings: Any) -> Any:
        estimator = self.learner.estimator(self.problem)
        weighted = {"weightCol": "weight"} if "weight" in self.rows.columns else {}
        return estimator.copy(_param_map(estimator, settings | weighted))


class Tried(NamedTuple):
    entrant: Entrant
    settings: Settings
    training: Measured
    validation: Measured
    validated: DataFrame  # the model's output on the validation rows


def trials(entrant: Entrant, tune: bool | None) -> list[Tried]:
    return _on_either_engine(entrant, lambda own: list(_trials(own, tune)))


def fit_untuned(entrant: Entrant) -> tuple[Settings, Any]:
    def run(own: Entrant) -> tuple[Settings, Any]:
        [settings] = own.grid(tune=False)
        return settings, own.estimator(**settings).fit(own.rows)

    return _on_either_engine(entrant, run)


def _trials(entrant: Entrant, tune: bool | None) -> Iterator[Tried]:
    """`fitMultiple` packs the rows once for all the settings."""
    _, learner, problem, rows = entrant
    training, validation = rows.where(~F.col(HELD_OUT)), rows.where(F.col(HELD_OUT))
    stopping = {"validationIndicatorCol": HELD_OUT} if learner.stopped_at else {}
    estimator, grid = entrant.estimator(**stopping), entrant.grid(tune)
    maps = [_param_map(estimator, settings) for settings in grid]
    for index, model in estimator.fitMultiple(rows if stopping else training, maps):
        validated = model.transform(validation)
        held = calibrate(validated) if learner.margins else measure(validated, problem.classes)
        own = measure(model.transform(training), problem.classes, held.slope)
        stopped = learner.stopped_at(model) if learner.stopped_at else {}
        yield Tried(entrant, grid[index] | stopped, own, held, validated)


def _on_either_engine(entrant: Entrant, work: Callable[[Entrant], T]) -> T:
    if (stand_in := entrant.learner.on_mllib) is None:  # the estimator hands over by itself
        return work(entrant)
    return choose(
        entrant.problem.engine,
        entrant.name,
        lambda: work(entrant),
        mllib=lambda: work(entrant._replace(learner=stand_in)),
    )[0]


def _param_map(estimator: Any, settings: Settings) -> dict[Any, Any]:
    return {estimator.getParam(name): value for name, value in settings.items()}

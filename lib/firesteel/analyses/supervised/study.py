"""From training rows to one fitted model: encode, compare on validation rows, and fit to all."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.features.encoding import Encoding
from firesteel.analyses.features.fitting import Notes, fit_encoding
from firesteel.analyses.features.recipe import Recipe, as_text_if_prose
from firesteel.analyses.features.sources import Source
from firesteel.analyses.features.statistics import gather
from firesteel.analyses.supervised import tuning
from firesteel.analyses.supervised.learner import Learner, Problem, Settings, learner_named
from firesteel.analyses.supervised.losses import measure
from firesteel.analyses.supervised.parts import Part
from firesteel.analyses.supervised.plan import Plan
from firesteel.analyses.supervised.suspects import suspects
from firesteel.analyses.supervised.targets import Target
from firesteel.analyses.supervised.tuning import HELD_OUT, Entrant, Tried
from firesteel.engine.passes import cached
from firesteel.errors import DataError, UsageError

VALIDATION_SHARE = 0.2
_FEWEST_TO_VALIDATE = 30  # training rows
_MOST_BOOSTED_CLASSES = 20  # each has trees of its own
_UNFITTED_SLOPE = 2.0  # at a margin of 0, that of the squared hinge's best answer, (1 + margin) / 2


class Study(NamedTuple):
    name: str
    encoding: Encoding
    model: Any
    settings: Settings
    slope: float | None  # see `losses.Measured`
    training_error: float
    trials: list[Tried]  # the best first
    notes: Notes
    warnings: list[str]


@contextmanager
def study(
    train: Part, target: Target, sources: Sequence[Source], plan: Plan, validating: bool = False
) -> Iterator[Study]:
    """Inside the `with` block, the trials' validation rows are still cached.

    `validating` asks for a trial even if the model needs none.
    """
    with ExitStack() as held:
        encoder = _Encoder(train, target, sources, plan, held)
        names, classes = _candidates(plan, target, encoder.sources), len(target.classes)
        learners = {name: learner_named(name, bool(classes)) for name in names}
        asked = validating or len(names) > 1 or bool(plan.tune)
        wanted = asked or _wants_validation(learners[names[0]], plan.tune)
        if plan.test is not None and (plan.group or plan.time) and not wanted:
            raise UsageError(
                "Give either test, or group or time: this fit holds out no other rows."
            )
        warnings = suspects(train, target, encoder.sources, encoder.gathered[1])
        validates = wanted and encoder.hold_out()
        if asked and not validates:
            raise DataError(
                "There are too few different training rows to hold some out for validation. "
                "Give more, or name one model and choose neither its settings nor its threshold."
            )
        entrants = [encoder.entrant(name, learner) for name, learner in learners.items()]
        trials = [t for each in entrants if validates for t in tuning.trials(each, plan.tune)]
        trials.sort(key=lambda tried: tried.validation.squared_error)
        if trials:
            best = trials[0]
            entrant, settings, slope = best.entrant, best.settings, best.validation.slope
            model = entrant.estimator(**settings).fit(entrant.rows)
        else:
            [entrant] = entrants
            settings, model = tuning.fit_untuned(entrant)
            slope = _UNFITTED_SLOPE if entrant.learner.margins else None
            warnings += ["There are too few rows for validation, so nothing was tuned."] * wanted
        own = measure(model.transform(entrant.rows.drop("weight")), classes, slope).squared_error
        encoding, notes = entrant.problem.encoding, encoder.notes(learners[entrant.name])
        yield Study(entrant.name, encoding, model, settings, slope, own, trials, notes, warnings)


def _candidates(plan: Plan, target: Target, sources: Sequence[Source]) -> list[str]:
    """Lines suit text, and trees suit tables."""
    if plan.model != "auto":
        return [plan.model]
    classes, kinds = len(target.classes), {source.kind for source in sources}
    names = ["logistic" if classes else "ridge"]
    if "text" in kinds and classes:
        names += ["naive-bayes"] + ["svm"] * (plan.engine != "mllib" or classes == 2)
    if kinds != {"text"} or not classes:
        most = 2 if plan.engine == "mllib" else _MOST_BOOSTED_CLASSES
        names += ["forest"] + ["boosted"] * (classes <= most)
    return names


def _wants_validation(learner: Learner, tune: bool | None) -> bool:
    return learner.margins or learner.stopped_at is not None or (learner.tunes and tune is None)


class _Encoder:
    """Encodes the training rows once for each recipe, and keeps them cached."""

    def __init__(
        self, train: Part, target: Target, sources: Sequence[Source], plan: Plan, held: ExitStack
    ):
        self._train, self._target, self._plan = train, target, plan
        self._held, self._rows, self._carried = held, train.rows, target.columns(train.actual)
        self._encoded: dict[Recipe, tuple[Encoding, Notes, DataFrame]] = {}
        self.gathered = gather(train.rows, sources)
        self.sources = list(map(as_text_if_prose, sources, self.gathered[1]))
        self._on_prose = [
            f"Read {source.column!r} as text, since it holds sentences. To do without, exclude it."
            for source in self.sources
            if source not in sources
        ]

    def hold_out(self) -> bool:
        """Mark the validation rows, if that leaves enough on both sides."""
        if self._target.rows < _FEWEST_TO_VALIDATE:
            return False
        rows, mark = self._train.marked(VALIDATION_SHARE, self.sources, self._plan)
        actual = self._train.actual
        varies = dict(map(tuple, rows.groupBy(mark).agg(F.min(actual) < F.max(actual)).collect()))
        if usable := len(varies) == 2 and varies[0]:
            self._rows = rows
            self._carried.append((F.col(mark) == 1).alias(HELD_OUT))
        return usable

    def entrant(self, name: str, learner: Learner) -> Entrant:
        plan, target = self._plan, self._target
        if learner.recipe not in self._encoded:
            recipe = replace(learner.recipe, scale=plan.scale)
            encoding, notes = fit_encoding(
                self._train.rows, self.sources, recipe, plan.features, plan.engine, self.gathered
            )
            if plan.test is not None:
                encoding.check(plan.test)
            rows = self._held.enter_context(cached(encoding.encode(self._rows, self._carried)))
            self._encoded[learner.recipe] = encoding, notes, rows
        encoding, _, rows = self._encoded[learner.recipe]
        facts = target.rows, len(target.classes), target.spread
        return Entrant(name, learner, Problem(*facts, encoding, plan.seed, plan.engine), rows)

    def notes(self, learner: Learner) -> Notes:
        notes = self._encoded[learner.recipe][1]
        return notes._replace(findings=self._on_prose + notes.findings)

"""Choosing the settings by validation, one after another, on ratings that are packed once."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from firesteel.analyses.details.recommend import Trial
from firesteel.analyses.ratings import judging
from firesteel.analyses.ratings.settings import LADDERS, Settings
from firesteel.analyses.ratings.training import Learnt, Trainer

Metric = Literal["rmse", "ndcg"]

_USERS_RANKED = 5_000  # enough to tell two settings apart, since both meet the same users


class Tuned(NamedTuple):
    settings: Settings = Settings()
    learnt: Learnt = Learnt()
    trials: tuple[Trial, ...] = ()


class _Attempt(NamedTuple):
    cost: float
    settings: Settings
    learnt: Learnt
    scores: list[float]  # on the training and the validation part


def tune(trainer: Trainer, top: int) -> Tuned:
    search = _Search(trainer, top)

    def refit_interests(settings: Settings, learnt: Learnt) -> Learnt:
        return learnt._replace(interests=trainer.interests(settings))

    if not trainer.implicit:
        search.walk("rating_penalty", "rmse", lambda settings, _: Learnt(trainer.ratings(settings)))
    search.walk("interest_penalty", "ndcg", refit_interests)
    search.walk("confidence", "ndcg", refit_interests)
    if not trainer.implicit:
        search.walk("rating_share", "ndcg", lambda _, learnt: learnt)
    search.walk("popularity_pull", "ndcg", lambda _, learnt: learnt)
    return Tuned(search.best.settings, search.best.learnt, tuple(search.trials))


class _Search:
    def __init__(self, trainer: Trainer, top: int):
        self._trainer, self._top = trainer, top
        self._metric: Metric | None = None
        self.best = _Attempt(np.inf, Settings(), Learnt(), [])
        self.trials: list[Trial] = []

    def walk(self, name: str, metric: Metric, fit: Callable[[Settings, Learnt], Learnt]) -> None:
        """Step up the setting's ladder while that helps, or else down."""

        def attempt(value: float) -> _Attempt:
            settings = self.best.settings._replace(**{name: value})
            return self._judged(settings, fit(settings, self.best.learnt), metric)

        ladder, start = LADDERS[name], getattr(self.best.settings, name)
        if metric != self._metric:
            self.best, self._metric = attempt(start), metric
        scores, place = {start: self.best.scores}, ladder.index(start)
        for values in (ladder[place + 1 :], ladder[:place][::-1]):
            for value in values:
                tried = attempt(value)
                scores[value] = tried.scores
                if tried.cost >= self.best.cost:
                    break
                self.best = tried
            if getattr(self.best.settings, name) != start:
                break
        self.trials += [
            Trial(setting=name, value=value, metric=metric, training=training, validation=held)
            for value, (training, held) in sorted(scores.items())
        ]

    def _judged(self, settings: Settings, learnt: Learnt, metric: Metric) -> _Attempt:
        factors, parts = self._trainer.factors(settings, learnt), self._trainer.parts
        if metric == "rmse":
            sums, counts = parts.reduce(judging.squared_errors, factors).T
            scores = np.sqrt(sums / counts)
            return _Attempt(scores[1], settings, learnt, scores.tolist())
        every = -(-factors.constants.population // _USERS_RANKED)
        sums, counts = parts.reduce(judging.summed_ndcg, factors, self._top, every).T
        scores = sums / np.maximum(counts, 1)
        return _Attempt(-scores[1], settings, learnt, scores.tolist())

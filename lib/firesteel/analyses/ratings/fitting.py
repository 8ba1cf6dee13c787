"""What fitting a recommender is asked for and gives, on either engine."""

from typing import NamedTuple

from pyspark.sql import DataFrame

from firesteel.analyses.details.recommend import Trial
from firesteel.analyses.ratings.matrices import Matrices
from firesteel.analyses.ratings.scoring import Totals
from firesteel.analyses.ratings.settings import Settings
from firesteel.analyses.ratings.tables import Tables


class Request(NamedTuple):
    implicit: bool
    holdout: float | None  # None when test rows are given
    top: int
    seed: int


class Fit(NamedTuple):
    store: Matrices | Tables
    totals: Totals  # on the test rows
    rows: int
    pairs: int
    items: int
    findings: list[str]
    settings: Settings = Settings()
    trials: tuple[Trial, ...] = ()
    lists: DataFrame | None = None  # as `ranked` gives them, if they came cheaply on the way

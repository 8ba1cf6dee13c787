"""The options that `classify` and `regress` share, and their checks."""

from dataclasses import dataclass
from typing import Any, Literal

from pyspark.sql import DataFrame

from firesteel.analyses import options
from firesteel.analyses.features.sources import Source, choose_sources
from firesteel.analyses.options import Auto, Engine, Names, Scale, listed
from firesteel.engine.columns import require_columns
from firesteel.errors import UsageError, require_choice


@dataclass(frozen=True)
class Plan:
    label: str
    text: Names
    features: Names | None
    exclude: Names
    model: str
    tune: bool | None
    scale: Scale
    test: DataFrame | None
    holdout: float
    group: str | None
    time: str | None
    seed: int
    engine: Engine

    def sources(self, df: DataFrame, models: Any) -> tuple[list[Source], list[str]]:
        """Check the plan, then give the columns to learn from and findings on any others."""
        require_choice("model", self.model, Literal[models, Auto])
        require_choice("engine", self.engine, Engine)
        require_choice("scale", self.scale, Scale)
        options.holdout_fractions(self.holdout, self.test is not None)
        require_columns(df, [self.label], "label column")
        require_columns(df, listed(self.group), "group column")
        require_columns(df, listed(self.time), "time column")
        if self.test is not None:
            require_columns(self.test, [self.label], "test data's label column")
        if self.time == self.label:
            raise UsageError(f"The column {self.label!r} cannot be the label and also the time.")
        reserved = [self.label, *listed(self.group)]
        return choose_sources(df, self.text, self.features, self.exclude, reserved)

"""What every analysis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from firesteel.analyses.fitted import FittedModel


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of an analysis. All of it but the tables and `model` is plain JSON data."""

    job: str
    metrics: dict[str, float | int | None]
    """The headline figures. One that is undefined for this data is None, never NaN."""
    data: "DataFrame" = field(repr=False)
    """The main table."""
    model: "FittedModel | None" = field(default=None, repr=False)
    rejects: "DataFrame | None" = field(default=None, repr=False)
    """Rows that were set aside, as file, line, raw and reason."""
    findings: list[str] = field(default_factory=list)
    """Sentences for the reader, the most important first."""
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Evidence for charts, of bounded size. `firesteel.analyses.details` gives its shapes."""
    engine: dict[str, str] = field(default_factory=dict)
    """Each algorithm, and the engine that ran it."""

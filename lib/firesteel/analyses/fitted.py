"""What every fitted model does: score raw rows, and save itself as JSON and Parquet."""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar, Self

from pydantic import ValidationError
from pyspark.sql import Column, DataFrame

from firesteel.engine.columns import column, unused_name
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.staging import staged_folder
from firesteel.io.storage import Location

FORMAT = "firesteel-model"
VERSION = 2
MANIFEST = "model.json"

# A saved model names only its job, so that these classes are free to move.
_CLASSES = {
    "classify": ("classifier", "Classifier"),
    "cluster": ("clusterer", "Clusterer"),
    "featurize": ("featurize", "Featurizer"),
    "regress": ("regressor", "Regressor"),
    "recommend": ("ratings.recommender", "Recommender"),
}


class FittedModel(ABC):
    """Every fitted step of an analysis, from raw columns to its outputs."""

    job: ClassVar[str]
    outputs: ClassVar[tuple[str, ...]]
    counted: ClassVar[str | None] = None
    """The output that has few values, which a summary counts."""

    def transform(self, df: DataFrame) -> DataFrame:
        """Every row and column of `df`, and then the `outputs`.

        An output whose name is taken gets underscores after it.
        """
        self.check(df)
        return self.extended(df)

    def extended(self, df: DataFrame) -> DataFrame:
        """`transform`, for rows that are known to fit."""
        carried = [column(name).alias(f"c{place}") for place, name in enumerate(df.columns)]
        added = [unused_name(name, df.columns) for name in self.outputs]
        return self._score(df, carried).toDF(*df.columns, *added)

    def save(self, path: Location) -> None:
        """Write a folder that `load_model` opens. Only a folder of Firesteel's is replaced."""
        with staged_folder(path) as stage:
            manifest = {"format": FORMAT, "version": VERSION, "job": self.job}
            storage.write_json(storage.join(stage, MANIFEST), manifest | self._write(stage))

    @abstractmethod
    def check(self, df: DataFrame) -> None:
        """Refuse `df` if a column that the model reads is missing or has changed its type."""

    @abstractmethod
    def _score(self, df: DataFrame, carried: list[Column]) -> DataFrame:
        """The `carried` columns, which have plain names, and then the outputs."""

    @abstractmethod
    def _write(self, folder: str) -> dict[str, Any]:
        """Write the large parts into `folder`, and return the small ones for the manifest."""

    @classmethod
    @abstractmethod
    def _read(cls, folder: str, manifest: dict[str, Any]) -> Self: ...


def load_model(path: Location) -> FittedModel:
    """Open a saved model, given its own folder or that of the job which fitted it."""
    folder = _model_folder(path)
    manifest = storage.read_json(storage.join(folder, MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise DataError(f"{path} was not saved by Firesteel. Give the model folder of a job.")
    if manifest.get("version") not in range(1, VERSION + 1) or manifest.get("job") not in _CLASSES:
        raise DataError(f"{path} was saved by a later Firesteel. Upgrade to open it.")
    module, name = _CLASSES[manifest["job"]]
    kind: type[FittedModel] = getattr(import_module(f"firesteel.analyses.{module}"), name)
    try:
        with storage.explained(f"Cannot open the model in {path}"):
            return kind._read(folder, manifest)
    except (KeyError, ValidationError) as error:
        raise DataError(f"The {MANIFEST} in {path} is damaged. Save the model again.") from error


def _model_folder(path: Location) -> str:
    for folder in (storage.absolute(path), storage.absolute(storage.join(path, "model"))):
        if storage.exists(storage.join(folder, MANIFEST)):
            return folder
    cause = f"it has no {MANIFEST}" if storage.exists(path) else "it does not exist"
    raise DataError(f"{path} is not a saved model: {cause}. Give the model folder of a job.")

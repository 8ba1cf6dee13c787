"""Spark ML parameters that all of Firesteel's estimators handle alike."""

from collections.abc import Mapping
from typing import Any, Self

from pyspark.ml.param import Param, Params, TypeConverters

from firesteel.errors import UsageError, suggest


class HasEngine(Params):
    engine = Param(Params._dummy(), "engine", "auto, native or mllib.", TypeConverters.toString)

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(engine="auto")

    def setEngine(self, value: str) -> Self:
        return self._set(engine=value)

    def getEngine(self) -> str:
        return self.getOrDefault(self.engine)


def set_checked(owner: Params, settings: Mapping[str, Any]) -> None:
    """Set parameters by name, naming any that does not exist or cannot take its value."""
    for name, value in settings.items():
        if not owner.hasParam(name):
            known = [param.name for param in owner.params]
            kind = type(owner).__name__
            raise UsageError(f"{kind} has no parameter {name!r}. {suggest(name, known)}")
        try:
            owner._set(**{name: value})
        except TypeError:
            raise refusal(owner, name, value) from None


def refusal(owner: Params, name: str, value: Any) -> UsageError:
    doc = owner.getParam(name).doc
    return UsageError(f"{type(owner).__name__} cannot take {name}={value!r}. {name}: {doc}")

"""An estimator that fits on packed rows, whether or not MLlib has a twin of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self, TypeVar

from pyspark.ml import Estimator
from pyspark.sql import DataFrame

from firesteel.engine.examples import ExampleColumns, pack_examples
from firesteel.engine.params import set_checked
from firesteel.engine.resident import Resident
from firesteel.engine.workspace import Workspace
from firesteel.ml.grid import GridFits

T = TypeVar("T")


class PackedEstimator(Estimator):
    _packed: Resident | None = None  # set while fitting a grid
    _packing_params: frozenset[str] = frozenset()  # beside the columns' names

    def setParams(self, **settings: Any) -> Self:
        """As in MLlib, None leaves a parameter as it is."""
        given = {
            name: value
            for name, value in settings.items()
            if value is not None or not self.hasParam(name)
        }
        set_checked(self, given)
        return self

    def fitMultiple(self, dataset: DataFrame, paramMaps: Sequence[Any]) -> Iterator[Any]:
        """Packs `dataset` once for the whole grid, unless the grid varies what is packed."""
        varied = {
            param.name for settings in paramMaps for param in settings if param.parent == self.uid
        }
        if varied & self._packing_params or any(name.endswith("Col") for name in varied):
            return super().fitMultiple(dataset, paramMaps)
        estimator = self.copy()
        estimator._packed = Resident(dataset, self.copy()._pack)
        return GridFits(
            lambda index: estimator.fit(dataset, paramMaps[index]),
            len(paramMaps),
            release=estimator._packed.release,
        )

    def _pack(self, workspace: Workspace, rows: DataFrame) -> Any:
        """What `_run` works on. It may depend only on the columns and `_packing_params`."""
        return pack_examples(workspace, rows, self._example_columns())

    def _run(self, dataset: DataFrame, work: Callable[[Any], T]) -> T:
        if self._packed:
            return self._packed.use(work)
        with Resident(dataset, self._pack) as packed:
            return packed.use(work)

    def _example_columns(self) -> ExampleColumns:
        features = self.getOrDefault("featuresCol")
        return ExampleColumns(features, self._column("label"), self._column("weight"))

    def _column(self, role: str) -> str | None:
        param = f"{role}Col"
        defined = self.hasParam(param) and self.isDefined(param)
        return (self.getOrDefault(param) or None) if defined else None

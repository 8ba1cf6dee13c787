"""Second-order boosting of leaf-wise trees, after XGBoost and LightGBM."""

import numpy as np
from pyspark.ml.param.shared import HasValidationIndicatorCol
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType

from firesteel.engine.columns import column, require_columns
from firesteel.engine.workspace import Workspace
from firesteel.errors import UsageError
from firesteel.kernels.boosting.ensemble import Ensemble
from firesteel.ml.array_model import ArrayModel
from firesteel.ml.boosting.training import Packed, Settings, train
from firesteel.ml.trees.binning import MOST_BINS, Binning
from firesteel.ml.twinless import Setting, TwinlessEstimator


class BoostedTreesModel(ArrayModel):
    _arrays_class = Ensemble

    @property
    def numRounds(self) -> int:
        return len(self.arrays.roots) // len(self.arrays.priors)

    @property
    def featureImportances(self) -> np.ndarray:
        """Each feature's share of the gain from all splits."""
        return self.arrays.gains / (self.arrays.gains.sum() or 1)


class _BoostedTrees(TwinlessEstimator, HasValidationIndicatorCol):
    maxIter = Setting("maxIter", 100, "The most rounds.", 1)
    stepSize = Setting("stepSize", 0.1, "The share of each tree's Newton step to take.", 1e-9, 1)
    maxLeaves = Setting("maxLeaves", 31, "The most leaves in a tree.", 2)
    minInstancesPerNode = Setting("minInstancesPerNode", 20, "The fewest rows in a leaf.", 1)
    regParam = Setting("regParam", 1.0, "The L2 penalty on the values of leaves.", 0)
    featureFraction = Setting("featureFraction", 1.0, "The features that a tree draws.", 1e-9, 1)
    maxBins = Setting("maxBins", 255, "The most bins of a continuous feature.", 2, MOST_BINS)
    patience = Setting("patience", 30, "Stop after this many rounds that validate no better.", 1)
    seed = Setting("seed", 0, "The seed of every random draw.", 0)

    def _pack(self, workspace: Workspace, rows: DataFrame) -> Packed:
        training, ordered = None, rows
        if name := self._column("validationIndicator"):
            require_columns(rows, [name], "validation indicator column")
            if not isinstance(rows.select(column(name)).schema[0].dataType, BooleanType):
                raise UsageError(f"The validation indicator {name!r} must be boolean. Cast it.")
            held_out = column(name).eqNullSafe(F.lit(True))
            training = rows.where(~held_out).count()
            ordered = rows.where(~held_out).union(rows.where(held_out))
        examples, width = super()._pack(workspace, ordered)
        binning = Binning.of(rows, self._example_columns(), width, self._classifies)
        return Packed(examples, examples.rows if training is None else training, binning)

    def _learn(self, packed: Packed) -> BoostedTreesModel:
        return BoostedTreesModel(*train(packed, Settings(**self._values())))


class BoostedTreesClassifier(_BoostedTrees):
    """Minimises the log loss of any number of classes."""

    _classifies = True


class BoostedTreesRegressor(_BoostedTrees):
    """Minimises the squared error."""

    _classifies = False

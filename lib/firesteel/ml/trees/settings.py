"""MLlib's tree parameters, and the rules of growth that they mean for some data."""

import math
from typing import NamedTuple

from firesteel.kernels.trees.bins import Layout
from firesteel.kernels.trees.sampling import times_drawn
from firesteel.kernels.trees.totals import Totals
from firesteel.kernels.trees.tree import Rules, features_of


class Settings(NamedTuple):
    """Named as MLlib's parameters. The defaults are those of a single tree."""

    impurity: str
    maxDepth: int
    maxBins: int
    minInstancesPerNode: int
    minWeightFractionPerNode: float
    minInfoGain: float
    maxMemoryInMB: int
    seed: int
    numTrees: int = 1
    bootstrap: bool = False
    subsamplingRate: float = 1.0
    featureSubsetStrategy: str = "all"

    @property
    def classifies(self) -> bool:
        return self.impurity.lower() != "variance"

    def features_per_node(self, width: int) -> int:
        strategy = self.featureSubsetStrategy.lower()
        if strategy == "auto":
            strategy = "all" if self.numTrees == 1 else "sqrt" if self.classifies else "onethird"
        named = {"all": width, "sqrt": width**0.5, "log2": math.log2(width), "onethird": width / 3}
        if strategy in named:
            return max(1, math.ceil(named[strategy]))
        if strategy.lstrip("+").isdigit():
            return min(int(strategy), width)
        return math.ceil(float(strategy) * width)

    def rules(self, layout: Layout, classes: int, totals: Totals) -> Rules:
        features = features_of(layout.bins)
        return Rules(
            features,
            features_per_node=self.features_per_node(len(features)),
            classes=classes,
            origin=0.0 if classes else totals.label_nearest_zero,
            weighted=layout.weighted,
            entropy=self.impurity.lower() == "entropy",
            max_depth=self.maxDepth,
            min_count=self.minInstancesPerNode,
            min_weight=self.minWeightFractionPerNode * totals.weight,
            min_gain=float(self.minInfoGain),
            # As in MLlib, every subset is tried when both sides of each would fit in maxBins.
            all_subsets_up_to=int(math.log2(self.maxBins // 2 + 1)) + 1 if classes > 2 else 0,
            times_drawn=times_drawn(self.subsamplingRate, self.bootstrap),
            seed=self.seed,
        )

"""MLlib's four tree estimators, fitted natively."""

from typing import Any, ClassVar

from pyspark.ml import classification, regression
from pyspark.sql import DataFrame

from firesteel.engine.blocks import Blocks
from firesteel.ml.native import NativeEstimator, java_doubles, jvm
from firesteel.ml.trees.binning import Binning
from firesteel.ml.trees.nodes import jvm_roots
from firesteel.ml.trees.settings import Settings
from firesteel.ml.trees.training import Forest, train


class _TreeEstimator(NativeEstimator):
    # MLlib's model classes, as named under org.apache.spark.ml.
    _tree_class: ClassVar[str]
    _forest_class: ClassVar[str | None] = None

    def _fit_native(self, dataset: DataFrame) -> Any:
        forest = self._run(dataset, lambda packed: self._train(dataset, *packed))
        self._check_thresholds(forest.rules.classes)
        return self._adopt(self._model(forest))

    def _train(self, rows: DataFrame, examples: Blocks, width: int) -> Forest:
        given = {name: self.getOrDefault(name) for name in Settings._fields if self.hasParam(name)}
        settings = Settings(**given)
        binning = Binning.of(rows, self._example_columns(), width, settings.classifies)
        return train(examples, binning, settings)

    def _model(self, forest: Forest) -> Any:
        width, classes = len(forest.rules.features), forest.rules.classes
        shape = (width, classes) if classes else (width,)
        roots = jvm_roots(forest, self.getOrDefault("impurity").lower())
        tree_class = getattr(jvm().ml, self._tree_class)
        twin: Any = self._java_obj
        if self._forest_class is None:
            return self._create_model(tree_class(self.uid, roots[0], *shape).setParent(twin))

        forest_class = getattr(jvm().ml, self._forest_class)
        nothing_more = jvm().ml.param.ParamMap()
        trees = [twin.copyValues(tree_class(root, *shape), nothing_more) for root in roots]

        def jvm_forest(members: list[Any]) -> Any:
            return forest_class(self.uid, self._new_java_array(members, tree_class), *shape)

        # PySpark 4 wraps every tree as it looks for a new model's parameters, some 60 JVM calls
        # each. So it is shown one tree, and wraps the rest only if `trees` is asked for.
        model = self._create_model(jvm_forest(trees[:1]))
        model._java_obj = jvm_forest(trees).setParent(twin)
        vars(model).pop("trees", None)
        return model


class DecisionTreeClassifier(_TreeEstimator, classification.DecisionTreeClassifier):  # type: ignore[misc]
    """`pyspark.ml.classification.DecisionTreeClassifier`, with an `engine` parameter."""

    _tree_class = "classification.DecisionTreeClassificationModel"


class DecisionTreeRegressor(_TreeEstimator, regression.DecisionTreeRegressor):  # type: ignore[misc]
    """`pyspark.ml.regression.DecisionTreeRegressor`, with an `engine` parameter."""

    _tree_class = "regression.DecisionTreeRegressionModel"


class RandomForestRegressor(_TreeEstimator, regression.RandomForestRegressor):  # type: ignore[misc]
    """`pyspark.ml.regression.RandomForestRegressor`, with an `engine` parameter."""

    _tree_class = "regression.DecisionTreeRegressionModel"
    _forest_class = "regression.RandomForestRegressionModel"


class RandomForestClassifier(_TreeEstimator, classification.RandomForestClassifier):  # type: ignore[misc]
    """`pyspark.ml.classification.RandomForestClassifier`, with an `engine` parameter."""

    _tree_class = "classification.DecisionTreeClassificationModel"
    _forest_class = "classification.RandomForestClassificationModel"

    def _fit_native(self, dataset: DataFrame) -> Any:
        model = super()._fit_native(dataset)
        return self._with_summary(model, self._summary(model, dataset))

    def _summary(self, model: Any, dataset: DataFrame) -> Any:
        """MLlib's training summary, which scores no rows until it is asked for a figure."""
        found = model._java_obj.findSummaryModel()
        scored, probability, prediction = found._1().transform(dataset._jdf), found._2(), found._3()
        _, label, weight = self._example_columns()
        rest = prediction, label, weight or "weightCol", java_doubles([0])
        package = jvm().ml.classification
        if model.numClasses > 2:
            return package.RandomForestClassificationTrainingSummaryImpl(scored, *rest)
        return package.BinaryRandomForestClassificationTrainingSummaryImpl(
            scored, probability, *rest
        )

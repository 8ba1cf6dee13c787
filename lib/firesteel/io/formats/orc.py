"""ORC files, whose schemas may differ. Spark reads them, so filters and columns push down."""

from collections import defaultdict

from pyspark.sql.types import StructType

from firesteel.engine.session import session
from firesteel.io import storage
from firesteel.io.formats.drift import united, with_partitions
from firesteel.io.inputs import Inputs, Source, literal_reader, require_visible
from firesteel.io.options import ReadOptions


def read_orc(inputs: Inputs, options: ReadOptions) -> Source:
    spark = session()
    groups: dict[StructType, list[str]] = defaultdict(list)
    for file in inputs.files:
        require_visible(file.path)
        with storage.explained(f"{file.path} is not ORC, or it is cut short"):
            groups[literal_reader(spark).orc(file.path).schema].append(file.path)
    with storage.explained(f"Cannot read {inputs.name}"):
        frames = [
            inputs.spark_reader(spark).schema(with_partitions(inputs, schema)).orc(paths)
            for schema, paths in groups.items()
        ]
        data = united(inputs, frames)
        return Source(data, data.count(), [])

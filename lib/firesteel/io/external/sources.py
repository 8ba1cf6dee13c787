"""Whatever data sources Spark has installed, Delta Lake and Iceberg among them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, DataFrameWriter

from firesteel.engine.session import session
from firesteel.errors import DataError, SetupError, UsageError, suggest
from firesteel.io import storage
from firesteel.io.addresses import SOURCE, masked, scrubbed
from firesteel.io.catalog import FORMATS, LAKES
from firesteel.io.inputs import Source, lake_at, uncached
from firesteel.io.options import ReadOptions
from firesteel.io.staging import contents

Options = Mapping[str, Any]

_DELTA_SETUP = (
    "Start Spark with the package io.delta:delta-spark for your version of Spark, and with "
    "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension and "
    "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog."
)
_PACKAGE = "Add its package to Spark, as with spark-submit --packages."
_NOT_INSTALLED = ("DATA_SOURCE_NOT_FOUND", "Failed to find data source", ".DefaultSource")


def read_data_source(location: str, options: ReadOptions) -> Source:
    """Read `source:NAME`, or a path with the data source `format`, or the folder of a lake."""
    reader = session().read.options(**options.source_options or {})
    if location.lower().startswith(SOURCE):
        name, path = _named(location, options.format), None
    else:
        lake = lake_at(location)
        name = options.format or (lake.kind if lake else "")
        if lake and name != lake.kind:
            raise UsageError(f"{location} is a table of {lake.kind.title()}. Leave `format` out.")
        path = lake.folder if lake else storage.absolute(location)
        reader = reader if lake or not is_file_source(name) else uncached(reader)
    with explained("read", location, options.source_options, name):
        return counted(reader.format(name).load(path))


def write_data_source(
    df: DataFrame,
    location: str,
    format: str | None,
    partition_by: Sequence[str],
    *,
    replace_all: bool = False,
    source_options: Options | None = None,
) -> None:
    """Write to `source:NAME`. Only the source knows what it holds, so nothing is staged."""
    name, options = _named(location, format), dict(source_options or {})
    mode = options.pop("mode", "overwrite" if replace_all else None)
    if mode not in ("append", "overwrite", "error", "ignore") or (
        replace_all and mode != "overwrite"
    ):
        raise UsageError(
            f"Say what to do with the rows in {location}: set the source option `mode` to append, "
            "overwrite or error."
        )
    with explained("write", location, source_options, name):
        writer(df, name, partition_by, options).mode(mode).save()


def write_lake(
    df: DataFrame,
    location: str,
    format: str | None,
    partition_by: Sequence[str],
    *,
    replace_all: bool = False,
    source_options: Options | None = None,
) -> None:
    """Commit a new version of the table in a folder, which is all or nothing by itself."""
    lake = lake_at(location)
    kind = format or (lake.kind if lake else "")
    if lake and kind != lake.kind:
        raise UsageError(f"{location} is a table of {lake.kind.title()}, not {kind}.")
    if not lake and contents(location):
        raise UsageError(f"{location} holds no table of {kind.title()}. Choose another folder.")
    if lake and partition_by and not replace_all:
        how = {"partitionOverwriteMode": "dynamic", "overwrite-mode": "dynamic"}
    else:
        how = {"partitionOverwriteMode": "static", "overwriteSchema": "true"}
    with explained("write", location, source_options, kind):
        output = writer(df, kind, partition_by, how | dict(source_options or {}))
        output.mode("overwrite").save(lake.folder if lake else storage.absolute(location))


def is_file_source(name: str) -> bool:
    """Whether Spark has a data source called `name` that writes a folder of files."""
    spark = session()
    jvm: Any = spark._jvm
    sources = jvm.org.apache.spark.sql.execution.datasources
    try:
        found = sources.DataSource.lookupDataSource(
            name, spark._jsparkSession.sessionState().conf()
        )
    except (Py4JJavaError, PySparkException):
        return False
    kinds = sources.FileFormat, sources.v2.FileDataSourceV2
    return any(kind._java_lang_class.isAssignableFrom(found) for kind in kinds)


def writer(
    df: DataFrame, format: str | None, partition_by: Sequence[str], options: Options | None
) -> DataFrameWriter:
    output = df.write.options(**options or {})
    output = output.format(format) if format else output
    return output.partitionBy(*partition_by) if partition_by else output


def counted(data: DataFrame) -> Source:
    return Source(data, data.count(), [])


@contextmanager
def explained(
    verb: str, location: str, options: Options | None, source: str = ""
) -> Iterator[None]:
    """A short error with no secret in it, and with no Java trace behind it that might hold one."""
    failure = f"Cannot {verb} {masked(location)}"
    try:
        with storage.explained(failure):
            yield
        return
    except DataError as error:
        texts = {key: str(value) for key, value in (options or {}).items()}
        message = scrubbed(str(error), location, texts)
    if "DELTA_CONFIGURE_SPARK_SESSION" in message:
        raise SetupError(f"{failure}: this session is not set up for Delta. {_DELTA_SETUP}")
    if source and any(sign in message for sign in _NOT_INSTALLED):
        raise _not_installed(failure, source)
    if "No suitable driver" in message:
        raise SetupError(f"{failure}: Spark has no JDBC driver for it. {_PACKAGE}")
    raise DataError(message)


def _not_installed(failure: str, source: str) -> Exception:
    if source in LAKES:
        advice = _DELTA_SETUP if source == "delta" else _PACKAGE
        return SetupError(f"{failure}: Spark cannot open a table of {source.title()}. {advice}")
    hint = suggest(source, [name for format in FORMATS for name in format.names])
    advice = hint if hint.startswith("Did") else _PACKAGE
    return UsageError(f"{failure}: there is no format or data source {source!r}. {advice}")


def _named(location: str, format: str | None) -> str:
    if format:
        raise UsageError(f"{location} names its data source, so leave `format` out.")
    return location[len(SOURCE) :]

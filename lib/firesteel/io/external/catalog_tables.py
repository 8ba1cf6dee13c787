"""Tables of Spark's catalog, spelled `table:db.name`."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from functools import reduce
from operator import and_
from typing import Any

from pyspark.sql import DataFrame

from firesteel.engine.columns import column, quoted, unused_name
from firesteel.engine.session import session
from firesteel.errors import UsageError
from firesteel.io.addresses import TABLE
from firesteel.io.catalog import LAKES
from firesteel.io.external.sources import Options, counted, explained, writer
from firesteel.io.inputs import Source
from firesteel.io.options import ReadOptions

_OF_THE_OLD_FILES = ("option.", "transient_lastDdlTime")


def read_table(location: str, options: ReadOptions) -> Source:
    if options.format:
        raise UsageError(f"The catalog knows the format of {location}, so leave `format` out.")
    with explained("read", location, options.source_options):
        reader = session().read.options(**options.source_options or {})
        return counted(reader.table(_name(_parts(location))))


def write_table(
    df: DataFrame,
    location: str,
    format: str | None,
    partition_by: Sequence[str],
    *,
    replace_all: bool = False,
    source_options: Options | None = None,
) -> None:
    """Spark's own overwrite drops the table first. This one fills a new table, and renames it."""
    with explained("write", location, source_options, format or ""):
        parts = _parts(location)
        name = _name(parts)
        if not session().catalog.tableExists(name):
            writer(df, format, partition_by, source_options).saveAsTable(name)
            return
        facts = _facts(name)
        provider = facts.get("Provider", "").lower()
        if provider not in LAKES and facts.get("Type") != "MANAGED":
            raise UsageError(
                f"{location} is a view or an external table, so it will not be replaced. "
                "Choose another name, or write to its folder."
            )
        if partition_by and not replace_all:
            df = _with_other_partitions(df, name, partition_by)
        output = writer(df, format or provider, partition_by, source_options)
        if provider in LAKES:  # they replace a table in one commit, and keep its history
            how = {"overwriteSchema": "true", "partitionOverwriteMode": "static"}
            output.options(**how).saveAsTable(name, mode="overwrite")
            return
        stage = _sibling(parts, "staged")
        try:
            output.saveAsTable(_name(stage))
            _copy_descriptions(parts, stage)
            _swap(stage, parts)
        finally:
            session().sql(f"DROP TABLE IF EXISTS {_name(stage)}")


def _with_other_partitions(df: DataFrame, name: str, keys: Sequence[str]) -> DataFrame:
    old = session().table(name)
    if _partition_columns(name) != set(keys) or dict(old.dtypes) != dict(df.dtypes):
        raise UsageError(
            f"The table {name} has other columns or partitions, so its partitions cannot be kept. "
            "Give replace_all=True to replace it, or choose another name."
        )
    aliases = {key: unused_name(f"key_{index}", df.columns) for index, key in enumerate(keys)}
    written = df.select(*(column(key).alias(alias) for key, alias in aliases.items())).distinct()
    is_written = reduce(and_, (column(k).eqNullSafe(column(alias)) for k, alias in aliases.items()))
    return df.unionByName(old.join(written, is_written, "anti"))


def _copy_descriptions(old: list[str], new: list[str]) -> None:
    """Properties and comments go through the catalog, as SQL would mask and substitute values."""
    spark = session()
    jvm: Any = spark._jvm
    change = jvm.org.apache.spark.sql.connector.catalog.TableChange
    shown = {row.key for row in spark.sql(f"SHOW TBLPROPERTIES {_name(old)}").collect()}
    catalog, identifier = _resolved(old)
    changes = [
        change.setProperty(key, value)
        for key, value in catalog.loadTable(identifier).properties().items()
        if key in {*shown, "comment"} and not key.startswith(_OF_THE_OLD_FILES)
    ]
    comments = {f.name: f.metadata.get("comment") for f in spark.table(_name(old)).schema}
    changes += [
        change.updateColumnComment(_java_array(jvm.String, [field.name]), comments[field.name])
        for field in spark.table(_name(new)).schema
        if comments.get(field.name) and "comment" not in field.metadata
    ]
    if changes:
        catalog.alterTable(_resolved(new)[1], _java_array(change, changes))


def _resolved(parts: list[str]) -> tuple[Any, Any]:
    """The JVM's catalog of a table, and the table's identifier in it."""
    spark = session()
    jvm: Any = spark._jvm
    table = spark.catalog.getTable(_name(parts))
    manager = spark._jsparkSession.sessionState().catalogManager()
    namespace = _java_array(jvm.String, table.namespace or [])
    identifier = jvm.org.apache.spark.sql.connector.catalog.Identifier.of(namespace, table.name)
    return manager.catalog(table.catalog), identifier


def _java_array(kind: Any, items: Sequence[Any]) -> Any:
    gateway: Any = session().sparkContext._gateway
    array = gateway.new_array(kind, len(items))
    for index, item in enumerate(items):
        array[index] = item
    return array


def _swap(stage: list[str], parts: list[str]) -> None:
    aside = _sibling(parts, "replaced")
    with ExitStack() as undo:
        _rename(parts, aside)
        undo.callback(_rename, aside, parts)
        _rename(stage, parts)
        undo.pop_all()
    session().sql(f"DROP TABLE {_name(aside)}")


def _rename(old: list[str], new: list[str]) -> None:
    session().sql(f"ALTER TABLE {_name(old)} RENAME TO {_name(new[-2:])}")  # within its catalog
    # Spark's own catalog leaves partitions at the old path, where a drop would delete new files.
    if _partition_columns(_name(new)):
        session().sql(f"MSCK REPAIR TABLE {_name(new)} SYNC PARTITIONS")


def _partition_columns(name: str) -> set[str]:
    return {field.name for field in session().catalog.listColumns(name) if field.isPartition}


def _facts(name: str) -> dict[str, str]:
    rows = session().sql(f"DESCRIBE TABLE EXTENDED {name}").collect()
    labels = [row.col_name for row in rows]
    heading = "# Detailed Table Information"
    return {row[0]: row[1] for row in rows[labels.index(heading) :]} if heading in labels else {}


def _sibling(parts: list[str], purpose: str) -> list[str]:
    return [*parts[:-1], f"{parts[-1]}_{purpose}_{secrets.token_hex(4)}"]


def _parts(location: str) -> list[str]:
    parser = session()._jsparkSession.sessionState().sqlParser()
    parts = parser.parseMultipartIdentifier(location[len(TABLE) :])
    return [parts.apply(index) for index in range(parts.size())]


def _name(parts: Sequence[str]) -> str:
    return ".".join(map(quoted, parts))

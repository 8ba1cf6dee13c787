"""Databases, through Spark's JDBC source and a driver on Spark's class path."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from pyspark.sql import DataFrame

from firesteel.engine.session import session
from firesteel.errors import UsageError, suggest
from firesteel.io.addresses import masked, split_part
from firesteel.io.external.sources import Options, counted, explained
from firesteel.io.inputs import Source
from firesteel.io.options import ReadOptions


def read_jdbc(url: str, options: ReadOptions) -> Source:
    settings = _settings(url, options.format, options.sql_table, options.source_options)
    with explained("read", url, settings):
        return counted(_load(settings))


def write_jdbc(
    df: DataFrame,
    location: str,
    format: str | None,
    partition_by: Sequence[str],
    *,
    sql_table: str | None = None,
    source_options: Options | None = None,
) -> None:
    """Fill a staging table, and move its rows over in one transaction.

    Spark's own overwrite drops the table first, and commits partition by partition. This way a
    failure changes nothing, and the table keeps its indexes and grants.
    """
    url, part = split_part(location)
    if partition_by:
        raise UsageError(f"{masked(url)} has no partitions, so leave `partition_by` out.")
    settings = _settings(url, format, sql_table or part.get("sql_table"), source_options)
    if not (table := settings.get("dbtable")):
        raise UsageError(f"A query cannot be written to. Name a table of {masked(url)}.")
    schema, dot, _ = table.rpartition(".")
    stage = f"{schema}{dot}firesteel_staged_{secrets.token_hex(4)}"
    with explained("write", url, settings), closing(_Database(settings)) as database:
        columns = _matching(df, _load(settings)) if database.has(table) else None
        try:
            _create(df, settings | {"dbtable": stage})
            if columns is None:
                _create(df.limit(0), settings)
            database.commit(
                f"DELETE FROM {table}",
                f"INSERT INTO {table} ({database.listed(columns or df.columns)}) "
                f"SELECT {database.listed(df.columns)} FROM {stage}",
            )
        finally:
            if database.has(stage):
                database.commit(f"DROP TABLE {stage}")


class _Database:
    """A connection that is opened as Spark opens its own."""

    def __init__(self, settings: dict[str, Any]) -> None:
        jvm: Any = session()._jvm
        self._jdbc = jvm.org.apache.spark.sql.execution.datasources.jdbc
        self._to_scala = jvm.PythonUtils.toScalaMap
        self._settings = {key: str(value) for key, value in settings.items()}
        self._dialect = jvm.org.apache.spark.sql.jdbc.JdbcDialects.get(settings["url"])
        options = self._options(settings["dbtable"])
        self._connection = self._dialect.createConnectionFactory(options).apply(-1)

    def has(self, table: str) -> bool:
        return bool(self._jdbc.JdbcUtils.tableExists(self._connection, self._options(table)))

    def listed(self, columns: Sequence[str]) -> str:
        return ", ".join(map(self._dialect.quoteIdentifier, columns))

    def commit(self, *statements: str) -> None:
        self._connection.setAutoCommit(False)
        try:
            with closing(self._connection.createStatement()) as runner:
                for statement in statements:
                    runner.executeUpdate(statement)
            self._connection.commit()
        finally:
            self._connection.rollback()
            self._connection.setAutoCommit(True)

    def close(self) -> None:
        self._connection.close()

    def _options(self, table: str) -> Any:
        return self._jdbc.JdbcOptionsInWrite(self._to_scala(self._settings | {"dbtable": table}))


def _settings(
    url: str, format: str | None, table: str | None, options: Options | None
) -> dict[str, Any]:
    if format not in (None, "jdbc"):
        raise UsageError(f"{masked(url)} is a database, so leave `format` out.")
    settings = {key.lower(): value for key, value in (options or {}).items()}
    if bool(table) + len(settings.keys() & {"dbtable", "query"}) != 1:
        raise UsageError(
            f"Name one table of {masked(url)}, after a # or with the option `sql_table`. "
            "To read a query, give the source option `query` instead."
        )
    # The driver's own properties keep their letter case.
    kept = {key: value for key, value in (options or {}).items() if key.lower() != "dbtable"}
    table = table or settings.get("dbtable")
    return kept | {"url": url} | ({"dbtable": table} if table else {})


def _load(settings: Options) -> DataFrame:
    return session().read.format("jdbc").options(**settings).load()


def _create(df: DataFrame, settings: Options) -> None:
    df.write.format("jdbc").options(**settings).save()


def _matching(df: DataFrame, table: DataFrame) -> list[str]:
    """The table's own spelling of each of the columns."""
    spellings = {name.casefold(): name for name in table.columns}
    for name in df.columns:
        if name.casefold() not in spellings:
            raise UsageError(
                f"The database's table has no column {name!r}. {suggest(name, table.columns)}"
            )
    return [spellings[name.casefold()] for name in df.columns]

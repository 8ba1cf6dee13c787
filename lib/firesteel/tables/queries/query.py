"""One Spark SQL query over named tables and the catalog."""

from collections.abc import Mapping
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, SparkSession

from firesteel.engine.columns import quoted, require_columns
from firesteel.engine.failures import spark_cause
from firesteel.engine.session import session
from firesteel.errors import UsageError
from firesteel.tables.queries.hazards import refuse_hazards
from firesteel.tables.queries.nulls import with_nulls_ignored
from firesteel.tables.queries.tokens import tokens

_ONLY_LOOK = ("SHOW", "DESCRIBE", "DESC", "EXPLAIN")


def sql(
    query: str,
    tables: Mapping[str, DataFrame] | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    as_written: bool = False,
) -> DataFrame:
    """The result of `query`, in which `:name` stands for the value `params["name"]`.

    Unless `as_written`, NOT IN ignores nulls in its list, and two mistakes are refused: a join on
    keys whose types could make unequal values match, and a UNION of columns in different orders.
    """
    tables, params = tables or {}, dict(params or {})
    for table in tables.values():
        require_columns(table, [])
    spark = next((table.sparkSession for table in tables.values()), None) or session()
    _require_used(query, params)
    # The views go once the query is bound to them, so nothing later can lean on them unseen.
    with ExitStack() as views:
        try:
            _require_query(spark, query)
            for name, table in tables.items():
                table.createTempView(quoted(name))
                # The public `dropTempView` would also drop the caller's table from the cache.
                views.callback(spark._jsparkSession.sessionState().catalog().dropTempView, name)
            nulls = [name for name, value in params.items() if value is None]
            text = query if as_written else with_nulls_ignored(query, nulls)
            result = spark.sql(text, params or None)
        except AnalysisException as error:
            raise UsageError(_explained(spark_cause(error), list(tables))) from None
    if not as_written:
        refuse_hazards(result)
    return result


def _require_used(query: str, params: Mapping[str, Any]) -> None:
    marked = {name.text.strip("`") for sign, name in pairwise(tokens(query)) if sign.text == ":"}
    for name in params.keys() - marked:
        raise UsageError(f"The query does not use the parameter {name!r}. Write :{name} in it.")


def _require_query(spark: SparkSession, query: str) -> None:
    """Spark runs a command, such as DROP TABLE, as soon as it is given one."""
    found = [token for token in tokens(query) if token.text != ";"]
    parser = spark._jsparkSession.sessionState().sqlParser()
    if not found:
        raise UsageError("The query is empty. Give one, such as SELECT.")
    if found[0].word not in _ONLY_LOOK:
        try:
            parser.parseQuery(query[: found[-1].end])
        except ParseException:
            parser.parsePlan(query)  # names the mistake, if it is one of syntax
            raise UsageError(
                "The statement returns no table, so it was not run. Give a query, such as SELECT."
            ) from None


def _explained(cause: str, tables: list[str]) -> str:
    if "UNBOUND_SQL_PARAMETER" in cause:
        return f"{cause.partition(' Please')[0]} Give it with --param NAME=VALUE."
    if "UNEXPECTED_INPUT_TYPE" in cause and '("ARRAY" or "MAP")' in cause:
        return f"{cause}. If it is an XML element that may repeat, name it in the option `lists`."
    if "TABLE_OR_VIEW_NOT_FOUND" not in cause:
        return cause
    given = f"The tables given are {', '.join(tables)}." if tables else "No table was given."
    return f"{cause.partition(' Verify')[0]} {given} Add one with --table NAME=PATH."

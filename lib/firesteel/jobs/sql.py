from contextlib import ExitStack
from typing import Annotated

from pydantic import AfterValidator

import firesteel as fs
from firesteel.analyses.result import Result
from firesteel.errors import UsageError
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Name, Table


def _plain_names(tables: dict[str, str]) -> dict[str, str]:
    for name in tables:
        if not (name.isascii() and name.isidentifier()):
            raise ValueError(f"write NAME=PATH, with a name of letters, digits and _, not {name!r}")
    if len({name.lower() for name in tables}) < len(tables):
        raise ValueError("SQL ignores case, so the names must differ by more than that")
    return tables


def sql(
    inputs: Inputs,
    query: Name,
    *,
    table: Annotated[dict[str, Table], AfterValidator(_plain_names)] = {},  # noqa: B006
) -> Result:
    """Run a Spark SQL query over named files.

    Args:
        query: One Spark SQL statement. If it opens with a comment, put it last, after `--`.
        table: A table for the query, as NAME=PATH.
    """
    from pyspark.errors import AnalysisException

    from firesteel.engine.failures import spark_cause

    spark = fs.session()
    # The views go once the query is bound to them, so no later step can lean on them unseen.
    with ExitStack() as views:
        try:
            for name, source in table.items():
                inputs.table(source).createTempView(name)
                views.callback(spark.catalog.dropTempView, name)
            data = spark.sql(query)
        except AnalysisException as error:
            raise UsageError(_explained(spark_cause(error), list(table))) from error
    _require_distinct(data.columns)
    return Result(job="sql", metrics={}, data=data)


def _explained(cause: str, tables: list[str]) -> str:
    if "TABLE_OR_VIEW_NOT_FOUND" not in cause:
        return cause
    given = f"The tables given are {', '.join(tables)}." if tables else "No table was given."
    return f"{cause.partition(' Verify')[0]} {given} Add one with --table NAME=PATH."


def _require_distinct(columns: list[str]) -> None:
    if not columns:
        raise UsageError("The statement returns no table. Give a query, such as SELECT.")
    seen = set()
    for name in columns:
        if name.lower() in seen:
            raise UsageError(f"The result has two columns called {name!r}. Rename one with AS.")
        seen.add(name.lower())

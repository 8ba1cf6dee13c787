"""Spark's errors, cut down to their cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from firesteel.errors import DataError

# What follows the cause: a query plan, an excerpt of the query or a stack trace.
_TAIL = re.compile(r";\n|\n+== (SQL|DataFrame)|\n+JVM stacktrace|\n\tat ")
_LAST_PYTHON_LINE = re.compile(r"^[\w.]*(Error|Exception): .*", re.MULTILINE)
# SQL's codes for a fault in the data (22), the query (42) or a subquery's rows (21).
_USERS_FAULT = re.compile(r"SQLSTATE: (2[12]|42|P0001)")
_SQL_STATE = re.compile(r" ?SQLSTATE: \w+")
_LONGEST = 800


def spark_cause(error: BaseException) -> str:
    """One paragraph, with no plan and no trace."""
    return _SQL_STATE.sub("", _first_paragraph(error))[:_LONGEST]


@contextmanager
def data_faults_explained() -> Iterator[None]:
    """Raise a DataError for a value that Spark could not compute, such as a division by zero."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if _USERS_FAULT.search(_first_paragraph(error)):
            raise DataError(spark_cause(error)) from error
        raise


def _first_paragraph(error: BaseException) -> str:
    text = str(error)
    if isinstance(error, Py4JJavaError):
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        text = cause.toString()
    if "Traceback" in text and (raised := list(_LAST_PYTHON_LINE.finditer(text))):
        text = raised[-1][0]
    return " ".join(_TAIL.split(text.strip(), maxsplit=1)[0].split())

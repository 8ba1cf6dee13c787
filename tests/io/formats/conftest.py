import pyarrow as pa
import pytest

from firesteel.errors import DataError
from firesteel.io.columns import Planner
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import TextFile
from firesteel.io.splits import Carry, Split


@pytest.fixture(scope="session")
def typed():
    """Parse and type documents as a read does, but without Spark. Gives a table and the notes."""

    def typed(parser, *contents, **named):
        options, shapes, batches, notes = ReadOptions.of(**named), {}, [], []
        file = TextFile("f", 0, parser, "utf-8", None, 0, 0, {})
        for content in contents:
            split = Split(Carry())
            batches += split.survey(file, [content], options, shapes)
            if fault := split.fault or split.closing:
                raise DataError(fault.message("f"))
            if split.failure:
                raise DataError(split.failure)
            notes += split.notes
        columns = Planner(options, ",", frozenset()).columns(shapes)
        converted = [columns.batch(parsed) for parsed in batches if parsed.rows]
        return pa.Table.from_batches(converted), notes

    return typed

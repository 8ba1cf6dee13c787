"""Saving a table's schema, and holding a later input to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, StructType

from firesteel.engine.columns import column
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.manifest import MANIFEST
from firesteel.io.options import DECIMAL_TYPE, TYPE_NAMES
from firesteel.io.staging import staged_file
from firesteel.io.storage import Location

_MOST_SHOWN = 10
_HOLDS = {
    "smallint": ("tinyint",),
    "int": ("tinyint", "smallint"),
    "bigint": ("tinyint", "smallint", "int"),
    "double": ("tinyint", "smallint", "int", "float"),
}


def save_schema(schema: StructType, path: Location) -> None:
    """As Spark's own JSON. No file but an earlier schema is replaced."""
    if storage.exists(path):
        try:
            _parsed(storage.read_json(path), path)
        except DataError:
            raise DataError(f"{path} is not a schema, so it will not be replaced.") from None
    with staged_file(path) as draft:
        storage.write_json(draft, schema.jsonValue())


def load_schema(path: Location) -> StructType:
    """From a saved schema, or from the folder of a written table or of a job."""
    if (found := storage.find(path)) is None:
        raise DataError(f"The schema {path} does not exist.")
    if not found.is_folder:
        return _parsed(storage.read_json(path), path)
    for manifest in (storage.join(path, MANIFEST), storage.join(path, "data", MANIFEST)):
        if storage.exists(manifest):
            return _parsed(storage.read_json(manifest).get("schema"), path)
    raise DataError(f"{path} is not a table that Firesteel wrote, so it has no schema.")


def typed_paths(type: DataType, path: str = "") -> Iterator[tuple[str, str]]:
    """Every column and nested field, named as the option `types` names them, with its type."""
    if path:
        yield path, type.simpleString()
    if isinstance(type, StructType):
        for one in type:
            yield from typed_paths(one.dataType, _inside(path, one.name))
    elif isinstance(type, ArrayType):
        yield from typed_paths(type.elementType, f"{path}[]")


def declarable(schema: StructType) -> dict[str, str]:
    """The types of `schema` that text can be read as."""
    types = typed_paths(schema)
    return {
        path: type for path, type in types if type in TYPE_NAMES or DECIMAL_TYPE.fullmatch(type)
    }


def conformed(
    df: DataFrame, schema: StructType, name: str, *, allows_drift: bool
) -> tuple[DataFrame, list[str]]:
    """`df` with the columns of `schema` and then any new ones, and a note for each difference."""
    drift = _Drift()
    columns = drift.fields(None, df.schema, schema, "")
    if drift.conflicts or (drift.changes and not allows_drift):
        found = drift.conflicts + drift.changes
        more = [f"And {len(found) - _MOST_SHOWN:,} more."] * (len(found) > _MOST_SHOWN)
        advice = "Mend the input, or save the schema again."
        advice += " To go on in spite of this, set `on_drift` to report." * (not drift.conflicts)
        lines = [f"  {line}" for line in found[:_MOST_SHOWN] + more]
        raise DataError("\n".join([f"{name} does not match its schema:", *lines, advice]))
    is_same = df.schema.simpleString() == schema.simpleString()
    return df if is_same else df.select(columns), [f"Drift: {line}" for line in drift.changes]


@dataclass
class _Drift:
    """`changes` are columns that have come or gone. `conflicts` are types that cannot be met."""

    changes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    def fields(
        self, parent: Column | None, found: StructType, wanted: StructType, path: str
    ) -> list[Column]:
        values = column if parent is None else parent.getField
        present, columns = {one.name.casefold(): one for one in found}, []
        for one in wanted:
            inner = _inside(path, one.name)
            if match := present.pop(one.name.casefold(), None):
                cast = self._value(values(match.name), match.dataType, one.dataType, inner)
            else:
                self.changes.append(f"The column {inner!r} is missing.")
                cast = F.lit(None).cast(one.dataType)
            columns.append(cast.alias(one.name))
        for one in present.values():
            self.changes.append(f"The column {_inside(path, one.name)!r} is new.")
            columns.append(values(one.name).alias(one.name))
        return columns

    def _value(self, values: Column, found: DataType, wanted: DataType, path: str) -> Column:
        was, now = wanted.simpleString(), found.simpleString()
        if now == was:
            return values
        if isinstance(found, StructType) and isinstance(wanted, StructType):
            return F.when(values.isNotNull(), F.struct(*self.fields(values, found, wanted, path)))
        if isinstance(found, ArrayType) and isinstance(wanted, ArrayType):
            item, wanted_item = found.elementType, wanted.elementType
            return F.transform(values, lambda one: self._value(one, item, wanted_item, f"{path}[]"))
        conflict = f"The column {path!r} is {now}, not {was}."
        if now == "string" and isinstance(wanted, StructType | ArrayType):
            # JSON gives this type to a field that is always null, and to the items of empty lists.
            refusal = F.raise_error(conflict).cast(wanted)
            return F.when(values.isNotNull(), refusal)
        if now not in ("void", *_HOLDS.get(was, ())):
            self.conflicts.append(conflict)
        return values.cast(wanted)


def _parsed(saved: object, path: Location) -> StructType:
    try:
        return StructType.fromJson(saved)  # type: ignore[arg-type]
    except (KeyError, TypeError, ValueError, AssertionError):
        raise DataError(f"{path} is not a schema. The option `save_schema` writes one.") from None


def _inside(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name

"""Taking out the rows whose values do not fit the types that the user has given."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from firesteel.io.inference.evidence import Rules, misfits
from firesteel.io.inference.values import Values, as_texts, fields_of, items_of, kinds_of, taken
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import Fault, Parsed

_ADVICE = "Mend the value, or list it under `nulls`."
_SHOWN = 120


def screened(parsed: Parsed, options: ReadOptions) -> Parsed:
    """`parsed`, in which each row with such a value has become a fault."""
    causes: dict[int, str] = {}
    rows = np.arange(parsed.rows if options.types else 0)
    for name, values in parsed.columns.items() if len(rows) else ():
        for row, cause in _causes(values, rows, Rules.of(options, name)):
            causes.setdefault(row, cause)
    if not causes:
        return parsed
    text_of = parsed.text_of or (lambda row: b"")
    faults = [Fault(parsed.line_of(row), why, text_of(row), _ADVICE) for row, why in causes.items()]
    kept = np.delete(rows, list(causes))
    return parsed._replace(
        rows=len(kept),
        columns={name: taken(values, kept) for name, values in parsed.columns.items()},
        faults=sorted([*parsed.faults, *faults]),
    )


def _causes(values: Values, rows: np.ndarray, rules: Rules) -> Iterator[tuple[int, str]]:
    """`rows` has the row that each of `values` lies in."""
    if rules.declared and rules.readings:
        texts = as_texts(values)
        if len(bad := misfits(texts, rules)):
            places = pc.indices_nonzero(pc.is_in(texts, bad))
            for place, text in zip(places.to_pylist(), texts.take(places).to_pylist(), strict=True):
                what = f"{text!r:.{_SHOWN}} in the column {rules.path!r}"
                yield int(rows[place]), f"{what} cannot be read as {rules.declared}."
    elif not rules.declared and (kinds := kinds_of(values)) == {dict}:
        for key, inner in fields_of(values).items():
            yield from _causes(inner, rows, rules.of_field(key))
    elif not rules.declared and kinds == {list}:
        lengths, items = items_of(values)
        yield from _causes(items, rows.repeat(lengths), rules.of_items())

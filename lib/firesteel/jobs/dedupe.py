from typing import Annotated

from pydantic import Field

import firesteel as fs
from firesteel.analyses.result import Result
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Input, Names, Table


def dedupe(
    inputs: Inputs,
    input: Input,
    *,
    match: Names,
    against: Table | None = None,
    one_to_one: bool = False,
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.5,
) -> Result:
    """Find the rows that are the same entity under different spellings.

    Args:
        match: A column that describes the entity, such as a name or an address. Not a row's id.
        against: Another table with those columns, to link each row to its best match in.
        one_to_one: Link each row of that table to no more than one of the input.
        threshold: The least score of a match. A higher one links fewer rows.
    """
    rows = inputs.table(input)
    other = None if against is None else inputs.table(against)
    return fs.dedupe(rows, match, against=other, one_to_one=one_to_one, threshold=threshold)

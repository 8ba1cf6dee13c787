from firesteel.analyses.result import Result
from firesteel.io.addresses import masked
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Input, Name, Table


def describe(
    inputs: Inputs, input: Input, *, by: Name | None = None, against: Table | None = None
) -> Result:
    """Profile every column, relate the columns, and point out what is odd.

    The table has a row of figures for each column.

    Args:
        by: A column whose groups to overlay and test for differences.
        against: A second data set to overlay and test for drift.
    """
    from firesteel.analyses.describe import profile

    if against is None:
        return profile(inputs.table(input), by)
    first, second = (masked(path).rstrip("/").rpartition("/")[2] for path in (input, against))
    names = (first, second) if first != second else ("input", "against")
    return profile(inputs.table(input), by, inputs.table(against), names)

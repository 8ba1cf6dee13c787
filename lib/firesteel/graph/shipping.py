"""A user's functions, made fit to travel to the executors."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from pyspark import cloudpickle

from firesteel.errors import UsageError
from firesteel.kernels.graphs.programs import Step, VertexProgram


class _Pickled:
    """The engine ships state by plain pickle, which can carry no lambda or notebook's function."""

    def __init__(self, pickled: bytes):
        self._pickled = pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return _Pickled, (self._pickled,)

    @cached_property
    def _function(self) -> Step:
        # Loaded when called, so that a module which an executor lacks is the program's mistake.
        return cloudpickle.loads(self._pickled)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self._function(left, right)


def shippable(program: VertexProgram) -> VertexProgram:
    return replace(
        program,
        gather=_pickled("gather", program.gather),
        apply=_pickled("apply", program.apply),
        scatter=None if program.scatter is None else _pickled("scatter", program.scatter),
    )


def _pickled(name: str, function: Step) -> Step:
    try:
        return _Pickled(cloudpickle.dumps(function))
    except Exception as error:
        raise UsageError(
            f"The program's {name} cannot be sent to the executors. Have it refer to arrays and "
            "plain values, and to no DataFrame, session or open file."
        ) from error

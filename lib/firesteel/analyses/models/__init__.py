"""The models behind the `model` option. Each is one file here, and one name in `options`.

A file is named as its model is, with `_` for `-`. A classifier's or a regressor's holds a `LEARNER`
(see `supervised.learner`), and a clustering's holds what `kmeans.py` does.
"""

from importlib import import_module
from typing import Any

from firesteel.errors import require_choice


def kind_named(name: str, choices: Any) -> Any:
    require_choice("model", name, choices)
    return import_module(f"{__name__}.{name.replace('-', '_')}")

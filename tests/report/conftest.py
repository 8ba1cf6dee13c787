import runpy
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")
AWKWARD = '</script><b>"it\'s"</b><img src=x.png> {{a.b}} \\'


def job(name, details, metrics=None, first_rows=((AWKWARD, "1.5"), ("b", None), ("c", "NaN"))):
    columns = [
        {"name": AWKWARD, "type": "string", "numeric": False},
        {"name": "a.b[0]", "type": "double", "numeric": True},
    ]
    return {
        "format_version": 1,
        "job": name,
        "title": AWKWARD,
        "metrics": metrics or {"rows": 3},
        "findings": [AWKWARD],
        "details": details,
        "inputs": [{"source": AWKWARD, "rows": 3, "notes": [AWKWARD]}],
        "output": {"rows": len(first_rows), "columns": columns, "first_rows": first_rows},
        "options": {"label": AWKWARD, "text": [AWKWARD], "types": {AWKWARD: "string"}, "k": None},
        "engine": {"kmeans": "native"},
        "versions": {"firesteel": "0.1.0"},
        "seconds": 1.0,
    }


@pytest.fixture
def awkward():
    """Text that HTML, JavaScript, Jinja and Vega would each like to interpret."""
    return AWKWARD


@pytest.fixture
def summary():
    """A pipeline with every kind of exhibit, and awkward text wherever users' text can go."""
    steps = {}
    for sample in sorted(SAMPLES.glob("*.py")):
        steps |= runpy.run_path(str(sample))["summaries"](job, AWKWARD)
    return {
        "format_version": 1,
        "title": AWKWARD,
        "description": AWKWARD,
        "pipeline": AWKWARD,
        "steps": steps,
        "versions": {"firesteel": "0.1.0"},
        "seconds": 9.0,
    }

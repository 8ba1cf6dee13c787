"""NIST's Statistical Reference Datasets: as many right digits as NumPy and SciPy, less one."""

import re
from functools import reduce

import numpy as np
import pytest
from scipy import stats

import firesteel as fs
from firesteel.kernels.statistics.factors import Factor
from firesteel.kernels.statistics.moments import Moments
from firesteel.stats.linear import regression_of
from firesteel.stats.question import Question
from firesteel.stats.samples import Sample
from firesteel.stats.variance import anova_outcome

PARTS = [1, 2, 3, 7, 16]


def digits(found, certified):
    """The log relative error of the worst figure. NIST certifies 15 digits."""
    certified = np.asarray(certified, float)
    error = np.abs(found - certified) / np.where(certified, np.abs(certified), 1)
    return -np.log10(max(error.max(), 1e-15))


def merged(summarise, merge, rows, parts):
    return reduce(merge, [summarise(part) for part in np.array_split(rows, parts) if len(part)])


@pytest.fixture
def load(real_data):
    def read(name, header=60):
        lines = (real_data / "nist-strd" / f"{name}.dat").read_text().splitlines()
        return "\n".join(lines[:header]), np.loadtxt(lines[header:])

    return read


@pytest.mark.parametrize(
    ("name", "header"), [("Lew", 39), ("Mavro", 41), ("NumAcc1", 45), ("NumAcc3", 43)]
)
def test_mean_and_standard_deviation(load, name, header):
    text, x = load(f"univariate/{name}", header)
    mean, sd = (re.search(rf"Sample {word}.*:\s+(\S+)", text)[1] for word in ("Mean", "Standard"))
    for parts in PARTS:
        ours = merged(Moments.of, Moments.merged, x, parts)
        assert digits(ours.mean, mean) >= digits(x.mean(), mean) - 1
        assert digits(ours.variance**0.5, sd) >= digits(x.std(ddof=1), sd) - 1


@pytest.mark.parametrize("name", ["SiRstv", "SmLs01", "SmLs04", "SmLs07"])
def test_anova(load, frame, name):
    text, data = load(f"anova/{name}")
    f = re.search(r"Between \w+(?: +\S+){3} +(\S+)", text)[1]
    labels = np.unique(data[:, 0]).tolist()
    groups = [data[data[:, 0] == label, 1] for label in labels]
    wanted = digits(stats.f_oneway(*groups).statistic, f) - 1
    for parts in PARTS:
        moments = [merged(Moments.of, Moments.merged, group, parts) for group in groups]
        ours = anova_outcome(Sample("y", "g", labels, moments, 0), Question())
        assert digits(ours.statistic, f) >= wanted
    if name == "SmLs07":
        df = frame({"g": data[:, 0], "y": data[:, 1]}, partitions=4)
        assert digits(fs.stats.anova(df, "y", "g").statistic, f) >= wanted


@pytest.mark.parametrize("name", ["Norris", "Longley", "NoInt1", "Wampler1", "Wampler3"])
def test_least_squares(load, name):
    text, data = load(f"linear/{name}")
    estimates, errors = np.array(re.findall(r"^ +B\d +(\S+) +(\S+)", text, re.MULTILINE), float).T
    y, x, intercept = data[:, 0], data[:, 1:], name != "NoInt1"
    x = x ** np.arange(1, 6) if name.startswith("Wampler") else x
    design = np.column_stack([np.ones(len(y)), x]) if intercept else x
    theirs = np.linalg.lstsq(design, y, rcond=None)[0]
    sd = np.linalg.norm(y - design @ theirs) / (len(y) - len(theirs)) ** 0.5
    their_errors = sd * np.linalg.norm(np.linalg.pinv(design), axis=1)
    for parts in PARTS:
        factor = merged(lambda m: Factor.of(m, len(m)), Factor.merged, np.c_[x, y], parts)
        fit = regression_of(factor, "y", [*map(str, range(x.shape[1]))], intercept, Question())
        ours, our_errors = np.array([one[:2] for one in fit.coefficients.values()]).T
        assert digits(ours, estimates) >= digits(theirs, estimates) - 1
        assert digits(our_errors, errors) >= digits(their_errors, errors) - 1

"""The exhibits that the reports of `classify` and `regress` share."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from firesteel.analyses.details.supervised import SupervisedDetails, in_words
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, Figure, Table, table
from firesteel.report.summary import JobSummary
from firesteel.report.wording import label, number

_BESIDE = "{}_low", "{}_high", "baseline_{}"
_FIGURES = False, True, True, True


def weights(details: SupervisedDetails, signs: tuple[str, str] | None, caption: str) -> Figure:
    """`signs` say what a positive and a negative coefficient mean. Without, each has its class."""
    title, shown = "What the model relies on", details["weights"][:MOST_BARS]
    if details["weight_kind"] == "importance":
        chart = charts.bars([(w["name"], w["weight"]) for w in shown], "importance")
        return Figure(title, "Each one's share of the gain from all splits.", chart)
    if signs is None:
        named = [(f"{w['name']} → {w['label']}", w["weight"]) for w in shown]
        return Figure(title, caption, charts.bars(named, "coefficient"))
    signed = [(w["name"], w["weight"], signs[w["weight"] < 0]) for w in shown]
    signed.sort(key=lambda bar: -bar[1])
    return Figure(title, caption, charts.grouped_bars(signed, "coefficient", ""))


def fitting(details: SupervisedDetails) -> Figure:
    """Errors on the rows that were fitted against those on rows that were held out."""
    fit, trials, measure = details["fit"], details["trials"], details["measure"]
    bars = [
        ("training rows", fit["training"]),
        *(("validation rows", trial["validation"]) for trial in trials[:1]),
        ("test rows", fit["test"]),
        ("a fixed guess", fit["baseline"]),
    ]
    return Figure("Over- or under-fitting", fit["verdict"], charts.bars(bars, measure))


def scores(summary: JobSummary, names: tuple[str, ...], labels: Mapping[str, str]) -> Table:
    metrics = summary["metrics"]

    def row(name: str) -> tuple[str | float | None, ...]:
        low, high, baseline = (metrics.get(each.format(name)) for each in _BESIDE)
        interval = "" if low is None else f"{number(low)} to {number(high)}"
        shown = "" if baseline is None else number(baseline)
        return labels.get(name, label(name)), metrics[name], interval, shown

    header = "Measure", "Model", "95% interval", "Fixed guess"
    rows = [row(name) for name in names if metrics.get(name) is not None]
    return replace(table("All scores", "On the test rows.", header, rows), numeric=_FIGURES)


def leaderboard(details: SupervisedDetails) -> Iterator[Table]:
    caption = (
        f"{details['measure']} of each, fitted without the validation rows. Lower is better. "
        "The first was then fitted to all the training rows."
    )
    rows = [
        (each["model"], in_words(each["settings"]), each["training"], each["validation"])
        for each in details["trials"]
    ]
    shown = table("Leaderboard", caption, ("Model", "Settings", "Training", "Validation"), rows)
    if len(rows) > 1:
        yield replace(shown, wide=True)

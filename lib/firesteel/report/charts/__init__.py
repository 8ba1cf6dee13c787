"""The kinds of chart, as Altair charts.

Users' text enters a chart only as data or as a title, under field names that are fixed here. Vega
would read it as syntax in a field name or an expression.
"""

from firesteel.report.charts.amounts import bars, grouped_bars, stacked_bars
from firesteel.report.charts.grids import correlation_map, count_grid, deviation_grid
from firesteel.report.charts.points import (
    against_diagonal,
    grouped_scatter,
    line,
    lines,
    log_log,
    scatter,
)
from firesteel.report.charts.profiles import parallel_coordinates, radar
from firesteel.report.charts.spreads import boxes, histogram, intervals, overlaid_histograms
from firesteel.report.charts.style import Chart, specification

__all__ = [
    "Chart",
    "against_diagonal",
    "bars",
    "boxes",
    "correlation_map",
    "count_grid",
    "deviation_grid",
    "grouped_bars",
    "grouped_scatter",
    "histogram",
    "intervals",
    "line",
    "lines",
    "log_log",
    "overlaid_histograms",
    "parallel_coordinates",
    "radar",
    "scatter",
    "specification",
    "stacked_bars",
]

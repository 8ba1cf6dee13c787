"""A report in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from firesteel.report import charts
from firesteel.report.exhibits import Figure
from firesteel.report.page import job_page, pipeline_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # Chromium does not start as root without it
]

# The page's policy blocks every fetch, so an attempt shows up as a violation.
PROBE = """<script>
const problems = [];
addEventListener("error", (event) => problems.push(event.message ?? "a load failed"), true);
addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
console.error = (...parts) => problems.push(parts.join(" "));
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
setTimeout(() => all("details.more").forEach((folded) => folded.open = true), 1000);
setTimeout(() => document.body.dataset.seen = JSON.stringify({
  problems,
  fetched: performance.getEntriesByType("resource").map((entry) => entry.name),
  blank: all(".chart").filter((chart) => !all(".role-mark > *", chart).length)
    .map((chart) => chart.parentNode.innerText),
  widths: all(".chart").map((chart) => chart.querySelector("svg")?.clientWidth / chart.clientWidth),
  overflow: document.documentElement.scrollWidth - innerWidth,
  heading: document.querySelector("h1").textContent,
  labels: all(".chart text").map((label) => label.textContent),
  injected: all("img, h1 b, td b, li b").length,
}), 3000);
</script>"""


pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


def opened(page, folder, width):
    """What the probe saw, once every chart has drawn and nothing has been fetched."""
    page = page.replace("</head>", f"{PROBE}</head>", 1)
    (folder / "report.html").write_text(page, encoding="utf-8")
    options = [f"--user-data-dir={folder / 'profile'}", f"--window-size={width},900"]
    action = ["--virtual-time-budget=10000", "--dump-dom", (folder / "report.html").as_uri()]
    shown = subprocess.run([CHROMIUM, *FLAGS, *options, *action], capture_output=True, timeout=120)
    seen = json.loads(html.unescape(re.search('data-seen="(.*?)"', shown.stdout.decode())[1]))
    assert seen["problems"] == seen["fetched"] == seen["blank"] == []
    assert len(seen["widths"]) == page.count('class="chart"') > 15
    assert all(0.9 < share <= 1.01 for share in seen["widths"])
    assert seen["overflow"] <= 0
    assert seen["injected"] == 0
    return seen


@pytest.mark.parametrize("width", [1280, 500])
def test_every_jobs_charts_draw_and_text_stays_text(summary, awkward, tmp_path, width):
    seen = opened(pipeline_page(summary), tmp_path, width)
    assert seen["heading"] == awkward
    assert any(label.startswith("</script><b>") for label in seen["labels"])


def every_kind(text):
    points, bins, names = [(1, 2), (3, 5)], [(1, 2, 3), (2, 3, 1)], [text, "b", "c"]
    parts, cells = [(text, 1, text), ("b", 2, "c")], [(text, text, 1), ("b", text, 0)]
    return {
        "against_diagonal": (points, text, text),
        "bars": ([(text, 1)], text),
        "boxes": ([(text, 1, 2, 3, 4, 5)], text),
        "correlation_map": (cells,),
        "count_grid": (cells, text, text),
        "deviation_grid": (cells, text),
        "grouped_bars": (parts, text, text),
        "grouped_scatter": ([(1, 2, text), (2, 3, "b")], text, text, text),
        "histogram": (bins, text, text),
        "intervals": ([(text, 1, None, 2)], text, 0),
        "line": (points, text, text),
        "lines": ({text: points, "b": points}, text, text, text),
        "log_log": (points, text, text, points),
        "overlaid_histograms": ({text: bins}, text, text, text),
        "parallel_coordinates": ([(text, [1, 2, 3])], names, text, text),
        "radar": ({text: [1, 2, 3]}, names, text),
        "scatter": (points, text, text, True, 0),
        "stacked_bars": (parts, text, text, True),
    }


def test_every_kind_of_chart_takes_any_text(summary, awkward, tmp_path, monkeypatch):
    figures = [
        Figure(kind, text, getattr(charts, kind)(*arguments))
        for text in (f"{awkward}\n\\", "constructor")
        for kind, arguments in every_kind(text).items()
    ]
    monkeypatch.setattr("firesteel.report.page.evidence", lambda _: figures)
    seen = opened(job_page(summary["steps"]["sql"]), tmp_path, 500)
    assert sum("constructor" in label for label in seen["labels"]) > len(figures) / 2

"""The tables of docs/performance.md, made from the benchmark's JSON."""

import re
from typing import Any

from benchmarks.workload import all_workloads, by_topic

_MARKED = re.compile(r"(<!-- table: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str, results: dict[str, Any]) -> str:
    """`page` with a fresh table after each `<!-- table: TOPICS -->`; one topic is `headline`."""

    def fill(mark: re.Match[str]) -> str:
        records = results["workloads"]
        rows = [
            _row(name, record)
            for name in _names(mark[2])
            for key, record in records.items()
            if key.partition("@")[0] == name
        ]
        columns = [column for column in rows[0] if any(row[column] for row in rows)]
        lines = [columns, ["---"] * len(columns), *([row[c] for c in columns] for row in rows)]
        return mark[1] + "".join(f"| {' | '.join(line)} |\n" for line in lines) + mark[3]

    return _MARKED.sub(fill, page)


def _names(topics: str) -> list[str]:
    if topics == "headline":
        return [name for name, workload in all_workloads().items() if workload.headline]
    known = by_topic()
    return [each.name for topic in topics.split() for each in known[topic] if not each.headline]


def _row(name: str, record: dict[str, Any]) -> dict[str, str]:
    sides = record["sides"]
    ours, others = (
        sides["firesteel"],
        [found for side, found in sides.items() if side != "firesteel"],
    )
    scale = "" if record["scale"] == 1 else f", at scale {record['scale']:g}"

    def each(form: Any, found: list[dict[str, Any]]) -> str:
        return " / ".join(map(form, found))

    compared = [ours, *others[:1]]
    held = "" if all(found["quality_held"] for found in others) else " (not held)"
    return {
        "workload": f"`{name}`: {record['description']}{scale}",
        "Firesteel, s (first call)": f"{ours['seconds']:.1f} ({ours['first_seconds']:.1f})",
        "stock / tuned, s": each(lambda found: f"{found['seconds']:.1f}", others),
        "speed-up": each(lambda found: f"**{found['speed_up']:.1f}x**", others),
        "target": each(
            lambda found: f"{found['target']:g}x", [found for found in others if found["target"]]
        ),
        "quality: ours / stock": f"{record['quality']} "
        + each(lambda found: f"{found['quality']:.6g}", compared)
        + held,
        "peak GiB: ours / stock": each(
            lambda found: f"{found['peak_bytes'] / 2**30:.1f}",
            [found for found in compared if "peak_bytes" in found],
        ),
    }

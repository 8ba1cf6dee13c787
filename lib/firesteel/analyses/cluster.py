"""Find groups of similar rows in a raw table, and describe them."""

from dataclasses import replace

from pyspark.sql import DataFrame

from firesteel.analyses import options
from firesteel.analyses.clusterer import Clusterer
from firesteel.analyses.cohesion import Cohesion, measure
from firesteel.analyses.details.cluster import Candidate, Cluster, ClusterDetails
from firesteel.analyses.features.fitting import fit_encoding
from firesteel.analyses.features.sources import choose_sources
from firesteel.analyses.models import Kind, Task, kind_named
from firesteel.analyses.options import ClustererName, Engine, Names, Scale
from firesteel.analyses.result import Result
from firesteel.analyses.traits import describe
from firesteel.engine.passes import cached
from firesteel.errors import DataError, UsageError

LARGEST_K_TRIED = 8

_CLUSTERS_IN_FINDINGS = 5
_SPACES = {
    "standard": "with each number scaled to a standard deviation of 1",
    "minmax": "with each number scaled to run from 0 to 1",
    "none": "in the columns' own units",
}


def cluster(
    df: DataFrame,
    k: int | None = None,
    *,
    text: Names = (),
    features: Names | None = None,
    exclude: Names = (),
    model: ClustererName = options.CLUSTERER,
    scale: Scale = options.SCALE,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Divide the rows into `k` clusters, or into the 2 to 8 that have the best silhouette.

    `scale` says how numbers are made comparable, and `inertia` is measured after that scaling.
    The result's data is `df` with each row's cluster, and its details are `ClusterDetails`.
    """
    kind: Kind = kind_named(model, ClustererName)
    options.require_choice("scale", scale, Scale)
    options.require_choice("engine", engine, Engine)
    if k is not None and k < 2:
        raise UsageError(f"k is {k}. Ask for 2 or more clusters, or leave it out.")
    sources, unusable = choose_sources(df, text, features, exclude)

    with cached(df) as df:
        recipe = replace(kind.RECIPE, scale=scale)
        encoding, notes = fit_encoding(df, sources, recipe, features, engine)
        ks = _ks_to_try(k, notes.rows)
        with cached(encoding.encode(df, [])) as encoded:
            tasks = [Task(notes.rows, each, encoding.has_text, seed, engine) for each in ks]
            fitted = [kind.fit(encoded, task) for task in tasks]
            measured = measure(encoded, fitted, ks, encoding.middle())
        best = max(range(len(ks)), key=lambda place: measured[place].silhouette or -1)
        found = measured[best]
        clusters = describe(found, encoding, df)

    candidates = [
        Candidate(k=each, inertia=tried.inertia, silhouette=tried.silhouette or 0.0)
        for each, tried in zip(ks, measured, strict=True)
        if k is None
    ]
    clusterer = Clusterer(model, encoding, fitted[best])
    return Result(
        job="cluster",
        metrics={
            "k": found.clusters,
            "inertia": found.inertia,
            "silhouette": found.silhouette,
            "rows": notes.rows,
        },
        data=clusterer.extended(df),
        model=clusterer,
        findings=[*_verdict(found, ks, clusters, scale), *notes.findings, *unusable],
        details=ClusterDetails(
            model=model, scale=scale, inputs=notes.inputs, clusters=clusters, candidates=candidates
        ),
        engine=notes.engine | {model: fitted[best].engine},
    )


def _ks_to_try(k: int | None, rows: int) -> list[int]:
    if (k or 2) > rows:
        raise DataError(
            f"{rows:,} rows cannot make {k or 2:,} clusters. Give more rows or a lower k."
        )
    return [k] if k else list(range(2, min(LARGEST_K_TRIED, rows) + 1))


def _verdict(found: Cohesion, ks: list[int], clusters: list[Cluster], scale: Scale) -> list[str]:
    rows = int(found.totals.rows.sum())
    clustered = f"{found.clusters:,} clusters" if found.clusters > 1 else "one cluster"
    headline = f"{rows:,} rows fall into {clustered}"
    if found.clusters < ks[0]:
        headline += f", not {ks[0]:,}: too few of the rows differ"
    elif len(ks) > 1:
        headline += f", which has the best silhouette from {ks[0]} to {ks[-1]}"
    return [
        headline + ".",
        *(
            f"Cluster {each['cluster']} ({each['rows'] / rows:.0%} of rows): {each['description']}."
            for each in clusters[:_CLUSTERS_IN_FINDINGS]
        ),
        f"Distances and inertia are measured {_SPACES[scale]}.",
    ]

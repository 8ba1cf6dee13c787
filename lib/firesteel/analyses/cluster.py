"""Find groups of similar rows in a raw table, and describe them."""

from dataclasses import replace

from pyspark.sql import DataFrame

from firesteel.analyses import options
from firesteel.analyses.clusterer import Clusterer
from firesteel.analyses.clusters import verdict
from firesteel.analyses.clusters.cohesion import Cohesion
from firesteel.analyses.clusters.points import Points
from firesteel.analyses.clusters.projection import project
from firesteel.analyses.clusters.search import Search, best_k
from firesteel.analyses.clusters.traits import describe
from firesteel.analyses.clusters.units import share_a_unit
from firesteel.analyses.details.cluster import Candidate, ClusterDetails
from firesteel.analyses.features.fitting import fit_encoding
from firesteel.analyses.features.sources import choose_sources
from firesteel.analyses.models import kind_named
from firesteel.analyses.options import ClustererName, ClusterScale, Criterion, Engine, Names, Scale
from firesteel.analyses.result import Result
from firesteel.engine.passes import cached
from firesteel.errors import DataError, UsageError, require_choice


def cluster(
    df: DataFrame,
    k: int | None = None,
    *,
    criterion: Criterion = options.CRITERION,
    max_k: int | None = None,
    text: Names = (),
    features: Names | None = None,
    exclude: Names = (),
    model: ClustererName = options.CLUSTERER,
    scale: ClusterScale = "auto",
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Divide the rows into `k` clusters, or into the number that `criterion` finds best.

    `scale` says how numbers are made comparable, and `inertia` is measured after that scaling.
    The result's data is `df` with each row's cluster, and its details are `ClusterDetails`.
    """
    kind = kind_named(model, ClustererName)
    require_choice("scale", scale, ClusterScale)
    require_choice("engine", engine, Engine)
    _check_counts(k, max_k, criterion)
    sources, unusable = choose_sources(df, text, features, exclude)

    with cached(df) as df:
        used: Scale = (
            scale if scale != "auto" else "none" if share_a_unit(df, sources) else "standard"
        )
        encoding, notes = fit_encoding(
            df, sources, replace(kind.RECIPE, scale=used), features, engine
        )
        _require_enough(notes.rows, k or 2)
        with Points(encoding.encode(df, []), engine) as points:
            search = Search(points, kind, encoding.middle(), seed, engine)
            tried = {} if k else search.trials(criterion, max_k)
            k = k or best_k(tried, criterion)
            fitted, found = search.fit(k)
            projection = project(points, kind.centers(fitted), found.origin, seed)
        clusters, axes = describe(found, encoding, df)

    clusterer = Clusterer(model, encoding, fitted)
    return Result(
        job="cluster",
        metrics=_metrics(found, search.whole),
        data=clusterer.extended(df),
        model=clusterer,
        findings=[
            verdict.on_k(found, k, list(tried), criterion),
            *verdict.on_clusters(clusters, found.rows),
            verdict.on_scale(used, chosen=scale == "auto"),
            *notes.findings,
            *unusable,
        ],
        details=ClusterDetails(
            model=model,
            scale=used,
            inputs=notes.inputs,
            clusters=clusters,
            axes=axes,
            projection=projection,
            criterion=criterion,
            candidates=[
                Candidate(k=n, inertia=t.inertia, silhouette=t.silhouette or 0.0, aic=t.aic)
                for n, t in tried.items()
            ],
        ),
        engine=notes.engine | {model: fitted.engine},
    )


def _check_counts(k: int | None, max_k: int | None, criterion: Criterion) -> None:
    require_choice("criterion", criterion, Criterion)
    for name, count in (("k", k), ("max_k", max_k)):
        if count is not None and count < 2:
            raise UsageError(f"{name} is {count}. Ask for 2 or more clusters, or leave it out.")
    if k and (max_k or criterion != options.CRITERION):
        raise UsageError("Give either k, or the max_k and criterion by which to choose it.")


def _require_enough(rows: int, k: int) -> None:
    if k > rows:
        raise DataError(f"{rows:,} rows cannot make {k:,} clusters. Give more rows or a lower k.")


def _metrics(found: Cohesion, whole: Cohesion) -> dict[str, float | None]:
    """The baselines are one cluster for inertia, and clusters drawn by lot for the silhouette."""
    margin = found.rows * found.distance_margin
    silhouette, spread = found.silhouette, found.silhouette_margin
    return {
        "k": found.clusters,
        "inertia": found.inertia,
        "inertia_low": max(0.0, found.inertia - margin),
        "inertia_high": found.inertia + margin,
        "baseline_inertia": whole.inertia,
        "silhouette": silhouette,
        "silhouette_low": None if silhouette is None else max(-1.0, silhouette - spread),
        "silhouette_high": None if silhouette is None else min(1.0, silhouette + spread),
        "baseline_silhouette": 0.0,
        "aic": found.aic,
        "rows": found.rows,
    }

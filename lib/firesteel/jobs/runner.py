"""Running a job, and writing its folder."""

import platform
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from firesteel.analyses.result import Result
from firesteel.engine.columns import column
from firesteel.engine.failures import data_faults_explained
from firesteel.engine.session import session
from firesteel.errors import FiresteelError, UsageError
from firesteel.io import storage
from firesteel.io.addresses import masked, masked_options
from firesteel.io.inputs import literal_reader
from firesteel.io.rejects import all_rejects
from firesteel.io.staging import staged_folder
from firesteel.io.write import write
from firesteel.jobs.definition import Request
from firesteel.jobs.etl import Converted
from firesteel.jobs.inputs import DATA, MODEL, REJECTS, REPORT, SUMMARY, Finished, Inputs
from firesteel.report.page import job_page
from firesteel.report.summary import FORMAT_VERSION, Field, JobSummary, as_json, as_stored

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_CELL = 20, 20, 120
_LONGEST_TYPE = 80
_SOURCE_OPTIONS = ("source_options", "to_options")


def run_job(
    request: Request, out: str, steps: Mapping[str, Finished] | None = None, title: str = ""
) -> Finished:
    """Run the job and replace the folder `out`, which a failure leaves as it was."""
    inputs = _inputs(request, steps or {})
    require_models_outside(out, request, inputs.steps)
    started = time.perf_counter()
    with staged_output(out) as stage, data_faults_explained():
        result = request.job.function(inputs, **request.options)
        stored, rows = _store(result, stage)
        summary = _summarize(request, inputs, result, stored, rows, title)
        if rejected := _store_rejects([*inputs.rejects, result.rejects], stage):
            summary["metrics"]["rejected"] = rejected
        if isinstance(result, Converted) and result.deliver:
            result.deliver(stored)
        summary["seconds"] = round(time.perf_counter() - started, 2)
        storage.write_text(storage.join(stage, SUMMARY), as_json(summary))
        storage.write_text(storage.join(stage, REPORT), job_page(summary))
    return Finished(out, result.data if _is_reshaped(result) else _reopened(result, out), summary)


def first_rows(request: Request, most: int) -> tuple[list[Field], list[list[str | None]]]:
    """Run the job, write nothing, and return its table's columns and up to `most` rows as text."""
    with data_faults_explained():
        data = request.job.function(_inputs(request, {}), **request.options).data
        texts = [column(name).cast("string") for name in data.columns]
        return _fields(data), [list(row) for row in data.limit(most).select(texts).collect()]


@contextmanager
def staged_output(out: str, steps: Collection[str] = ()) -> Iterator[str]:
    """A staged folder whose errors speak of `out`: the stage is gone by the time they are read."""
    with staged_folder(out, steps) as stage:
        try:
            yield stage
        except FiresteelError as error:
            error.args = (str(error).replace(stage, out),)
            raise


def require_models_outside(out: str, request: Request, steps: Mapping[str, Any]) -> None:
    """A job may replace the table that it read, but a table is no substitute for a model."""
    folder = storage.join(storage.absolute(out), "")
    for _, role, target in request.job.references(request.options):
        if target in steps or not storage.join(storage.absolute(target), "").startswith(folder):
            continue
        if role == "model" or (not request.job.fits_model and storage.exists(folder + MODEL)):
            raise UsageError(f"Writing to {out} would delete the model. Choose another folder.")


def versions() -> dict[str, str]:
    return {
        "firesteel": version("firesteel"),
        "spark": session().version,
        "python": platform.python_version(),
    }


def _inputs(request: Request, steps: Mapping[str, Finished]) -> Inputs:
    tables = [one.target for one in request.job.references(request.options) if one.role == "table"]
    return Inputs(request.reading, steps, tables)


def _store(result: Result, folder: str) -> tuple[DataFrame, int]:
    """Write the table and the model. Return the table, in the form that is cheapest to read."""
    path = storage.join(folder, DATA)
    if result.model is not None:
        result.model.save(storage.join(folder, MODEL))
    for name, text in result.texts.items() if isinstance(result, Converted) else ():
        storage.write_text(storage.join(folder, name), text)
    if isinstance(result, Converted) and _is_reshaped(result):
        write(
            result.data,
            storage.join(path, result.file) if result.file else path,
            result.format,
            result.partition_by,
            keep_formulas=result.keep_formulas,
            one_file=result.file is not None,
        )
        return result.data, int(result.metrics["rows"] or 0)
    write(result.data, path, "parquet")
    stored = _reopened(result, folder)
    return stored, stored.count()


def _store_rejects(frames: list[DataFrame | None], folder: str) -> int:
    rejects = all_rejects(frames)
    if rejects is None:
        return 0
    write(rejects, path := storage.join(folder, REJECTS), "parquet")
    return literal_reader(session()).schema(rejects.schema).parquet(path).count()


def _is_reshaped(result: Result) -> bool:
    """Whether reading the table back would mean inferring its types again."""
    return isinstance(result, Converted) and (
        result.format != "parquet" or result.partition_by != () or result.file is not None
    )


def _reopened(result: Result, folder: str) -> DataFrame:
    path = storage.absolute(storage.join(folder, DATA))
    return session().read.option("__globPaths__", "false").schema(result.data.schema).parquet(path)


def _summarize(
    request: Request, inputs: Inputs, result: Result, stored: DataFrame, rows: int, title: str
) -> JobSummary:
    sources = ", ".join(
        one["source"].rstrip("/").rpartition("/")[2] for one in _masked(inputs.record)
    )
    summary: JobSummary = {
        "format_version": FORMAT_VERSION,
        "job": request.job.name,
        "title": title or f"{request.job.name}: {sources}".removesuffix(": "),
        "metrics": result.metrics or {"rows": rows},
        "findings": result.findings,
        "details": result.details,
        "inputs": _masked(inputs.record),
        "output": {"rows": rows, "columns": _fields(stored), "first_rows": _sample(stored)},
        "options": _masked(request.options | request.reader_options),
        "engine": result.engine,
        "versions": versions(),
        "seconds": 0,
    }
    return as_stored(summary)


def _fields(data: DataFrame) -> list[Field]:
    return [
        {
            "name": field.name,
            "type": field.dataType.simpleString()[:_LONGEST_TYPE],
            "numeric": isinstance(field.dataType, NumericType),
        }
        for field in data.schema
    ]


def _sample(data: DataFrame) -> list[list[str | None]]:
    names = data.columns[:_SAMPLE_COLUMNS]
    texts = [F.substring(column(name).cast("string"), 1, _SAMPLE_CELL + 1) for name in names]
    rows = data.limit(_SAMPLE_ROWS).select(texts).collect()
    return [[_cut(cell) for cell in row] for row in rows]


def _cut(cell: str | None) -> str | None:
    return cell if cell is None or len(cell) <= _SAMPLE_CELL else cell[:_SAMPLE_CELL] + "…"


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: masked_options(item) if key in _SOURCE_OPTIONS and item else _masked(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    return masked(value) if isinstance(value, str) else value

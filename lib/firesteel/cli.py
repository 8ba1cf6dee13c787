"""The `firesteel` command. Only this module prints or chooses an exit code."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from inspect import Parameter as Argument
from inspect import Signature
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter
from pydantic.fields import FieldInfo
from rich.console import Console, RenderableType
from rich.text import Text

import firesteel as fs
from firesteel import pipeline
from firesteel.errors import DataError, FiresteelError, SetupError, UsageError
from firesteel.io.addresses import masked
from firesteel.jobs.catalog import JOBS
from firesteel.jobs.definition import Job, Request
from firesteel.jobs.inputs import REPORT
from firesteel.jobs.logs import run_log
from firesteel.jobs.paths import absence, require_replaceable
from firesteel.jobs.usage import describe, placeholder, spelling, text_type
from firesteel.report import terminal
from firesteel.report.progress import StepProgress

_MOST_ROWS_PRINTED = 100
_OPTIONS = Group("Options", sort_key=1)
_READING = Group("Reading files", sort_key=2)
_OUT_HELP = "The folder for summary.json, report.html, data/ and any model/."


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 when done, 1 if the data or the run failed, 2 for a usage error."""
    try:
        app()(arguments, print_error=False, exit_on_error=False, result_action="return_value")
    except CycloptsError as error:
        return _fail(error, 2)
    except FiresteelError as error:
        return _fail(error, 2 if isinstance(error, UsageError) else 1)
    return 0


def app() -> App:
    commands = App(
        name="firesteel",
        help="From raw files to checked tables, models, graph metrics and a report, on Spark.",
        default_parameter=Parameter(negative_iterable=(), group=_OPTIONS),
    )
    for rank, job in enumerate(JOBS.values()):
        commands.command(_command(job), name=job.name, group="Jobs", sort_key=rank)
    commands.command(run)
    return commands


def run(file: str, /, *, out: Annotated[str | None, Parameter(metavar="DIR")] = None) -> None:
    """Check a pipeline file whole, then run its steps.

    Args:
        file: The pipeline, in YAML.
        out: The folder for the report and for each step's folder. Without this, `out/` and the
            file's name.
    """
    checked = pipeline.load(file)
    out = f"out/{Path(file).stem}" if out is None else out
    require_replaceable(out, checked.steps)
    with _spark() as progress:
        summary = pipeline.run(checked, out, progress.begin)
    _print(terminal.pipeline_lines(summary), _where(out))


def _run_job(job: Job, out: str | None = None, **values: Any) -> None:
    request = _checked(job, values)
    if out is not None:
        require_replaceable(out)
    with _spark() as progress:
        from firesteel.jobs.runner import first_rows, run_job

        progress.begin(job.name)
        shown: list[RenderableType]
        if out is not None:
            shown = [*terminal.job_parts(run_job(request, out).summary), _where(out)]
        else:
            columns, rows = first_rows(request, _MOST_ROWS_PRINTED + 1)
            shown = [terminal.rows_table(columns, rows[:_MOST_ROWS_PRINTED])]
            if len(rows) > _MOST_ROWS_PRINTED:
                shown += [f"These are the first {_MOST_ROWS_PRINTED} rows. --out writes them all."]
    _print(*shown)


def _checked(job: Job, values: dict[str, Any]) -> Request:
    request = job.request(values)
    if not isinstance(request, Request):
        lines = [f"{spelling(job, key)}: {problem}" for key, problem in request]
        raise UsageError("\n".join(lines))
    if problems := [problem for one in job.references(values) if (problem := absence(one.target))]:
        raise DataError("\n".join(problems))
    return request


def _command(job: Job) -> Callable[..., None]:
    """A function with the signature that cyclopts should see: the job's, --out and the reader's."""
    out_help = _OUT_HELP + " Without this, the first rows are printed." * job.prints_table
    out = Argument(
        "out",
        Argument.KEYWORD_ONLY,
        annotation=Annotated[str | None, Parameter(help=out_help, metavar="DIR")],
        default=None if job.prints_table else Argument.empty,
    )
    signature = Signature([*(_argument(job, key, field) for key, field in job.fields.items()), out])

    def command(*positional: Any, **named: Any) -> None:
        _run_job(job, **signature.bind(*positional, **named).arguments)

    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {name: one.annotation for name, one in signature.parameters.items()}
    command.__doc__ = job.docstring.description
    return command


def _argument(job: Job, key: str, field: FieldInfo) -> Argument:
    """Cyclopts only gathers text. The job checks it, just as it does a pipeline's."""
    settings = Parameter(
        help=describe(field),
        group=_OPTIONS if key in job.parameters else _READING,
        metavar=placeholder(key, field),
        show_default=False,
    )
    return Argument(
        key,
        Argument.POSITIONAL_ONLY if job.is_positional(key) else Argument.KEYWORD_ONLY,
        annotation=Annotated[text_type(field) | None, settings],
        default=Argument.empty if field.is_required() else None,
    )


@contextmanager
def _spark() -> Iterator[StepProgress]:
    """Start Spark, with its log set aside and its progress on the terminal."""
    if find_spec("pyspark") is None:
        raise SetupError("Spark is missing. Use spark-submit, or pip install 'firesteel[spark]'.")
    with StepProgress(Console(stderr=True)) as progress, run_log(logging.StreamHandler()) as log:
        context = getattr(fs.session(log=log), "_sc", None)  # Spark Connect has none
        progress.tracker = context and context.statusTracker()
        yield progress


def _where(out: str) -> Text:
    return terminal.plain(f"Report: {masked(out).rstrip('/')}/{REPORT}")


def _print(*parts: RenderableType) -> None:
    # In a pipe or a file there is no width to fit, so no cell is folded.
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 10**6)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text))


def _fail(error: Exception, code: int) -> int:
    message = masked("\n".join([str(error), *getattr(error, "__notes__", ())]))
    parts = terminal.plain("error:", "bold red"), terminal.plain(message)
    Console(stderr=True).print(*parts, soft_wrap=True)
    return code

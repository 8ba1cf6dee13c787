"""How a job's options are spelt and described, for `--help` and for the reference page."""

from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from firesteel.jobs.definition import Job, container


def spelling(job: Job, key: str) -> str:
    """An option's name on the command line."""
    return key.upper() if job.is_positional(key) else "--" + key.replace("_", "-")


def text_type(field: FieldInfo) -> Any:
    """The shape of an option on the command line: a switch, one word, a few or any number."""
    if bool in _alternatives(field):
        return bool
    if container(field) is None:
        return str
    return tuple[(str,) * _length(field)] if _length(field) else list[str]  # type: ignore[misc]


def placeholder(key: str, field: FieldInfo) -> str | None:
    if text_type(field) is bool:
        return None
    if container(field) is dict:
        return "NAME=VALUE"
    return " ".join(["N"] * _length(field)) or key.upper()


def describe(field: FieldInfo) -> str:
    """An option's help, with its choices and any default that says more than its absence does."""
    sentences = [" ".join(str(field.description).split())]
    literals = [one for one in _alternatives(field) if get_origin(one) is Literal]
    if choices := [f"`{choice}`" for literal in literals for choice in get_args(literal)]:
        sentences.append(f"Choices: {', '.join(choices)}.")
    if text_type(field) == list[str]:
        sentences.append("Repeatable.")
    elif not field.is_required() and field.default is not None and field.default is not False:
        values = field.default if isinstance(field.default, tuple) else [field.default]
        sentences.append(f"Default: `{' '.join(map(str, values))}`.")
    return " ".join(sentences)


def _length(field: FieldInfo) -> int:
    """How many values an option takes, if its default fixes that, and otherwise 0."""
    return len(field.default) if isinstance(field.default, tuple) else 0


def _alternatives(field: FieldInfo) -> tuple[Any, ...]:
    return (field.annotation, *get_args(field.annotation))

"""A job is one typed function. Its options, their checks and their help are read off it here.

Nothing that this module imports may import Spark: `--help` and the checks run without it.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from docstring_parser import Docstring, DocstringStyle, parse
from pydantic import BaseModel, Field, create_model
from pydantic.fields import FieldInfo

from firesteel.analyses.result import Result
from firesteel.errors import suggest
from firesteel.io.addresses import masked
from firesteel.io.options import ReadOptions
from firesteel.jobs.mistakes import Mistake, validated
from firesteel.jobs.options import Role

# Each reader option's key, and its name in ReadOptions. `format` belongs to etl's output.
_RENAMED = {"format": "input_format"}
READER_KEYS = {_RENAMED.get(name, name): name for name in ReadOptions.model_fields}


class Reference(NamedTuple):
    """Something that a job will read: a path, or in a pipeline the name of a step."""

    key: str
    role: Role
    target: str


@dataclass(frozen=True)
class Job:
    """`function` takes an `Inputs`, then its options, and returns a `Result`."""

    function: Callable[..., Result]
    fits_model: bool = False
    prints_table: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def docstring(self) -> Docstring:
        return parse(inspect.getdoc(self.function), DocstringStyle.GOOGLE)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @cached_property
    def schema(self) -> type[BaseModel]:
        helps = {one.arg_name: one.description for one in self.docstring.params}
        fields: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            default = ... if parameter.default is parameter.empty else parameter.default
            described: dict[str, Any] = {"description": helps[name]} if name in helps else {}
            fields[name] = (parameter.annotation, Field(default, **described))
        return create_model(self.name, **fields)

    @cached_property
    def fields(self) -> dict[str, FieldInfo]:
        """The job's own options, then the reader's."""
        reader = {key: ReadOptions.model_fields[name] for key, name in READER_KEYS.items()}
        return self.schema.model_fields | reader

    def is_positional(self, key: str) -> bool:
        return (
            key in self.parameters and self.parameters[key].kind != inspect.Parameter.KEYWORD_ONLY
        )

    def request(self, values: Mapping[str, Any]) -> "Request | list[Mistake]":
        """Check `values`, which may all be text, and return a request or all of their mistakes."""
        known, mistakes = {}, []
        for key, value in values.items():
            try:
                known[key] = _shaped(value, self._field(key))
            except ValueError as error:
                mistakes.append(Mistake(key, str(error)))
        options = validated(self.schema, {key: key for key in self.parameters}, known, mistakes)
        reading = validated(ReadOptions, READER_KEYS, known, mistakes)
        return mistakes or Request(self, dict(options), reading)

    def references(self, values: Mapping[str, Any]) -> Iterator[Reference]:
        """What `values` ask the job to read. They need not be valid."""
        for key, parameter in self.parameters.items():
            roles: list[Role] = [r for r in get_args(Role) if _mentions(parameter.annotation, r)]
            try:
                value = _shaped(values.get(key), self.fields[key])
            except ValueError:
                continue
            for target in value.values() if isinstance(value, dict) else [value]:
                if roles and target and isinstance(target, str):
                    yield Reference(key, roles[0], target)

    def _field(self, key: str) -> FieldInfo:
        if key not in self.fields:
            raise ValueError(f"{self.name} has no such option. {suggest(key, self.fields)}")
        return self.fields[key]


@dataclass(frozen=True)
class Request:
    """A job with options that have passed its checks."""

    job: Job
    options: dict[str, Any]
    reading: ReadOptions

    @property
    def reader_options(self) -> dict[str, Any]:
        """Those that were given, by key."""
        given = self.reading.given()
        options = {key: getattr(self.reading, n) for key, n in READER_KEYS.items() if n in given}
        if sources := self.reading.per_input:  # as mappings, in which a secret can be found
            options["per_input"] = {masked(one): self.reading.own_options(one) for one in sources}
        return options


def container(field: FieldInfo) -> type | None:
    """`tuple` or `dict` for an option that holds several values."""
    origins = {get_origin(one) for one in (field.annotation, *get_args(field.annotation))}
    return next((kind for kind in (tuple, dict) if kind in origins), None)


def _shaped(value: Any, field: FieldInfo) -> Any:
    """One value stands for a list of one, and a list of NAME=VALUE for a mapping."""
    kind = container(field)
    if kind and isinstance(value, str):
        value = [value]
    if kind is not dict or not isinstance(value, list):
        return value
    pairs: dict[str, str] = {}
    for item in value:
        if not isinstance(item, str):
            raise ValueError("Give a mapping, or a list of NAME=VALUE.")
        name, equals, assigned = item.partition("=")
        if name in pairs:
            raise ValueError(f"{name!r} is given twice.")
        pairs[name] = assigned if equals else name
    return pairs


def _mentions(annotation: Any, role: Role) -> bool:
    if get_origin(annotation) is Annotated and role in annotation.__metadata__:
        return True
    return any(_mentions(part, role) for part in get_args(annotation))

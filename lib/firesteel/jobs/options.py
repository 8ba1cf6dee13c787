"""The options that several jobs take, each with its help."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from firesteel.analyses import options as analysis

Role = Literal["table", "model"]

Name = Annotated[str, Field(min_length=1)]
Names = tuple[Name, ...]

# In a pipeline, an option with a role may name a step instead of a path.
Table = Annotated[Name, "table"]
Model = Annotated[Name, "model"]


def _plain_names(tables: dict[str, str]) -> dict[str, str]:
    for name in tables:
        if not (name.isascii() and name.isidentifier()):
            raise ValueError(f"write NAME=PATH, with a name of letters, digits and _, not {name!r}")
    if len({name.lower() for name in tables}) < len(tables):
        raise ValueError("SQL ignores case, so the names must differ by more than that")
    return tables


Tables = Annotated[dict[str, Table], AfterValidator(_plain_names)]
Input = Annotated[Table, Field(description="A file, folder, glob or URI.")]
Test = Annotated[
    Table | None, Field(description="Rows to evaluate on, in place of a holdout from the input.")
]
Holdout = Annotated[
    float, Field(gt=0, le=0.5, description="The share of the input that is kept for evaluation.")
]
Group = Annotated[
    Name | None, Field(description="A column whose rows stay together when rows are held out.")
]
Time = Annotated[
    Name | None, Field(description="A column of times. The latest rows are then those held out.")
]
Tune = Annotated[
    bool | None,
    Field(
        description="Compare the model's settings on validation rows. Unless you say, that is done "
        "for the models that need it."
    ),
]
Text = Annotated[Names, Field(description="A column of free text, to encode as TF-IDF.")]
Features = Annotated[
    Names | None, Field(description="A column to use. Without this, all the others are used.")
]
Exclude = Annotated[Names, Field(description="A column to leave out of the features.")]
Scale = Annotated[analysis.Scale, Field(description="How numbers are brought to one scale.")]
Seed = Annotated[int, Field(ge=0, lt=2**31, description="The seed of every random choice.")]
Engine = Annotated[
    analysis.Engine,
    Field(description="What fits the model. `auto` is native, or MLlib where native cannot run."),
]

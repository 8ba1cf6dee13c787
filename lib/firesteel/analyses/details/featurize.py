"""The details of `featurize`."""

from typing import TypedDict

from firesteel.analyses.details.features import Input, Weight


class FeaturizeDetails(TypedDict):
    inputs: list[Input]
    terms: list[Weight]  # the 30 terms of most total weight; none without text

"""What a comparison found, in sentences."""

from collections.abc import Iterator

from firesteel.analyses.details.compare import CompareDetails, Pair
from firesteel.stats import Outcome
from firesteel.stats.results import figure

# Below these, Cohen calls an effect less than small.
_SLIGHT = {
    "Cohen's d": 0.2,
    "Cohen's h": 0.2,
    "Cramér's V": 0.1,
    "epsilon squared": 0.01,
    "eta squared": 0.01,
    "rank-biserial correlation": 0.1,
}


def findings(outcome: Outcome, details: CompareDetails) -> Iterator[str]:
    yield outcome.sentence
    effect = outcome.effect_size or 0
    if outcome.significant and abs(effect) < _SLIGHT.get(outcome.effect_name, 0):
        yield f"The effect is slight, however: {outcome.effect_name} is {figure(effect, 2)}."
    if outcome.significant and (pairs := details.get("pairs")):
        yield _about_pairs(pairs, 1 - outcome.confidence)
    yield f"Test used: {outcome.method}. {details['test']['reason']}"
    if outcome.rows_left_out:
        rows = f"{outcome.rows_left_out:,} of {outcome.rows_left_out + outcome.rows_used:,}"
        yield f"Rows left out, for lacking a value or being in none of the groups: {rows}."


def _about_pairs(pairs: list[Pair], level: float) -> str:
    apart = [pair for pair in pairs if pair["p_value"] < level]
    if not apart:
        return "No one pair of groups clearly differs."
    widest = max(apart, key=lambda pair: pair["difference"])
    return (
        f"Pairs of groups that clearly differ: {len(apart)} of {len(pairs)}. Furthest apart, "
        f"{widest['first']!r} is above {widest['second']!r} by {figure(widest['difference'])}."
    )

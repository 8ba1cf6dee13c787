"""What a recommender is fitted with, on either engine."""

from typing import NamedTuple

from firesteel.kernels.als import Objective

RANK = 32
BIAS_SWEEPS = 4
PRIOR_RATINGS = 5  # a bias is shrunk as though it had this many more ratings, all average
STRONGEST = 3  # of a rating as a strength: 1 at the mean, and 1 more for each standard deviation


class Settings(NamedTuple):
    """Residuals are scaled to a spread of 1 and strengths to about 1, so these suit any units."""

    rating_penalty: float = 0.15
    interest_penalty: float = 0.08
    confidence: float = 4.0
    rating_share: float = 0.15  # of a score, with predictions in standard deviations
    popularity_pull: float = 0.0  # for data in which most people choose what most people choose

    @property
    def of_ratings(self) -> Objective:
        return Objective(self.rating_penalty, implicit=False, alpha=1.0, nonnegative=False)

    @property
    def of_interest(self) -> Objective:
        """Confidence makes every error weigh more, so the penalty keeps pace with it."""
        penalty = self.interest_penalty * self.confidence
        return Objective(penalty, implicit=True, alpha=self.confidence, nonnegative=False)

    def weight(self, deviation: float) -> float:
        """Of predictions beside interests, for ratings with this standard deviation."""
        return self.rating_share / (1 - self.rating_share) / deviation


# The values that validation chooses among. Each default is one of them.
LADDERS = {
    "rating_penalty": (0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.22, 0.33, 0.5, 1.0),
    "interest_penalty": (0.003, 0.01, 0.03, 0.08, 0.2, 0.5),
    "confidence": (1.0, 4.0, 16.0, 64.0),
    "rating_share": (0.01, 0.05, 0.15, 0.3, 0.6, 0.95),
    "popularity_pull": (0.0, 0.5, 2.0, 8.0, 32.0),
}

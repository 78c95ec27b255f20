"""Built-in naive Bayes and nearest-neighbor members, on scaled columns. They take no weights."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.linear.bayes import GaussianBayes
from tritrain.methods.core.task import Member, Sample
from tritrain.methods.propagation import NeighborVote

_N_NEIGHBORS = 3
_WIDTH = 1e6  # So wide that neighbors count alike, and nearness only breaks ties.


@dataclass(frozen=True, eq=False)
class BayesMember:
    scaler: Scaler
    bayes: GaussianBayes

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.bayes.probabilities(rows.scaled_by(self.scaler))


class BayesLearner:
    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        points = rows.take(sample.index).scaled
        return BayesMember(rows.scaler, GaussianBayes.fit(points, sample.labels, n_classes))


class NeighborsLearner:
    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        points, beliefs = rows.take(sample.index).scaled, np.eye(n_classes)[sample.labels]
        return NeighborVote(rows.scaler, points, beliefs, _N_NEIGHBORS, _WIDTH)

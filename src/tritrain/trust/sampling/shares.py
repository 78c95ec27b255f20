"""The classes' shares of the table, when the labels were picked class by class.

Such labels show what each class looks like, and nothing of how common it is. That is read from the
unlabeled rows, with the likelihood of a case-control study: a label's probability under a
calibration, divided by its class's share of the table under the same calibration. Rows that
were drawn at random also speak of the shares directly.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from tritrain.targets.calibration import Calibration, temperature_prior

_LOG_TEMPERATURES = np.linspace(-1.4, 1.6, 11)
_SHIFTS = np.linspace(-2, 9, 28)  # Of the log odds between the classes that differ most.
_USUAL_SHIFT, _SHIFT_SPREAD = 2.0, 1.5
_MOST_CELLS = 4_000
_WORTH_OF_OTHERS = 0.3  # The common classes' labels are often the hard cases.
_LABELS_WORTH = 60  # However many labels there are, the model of their scores is not exact.
_DRAWS = 200
_NOT_THINNED = 2 / 3  # A class's share of the table, over its share of the labels.
_CEILINGS = [0, 1, 5, 15], [0.5, 0.7, 0.8, 1]


@dataclass(frozen=True, eq=False)
class Shares:
    calibration: Calibration
    draws: np.ndarray  # Equally likely shares of the unlabeled rows: one row for each draw.


def fit_shares(
    held_out: np.ndarray,
    labels: np.ndarray,
    is_drawn: np.ndarray,
    unlabeled: np.ndarray,
    base: Calibration,
) -> Shares:
    """Weigh the classes, and limit how sure an answer for a thinned-out class can be."""
    n_classes = held_out.shape[1]
    unlabeled, tested = (each[: _MOST_CELLS // n_classes + 100] for each in (unlabeled, held_out))
    floor = 0.01 / n_classes
    direction = np.log((unlabeled.mean(axis=0) + floor) / (held_out.mean(axis=0) + floor))
    direction = (direction - direction.max()) / (np.ptp(direction) + 1e-9)
    given = np.bincount(labels, minlength=n_classes)
    drawn, labels = np.bincount(labels[is_drawn], minlength=n_classes), labels[: len(tested)]
    worth = np.where(direction < np.median(direction), 1, _WORTH_OF_OTHERS)[labels]
    worth *= min(1, _LABELS_WORTH / worth.sum())

    def calibrated(raw: np.ndarray) -> np.ndarray:
        """By temperature, shift, row and class."""
        scores = np.log(raw + floor) * np.exp(-_LOG_TEMPERATURES)[:, None, None, None]
        return softmax(scores + _SHIFTS[:, None, None] * direction, axis=-1)

    table = calibrated(unlabeled)
    shares = table.mean(axis=2)
    fits = np.log(calibrated(tested)[..., np.arange(len(labels)), labels] / shares[..., labels])
    prior = temperature_prior(_LOG_TEMPERATURES)[:, None]
    prior = prior - ((_SHIFTS - _USUAL_SHIFT) / _SHIFT_SPREAD) ** 2 / 2
    posterior = softmax(fits @ worth + np.log(shares) @ drawn + prior)
    # The one calibration that comes closest to the posterior's mean answer.
    closeness = np.tensordot(np.log(table + 1e-300), np.tensordot(posterior, table, 2), 2)
    temperature, shift = np.unravel_index(closeness.argmax(), closeness.shape)
    cells = posterior.ravel().cumsum().searchsorted((np.arange(_DRAWS) + 0.5) / _DRAWS)
    draws = shares.reshape(-1, n_classes)[cells]

    # Only the other classes' labels can show that few of their many rows pass for this one.
    low = np.quantile(draws, 0.25, axis=0)
    counterexamples = low * (given.sum() - given)
    ceilings = np.interp(counterexamples, *_CEILINGS)
    ceilings[low >= given / given.sum() * _NOT_THINNED] = 1
    calibration = replace(
        base,
        temperature=float(np.exp(_LOG_TEMPERATURES[temperature])),
        class_weights=tuple(np.exp(_SHIFTS[shift] * direction).tolist()),
        ceilings=tuple(ceilings.tolist()),
    )
    return Shares(calibration, draws)

"""How many rows each class has. A count of the model's answers leans to the common classes."""

import numpy as np

from tritrain.trust.estimates.accuracy import Interval, Z

_UNSEEN_ERRORS = 0.5  # A class that no tested row was mistaken for may be, one time in so many.


def as_rows(counts: np.ndarray) -> tuple[Interval, ...]:
    """Estimates and the ends of their intervals, as whole numbers."""
    return tuple(
        Interval(round(mid), min(int(low), round(mid)), max(int(np.ceil(high)), round(mid)))
        for mid, low, high in counts.T.tolist()
    )


def prediction_powered(
    tested: np.ndarray, labels: np.ndarray, others: np.ndarray, worth: float, n_unlabeled: int
) -> np.ndarray:
    """Each class's share of the unlabeled rows, with its 95% interval, from random labels.

    The model's mean probability for other rows is corrected by its mean error on the tested ones,
    each class weighing the model by how well it does (PPI++: Angelopoulos and others, 2023).
    """
    is_class, n = np.eye(tested.shape[1])[labels], worth
    spread = np.vstack([tested, others]).var(axis=0) + 1e-9
    together = np.mean((is_class - is_class.mean(axis=0)) * (tested - tested.mean(axis=0)), axis=0)
    # Few labels tell the slope poorly, and a calibrated model has the slope 1.
    slope = (together * n + 2 * spread * n**0.5) / (tested.var(axis=0) * n + 2 * spread * n**0.5)
    weight = np.clip(slope, 0, 1.3) / (1 + n / len(others))
    errors = is_class - weight * tested
    share = np.clip(weight * others.mean(axis=0) + errors.mean(axis=0), 0, None)
    share /= share.sum()
    variance = errors.var(axis=0) + _UNSEEN_ERRORS / n
    reach = Z * np.sqrt(variance * (1 / n + 1 / n_unlabeled) + weight**2 * spread / len(others))
    # As in Wilson's interval, a small share can be farther too low than too high.
    lean = Z**2 / n * (0.5 - share) * np.minimum(variance / (share * (1 - share) + 1e-9), 1) / 2
    return np.array([share, share + lean - reach, share + lean + reach]).clip(0, 1)


def model_based(
    unlabeled: np.ndarray, tested: np.ndarray, labels: np.ndarray, n_labels: float
) -> np.ndarray:
    """The same from the calibrated probabilities, for labels that were picked for being hard.

    `tested` and `labels` are the few rows that were drawn at random.
    """
    share = unlabeled.mean(axis=0)
    doubt = np.mean(unlabeled * (1 - unlabeled), axis=0)
    # The model's error on a share is taken to be that of half as many random labels.
    errors = np.eye(len(share))[labels] - tested
    share = np.clip(share + errors.sum(axis=0) / (len(labels) + n_labels / 2), 0, None)
    share /= share.sum()
    reach = Z * np.sqrt(doubt / (len(labels) + n_labels / 2) + doubt / len(unlabeled))
    return np.array([share, share - reach, share + reach]).clip(0, 1)


def from_draws(draws: np.ndarray, unlabeled: np.ndarray, n_labels: int) -> np.ndarray:
    """The same from plausible shares, with a margin for the model that those rest on."""
    low, share, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    margin = Z * np.sqrt(np.mean(unlabeled * (1 - unlabeled), axis=0) / n_labels)
    below, above = np.hypot([share - low, high - share], margin)
    return np.array([share / share.sum(), share - below, share + above]).clip(0, 1)

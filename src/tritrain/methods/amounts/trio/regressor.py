"""Trio for amounts, as a scikit-learn estimator."""

from dataclasses import dataclass

from tritrain.methods.amounts.base import SemiSupervisedRegressor
from tritrain.methods.amounts.trio.method import AmountTrio


@dataclass(eq=False, repr=False, kw_only=True)
class TrioRegressor(AmountTrio, SemiSupervisedRegressor):
    """A Gaussian process and two forests, blended. The default method for amounts.

    All rows, labeled or not, shape the scales that the process works on, and the forests learn
    from the other members' pseudo-labels. There is nothing to tune. Skewed amounts, many zeros
    and a mistyped label need no preparation, and units do not matter.

    Parameters
    ----------
    max_iter : int, default=1
        The most rounds of pseudo-labeling. With 0, no pseudo-label is taken.
    categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    Examples
    --------
    >>> X = [[size] for size in range(1, 41)]
    >>> y = [10.0 * size if size % 3 == 1 else None for size in range(1, 41)]
    >>> TrioRegressor(random_state=0).fit(X, y).predict([[12], [30]]).round(-1).tolist()
    [120.0, 300.0]
    """

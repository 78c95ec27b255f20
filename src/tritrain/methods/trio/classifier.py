"""Trio as a scikit-learn classifier."""

from dataclasses import dataclass

from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.trio.method import Trio


@dataclass(eq=False, repr=False, kw_only=True)
class TrioClassifier(Trio, SemiSupervisedClassifier):
    """A forest, a kernel machine and a linear model that label for each other. The default method.

    All rows, labeled or not, shape the spaces that the members work in. Each member is weighted
    by how well it predicts labels that it has not seen. There is nothing to tune. A column of text
    or of vectors has a member of its own.

    Parameters
    ----------
    max_iter : int, default=1
        The most rounds of pseudo-labeling. With 0, no pseudo-label is taken.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`. With a sentence encoder, the labels' own words count too.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [1.0], [1.1], [1.2], [1.3]]
    >>> y = ["low", None, None, None, "high", None, None, None]
    >>> TrioClassifier(random_state=0).fit(X, y).predict([[0.15], [1.4]]).tolist()
    ['low', 'high']
    """

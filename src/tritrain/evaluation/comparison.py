"""Methods side by side on a user's tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from tritrain.errors import InputError
from tritrain.evaluation.contenders import LINEUPS, choose_contenders
from tritrain.evaluation.experiment import Experiment, Store
from tritrain.evaluation.problems import make_problem
from tritrain.evaluation.protocol import Problem, Protocol, Size
from tritrain.evaluation.results import Comparison, conduct
from tritrain.methods.core.parameters import Allowed, optional, whole_number

_RATE = Allowed("above 0 and at most 1", lambda v: isinstance(v, Real) and 0 < float(v) <= 1)
_SHARE = Allowed("between 0 and 1", lambda v: isinstance(v, Real) and 0 < float(v) < 1)


@dataclass(frozen=True)
class Design:
    """What to compare, and how. `compare` describes each field."""

    methods: Iterable[Any] | Mapping[str, Any] | None = None
    baselines: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)
    semi_supervised: Iterable[str] = ()
    rates: Sequence[float] = ()
    counts: Sequence[int] = ()
    folds: int | None = None
    test_share: float = 0.2
    repeats: int = 10
    metric: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for rate in self.rates:
            _RATE.check("A rate", rate)
        for count in self.counts:
            whole_number(2).check("A count of labels", count)
        if self.rates and self.counts:
            raise InputError("Give rates or counts of labels, not both.")
        optional(whole_number(2)).check("folds", self.folds)
        _SHARE.check("The test share", self.test_share)
        whole_number(0).check("The seed", self.seed)

    def experiment(self, problems: Sequence[Problem]) -> Experiment:
        if not problems:
            raise InputError("There is no table to compare on. Give at least one.")
        if self.folds and any(problem.test is not None for problem in problems):
            raise InputError("A fixed test set takes the place of folds. Give one or the other.")
        tasks = {problem.contest.task: problem.name for problem in problems}
        if len(tasks) > 1:
            kinds = " and ".join(f"{name} has {task}" for task, name in tasks.items())
            raise InputError(f"{kinds}. Compare them apart, or say what all have with --task.")
        lineup = LINEUPS[task := next(iter(tasks))]
        contenders = choose_contenders(
            list(lineup.methods) if self.methods is None else self.methods,
            self.settings,
            lineup.baselines if self.baselines else (),
            self.semi_supervised,
            task,
        )
        sizes = [Size(rate=rate) for rate in sorted(set(self.rates))]
        sizes += [Size(count=count) for count in sorted(set(self.counts))]
        protocol = Protocol(tuple(sizes), self.folds, self.test_share, self.seed)
        return Experiment(problems, contenders, protocol, self.repeats)


def compare(
    X: Any,
    y: Any = None,
    methods: Any = None,
    *,
    test: tuple[Any, Any] | None = None,
    rates: Any = (),
    counts: Any = (),
    folds: int | None = None,
    test_share: float = Design.test_share,
    repeats: int = Design.repeats,
    task: str | None = None,
    metric: str | None = None,
    settings: Mapping[str, Any] | None = None,
    baselines: bool = True,
    semi_supervised: Iterable[str] = (),
    unlabeled: Any = "auto",
    categorical_features: Any = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    store: Store | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Score methods on the same splits of one table or several.

    A fully labeled table has its labels hidden, for learning curves. A partly labeled one is
    cross-validated on its labeled rows.

    Parameters
    ----------
    X, y : table and labels
        As for an estimator's `fit`. For several tables, X is a dict from each one's name to
        `(X, y)` or `(X, y, X_test, y_test)`, and y is left out.
    methods : list or dict, default=None
        Names such as `"tddc"`, or estimators. A dict names each. None is all of tritrain's.
    test : (X_test, y_test), default=None
        Score on these rows, and hold out no others.
    rates, counts : list of numbers
        The shares or the numbers of training labels to show. Without either, a fully labeled
        table is run at 5, 10, 15 and 20%.
    folds : int, default=None
        Cross-validate with this many folds. A partly labeled table gets 5 by default.
    test_share : float, default=0.2
        The share of rows held out when labels are hidden and there are no folds.
    repeats : int, default=10
        How often to split and fit afresh.
    task : {"classes", "tags", "amounts"}, default=None
        What y holds. By default classes, or amounts if it has fractions.
    metric : str, default=None
        What methods are ranked by: `"accuracy"` or `"macro_f1"`, for tags `"micro_f1"` or
        `"macro_f1"`, and for amounts `"r2"` or `"d2"`. The first is the default. Both are recorded.
    settings : dict, default=None
        Parameters, as `"max_iter"` for each of tritrain's methods or `"tddc.cap"` for one.
    baselines : bool, default=True
        Add `forest`, `logistic` and `self-training`, or for amounts `forest` and `ridge`.
    semi_supervised : list of names
        Further estimators to give the unlabeled rows to, marked -1 or NaN. Those of tritrain,
        scikit-learn and sslearn are recognized. Any other sees only labeled rows.
    unlabeled, categorical_features
        As in the estimators.
    n_jobs : int, default=None
        Processes, through joblib. The result does not depend on it.
    random_state : int, default=0
        Seeds the splits, and every `random_state` of a method that is None.
    store : dict-like, default=None
        Keeps finished runs, so that another call can resume. A `shelve` keeps them on disk.
    progress : callable, default=None
        Called with the number of runs finished, and the number in all.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> result = compare(X, y, ["tri", "logistic"], counts=[15], repeats=2, baselines=False)
    >>> result.cells[["labels", "method"]]
       labels    method
    0      15       tri
    1      15  logistic
    """
    if not isinstance(X, Mapping):
        X = {"table": (X, y, *(test or ()))}
    elif y is not None or test is not None:
        raise InputError("With a dict of tables, each one's y and test rows belong in the dict.")
    problems = [
        make_problem(str(name), parts, unlabeled, categorical_features, task=task)
        for name, parts in X.items()
    ]
    design = Design(
        [methods] if isinstance(methods, str) or hasattr(methods, "fit") else methods,
        baselines,
        settings or {},
        semi_supervised,
        np.ravel(rates).tolist(),
        np.ravel(counts).tolist(),
        folds,
        test_share,
        repeats,
        metric,
        random_state,
    )
    return conduct(
        design.experiment(problems), metric, n_jobs=n_jobs, store=store, progress=progress
    )

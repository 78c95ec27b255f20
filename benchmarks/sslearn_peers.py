"""sslearn's counterpart of each method, fitted in a worker process under a time limit.

Some of sslearn 1.1.0 needs scikit-learn 1.5.2 and pandas 2, so the worker can be another Python:

    python -m venv peers && peers/bin/pip install sslearn==1.1.0 scikit-learn==1.5.2 "pandas<3"

    with Peers("peers/bin/python") as peers:
        fit = peers.fit("rasco", X, y, X_test)

Each counterpart has the same kind and number of members as tritrain's method, and no more rounds.
"""

import math
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
import warnings
from typing import Any, NamedTuple, Self

import numpy as np


class PeerFit(NamedTuple):
    """`outcome` is "ok", "timed out" (then `seconds` is the limit) or the peer's error."""

    outcome: str
    seconds: float
    predicted: np.ndarray | None = None


class Peers:
    """One worker, started when needed and again after a fit that timed out."""

    def __init__(self, python: str | None = None) -> None:
        self._command = [python or sys.executable, __file__]
        self._worker: Any = None

    def fit(
        self,
        method: str,
        X: np.ndarray,
        y: np.ndarray,
        X_test: np.ndarray | None = None,
        seed: int = 0,
        limit: float = 120,
    ) -> PeerFit:
        """Fit on numbers and class codes (-1 if unlabeled). Seconds are one thread's CPU time."""
        if self._worker is None:
            one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            self._worker = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=one_thread
            )
        try:
            pickle.dump((method, X, y, X_test, seed, limit), self._worker.stdin)
            self._worker.stdin.flush()
            return PeerFit(*pickle.load(self._worker.stdout))
        except (EOFError, BrokenPipeError):
            status = self._stop()
            if status != -signal.SIGPROF:
                raise RuntimeError(f"The sslearn worker ended with status {status}.") from None
            return PeerFit("timed out", limit)

    def _stop(self) -> int:
        worker, self._worker = self._worker, None
        worker.communicate()
        return worker.returncode

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker is not None:
            self._worker.kill()
            self._stop()


def counterpart(method: str, n_columns: int, seed: int) -> tuple[Any, dict[str, Any]]:
    """The estimator, and the options of its `fit`. "tri-forest" has 30-tree forests as members."""
    from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.semi_supervised import LabelPropagation
    from sklearn.tree import DecisionTreeClassifier
    from sslearn import wrapper

    tree, seeded = DecisionTreeClassifier(random_state=seed), {"random_state": seed}
    random_tree = DecisionTreeClassifier(max_features=int(math.log2(n_columns + 1)) + 1)
    estimators = {
        "tri": wrapper.TriTraining(tree, **seeded),
        "tri-forest": wrapper.TriTraining(RandomForestClassifier(30, **seeded), **seeded),
        # It never stops early, and its default of 100 rounds would flatter tritrain.
        "de-tri": wrapper.DeTriTraining(tree, max_iterations=10, **seeded),
        "co-training": wrapper.CoTraining(tree, **seeded),
        "co-forest": wrapper.CoForest(random_tree, n_estimators=6, **seeded),
        "co-bagging": wrapper.CoTrainingByCommittee(
            BaggingClassifier(tree, n_estimators=3, **seeded), max_iterations=40, **seeded
        ),
        "democratic": wrapper.DemocraticCoLearning([tree, GaussianNB(), KNeighborsClassifier(3)]),
        "rasco": wrapper.Rasco(tree, **seeded),
        "rel-rasco": wrapper.RelRasco(tree, **seeded),
        "setred": wrapper.Setred(tree, **seeded),
        "tri regressor": wrapper.TriTrainingRegressor(**seeded),
        "coreg regressor": wrapper.CoReg(**seeded),
        # sslearn has neither of these two, so scikit-learn stands in.
        "decorate": BaggingClassifier(tree, n_estimators=15, **seeded),
        "propagation": LabelPropagation(kernel="knn"),
    }
    halves = np.array_split(np.random.default_rng(seed).permutation(n_columns), 2)
    return estimators[method], {"features": halves} if method == "co-training" else {}


def _fit(method: str, X: Any, y: Any, X_test: Any, seed: int, limit: float) -> tuple[Any, ...]:
    estimator, options = counterpart(method, X.shape[1], seed)
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, limit)  # Ends the process, even inside compiled code.
        if method == "decorate":  # Bagging labels the other rows too, as our fit does.
            estimator.fit(X[y >= 0], y[y >= 0]).predict(X[y < 0])
        else:
            estimator.fit(X, y, **options)
        seconds = time.process_time() - start
        signal.setitimer(signal.ITIMER_PROF, 0)
        return "ok", seconds, None if X_test is None else estimator.predict(X_test)
    except Exception as error:
        signal.setitimer(signal.ITIMER_PROF, 0)
        return f"{type(error).__name__}: {error}", time.process_time() - start, None


def _serve() -> None:
    # Some peers build square matrices: let them fail before the machine does.
    half_of_memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
    resource.setrlimit(resource.RLIMIT_DATA, (half_of_memory, half_of_memory))
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):
        with warnings.catch_warnings(action="ignore"):
            pickle.dump(_fit(*pickle.load(sys.stdin.buffer)), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()

"""The one runner: every method on the same splits of every table, in parallel and resumable."""

import typing
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.evaluation.contenders import Contender
from tritrain.evaluation.contests import Fold
from tritrain.evaluation.protocol import Problem, Protocol, Size
from tritrain.features.encoders import align, take_rows
from tritrain.features.rows import Rows
from tritrain.learners.blas import thread_pools
from tritrain.learners.threads import fit_threads
from tritrain.methods.core.parameters import JOBS, whole_number
from tritrain.targets import UNLABELED
from tritrain.workflow.workers import Workers

_LIBRARIES = ("tritrain", "scikit-learn", "numpy", "scipy", "pandas", "numba")
_LARGE_TABLE_CELLS = 200_000


class Store(typing.Protocol):
    """Scores of finished runs, under keys that change with the data, settings and versions."""

    def get(self, key: str, /) -> list[float] | None: ...

    def update(self, runs: dict[str, list[float]], /) -> None: ...


class Run(NamedTuple):
    """One method, with one number of labels, in one repeat: all folds, if there are several."""

    table: str
    size: Size
    repeat: int
    method: str


Outcome = list[float] | str  # The contest's metrics, or what went wrong.
Batch = tuple[Problem, Protocol, int, dict[Run, Contender]]  # With its repeat.


@dataclass(frozen=True)
class Experiment:
    problems: Sequence[Problem]
    contenders: Sequence[Contender]
    protocol: Protocol
    repeats: int

    def __post_init__(self) -> None:
        whole_number(1).check("repeats", self.repeats)

    @property
    def metrics(self) -> tuple[str, str]:
        return self.problems[0].contest.metrics

    def run(
        self,
        n_jobs: int | None = None,
        store: Store | None = None,
        progress: Callable[[int, int], None] | None = None,
        workers: Workers | None = None,
    ) -> tuple[pd.DataFrame, list[str]]:
        """A row for each run, and notes on what was left out or taken from the store.

        The `workers` of a cluster take the place of joblib's processes.
        """
        JOBS.check("The number of jobs", n_jobs)
        n_labels, notes = self._plan()
        runs = [
            Run(table, size, repeat, contender.name)
            for (table, size), contender, repeat in product(
                n_labels, self.contenders, range(self.repeats)
            )
        ]
        outcomes: dict[Run, Outcome] = {}
        if store is not None:
            keys = self._keys(runs)
            outcomes = {run: scores for run, key in keys.items() if (scores := store.get(key))}
        if outcomes:
            notes.append(f"{len(outcomes):,} of {len(runs):,} runs were finished earlier.")

        report = progress or (lambda done, total: None)
        report(len(outcomes), len(runs))
        batches = list(self._batches(run for run in runs if run not in outcomes))
        n_threads = 1
        if len(batches) == 1 and n_jobs is not None:  # Another process would only start slowly.
            n_threads, n_jobs = joblib.effective_n_jobs(n_jobs), 1
        jobs = (joblib.delayed(_run_batch)(*batch, n_threads=n_threads) for batch in batches)
        for finished in (
            workers.map(partial(_call, batches), range(len(batches)), are_small=True)
            if workers
            else joblib.Parallel(n_jobs, return_as="generator_unordered")(jobs)
        ):
            outcomes |= finished
            if store is not None:  # A failure is not kept, so that it is tried again.
                store.update({keys[r]: o for r, o in finished.items() if not isinstance(o, str)})
            report(len(outcomes), len(runs))
        rows = [
            _row(run, n_labels[run.table, run.size], outcomes[run], self.metrics) for run in runs
        ]
        return pd.DataFrame(rows), notes

    def _plan(self) -> tuple[dict[tuple[str, Size], int], list[str]]:
        """The number of labels at each size that a table has room for, and notes on the others."""
        n_labels: dict[tuple[str, Size], int] = {}
        notes = []
        for problem in self.problems:
            splits = self.protocol.splits(problem, 0)
            available = min(int(np.sum(problem.codes[train] != UNLABELED)) for train, _ in splits)
            sizes = self.protocol.sizes_for(problem)
            fewest = max(problem.n_classes, 2)
            fit = [s for s in sizes if s == Size() or fewest <= s.of(available) <= available]
            n_labels |= {(problem.name, size): size.of(available) for size in fit}
            unfit = ", ".join(str(size) for size in sizes if size not in fit)
            if unfit:
                reason = (
                    f"{problem.name} cannot be run with {unfit} labels. It takes from "
                    f"{fewest}{', one for each class,' * (problem.n_classes > 1)} "
                    f"to the {available:,} it trains on."
                )
                if not fit:
                    raise InputError(f"{reason} Choose other rates or counts.")
                notes.append(reason)
        return n_labels, notes

    def _keys(self, runs: list[Run]) -> dict[Run, str]:
        versions = [version(library) for library in _LIBRARIES]
        tables = {
            problem.name: joblib.hash(
                (replace(problem), self.protocol.kind(problem), replace(self.protocol, sizes=()))
            )
            for problem in self.problems
        }
        methods = {each.name: joblib.hash((each, versions)) for each in self.contenders}
        return {r: f"{tables[r.table]} {methods[r.method]} {r.size} {r.repeat}" for r in runs}

    def _batches(self, runs: Iterable[Run]) -> Iterator[Batch]:
        """A repeat's runs share their encoded rows. On a large table each method goes alone."""
        problems = {problem.name: problem for problem in self.problems}
        contenders = {contender.name: contender for contender in self.contenders}
        is_large = {n: np.prod(p.table.shape) > _LARGE_TABLE_CELLS for n, p in problems.items()}
        batches = defaultdict(list)
        for run in runs:
            batches[run.table, run.repeat, is_large[run.table] and run.method].append(run)
        for (table, repeat, _), batch in batches.items():
            work = {run: contenders[run.method] for run in batch}
            yield problems[table], self.protocol, repeat, work


def _call(batches: list[Batch], number: int) -> dict[Run, Outcome]:
    """By number, so that the tables travel once and not with each batch."""
    return _run_batch(*batches[number])


def _row(run: Run, n_labels: int, outcome: Outcome, metrics: Sequence[str]) -> dict[str, Any]:
    error, scores = (outcome, [np.nan] * 2) if isinstance(outcome, str) else (None, outcome)
    place = {"table": run.table, "size": str(run.size), "labels": n_labels, "method": run.method}
    return {
        **place,
        "repeat": run.repeat,
        **dict(zip(metrics, scores, strict=True)),
        "error": error,
    }


def _run_batch(
    problem: Problem,
    protocol: Protocol,
    repeat: int,
    work: dict[Run, Contender],
    n_threads: int = 1,
) -> dict[Run, Outcome]:
    splits, seed = protocol.splits(problem, repeat), protocol.method_seed(repeat)
    predicted = {run: np.zeros_like(problem.truth) for run in work}
    work = {run: contender.seeded(seed) for run, contender in work.items()}
    failures: dict[Run, Outcome] = {}

    def test_fold(split: tuple[np.ndarray, np.ndarray]) -> dict[Run, Outcome]:
        (train, test), fold = split, _Split(problem, *split)
        failed: dict[Run, Outcome] = {}
        sizes = {run.size for run in work}
        shown = {size: protocol.show(problem.codes[train], size, repeat) for size in sizes}
        for run in [run for run in work if run not in failures]:
            try:
                predicted[run][test] = fold.answer(work[run], shown[run.size] != UNLABELED)
            except Exception as error:  # Whatever one method does, the others go on.
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                failed[run] = f"{kind}{error}"
        return failed

    in_threads = n_threads > 1 and all(each.is_thread_safe for each in work.values())
    # One thread for a fit, since sums come out differently when threads share them.
    with (
        thread_pools().limit(limits=1),
        warnings.catch_warnings(action="ignore"),
        fit_threads(n_threads) as threads,
    ):
        for failed in threads.map(test_fold, splits) if in_threads else map(test_fold, splits):
            failures = failed | failures
    tested = np.concatenate([test for _, test in splits])
    score, truth = problem.contest.score, problem.truth[tested]
    return {run: score(truth, predicted[run][tested]) for run in work} | failures


class _Split:
    """Training and test rows, encoded from the training rows alone."""

    def __init__(self, problem: Problem, train: np.ndarray, test: np.ndarray) -> None:
        self._problem, self._truth = problem, problem.truth[train]
        self._train = take_rows(problem.table, train)
        self._test = take_rows(problem.table, test) if problem.test is None else problem.test
        if problem.fill_with_medians and np.isnan(problem.table).any():
            medians = np.nanmedian(self._train, axis=0)
            self._train = np.where(np.isnan(self._train), medians, self._train)
            self._test = np.where(np.isnan(self._test), medians, self._test)
        self._encoded: dict[str, tuple[Rows, Rows]] = {}

    def answer(self, contender: Contender, is_shown: np.ndarray) -> np.ndarray:
        train, test = self._rows(contender.categorical_features)
        return self._problem.contest.answer(contender, Fold(train, self._truth, is_shown, test))

    def _rows(self, categorical: Any) -> tuple[Rows, Rows]:
        categorical = self._problem.categorical_features if categorical is None else categorical
        key = str(np.ravel(categorical).tolist())
        if key not in self._encoded:
            train = Rows.fit(self._train, categorical, self._problem.schema)
            test = align(self._test, train.encoder, self._test.shape[1], "the comparison")
            self._encoded[key] = train, Rows.encode(test, train.encoder)
        return self._encoded[key]

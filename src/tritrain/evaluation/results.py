"""What an experiment's runs add up to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from tritrain.errors import InputError
from tritrain.evaluation.experiment import Experiment
from tritrain.evaluation.friedman import rank_methods
from tritrain.evaluation.protocol import Problem
from tritrain.methods.core.parameters import one_of

_CELL = ["table", "size", "labels", "method"]


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows as JSON takes them, with None for NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def conduct(experiment: Experiment, metric: str | None = None, **how: Any) -> "Comparison":
    """Run an experiment, with the options of `Experiment.run`. Something has to succeed."""
    metric = metric or experiment.metrics[0]
    one_of(*experiment.metrics).check("metric", metric)
    comparison = Comparison(experiment, *experiment.run(**how), metric)
    errors = comparison.runs["error"]
    if errors.notna().all():
        raise InputError(f"Every method failed. {experiment.contenders[0].name}: {errors[0]}")
    return comparison


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. Scores are fractions.

    Attributes
    ----------
    runs : DataFrame
        A row for each table, size, method and repeat: `accuracy`, `macro_f1`, and any `error`.
        Tags have `micro_f1` and `macro_f1`, and amounts `r2` and `d2`.
    cells : DataFrame
        Their means over the repeats, with standard errors. A cell in which any run failed has
        NaN, since the rest would not be the splits that the other methods had.
    summary : dict
        What `tritrain compare --json` prints: `tables`, `cells`, `ranks`, `failures` and `notes`.
    """

    experiment: Experiment
    runs: pd.DataFrame
    notes: list[str]
    metric: str

    def __repr__(self) -> str:
        means = self.cells.pivot(index=["table", "size"], columns="method", values=self.metric)
        order = self.cells[["table", "size"]].drop_duplicates()
        means = means.loc[pd.MultiIndex.from_frame(order), self.cells["method"].unique()]
        failures = [describe_failure(failure) for failure in self._failures()]
        table = means.T.round(3).to_string()
        return "\n".join([f"Mean {self.metric}", table, *failures, *self.notes])

    @cached_property
    def cells(self) -> pd.DataFrame:
        by_cell = self.runs.groupby(_CELL, sort=False)
        columns = {}
        for metric in self.experiment.metrics:
            columns[metric] = by_cell[metric].mean(skipna=False)
            columns[f"{metric}_se"] = by_cell[metric].sem(skipna=False)
        return pd.DataFrame(columns).reset_index()

    @cached_property
    def summary(self) -> dict[str, Any]:
        return {
            "task": self.experiment.problems[0].contest.task,
            "metric": self.metric,
            "metrics": list(self.experiment.metrics),
            "repeats": self.experiment.repeats,
            "seed": self.experiment.protocol.seed,
            "methods": [contender.name for contender in self.experiment.contenders],
            "tables": [self._describe(problem) for problem in self.experiment.problems],
            "cells": records(self.cells),
            "ranks": self._ranks(),
            "failures": self._failures(),
            "notes": self.notes,
        }

    def _describe(self, problem: Problem) -> dict[str, Any]:
        splits = self.experiment.protocol.splits(problem, 0)
        return {
            "name": problem.name,
            "rows": problem.n_rows,
            "labeled": len(problem.labeled),
            "classes": problem.n_classes if problem.answers is None else None,
            "protocol": self.experiment.protocol.kind(problem),
            "folds": len(splits),
            "tested": sum(len(test) for _, test in splits),
        }

    def _ranks(self) -> list[dict[str, Any]]:
        """For each size that several tables share, among the methods that finished on them all."""
        rankings = []
        for size, cells in self.cells.groupby("size", sort=False):
            scores = cells.pivot(index="table", columns="method", values=self.metric)
            scores = scores[cells["method"].unique()].dropna(how="all").dropna(axis=1)
            if min(scores.shape) > 1:
                rankings.append({"size": size, **rank_methods(scores)})
        return rankings

    def _failures(self) -> list[dict[str, Any]]:
        failed = self.runs.dropna(subset="error").groupby(["method", "error"], sort=False)
        return [
            {
                "method": method,
                "error": error,
                "runs": len(runs),
                "tables": list(runs["table"].unique()),
            }
            for (method, error), runs in failed
        ]


def describe_failure(failure: dict[str, Any]) -> str:
    runs = "1 run" if failure["runs"] == 1 else f"{failure['runs']:,} runs"
    tables = ", ".join(failure["tables"])
    return f"{failure['method']} failed in {runs} on {tables}: {failure['error']}"

"""The experiment of the TDDC paper, and its results to set ours beside.

Wang and Chen, "Tri-training algorithm based on DECORATE ensemble learning and credibility
assessment", Computer Science 49(6), 2022, section 4.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tritrain.evaluation.contenders import Contender, choose_contenders
from tritrain.evaluation.contests import ClassContest
from tritrain.evaluation.experiment import Experiment
from tritrain.evaluation.protocol import Problem, Protocol, Size
from tritrain.evaluation.results import Comparison, records


@dataclass(frozen=True)
class PaperSet:
    uci_id: int
    n_columns: int
    class_counts: tuple[int, ...]
    categories: tuple[int, ...] = ()  # Places of the columns that hold category codes.


DATA_SETS = {
    "wine": PaperSet(109, 13, (59, 71, 48)),
    "australian": PaperSet(143, 14, (383, 307), (0, 3, 4, 5, 7, 8, 10, 11)),
    "ionosphere": PaperSet(52, 34, (126, 225)),
    "dermatology": PaperSet(33, 34, (112, 61, 72, 49, 52, 20), (10,)),
    "heart": PaperSet(45, 13, (164, 139), (1, 2, 5, 6, 8, 10, 12)),
}

_PAPER_METHODS = ("single", "tri", "tri-d", "tce", "tddc")

# The paper's tables 2 to 5: accuracy in percent, a row a data set and a column a method.
_PUBLISHED = {
    Size(0.05): [
        (70.42, 70.83, 70.69, 74.44, 78.61),
        (76.16, 75.14, 75.72, 74.93, 79.38),
        (70.85, 74.51, 75.92, 73.66, 76.20),
        (70.58, 71.22, 71.08, 72.70, 79.19),
        (67.95, 68.36, 69.51, 68.03, 70.74),
    ],
    Size(0.1): [
        (77.50, 79.31, 80.56, 80.41, 83.19),
        (77.93, 79.64, 77.39, 80.00, 80.62),
        (78.10, 79.23, 79.44, 77.25, 82.46),
        (83.18, 81.55, 82.23, 83.38, 86.69),
        (68.61, 69.34, 68.93, 72.05, 71.39),
    ],
    Size(0.15): [
        (82.50, 84.72, 83.19, 85.28, 86.53),
        (80.43, 81.05, 81.34, 81.67, 83.15),
        (83.73, 84.51, 85.00, 82.75, 86.76),
        (87.30, 87.57, 89.05, 87.36, 89.66),
        (69.59, 70.74, 69.67, 70.41, 73.44),
    ],
    Size(0.2): [
        (84.58, 85.83, 87.64, 85.69, 89.72),
        (81.12, 82.03, 82.32, 82.03, 83.30),
        (85.14, 86.76, 85.77, 87.25, 88.38),
        (90.54, 91.01, 91.35, 89.12, 92.57),
        (71.80, 71.97, 72.96, 72.13, 74.26),
    ],
}

# What each variant changes in TDDC.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no diversity test": {"diversity": False},
    "no cap": {"cap": False},
    "no credibility check": {"credibility": False},
    "no rebuild": {"rebuild": False},
    "divergence between classes": {"divergence": "classes"},
    "DECORATE start alone": {"max_iter": 0, "rebuild": False},
}


def paper_problem(
    name: str, X: np.ndarray, codes: np.ndarray, categories: bool, medians: bool
) -> Problem:
    categorical = list(DATA_SETS[name].categories) if categories else None
    return Problem(name, X, codes, categorical_features=categorical, fill_with_medians=medians)


def paper_experiment(
    problems: Sequence[Problem],
    methods: Sequence[str] | None,
    settings: Mapping[str, Any],
    ablation: bool,
    repeats: int,
    seed: int,
) -> Experiment:
    contenders = choose_contenders(methods or [*_PAPER_METHODS, "trio", "forest"], settings)
    variants: list[Contender] = [
        replace(full, name=name, estimator=clone(full.estimator).set_params(**change))
        for full in contenders
        if ablation and full.name == "tddc"
        for name, change in ABLATIONS.items()
    ]
    protocol = Protocol(tuple(_PUBLISHED), test_share=0.2, seed=seed)
    return Experiment(problems, contenders + variants, protocol, repeats)


def paper_summary(comparison: Comparison) -> dict[str, Any]:
    """Our figures beside the paper's, all in percent. A method that failed has None."""
    published = pd.DataFrame(
        {"table": table, "size": str(size), "method": method, "paper": accuracy}
        for size, rows in _PUBLISHED.items()
        for table, row in zip(DATA_SETS, rows, strict=True)
        for method, accuracy in zip(_PAPER_METHODS, row, strict=True)
    )
    cells = comparison.cells.merge(published, how="left")
    cells[[*ClassContest.metrics, *(f"{metric}_se" for metric in ClassContest.metrics)]] *= 100
    cells = cells[~cells["method"].isin(list(ABLATIONS))]
    methods = list(cells["method"].unique())

    # A repeat's cells share test rows, so the independent observations are the repeats' means.
    means = 100 * comparison.runs.groupby(["repeat", "method"])[list(ClassContest.metrics)].mean(
        skipna=False
    )
    accuracy, macro_f1 = (means[metric].unstack() for metric in ClassContest.metrics)
    overall = {
        "accuracy": accuracy[methods].mean(skipna=False),
        "accuracy_se": accuracy[methods].sem(skipna=False),
        "macro_f1": macro_f1[methods].mean(skipna=False),
        "paper": cells.groupby("method")["paper"].mean().round(2)[methods],
    }
    return {
        **dict(zip(overall, records(pd.DataFrame(overall).T), strict=True)),
        "cells": records(cells),
        "ablation": _ablation(accuracy),
        **{key: comparison.summary[key] for key in ("repeats", "seed", "failures", "notes")},
    }


def _ablation(accuracy: pd.DataFrame) -> list[dict[str, Any]]:
    """Each variant against the whole of TDDC, paired by repeat."""
    rows = []
    for name in filter(accuracy.columns.__contains__, ABLATIONS):
        change = accuracy[name] - accuracy["tddc"]
        rows.append(
            {
                "variant": name,
                "accuracy": accuracy[name].mean(skipna=False),
                "change": change.mean(skipna=False),
                "change_se": change.sem(skipna=False),
            }
        )
    return records(pd.DataFrame(rows))

"""Check what `label` claims against the truth, under each way of gathering labels.

    python benchmarks/trust.py DATA [--seeds 5] [--first-seed 0] [--only random sorted ...]

DATA holds the folders `suite` and `text`, of fully labeled CSV files with a column `class`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from schemes import SCHEMES, Case, parse_arguments, random, tables
from sklearn.metrics import f1_score

import tritrain

Figures = dict[str, float]

_FEW_TABLES = {"keyword": 3, "class left out": 2}  # These get so many times the seeds.


def claims(case: Case, seed: int) -> Figures:
    found = tritrain.label(case.table, "label")
    summary, answers, truth = (
        found.summary,
        found.table[~case.is_labeled],
        case.truth[~case.is_labeled],
    )
    right, confidence = (
        answers.label_predicted.to_numpy() == truth,
        answers.label_confidence.to_numpy(),
    )
    is_sure, accuracy = confidence >= 0.9, summary["accuracy"]
    figures = {
        "true accuracy": right.mean(),
        "macro-F1": f1_score(truth, answers.label_predicted, average="macro"),
        "mean confidence - truth": confidence.mean() - right.mean(),
        "rows at 0.9": is_sure.mean(),
        "right and at 0.9": np.mean(right & is_sure),
        "estimate given": accuracy is not None,
        "holds or is withheld": accuracy is None
        or accuracy["low"] <= right.mean() <= accuracy["high"],
        "says a part has no label": any("has no label" in note for note in summary["notes"]),
        "labels listed as wrong": len(summary["suspects"]) / summary["labeled"],
    }
    if accuracy:
        sizes = pd.Series(case.truth).value_counts()
        figures |= {
            "estimate - truth": accuracy["estimate"] - right.mean(),
            "interval width": accuracy["high"] - accuracy["low"],
            "counts hold": np.mean(
                [c["low"] <= sizes[n] <= c["high"] for n, c in summary["counts"].items()]
            ),
        }
    if "rare" in summary["classes"]:
        is_named = is_sure & (answers.label_predicted == "rare").to_numpy()
        figures |= {
            "rare rows at 0.9": is_named.mean(),
            "rare and right": np.mean(is_named & right),
        }
    return figures


def flipped(case: Case, seed: int) -> Figures:
    """A tenth of the labels are changed to another class."""
    rng, given, classes = np.random.default_rng(seed), case.truth.copy(), np.unique(case.truth)
    wrong = case.labeled[: len(case.labeled) // 10]
    given[wrong] = [rng.choice(classes[classes != label]) for label in given[wrong]]
    summary = tritrain.label(Case(case.X, given, case.labeled).table, "label").summary
    listed = [suspect["row"] for suspect in summary["suspects"]]
    figures = {"flipped labels listed": np.isin(wrong, listed).mean()}
    return figures | ({"listed labels flipped": np.isin(listed, wrong).mean()} if listed else {})


EXPERIMENTS: dict[str, tuple[Callable[..., Case | None], Callable[[Case, int], Figures]]] = {
    **{name: (scheme, claims) for name, scheme in SCHEMES.items()},
    "flipped": (partial(random, n=200), flipped),
}


def averages(runs: pd.DataFrame) -> pd.Series:
    means = runs.mean()
    for part, whole, name in [
        ("right and at 0.9", "rows at 0.9", "right among those"),
        ("rare and right", "rare rows at 0.9", "right among the rare"),
    ]:
        if part in means:
            means[name] = means.pop(part) / (means[whole] or np.nan)
    return 100 * means


def main() -> None:
    arguments = parse_arguments(__doc__, EXPERIMENTS)
    for title in arguments.only:
        (scheme, experiment), first = EXPERIMENTS[title], arguments.first_seed
        seeds, found = range(first, first + arguments.seeds * _FEW_TABLES.get(title, 1)), {}
        for name, seed, table in tables(arguments.data, seeds):
            case = scheme(table, np.random.default_rng(seed))
            if case and len(set(case.truth[case.labeled])) > 1:
                found["text" if case.is_text else "suite", name, seed] = experiment(case, seed)
        runs = pd.DataFrame.from_dict(found, orient="index").astype(float)
        by_table = pd.DataFrame({name: averages(each) for name, each in runs.groupby(level=1)}).T
        columns = {"all": averages(runs)} | {
            kind: averages(each) for kind, each in runs.groupby(level=0)
        }
        columns |= {"lowest table": by_table.min(), "highest table": by_table.max()}
        print(f"\n{title}: {len(runs)} runs, in percent")
        print(pd.DataFrame(columns).reindex(columns["all"].index).round(1).to_string(), flush=True)


if __name__ == "__main__":
    main()

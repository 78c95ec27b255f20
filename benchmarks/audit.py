"""Check the counts, the audit's promise, `--find` and `predict`'s notes against the truth.

    python benchmarks/audit.py DATA [--seeds 5] [--first-seed 0] [--only counts promise find shift]

DATA is as for `trust.py`, with `large` too. The counts need ppi-python beside them.
"""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from schemes import Case, large_class, parse_arguments, random, tables, thinned
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold

import tritrain

Figures = dict[str, float]


def peer_matrix(case: Case) -> np.ndarray:
    if case.is_text:
        words = TfidfVectorizer(
            max_features=2000, analyzer="char_wb" if _is_chinese(case) else "word"
        )
        return words.fit_transform(case.X.iloc[:, 0]).toarray()
    columns = pd.get_dummies(case.X).astype(float)
    return columns.fillna(columns.median()).fillna(0).to_numpy()


def _is_chinese(case: Case) -> bool:
    return case.X.iloc[:, 0].str.contains("[\u4e00-\u9fff]").mean() > 0.5


def counts(case: Case, rng: np.random.Generator) -> Figures | None:
    """100 random labels. ppi-python gets a forest's cross-validated probabilities."""
    from ppi_py import ppi_mean_ci

    case = random(case, rng, 100)
    found, n_rows = tritrain.label(case.table, "label").summary["counts"], len(case.truth)
    if not found:
        return {"given": 0}
    X, y, names = peer_matrix(case), case.truth[case.labeled], list(found)
    held_out, others = np.zeros((100, len(names))), np.zeros((n_rows, len(names)))
    for train, test in KFold(5).split(y):
        forest = RandomForestClassifier(50, random_state=0).fit(X[case.labeled[train]], y[train])
        answers = pd.DataFrame(forest.predict_proba(X), columns=forest.classes_)
        answers = answers.reindex(columns=names, fill_value=0).to_numpy()
        held_out[test], others = answers[case.labeled[test]], others + answers / 5
    rows = []
    for code, (name, ours) in enumerate(found.items()):
        true, is_class = np.sum(case.truth == name), (y == name) * 1.0
        wilson = np.multiply(
            stats.binomtest(int(is_class.sum()), 100).proportion_ci(method="wilson"), n_rows
        )
        peer = n_rows * np.ravel(
            ppi_mean_ci(is_class, held_out[:, code], others[~case.is_labeled, code], alpha=0.05)
        )
        rows.append(
            {
                "ours hold": ours["low"] <= true <= ours["high"],
                "our width / Wilson's": (ours["high"] - ours["low"]) / np.ptp(wilson),
                "Wilson's hold": wilson[0] <= true <= wilson[1],
                "ppi-python's hold": peer[0] <= true <= peer[1],
                "its width / Wilson's": np.ptp(peer) / np.ptp(wilson),
            }
        )
    return {"given": 1, **pd.DataFrame(rows).astype(float).mean()}


def promise(case: Case, rng: np.random.Generator) -> Figures | None:
    """100 random labels, an audit of 200, and at most 5% wrong."""
    labeler = tritrain.Labeler(random(case, rng, 100).table, "label")
    audit = labeler.suggest(200, audit=True).index
    labeler.set_labels(dict(zip(audit, case.truth[audit], strict=True)))
    found = labeler.result(max_error=0.05)
    answers = found.table[found.table.label.isna()]
    truth, is_filled = case.truth[answers.index], answers.label_predicted.notna().to_numpy()
    wrong = found.model.predict(answers) != truth
    ranked = wrong[np.argsort(-answers.label_confidence.to_numpy())]
    allowed = np.flatnonzero(ranked.cumsum() <= 0.05 * np.arange(1, len(ranked) + 1))
    return {
        "accepted": is_filled.mean(),
        "the truth allows": (allowed.max(initial=-1) + 1) / len(ranked),
        "broken": is_filled.any()
        and np.mean(answers.label_predicted[is_filled] != truth[is_filled]) > 0.05,
    }


def find(case: Case, rng: np.random.Generator) -> Figures | None:
    """4% positives. Both start from two of them and eight other rows, and stop at 100 labels."""
    if not (thin := thinned(case, rng)):
        return None
    is_rare = thin.truth == "rare"
    start = [*np.flatnonzero(is_rare)[:2], *np.flatnonzero(~is_rare)[:8]]
    labeler, ours, theirs = (
        tritrain.Labeler(thin.labeling(start).table, "label"),
        [*start],
        [*start],
    )
    X, holds = peer_matrix(thin), []
    for _ in range(9):
        rows = labeler.suggest(10, find="rare")
        left, remaining = is_rare.sum() - is_rare[ours].sum(), rows.attrs["remaining"]
        holds.append(remaining["low"] <= left <= remaining["high"])
        labeler.set_labels(dict(zip(rows.index, thin.truth[rows.index], strict=True)))
        ours += list(rows.index)
        forest = RandomForestClassifier(random_state=0).fit(X[theirs], is_rare[theirs])
        scores = forest.predict_proba(X)[:, 1]
        scores[theirs] = -1
        theirs += list(np.argsort(-scores, kind="stable")[:10])
    found = [is_rare[rows].sum() / is_rare.sum() for rows in (ours, theirs)]
    return {
        "found": found[0],
        "a forest finds": found[1],
        "gain": found[0] - found[1],
        "the range holds": np.mean(holds),
    }


def expectation(model: tritrain.TableModel, X: pd.DataFrame, truth: np.ndarray) -> Figures:
    found = tritrain.predict(model, X)
    accuracy, expected = (
        np.mean(found.table.label_predicted == truth),
        found.summary["expected_accuracy"],
    )
    return {
        "note": any("unlike" in note for note in found.summary["notes"]),
        "true accuracy": accuracy,
        "mean confidence": found.table.label_confidence.mean(),
        "expected": expected["estimate"] if expected else np.nan,
        "holds or is withheld": not expected or expected["low"] <= accuracy <= expected["high"],
        "unlike": found.summary["unlike"] / len(X),
    }


def shift(case: Case, rng: np.random.Generator) -> Figures | None:
    """100 random labels. A quarter of the rows are predicted, with and without a new class."""
    is_new, name, figures = np.arange(len(case.truth)) % 4 == 0, large_class(case, rng), {}
    new = case.take(np.flatnonzero(is_new))
    for title, unseen in {"same": None, **({"new class": name} if name else {})}.items():
        old = random(case.take(np.flatnonzero(~is_new & (case.truth != unseen))), rng, 100)
        if len(set(old.truth[old.labeled])) > 1:
            found = expectation(tritrain.label(old.table, "label").model, new.X, new.truth)
            figures |= {f"{title}: {key}": value for key, value in found.items()}
    return figures


def nsl_kdd(data: Path, seeds: range) -> None:
    train, test = (pd.read_csv(data / f"large/nsl-kdd-{part}.csv.gz") for part in ("train", "test"))
    truth, runs = test.pop("class").to_numpy(), []
    for seed in seeds:
        case = Case(train.drop(columns="class"), train["class"].to_numpy(), np.zeros(0, int))
        model = tritrain.label(random(case, np.random.default_rng(seed), 200).table, "label").model
        runs.append(expectation(model, test, truth))
    print("\nNSL-KDD's test file, 200 labels, in percent")
    print(
        (100 * pd.DataFrame(runs).astype(float).agg(["mean", "min", "max"]).T).round(1).to_string()
    )


EXPERIMENTS: dict[str, Callable[[Case, np.random.Generator], Figures | None]] = {
    each.__name__: each for each in (counts, promise, find, shift)
}


def main() -> None:
    arguments = parse_arguments(__doc__, EXPERIMENTS)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    for title in arguments.only:
        found = {
            ("text" if case.is_text else "suite", name, seed): figures
            for name, seed, case in tables(arguments.data, seeds)
            if (figures := EXPERIMENTS[title](case, np.random.default_rng(seed)))
        }
        runs = pd.DataFrame.from_dict(found, orient="index").astype(float)
        by_table = runs.groupby(level=1).mean()
        table = (
            runs.groupby(level=0)
            .mean()
            .T.assign(all=runs.mean(), lowest=by_table.min(), highest=by_table.max())
        )
        print(f"\n{title}: {len(runs)} runs, in percent, with the lowest and highest table")
        print((100 * table).round(1).to_string(), flush=True)
    if "shift" in arguments.only:
        nsl_kdd(arguments.data, seeds)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()

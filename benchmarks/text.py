"""Free text with 100 labels: tritrain beside TF-IDF with class-weighted logistic regression.

python benchmarks/text.py DATA_FOLDER [--seeds 20] [--method trio]
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from tritrain.columns import ColumnOptions
from tritrain.methods.registry import DEFAULT_METHOD, METHODS, make_method
from tritrain.tables import read_table
from tritrain.targets.classes import read_labels

N_LABELS = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds raw/ReutersCorn-test.arff")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    args = parser.parse_args()

    cells = read_table(args.data / "raw" / "ReutersCorn-test.arff").cells
    texts, truth = cells.iloc[:, :1], read_labels(cells.iloc[:, 1], ColumnOptions()).codes
    tfidf = TfidfVectorizer().fit_transform(texts.iloc[:, 0])  # Also learned from all rows.
    scores = []
    for seed in range(args.seeds):
        labeled, hidden = train_test_split(
            np.arange(len(truth)), train_size=N_LABELS, stratify=truth, random_state=seed
        )
        y = truth.copy()
        y[hidden] = -1
        ours = make_method(args.method, seed=seed).fit(texts, y)
        peer = LogisticRegression(class_weight="balanced").fit(tfidf[labeled], truth[labeled])
        answers = ours.transduction_[hidden], peer.predict(tfidf[hidden])
        scores.append([100 * f1_score(truth[hidden], each, average="macro") for each in answers])

    ours, peer = np.transpose(scores)
    print(f"Macro-F1 on the unlabeled rows, mean and standard error over {args.seeds} seeds")
    for name, each in ((args.method, ours), ("TF-IDF, logistic", peer), ("gap", ours - peer)):
        print(f"{name:<18}{each.mean():6.1f} ± {each.std(ddof=1) / np.sqrt(len(each)):.1f}")


if __name__ == "__main__":
    main()

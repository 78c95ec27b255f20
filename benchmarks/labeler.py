"""Time a round of labeling against a whole run, on 5,000 rows with 100 labels.

python benchmarks/labeler.py FOLDER
"""

import sys
import time

import numpy as np
from suite import load_suite

import tritrain


def main() -> None:
    for name, table in load_suite(sys.argv[1]).items():
        if len(table) < 5_000:
            continue
        table = table.sample(5_000, random_state=0).reset_index(drop=True)
        truth = table["class"]
        table["class"] = truth.where(table.index < 100)
        labeler, whole, rounds = tritrain.Labeler(table, "class"), [], []
        chosen = labeler.suggest(1)
        for _ in range(3):
            start = time.process_time()
            tritrain.label(table, "class")
            middle = time.process_time()
            labeler.set_labels(truth[chosen.index])
            chosen = labeler.suggest(10)
            whole.append(middle - start)
            rounds.append(time.process_time() - middle)
        slow, quick = np.median(whole), np.median(rounds)
        print(f"{name:14} label {slow:.2f} s, a round {quick:.3f} s: {slow / quick:.1f} times")


if __name__ == "__main__":
    main()

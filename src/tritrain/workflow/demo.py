"""A table to try tritrain on, made from data that ships with scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from tritrain.tables import Layout, open_writer, read_table
from tritrain.tables.names import predicted_column
from tritrain.workflow.delivery.outputs import claim, remember

TARGET = "digit"
N_LABELS = 60
CREDIT = "UCI's optical recognition of handwritten digits, by E. Alpaydin and C. Kaynak"


def write_demo_table(path: Path) -> pd.Series:
    """Write the digits with all but a few labels blanked. Returns the label of each blanked row."""
    digits = load_digits(as_frame=True)
    truth = digits.target.astype("str")
    is_given = np.random.default_rng(0).permutation(len(truth)) < N_LABELS
    claim([path], [], force=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_writer(path, Layout()) as writer:
        writer.write(digits.data.astype(int).assign(**{TARGET: truth.where(is_given, "")}))
    remember(path)
    return truth[~is_given]


def true_accuracy(labeled: Path, hidden: pd.Series) -> float:
    """The share of blanked rows that the written table has right."""
    answers = read_table(labeled).cells[predicted_column(TARGET)]
    return float((answers[hidden.index] == hidden).mean())

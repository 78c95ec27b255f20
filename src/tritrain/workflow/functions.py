"""`tritrain.label` and `tritrain.suggest`: one step of a `Labeler`, in one call."""

from typing import Any

import pandas as pd

from tritrain.workflow.labeler import Labeler
from tritrain.workflow.result import LabelResult


def label(data: Any = None, target: str | int = "", **options: Any) -> LabelResult:
    """Fill in a table's missing labels, and estimate how many are right. No file is written.

    It takes what `Labeler` takes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> flowers = load_iris(as_frame=True).frame
    >>> flowers["target"] = flowers["target"].where(flowers.index % 5 == 0)
    >>> found = label(flowers, "target")
    >>> found.summary["labeled"], found.table["target_predicted"].notna().all().item()
    (30, True)
    """
    return Labeler(data, target, **options).result()


def suggest(
    data: Any = None,
    target: str | int = "",
    n: int = 20,
    *,
    find: Any = None,
    audit: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Choose the next `n` rows to label, best first.

    It takes what `Labeler` and `Labeler.suggest` take, and returns what the latter does.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> suggest(load_iris(as_frame=True).data, "species", 5).shape
    (5, 4)
    """
    return Labeler(data, target, **options).suggest(n, find=find, audit=audit)

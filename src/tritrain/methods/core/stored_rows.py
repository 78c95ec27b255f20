"""Whether a fitted model holds rows of the table, which matters to whoever shares it."""

from dataclasses import is_dataclass
from typing import Any

import numpy as np

FEWEST_TO_SUMMARIZE = 12  # In a smaller table, a kernel model keeps the rows themselves.

# Where scikit-learn's neighbors, support vector machines and other kernel methods keep them.
_ROW_ATTRIBUTES = {"_fit_X", "support_vectors_", "X_", "X_fit_", "X_train_", "component_indices_"}


def holds_rows(part: Any) -> bool:
    """A built-in member that holds some says so with `stores_rows`."""
    if isinstance(part, list | tuple) or (isinstance(part, np.ndarray) and part.dtype == object):
        return any(map(holds_rows, part))
    if not (is_dataclass(part) or hasattr(part, "get_params") or hasattr(part, "predict_proba")):
        return False
    if getattr(part, "stores_rows", False) or _ROW_ATTRIBUTES & vars(part).keys():
        return True
    return any(map(holds_rows, vars(part).values()))

"""Saving a model, and loading one that may be damaged or come from a stranger."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from tritrain.errors import InputError
from tritrain.features.frame import FrameEncoder
from tritrain.features.rows import Rows
from tritrain.methods.core.method import Method
from tritrain.model import codec
from tritrain.model.archive import read_archive, write_archive
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.model.table_model import TableModel
from tritrain.tables.atomic import whole_file

Model = TableModel | Method

_TRIED_ROWS = 30  # Fewer are not compared with the training rows.


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the model of `tritrain.label`, or a fitted estimator of tritrain, to one file.

    The file holds JSON and arrays, never a pickle. It replaces any file at `path`, whole or not
    at all. A member of your own needs the `skops` extra.
    """
    if not isinstance(model, Model):
        raise InputError(
            "save takes the .model of tritrain.label's result, or an estimator of tritrain, "
            f"not {type(model).__name__}."
        )
    if not isinstance(model, TableModel):
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(model)
    entries = codec.encode(model)
    with whole_file(Path(path)) as partial:
        write_archive(partial, entries)


def load(path: str | os.PathLike[str]) -> Model:
    """Read what `save` or `tritrain label` wrote. It predicts exactly as it did before.

    Raises `InputError` for a file that is damaged, altered or from a newer tritrain.
    """
    with Path(path).open("rb") as file:
        try:
            entries, version = read_archive(file, str(path))
            model = codec.decode(entries, version)
            if not isinstance(model, TableModel | SavedEstimator):
                raise TypeError("it holds no model")
            if not any(name.endswith(".skops") for name in entries):  # Those may refuse blanks.
                _try_out(model)
        except InputError:
            raise
        except Exception as error:  # Damage can surface as nearly any exception.
            raise InputError(
                f"{path} is damaged, or is not a tritrain model file ({error})."
            ) from error
    return model if isinstance(model, TableModel) else model.restore()


def _try_out(model: TableModel | SavedEstimator) -> None:
    """Predict a few rows, so that parts which do not fit together fail now and not in use."""
    if isinstance(model, TableModel):
        blank = pd.DataFrame(np.nan, range(_TRIED_ROWS), list(model.schema.kinds))
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            scores, census = model.from_parsed(model.schema.parse(blank))
        model.doubts(census)
        fits = model.fits_together(scores)
    else:
        encoder = model.encoder
        empty = sparse.csr_array((_TRIED_ROWS, model.n_features))
        if isinstance(encoder, FrameEncoder):
            empty = pd.DataFrame("", range(_TRIED_ROWS), list(encoder.names))
        rows = Rows(np.zeros((_TRIED_ROWS, len(encoder.levels))), encoder, lambda: empty)
        scores = model.model.probabilities(rows)
        fits = model.classes is None or (
            scores.shape == (_TRIED_ROWS, len(model.classes))
            and np.allclose(scores.sum(axis=1), 1, 1e-3)
        )
    if not fits:
        raise ValueError("its parts do not fit together")

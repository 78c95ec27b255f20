"""The paper's five data sets: from a folder, or from the UCI repository through a cache."""

import os
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.errors import InputError
from tritrain.evaluation.paper.study import DATA_SETS
from tritrain.tables import ReadOptions, read_table, whole_file
from tritrain.tables.names import find_column
from tritrain.targets.classes import read_classes
from tritrain.workflow.progress import Progress, silent

_TARGET = "class"
_DOWNLOAD_SECONDS = 60.0
_FILES = ", ".join(f"{name}.csv" for name in DATA_SETS)
_OR_A_FOLDER = f"Pass --data with a folder that holds {_FILES}, each with a column {_TARGET!r}."


def load_paper_set(
    name: str, folder: Path | None, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """A data set's numbers and class codes, checked against what the paper used."""
    path = (folder or _cache_folder()) / f"{name}.csv"
    if path.is_file():
        cells, source = read_table(path, ReadOptions(target=_TARGET)).cells, str(path)
    elif folder:
        raise InputError(f"There is no {path}. {_OR_A_FOLDER}")
    else:
        progress(f"Downloading {name}", 0, None)
        cells, source = _download(name), "The download"
    try:
        arrays = _checked(name, cells)
    except InputError as error:
        is_cached = not folder and path.is_file()
        advice = "Delete it, and it is downloaded again." if is_cached else _OR_A_FOLDER
        raise InputError(f"{source} is not the paper's {name} data. {error} {advice}") from None
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as temporary:
            cells.to_csv(temporary, index=False)
    return arrays


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tritrain" / "paper"


def _download(name: str) -> pd.DataFrame:
    import ucimlrepo

    answer: Future[pd.DataFrame] = Future()

    def fetch() -> None:
        try:
            data = ucimlrepo.fetch_ucirepo(id=DATA_SETS[name].uci_id).data
            target = data.targets.iloc[:, 0]
            if name == "heart":  # Graded 0 to 4 there. The paper's classes are healthy and not.
                target = (target > 0).astype(int)
            answer.set_result(data.features.assign(**{_TARGET: target}))
        except Exception as error:
            answer.set_exception(error)

    # The client has no timeout, and only a daemon thread lets the program end without it.
    Thread(target=fetch, daemon=True).start()
    try:
        return answer.result(_DOWNLOAD_SECONDS)
    except Exception as error:
        reason = str(error) or f"no answer in {_DOWNLOAD_SECONDS:g} seconds"
        raise InputError(
            f"Could not download {name} from the UCI repository ({reason}). {_OR_A_FOLDER}"
        ) from error


def _checked(name: str, cells: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    expected, target = DATA_SETS[name], find_column(cells.columns, _TARGET)
    features = tuple(column for column in cells.columns if column != target)
    n_rows, n_columns = sum(expected.class_counts), expected.n_columns
    if (len(cells), len(features)) != (n_rows, n_columns):
        raise InputError(
            f"It has {len(cells)} rows and {len(features)} features, not {n_rows} and {n_columns}."
        )
    codes = read_classes(cells[target], ColumnOptions(), minus_one_is_class=True).codes
    counts = np.bincount(codes[codes >= 0]).tolist()
    if sorted(counts) != sorted(expected.class_counts):
        raise InputError(f"Its classes have {counts} rows, not {list(expected.class_counts)}.")
    as_numbers = ColumnOptions(number=features, use=features)
    return infer_and_parse(cells, target, None, as_numbers)[1].to_numpy(float), codes

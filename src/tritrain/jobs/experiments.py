"""What `compare` and `reproduce` share: the output folder, resuming, and where the work runs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import pandas as pd

import tritrain
from tritrain.errors import InputError
from tritrain.evaluation.experiment import Experiment
from tritrain.evaluation.results import Comparison, conduct
from tritrain.jobs.cluster import connect
from tritrain.jobs.outputs import claim, remember
from tritrain.jobs.progress import Progress, silent
from tritrain.report.comparison_figures import render
from tritrain.report.comparison_latex import to_latex
from tritrain.report.comparison_text import TextTable
from tritrain.tables import Layout, open_writer, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_JOURNAL = ".finished-runs.jsonl"
_FIGURE_FORMATS = ("png", "pdf")


@dataclass(frozen=True)
class Execution:
    """Where an experiment runs and writes. None of it changes a result."""

    out: Path | None = None
    force: bool = False
    jobs: int = -1
    scheduler: str | None = None
    progress: Progress = silent


class Journal(dict[str, list[float]]):
    """Finished runs, appended to a file as they come, so that even a kill loses none."""

    def __init__(self, path: Path) -> None:
        self._path, self._source = path, _source_digest()
        for line in path.read_bytes().splitlines() if path.exists() else []:
            try:
                source, runs = json.loads(line)
            except (ValueError, TypeError):  # Cut short by the interruption.
                continue
            if source == self._source:
                super().update(runs)

    def update(self, runs: dict[str, list[float]]) -> None:  # type: ignore[override]
        super().update(runs)
        if runs:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write(f"\n{json.dumps([self._source, runs])}")


def _source_digest() -> str:
    """A checkout's code can change while its version number stays."""
    files = sorted(Path(tritrain.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


class ResultFolder:
    """The files of one experiment. Unless told where, it takes a folder that holds none yet."""

    def __init__(
        self, default: str, figures: Sequence[str], inputs: Sequence[Path], execution: Execution
    ) -> None:
        names = ["scores.csv", "runs.csv", "tables.tex"]
        names += [f"{figure}.{suffix}" for figure in figures for suffix in _FIGURE_FORMATS]
        numbered = (Path(default if n == 1 else f"{default}-{n}") for n in count(1))
        self._folder = execution.out or next(
            folder
            for folder in numbered
            if execution.force or not any((folder / name).exists() for name in names)
        )
        self._execution = execution
        self._paths = {name: self._folder / name for name in names}
        claim(self._paths.values(), inputs, execution.force)

    def run(self, experiment: Experiment, metric: str = "accuracy") -> Comparison:
        execution = self._execution
        try:
            with _workers(execution.scheduler):
                return conduct(
                    experiment,
                    metric,
                    n_jobs=execution.jobs,
                    store=Journal(self._folder / _JOURNAL),
                    progress=lambda done, total: execution.progress("Fitting", done, total),
                )
        except BrokenExecutor as error:
            raise InputError(
                "A worker process was killed, most likely for lack of memory. "
                "Run the same command with fewer --jobs, and it resumes."
            ) from error

    def write(
        self,
        cells: list[dict[str, Any]],
        runs: pd.DataFrame,
        tables: list[TextTable],
        figures: dict[str, "Figure"],
    ) -> list[str]:
        """Write every file, and only then forget the finished runs."""
        self._execution.progress("Drawing", 0, None)
        contents = {"tables.tex": to_latex(tables).encode()}
        for name, figure in figures.items():
            contents |= {f"{name}.{suffix}": render(figure, suffix) for suffix in _FIGURE_FORMATS}
        frames = {"scores.csv": pd.DataFrame(cells), "runs.csv": runs}
        self._folder.mkdir(parents=True, exist_ok=True)
        for name, path in self._paths.items():
            if name in frames:
                _write_csv(frames[name], path)
            elif name in contents:
                with whole_file(path) as temporary:
                    temporary.write_bytes(contents[name])
            else:
                path.unlink(missing_ok=True)  # An earlier run's figure, which --force gave up.
            if path.suffix in (".csv", ".tex"):
                remember(path)
        (self._folder / _JOURNAL).unlink(missing_ok=True)
        return [str(path) for path in self._paths.values() if path.exists()]


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    with open_writer(path, Layout()) as writer:
        writer.write(frame)


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    with ExitStack() as stack:
        if scheduler is not None:
            stack.enter_context(connect(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        yield

"""What `compare` and `reproduce` share: the output folder, resuming, and where the work runs."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tritrain.errors import InputError
from tritrain.evaluation.experiment import Experiment
from tritrain.evaluation.output.checkpoint import Checkpoint
from tritrain.evaluation.output.figures import render
from tritrain.evaluation.output.latex import to_latex
from tritrain.evaluation.output.text import TextTable
from tritrain.evaluation.results import Comparison, conduct
from tritrain.tables import Layout, open_writer, whole_file
from tritrain.workflow.cluster.checks import require_encoders
from tritrain.workflow.cluster.connection import connect
from tritrain.workflow.delivery.outputs import claim, remember
from tritrain.workflow.progress import Progress, silent

_CHECKPOINT = ".finished-runs.jsonl"
_FIGURE_FORMATS = ("png", "pdf")


@dataclass(frozen=True)
class Execution:
    """Where an experiment runs and writes. None of it changes a result."""

    out: Path | None = None
    force: bool = False
    jobs: int = -1
    scheduler: str | None = None
    progress: Progress = silent


class ResultFolder:
    """The files of one experiment. Unless told where, it takes a folder that holds none yet."""

    def __init__(
        self, default: str, figures: Sequence[str], inputs: Sequence[Path], execution: Execution
    ) -> None:
        self._default, self._inputs, self._execution = default, inputs, execution
        self._names = ["scores.csv", "runs.csv", "tables.tex"]
        self._names += [f"{figure}.{suffix}" for figure in figures for suffix in _FIGURE_FORMATS]
        self._claim()
        self._checkpoint = Checkpoint((execution.out or Path(default)) / _CHECKPOINT)

    def run(self, experiment: Experiment, metric: str | None = None) -> Comparison:
        execution, scheduler = self._execution, self._execution.scheduler
        try:
            with nullcontext() if scheduler is None else connect(scheduler) as cluster:
                for problem in experiment.problems:
                    if cluster and problem.schema:
                        require_encoders(cluster, problem.schema)
                return conduct(
                    experiment,
                    metric,
                    n_jobs=execution.jobs,
                    store=self._checkpoint,
                    progress=lambda done, total: execution.progress("Fitting", done, total),
                    workers=cluster,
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
        figures: dict[str, Figure],
    ) -> list[str]:
        """Write every file, and only then forget the finished runs."""
        self._execution.progress("Drawing", 0, None)
        contents = {"tables.tex": to_latex(tables).encode()}
        for name, figure in figures.items():
            contents |= {f"{name}.{suffix}": render(figure, suffix) for suffix in _FIGURE_FORMATS}
        frames = {"scores.csv": pd.DataFrame(cells), "runs.csv": runs}
        paths = self._claim()  # Again, since files may have come or changed during a long run.
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in paths:
            if path.name in frames:
                with open_writer(path, Layout()) as writer:
                    writer.write(frames[path.name])
            elif path.name in contents:
                with whole_file(path) as temporary:
                    temporary.write_bytes(contents[path.name])
            else:
                path.unlink(missing_ok=True)  # An earlier run's figure, which --force gave up.
            if path.suffix in (".csv", ".tex"):
                remember(path)
        self._checkpoint.close()
        return [str(path) for path in paths if path.exists()]

    def _claim(self) -> list[Path]:
        force = self._execution.force
        numbered = (Path(self._default + (f"-{n}" if n > 1 else "")) for n in count(1))
        folder = self._execution.out or next(
            folder
            for folder in numbered
            if force or not any((folder / name).exists() for name in self._names)
        )
        paths = [folder / name for name in self._names]
        claim(paths, self._inputs, force)
        return paths

"""`tritrain compare`: from table files to scores, tables and figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.evaluation.comparison import Design
from tritrain.evaluation.output.figures import rank_figure, score_figure
from tritrain.evaluation.output.folder import Execution, ResultFolder
from tritrain.evaluation.output.text import comparison_tables
from tritrain.evaluation.problems import make_problem, problem_of
from tritrain.evaluation.protocol import Problem
from tritrain.tables import ReadOptions, read_table
from tritrain.tables.names import find_column
from tritrain.tables.sources import stem_of
from tritrain.targets import UNKNOWN, UNLABELED
from tritrain.targets.base import Labels
from tritrain.targets.classes import ClassLabels
from tritrain.workflow.table.dataset import Dataset, columns_in, labels_in


def compare_files(
    paths: Sequence[Path],
    targets: Sequence[str],
    tests: Sequence[Path],
    design: Design,
    execution: Execution,
    reading: ReadOptions,
    columns: ColumnOptions,
) -> dict[str, Any]:
    """Run the comparison, write its files, and return what `--json` prints."""
    _require_matching(paths, targets, tests)
    names = _names(paths)
    default = f"{names[0]}-compared" if len(paths) == 1 else "comparison"
    folder = ResultFolder(default, ["scores", "ranks"], [*paths, *tests], execution)

    problems, notes = [], []
    for place, (name, path) in enumerate(zip(names, paths, strict=True)):
        execution.progress("Reading", place, len(paths))
        with _naming(path):
            wanted = targets[place % len(targets)]
            table = read_table(path, replace(reading, target=wanted)).data_rows()
            labels = labels_in(table, find_column(table.cells, wanted), columns)
            dataset = columns_in(table, labels, columns)
        test = tests[place] if tests else None
        with _naming(test or path):
            problem, test_notes = _problem(name, dataset, labels, test, reading)
        problems.append(problem)
        notes += [f"{name}: {note}" for note in [*labels.notes, *dataset.notes, *test_notes]]

    comparison = folder.run(design.experiment(problems), design.metric)
    summary = comparison.summary
    figures = {"scores": score_figure(summary["cells"], comparison.metric, scale=100)}
    if summary["ranks"]:
        figures["ranks"] = rank_figure(summary["ranks"])
    outputs = folder.write(summary["cells"], comparison.runs, comparison_tables(summary), figures)
    return {**summary, "notes": notes + summary["notes"], "outputs": outputs}


def _require_matching(paths: Sequence[Path], targets: Sequence[str], tests: Sequence[Path]) -> None:
    if len(targets) not in (1, len(paths)):
        raise InputError(f"Give --target once, or once for each table ({len(paths)}), in order.")
    if len(tests) not in (0, len(paths)):
        raise InputError(f"Give --test once for each table ({len(paths)}), in order.")
    tables = [path.resolve() for path in paths]
    for place, path in enumerate(paths):
        if tables[place] in tables[:place]:
            raise InputError(f"{path} is given twice, and would count twice. Give it once.")
        if tests and tests[place].resolve() == tables[place]:
            raise InputError(f"{path} cannot be its own test set. Leave out --test.")


def _names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its suffix, or its path where that is not enough to tell."""
    stems = [stem_of(path) for path in paths]
    return [s if stems.count(s) == 1 else str(p) for s, p in zip(stems, paths, strict=True)]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """With several files, an error has to say which one it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def _problem(
    name: str, dataset: Dataset, labels: Labels, test: Path | None, reading: ReadOptions
) -> tuple[Problem, list[str]]:
    schema, target, tested = dataset.schema, labels.target.name, None
    if test is not None:
        # Read as the training file was, so that the test rows decide nothing.
        expected = tuple(column.name for column in schema.used)
        cells = read_table(test, replace(reading, target=target, expected=expected)).cells
        tested = schema.parse(cells), cells[find_column(cells, target)]
    if not isinstance(labels, ClassLabels):
        return problem_of(name, dataset.frame, labels, tested, schema=schema), []
    parts, notes = [dataset.frame, labels.codes], []
    if tested is not None:
        codes = labels.target.codes(tested[1])
        parts += [tested[0], np.where(codes == UNKNOWN, len(labels.target.classes), codes)]
        if n_unknown := np.count_nonzero(codes == UNKNOWN):
            notes.append(
                f"No training row has the label of {n_unknown:,} of the test rows, "
                "so every method gets those wrong."
            )
    return make_problem(name, parts, UNLABELED, schema=schema, task="classes"), notes

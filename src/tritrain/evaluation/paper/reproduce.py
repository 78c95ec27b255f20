"""`tritrain reproduce`: the paper's tables and figure, from its five data sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tritrain.evaluation.contests import ClassContest
from tritrain.evaluation.output.figures import score_figure
from tritrain.evaluation.output.folder import Execution, ResultFolder
from tritrain.evaluation.output.text import paper_tables
from tritrain.evaluation.paper.data import load_paper_set
from tritrain.evaluation.paper.study import (
    DATA_SETS,
    paper_experiment,
    paper_problem,
    paper_summary,
)


def reproduce(
    data: Path | None,
    execution: Execution,
    *,
    methods: Sequence[str] | None,
    settings: Mapping[str, Any],
    repeats: int,
    seed: int,
    ablation: bool,
    categories: bool,
    medians: bool,
) -> dict[str, Any]:
    """Run the paper's protocol, write its files, and return what `--json` prints."""
    folder = ResultFolder("reproduction", ["figure-2"], [], execution)
    problems = [
        paper_problem(name, *load_paper_set(name, data, execution.progress), categories, medians)
        for name in DATA_SETS
    ]
    comparison = folder.run(paper_experiment(problems, methods, settings, ablation, repeats, seed))
    summary = paper_summary(comparison)
    runs = comparison.runs.assign(
        **{metric: 100 * comparison.runs[metric] for metric in ClassContest.metrics}
    )
    figures = {"figure-2": score_figure(summary["cells"], "macro_f1", scale=1)}
    outputs = folder.write(summary["cells"], runs, paper_tables(summary), figures)
    return {**summary, "outputs": outputs}

"""An earlier run's answers that someone typed over, as labels."""

import numpy as np
import pandas as pd

from tritrain.tables.cells import spell
from tritrain.tables.names import earlier_column
from tritrain.targets.amounts.corrections import are_same_amounts
from tritrain.targets.answers import answer_cells
from tritrain.targets.corrections import corrections, differing


def corrected_answers(
    cells: pd.DataFrame, target: str, rows: np.ndarray
) -> tuple[pd.Series, list[str]]:
    """The labels that were typed over an earlier run's answers in these rows, and notes."""
    if (found := answer_cells(cells, target)) is None:
        return pd.Series(dtype=object), []
    answers, notes = found.answers, []
    if rows.any():
        notes.append(
            f"Answers that were corrected in {answers.name!r} are labels now: {rows.sum():,}. "
            "To withdraw a label, clear both that cell and the target's."
        )
    elif corrections(cells, target) is None:
        lack = (
            "ranges beside {!r} were rounded or are not tritrain's"
            if found.are_amounts
            else "confidences beside {!r} lack their last digits"
        )
        notes.append(
            f"The {lack.format(answers.name)}, so "
            f"corrections cannot be told from its own answers. Those that differ from the new ones "
            f"are kept in {earlier_column(target)!r}: copy any that are yours into {target!r}."
            + " The ranges are kept beside them."
            * found.are_amounts
        )
    is_given = (
        differing(answers, cells[target])
        & differing(cells[target], answers)
        & found.beside[0].map(spell).eq("")
    )
    if is_given.any():
        notes.append(
            f"Labels in {target!r} that differ from {answers.name!r} beside them: "
            f"{is_given.sum():,}. Those in {target!r} count, so correct a given label there."
        )
    corrected, labels = answers[rows].astype(object), cells[target][rows]
    if found.are_amounts:  # An amount that became a label in an earlier run keeps its spelling.
        corrected = corrected.mask(are_same_amounts(corrected, labels), labels)
    return corrected, notes

"""What labeling a table gives."""

from dataclasses import dataclass
from typing import Any

from tritrain.model.table_model import TableModel
from tritrain.report.page import Point, render_card, render_report
from tritrain.report.sentences import Summary
from tritrain.report.wording import wording


@dataclass(frozen=True, eq=False, repr=False)
class LabelResult:
    """What `label` returns. A notebook shows its summary.

    Attributes
    ----------
    table : frame
        Every row and cell of the input, with `<target>_predicted` and `<target>_confidence`, or
        for amounts `<target>_low` and `<target>_high`.
    summary : dict
        What `tritrain label --json` prints.
    model : TableModel
        Predicts from raw frames. `tritrain.save` stores it.
    """

    table: Any
    summary: Summary
    model: TableModel
    _points: list[Point]

    def report(self) -> str:
        """The text of `report.html`."""
        return render_report(self.summary, self._points)

    def __repr__(self) -> str:
        said = wording(self.summary)
        return f"<{said.result()} {said.trust()}>"

    def _repr_html_(self) -> str:
        return render_card(self.summary)

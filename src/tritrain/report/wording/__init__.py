"""For each kind of target: a summary's findings in plain words."""

from tritrain.report.sentences import Summary
from tritrain.report.wording.amounts import AmountWording
from tritrain.report.wording.base import Wording
from tritrain.report.wording.classes import ClassWording
from tritrain.report.wording.tags import TagWording

_WORDINGS: dict[str, type[Wording]] = {
    "classes": ClassWording,
    "tags": TagWording,
    "amounts": AmountWording,
}


def wording(summary: Summary) -> Wording:
    return _WORDINGS[summary["task"]](summary)

"""The findings about a target of amounts."""

import math

from tritrain.report.sentences import Summary, count, percent
from tritrain.report.wording.base import Figures, Wording

_DIGITS = 3  # Of an error.


class AmountWording(Wording):
    def amount(self, value: float, decimals: int | None = None) -> str:
        """In the target's notation."""
        import numpy as np

        from tritrain.targets.amounts.notation import AmountNotation

        notation = AmountNotation(**self.summary["notation"])
        decimals = notation.usual_decimals(notation.decimals if decimals is None else decimals)
        return str(notation.spell(np.array([round(value, decimals)], float), decimals)[0].as_py())

    def error(self, value: float, like: float | None = None) -> str:
        """With no more digits than can be known of the error that it is `like`."""
        decimals = _DIGITS - 1 - math.floor(math.log10(like or value or 1))
        if self.summary["notation"]["clock"]:
            return self.amount(value, max(self.summary["notation"]["decimals"], 0))
        return self.amount(value, min(decimals, self.summary["notation"]["decimals"] + 1))

    def with_interval(self, found: Summary) -> str:
        estimate, low, high = (
            self.error(found[k], found["estimate"]) for k in ("estimate", "low", "high")
        )
        return f"{estimate} (95% interval: {low} to {high})"

    def trust(self) -> str:
        if (found := self.summary["error"]) is None:
            return "There is no estimate of how far off the amounts are; the notes say why."
        subject = "The model's amounts" if self.summary["unlabeled"] else "Its amounts for new rows"
        return f"{subject} should typically be off by {self.with_interval(found)}."

    def baseline(self) -> str:
        if (found := self.summary["error"]) is None:
            return ""
        median, baseline = self.amount(self.summary["given"]["median"]), self.summary["baseline"]
        error = self.error(baseline, found["estimate"])
        said = f"Always answering the median, {median}, would be off by {error}."
        return said + " So the model may be no better than that." * (0 < baseline <= found["high"])

    def ranges(self) -> str:
        if self.summary["error"] is None or (width := self.summary["range_width"]) is None:
            return ""
        return (
            f"The ranges, typically {self.error(width)} wide, should hold 90% of the true amounts."
        )

    def headlines(self) -> list[str]:
        return [sentence for sentence in (self.trust(), self.baseline(), self.ranges()) if sentence]

    def figures(self) -> Figures:
        found = {"Given": self.summary["given"], "Model": self.summary["predicted"]}
        return {
            heading: {name: self.amount(value) for name, value in values.items()}
            for heading, values in found.items()
            if values
        }

    def legend(self) -> list[str]:
        return list(self.summary["bands"])

    def expected(self) -> str:
        if not (found := self.summary["expected_error"]):
            return ""
        return f"The amounts should typically be off by {self.with_interval(found)}."

    def measured(self) -> str:
        if not (found := self.summary["error"]):
            return ""
        rows = count(self.summary["labeled"], "labeled row")
        held = percent(self.summary["in_range"])
        error = self.with_interval(found)
        return f"On the file's {rows}, they are off by {error}, and {held} lie in their ranges."

    def predicted(self) -> Figures:
        return {}

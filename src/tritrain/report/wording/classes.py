"""The findings about a target of classes."""

from tritrain.report.sentences import Summary, about, count, interval, percent, promise, rows_range
from tritrain.report.wording.base import Figures, Wording

_MOST_RARE = 3
_RATES = {
    "recall": "finds about {} of them (recall)",
    "precision": "is right about {} of the time when it names it (precision)",
}
_VERDICTS = {
    "helped": "The unlabeled rows helped: the same method did worse without them.",
    "hurt": "The unlabeled rows hurt: the same method did better without them.",
    "cannot tell": "These labels cannot tell whether the unlabeled rows helped.",
}


class ClassWording(Wording):
    noun = "class"

    def main_figure(self) -> Summary:
        return self.summary["accuracy"]

    def trust(self) -> str:
        summary, found = self.summary, self.summary["accuracy"]
        if found is None:
            return "There is no estimate of how many are right; the notes say why."
        subject = "the model's labels" if summary["unlabeled"] else "its labels for new rows"
        if summary["filled"] < summary["unlabeled"]:
            subject = "the model's labels, counting those left blank,"
        return f"{about(found['estimate'])} of {subject} should be right ({interval(found)})."

    def headlines(self) -> list[str]:
        """Where a class is rare, accuracy alone would flatter the model."""
        said = [promise(self.summary), *self.rare_classes(), self.trust(), self.baseline()]
        return [sentence for sentence in said if sentence]

    def rare_classes(self) -> list[str]:
        said = []
        for name in self.summary["rare"][:_MOST_RARE]:
            rows, scores = self.summary["counts"][name], self.summary["per_class"][name]
            found = [
                words.format(percent(scores[rate]))
                for rate, words in _RATES.items()
                if scores[rate] is not None
            ]
            rates = f"The model {', and '.join(found)}."
            if not found:
                rates = "It has too few labels for recall and precision; see suggest --find."
            size = count(rows["estimate"], "row")
            said.append(f"{name!r} is rare: about {size} ({rows_range(rows)}). {rates}")
        return said

    def baseline(self) -> str:
        if not self.summary["rare"]:
            return ""
        counts, share = self.summary["counts"], percent(self.summary["baseline"])
        commonest = max(counts, key=lambda name: counts[name]["estimate"])
        return f"Always answering {commonest!r} would be right for {share}."

    def verdict(self) -> str:
        summary = self.summary
        return _VERDICTS[summary["verdict"]] if summary["unlabeled"] and summary["labeled"] else ""

    def figures(self) -> Figures:
        summary, counts = self.summary, self.summary["counts"]
        given = {"Given": _numbers(summary["classes"])}
        if not summary["unlabeled"]:
            return given
        if not counts:
            return given | {"Model-labeled": _numbers(summary["predicted"])}
        return given | {
            "Rows in all": {name: f"{rows['estimate']:,}" for name, rows in counts.items()},
            "95% interval": {name: rows_range(rows) for name, rows in counts.items()},
        }

    def legend(self) -> list[str]:
        given, predicted = self.summary["classes"], self.summary["predicted"]
        return sorted(given, key=lambda name: -given[name] - predicted[name])

    def most_missed(self) -> list[str]:
        """By the share of a class's labels that were missed, shrunk where they are few."""

        def missed(name: str) -> float:
            answers = self.summary["confusion"][name]
            return (sum(answers.values()) - answers.get(name, 0)) / (sum(answers.values()) + 1)

        return sorted(self.legend(), key=lambda name: -missed(name))

    def expected(self) -> str:
        if not (found := self.summary["expected_accuracy"]):
            return ""
        return f"{about(found['estimate'])} should be right ({interval(found)})."

    def measured(self) -> str:
        if not (found := self.summary["accuracy"]):
            return ""
        rows = count(self.summary["labeled"], "labeled row")
        return f"Accuracy on the file's {rows}: {percent(found['estimate'])} ({interval(found)})."

    def predicted(self) -> Figures:
        return {"Predicted": _numbers(self.summary["predicted"])}


def _numbers(counts: dict[str, int]) -> dict[str, str]:
    return {name: f"{number:,}" for name, number in counts.items()}

"""The findings about a target of tags."""

from tritrain.report.sentences import Summary, about, count, interval, percent, promise
from tritrain.report.wording.base import Figures
from tritrain.report.wording.classes import ClassWording


class TagWording(ClassWording):
    noun = "tag"

    def main_figure(self) -> Summary:
        return self.summary["f1"] or self.summary["accuracy"]

    def trust(self) -> str:
        summary = self.summary
        if (rows := summary["accuracy"]) is None:
            return super().trust()
        subject = "the rows that it labeled" if summary["unlabeled"] else "new rows"
        if summary["filled"] < summary["unlabeled"]:
            subject = "the unlabeled rows, counting those left blank,"
        f1, precision, recall = (summary[name] for name in ("f1", "precision", "recall"))
        share = about(rows["estimate"])
        whole = f"{share} of {subject} should get exactly the right tags ({interval(rows)})."
        if not (f1 and precision and recall):
            return whole.replace("that it labeled", "that the model labeled")
        return (
            f"{about(precision['estimate'])} of the model's tags should be right, and it should "
            f"find {about(recall['estimate']).lower()} of the true ones: an F1 of "
            f"{percent(f1['estimate'])} ({interval(f1)}). {whole}"
        )

    def headlines(self) -> list[str]:
        return [sentence for sentence in (promise(self.summary), self.trust()) if sentence]

    def rare_classes(self) -> list[str]:
        return []

    def baseline(self) -> str:
        return ""

    def verdict(self) -> str:
        return ""

    def figures(self) -> Figures:
        return super().figures() | (self._rates() if self.summary["accuracy"] else {})

    def legend(self) -> list[str]:
        no_tag = self.summary["no_tag"]
        return super().legend() + [no_tag["word"]] * bool(no_tag["labels"])

    def expected(self) -> str:
        if not (found := self.summary["expected_accuracy"]):
            return ""
        return f"{about(found['estimate'])} should have exactly the right tags ({interval(found)})."

    def measured(self) -> str:
        if not (found := self.summary["accuracy"]):
            return ""
        return (
            f"On the file's {count(self.summary['labeled'], 'labeled row')}, F1 is "
            f"{percent(self.summary['f1'])}, and {percent(found['estimate'])} have exactly the "
            f"right tags ({interval(found)})."
        )

    def predicted(self) -> Figures:
        return super().predicted() | (self._rates() if self.summary["labeled"] else {})

    def _rates(self) -> Figures:
        tags = self.summary["per_class"]
        return {
            rate.capitalize(): {name: percent(found[rate]) for name, found in tags.items()}
            for rate in ("precision", "recall")
        }

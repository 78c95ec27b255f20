"""A summary's main findings in plain words, for the terminal, the notebook and the report."""

from typing import Any

Summary = dict[str, Any]

_VERDICTS = {
    "helped": "The unlabeled rows helped: the same method did worse without them.",
    "hurt": "The unlabeled rows hurt: the same method did better without them.",
    "cannot tell": "These labels cannot tell whether the unlabeled rows helped.",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    """A whole percentage that is 0% or 100% only when it is exactly that."""
    if share is None:
        return "–"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def result(summary: Summary) -> str:
    given = count(summary["labeled"], "given label")
    if not summary["unlabeled"]:
        return f"Every row already had a label, so a model was trained on the {given}."
    filled = sum(summary["predicted"].values())
    unsure = summary["unlabeled"] - filled
    left = f", and left {unsure:,} less certain blank" if unsure else ""
    return f"Labeled {count(filled, 'row')} from {given}{left}."


def accuracy(summary: Summary) -> str:
    found = summary["accuracy"]
    if found is None:
        return "There is no estimate of how many are right; the notes say why."
    subject = "the model's labels" if summary["unlabeled"] else "its labels for new rows"
    return (
        f"About {percent(found['estimate'])} of {subject} should be right "
        f"(95% interval: {percent(found['low'])} to {percent(found['high'])})."
    )


def verdict(summary: Summary) -> str:
    return _VERDICTS[summary["verdict"]] if summary["unlabeled"] else ""

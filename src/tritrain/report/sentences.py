"""A summary's main findings in plain words, for the terminal, the notebook and the report."""

from typing import Any

Summary = dict[str, Any]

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
    if not summary["labeled"]:
        given = "the names of the classes alone"
    return f"Labeled {count(filled, 'row')} from {given}{left}."


def accuracy(summary: Summary) -> str:
    found = summary["accuracy"]
    if found is None:
        return "There is no estimate of how many are right; the notes say why."
    subject = "the model's labels" if summary["unlabeled"] else "its labels for new rows"
    if sum(summary["predicted"].values()) < summary["unlabeled"]:
        subject = "the model's labels, counting those left blank,"
    return f"About {percent(found['estimate'])} of {subject} should be right ({interval(found)})."


def interval(found: Summary) -> str:
    return f"95% interval: {percent(found['low'])} to {percent(found['high'])}"


def rows_range(found: Summary) -> str:
    return f"{found['low']:,} to {found['high']:,}"


def headlines(summary: Summary) -> list[str]:
    """What to read first. Where a class is rare, accuracy alone would flatter the model."""
    said = [promise(summary), *rare_classes(summary), accuracy(summary), baseline(summary)]
    return [sentence for sentence in said if sentence]


def rare_classes(summary: Summary) -> list[str]:
    said = []
    for name in summary["rare"][:_MOST_RARE]:
        rows, scores = summary["counts"][name], summary["per_class"][name]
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


def baseline(summary: Summary) -> str:
    if not summary["rare"]:
        return ""
    counts = summary["counts"]
    commonest = max(counts, key=lambda name: counts[name]["estimate"])
    return f"Always answering {commonest!r} would be right for {percent(summary['baseline'])}."


def promise(summary: Summary) -> str:
    if not (found := summary["promise"]):
        return ""
    limit, audit = f"{100 * found['max_error']:g}%", count(found["audited"], "label")
    skipped = f" Rows that the audit skipped count as wrong: {found['skipped']:,}." * bool(
        found["skipped"]
    )
    if found["threshold"] is not None:
        return (
            f"With 95% confidence, at most {limit} of the rows that were filled in are wrong. "
            f"An audit of {audit} vouches for that.{skipped}"
        )
    cause = (
        f"An audit of {audit} cannot promise"
        if found["audited"]
        else "It takes an audit to promise"
    )
    step = "The model needs more labels first, or a larger --max-error."
    if more := found["more_needed"]:
        step = f"Label about {more:,} more rows, from tritrain suggest --audit -n {more}."
    if not found["audited"]:
        step += " An earlier audit counts only with the same order of rows and the same seed."
    return f"{cause} at most {limit} wrong, so no row was filled in. {step}{skipped}"


def remaining(found: Summary) -> str:
    return (
        f"About {count(found['estimate'], 'unlabeled row')} should be {found['class']!r} "
        f"(roughly {rows_range(found)})."
    )


def verdict(summary: Summary) -> str:
    return _VERDICTS[summary["verdict"]] if summary["unlabeled"] and summary["labeled"] else ""

"""Figures in plain words, and the sentences that every kind of target shares."""

from typing import Any

Summary = dict[str, Any]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    """A whole percentage that is 0% or 100% only when it is exactly that."""
    if share is None:
        return "–"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def about(share: float) -> str:
    """To begin a sentence.

    >>> about(0.8), about(0.999)
    ('About 80%', 'Over 99%')
    """
    shown = percent(share)
    return {"<1%": "Under 1%", ">99%": "Over 99%"}.get(shown, f"About {shown}")


def interval(found: Summary) -> str:
    return f"95% interval: {percent(found['low'])} to {percent(found['high'])}"


def rows_range(found: Summary) -> str:
    return f"{found['low']:,} to {found['high']:,}"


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

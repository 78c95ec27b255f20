"""Whether to go on labeling, in a sentence."""

from tritrain.report.sentences import count, percent

_WORTH_IT, _SLIGHT = 0.03, 0.015
_FEWEST_PER_CLASS, _FEWEST = 5, 30


def advice(
    task: str, counts: dict[str, int], n_labeled: int, n_open: int, gain: float | None
) -> tuple[str, str]:
    """A word (start, continue, slowing or stop), and a sentence for whoever labels.

    >>> advice("classes", {"paid": 40, "late": 20}, 60, 900, 0.052)
    ('continue', 'More labels still pay: another 60 should put about 5% more of the rows right.')
    """
    thin = [c for c, n in counts.items() if n < _FEWEST_PER_CLASS]
    if not n_open:
        return "stop", "Every row has a label."
    if task == "classes" and len(counts) - list(counts.values()).count(0) < 2:
        return "start", "The model starts to learn once two classes have a label."
    if n_labeled < _FEWEST:
        return "continue", "Keep going: the first labels teach the most."
    if gain is None:
        return "continue", "The model is still reading the table. You can go on meanwhile."
    more = f"another {min(n_labeled, n_open):,}"
    gains = "cut the error by {}" if task == "amounts" else "put {} more of the rows right"
    added = gains.format(f"about {percent(gain)}")
    if gain >= _WORTH_IT:
        return "continue", f"More labels still pay: {more} should {added}."
    if thin:
        few = f"{thin[0]!r} has" if len(thin) == 1 else f"{len(thin):,} {task} have"
        return "continue", (
            f"More labels would change little overall, but {few} fewer than "
            f"{count(_FEWEST_PER_CLASS, 'label')}. Find more, to teach the model about them."
        )
    if gain >= _SLIGHT:
        return "slowing", f"More labels pay a little: {more} should {added}."
    return (
        "stop",
        f"You can stop: {more} labels would {gains.format('only about 1%')}, or less.",
    )

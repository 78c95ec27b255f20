"""Label Studio's export: tasks with their `data`, and `annotations` that hold the labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

_BETWEEN_CHOICES, _NO_CHOICE = "; ", "none"


def is_export(columns: dict[str, list[Any]]) -> bool:
    """Whether every record has an object as its `data`, and some have a list of `annotations`."""
    has_data = set(map(type, columns.get("data", ()))) == {dict}
    return has_data and list in map(type, columns.get("annotations", ()))


def choices(tasks: list[Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """Each task's answer to each question, given its annotations; and what was decided.

    Ground truth counts alone. Otherwise the most common answer wins, and a tie gives none.
    """
    answers, n_ties, of_tags = [], 0, _questions_of_tags(tasks)
    for task in tasks:
        annotations = [each for each in _objects(task) if not each.get("was_cancelled")]
        votes: dict[str, Counter[Any]] = defaultdict(Counter)
        for annotation in [each for each in annotations if each.get("ground_truth")] or annotations:
            given = list(_answers(annotation))
            given += [(question, _NO_CHOICE) for question in sorted(of_tags - dict(given).keys())]
            for question, answer in given:
                votes[question][answer] += 1
        answers.append({question: _majority(counts) for question, counts in votes.items()})
        n_ties += None in answers[-1].values()
    decisions = [
        "These are Label Studio's tasks: their data and their annotations' choices are columns."
    ]
    if n_ties:
        decisions.append(f"Tasks left unlabeled because their annotations are tied: {n_ties:,}.")
    return answers, decisions


def _questions_of_tags(tasks: list[Any]) -> set[str]:
    """Those that take several choices. To submit none of them is an answer too."""
    found = set()
    for annotation in (each for task in tasks for each in _objects(task)):
        for result in _objects(annotation.get("result")):
            match result:
                case {"from_name": str(question), "value": {"choices": [_, _, *_]}}:
                    found.add(question)
    return found


def _answers(annotation: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for result in _objects(annotation.get("result")):
        match result:
            case {"from_name": str(question), "value": {"choices": [_, *_] as chosen}}:
                yield question, _BETWEEN_CHOICES.join(sorted(map(str, chosen)))
            case {
                "from_name": str(question),
                "value": {"rating": int(n)} | {"number": int(n) | float(n)},
            }:
                yield question, n


def _majority(counts: Counter[Any]) -> Any:
    (answer, most), *others = counts.most_common(2)
    return None if others and others[0][1] == most else answer


def _objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if type(item) is dict] if type(items) is list else []

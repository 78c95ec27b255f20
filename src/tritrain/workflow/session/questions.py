"""The command's messages as the page says them: a refusal that names an option is a question."""

import ast
import re
import shlex
from dataclasses import dataclass
from typing import Any

from tritrain.errors import InputError

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_SENTENCE_END = re.compile(r"(?<=[.;])\s+(?=[A-Z'\"]|--[a-z]|tritrain )")
_ADVICE = re.compile(r"(?<![\w'\"-])--[a-z]|\btritrain (suggest|label|predict)\b")
_ON_THE_PAGE = {
    "tritrain suggest --audit picks them": "Audit picks them",
    "tritrain suggest looks there": "Teach looks there",
    "from tritrain suggest are": "that teach the model are",
}

_QUESTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "date_order": (
        "How are the dates written?",
        {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    ),
    "decimal": (
        "How are the numbers written?",
        {".": "With a decimal point: 1,234.5", ",": "With a decimal comma: 1.234,5"},
    ),
    "header": (
        "What is in the first row?",
        {True: "The names of the columns", False: "Data, like the other rows"},
    ),
    "task": (
        "Can a row have several labels?",
        {"tags": "Yes, they are tags", "classes": "No, each label is one class"},
    ),
    "label_case": (
        "Does upper or lower case matter in the labels?",
        {"merge": "No, they are one class", "keep": "Yes, they are different classes"},
    ),
}
ANSWERED_OPTIONS = {*_QUESTIONS, "sheet", "table", "unlabeled", "categorical", "use"}


@dataclass(frozen=True)
class Question:
    """Each choice has the `text` to show, and the `options` that it adds."""

    title: str
    cause: str
    choices: list[dict[str, Any]]


def question_in(error: InputError) -> Question | None:
    """
    >>> asked = question_in(InputError("It could be on the sheets 'A', 'B'. Choose with --sheet."))
    >>> asked.title, asked.choices[1]
    ('Which sheet has the table?', {'text': 'B', 'options': {'sheet': 'B'}})
    """
    message = re.sub(r"^Cannot read .*?\. (?=[A-Z])", "", str(error))
    names = [ast.literal_eval(name) for name in _QUOTED.findall(message)]
    flags = re.findall(r"--(?:no-)?([a-z-]+)", _QUOTED.sub("", message))

    def ask(option: str, title: str, answers: dict[Any, str]) -> Question:
        choices = [{"text": text, "options": {option: value}} for value, text in answers.items()]
        return Question(title, plain(message), choices)

    for option in (flag.replace("-", "_") for flag in flags):
        if option in _QUESTIONS:
            return ask(option, *_QUESTIONS[option])
        if option in ("sheet", "table") and not re.search(r"has no (sheet|table)", message):
            title = "Which sheet has the table?" if option == "sheet" else "Which table?"
            return ask(option, title, {name: name for name in names})
        if option == "unlabeled" and (found := re.search(r"--unlabeled (.+?) if\b", message)):
            mark = shlex.split(found[1])[0]
            answers = {mark: "That the row has no label yet", "": "A class, like the others"}
            return ask(option, f"What does {mark} mean in this column?", answers)
        if option == "categorical":
            return ask(option, "Are these really classes?", {(names[-1],): "Yes, they are classes"})
        if option == "use":
            columns = {(name,): name for name in names}
            return ask(option, "Which column is there to learn from?", columns)
    return None


def plain(message: str) -> str:
    """Without the advice that is meant for the command line.

    >>> plain("Not used (an id): 'order'. --use overrides that.")
    "Not used (an id): 'order'."
    """
    for command, page in _ON_THE_PAGE.items():
        message = message.replace(command, page)
    message = re.sub(r" \((see )?--[a-z-]+\)", "", message)
    kept = [part for part in _SENTENCE_END.split(message) if not _ADVICE.search(part)]
    return re.sub(r";$", ".", " ".join(kept))

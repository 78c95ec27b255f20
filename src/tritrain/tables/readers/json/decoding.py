"""Python's JSON parser, refusing what could not be written back."""

import json
import re
from typing import Any

from tritrain import limits

COMMENT_MARKS = ("//", "```")  # the second is Markdown's fence
# A string, which stays; a comment line; or a comma that nothing follows.
_NOT_JSON = re.compile(r'(?m)("(?:[^"\\]++|\\.)*+"?)|^[ \t]*+(?://|```).*|,(?=\s*+[}\]])')


def decode(text: str) -> Any:
    """Raises `ValueError` or `RecursionError`. It forgives what people add by hand."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError:
        value = _DECODER.decode(_NOT_JSON.sub(r"\1", text))
    if "\\ud" in text or "\\uD" in text:  # half of a surrogate pair is no text
        json.dumps(value, ensure_ascii=False).encode()
    return value


def check_record(value: Any, text_length: int, place: str) -> dict[str, Any]:
    """`text_length` is that of the text which the value came from."""
    if not isinstance(value, dict):
        raise ValueError(f"{place} does not start with {{")
    if text_length > limits.CELL_SIZE.most // 4:
        texts = (cell for cell in value.values() if type(cell) is str)
        limits.CELL_SIZE.check(
            max(map(len, map(str.encode, texts)), default=0), f"A value in {place}"
        )
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key occurs twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)

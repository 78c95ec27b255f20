"""One file in, the same file with a model's answers out, a block of rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tritrain.jobs.answers import Answered, Answerer, Tally, WriteOptions, write_answers
from tritrain.jobs.outputs import remember
from tritrain.tables import ReadOptions, read_blocks

BlockMap = Callable[[Callable[[Any], Answered], Iterable[Any]], Iterator[Answered]]


def answer_file(
    source: Path,
    out: Path,
    answerer: Answerer,
    reading: ReadOptions,
    writing: WriteOptions,
    map_blocks: BlockMap = map,
) -> tuple[Tally, list[str]]:
    """Return the counts, and what was decided about the file."""
    blocks = read_blocks(source, reading)
    first = next(blocks)
    tally = write_answers(
        map_blocks(answerer.answer_block, chain([first], blocks)),
        out,
        first.layout,
        writing.named_by(out, first.layout),
        answerer.model.schema.decimal,
    )
    remember(out)
    return tally, first.decisions

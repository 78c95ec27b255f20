"""One file in, the same file with a model's answers out, a block of rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tritrain.tables import INPUT_FORMATS, OUTPUT_FORMATS, Table
from tritrain.tables.table import plain_suffix
from tritrain.workflow.answers import Answered, Answerer, Tally, WriteOptions, write_answers
from tritrain.workflow.progress import Progress, silent

BlockMap = Callable[[Callable[[Any], Answered], Iterable[Any]], Iterator[Answered]]


def answer_file(
    blocks: Iterator[Table],
    out: Path,
    answerer: Answerer,
    writing: WriteOptions,
    map_blocks: BlockMap = map,
    progress: Progress = silent,
) -> tuple[Tally, list[str]]:
    """Return the counts, and what was decided about the file."""
    progress("Predicting", 0, None)
    first = next(blocks)

    def answered() -> Iterator[Answered]:
        done = 0
        for cells, tally in map_blocks(answerer.answer_block, chain([first], blocks)):
            yield cells, tally
            progress("Predicting", done := done + tally.rows, None)

    writing = writing.named_by(out, first.layout)
    tally = write_answers(answered(), out, first.layout, writing, answerer.decimal_mark(first))
    written = writing.format or first.layout.output_format
    is_misnamed = plain_suffix(out)[1:] in set(INPUT_FORMATS) - set(OUTPUT_FORMATS)
    return tally, first.decisions + [f"Despite its name, {out.name} is {written}."] * is_misnamed

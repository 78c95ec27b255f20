"""Fuzz the table readers with mutated files.

    python fuzz/parsers.py delimited --seconds 600

Each input must raise `InputError` or give a sound table that survives writing and reading again.
Delimited text must also read the same in tiny chunks and without Arrow. The first input of each
kind of failure is kept in the folder given by --keep.
"""

import gzip
import random
import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

from campaign import option_parser, run_campaign

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_table
from tritrain.tables.readers import delimited, lines
from tritrain.tables.readers.delimited import regular

SEEDS = {
    "delimited": [
        'id,note,label\n1,"a, ""b""",yes\n2,"two\nlines",\n3,=1+1,no\n4,é,yes\n',
        "sep=;\r\nSurvey;;\r\n;;\r\nx;y;label;\r\n1,5;2;a;\r\n2,5;-3;;\r\n7;8\r\n",
        "39, State-gov, 7.5, <=50K\n50, Private, ?, >50K\n38, Private, 1, <=50K\n",
        'AAT   0.49  0.29   cp\n  ACE  0.07  0.40   im \n"A B"  0.5  ""  cp\n',
        "x\tlabel\tlabel_predicted\tlabel_confidence\r'=A1\ta\ta\t\r''-b\t\tb\t0.5\r",
        'ham\t"So, what\nspam\t"Win" 5\nham\t"ok"\nspam\n',
        'a|a||label\n1|"Big" Joe|5" pipe|x\n\n2| "q" |z|y\n',
        '"x" "label"\n"1" 1.5 "a \\"b\\""\n"2" 2 "c"\n"3" 4 NA\n',
        'n,note,label\n1,"7"\t,a\n2,"The "big" one, again",\n3,never,a\n4,paid,b\n5,pipe 5",a\n',
        "name,x,label\n,Response,Response\n"
        + "".join(f"n{n},{n}.5,{'ab'[n % 2]}\n" for n in range(12))
        + 'Net total,"1,072.00",\n',
    ],
    "json": [
        '[{"a": 1, "v": [1, 2.5], "o": {"k": "é", "": null}, "label": null},\n'
        '{"a": "x", "o": null,}]',
        '[{"id": 1, "data": {"text": "a"}, "annotations": [{"ground_truth": false, "result": '
        '[{"from_name": "label", "value": {"choices": ["x"]}}]}]}, '
        '{"id": 2, "data": {"text": "b", "id": 7}, "annotations": []}]',
    ],
    "arff": [
        "% note\n@relation r\n@attribute 'a b' numeric\n@attribute t string\n"
        "@attribute d date \"dd/MM/yyyy HH:mm z\"\n@attribute label {x,'y z'}\n@data\n"
        "1,'it\\'s\\n',\"01/02/2024 10:30 PST\",x % why\n?,b,?,'y z'\n{0 2, 1 'a,b', 3 x}\n{}\n",
        "@relation k\n@attribute A real [0.0, 1.0]\n@attribute B integer[1,3]\n"
        "@attribute label{0,1, unlabeled}\n@inputs A, B\n@outputs label\n@data\n"
        "0.5, 1, 0\n<null>, 2, unlabeled\n",
    ],
    "libsvm": ["+1 1:0.7 2:1 13:-1 \n-1 qid:3 0:1e3 2:1 # note\n1,3 1:1\n? 4:2\n 1:1\n0\n"],
    "jsonl": [
        '{"a": 1, "b": "é\\n", "label": null}\n\n{"a": 2.5, "c": [1, {"d": true}], "": [1]}\n'
        '{"a": 123456789012345678901234, "b": "\\ud83d\\ude00", "label": "=x"}\n'
    ],
}
TOKENS = [*"\"',;|\t \r\n\\%{}[]:?@#=-+0\0é\ufeff\x85", '""', "\r\n", "label", "9" * 30, "\\ud800"]


def mutate(text: str, seeds: list[str], rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 20])
        other = rng.choice(seeds)
        pieces = [
            "",
            rng.choice(TOKENS),
            rng.choice(TOKENS) * rng.choice([2, 3, 200]),
            text[start:end] * 2,
            other[rng.randrange(len(other)) :][:25],
        ]
        text = text[:start] + rng.choices(pieces, [3, 6, 1, 1, 2])[0] + text[end:]
    data = text.encode(rng.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")
    if rng.random() < 0.05:
        data = gzip.compress(data)
    if data and rng.random() < 0.1:
        cut = rng.randrange(len(data))
        data = data[:cut] + rng.choice([b"", rng.randbytes(1) + data[cut + 1 :]])
    return data


def check(path: Path, options: ReadOptions) -> None:
    table = read_table(path, options)
    cells, layout = table.cells, table.layout
    assert cells.columns.is_unique
    assert all(cells.columns)
    assert len(cells) == len(set(table.row_numbers))
    if layout.format == "csv":
        for module, name, stand_in in (
            (delimited, "CHUNK_BYTES", 7),
            (lines, "_READ_AHEAD", 3),
            (regular, "parse_regular", lambda *_: None),
        ):
            with mock.patch.object(module, name, stand_in):
                again = read_table(path, options)
            assert again.cells.equals(cells), name
            assert list(again.row_numbers) == list(table.row_numbers), name
    known = ReadOptions(encoding=layout.encoding, unescape=True)
    if not layout.format.startswith("json"):
        # Generated names are always taken for the header, so only the cells are put to the test.
        layout = replace(layout, header={}, title_rows=())
        cells = cells[[any(cell.strip() for cell in row) for row in cells.to_numpy()]]
        cells = cells.set_axis([f"column_{n + 1}" for n in range(cells.shape[1])], axis=1)
        known = replace(known, delimiter=layout.dialect.delimiter, header=True)
    copy = path.with_name("copy" + layout.suffix)
    with open_writer(copy, layout) as writer:
        writer.write(cells)
    if len(cells):
        try:
            back = read_table(copy, known).cells
        except InputError as error:
            raise AssertionError("the output is refused") from error
        if "inf" not in (before := repr(cells.to_numpy().tolist())).lower():  # JSON has none
            assert repr(back.to_numpy().tolist()) == before


def accepts(path: Path, options: ReadOptions, rng: random.Random) -> bool:
    try:
        check(path, options)
    except InputError:
        return False
    return True


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("parser", choices=SEEDS)
    arguments = parser.parse_args()
    seeds = SEEDS[arguments.parser]

    def make_input(rng: random.Random) -> tuple[bytes, ReadOptions]:
        return mutate(rng.choice(seeds), seeds, rng), ReadOptions(
            target=rng.choice([None, "label", "label", "3"]),
            header=rng.choice([None, None, True, False]),
            input_format=rng.choice([None, arguments.parser.replace("delimited", "csv")]),
        )

    return run_campaign(arguments.parser, arguments, make_input, accepts)


if __name__ == "__main__":
    sys.exit(main())

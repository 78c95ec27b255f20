import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_blocks, read_table
from tritrain.tables.readers import delimited
from tritrain.tables.readers import lines as lines_module

CLEAN = "size,city,label\n1.5,Oslo,yes\n2,Lima,\n30,Oslo,no\n4,Lima,\n"
ROWS = [["1.5", "Oslo", "yes"], ["2", "Lima", ""], ["30", "Oslo", "no"], ["4", "Lima", ""]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read


def rows_of(table):
    return table.cells.to_numpy().tolist()


SAVED_AS = {
    "semicolon": CLEAN.replace(",", ";"),
    "tab": CLEAN.replace(",", "\t"),
    "pipe": CLEAN.replace(",", "|"),
    "runs of spaces": "  " + CLEAN.replace(",", "   "),
    "comma and space": CLEAN.replace(",", ", "),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "title": "Survey of 2024\n\n" + CLEAN,
    "title that is the target": "Label\n" + CLEAN,
    "padded title": "Survey,,\nExported by,Ann,\n,,\n" + CLEAN,
    "note that names the target": "Target,label\n" + CLEAN,
    "note as wide as the table": "Ann, Bo, and Cy made this\n" + CLEAN,
    "many comments": "# a note\n" * 30 + CLEAN,
    "blank rows": CLEAN.replace("\n2,", "\n\n,,\n  \n2,") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on the data only": CLEAN.replace("\n", ",\n").replace("label,", "label"),
    "omitted last cell": CLEAN.replace(",\n", "\n"),
    "quoted": CLEAN.replace("Oslo", '"Oslo"').replace("size", '"size"'),
    "spaces in the header": CLEAN.replace("city", " city "),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_reads_like_the_clean_file(read, form):
    table = read(SAVED_AS[form], target=" LABEL")
    assert list(table.cells) == ["size", "city", "label"]
    assert rows_of(table) == ROWS


@pytest.mark.parametrize("form", sorted(SAVED_AS.keys() - {"note as wide as the table"}))
def test_the_header_is_found_before_a_target_column_exists(read, form):
    table = read(SAVED_AS[form], target="verdict")
    assert list(table.cells) == ["size", "city", "label"]
    assert rows_of(table) == ROWS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Le café coûte 3 € à Besançon, très cher"),
        ("gbk", "这是一个关于数据分类的简单例子"),
    ],
)
def test_legacy_encodings(read, encoding, words):
    text = "text;label\n" + f"{words};a\n" * 5
    assert read(text.encode(encoding), target="label").cells["text"][0] == words


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, encoding):
    last = "Le café coûte très cher à Besançon"
    text = "text,label\n" + "some plain words,a\n" * 20_000 + f"{last},b\n"
    assert read(text.encode(encoding), target="label").cells["text"].iloc[-1] == last


@pytest.mark.parametrize("shift", range(4))
def test_a_sample_that_ends_inside_a_character_is_still_utf8(read, shift):
    cell = "x" * shift + "中😀é" * 1_000
    assert read(f"text,label\n{cell},a\n", target="label").cells["text"][0] == cell


def test_a_legacy_header_over_many_numbers(read):
    text = "年龄,收入,城市,类别\n" + "0.844,6890,a,1\n" * 5_000
    assert list(read(text.encode("gbk"), target="类别").cells) == ["年龄", "收入", "城市", "类别"]


def test_row_numbers_are_a_spreadsheets(read):
    table = read('sep=,\nTitle\n\nx,label\n1,"a\nb"\n\n2,c\n', target="label")
    assert list(table.row_numbers) == [4, 6]


def test_decimal_commas_do_not_become_the_delimiter(read):
    assert rows_of(read("x;y\n1,5;2\n3,5;4\n")) == [["1,5", "2"], ["3,5", "4"]]
    assert read("1,5;2,5;a\n3,5;4,1;b\n3,5;4,1;a\n").cells.shape == (3, 3)


def test_one_column_of_sentences(read):
    table = read("text\nit was good\nbad, very bad\nnot so good\n", expected=("text",))
    assert list(table.cells["text"]) == ["it was good", "bad, very bad", "not so good"]


@pytest.mark.parametrize("target", ["label", None])
@pytest.mark.parametrize("cell", ["it was very good", "2020-01-01 10:00", "a;b;c;d"])
def test_marks_inside_cells_do_not_become_the_delimiter(read, cell, target):
    table = read(f"n,x,label\n1,{cell},a\n2,{cell}\n3,{cell}\n4,{cell},b\n", target=target)
    assert list(table.cells["x"]) == [cell] * 4


def test_quotes_that_enclose_no_cell_are_text(read):
    table = read('x\tlabel\n"Big" Joe\ta\n"So,\ta\n5" pipe\tb\n', target="label")
    assert list(table.cells["x"]) == ['"Big" Joe', '"So,', '5" pipe']
    assert list(table.row_numbers) == [2, 3, 4]


@pytest.mark.parametrize(
    ("typed", "cell"),
    [
        ('"3985734"\t', "3985734"),
        ('\t"a, b" \t', "a, b"),
        (
            '"The "weekend effect" in adults, revisited"',
            'The "weekend effect" in adults, revisited',
        ),
        ('"The "weekend, effect", again"', 'The "weekend, effect", again'),
        ('"Well, he said "no""', 'Well, he said "no"'),
        (r'"a \"b\", c"', 'a "b", c'),
        ('""Big" Joe, Jr."', '"Big" Joe, Jr.'),
        ('"Big" Joe', '"Big" Joe'),
        ('5" pipe', '5" pipe'),
    ],
)
def test_quotes_as_people_type_them_shift_no_cell(read, typed, cell):
    table = read(f'title,year,label\nx,2016,a\n{typed},2017\n{typed},2018,"b"\n', target="label")
    assert rows_of(table)[1:] == [[cell, "2017", ""], [cell, "2018", "b"]]


@pytest.mark.parametrize("typed", ['"5" pipe, long"', '"a "b, c"', '"a "b" c\nd"'])
def test_quotes_that_leave_a_cells_end_in_doubt_are_refused(read, typed):
    with pytest.raises(InputError, match="line 3 "):
        read(f"title,year,label\nx,2016,a\n{typed},2017\n", target="label")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("columns", "last"), [("n note x label", 12), ("n note label", 110), ("note label", 110)]
)
def test_two_stray_quotes_swallow_no_rows(read, delimiter, line_end, columns, last):
    notes = {3: f'"two{line_end}lines"', 10: '"never paid', last: 'a pipe of 5"'}
    lines = [columns.split()]
    for n in range(150):
        row = {"n": str(n), "note": notes.get(n, "paid"), "x": "1.5", "label": "a" * (n < 9)}
        lines.append([row[name] for name in columns.split()])
    with pytest.raises(InputError, match=f"line 13 is not closed until line {last + 3},"):
        read(line_end.join(map(delimiter.join, lines)), target="label")


@pytest.mark.parametrize(
    "cell", ["Dear Ann,\nthanks,\nBo", "Hi, Ann\nbye", "1 Main St, Oslo\nFloor 2, left\nNorway"]
)
def test_lines_of_prose_with_commas_are_one_cell(read, cell):
    table = read(f'text,label\nfine,a\n"{cell}",\nbad,\n', target="label")
    assert table.cells["text"][1] == cell


@pytest.mark.parametrize("target", ["label", None])
@pytest.mark.parametrize(
    "text",
    [
        '"x" "label"\n"1" 1.5 "a b"\n"2" 2 "c"\n"7" 3 "c"\n',
        '"x","label"\n"1",1.5,"a b"\n"2",2,"c"\n"7",3,"c"\n',
        "x\tlabel\n1\t1.5\ta b\n2\t2\tc\n7\t3\tc\n",
    ],
)
def test_r_writes_a_header_one_name_short(read, tmp_path, text, target):
    table = read(text, target=target)
    assert list(table.cells) == ["column_1", "x", "label"]
    assert rows_of(table) == [["1", "1.5", "a b"], ["2", "2", "c"], ["7", "3", "c"]]
    with open_writer(tmp_path / "copy", table.layout) as writer:
        writer.write(table.cells)
    assert read_table(tmp_path / "copy", ReadOptions(target=target)).cells.equals(table.cells)


def test_decimal_commas_among_commas_are_no_row_names(read):
    with pytest.raises(InputError, match="line 2 has 3 cells"):
        read("x,label\n1,5,a\n2,5,b\n3,25,a\n", target="label")


@pytest.mark.parametrize("text", ["x,label\n\ufeffa,b\n", "x label\n  \ufeffa b\n"])
def test_a_byte_order_mark_inside_the_table_stays_in_its_cell(read, text):
    assert rows_of(read(text, target="label")) == [["\ufeffa", "b"]]


def test_repeated_and_empty_names(read):
    table = read(",a,a,a_2,label\n0,1,2,3,x\n", target="label")
    assert list(table.cells) == ["column_1", "a", "a_3", "a_2", "label"]


def test_a_row_that_lacks_several_cells_is_reported(read):
    table = read(CLEAN + "7\n", target="label")
    assert rows_of(table)[-1] == ["7", "", ""]
    assert "line 6 has only 1" in table.decisions[-1]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("5,1,a\n6,2,b\n7,1,a\n", ["5", "1", "a"]),
        ("5,,\n6,2,b\n7,1,a\n8,2,b\n", ["5", "", ""]),
        ("5,1\n6,2,b\n7,1,a\n", ["5", "1", ""]),
        ("5,1,\n6,2,\n7,1,\n", ["5", "1", ""]),
        ("red,big,a\nblue,big,b\nred,small,a\n", ["red", "big", "a"]),
        ("A title\n5,9,a\n6,2,b\n7,1,a\n", ["5", "9", "a"]),
    ],
)
def test_no_row_of_a_headerless_file_is_lost(read, text, first):
    table = read(text, target="3")
    assert list(table.cells) == ["column_1", "column_2", "column_3"]
    assert rows_of(table)[0] == first


def test_a_value_that_equals_an_absent_target_is_no_header(read):
    table = read("size,kind\n1,ham\n2,ham\n3,spam\n4,ham\n", target="spam")
    assert table.cells.shape == (4, 2)


def test_a_comment_mark_never_shifts_the_names(read):
    assert list(read("#,y,label\n1,2,\n3,4,a\n", target="y").cells) == ["#", "y", "label"]
    assert "y" not in read("# x y z\n1 2 7\n4 5 6\n", target="y").cells


def test_years_as_column_names(read):
    table = read("2019,2020,2021,label\n1,2,3,a\n4,5,6,b\n", target="label")
    assert list(table.cells) == ["2019", "2020", "2021", "label"]


def test_it_asks_where_a_header_cannot_be_told(read):
    text = "ann,oslo\nbo,lima\ncy,rome\n"
    with pytest.raises(InputError, match="--header or --no-header"):
        read(text, target="2")
    assert len(read(text, header=True).cells) == 2
    assert len(read(text, header=False).cells) == 3
    assert len(read(text, expected=("column_1",)).cells) == 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "empty"),
        ("\n ,\n", {}, "no rows"),
        ("x,label\n", {}, "no rows"),
        (bytes(range(256)) * 9, {}, "neither text"),
        (gzip.compress(CLEAN.encode() * 50)[:-12], {}, "cut short"),
        (b"PK\x03\x04junk", {}, "not a workbook"),
        (b"PAR1\x15junk", {}, "not Parquet"),
        ("<html><table></table></html>", {}, "web page"),
        (CLEAN + '5,"a\nb",x\n6,Oslo,no,extra\n', {}, "line 8 has 4 cells"),
        (CLEAN + '5,"Oslo,no\n6,Lima,no\n', {}, "opens on line 6"),
        (CLEAN + '5,"Oslo,no\n6,"Lima",no\n', {}, "opens on line 6"),
        (CLEAN + '5,"Oslo,no\n6,"Lima,no\n', {}, "opens on line 6"),
        (CLEAN.encode() + b"5,\xe9,no\n", {"encoding": "utf-8"}, "not all utf-8"),
        (CLEAN, {"encoding": "rot13"}, "--encoding"),
        (CLEAN, {"delimiter": "ab"}, "--delimiter"),
        (CLEAN, {"input_format": "docx"}, "--input-format"),
        (CLEAN + "5," + "x" * 1_000_001 + ",no\n", {}, "row 6 is past the limit"),
        ("label" + ",x" * 20_000 + "\n" + "1," * 20_000 + "1\n", {}, "20,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, target="label", **options)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("name", ["UNPACKED_GZIP", "LINE_LENGTH"])
def test_limits_on_size(read, monkeypatch, name):
    monkeypatch.setattr(limits, name, limits.Limit(100_000, "bytes"))
    with pytest.raises(InputError, match="limit of 100,000 bytes"):
        read(gzip.compress(b"x" * 300_000))


def test_blocks_are_bounded_and_their_numbers_run_on(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 20_000)
    path = tmp_path / "long.csv"
    rows = [f'{n},"a\nb"\n' if n % 5_000 else f"{n}\n" for n in range(30_000)]
    path.write_text("n,label\n" + "".join(rows))
    blocks = list(read_blocks(path, ReadOptions(target="label")))
    assert len(blocks) > 5
    assert [n for block in blocks for n in block.row_numbers] == list(range(2, 30_002))
    assert [int(n) for block in blocks for n in block.cells["n"]] == list(range(30_000))
    path.write_text(path.read_text() + "1,2,3\n")
    with pytest.raises(InputError, match="line 59996 "):
        read_table(path, ReadOptions(target="label"))


CELLS = st.one_of(
    st.text("ab1,;|\t \"'\n\r\\=-@.é中", max_size=6),
    st.sampled_from(["", "007", "1,5", "-3", "NA", "=1+1", "'=1+1", "12345678901234567890"]),
)


@settings(max_examples=100)
@given(
    rows=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=8
        )
    ),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    pack=st.sampled_from([bytes, gzip.compress]),
    read_ahead=st.sampled_from([5, 65_536]),
)
def test_a_random_table_in_a_random_dialect_survives(
    tmp_path_factory, rows, delimiter, line_end, quoting, encoding, pack, read_ahead
):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    names = [f"x{number}" for number in range(len(rows[0]) - 1)] + ["label"]
    lines = []
    for row in [names, *rows]:
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(pack("".join(lines).encode(encoding)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines_module, "_READ_AHEAD", read_ahead)
        table = read_table(path, ReadOptions(target="label"))
    assert list(table.cells) == names
    assert rows_of(table) == rows

    copy = path.with_name("copy" + table.layout.suffix)
    with open_writer(copy, table.layout) as writer:
        writer.write(table.cells.assign(label_predicted="a", label_confidence=0.5))
    again = read_table(copy, ReadOptions(target="label"))
    assert rows_of(again) == [[*row, "a", "0.5"] for row in rows]
    assert (again.layout.dialect, again.layout.encoding) == (
        table.layout.dialect,
        table.layout.encoding,
    )


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1252", ["Zürich", "São Paulo"]), ("cp1252", ["café", "tea"]), ("gbk", ["正常", "异常"])],
)
def test_a_few_repeated_words_among_numbers_tell_the_encoding(tmp_path, encoding, words):
    rows = "".join(f"{n / 7:.3f},{n * 1.37:.2f},{words[n % 2]}\n" for n in range(300))
    (tmp_path / "t.csv").write_bytes(f"a,b,c\n{rows}".encode(encoding))
    assert read_table(tmp_path / "t.csv").cells.c[:2].tolist() == words

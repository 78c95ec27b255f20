import pickle
import subprocess
import sys
import traceback
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_table
from tritrain.tables.database import Database, is_database, stored_table

ORDERS = "CREATE TABLE orders (id INTEGER PRIMARY KEY, size REAL, label TEXT)"
ROWS = "INSERT INTO orders VALUES (30, 1.5, 'a'), (10, NULL, NULL), (20, 2.5, 'é')"


class Server:
    def __init__(self, data, url):
        self.data = data
        self.engine = sa.create_engine(url, poolclass=sa.NullPool)

    def run(self, *statements):
        with self.engine.begin() as connection:
            for statement in statements:
                result = connection.execute(sa.text(statement))
            return [tuple(row) for row in result] if result.returns_rows else None

    def tables(self):
        return sorted(sa.inspect(self.engine).get_table_names())


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "a shop #1?.bin"
    return Server(path, sa.URL.create("sqlite", database=str(path)))


@pytest.fixture
def postgresql(postgres):
    server = Server(postgres, postgres.replace(":", "+psycopg:", 1))
    server.run("DROP SCHEMA IF EXISTS public, sales CASCADE", "CREATE SCHEMA public")
    return server


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    return request.getfixturevalue(request.param)


def answer(database, new_table, name="guess"):
    with database.open_answers(new_table) as writer:
        for block in database.blocks():
            sure = pd.Series(block.row_numbers / 4).where(block.row_numbers > 1)
            writer.write(block.cells.assign(**{name: "x'y", "sure": sure}), [name, "sure"])


def test_rows_come_in_blocks_in_the_order_of_the_key(server, monkeypatch, tmp_path):
    server.run(ORDERS, ROWS)
    monkeypatch.setattr(stored_table, "block_rows", lambda width: 2)
    blocks = list(pickle.loads(pickle.dumps(Database(server.data))).blocks())
    assert [block.row_numbers.tolist() for block in blocks] == [[1, 2], [3]]
    table = read_table(server.data)
    assert table.declared == {"id": "index"}
    with open_writer(tmp_path / "out.csv", table.layout) as writer:
        writer.write(table.cells)
    assert (tmp_path / "out.csv").read_text("utf-8") == "id,size,label\n10,,\n20,2.5,é\n30,1.5,a\n"


def test_answers_go_to_a_new_table_by_key(server, monkeypatch):
    server.run(ORDERS, ROWS)
    monkeypatch.setattr(stored_table, "block_rows", lambda width: 2)
    before = server.run("SELECT * FROM orders")
    answer(Database(server.data), "answers")
    expected = [(10, "x'y", None), (20, "x'y", 0.5), (30, "x'y", 0.75)]
    assert server.run("SELECT * FROM answers ORDER BY id") == expected
    assert sa.inspect(server.engine).get_pk_constraint("answers")["constrained_columns"] == ["id"]
    for name in ("answers", "orders"):
        with pytest.raises(InputError, match="already has a table"):
            answer(Database(server.data, "orders"), name)
    assert server.run("SELECT * FROM orders") == before
    assert server.run("SELECT * FROM answers ORDER BY id") == expected


def test_an_interrupted_write_leaves_no_table(server):
    server.run(ORDERS, ROWS)
    database = Database(server.data)

    def interrupted():
        with database.open_answers("answers") as writer:
            writer.write(read_table(server.data).cells.assign(guess="a"), ["guess"])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert server.tables() == ["orders"]


def test_names_that_need_quotes_and_a_key_of_two_columns(server):
    server.run(
        'CREATE TABLE "Bob\'s ""best""; --" ("order" TEXT, " 5% (net)" DATE, x INTEGER, '
        'PRIMARY KEY (" 5% (net)", "order"))',
        'INSERT INTO "Bob\'s ""best""; --" '
        "VALUES ('007', '2024-02-01', 1), ('b', '2024-01-01', 2)",
    )
    database = Database(server.data, 'bob\'s "best"; --')
    assert next(database.blocks()).cells["x"].tolist() == [2, 1]
    answer(database, 'x"; DROP TABLE y', name="a %(b)s :c")
    joined = 'SELECT x, "a %(b)s \\:c" FROM "Bob\'s ""best""; --" NATURAL JOIN "x""; DROP TABLE y"'
    assert sorted(server.run(joined)) == [(1, "x'y"), (2, "x'y")]


def test_choosing_the_table(server):
    server.run(ORDERS, ROWS, "CREATE VIEW big AS SELECT size FROM orders WHERE size > 2")
    assert len(read_table(server.data).cells) == 3
    assert read_table(server.data, ReadOptions(table="BIG")).cells["size"].tolist() == [2.5]
    with pytest.raises(InputError, match="no primary key"):
        Database(server.data, "big").check_answers("answers")
    server.run("CREATE TABLE notes (x TEXT)")
    for table, message in (
        (None, "--table one of 'big', 'notes', 'orders'"),
        ("order", "no table 'order'"),
        ("notes", "has no rows"),
    ):
        with pytest.raises(InputError, match=message):
            read_table(server.data, ReadOptions(table=table))


def test_reading_cannot_write(postgresql):
    postgresql.run("CREATE SEQUENCE counter", "CREATE VIEW next AS SELECT nextval('counter')")
    with pytest.raises(InputError, match="read-only"):
        read_table(postgresql.data)


def test_postgresql_schemas_and_types(postgresql):
    postgresql.run(
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.t (id UUID PRIMARY KEY, v FLOAT8[], j JSONB, n NUMERIC, p POINT)",
        "INSERT INTO sales.t VALUES "
        """(gen_random_uuid(), '{1.5,2}', '{"a": "b"}', 1.10, '(1,2)')""",
    )
    database = Database(postgresql.data, "sales.t")
    _, vector, nested, number, point = next(database.blocks()).cells.iloc[0]
    assert (vector, nested, str(number), point) == ([1.5, 2], '{"a": "b"}', "1.10", "(1,2)")
    answer(database, "answers")
    assert postgresql.run("SELECT guess FROM sales.t JOIN sales.answers USING (id)") == [("x'y",)]


def test_sqlite_is_left_as_it_was_whatever_its_columns_hold(sqlite):
    sqlite.run(
        "CREATE TABLE t (k PRIMARY KEY, day DATE)", "INSERT INTO t VALUES ('07', 'soon'), (7, 5)"
    )
    before = sqlite.data.read_bytes()
    assert read_table(sqlite.data).cells.to_numpy().tolist() == [[7, 5], ["07", "soon"]]
    assert sqlite.data.read_bytes() == before
    answer(Database(sqlite.data), "answers")
    assert sqlite.run("SELECT k FROM answers ORDER BY k") == [(7,), ("07",)]


def test_a_missing_or_damaged_sqlite_file(tmp_path):
    with pytest.raises(InputError, match="unable to open"):
        answer(Database(f"sqlite:///{tmp_path}/absent.db"), "answers")
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.db").write_bytes(b"SQLite format 3\0" + bytes(50))
    with pytest.raises(InputError, match=r"Cannot read .*cut\.db"):
        read_table(tmp_path / "cut.db")


def refusal(data):
    with pytest.raises(InputError) as caught:
        read_table(data)
    assert caught.value.__context__ is None
    assert "hunter" not in "".join(traceback.format_exception_only(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://ann:hunter2@/db?host={}", "Cannot read postgresql://ann@/db"),
        ("postgres://ann@/db?host={}&password=hunter2", "Cannot read postgresql://ann@/db"),
        ("postgresql://ann:hunter2@/db?host={}&sslmode=hunter2", r'"***"'),
        ("postgresql://ann:my@hunter2@/db?host={}", "%40"),
        ("postgresql://ann:hunter2/db?host={}", "neither a SQLite file nor a URL"),
        ("nosuchdb://ann:hunter2@/db", "knows no database"),
    ],
)
def test_no_message_shows_the_password(tmp_path, url, message):
    assert message in refusal(url.format(tmp_path))


def test_a_url_that_became_a_path_shows_no_password():
    assert "URL" in refusal(Path("postgresql://ann:hunter2@/db"))


def test_a_wrong_password(postgres):
    assert "authentication failed" in refusal(postgres.replace("s3cr3t", "hunter2"))
    database = Database(postgres)
    assert "s3cr3t" not in f"{database.name} {database!r} {vars(database)}"


def test_a_missing_driver_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "tritrain[postgres]" in refusal(f"postgresql://ann:hunter2@/db?host={tmp_path}")


def test_ordinary_files_are_no_database_and_load_no_sqlalchemy(tmp_path):
    (tmp_path / "a.db").write_text("x,y\n1,2\n")
    assert not any(map(is_database, [tmp_path / "a.db", tmp_path, "C:/data/a.csv", "parts/*.csv"]))
    script = (
        "import sys; from tritrain.tables import read_table; read_table('a.db');"
        "assert 'sqlalchemy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

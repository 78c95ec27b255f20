"""Tables with several tags a row: the real ones, and others made from tables of classes.

Each is a frame of columns and a frame of booleans, with a column for each tag.
"""

from pathlib import Path

import numpy as np
import pandas as pd

_ROWS = 1200


def real(path):
    table = pd.read_csv(path)
    return table.drop(columns="tags"), table.tags.str.get_dummies("; ").astype(bool)


def joined(path, n_tags, skew, most=3):
    """Each row joins the texts of up to `most` classes. `skew` makes the later classes rare."""
    rng, table = np.random.default_rng(0), pd.read_csv(path)
    names = rng.permutation(table["class"].value_counts().index[:n_tags].to_numpy())
    texts = {name: table.text[table["class"] == name].tolist() for name in names}
    shares = np.arange(1, len(names) + 1) ** -float(skew)
    rows, has = [], np.zeros((_ROWS, len(names)), bool)
    for row in range(_ROWS):
        size = min(rng.geometric(0.5), most)
        chosen = rng.choice(len(names), size, replace=False, p=shares / shares.sum())
        has[row, chosen] = True
        # The last quarter is the test set, and shares no text with the rest.
        own = (texts[name] for name in names[chosen])
        own = (t[::4] if row >= 0.75 * _ROWS else [*t[1::4], *t[2::4], *t[3::4]] for t in own)
        rows.append(" ".join(each[rng.integers(len(each))] for each in own))
    return pd.DataFrame({"text": rows}), pd.DataFrame(has, columns=names)


def hidden_columns(path, n_tags):
    """Some of a table's own columns become tags: a category, or a number's upper range."""
    rng, table = np.random.default_rng(0), pd.read_csv(path)
    table = table.iloc[rng.permutation(len(table))[:_ROWS]].reset_index(drop=True)
    varied = [name for name in table.columns[:-1] if table[name].nunique() > 1]
    tags = {}
    for name in [*rng.choice(varied, n_tags - 1, replace=False), "class"]:
        cells = table.pop(name)
        if cells.dtype.kind in "fi" and name != "class":
            tags[name] = cells > cells.quantile(rng.uniform(0.6, 0.92))
        else:
            tags[name] = cells == cells.value_counts().index[1]
    return table, pd.DataFrame(tags)


def factors(n_tags, n_columns=30, n_factors=5):
    """Tags and columns are noisy views of a few factors, so the tags go together."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(_ROWS, n_factors))
    columns = hidden @ rng.normal(size=(n_factors, n_columns))
    columns = np.tanh(columns / 3) * 3 + rng.normal(0, 1.5, columns.shape)
    scores = hidden @ rng.normal(size=(n_factors, n_tags)) + rng.normal(size=(_ROWS, n_tags))
    shares = 0.4 * np.arange(1, n_tags + 1) ** -0.8
    has = scores.argsort(axis=0).argsort(axis=0) >= _ROWS * (1 - shares)
    return pd.DataFrame(columns).add_prefix("x"), pd.DataFrame(has).add_prefix("t")


def rules(n_tags=8, n_columns=16):
    """Each tag follows from cuts in one or two columns, with 2% of the answers flipped."""
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(_ROWS, n_columns))
    has = np.ones((_ROWS, n_tags), bool)
    for tag in range(n_tags):
        for column in rng.choice(n_columns, 1 + tag % 2, replace=False):
            has[:, tag] &= rng.choice([-1, 1]) * columns[:, column] > (0.1 if tag % 2 else 0.8)
    has ^= rng.random(has.shape) < 0.02
    return pd.DataFrame(columns).add_prefix("x"), pd.DataFrame(has).add_prefix("t")


def load_tables(data: Path):
    """By name, a function that makes the table. The first two are real."""
    text, suite = data / "text", data / "suite"
    return {
        "bank-requests": lambda: real(data / "tags" / "bank-requests.csv"),
        "music-moods": lambda: real(data / "tags" / "music-moods.csv"),
        "joined-titles": lambda: joined(text / "stackoverflow.csv", 20, 0.7),
        "joined-intents": lambda: joined(text / "banking.csv", 50, 1),
        "joined-questions": lambda: joined(text / "questions.csv", 6, 1, most=2),
        "joined-zh": lambda: joined(text / "headlines-zh.csv", 10, 0.5, most=2),
        "adult": lambda: hidden_columns(suite / "adult-sample.csv", 5),
        "digits": lambda: hidden_columns(suite / "optdigits.csv", 12),
        "spam": lambda: hidden_columns(suite / "spambase.csv", 10),
        "vehicle": lambda: hidden_columns(suite / "vehicle.csv", 6),
        "factors": lambda: factors(10),
        "factors-50": lambda: factors(50),
        "rules": rules,
    }

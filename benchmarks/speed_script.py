"""What someone would write without tritrain. It imports only what the job at hand needs.

python speed_script.py label|predict|suggest|compare|compare-forest FILE FEATURES TASK
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

job, file, features, task = sys.argv[1:]
is_csv = file.endswith(".csv")
table = pd.read_csv(file, low_memory=False) if is_csv else pd.read_parquet(file)
known = table.target.notna().to_numpy()


def inputs(rows):
    if features == "words":
        return rows.text
    if features == "meaning":
        from sentence_transformers import SentenceTransformer

        name = "sentence-transformers/all-MiniLM-L6-v2"
        return SentenceTransformer(name, local_files_only=True).encode(list(rows.text))
    if features == "vector":
        import json

        return np.array([json.loads(cell) for cell in rows.vector])
    return rows.drop(columns="target")


def new_model(X):
    if features == "meaning":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=30, class_weight="balanced")
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.pipeline import make_pipeline

    model = (RandomForestRegressor if task == "amounts" else RandomForestClassifier)(random_state=0)
    if features == "words":
        from sklearn.feature_extraction.text import TfidfVectorizer

        return make_pipeline(TfidfVectorizer(), model)
    if features == "columns" and (categories := list(X.select_dtypes(exclude="number"))):
        from sklearn.compose import make_column_transformer
        from sklearn.preprocessing import OrdinalEncoder

        codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        columns = make_column_transformer((codes, categories), remainder="passthrough")
        return make_pipeline(columns, model)
    return model


def labels():
    """y, and the names of its columns if it holds tags."""
    if task != "tags":
        return table.target[known], None
    has_tag = table.target[known].str.get_dummies("; ")
    return has_tag.to_numpy(), has_tag.columns


def cross_validate(X, y, n_folds):
    from sklearn.model_selection import KFold, cross_val_score

    print(cross_val_score(new_model(X), X[known], y, cv=KFold(n_folds)).mean())


def write_answers(model, tags, X):
    if task == "classes":
        chances = model.predict_proba(X)
        added = {"predicted": model.classes_[chances.argmax(axis=1)], "confidence": chances.max(1)}
    elif task == "tags":
        added = {"predicted": pd.DataFrame(model.predict(X) > 0).dot(tags.to_numpy() + "; ")}
    else:
        added = {"predicted": model.predict(X)}
    answers = table.assign(**added)
    (answers.to_csv if is_csv else answers.to_parquet)(f"script-{file}", index=False)


def sureness(model, X):
    if task == "classes":
        return model.predict_proba(X).max(axis=1)
    if task == "tags":
        return sum(chances.max(axis=1) for chances in model.predict_proba(X))
    if hasattr(model, "steps"):
        model, X = model[-1], model[:-1].transform(X)
    X = np.asarray(X, np.float32)
    return -np.std([tree.predict(X) for tree in model.estimators_], axis=0)


if job == "label":
    X, (y, tags) = inputs(table), labels()
    cross_validate(X, y, 10)
    model = new_model(X).fit(X[known], y)
    Path("script.pickle").write_bytes(pickle.dumps((model, tags)))
    write_answers(model, tags, X)
elif job == "predict":
    write_answers(*pickle.loads(Path("script.pickle").read_bytes()), inputs(table))
elif job == "suggest":
    X = inputs(table)
    model = new_model(X).fit(X[known], labels()[0])
    table[~known].iloc[sureness(model, X[~known]).argsort()[:20]].to_csv("script-todo.csv")
elif job == "compare-forest":
    cross_validate(inputs(table), labels()[0], 5)
elif job == "compare":
    from sklearn.model_selection import cross_val_score

    from tritrain import TrioClassifier
    from tritrain.evaluation import LabeledKFold

    X, trio = table.drop(columns="target"), TrioClassifier(random_state=0)
    print(cross_val_score(trio, X, table.target, cv=LabeledKFold(5)).mean())

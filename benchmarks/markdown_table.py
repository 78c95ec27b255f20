"""Figures as a table for the docs."""

import pandas as pd


def show(title: str, columns: dict[str, dict[str, str]]) -> None:
    table = pd.DataFrame(columns).fillna("").reset_index(names=title)
    for cells in [table.columns, ["---"] * table.shape[1], *table.to_numpy()]:
        print("|", " | ".join(cells), "|")
    print(flush=True)

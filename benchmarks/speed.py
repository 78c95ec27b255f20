"""Time every method beside its peer, at each size and shape.

    python benchmarks/speed.py --peer-python peers/bin/python [--data FOLDER]

Each figure is the peer's time over tritrain's in this run. `docs/validation.md` has the method.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import show
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from speed_inputs import SHAPES, Input
from sslearn_peers import Peers
from threadpoolctl import threadpool_limits

from tritrain.methods.registry import METHODS, make_method

# Where the peer is not sslearn's class of the same name.
PEER_OF = {
    "trio": "tri-forest",
    **dict.fromkeys(["tddc", "tri-d", "tce", "safe-tri", "mt-tri"], "tri"),
}
SECONDS_TO_REPEAT = 0.5


def as_peers_need(data: Input) -> tuple[np.ndarray, float]:
    """A dense matrix, and the seconds that making it takes."""
    start, X = time.process_time(), data.X
    if isinstance(X, pd.DataFrame):
        X = TfidfVectorizer(min_df=2).fit_transform(X["text"])
    return X.toarray() if sparse.issparse(X) else X, time.process_time() - start


def time_fits(method: str, data: Input, **settings: Any) -> list[float]:
    """Seconds for one seed after another, until there are enough for a steady mean."""
    clock = time.perf_counter if "n_jobs" in settings else time.process_time
    seconds = []
    while sum(seconds) < SECONDS_TO_REPEAT and len(seconds) < 100:
        y = data.y(len(seconds))
        model, start = make_method(method, settings, seed=len(seconds)), clock()
        model.fit(data.X, y)
        seconds.append(clock() - start)
    return seconds


def time_methods(methods: list[str], data: Input, peers: Peers, enough: float) -> dict[str, str]:
    """Each method's cell of the table. Methods with the same peer share its fits."""
    ours = {method: time_fits(method, data) for method in methods}
    matrix, preparing = as_peers_need(data)
    cells = {}
    for peer in dict.fromkeys(PEER_OF.get(method, method) for method in methods):
        means = {m: np.mean(ours[m]) for m in methods if PEER_OF.get(m, m) == peer}
        limit, fits = min(120, max(2, enough * max(means.values()))), []
        while sum(fit.seconds for fit in fits) < 4 * SECONDS_TO_REPEAT and len(fits) < 100:
            fits.append(peers.fit(peer, matrix, data.y(len(fits)), seed=len(fits), limit=limit))
        outcomes, theirs = {fit.outcome for fit in fits}, np.mean([fit.seconds for fit in fits])
        for method, mean in means.items():
            ratio = f"{'>' * ('timed out' in outcomes)}{(preparing + theirs) / mean:.1f}×"
            failed = outcomes - {"ok", "timed out"}
            cells[method] = f"{'peer fails' if failed else ratio} ({mean:.2g} s)"
    return cells


def time_threads(methods: list[str], data: Input) -> dict[str, str]:
    """How much faster two threads are than one, by the clock on the wall."""
    means = {m: [np.mean(time_fits(m, data, n_jobs=n)) for n in (1, 2)] for m in methods}
    return {method: f"{one / two:.2f}×" for method, (one, two) in means.items()}


def real_input(path: Path, labeled_share: float, training_share: float) -> Input:
    """A public table with its categories as codes, in a seeded random order."""
    table = pd.read_csv(path).sample(frac=training_share, random_state=0)
    codes = table.apply(lambda c: c if c.dtype.kind in "if" else pd.factorize(c)[0])
    truth = codes.pop("class").to_numpy(int)
    return Input(
        np.ascontiguousarray(codes, float), truth, round(labeled_share * len(truth)), redraws=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", help="a Python that has sslearn; see sslearn_peers.py")
    parser.add_argument("--data", type=Path, help="folder with paper/ and large/ public tables")
    parser.add_argument("--parts", nargs="+", default=["methods", "threads"])
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    parser.add_argument("--shapes", nargs="*", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--enough", type=float, default=np.inf, help="stop a peer at this ratio")
    parser.add_argument("--seed", type=int, default=0, help="seeds the made-up tables")
    options = parser.parse_args()

    inputs = {shape: SHAPES[shape](options.seed) for shape in options.shapes}
    with threadpool_limits(1), Peers(options.peer_python) as peers:
        for method in options.methods:  # Compile, or load what was compiled.
            time_fits(method, SHAPES["500"](1))
        if "methods" in options.parts:
            timed = dict(inputs)
            if options.data:
                timed["australian"] = real_input(options.data / "paper/australian.csv", 0.2, 0.8)
                timed["NSL-KDD"] = real_input(options.data / "large/nsl-kdd-train.csv.gz", 0.01, 1)
            show(
                "Fit",
                {
                    name: time_methods(options.methods, data, peers, options.enough)
                    for name, data in timed.items()
                },
            )
        if "threads" in options.parts:
            show(
                "n_jobs=2",
                {name: time_threads(options.methods, data) for name, data in inputs.items()},
            )


if __name__ == "__main__":
    main()

"""Finished runs of an experiment, kept on disk until its results are written."""

import json
from collections.abc import Mapping
from pathlib import Path

from tritrain.tables import whole_file
from tritrain.workflow.cluster.checks import fingerprint

Scores = dict[str, list[float]]


class Checkpoint:
    """A line is added for each batch of runs as it ends, so that even a kill loses none."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._earlier = self._read()
        self._asked: set[str] = set()

    def get(self, key: str) -> list[float] | None:
        self._asked.add(key)
        return self._earlier.get(key)

    def update(self, runs: Mapping[str, list[float]]) -> None:
        if runs:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write(_line(runs))

    def close(self) -> None:
        """Forget this experiment's runs. Those of another that was interrupted stay."""
        others = {key: scores for key, scores in self._read().items() if key not in self._asked}
        if others:
            with whole_file(self._path) as temporary:
                temporary.write_text(_line(others))
        else:
            self._path.unlink(missing_ok=True)

    def _read(self) -> Scores:
        found: Scores = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            try:
                source, runs = json.loads(line)
            except (ValueError, TypeError):  # Cut short by the interruption.
                continue
            if source == fingerprint():
                found |= runs
        return found


def _line(runs: Mapping[str, list[float]]) -> str:
    return f"\n{json.dumps([fingerprint(), runs])}"  # The break comes first, to end a cut line.

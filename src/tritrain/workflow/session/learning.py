"""The model behind the page. One worker refits and picks rows, and slower ones follow it."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tritrain.learners.blas import one_blas_thread
from tritrain.model.table_model import TableModel
from tritrain.report.sentences import Summary
from tritrain.trust.sampling.drawn import CHECK_EVERY
from tritrain.workflow.delivery.answers import Tally
from tritrain.workflow.session.background import Worker
from tritrain.workflow.session.guesses import Guesses, no_guesses_yet
from tritrain.workflow.session.saving.forms import Shown, form_of
from tritrain.workflow.session.starting.opening import OpenTable
from tritrain.workflow.summary import summarize
from tritrain.workflow.table.state import TableState

_PICKS = 40
_MOST_PASSED_OVER = 200
_ANSWERED_AT_ONCE = 5_000


class Given(NamedTuple):
    label: str | None
    vouches: bool


@dataclass(frozen=True)
class Request:
    """The labels that differ from the table's, by place, and what to pick rows for."""

    labels: dict[int, Given]
    classes: list[str]
    n_skipped: int
    find: str | None


@dataclass(frozen=True, eq=False)
class Findings:
    """What one snapshot of the labels gave. Rows beyond the fit's sample are answered later."""

    state: TableState
    summary: Summary
    model: TableModel
    gain: float
    # By place: the label that the page gave, or None for the table's own, and a likelier one.
    suspects: dict[int, tuple[str | None, Shown]]
    guesses: Guesses


class Learning:
    """The first rows are picked by a text's words, so that they wait for no sentence encoder."""

    def __init__(
        self,
        opened: OpenTable,
        latest: Callable[[], Request],
        on_findings: Callable[[Summary], None],
    ) -> None:
        self._state, self._table, self._own_edits = opened.state, opened.table, opened.state.edits
        self._encoder = opened.options.get("encoder", "auto")
        self._latest, self._on_findings = latest, on_findings
        self._applied: Request | None = None
        self._to_assess: tuple[TableState, Request] | None = None
        self._picked = Condition()
        self.picks: dict[str | None, list[int]] = {}  # By the class to find.
        self.remaining: dict[str, dict[str, Any]] = {}  # Its rows that are still to find.
        self.n_refits = 0
        self.findings: Findings | None = None
        self.workers = tuple(map(Worker, (self._pick, self._assess, self._answer)))
        self.picker, self.assessor, self.answerer = self.workers

    def wait_for_picks(self, find: str | None, seconds: float) -> None:
        with self._picked:
            self._picked.wait_for(lambda: find in self.picks, seconds)

    def _pick(self) -> None:
        if self.picks and self._state.recipe.columns.encoder != self._encoder:
            self._state = self._state.with_options(encoder=self._encoder).refreshed()
        request = self._latest()
        state, picks = self._caught_up(request), np.zeros(0, int)
        if not state.labels.is_labeled.all():
            n = _PICKS + min(request.n_skipped, _MOST_PASSED_OVER)
            picks, remaining = state.choose(n, request.find)
            if request.find is None:  # The queue draws the random rows itself.
                picks = np.delete(picks, np.s_[CHECK_EVERY - 1 :: CHECK_EVERY])
            elif remaining:
                self.remaining = self.remaining | {request.find: vars(remaining)}
        with self._picked:
            positions = state.table.cells.index[picks]
            self.picks[request.find] = self._table.cells.index.get_indexer(positions).tolist()
            self.n_refits += 1
            self._picked.notify_all()
        if state.recipe.columns.encoder != self._encoder:
            self.picker.request()
        elif state.trainer.shortage():
            self._to_assess = self.findings = None
        elif not self._to_assess or state is not self._to_assess[0]:
            self._to_assess = state, request
            self.assessor.request()

    def _caught_up(self, request: Request) -> TableState:
        applied, edits = self._applied, self._own_edits
        if not applied or (request.labels, request.classes) != (applied.labels, applied.classes):
            for vouch in (True, False):
                some = {p: g.label for p, g in request.labels.items() if g.vouches == vouch}
                positions = self._table.cells.index[list(some)]
                edits = edits.updated(pd.Series(some.values(), positions, object), vouch)
            self._state, self._applied = self._state.with_edits(edits, request.classes), request
        return self._state

    @one_blas_thread()
    def _assess(self) -> None:
        if (latest := self._to_assess) is None:
            return
        state, request = latest[0].refreshed(), latest[1]
        found = state.checked()
        model, summary = found.model, summarize(state, found, Tally(), np.zeros(0, int))
        index, target, earlier = self._table.cells.index, model.as_target(), self.findings
        guesses = no_guesses_yet(target, len(index), earlier.guesses if earlier else None)
        guesses.fill_in(index.get_indexer(state.table.cells.index), found.scores)
        numbers = [each["row"] for each in summary["suspects"]]
        places = pd.Index(self._table.row_numbers).get_indexer(numbers).tolist()
        given = {place: each.label for place, each in request.labels.items()}
        suspects = {
            place: (given.get(place), form_of(target).shown(each["likelier"]))
            for place, each in zip(places, summary["suspects"], strict=True)
        }
        gain = state.trainer.gain_from_doubling()
        findings = Findings(state, summary, model, gain, suspects, guesses)
        if self._to_assess is not None:
            self.findings = findings
            self._on_findings(summary)

    def _answer(self) -> None:
        """Block by block, first the rows that have no answer at all."""
        while (findings := self.findings) and (guesses := findings.guesses).is_stale.any():
            stale = np.flatnonzero(guesses.is_stale)
            order = np.argsort(~np.isnan(guesses.sureness[stale]), kind="stable")
            places = stale[order[:_ANSWERED_AT_ONCE]]
            guesses.fill_in(places, findings.model.scores(self._table.cells.iloc[places]))

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
        self._to_assess = self.findings = None

"""A confidence for each row that allows for how the labels were chosen."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.targets.calibration import Calibration
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.sampling.detect import Sampling
from tritrain.trust.sampling.shares import fit_shares
from tritrain.trust.support import Support

ENOUGH_DRAWN = 30  # Random rows that can speak for the table, whatever the other labels are.

_IF_HARD = 0.75  # Hiding a row that was picked for its difficulty costs more than a usual one.
_IF_EASY = 1.7
_IF_DOUBTED = 1.15
UNVOUCHED = 0.3  # The reserve where the labels speak for a corner of the table only.
_PICKED_WORTH = 0.2
_VOID_STRENGTH, _MOST_DOUBT = 1.5, 0.5


@dataclass(frozen=True, eq=False)
class Confidence:
    calibration: Calibration
    support: Support | None
    shares: np.ndarray | None  # Plausible class shares, if the labels were picked by class.


def fit_confidence(
    rows: Rows,
    order: np.ndarray,
    folds: Folds,
    held_out: HeldOut,
    sampling: Sampling,
    is_drawn: np.ndarray,
) -> Confidence:
    worth = 1 / np.bincount(folds.units)[folds.units] ** 0.5
    is_checked = is_drawn.sum() >= ENOUGH_DRAWN
    if is_checked and sampling.kind != "random":
        worth = worth * np.where(is_drawn, 1, 1 if sampling.hard else _PICKED_WORTH)
    calibration = Calibration.fit(held_out.labeled, folds.labels, worth)
    support = Support.fit(rows, order)
    if sampling.kind == "per class" and (sampling.can_estimate or is_checked):
        shares = fit_shares(held_out.labeled, folds.labels, is_drawn, held_out.probe, calibration)
        return Confidence(shares.calibration, support, shares.draws)
    if is_checked and not sampling.hard:
        return Confidence(calibration, support, None)

    temperature, reserve = calibration.temperature * _IF_EASY**sampling.ease, calibration.reserve
    if sampling.hard:
        temperature *= _IF_HARD**sampling.hard
    elif sampling.kind != "random" or sampling.void is not None:
        temperature = max(temperature, _IF_DOUBTED)
    if sampling.kind in ("apart", "block", "per class"):
        reserve = max(reserve, UNVOUCHED)
    if support and sampling.void is not None:
        support = support.doubting(
            rows.take(folds.probe), np.minimum(_VOID_STRENGTH * sampling.void, _MOST_DOUBT)
        )
    return Confidence(replace(calibration, temperature=temperature, reserve=reserve), support, None)

"""Files that earlier releases wrote still open, and predict as they did."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tritrain
from tritrain.methods.registry import METHODS
from tritrain.model.archive import FORMAT_VERSION
from tritrain.model.codec import stored_fields
from tritrain.model.stored_types import STORED_TYPES

FROZEN = Path(__file__).parent / "frozen"


@pytest.mark.parametrize(
    "path", sorted(FROZEN.glob("*/*.tritrain")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_frozen_file_predicts_as_it_did(path):
    if path.stem == "meaning" and not os.environ.get("TRITRAIN_TEST_ENCODER"):
        pytest.skip("needs the real sentence encoder")
    model, expected = tritrain.load(path), json.loads(path.with_suffix(".json").read_text())
    if "frame" in expected:
        X = pd.DataFrame(expected["frame"])
    else:
        X = np.pad(expected["array"], ((0, 0), (0, model.n_features_in_ - 3)))
    # The encoder's 8-bit arithmetic rounds differently on other processors and runtimes.
    noise = 0.02 if path.stem == "meaning" else 1e-4
    scores = getattr(model, "predict_proba", None) or model.scores
    assert_allclose(scores(X), expected["probabilities"], atol=noise)


def test_the_stored_names_and_fields_are_those_of_the_current_format():
    lines = (FROZEN / f"v{FORMAT_VERSION}" / "types.txt").read_text().splitlines()
    assert [f"{name}: {', '.join(stored_fields(name))}" for name in sorted(STORED_TYPES)] == lines


def test_every_method_is_frozen_in_the_current_format():
    assert set(METHODS) <= {path.stem for path in FROZEN.glob(f"v{FORMAT_VERSION}/*.tritrain")}

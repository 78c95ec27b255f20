"""Columns of text and of vectors, read by the tiny encoder of `conftest.py`."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

import tritrain
from tritrain import TrioClassifier
from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.features.views import MEANING, TERMS
from tritrain.methods.registry import METHODS, make_method
from tritrain.methods.trio.text.pool import Smoother
from tritrain.methods.trio.text.ridge import _solve_by_steps
from tritrain.trust.insight import column_influence

NAMES = np.array(["fruit", "tool", "animal"], object)


def fit(X, truth, n_labels, encoder="words", **settings):
    y = truth.where(truth.index < n_labels)
    return TrioClassifier(random_state=0, encoder=encoder, **settings).fit(X, y)


def accuracy(X, truth, n_labels, *args, **settings):
    return np.mean((fit(X, truth, n_labels, *args, **settings).transduction_ == truth)[n_labels:])


def learn(rows, codes, names):
    return TrioClassifier(random_state=0).learn(rows, codes, 3, names).model.probabilities(rows)


def test_meaning_carries_labels_to_words_that_no_labeled_row_has(topic_texts, tiny_encoder):
    X, truth = topic_texts(400)
    truth = truth.map({"fruit": "C1", "tool": "C2", "animal": "C3"})
    assert accuracy(X, truth, 9) < 0.55
    assert accuracy(X, truth, 9, tiny_encoder) > 0.95


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"trio"}))
def test_every_method_gains_from_meaning_and_can_be_saved(
    method, topic_texts, tiny_encoder, tmp_path
):
    (X, truth), (new, new_truth) = topic_texts(150), topic_texts(150, seed=1)
    y = truth.where(truth.index < 24)
    words = make_method(method).fit(X, y)
    meaning = make_method(method, {"encoder": tiny_encoder}).fit(X, y)
    assert meaning.score(new, new_truth) > words.score(new, new_truth) + 0.15
    tritrain.save(meaning, tmp_path / "model")
    assert_array_equal(tritrain.load(tmp_path / "model").predict(new), meaning.predict(new))


def test_names_alone_give_first_answers(topic_texts, tiny_encoder):
    rows, method = Rows.fit(topic_texts(300)[0], sentences=tiny_encoder), TrioClassifier()
    assert np.mean(learn(rows, np.full(300, -1), NAMES).argmax(axis=1) == np.arange(300) % 3) > 0.95
    assert method.learns_from_names(rows, NAMES)
    assert not method.learns_from_names(rows, ["C7", "C8", "C9"])
    assert not method.learns_from_names(Rows.fit(rows.original))
    assert not make_method("tri").learns_from_names(rows)
    with pytest.raises(InputError, match="names say nothing"):
        learn(rows, np.full(300, -1), np.array(["C7", "C8", "C9"]))


@pytest.mark.parametrize("labeled", [[0], [0, 3, 6], [0, 1, 3, 4, 6, 7]])
@pytest.mark.parametrize("more", [{}, {"noise": np.random.default_rng(0).normal(size=300)}])
def test_a_class_without_a_label_is_found_by_its_name(labeled, more, topic_texts, tiny_encoder):
    rows = Rows.fit(topic_texts(300)[0].assign(**more), sentences=tiny_encoder)
    truth = np.arange(300) % 3
    codes = np.where(np.isin(np.arange(300), labeled), truth, -1)
    assert np.mean(learn(rows, codes, NAMES).argmax(axis=1) == truth) > 0.85


def test_without_names_a_class_without_a_label_is_never_predicted(topic_texts, tiny_encoder):
    rows, truth = Rows.fit(topic_texts(300)[0], sentences=tiny_encoder), np.arange(300) % 3
    chances = learn(rows, np.where((np.arange(300) < 30) & (truth != 1), truth, -1), None)
    assert chances[:, 1].max() < 1e-3
    assert np.mean((chances.argmax(axis=1) == truth)[truth != 1]) > 0.95


def test_codes_earn_nothing_and_wrong_names_lose_to_the_labels(topic_texts, tiny_encoder):
    rows, truth = Rows.fit(topic_texts(300)[0], sentences=tiny_encoder), np.arange(300) % 3
    codes = np.where(np.arange(300) < 12, truth, -1)
    nameless = learn(rows, codes, None)
    for names in (["C7", "C8", "C9"], ["group 1", "group 2", "group 3"], ["a", "b", "c"]):
        assert_array_equal(learn(rows, codes, np.array(names)), nameless)
    assert np.mean(learn(rows, codes, np.roll(NAMES, 1)).argmax(axis=1) == truth) > 0.95


def test_a_useless_column_of_text_is_dropped(topic_texts, tiny_encoder, encoded):
    rng = np.random.default_rng(0)
    truth = pd.Series(rng.integers(2, size=400))
    numbers = pd.DataFrame(rng.normal(size=(400, 3)) + truth.to_numpy()[:, None]).add_prefix("x")
    table = numbers.assign(text=topic_texts(400)[0].text)
    model = fit(table, truth, 80, tiny_encoder)
    encoded.clear()
    chances = model.predict_proba(table.assign(text="frba kaz kaz kaz kaz kaz"))
    assert_allclose(chances, fit(numbers, truth, 80).predict_proba(numbers), atol=1e-12)
    assert encoded == []


def test_labels_that_hang_on_one_word_survive_the_topics(topic_texts, tiny_encoder):
    X = topic_texts(600, n_words=3)[0]
    assert accuracy(X, X.text.str.contains("kaz").astype(int), 150, tiny_encoder) > 0.97


def test_an_embedding_is_not_cut_to_its_main_axes():
    rng, truth = np.random.default_rng(0), pd.Series(np.arange(1200) % 60)
    points = rng.normal(size=(60, 200))[truth] + 2.2 * rng.normal(size=(1200, 200))
    centers = np.array([points[:180][truth[:180] == each].mean(axis=0) for each in range(60)])
    nearest_center = np.linalg.norm(points[:, None] - centers, axis=2).argmin(axis=1)
    table = pd.DataFrame({"image": list(points), "noise": rng.normal(size=1200)})
    assert accuracy(table, truth, 180) > np.mean((nearest_center == truth)[180:])


def test_rows_that_the_words_are_sure_of_are_never_encoded(topic_texts, tiny_encoder, encoded):
    (X, truth), (new, new_truth) = topic_texts(3000), topic_texts(500, seed=1)
    model = fit(X, truth, 30, tiny_encoder)
    assert len(encoded) < 2000 + 30 + 200
    encoded.clear()
    assert model.score(new, new_truth) > 0.97
    assert len(encoded) < 100
    unseen = pd.DataFrame({"text": ["fruit", "tool", "animal"]})  # No fitted text has these words.
    assert model.predict(unseen).tolist() == unseen.text.tolist()

    mixed = pd.concat([new[:20], unseen, pd.DataFrame({"text": [None]})])
    one_by_one = np.vstack([model.predict_proba(mixed[i : i + 1]) for i in range(len(mixed))])
    assert_allclose(one_by_one, model.predict_proba(mixed), atol=1e-9)


@pytest.mark.parametrize("method", ["trio", "tri"])
def test_shuffling_a_text_shuffles_its_meaning(method, topic_texts, tiny_encoder):
    X, rng = topic_texts(300)[0], np.random.default_rng(0)
    rows = Rows.fit(X.assign(noise=rng.normal(size=300)), sentences=tiny_encoder)
    codes = np.where(np.arange(300) < 60, np.arange(300) % 3, -1)
    influence = column_influence(make_method(method).learn(rows, codes, 3).model, rows, rng)
    assert influence[0] == pytest.approx(2 / 3, abs=0.12)
    assert influence[1] < 0.1


@pytest.mark.parametrize(
    "texts",
    [
        ["kaz kez kiz koz"] * 40,
        [f"w{n} x{n} y{n} z{n}" for n in range(40)],
        [None] * 30 + [f"kaz kez kiz {n}" for n in range(10)],
    ],
    ids=["constant", "no shared word", "mostly blank"],
)
@pytest.mark.parametrize("n_labels", [2, 9, 40])
def test_degenerate_texts(texts, n_labels, tiny_encoder):
    table = pd.DataFrame({"text": texts, "class": np.resize(["fruit", "tool"], 40)})
    table.loc[n_labels:, "class"] = None
    with np.errstate(all="raise"):
        model = tritrain.label(table, "class", text="text", encoder=tiny_encoder).model
        assert_allclose(model.predict_proba(table).sum(axis=1), 1)


def test_a_model_finds_its_encoder_elsewhere_and_refuses_another(
    topic_texts, tiny_encoder, other_encoder, encoded, tmp_path
):
    (X, truth), (new, new_truth) = topic_texts(120), topic_texts(30, seed=1)
    folder = shutil.copytree(tiny_encoder, tmp_path / "here")
    tritrain.save(fit(X, truth, 12, folder), tmp_path / "model")
    model, moved = tritrain.load(tmp_path / "model"), folder.rename(tmp_path / "there")
    with pytest.raises(InputError, match="its folder with --encoder"):
        model.predict(new)
    shutil.copytree(other_encoder, folder)
    with pytest.raises(InputError, match="checksum"):
        model.predict(new)
    with pytest.raises(InputError, match="checksum"):
        model.with_encoder_at(other_encoder).predict(new)
    assert model.with_encoder_at(moved).score(new, new_truth) > 0.9


def test_the_smoother_is_ridge_regression_without_each_row():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(30, 5)), rng.normal(size=(30, 2))
    targets -= targets.mean(axis=0)
    smoother, peer = Smoother({MEANING: points}, {MEANING: 1}, 2), Ridge(2, fit_intercept=False)
    expected = peer.fit(points, targets).predict(points)
    assert_allclose(smoother.fit(targets)({MEANING: points}), expected, atol=1e-4)
    expected = peer.fit(points[1:], targets[1:]).predict(points[:1])
    assert_allclose(smoother.leave_one_out(targets)[:1], expected, atol=1e-4)


def test_many_labels_are_solved_as_few_are():
    rng = np.random.default_rng(0)
    dense, terms, targets = (
        rng.normal(size=(50, 4)),
        rng.poisson(0.2, (50, 9)),
        rng.normal(size=(50, 3)),
    )
    views, mix = {MEANING: dense, TERMS: sparse.csr_array(terms)}, {MEANING: 0.25, TERMS: 0.75}
    kernel = 0.25 * dense @ dense.T + 0.75 * terms @ terms.T + 0.1 + np.eye(50)
    expected = np.linalg.solve(kernel, targets)
    assert_allclose(_solve_by_steps(views, mix, 1, targets), expected, atol=0.01)


def test_the_real_encoder_labels_tickets_from_their_names(real_encoder):
    things = {
        "billing": ["my invoice is wrong", "I was charged twice", "refund my payment"],
        "shipping": ["the parcel never came", "where is my package", "the courier is late"],
        "login": ["I forgot my password", "cannot sign in", "my account is locked"],
    }
    openings = ["Hello,", "Hi team,", "Urgent:", "Good morning,", "Help please,", "Again:"]
    texts = [f"{a} {b}" for each in things.values() for b in each for a in openings]
    rows = Rows.fit(pd.DataFrame({"ticket": texts}), sentences=real_encoder)
    answers = learn(rows, np.full(54, -1), np.array(list(things))).argmax(axis=1)
    assert np.mean(answers == np.arange(54) // 18) > 0.9


def test_text_and_numbers_that_each_tell_a_part_are_combined(topic_texts, tiny_encoder):
    (X, topic), rng = topic_texts(600), np.random.default_rng(0)
    is_large = rng.random(600) < 0.5
    table = X.assign(
        size=rng.normal(size=600) + 5 * is_large,
        other=topic_texts(601, 1)[0].text.sample(600, random_state=0).to_numpy(),
    )
    truth = topic + np.where(is_large, " 1", " 0")
    assert accuracy(table, truth, 90, tiny_encoder) > 0.9  # Either alone gives at most a half.


def test_many_classes_with_many_labels_keep_up_with_logistic_regression():
    rng = np.random.default_rng(0)
    truth = pd.Series(rng.choice(60, 1500, p=np.arange(10, 70) / np.arange(10, 70).sum()))
    points = rng.normal(size=(60, 16))[truth] + 0.7 * rng.normal(size=(1500, 16))
    peer = LogisticRegression(max_iter=500).fit(points[:900], truth[:900])
    table = pd.DataFrame({"image": list(points), "noise": rng.normal(size=1500)})
    assert accuracy(table, truth, 900) > peer.score(points[900:], truth[900:]) - 0.02


def test_new_rows_are_as_confident_as_the_tables_own(topic_texts, tiny_encoder):
    (X, truth), rng = topic_texts(1200), np.random.default_rng(0)
    rare = rng.integers(1500, size=(1200, 4))  # Words that only a few rows share.
    X["text"] += [" " + " ".join(f"w{n}" for n in each) for each in rare]
    truth = truth.where(rng.random(1200) > 0.3, rng.permutation(truth.tolist()))
    confidence = fit(X[:800], truth[:800], 90, tiny_encoder).predict_proba(X).max(axis=1)
    assert confidence[800:].mean() == pytest.approx(confidence[90:800].mean(), abs=0.02)


def test_a_few_labels_of_doubtful_rows_do_not_undo_the_names(topic_texts, tiny_encoder):
    (X, _), truth = topic_texts(300), np.arange(300) % 3
    X.loc[:5, "text"] = ["kaz kez kiz", "laz lez liz", "maz mez miz", "kaz laz", "kez lez", "naz"]
    rows = Rows.fit(X, sentences=tiny_encoder)
    for n_labels in (2, 3, 6):
        codes = np.where(np.arange(300) < n_labels, truth, -1)
        assert np.mean(learn(rows, codes, NAMES).argmax(axis=1) == truth) > 0.9


@pytest.mark.parametrize(("n_axes", "has_three_members"), [(8, True), (200, False)])
def test_only_a_vector_of_few_axes_also_gets_the_three_members(n_axes, has_three_members):
    rng, truth = np.random.default_rng(0), np.arange(600) % 3
    hidden = rng.normal(size=(600, n_axes)) + 4 * np.eye(n_axes)[truth]
    X = pd.DataFrame({"vector": list(hidden @ rng.normal(size=(n_axes, 256)))})
    model = TrioClassifier(random_state=0).fit(X, np.where(np.arange(600) < 30, truth, -1))
    assert (getattr(model.model_, "plain", True) is not None) == has_three_members
    assert np.mean(model.transduction_ == truth) > 0.9

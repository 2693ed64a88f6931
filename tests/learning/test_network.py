import numpy as np
import pytest

from reel_db.learning.network import Network, list_softmax, sigmoid, softmax
from reel_db.learning.optimiser import Schedule, new_network, tuned
from reel_db.learning.targets import BinaryTargets, ClassTargets, ListTargets

SCHEDULE = Schedule(epochs=1, rate=0.03, decay=0.0001, min_steps=200)
X = np.random.default_rng(0).normal(size=(600, 3))
FEATURES = {"pair": X[:, :2], "single": X[:, 2]}
LABELS = np.stack([X[:, 0] * X[:, 1] > 0, X[:, 2] > 0], axis=1)
ONES = np.ones(len(X))


@pytest.fixture(scope="module")
def network():
    return new_network(FEATURES, BinaryTargets(LABELS, ONES), 8, SCHEDULE, members=2)


def test_sigmoid_outputs_learn_what_no_line_separates(network):
    assert ((sigmoid(network.logits(FEATURES)) > 0.5) == LABELS).mean(axis=0).min() > 0.93


def test_a_softmax_learns_classes():
    labels = X.argmax(axis=1)
    fitted = new_network(FEATURES, ClassTargets(np.eye(3, dtype=bool)[labels], ONES), 4, SCHEDULE)
    assert (softmax(fitted.logits(FEATURES)).argmax(axis=1) == labels).mean() > 0.95


def test_a_list_learns_its_best_row_or_none():
    group, merit = np.arange(len(X)) // 3, X[:, 2]
    right = (merit == merit.reshape(-1, 3).max(axis=1)[group]) & (merit > 0.5)
    fitted = new_network(FEATURES, ListTargets(group, right, np.ones(200), 0 * ONES), 4, SCHEDULE)
    probability, none = list_softmax(fitted.logits(FEATURES)[:, 0], group, 200)
    assert ((probability > 0.5) == right).mean() > 0.95
    assert ((none > 0.5) != right.reshape(-1, 3).any(axis=1)).mean() > 0.9


def test_tuning_follows_new_labels(network):
    changed = tuned(network, FEATURES, BinaryTargets(~LABELS, ONES), SCHEDULE)
    assert ((changed.logits(FEATURES) > 0) != LABELS).mean() > 0.9


def test_a_packed_network_gives_the_same_logits(network):
    assert (Network.unpack(network.pack("n"), "n").logits(FEATURES) == network.logits(FEATURES)).all()


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (FEATURES | {"other": ONES}, r"\['other'\] are unknown"),
        ({"pair": X[:, :2]}, r"\['single'\] missing"),
        (FEATURES | {"pair": X}, "widths"),
    ],
)
def test_other_features_are_refused(network, features, message):
    with pytest.raises(ValueError, match=message):
        network.logits(features)


def test_sparse_features_give_the_same_logits(network):
    features = {name: values * (values > 1) for name, values in FEATURES.items()}
    assert network.sparse_logits(features) == pytest.approx(network.logits(features), abs=1e-5)

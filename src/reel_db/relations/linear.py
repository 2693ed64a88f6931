"""Multinomial logistic regression over sparse features, with "no relation" as its base, whose logit is 0."""

import numpy as np
from scipy import sparse

from reel_db.arrays import Bools, Floats


def _normaliser(logits: Floats) -> Floats:
    """ln(sum of e^logit) of each row."""
    top = logits.max(axis=1, keepdims=True)
    normaliser: Floats = top + np.log(np.exp(logits - top).sum(axis=1, keepdims=True))
    return normaliser


def fit(
    matrix: sparse.csr_array, allowed: Bools, penalty: float, iterations: int, weight: Floats | None = None
) -> Floats:
    """A weight for each column of the matrix and each label but the first, which is "no relation".

    `allowed` has a row for each example and a column for each label. Where it allows several, any one is right.
    """
    from scipy.optimize import minimize

    shape = (matrix.shape[1], allowed.shape[1] - 1)
    counts = np.ones((len(allowed), 1)) if weight is None else weight[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        logits = np.pad(matrix @ flat.reshape(shape), ((0, 0), (1, 0)))
        right = np.where(allowed, logits, -np.inf)
        total, right_total = _normaliser(logits), _normaliser(right)
        error = (np.exp(logits - total) - np.exp(right - right_total)) * counts
        value = (counts * (total - right_total)).sum() + penalty / 2 * flat @ flat
        return float(value), (matrix.T @ error[:, 1:]).ravel() + penalty * flat

    fitted = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options={"maxiter": iterations})
    return np.asarray(fitted.x).reshape(shape)

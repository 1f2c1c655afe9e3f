"""EM for a batch of samples and starts at once.

A component's squared distance is linear in the features 1, z and zzᵀ of a row, and its M-step
needs only their weighted sums. So each step is two matrix products. `theta` has the shape
(2 + d + d², k, starts, samples), and holds log weights, degrees of freedom, centres and matrices.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import special

from ..._base.checks import Array
from ..._families.elliptical import Elliptical
from ..model import PENALTY_CAP, Model
from ..optimiser import Optimum
from ..settings import Stopping

#: The E-step works on blocks of about this many numbers, which stay in the processor's cache.
BLOCK = 80_000
#: Up to this many features are stored. Those of a larger table are worked out block by block.
STORED = 20_000_000
#: No component is narrower than this many steps of a rounded column, given the other columns. Its
#: density then sums over the grid to at most 1.015, so that it gains little by lying on one value.
LEAST_STEPS = 0.5
#: Estimated degrees of freedom start at the middle one of these, and stay between the others.
DF = 1.0, 20.0, 200.0
#: One step changes their logarithm by no more than this.
DF_STEP = 0.7
#: A component that has lost all its rows keeps this many, and so a finite logarithm.
EMPTY = 1e-9
#: Starts are ranked as they would be after this many more steps like the last, which is taken to
#: gain no more than this: the first steps from a poor start say little of the later ones.
LOOK_AHEAD, MOST_GAIN = 2, 5

pairs = cache(np.triu_indices)


def parts(theta: Array) -> tuple[Array, Array, Array, Array]:
    """Views of the log weights, degrees of freedom, centres and matrices."""
    d = int(np.sqrt(len(theta) - 2))
    return theta[0], theta[1], theta[2 : 2 + d], theta[2 + d :].reshape(d, d, *theta.shape[1:])


def inverted(matrices: Array) -> tuple[Array, Array]:
    """Inverses and log determinants of matrices along the first two axes, by the sweep operator.

    On thousands of small matrices it is several times as quick as LAPACK.
    """
    swept, pivots = matrices.copy(), np.empty(matrices.shape[1:])
    for i in range(len(swept)):
        pivots[i] = swept[i, i]
        row = swept[i] / pivots[i]
        swept -= swept[i, :, None] * row
        swept[i], swept[:, i], swept[i, i] = row, row, -1 / pivots[i]
    return -swept, np.sum(np.log(pivots), axis=0)


def _features(z: Array) -> Array:
    samples, d, n = z.shape
    features = np.empty((samples, 1 + d + len(pairs(d)[0]), n), z.dtype)
    features[:, 0], features[:, 1 : 1 + d], top = 1, z, 1 + d
    for i in range(d):
        np.multiply(z[:, i, None], z[:, i:], out=features[:, top : top + d - i])
        top += d - i
    return features


class Batch:
    """Samples `z` of shape (samples, d, n), with the moves in `z` that steps of rounding make."""

    def __init__(self, z: Array, steps: Array) -> None:
        self.z, self.steps, (_, self.d, self.n) = z, steps, z.shape
        self.n_features = (self.d + 1) * (self.d + 2) // 2
        self.stored = _features(z) if len(z) * self.n * self.n_features <= STORED else None

    def blocks(self, width: int) -> Iterator[tuple[slice, slice, Array]]:
        """Some samples, some of their rows, and the features there, for `width` components."""
        length = max(BLOCK // (width + self.n_features // 4), 256)
        count = max(length // self.n, 1)
        for samples in (slice(i, i + count) for i in range(0, len(self.z), count)):
            for rows in (slice(i, i + length) for i in range(0, self.n, length)):
                where = samples, slice(None), rows
                features = _features(self.z[where]) if self.stored is None else self.stored[where]
                yield samples, rows, features

    def moments(self, weights: Array) -> Array:
        """Sums of the features under `weights`, of shape (samples, k, starts, n)."""
        flat = weights.reshape(len(weights), -1, self.n)
        sums = np.zeros((*flat.shape[:2], self.n_features))
        for samples, rows, features in self.blocks(flat.shape[1]):
            sums[samples] += flat[samples, :, rows] @ features.mT
        return sums.reshape(*weights.shape[:3], -1).transpose(3, 1, 2, 0)


class Expectation:
    """The E-step from `theta`. With `keep`, it also has each row's part in it."""

    def __init__(self, family: Elliptical, batch: Batch, theta: Array, keep: bool = False) -> None:
        log_weights, df, loc, matrices = parts(theta)
        (k, starts, count), d, dtype = log_weights.shape, batch.d, batch.z.dtype
        self.precision, self.logdet = _resolved(family, matrices, batch.steps)
        (i, j), pull = pairs(d), (self.precision * loc).sum(axis=1)
        squares = self.precision[i, j] * (2 - (i == j))[:, None, None, None]
        linear = np.concatenate([(pull * loc).sum(axis=0)[None], -2 * pull, squares])
        offset = log_weights - self.logdet / 2 + family._log_constant(d, df)
        if family._heavy:  # The product is then 1 + q / df, and otherwise the log density itself.
            linear /= df
            linear[0] += 1
            power, shift = (a.transpose(2, 0, 1)[..., None].astype(dtype) for a in (df + d, offset))
        else:
            linear /= -2
            linear[0] += offset
        linear = (
            linear.transpose(3, 1, 2, 0).astype(dtype, order="C").reshape(count, k * starts, -1)
        )

        moments, loglik = np.zeros(linear.shape), np.zeros((count, starts))
        size, logs = np.zeros((2, count, k, starts))
        if keep:
            self.shares = np.empty((count, k, starts, batch.n), dtype)
            self.trust = np.ones((count, starts, batch.n), dtype)
            self.log_density = np.empty_like(self.trust)
        for samples, rows, features in batch.blocks(k * starts):
            joint = (linear[samples] @ features).reshape(len(features), k, starts, -1)
            if family._heavy:
                spread = _at_least(joint, 1)
                log_spread = np.log(spread)
                joint = log_spread * (power[samples] / -2)
                joint += shift[samples]
            log_density = _normalise(joint)
            loglik[samples] += log_density.sum(axis=-1)
            if keep:
                self.shares[samples, ..., rows] = joint
                self.log_density[samples, :, rows] = log_density
            if family._heavy:
                size[samples] += joint.sum(axis=-1)
                logs[samples] += np.vecdot(joint, log_spread)
                joint /= spread
                if keep:
                    self.trust[samples, :, rows] = joint.sum(axis=1)
            moments[samples] += joint.reshape(len(joint), k * starts, -1) @ features.mT
        self.loglik = loglik.T
        self.moments = moments.reshape(count, k, starts, -1).transpose(3, 1, 2, 0).copy()
        self.size, self.df = self.moments[0], df
        if family._heavy:
            self.moments *= 1 + d / df
            self.size = size.transpose(1, 2, 0)
        if family._estimates_df:
            excess = (self.moments[0] + logs.transpose(1, 2, 0)).sum(axis=0) / batch.n - 1
            self.df = _next_df(df[0], d, excess)


def _at_least(values: Array, least: float) -> Array:
    """Clip in place. NumPy compares with a row several times as quickly as with a scalar."""
    return np.maximum(values, np.full(values.shape[-1], least, values.dtype), out=values)


def _normalise(joint: Array) -> Array:
    """Turn logs into shares along axis 1, in place, and return the log of their sum."""
    top = joint.max(axis=1, keepdims=True)
    joint -= top
    # Exponentials that underflow are slow, and add nothing.
    np.exp(_at_least(joint, -60), out=joint)
    total = joint.sum(axis=1, keepdims=True)
    joint /= total
    return (top + np.log(total))[:, 0]


def _resolved(family: Elliptical, matrices: Array, steps: Array) -> tuple[Array, Array]:
    """Widen, in place, any matrix that is narrower than the rounding, and invert them all."""
    precision, logdet = inverted(matrices)
    if not len(steps):
        return precision, logdet
    outer = steps[:, :, None] * steps[:, None]
    lack = np.maximum(LEAST_STEPS**2 - 1 / np.tensordot(outer, precision), 0)
    if not lack.any():
        return precision, logdet
    extra = np.tensordot(outer, lack, (0, 0))
    if family.covariance == "spherical":
        extra = np.multiply.outer(np.eye(len(extra)), extra.max(axis=(0, 1)))
    matrices += extra
    return inverted(matrices)


def _next_df(df: Array, d: int, excess: Array) -> Array:
    """A scoring step in log df, with the matrices free to change their scale alongside."""
    score = (special.digamma((df + d) / 2) - special.digamma(df / 2) - excess) / 2
    information = (special.zeta(2, df / 2) - special.zeta(2, (df + d) / 2)) / 4
    information -= d * (df + d + 4) / (2 * df * (df + d) * (df + d + 2))
    return np.clip(df * np.exp(np.clip(score / (df * information), -DF_STEP, DF_STEP)), *DF[::2])


def penalty(model: Model, n: int, theta: Array, found: Expectation) -> tuple[Array, Array, Array]:
    """The penalty, the typical matrix, and how many rows from it each component is given.

    As in one dimension, with Stein's loss against the typical matrix as the discrepancy.
    """
    log_weights, _, loc, matrices = parts(theta)
    weights, d = np.exp(log_weights), len(loc)
    typical = (matrices * weights).sum(axis=2, keepdims=True)
    logdet = (weights * found.logdet).sum(axis=0)
    typical *= np.exp((logdet - inverted(typical)[1]) / d)
    loss = (typical * found.precision).sum(axis=(0, 1)) - d - logdet + found.logdet
    # Any m rows are flat in d + 1 − m directions, so a spike gains at most (d + 1)²/8 log t.
    strength, cap = model.scale_penalty or n**-0.5, PENALTY_CAP * (d + 1) ** 2 / 4
    cost = strength / cap * np.maximum(loss, 0)
    on_weights = model.weight_penalty * (log_weights + np.log(len(weights)))
    return (cap * np.log1p(cost) - on_weights).sum(axis=0), typical, 2 * strength / (1 + cost)


def m_step(
    model: Model,
    batch: Batch,
    moments: Array,
    df: Array,
    prior: Array,
    typical: Array | None = None,
) -> Array:
    """The parameters for these sums of features, and `prior` rows from the `typical` matrix."""
    d, structure, (i, j) = batch.d, model.family.covariance, pairs(batch.d)  # type: ignore[attr-defined]
    theta = np.empty((2 + d + d * d, *moments.shape[1:]))
    log_weights, new_df, loc, scatter = parts(theta)
    size, diagonal = moments[0] + EMPTY, (np.arange(d),) * 2
    log_weights[:], new_df[:] = weight_step(model, size), df
    loc[:] = moments[1 : 1 + d] / size
    scatter[i, j] = scatter[j, i] = moments[1 + d :]
    # A ridge just above the rounding error keeps every matrix positive definite.
    ridge = np.finfo(batch.z.dtype).eps ** 0.75
    scatter[diagonal] = scatter[diagonal] * (1 + ridge) + ridge**2 * size
    scatter -= loc[:, None] * moments[1 : 1 + d]
    if typical is None or structure == "tied":
        typical = scatter.sum(axis=2, keepdims=True) / size.sum(axis=0)
    scatter[:] = typical if structure == "tied" else (scatter + prior * typical) / (size + prior)
    if structure in ("diag", "spherical"):
        variances = scatter[diagonal]
        scatter[:] = 0
        scatter[diagonal] = variances if structure == "diag" else variances.mean(axis=0)
    return theta


def weight_step(model: Model, size: Array) -> Array:
    size = size + model.weight_penalty + EMPTY
    return np.log(size / size.sum(axis=0))


def from_shares(model: Model, batch: Batch, shares: Array, df: Array | None = None) -> Array:
    """The start in which the components have these `shares`: (samples, k, starts, n)."""
    if df is None:
        df = np.array(getattr(model.family, "df", np.inf) or DF[1])
    return m_step(model, batch, batch.moments(shares), df, np.array(1.0))


def maximise(model: Model, batch: Batch, theta: Array, stopping: Stopping, most: int) -> Optimum:
    """Iterate from the starts `theta`, at `most` so many times, and drop those that fall behind."""
    family: Elliptical = model.family  # type: ignore[assignment]
    value, settled = np.full(theta.shape[2:], -np.inf), np.zeros(theta.shape[2:], bool)
    for iteration in range(1, most + 1):
        found = Expectation(family, batch, theta)
        cost, typical, prior = penalty(model, batch.n, theta, found)
        gain, value = found.loglik - cost - value, found.loglik - cost
        # The objective may pause as it turns, since the typical matrix moves. So it takes two.
        small = np.abs(gain) < stopping.tolerance
        converged, settled = small & settled, small
        if converged.all() or iteration == most:
            break
        theta = m_step(model, batch, found.moments, found.df, prior, typical)
        theta[0] = weight_step(model, found.size)
        if (keep := stopping.survivors.get(iteration, len(value))) < len(value):
            best = np.argsort(
                -(value + LOOK_AHEAD * np.minimum(gain, MOST_GAIN)), axis=0, kind="stable"
            )
            theta, value, settled = Optimum(theta, value, settled).pick(best[:keep])
            theta = np.ascontiguousarray(theta)
    return Optimum(theta, value, converged)

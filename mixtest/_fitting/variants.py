"""Stochastic and median variants of EM, after Gorshenin, Korolev and Tursunbaev (2008).

Each changes one half of the EM step. A stochastic variant draws every observation's component
instead of sharing it out. A median variant takes each component's weighted median, and
√(π/2) times the mean absolute deviation about it. All start from the EM fit.
"""

import numpy as np
from scipy import special

from .._base.checks import Array
from .._base.messages import InputError, Option
from .._data.batch import Batch
from .._data.data import Data, require_whole_counts
from .likelihood import EMPTY, Expectation, contributions
from .model import Model
from .optimiser import Optimum
from .sums import normalise

ALGORITHMS = ("em", "sem", "median-em", "median-sem")
#: A stochastic variant averages this many steps, after discarding a quarter as many.
STEPS = 400
#: A median variant has settled if its last quarter averages within this of all those steps.
SETTLED = 0.01
#: The expectations in a median variant's standard errors take this many points a component.
POINTS = 2000


def check_algorithm(algorithm: str, data: Data) -> None:
    if algorithm == "em":
        return
    if algorithm.endswith("sem"):
        require_whole_counts(data.sample)
    if "median" in algorithm:
        data.named.from_medians(np.zeros(1), np.ones(1))
    if data.window or data.covariates or ("median" in algorithm and not data.single.all()):
        recorded = " and ".join(data.recording.describe())
        raise InputError(
            "algorithm",
            Option("algorithm", algorithm),
            f" is not defined for values that are {recorded}. Use ",
            Option("algorithm", "em"),
            ".",
        )


def vary(
    data: Data, model: Model, start: Array, algorithm: str, rng: np.random.Generator
) -> Optimum:
    """Iterate from `start`: to convergence, or for a stochastic variant to an average."""
    stochastic, median, chain = algorithm.endswith("sem"), "median" in algorithm, [start]
    while len(chain) <= STEPS * 5 // 4:
        chain.append(_step(data, model, chain[-1], median, rng if stochastic else None))
        if not stochastic and np.abs(chain[-1] - chain[-2]).max() < 1e-10:
            return Optimum(chain[-1], np.zeros(1), np.ones(1, bool))
    # A median jumps between observations, so it too can circle a point without landing on it.
    tail = np.array(chain[-STEPS:])
    theta = np.array([np.log(np.exp(tail[:, 0]).mean(axis=0)), *tail[:, 1:].mean(axis=0)])
    settled = stochastic or np.abs(tail[-STEPS // 4 :].mean(axis=0) - theta).max() < SETTLED
    return Optimum(theta, np.zeros(1), np.full(1, settled))


def _step(
    data: Data, model: Model, theta: Array, median: bool, rng: np.random.Generator | None
) -> Array:
    family, batch = model.family, data.batch
    shares, scores, counts = contributions(family, batch, theta)
    normalise(shares)
    drawn = None if rng is None else rng.multinomial(counts[0].astype(int), shares[:, 0].T).T
    # k stays fixed: a draw that would all but empty a component gives way to the E-step.
    shares = counts * shares if drawn is None or drawn.sum(axis=1).min() < 2 else drawn[:, None]
    size = shares.sum(axis=-1) + EMPTY
    means = np.vecdot(shares, scores) / size
    if median:
        # The M-step applies the ties and the penalty, given the scores of a normal sample with the
        # mean and the standard deviation that the medians stand for.
        loc, scale = family.from_medians(*_medians(batch, shares[:, 0]))
        points = loc[:, None, None] + scale[:, None, None] * np.array([-1, 1])
        means = contributions(family, Batch.of_rows(points), theta)[1].mean(axis=-1)
    return model.m_step(theta, theta, Expectation(np.zeros(1), size, means), batch.n)[1]


def _medians(batch: Batch, shares: Array) -> tuple[Array, Array]:
    """Each component's median, placed within its rounding step, and mean deviation about it."""
    x, width = batch.x[0], np.zeros(batch.x.size)
    if batch.intervals:
        x, width = np.r_[x, batch.intervals.x], np.r_[width, batch.intervals.width]
    order = np.argsort(x, kind="stable")
    x, width, shares = x[order], width[order], shares[:, order]
    reached, rows = np.cumsum(shares, axis=1), np.arange(len(shares))
    i = (reached >= reached[:, -1:] / 2 * (1 - 1e-12)).argmax(axis=1)
    beyond = (reached[rows, i] - reached[:, -1] / 2) / (shares[rows, i] + EMPTY)
    median = x[i] + (0.5 - beyond) * width[i]
    return median, np.vecdot(shares, np.abs(x - median[:, None])) / (reached[:, -1] + EMPTY)


def median_information(model: Model, theta: Array, n: float) -> Array:
    """Godambe's information of a median variant's estimating equations, under the fit.

    If ψ are those equations and s the scores, it is n E[s ψᵀ] E[ψ ψᵀ]⁻¹ E[ψ sᵀ].
    """
    family, weights = model.family, np.exp(theta[0, :, :, None])
    loc, scale = family.to_values(theta[1:, :, :, None])
    x = (loc + scale * special.ndtri((np.arange(POINTS) + 0.5) / POINTS)).reshape(1, -1)
    chances = np.repeat(weights.ravel() / POINTS, POINTS)
    shares, scores, _ = contributions(family, Batch.of_rows(x), theta)
    normalise(shares)
    z = (x - loc) / scale
    equations = np.array([np.sign(z), family.from_medians(np.zeros(1), np.abs(z))[1] - 1])
    directions = model.ties(theta.shape[1]).directions()
    s, psi = (
        np.tensordot(directions, np.concatenate([[shares - weights], shares * own]))[:, 0]
        for own in (scores, equations)
    )
    cross = (psi * chances) @ s.T
    return n * cross.T @ np.linalg.pinv((psi * chances) @ psi.T, hermitian=True) @ cross

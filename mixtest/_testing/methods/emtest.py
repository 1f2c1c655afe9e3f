"""The EM-test of Chen, Li and Fu: double every component, then take a few EM steps.

Component h of the null fit has the children h and k + h in the doubled mixture. The first
child's share β of their weight starts at 0.1, 0.3 or 0.5.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..._base import checks as check
from ..._base.checks import Array
from ..._base.messages import InputError, Option
from ..._fitting.likelihood import e_step, log_density
from ..._fitting.model import Model
from ..._fitting.optimiser import maximise
from ..._fitting.search import Fits, in_order
from ..._fitting.settings import Stopping
from ..._fitting.starts import clusters, pieces
from ..._fitting.ties import Ties
from ..limits import Limit
from . import emtuning
from .base import CALIBRATIONS, Method

#: The first stage, for one sample and for a batch. One sample can afford more starts for longer.
ALONE = Stopping(1e-3, {8: 20}), Stopping(1e-6)
BATCHED = Stopping(1e-3, {2: 7, 5: 3}), Stopping(1e-3)
#: With more iterations the statistic drifts from its limiting distribution.
LIMIT_ITERATIONS = 5
#: Starts for one pair: β, then each child's position (a normal score) and relative width.
STARTS = np.array(
    [
        (beta, side * score, width, -side * score * beta / (1 - beta), other)
        for beta, spots in {
            0.1: [
                (0, 0.4, 1.05),
                (0, 1.8, 0.9),
                (0.7, 0.3, 1.05),
                (1.3, 0.35, 0.95),
                (1.8, 0.7, 0.8),
            ],
            0.3: [(0, 0.55, 1.15), (0.6, 0.5, 1.05), (0.9, 0.9, 0.75)],
            0.5: [(0, 0.7, 1.25), (0.65, 0.75, 0.75)],
        }.items()
        for score, width, other in spots
        for side in ((-1, 1) if score and beta < 0.5 else (1,))
    ]
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Doubled(Model):
    """The doubled mixture. Its arrays have an entry for each child and row."""

    #: The parent's parameters, the ends of its interval, and the strength of the penalty that
    #: draws a child's width to its parent's.
    parents: Array
    ends: Array
    strength: Array
    #: In the first stage β is held, and the children stay in their parent's interval.
    first_stage: bool = True

    def for_rows(self, rows: Array) -> Self:
        arrays = {name: getattr(self, name)[..., rows] for name in ("parents", "ends", "strength")}
        return replace(self, **arrays)

    def weight_step(self, theta: Array, size: Array) -> tuple[Array, Array]:
        k, c = len(size) // 2, self.weight_penalty
        beta, both = 1 / (1 + np.exp(theta[0, k:] - theta[0, :k])), size[:k] + size[k:]
        penalty = c * np.log(2 * np.minimum(beta, 1 - beta)).sum(axis=0)
        if not self.first_stage:
            beta = np.clip(0.5, size[:k] / (both + c), (size[:k] + c) / (both + c))
        return penalty, np.log(np.vstack([beta * both, (1 - beta) * both]))

    def spike_powers(self, ties: Ties) -> list[tuple[int, float]]:
        return self.family.spike_powers()

    def spike_penalty(self, theta: Array, i: int, n: float) -> tuple[Array, Array, Array]:
        log_ratio = 2 * self.family.parameters[i].width * (self.parents[1 + i] - theta[1 + i])
        # A shared width is penalised once.
        strength = self.strength / (len(log_ratio) if self.family.parameters[i].shared else 1)
        ratio = np.exp(log_ratio)
        return (strength * (ratio - log_ratio - 1)).sum(axis=0), ratio, 2 * strength

    def _centres(self, theta: Array) -> Array:
        return self.family.centre(*self.family.to_values(theta[1:]))

    def held_still(self, theta: Array, resolved: Array, scores: Array, ties: Ties) -> Array | None:
        held = super().held_still(theta, resolved, scores, ties)
        if self.first_stage and theta.shape[1] > 2:
            held = np.zeros(scores.shape, bool) if held is None else held.copy()
            end = np.where(scores[0] < 0, *self.ends)
            held[0] |= np.abs(self._centres(theta) - end) < 1e-9
        return held

    def constrain(self, theta: Array, ties: Ties) -> None:
        if self.first_stage and theta.shape[1] > 2:
            values, centres = self.family.to_values(theta[1:]), self._centres(theta)
            inside = np.clip(centres, *self.ends)
            moved = self.family.to_linked(self.family.moved(values, centres, inside))
            np.copyto(theta[1:], moved, where=inside != centres)
        super().constrain(theta, ties)


@dataclass(frozen=True)
class EMTest(Method):
    """`iterations` counts the maximisation with β held as the first."""

    iterations: int = 3
    calibration: str = "auto"
    name = "em"
    title = "EM"

    def __post_init__(self) -> None:
        check.integer("iterations", self.iterations, 1, 100)
        check.choice("calibration", self.calibration, CALIBRATIONS)

    def heading(self, noun: str = "test") -> str:
        return f"EM-{noun}"

    def statistic(self, fits: Fits) -> Array:
        family, k, batch = fits.family, fits.k, fits.batch
        null = in_order(family, fits.fit(k).theta)
        model = _doubled(fits, null)
        alone = len(batch) == 1
        quick, exact = ALONE if alone else BATCHED

        # Split one parent at a time. Neighbours interact, so a lone sample, which can afford it,
        # carries several candidates along and goes round twice.
        candidates = model.parents[:, :, None].copy()
        candidates[0] -= np.log(2)
        for h in [*range(k)] * (2 if alone and k > 1 else 1):
            pairs = _children(fits, null, h)
            starts = np.repeat(
                candidates if alone else candidates[:, :, :1], pairs.shape[2], axis=2
            )
            starts[:, h::k] = np.tile(pairs, (1, 1, starts.shape[2] // pairs.shape[2], 1))
            found = maximise(
                model, fits.coarse, np.concatenate([candidates, starts], axis=2), quick
            )
            candidates = found.distinct(4 if alone else 3).theta
        found = maximise(model, batch, candidates, exact)

        theta = found.theta.reshape(len(null), 2 * k, -1)
        rows = np.arange(theta.shape[2]) % len(batch)
        model, repeated = replace(model.for_rows(rows), first_stage=False), batch[rows]
        for _ in range(self.iterations):
            point = model.em_step(repeated, theta)
            theta = point.theta + point.step
        best = point.value.reshape(found.value.shape).max(axis=0)
        return self.tied(2 * (best - e_step(family, batch, null).loglik))

    def limit(self, fits: Fits) -> Limit | None:
        if self.calibration == "simulated":
            return None
        if self.calibration == "auto":
            accurate = self.iterations <= LIMIT_ITERATIONS and emtuning.limit_is_accurate(fits)
            return emtuning.published_limit(fits) if accurate else None
        if limit := emtuning.published_limit(fits):
            return limit
        raise InputError(
            "no-limit",
            f"The EM-test has no published limiting distribution for k = {fits.k} with "
            f"{fits.family} components; use ",
            Option("calibration", "auto"),
            ".",
        )

    def details(self, fits: Fits) -> dict[str, Any]:
        weight_penalty, strength = emtuning.penalties(fits, fits.source.theta)
        return {"weight_penalty": weight_penalty, "scale_penalty": float(np.ravel(strength)[0])}


def _doubled(fits: Fits, null: Array) -> Doubled:
    """The model in which each parent's interval reaches halfway to its neighbours."""
    family, (weight_penalty, strength) = fits.family, emtuning.penalties(fits, null)
    centres = family.centre(*family.to_values(null[1:]))
    cuts, edge = (centres[1:] + centres[:-1]) / 2, np.full((1, null.shape[2]), np.inf)
    ends = np.array([np.vstack([-edge, cuts]), np.vstack([cuts, edge])])
    parents, ends = np.tile(null, (1, 2, 1)), np.tile(ends, (1, 2, 1))
    strength = np.broadcast_to(strength, parents[0].shape)
    return Doubled(family, weight_penalty, parents=parents, ends=ends, strength=strength)


def _children(fits: Fits, null: Array, h: int) -> Array:
    """Starting pairs of children for parent h, with an axis over the starts before the rows'."""
    family, batch, parent = fits.family, fits.coarse.as_points, null[:, h : h + 1]
    ways = STARTS.copy()
    ways[:, 2::2] = family.relative_widths(ways[:, 2::2])
    ways = ways[(ways[:, 1:3] != ways[:, 3:]).any(axis=1)]
    one, two = (pieces(family, parent, ways[:, i], ways[:, i + 1])[:, 0] for i in (1, 3))
    beta = ways[:, :1]
    if family.relative_widths(0.25) != 1:  # A narrow child must start on the cluster it is to fit.
        near = parent if len(batch.x) > 1 else in_order(family, fits.source.theta)[:, h : h + 1]
        candidates = pieces(family, near, np.linspace(-2.2, 2.2, 29), 0.25)[:, 0]
        density = log_density(family, batch, null)
        narrow = clusters(family, batch, candidates, density, 2 if len(batch) > 1 else 6)
        one = np.concatenate([one, narrow], axis=1)
        two = np.concatenate([two, np.broadcast_to(parent, narrow.shape)], axis=1)
        beta = np.vstack([beta, np.full((narrow.shape[1], 1), 0.1)])
    one[0], two[0] = parent[0] + np.log(beta), parent[0] + np.log1p(-beta)
    return np.stack([one, two], axis=1)

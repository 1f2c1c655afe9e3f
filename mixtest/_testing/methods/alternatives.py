"""The mixtures over which the average likelihood ratio is taken, and their prior."""

from dataclasses import dataclass

import numpy as np

from ..._base.checks import Array
from ..._data.batch import Batch
from ..._fitting.likelihood import joint
from ..._fitting.replicates import NullModel
from ..._fitting.starts import as_theta
from ..._fitting.sums import normalise
from .score import MARGIN

#: The mixtures are spread evenly by a lattice rule with this many points and this generator.
LATTICE = 1021, (1, 94, 668)
#: The lighter piece lies up to this many normal scores away, and has these relative widths.
MOST_GAP, NARROWEST, WIDEST = 5, 0.15, 3
#: The prior density of the log of its share is that share to this power: nearly even in the share.
SHARE_POWER = 1.25
#: Groups in one sample tend to be alike. Where there are several, the weights get a Dirichlet prior
#: of this concentration, and the log widths a normal one of this standard deviation.
CONCENTRATION, WIDTH_DEVIATION = 2.5, 0.6
#: Exponentials within this range neither overflow nor underflow, which is slow.
EXP_RANGE = 700


@dataclass(frozen=True)
class Alternatives:
    """Mixtures that each split one component of the null model into a pair of pieces."""

    null: NullModel
    #: For each mixture: which component it splits, the pair (laid out like `theta`), and the log
    #: of its weight in the average, up to a constant.
    split: Array
    pairs: Array
    log_prior: Array

    @classmethod
    def around(cls, null: NullModel) -> Alternatives:
        """Splits that keep the component's mean and variance, and so that the null model fits.

        The lighter piece holds from one observation to half of the component. The prior is even in
        the gap and in the log of the width. The points crowd towards no gap and equal widths,
        where the borderline mixtures of a large sample lie.
        """
        family, k, (size, generator) = null.family, null.theta.shape[1], LATTICE
        u, v, t = np.tile(np.outer(generator, np.arange(size)) % size + 0.5, 2) / size
        split = np.arange(2 * size) % k
        weight, own = np.exp(null.theta[0, split, 0]), [value[split] for value in null.values]
        least = np.minimum(2 / (null.n * weight), 0.2)
        share = 0.5 * least ** (u * u)
        shares = np.array([share, 1 - share])
        gap = np.repeat([MOST_GAP, -MOST_GAP], size) * v * v
        t = (1 - t) * -np.sqrt(-np.log(NARROWEST)) + t * np.sqrt(np.log(WIDEST))
        width = family.relative_widths(np.exp(t * np.abs(t)))
        # If a width is estimated, the pair shrinks to have the component's variance.
        variance = 1 + share * (width**2 - 1) + share * (1 - share) * gap**2
        shrink = family.allowed_widening(variance[None] ** -0.5)
        values = family.shifted(np.array([1 - share, -share]) * gap * shrink, *own)
        values = family.widened(values, np.array([width, np.ones_like(width)]) * shrink)
        resolution = null.expected.least_spread(family.centre(*values))
        values = family.resolved(values, MARGIN * resolution)
        pairs = as_theta(family, np.log(weight * shares), values)

        volume = u * v * np.where(width == 1, 1, np.abs(t)) * -np.log(least)
        log_prior = np.log(volume * share**SHARE_POWER)
        if k > 1:
            log_prior -= SHARE_POWER * np.log(shares).sum(axis=0)
            log_prior += _log_likeness(null, split, pairs)
        return cls(null, split, pairs, log_prior)

    def __getitem__(self, which: Array) -> Alternatives:
        chosen = self.split[which], self.pairs[..., which], self.log_prior[which]
        return Alternatives(self.null, *chosen)

    def ratios(self, x: Array) -> Array:
        """Each mixture's density over the null model's, at a row of points."""
        family, points = self.null.family, Batch.of_rows(x)
        shares, logs = (joint(family, points, theta)[0] for theta in (self.null.theta, self.pairs))
        logs -= normalise(shares)
        pair = np.exp(logs.clip(-EXP_RANGE, EXP_RANGE, out=logs), out=logs).sum(axis=0)
        others = (1 - np.eye(len(shares))) @ shares[:, 0]
        return pair + others[self.split]


def _log_likeness(null: NullModel, split: Array, pairs: Array) -> Array:
    """The log prior of each mixture's k + 1 weights and widths, and of the room for its gap."""
    family, k = null.family, null.theta.shape[1]
    others = (split + np.arange(1, k)[:, None]) % k
    whole = np.concatenate([pairs, null.theta[:, others, 0]], axis=1)
    widths = np.log(family.spread(*family.to_values(whole[1:])))
    scatter = (k + 1) * widths.var(axis=0) / WIDTH_DEVIATION**2
    room = np.log(family.spread(*null.values))[split]
    return CONCENTRATION * whole[0].sum(axis=0) - scatter / 2 + room

"""Mixtures fitted along a series, in a sliding window."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError
from .._base.progress import progress
from .._base.report import Report, Table
from .._data.batch import Batch, LeastSpread
from .._data.data import Data
from .._data.mixture import ABSENT, components
from .._data.sample import Sample, as_sample
from .._families import Family
from . import settings
from .likelihood import e_step
from .model import Model
from .optimiser import maximise
from .prepare import prepare
from .search import in_order, search

#: The most observations that all the windows together may hold.
MAX_WINDOWED = 10**8
#: Windows are fitted together until they hold this many observations, which bounds the memory.
BLOCK = 50_000


class Windows(Report):
    """One fit for each window, as `fit_windows` returns them.

    Attributes
    ----------
    family, width
        As given to `fit_windows`.
    end : ndarray
        The position of each window's last observation.
    weights, loc, scale : ndarray
        Shape (windows, k), with each window's components in order of position. Any other
        parameter of the family is there too, as in a `Mixture`.
    loglik : ndarray
        Each window's log-likelihood.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.fit_windows(mt.datasets.load("faithful_waiting"), 2, 100, step=50).end
    array([ 99, 149, 199, 249])
    """

    family: Family
    width: int
    end: Array
    weights: Array
    loc: Array
    scale: Array
    loglik: Array

    def _blocks(self) -> list[str | Table]:
        count, k = self.weights.shape
        return [f"Fits of {components(k, self.family)} in {count:,} windows of {self.width:,}"]


def fit_windows(
    x: ArrayLike | Sample, k: int, width: int, *, step: int = 1, family: str | Family = "normal"
) -> Windows:
    """Do what `fit` does in every window of consecutive observations, as one batch.

    Parameters
    ----------
    x : array_like or Sample
        The series, with one row for each observation.
    k : int
        The number of components.
    width : int
        The number of observations in a window.
    step : int
        The windows start at 0, `step`, 2 × `step` and so on, for as long as a whole one fits.
    family : str or Family
        As for `fit`.

    Returns
    -------
    Windows

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.fit_windows(mt.datasets.load("faithful_waiting"), 2, 200, step=72).loc.round()
    array([[55., 80.],
           [54., 80.]])
    """
    k, sample = check.integer("k", k, 1, check.MAX_COMPONENTS), as_sample(x, None, "raise")
    if sample.counts is not None or sample._covariate:
        extra = sample._covariate or "counts"
        raise InputError("conflict", DATA, f" has {extra}, which fit_windows cannot use. Call fit.")
    data = prepare(sample, family).data
    data.require_room(k)
    width = check.integer("width", width, data.family.n_parameters(k) + 1, data.n)
    step = check.integer("step", step, 1, data.n)
    rows = sliding_window_view(data.index_of_rows(), width)[::step]
    if rows.size > MAX_WINDOWED:
        raise ValueError(
            f"The windows hold {rows.size:,} observations, past the limit of {MAX_WINDOWED:,}. "
            "Raise step."
        )
    tops = range(0, len(rows), max(BLOCK // width, 1))
    blocks = (rows[top : top + tops.step] for top in progress(tops, len(tops), "Windows"))
    thetas, logliks = zip(*(_fit_block(data, block, k) for block in blocks), strict=True)
    theta = np.concatenate(thetas, axis=2).transpose(0, 2, 1)
    found = Windows()
    vars(found).update({name: np.full(theta.shape[1:], value) for name, value in ABSENT.items()})
    vars(found).update(data.values(theta), weights=np.exp(theta[0]), loglik=np.concatenate(logliks))
    found.family, found.width = data.named, width
    found.end = step * np.arange(len(rows)) + width - 1
    return found


def _fit_block(data: Data, rows: Array, k: int) -> tuple[Array, Array]:
    """The fits and log-likelihoods of windows, whose rows list their observations' indices."""
    seen, width = data.observations, rows.shape[1]
    # Intervals are shared by all the windows. So they stay intervals where they are few, or wide.
    few = np.count_nonzero(seen.width) <= width
    as_point = seen.width == 0 if few else data.single
    if as_point.all():
        least = LeastSpread.of_bins(seen.x, seen.width)
        batch = replace(Batch.of_rows(seen.x[rows]), least_spread=least)
    else:
        used, index = np.unique(rows, return_inverse=True)
        index = index.reshape(rows.shape) + len(used) * np.arange(len(rows))[:, None]
        counts = np.bincount(index.ravel(), minlength=len(used) * len(rows)).reshape(len(rows), -1)
        own, points = replace(seen[used], counts=counts.astype(float)), as_point[used]
        least = LeastSpread.of_bins(own.x, np.where(points, own.width, 0))
        batch = Batch(
            own.x[None, points], own.counts[:, points], width, least, intervals=own[~points]
        )
    batch = replace(batch, window=data.batch.window and data.batch.window.of_size(width))
    model, found = Model(data.family), None
    for order in range(1, k + 1):
        found = search(model, batch, order, found)
    assert found is not None
    theta = maximise(model, batch, found.theta[:, :, :1], settings.polish(0)).best().theta
    offsets = data.offsets(as_point)[rows].sum(axis=1)
    return in_order(data.family, theta), e_step(data.family, batch, theta).loglik + offsets

"""From a user's arguments to a search, by way of the direction in which values were rounded."""

import numpy as np
from scipy import special

from .._base.checks import Array
from .._data.data import as_data, recording_for
from .._data.recording import Recording
from .._data.rounding import FILLED
from .._data.sample import Sample
from .._families import Family
from .model import Model
from .optimiser import maximise
from .search import Search
from .settings import REPLICATE_NULL
from .starts import as_theta

#: Rounding is taken to be to the nearest unless another direction gains this much in
#: log-likelihood, which chance gives at most one time in 25.
DIRECTION_EVIDENCE = 1.5
#: The directions are compared on mixtures of up to this many components.
MOST_COMPARED = 4
#: Unless some cell holds this share of the data, half a step is too little to matter.
LEAST_SHARE = 1 / 200


def prepare(sample: Sample, family: str | Family) -> Search:
    return search_for(*recording_for(sample, family))


def search_for(recording: Recording, named: Family, rough: bool = False) -> Search:
    """A search of the data, as rounded in the direction that fits them best."""
    nearest = Search(as_data(recording, named), rough)
    others = [
        Search(as_data(recording.rounded(way), named), rough) for way in _directions(recording)
    ]
    if not others:
        return nearest
    searches, best = [nearest, *others], np.full(1 + len(others), -np.inf)
    counts, n = nearest.data.observations.counts, nearest.data.n
    # No mixture beats the observed shares. One that fits comes within chance of them.
    enough = special.xlogy(counts, counts / n).sum() - special.chdtri(len(counts), 0.01) / 2
    for k in range(1, min(nearest.data.most_components(), MOST_COMPARED) + 1):
        # A direction moves the fit little, so the others' fits start from the nearest's.
        found = nearest.converged(k)
        logliks = np.array(
            [found.value[0], *(_refitted(other, found.theta, nearest) for other in others)]
        )
        scores = logliks - np.log(n) / 2 * named.n_parameters(k)
        improved, best = scores.max() > best.max(), np.maximum(best, scores)
        if logliks.max() > enough or not improved:
            break
    best[0] += DIRECTION_EVIDENCE
    return searches[np.argmax(best)]


def _refitted(search: Search, theta: Array, source: Search) -> float:
    """The objective of the fit that starts at `theta`, which is in the units of `source`."""
    data, values = search.data, source.data.values(theta).values()
    pairs = zip(data.family.parameters, values, strict=True)
    own = [p.in_frame(value, data.origin, data.unit) for p, value in pairs]
    start = as_theta(data.family, theta[0], own)[:, :, None]
    return maximise(Model(data.family), search.fine, start, REPLICATE_NULL).value[0, 0]


def _directions(recording: Recording) -> list[str]:
    """The other directions that the data could tell from rounding to the nearest."""
    rounding, support = recording.rounding, recording.support
    if (
        not rounding
        or support.step
        or recording.totals.max() < max(FILLED, LEAST_SHARE * recording.totals.sum())
    ):
        return []
    # On an even grid and the whole line, a direction only shifts the components.
    # Beside an end of the support it does so too, unless values lie within some steps of that.
    if len(rounding.scale.knots) == 2:
        room = np.abs(recording.values - np.array(recording.window)[:, None]).min(axis=0)
        steps = np.maximum(room / np.ptp(rounding.scale.knots), 1)
        if recording.totals @ steps**-2.0 < 1:
            return []
    # A direction is ruled out if it leaves a value no room within the support.
    (low, high), ends = recording.window, {way: rounding.ends(way) for way in ("down", "up")}
    least = 1e-6 * np.ptp(rounding.scale.value(np.array([0.0, 1.0])))
    return [way for way, (a, b) in ends.items() if b[0] - low > least and high - a[-1] > least]

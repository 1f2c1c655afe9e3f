"""Gorshenin's integration limits, corrected and extended.

Write g = Σ v_i g_i, and f = Σ w_j ψ_j ≥ w_j ψ_j for any j. Then

    adding     (g − f)²/f    ≤  Σ_i v_i g_i²/(w_j ψ_j)  +  f
    splitting  (g − ψ_s)²/f  ≤  Σ_i v_i g_i²/(w_j ψ_j)  +  ψ_s/w_s

and each term is at most a multiple of a density whose quantiles are known. The terms and the two
tails share ε equally, and each takes the j that gives it the tightest limit.
"""

import numpy as np

from .._base.checks import Array
from .._data.mixture import Mixture
from .._families.envelopes import Component, ratio_limit, tail_limit

#: Components, each after the logarithm of its weight.
Terms = list[tuple[float, Component]]


def _component(mixture: Mixture, j: int) -> Component:
    return Component(mixture.family, [value[j] for value in mixture._values])


def _terms(mixture: Mixture) -> Terms:
    weights = enumerate(mixture.weights)
    return [(np.log(weight), _component(mixture, j)) for j, weight in weights if weight > 0]


def _second_terms(f: Mixture, split: int | None) -> Terms:
    """f for adding, and ψ_s/w_s for splitting."""
    return _terms(f) if split is None else [(-np.log(f.weights[split]), _component(f, split))]


def log_envelope(x: Array, f: Mixture, g: Mixture, split: int | None) -> Array:
    """The log of the right-hand side, with the best j at each x."""
    with np.errstate(invalid="ignore"):
        below = np.max([log_w + psi.logpdf(x) for log_w, psi in _terms(f)], axis=0)
        terms = [log_v + 2 * part.logpdf(x) - below for log_v, part in _terms(g)]
    terms += [log_w + psi.logpdf(x) for log_w, psi in _second_terms(f, split)]
    return np.logaddexp.reduce(np.nan_to_num(terms, nan=-np.inf, neginf=-np.inf, posinf=np.inf))


def limits(f: Mixture, g: Mixture, split: int | None, eps: float) -> tuple[float, float]:
    """Limits outside which the envelope, and so the integrand, has a mass under `eps`."""
    first, second = _terms(g), _second_terms(f, split)
    log_share = np.log(eps / 2 / (len(first) + len(second)))

    def furthest(side: int) -> float:
        ends = [side * tail_limit(psi, log_share - log_w, side) for log_w, psi in second]
        for log_v, part in first:
            choices = [
                side * ratio_limit(part, psi, log_share + log_w - log_v, side)
                for log_w, psi in _terms(f)
            ]
            ends.append(min(choices))
        return side * float(max(ends))

    return furthest(-1) + 0.0, furthest(1)  # Adding 0 turns −0 into 0.


def paper_limits(f: Mixture, g: Mixture, eps: float) -> tuple[float, float]:
    """The limits as published: the widest component of f, g²/f alone, and whole numbers."""
    log_w, widest = max(_terms(f), key=lambda term: float(f.family.spread(*term[1].values)))
    # The paper's constant C0 is twice the envelope's mass.
    log_share = np.log(eps / 4) + log_w
    low, high = (ratio_limit(_component(g, 0), widest, log_share, side) for side in (-1, 1))
    return float(np.floor(low)), float(np.ceil(high))

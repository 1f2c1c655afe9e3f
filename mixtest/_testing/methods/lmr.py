"""The test of Lo, Mendell and Rubin.

Its published reference distribution is a weighted sum of χ² variables that is known to be unsound
for mixtures. That p-value is reported in `details`; the result's own p-value is simulated.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.integrate import quad

from ..._base.checks import Array
from ..._fitting import settings
from ..._fitting.likelihood import contributions, e_step
from ..._fitting.model import Model
from ..._fitting.optimiser import maximise
from ..._fitting.scores import observed_information, score_vectors
from ..._fitting.search import Fits
from .base import Method


@dataclass(frozen=True)
class LoMendellRubin(Method):
    """Twice the difference of the plain log-likelihoods of the two fits."""

    name = "lmr"
    title = "Lo–Mendell–Rubin"

    def statistic(self, fits: Fits) -> Array:
        thetas = (fits.fit(k).theta for k in (fits.k, fits.k + 1))
        null, larger = (e_step(fits.family, fits.batch, theta).loglik for theta in thetas)
        return self.tied(2 * (larger - null))

    def details(self, fits: Fits) -> dict[str, Any]:
        family, batch = fits.family, fits.batch
        # The eigenvalues are defined at stationary points, so all but let go of the penalty.
        slack = Model(family, scale_penalty=1 / batch.n)
        thetas = [
            maximise(slack, batch, fits.fit(k).theta[:, :, None], settings.polish(0)).best().theta
            for k in (fits.k + 1, fits.k)
        ]
        scores = np.vstack([score_vectors(family, batch, theta)[1][:, 0] for theta in thetas])
        counts = contributions(family, batch, thetas[1])[2]
        scores -= scores @ counts.T / batch.n  # Under truncation their mean is not 0.
        values, vectors = np.linalg.eigh((scores * counts) @ scores.T)
        root = vectors * np.sqrt(np.maximum(values, 0))
        one, zero = (np.linalg.pinv(observed_information(slack, batch, t), 1e-12) for t in thetas)
        top, bottom = root[: len(one)], root[len(one) :]
        eigenvalues = np.linalg.eigvalsh(top.T @ one @ top - bottom.T @ zero @ bottom)[::-1]
        ratio = float(self.statistic(fits)[0])
        adjusted = ratio / (1 + 1 / ((len(one) - len(zero)) * np.log(batch.n)))
        return {
            "likelihood_ratio": ratio,
            "eigenvalues": eigenvalues,
            "lmr_pvalue": weighted_chi_squared_sf(ratio, eigenvalues),
            "adjusted_statistic": float(adjusted),
            "adjusted_lmr_pvalue": weighted_chi_squared_sf(adjusted, eigenvalues),
        }

    def remarks(self, details: dict[str, Any]) -> list[str]:
        one, two = (f"{details[key]:.2g}" for key in ("lmr_pvalue", "adjusted_lmr_pvalue"))
        return [f"The published limit, which is unsound, gives lmr_pvalue {one} ({two} adjusted)."]


def weighted_chi_squared_sf(t: float, weights: Array) -> float:
    """P(Σ weights × χ²₁ > t) to about 1e-9, by Imhof's formula."""
    size = np.abs(weights).max() + 1e-300
    t, weights = t / size, weights / size

    def part(u: float, wave: Any, shift: float = 0.0) -> float:
        angle, decay = np.arctan(weights * u).sum() / 2, np.log1p((weights * u) ** 2).sum() / 4
        return wave(angle - shift * u) * np.exp(-decay) / u

    # The integrand oscillates like sin(t u/2) and decays slowly, so its tail needs a Fourier rule.
    turn = 10 / t if t > 1e-3 else np.inf
    total = quad(part, 0, turn, (np.sin, t / 2), limit=200, full_output=True)[0]
    if turn < np.inf:
        for wave, weight, sign in ((np.sin, "cos", 1), (np.cos, "sin", -1)):
            rule = {"weight": weight, "wvar": t / 2, "epsabs": 1e-10, "full_output": True}
            total += sign * quad(part, turn, np.inf, (wave,), **rule)[0]
    return float(np.clip(0.5 + total / np.pi, 0, 1))

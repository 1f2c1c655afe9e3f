"""Single distributions that a mixture may only be imitating."""

from collections.abc import Iterator

from .._base.messages import InputError, Message, Option
from .._data.data import as_data, recording_for
from .._fitting.fit import Fit
from .._fitting.search import Search

#: The families that are tried, with their shapes in words.
CONTINUOUS = {
    "normal": "normal",
    "t": "heavy-tailed (Student's t)",
    "skew-normal": "skewed (skew-normal)",
    "lognormal": "skewed (lognormal)",
    "gamma": "skewed (gamma)",
    "poisson": "Poisson",
    "negative-binomial": "negative binomial",
}


def better_alone(fit: Fit) -> Iterator[Message]:
    """A note on the single distribution that is best by BIC, if it matches the mixture."""
    rivals = {}
    for name in CONTINUOUS:
        try:
            search = Search(as_data(*recording_for(fit._search.data.sample, name)))
        except InputError:  # The family does not suit the values.
            continue
        rivals[name] = Fit._at(search, search.best(1)).bic
    best = min(rivals, key=rivals.__getitem__, default=None)
    if best and rivals[best] <= fit.bic and best != fit.mixture.family.name:
        text = (
            f"One {CONTINUOUS[best]} distribution explains the data as well (BIC "
            f"{rivals[best]:.1f} against {fit.bic:.1f}), so the components may be its shape and "
            "not groups. Try "
        )
        yield Message("one-shape", text, Option("family", best), ".")

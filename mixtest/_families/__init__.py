"""The distributions that a component may have."""

from .base import Family, Values, as_family
from .counts import BetaBinomial, Binomial, NegativeBinomial, Poisson
from .flexible import SinhArcsinh
from .parameters import Parameter, Support
from .positive import Beta, Exponential, Gamma, LogNormal, Weibull
from .real import Cauchy, Normal, SkewNormal, StudentT

__all__ = [
    "Beta",
    "BetaBinomial",
    "Binomial",
    "Cauchy",
    "Exponential",
    "Family",
    "Gamma",
    "LogNormal",
    "NegativeBinomial",
    "Normal",
    "Parameter",
    "Poisson",
    "SinhArcsinh",
    "SkewNormal",
    "StudentT",
    "Support",
    "Values",
    "Weibull",
    "as_family",
]

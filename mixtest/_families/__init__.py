"""The distributions that a component may have."""

# ruff: noqa: F401

from .base import Family, Values, as_family
from .counts import BetaBinomial, Binomial, NegativeBinomial, Poisson
from .flexible import SinhArcsinh
from .parameters import Parameter, Support
from .positive import Beta, Exponential, Gamma, LogNormal, Weibull
from .real import Cauchy, Normal, SkewNormal, StudentT

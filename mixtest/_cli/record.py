"""The result as the JSON that --json prints."""

import json
import math
from dataclasses import fields
from typing import Any

import numpy as np

from .. import __version__
from .._files.sample import Columns
from .._selection.result import Selection
from .console import FlagWording


def as_json(result: Selection, file: str, data: Columns, settings: dict[str, Any]) -> str:
    fit = result.fit
    family: Any = fit.mixture.family
    parameters = ("weights", *family.names)
    evidence = ("k", "method", "statistic", "pvalue", "calibration")
    known = {field.name: getattr(family, field.name) for field in fields(family) if field.init}
    record = {
        "version": __version__,
        "file": file,
        "column": data.names.get("column"),
        "columns": data.names,
        "settings": {"family": family.name, **known, **settings},
        "n": fit.n,
        "n_dropped": result.n_dropped,
        "k": result.k,
        "family": family.name,
        "modes": result.modes,
        "outliers": result.outliers,
        "point_masses": result.point_masses,
        "fit": {
            **{name: getattr(fit.mixture, name) for name in parameters},
            "standard_errors": {name: getattr(fit.standard_errors, name) for name in parameters},
            **{name: getattr(fit, name) for name in ("loglik", "aic", "bic", "converged")},
        },
        "tests": [
            {name: getattr(test, name) for name in evidence} | {"rejected": test._rejected}
            for test in result.tests
        ],
        "by_family": {
            name: {"k": own.k, "loglik": own.loglik, "bic": own.bic}
            for name, own in result._by_family.items()
        },
        "criteria": result.criteria,
        "notes": list(map(FlagWording(data), [*data.notes, *result.notes])),
    }
    return json.dumps(_strict(record), indent=2, allow_nan=False)


def _strict(value: Any) -> Any:
    """Plain Python values, with None for the numbers that JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _strict(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

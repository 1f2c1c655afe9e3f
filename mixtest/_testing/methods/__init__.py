"""The tests of k against k + 1 components, by name."""

from dataclasses import fields
from typing import Any

from ..._base import checks as check
from ..._base.messages import InputTypeError, Option
from ..._data.sample import refuse_misplaced
from . import automatic, distance, emtest, likelihood, lmr, score  # noqa: F401  (registers them)
from .base import METHODS, Method

__all__ = ["METHODS", "Method", "as_method", "option_names"]


def option_names(name: str) -> list[str]:
    return [field.name for field in fields(METHODS[check.choice("method", name, METHODS)])]


def as_method(name: str, options: dict[str, Any]) -> Method:
    allowed = option_names(name)
    refuse_misplaced(options)
    for option in options:
        if option not in allowed:
            takes = f"its options are {', '.join(allowed)}" if allowed else "it has none of its own"
            problem = Option("method", name), " has no option ", Option(option), f"; {takes}."
            hint = (" The significance level is called ", Option("level"), ".") * (
                option == "alpha"
            )
            raise InputTypeError("no-such-option", *problem, *hint)
    return METHODS[name](**options)

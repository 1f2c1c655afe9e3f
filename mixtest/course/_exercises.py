"""Checks that tell a student what is wrong with an answer."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

#: What a student's function may change in place. A random generator must move on, so is shared.
CONTAINERS = (np.ndarray, list, tuple, dict, set, pd.Series, pd.DataFrame)


class Wrong(Exception):
    """Raised inside a check, with a sentence on what is wrong."""


class _Blank(Exception):
    """The student has yet to replace the `...`."""


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of a check. It prints as its message."""

    correct: bool
    message: str

    def __repr__(self) -> str:
        return self.message


def _own(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, CONTAINERS) else value


def _brief(value: Any, digits: int = 5) -> str:
    """An argument or a result, short enough for a sentence."""
    if isinstance(value, np.ndarray | np.generic):
        text = np.array2string(
            np.asarray(value), precision=digits, threshold=8, suppress_small=False
        )
    else:
        text = getattr(value, "__name__", None) or repr(value)
    return shorten(text, 200, placeholder=" ...")


def checker(examine: Callable[[Callable[..., Any]], None]) -> Callable[[Any], Verdict]:
    """Make a check from a function that tries the student's function and raises `Wrong`.

    The student's function gets copies of its arguments, so it is free to change them.
    """

    @wraps(examine)
    def check(answer: Callable[..., Any]) -> Verdict:
        results = []

        def attempt(*args: Any, **kwargs: Any) -> Any:
            try:
                result = answer(*map(_own, args), **{n: _own(v) for n, v in kwargs.items()})
            except Exception as error:
                given = [*map(_brief, args), *(f"{n}={_brief(v)}" for n, v in kwargs.items())]
                raise Wrong(
                    f"Your function raised {type(error).__name__}: {error}. "
                    f"Its arguments were ({', '.join(given)})."
                ) from error
            if result is ...:
                raise _Blank
            if result is None:
                raise Wrong("Your function returned nothing. Is a return missing?")
            results.append(result)
            return result

        if not callable(answer):
            return Verdict(False, "Pass the function itself, without calling it.")
        try:
            examine(attempt)
        except _Blank:
            return Verdict(False, "Not attempted yet: replace the ... with your answer.")
        except Wrong as wrong:
            return Verdict(False, f"Not yet. {wrong}")
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            if not results:
                raise
            form = f"Your result, {_brief(results[-1])}, is not of the form asked for: {error}."
            return Verdict(False, f"Not yet. {form}")
        return Verdict(True, "Correct.")

    return check


def compare(
    got: Any,
    expected: Any,
    case: str,
    mistakes: Mapping[str, Any] | None = None,
    rtol: float = 1e-6,
    atol: float = 1e-12,
) -> None:
    """Raise `Wrong` unless `got` is `expected`.

    `case` describes the input, as in "For b = 0 and B = 99". `mistakes` maps a diagnosis to the
    value that the mistake would give.
    """
    try:
        value = np.asarray(got, dtype=float)
    except TypeError, ValueError:
        wanted = f"one array of shape {np.shape(expected)}" if np.ndim(expected) else "one number"
        kind = type(got).__name__
        found = f"a {kind} of {len(got)} parts" if isinstance(got, tuple | list) else _brief(got)
        raise Wrong(f"{case}, the result should be {wanted}; yours is {found}.") from None

    def equals(other: Any) -> bool:
        return value.shape == np.shape(other) and np.allclose(value, other, rtol, atol)

    if equals(expected):
        return
    for diagnosis, mistaken in (mistakes or {}).items():
        if equals(mistaken):
            raise Wrong(diagnosis)
    if value.shape != np.shape(expected):
        raise Wrong(f"{case}, the shape should be {np.shape(expected)}; yours is {value.shape}.")
    right = np.asarray(expected, dtype=float)
    for digits in range(5, 17):
        if _brief(right, digits) != _brief(value, digits):
            break
    else:  # They differ only in entries that a short print leaves out.
        at = tuple(np.argwhere(~np.isclose(value, right, rtol, atol))[0].tolist())
        raise Wrong(f"{case}, entry {list(at)} should be {right[at]}; yours is {value[at]}.")
    rounded = " That is close: did you round, or stop early?" * np.allclose(value, right, 1e-4, 0)
    raise Wrong(
        f"{case}, the result should be {_brief(right, digits)}; "
        f"yours is {_brief(value, digits)}.{rounded}"
    )

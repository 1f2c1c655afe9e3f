"""The public names, as `help` shows them."""

import inspect
from typing import Any

PACKAGE = "mixtest"


def publish(thing: Any) -> None:
    """Show a class or a function as the package's own, without private modules or types."""
    if inspect.isfunction(thing):
        _publish_function(thing)
    elif inspect.isclass(thing):
        for cls in thing.__mro__:
            if cls.__module__.startswith(f"{PACKAGE}._"):
                _publish_class(cls)


def _publish_class(cls: type) -> None:
    cls.__module__ = PACKAGE
    cls.__annotations__ = {n: t for n, t in cls.__annotations__.items() if not n.startswith("_")}
    for member in list(vars(cls).values()):
        # A class method or a cached property holds its function.
        function = getattr(member, "__func__", getattr(member, "func", member))
        if inspect.isfunction(function):
            _publish_function(function)


def _publish_function(function: Any) -> None:
    # Written out, `ArrayLike` alone is five of NumPy's private types. The docstring gives the
    # types in words, and type checkers read the source.
    function.__annotations__ = {}
    function.__module__ = PACKAGE

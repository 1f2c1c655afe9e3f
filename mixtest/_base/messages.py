"""Errors and notes that carry data, and the one place where that data is put into words.

A message is a sequence of parts. Plain text stays as it is. The other parts name something that
each interface spells in its own way: `k_max=3` in Python is `--k-max 3` on the command line, and
position 7 of an array is row 9 of a file.
"""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self


@dataclass(frozen=True)
class Option:
    """An argument by its name alone, or with a `value`. A value of ``...`` is left to the user."""

    name: str
    value: Any = None


@dataclass(frozen=True)
class Position:
    """One entry of the data, counted from 0."""

    index: int


Part = str | Option | Position
#: The observations themselves.
DATA = Option("x")


class Wording:
    """How Python's callers read the parts of a message. Other interfaces override the methods."""

    def option(self, option: Option) -> str:
        if option.value is None:
            return option.name
        return f"{option.name}={'' if option.value is ... else repr(option.value)}"

    def position(self, index: int) -> str:
        return f"position {index}"

    def __call__(self, message: object) -> str:
        """Any note or error in this wording."""
        if isinstance(message, BadInput):
            message = message.message
        if not isinstance(message, Message):
            return str(message)
        return "".join(map(self._part, message.parts))

    def _part(self, part: Part) -> str:
        if isinstance(part, Option):
            return self.option(part)
        return self.position(part.index) if isinstance(part, Position) else self(part)


class Message(str):
    """A sentence in Python's wording, which remembers its `parts` and has a `code` for its kind."""

    code: str
    parts: tuple[Part, ...]

    def __new__(cls, code: str, *parts: Part) -> Self:
        message = super().__new__(cls, "".join(map(Wording()._part, parts)))
        # A message among the parts gives its own, so that nobody has to search at depth.
        nested = (part.parts if isinstance(part, Message) else (part,) for part in parts)
        message.code, message.parts = code, tuple(chain.from_iterable(nested))
        return message

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, *self.parts


class BadInput(Exception):
    """An error in what the user gave. Its arguments are those of a `Message`."""

    def __init__(self, code: str, *parts: Part) -> None:
        super().__init__(code, *parts)
        self.code, self.message = code, Message(code, *parts)
        parts = self.message.parts
        #: The first entry of the data that is at fault, and the first argument named.
        self.index = next((part.index for part in parts if isinstance(part, Position)), None)
        self.option = next((part.name for part in parts if isinstance(part, Option)), None)

    def __str__(self) -> str:
        return str.__str__(self.message)


class InputError(BadInput, ValueError):
    """A value that breaks a rule."""


class InputTypeError(BadInput, TypeError):
    """An argument of the wrong type, or one that does not exist."""

"""The `mixtest` command."""

import io
import os
import sys
from collections.abc import Sequence

from .arguments import parser
from .console import FlagWording, say


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parser().parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Or Python would complain as it flushes the stream on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        message = FlagWording()(error) or "There is not enough memory. Use a smaller file."
        if isinstance(error, OSError) and error.filename:
            message = f"{error.strerror}: {str(error.filename)!r}."
        say(f"mixtest: error: {' '.join(message.splitlines())}", sys.stderr)
        return 1
    return 0

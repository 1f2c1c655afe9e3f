"""Makes Ctrl-C quiet from the start of the `mixtest` command, and does nothing in other programs.

Python imports the package, and so NumPy and SciPy, before the command's own code can catch
anything. An interrupted import may even come out as an ImportError.
"""

import os
import signal
import sys
from pathlib import Path


def _is_the_command() -> bool:
    program, *arguments = sys.argv or [""]
    if (
        program == "-m"
    ):  # Python is still looking for the module, whose name precedes the arguments.
        return sys.orig_argv[-len(arguments) - 1] in ("mixtest", "-mmixtest")
    return Path(program).name in ("mixtest", "mixtest.exe")


if _is_the_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))

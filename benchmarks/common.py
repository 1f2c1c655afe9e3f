"""What the benchmarks share: one thread, table rows, and a way to put samples through R."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TQDM_DISABLE="1")

import subprocess
import time
import zlib

import numpy as np


def seed(*case):
    return zlib.crc32(repr(case).encode())


def seconds(call, data):
    """The median CPU time of a call on each of the data."""

    def once(x):
        began = time.process_time()
        call(x)
        return time.process_time() - began

    return np.median([once(x) for x in data])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def in_r(expression, samples):
    """The number that an R expression in `x` gives for each sample, with mclust loaded."""
    script = (
        "suppressMessages(library(mclust)); input <- file('stdin');"
        "for (line in readLines(input)) {"
        f"x <- as.numeric(strsplit(line, ' ')[[1]]); cat({expression}, '') }}"
    )
    text = "".join(" ".join(map(str, x)) + "\n" for x in samples)
    output = subprocess.check_output(["Rscript", "-e", script], input=text, text=True)
    return np.array([np.nan if word == "NA" else float(word) for word in output.split()])

"""Batches of small problems, each in one call.

`codebooks` trains and encodes with 32 codebooks of 256 centers on 65,536 x 128 rows; the objective
is the sum of squared errors. Both sides start from random rows, and FAISS runs 25 iterations.
`clouds` samples 512 of 2,048 points in each of 256 clouds; the objective is the mean distance from
a cloud's last selected point to the nearest earlier one.
"""

from collections.abc import Iterator

from ...datasets.inputs import InputFactory
from ...harness.comparison import Comparison
from . import clouds, codebooks


def create_benchmarks(inputs: InputFactory) -> Iterator[Comparison]:
    yield codebooks.create_comparison(inputs)
    yield clouds.create_comparison(inputs)

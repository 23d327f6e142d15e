"""Product-quantizer codebooks."""

from typing import Any

import numpy as np

from ...datasets.generators import Rows
from ...datasets.inputs import Input, InputFactory
from ...harness.comparison import Comparison, Implementation
from ...harness.worker import Task

CODEBOOK_COUNT = 32
CODEBOOK_ITERATIONS = 27


def compute_squared_error(values: Rows, decoded: Rows) -> float:
    return float(np.square(values - decoded, dtype=np.float64).sum())


def prepare_centrik_codebooks(data: Input, bit_count: int) -> Task:
    from centrik import kmeans_batch

    values = data.load()
    subspaces = values.reshape(len(values), CODEBOOK_COUNT, -1).transpose(1, 0, 2)

    def compute_objective(result: Any) -> float:
        decoded = np.take_along_axis(result.cluster_centers_, result.labels_[..., None], 1)
        return compute_squared_error(subspaces, decoded)

    return Task(
        lambda: kmeans_batch(
            subspaces, 2**bit_count, init="random", effort="quick", max_iter=CODEBOOK_ITERATIONS
        ),
        compute_objective,
    )


def prepare_faiss_codebooks(data: Input, bit_count: int) -> Task:
    from faiss import ProductQuantizer

    values = data.load()

    def run() -> tuple[Any, Any]:
        quantizer = ProductQuantizer(data.column_count, CODEBOOK_COUNT, bit_count)
        quantizer.train(values)
        return quantizer, quantizer.compute_codes(values)

    return Task(run, lambda result: compute_squared_error(values, result[0].decode(result[1])))


def create_comparison(inputs: InputFactory) -> Comparison:
    vectors = inputs.get_generated("spectral", 65_536, 128)
    job = vectors, vectors.clamp_cluster_count(256).bit_length() - 1
    return Comparison(
        "codebooks",
        Implementation("centrik", prepare_centrik_codebooks, *job),
        [Implementation("FAISS", prepare_faiss_codebooks, *job)],
        peer_repeat_count=2,
    )

import numpy as np
import pytest


@pytest.fixture
def blobs():
    """300 rows of 4 columns from three Gaussian clusters."""
    rng = np.random.default_rng(5)
    return rng.normal(size=(300, 4)) + 8 * np.eye(4)[rng.integers(3, size=300)]

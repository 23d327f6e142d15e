"""scripts/check_structure.py accepts a valid tree, and reports each kind of violation."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_structure.py"
VALID_TREE = {
    "src/base/error.h": "#include <stdio.h>",
    "src/base/error.c": '#include "base/error.h"',
    "src/data/input/matrix.h": '#include "base/error.h"',
    "src/data/input/scan.h": '#include "data/input/matrix.h"',
    "src/ops/assign.h": '#include "contract.h"\n#include "data/input/scan.h"\nint block_count;',
    "src/cluster/lloyd.h": '#include "ops/assign.h"\n/* Frank ranked the unblocked rows. */',
    "src/io/table.h": '#include "base/error.h"',
    "src/cli/options.h": '#include "centrik.h"\n#include "io/table.h"',
    "cl/contract.h": "",
    "cl/common/lanes.cl": '#include "contract.h"',
    "cl/distance/tile.cl": '#include "common/lanes.cl"',
    "cl/kmeans/sums.cl": '#include "distance/tile.cl"',
    "cl/kernels/kmeans/assign.cl": '#include "kmeans/sums.cl"',
    **{f"bench/suite_{index}.py": "" for index in range(24)},
}


def check_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    process = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)
    assert process.stderr == ""
    return process.returncode, process.stdout.splitlines()


def test_valid_tree_passes(tmp_path):
    assert check_tree(tmp_path, VALID_TREE) == (0, [])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("src/data/a.c", '#include "ops/assign.h"', "src/data/a.c: includes src/ops/assign.h"),
        ("src/data/a.c", '#include "../ops/assign.h"', "includes src/ops/assign.h"),
        ("src/data/a.c", "#  include <ops/assign.h>", "includes src/ops/assign.h"),
        ("src/io/a.c", '#include "cli/options.h"', "includes src/cli/options.h"),
        ("src/io/a.c", '#include "data/input/scan.h"', "includes src/data/input/scan.h"),
        ("src/api/a.c", '#include "io/table.h"', "includes src/io/table.h"),
        ("cl/common/a.cl", '#include "distance/tile.cl"', "includes cl/distance/tile.cl"),
        ("cl/distance/a.cl", '#include "kmeans/sums.cl"', "includes cl/kmeans/sums.cl"),
        ("cl/kmeans/a.cl", '#include "kernels/kmeans/assign.cl"', "includes cl/kernels/"),
        ("src/extra/a.c", "", "layer extra is not in LAYER_STACKS"),
        ("src/data/input/matrix.c", '#include "data/input/scan.h"', "include each other"),
        ("src/data/input/matrix.h", '#include "scan.h"', "include each other"),
        ("bench/extra.py", "", "bench: has 25 source files"),
        ("src/cluster/kmeans/a.c", "\n/* Devices */", "a.c:2: mentions 'Devices'"),
        ("src/cluster/a.c", "int shard_count;", "mentions 'shard'"),
        ("src/cluster/a.c", "enum { MAX_BLOCK_ROWS };", "mentions 'BLOCK'"),
        ("src/cluster/a.h", "int rank;", "mentions 'rank'"),
    ],
)
def test_violation_is_reported(tmp_path, name, text, expected):
    status, [violation] = check_tree(tmp_path, VALID_TREE | {name: text})
    assert status == 1
    assert expected in violation

"""Checks the structure of the source tree: layers, include cycles and directory sizes.

Usage: check_structure.py [ROOT]. Prints one line per violation, and exits with 1 if there is any.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path

# A layer is a subdirectory of src/ or cl/. Each stack lists groups of layers, lowest first. A layer
# may include its own group and the lower ones, in any stack that lists it.
LAYER_STACKS = {
    "src": [
        "base < comm < checkpoint < device < data < ops < cluster < api < diagnostics",
        "base < comm < io < cli < mpi",
    ],
    "cl": ["common < distance < kmeans seeding kmedoids kcenter scores neighbors < kernels"],
}
SOURCE_DIRECTORIES = "bench", "cl", "include", "python", "scripts", "src", "tests"
SOURCE_SUFFIXES = ".c", ".h", ".cl", ".py"
MAX_DIRECTORY_FILES = 24
# Algorithms must not depend on where rows are stored or computed.
ALGORITHM_DIRECTORY = Path("src/cluster")
PLACEMENT_TERM = re.compile(r"(?<![a-z])(device|shard|block|rank)s?(?![a-z])", re.IGNORECASE)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

Sources = dict[Path, str]  # path relative to the root -> text


def read_sources(root: Path) -> Sources:
    paths = (path for name in SOURCE_DIRECTORIES for path in (root / name).rglob("*"))
    return {
        path.relative_to(root): path.read_text(errors="replace")
        for path in sorted(paths)
        if path.suffix in SOURCE_SUFFIXES
    }


def list_includes(sources: Sources) -> Iterator[tuple[Path, Path]]:
    """Yields (includer, included) within src/ and within cl/. Other headers are not in a layer."""
    for path, text in sources.items():
        if path.parts[0] not in LAYER_STACKS:
            continue
        for name in INCLUDE.findall(text):
            candidates = (
                Path(normpath(base / name)) for base in (path.parent, Path(path.parts[0]))
            )
            if included := next((file for file in candidates if file in sources), None):
                yield path, included


def get_layer(path: Path) -> str | None:
    """Returns None for a file directly in src/ or cl/, which is below every layer."""
    return path.parts[1] if len(path.parts) > 2 else None


def list_allowed_layers(path: Path) -> set[str]:
    """Returns the layers that `path` may include; none if its layer is not in LAYER_STACKS."""
    allowed: set[str] = set()
    for stack in LAYER_STACKS[path.parts[0]]:
        visible: set[str] = set()
        for group in stack.split("<"):
            visible.update(group.split())
            if get_layer(path) in group.split():
                allowed |= visible
    return allowed


def check_layers(sources: Sources) -> Iterator[str]:
    for path in sources:
        if path.parts[0] in LAYER_STACKS and get_layer(path) and not list_allowed_layers(path):
            yield f"{path}: layer {get_layer(path)} is not in LAYER_STACKS"
    for path, included in list_includes(sources):
        if get_layer(included) and get_layer(included) not in list_allowed_layers(path):
            yield f"{path}: includes {included}, which is not in the same or a lower layer"


def check_mutual_includes(sources: Sources) -> Iterator[str]:
    """A module is a file name without its suffix: a .c file and its .h file."""
    edges = {(a.with_suffix(""), b.with_suffix("")) for a, b in list_includes(sources)}
    for first, second in sorted(edges):
        if first < second and (second, first) in edges:
            yield f"modules {first} and {second} include each other"


def check_directory_sizes(sources: Sources) -> Iterator[str]:
    for directory, count in Counter(path.parent for path in sources).items():
        if count > MAX_DIRECTORY_FILES:
            yield f"{directory}: has {count} source files; the maximum is {MAX_DIRECTORY_FILES}"


def check_algorithm_terms(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        if path.is_relative_to(ALGORITHM_DIRECTORY):
            for line_number, line in enumerate(text.splitlines(), 1):
                if match := PLACEMENT_TERM.search(line):
                    yield f"{path}:{line_number}: mentions '{match[0]}', which belongs in src/ops"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sources = read_sources(root)
    checks = check_layers, check_mutual_includes, check_directory_sizes, check_algorithm_terms
    violations = [violation for check in checks for violation in check(sources)]
    for violation in violations:
        print(violation)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())

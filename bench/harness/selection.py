"""Selection of benchmarks by the names and patterns on the command line."""

import sys
from fnmatch import fnmatch


def select_names(names: list[str], patterns: list[str]) -> list[str]:
    """Returns the names that match a glob pattern or its `/*` form. Exits if one matches none."""
    selected = []
    for pattern in patterns or ["*"]:
        matches = [
            name for name in names if fnmatch(name, pattern) or fnmatch(name, pattern + "/*")
        ]
        if not matches:
            sys.exit(f"no benchmark matches {pattern}; --list prints the names")
        selected += matches
    return list(dict.fromkeys(selected))

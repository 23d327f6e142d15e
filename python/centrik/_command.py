"""Finds the OpenCL runtime that pip installed, and starts the `centrik` command with it.

The command's script runs this file apart from the package, so that NumPy is not imported.
"""

import os
import signal
import sys
from glob import escape, glob
from importlib.util import find_spec


def set_fallback_runtime() -> None:
    """Names PyPI's PoCL to the library, which loads it if the system has no CPU runtime."""
    package = find_spec("pocl_binary_distribution")
    if package is None or package.origin is None:
        return
    site_directory = os.path.dirname(os.path.dirname(package.origin))
    for path in glob(f"{escape(site_directory)}/pyopencl/.libs/libpocl*.so"):
        os.environ.setdefault("CENTRIK_FALLBACK_RUNTIME", path)


def run_command() -> None:
    set_fallback_runtime()
    # Python ignores these signals, and the command would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "centrik"), sys.argv)

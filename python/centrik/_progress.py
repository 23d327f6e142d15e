"""The progress callback of a library call: signal handling, and the bar of `verbose`."""

import sys
from collections.abc import Generator
from math import isnan, nan
from shutil import get_terminal_size
from time import monotonic
from types import GeneratorType

from ._abi import Progress, ProgressFunction

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.2
_MIN_TIMED_SECONDS = 2.0  # before the remaining time is estimated

# Its `user` is the id of a started generator from `poll_progress`, which it resumes.
PROGRESS_CALLBACK = ProgressFunction(GeneratorType.send)


class ProgressBar:
    """Redraws one line of stderr in a terminal or notebook, else writes a line for each stage."""

    def __init__(self) -> None:
        self._can_redraw = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._start_time = self._draw_time = monotonic()
        self._stage = ""
        self._line_length = 0

    def update(self, progress: Progress) -> None:
        now, stage = monotonic(), (progress.stage or b"").decode()
        is_due = self._can_redraw and now - self._draw_time >= _REDRAW_SECONDS
        if stage == self._stage and not is_due:
            return
        self._stage, self._draw_time = stage, now
        elapsed, fraction = now - self._start_time, progress.fraction
        is_timed = elapsed >= _MIN_TIMED_SECONDS and fraction > 0
        time_left = f", {elapsed * (1 - fraction) / fraction:.0f} s left" if is_timed else ""
        self._draw(fraction, stage, progress.objective, time_left)

    def finish(self, is_complete: bool, objective: float = nan) -> None:
        if is_complete:
            self._draw(1, "done", objective, f", {monotonic() - self._start_time:.2f} s")
        if self._line_length:
            print(file=sys.stderr)

    def _draw(self, fraction: float, stage: str, objective: float, suffix: str) -> None:
        bar = ("#" * int(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
        value = "" if isnan(objective) else f", objective {objective:.6g}"
        line = f"[{bar}] {int(100 * fraction):3}% {stage}{value}{suffix}"
        if not self._can_redraw:
            print(line, file=sys.stderr, flush=True)
            return
        line = line[: get_terminal_size().columns - 1]  # a wrapped line cannot be redrawn
        print("\r" + line.ljust(self._line_length), end="", file=sys.stderr, flush=True)
        self._line_length = len(line)


def poll_progress(
    exceptions: list[BaseException], bar: ProgressBar | None
) -> Generator[int, int, None]:
    """Receives the address of each centrik_progress, and yields 0 to continue the call.

    An exception, such as a signal handler's, is appended to `exceptions` and cancels the call.
    Python runs pending handlers as soon as a callback starts, before a function could enter a
    `try`, and ctypes would discard their exception. A generator resumes inside its `try`.
    """
    while True:
        try:
            while True:
                address = yield len(exceptions)
                if bar:
                    bar.update(Progress.from_address(address))
        except GeneratorExit:
            raise
        except BaseException as error:
            exceptions.append(error)

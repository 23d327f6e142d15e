"""A pool of library contexts. Each context is used by one thread at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p

from ._abi import Status, library
from ._command import set_fallback_runtime

_EXCEPTION_TYPES = {
    Status.ERROR_ARGUMENT: ValueError,
    Status.ERROR_DATA: ValueError,
    Status.ERROR_MEMORY: MemoryError,
    Status.ERROR_IO: OSError,
}

# Idle contexts by device. No lock: list.pop, list.append and dict.setdefault are atomic.
_idle_contexts: dict[str | None, list[c_void_p]] = {}
_opencl_process_id: int | None = None


def check_status(context: c_void_p, status: int) -> None:
    """Raises an exception with the context's error message unless `status` is OK."""
    if status != Status.OK:
        raise create_exception(status, library.centrik_context_error(context))


def create_exception(status: int, message: bytes) -> Exception:
    return _EXCEPTION_TYPES.get(Status(status), RuntimeError)(message.decode(errors="replace"))


@contextmanager
def acquire_context(device: str | int | None) -> Iterator[c_void_p]:
    """Yields a pooled or new context for `device`, and returns it to the pool on exit."""
    _reject_forked_child()
    selector = None if device is None else str(device)
    pool = _idle_contexts.setdefault(selector, [])
    try:
        context = pool.pop()
    except IndexError:
        context = _create_context(selector)
    try:
        yield context
    finally:
        pool.append(context)


def _create_context(device: str | None) -> c_void_p:
    set_fallback_runtime()
    context = c_void_p()
    if library.centrik_context_create(byref(context)) != Status.OK:
        raise MemoryError
    if device is not None:
        try:
            check_status(context, library.centrik_context_set(context, b"device", device.encode()))
        except ValueError:
            library.centrik_context_destroy(context)
            raise
    return context


def _reject_forked_child() -> None:
    """A driver's threads do not survive a fork, so a call in the child would hang."""
    global _opencl_process_id
    if _opencl_process_id is None:
        _opencl_process_id = os.getpid()
    elif _opencl_process_id != os.getpid():
        raise RuntimeError(
            "OpenCL cannot run in a process forked after centrik was used; "
            "start workers with multiprocessing.get_context('spawn'), or with joblib"
        )

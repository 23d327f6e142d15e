"""The OpenCL devices of this machine."""

from ctypes import POINTER, byref, c_int, c_void_p
from typing import Any, NamedTuple

from ._abi import DeviceInfo, library
from ._contexts import acquire_context, check_status


class Device(NamedTuple):
    """One device. `unusable` is the reason why it cannot be used, or None."""

    name: str
    kind: str
    platform: str
    driver: str
    unusable: str | None
    compute_units: int
    memory_bytes: int
    has_double: bool


def devices() -> list[Device]:
    """Every device, in the order of the indices that the `device` parameter accepts.

    Raises RuntimeError, with installation advice, if there is no device.
    """
    count = c_int()
    with acquire_context(None) as context:
        status = library.centrik_device_count(context, byref(count))
        if count.value == 0:
            check_status(context, status)
        return [_describe_device(context, index) for index in range(count.value)]


def _describe_device(context: c_void_p, index: int) -> Device:
    info = POINTER(DeviceInfo)()
    check_status(context, library.centrik_device_describe(context, index, byref(info)))
    return Device._make(_decode_field(getattr(info.contents, field)) for field in Device._fields)


def _decode_field(value: Any) -> Any:
    return value.decode(errors="replace") if isinstance(value, bytes) else value

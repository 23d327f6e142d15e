"""Views of tensors that export DLPack."""

from ctypes import PYFUNCTYPE, c_char_p, c_uint8, c_void_p, py_object, pythonapi
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HOST_DEVICE_TYPES = 1, 3, 11, 13  # the CPU; pinned by CUDA or ROCm; managed by CUDA
_UINT_CODE, _BFLOAT_CODE = 1, 4
# The byte offset of DLTensor.dtype.code, in the struct that a capsule of each name points to.
_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_get_capsule_name = PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", pythonapi))
_get_capsule_pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", pythonapi)
)


class _Bfloat16Exporter:
    """Exports a tensor with bfloat16, which NumPy rejects, relabelled as uint16."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor
        self.is_bfloat16 = False

    def __dlpack_device__(self) -> Any:
        return self.tensor.__dlpack_device__()

    def __dlpack__(self, **arguments: Any) -> Any:
        capsule = self.tensor.__dlpack__(**arguments)
        name = _get_capsule_name(capsule)
        address = _get_capsule_pointer(capsule, name) + _CODE_OFFSETS[name]
        code_and_bits = (c_uint8 * 2).from_address(address)
        self.is_bfloat16 = code_and_bits[:] == [_BFLOAT_CODE, 16]
        if self.is_bfloat16:
            code_and_bits[0] = _UINT_CODE
        return capsule


def view_dlpack(tensor: Any, bfloat16: np.dtype[Any], name: str) -> NDArray[Any]:
    """Returns a view of `tensor`, or the tensor's own conversion if it cannot be viewed."""
    exporter = _Bfloat16Exporter(tensor)
    try:
        device_type, device_index = tensor.__dlpack_device__()
        if device_type not in _HOST_DEVICE_TYPES:
            raise TypeError(
                f"{name} is in the memory of the DLPack device ({int(device_type)}, "
                f"{device_index}): copy it to the CPU"
            )
        array = np.from_dlpack(exporter)
    except (BufferError, RuntimeError, TypeError):
        if hasattr(tensor, "__array__"):
            return np.asarray(tensor)
        raise
    return array.view(bfloat16) if exporter.is_bfloat16 else array

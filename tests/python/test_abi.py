"""The ctypes declarations agree with centrik.h."""

import ctypes
import enum
import re
import subprocess
from pathlib import Path

from centrik import _abi

INCLUDE_DIRECTORY = Path(__file__).parents[2] / "include"


def get_c_name(declared_type):
    return "centrik" + re.sub(
        "[A-Z]", lambda capital: "_" + capital[0].lower(), declared_type.__name__
    )


def list_subclasses(base):
    classes = (value for value in vars(_abi).values() if isinstance(value, type))
    return [
        declared_type
        for declared_type in classes
        if issubclass(declared_type, base) and declared_type is not base
    ]


def generate_assertions():
    yield f"CENTRIK_MAX_SEARCHED_NODES == {_abi.MAX_SEARCHED_NODES}"
    for struct in list_subclasses(ctypes.Structure):
        name = get_c_name(struct)
        if struct not in (_abi.Options, _abi.Result):  # these two may grow at the end
            yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
        for field, _ in struct._fields_:
            yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
            yield f"sizeof((({name} *)0)->{field}) == {getattr(struct, field).size}"
    for enumeration in list_subclasses(enum.IntEnum):
        prefix = (
            "CENTRIK_"
            if enumeration in (_abi.Status, _abi.Type)
            else get_c_name(enumeration).upper() + "_"
        )
        yield from (f"{prefix}{value.name} == {value.value}" for value in enumeration)


def test_layouts_and_constants_match_the_compiler():
    lines = [f'_Static_assert({condition}, "{condition}");' for condition in generate_assertions()]
    assert len(lines) > 100
    subprocess.run(
        [
            "cc",
            "-std=c11",
            "-fsyntax-only",
            f"-I{INCLUDE_DIRECTORY}",
            "-include",
            "centrik_model.h",
            "-xc",
            "-",
        ],
        input="\n".join(lines),
        text=True,
        check=True,
    )

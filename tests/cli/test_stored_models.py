"""Model files that an earlier release wrote, through the command and through libcentrik_model."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).resolve().parents[1] / "stored"
MANIFEST = json.loads((STORED / "manifest.json").read_text())
MODELS = [entry for entry in MANIFEST if entry["model"].endswith(".json")]
ERROR_ARGUMENT, ERROR_DATA, ERROR_IO = 1, 2, 6

for_each_model = pytest.mark.parametrize("entry", MODELS, ids=lambda entry: entry["model"])


class Frame(ctypes.Structure):
    _fields_ = (
        ("precision", ctypes.c_int),
        ("shift", ctypes.POINTER(ctypes.c_double)),
        ("scale", ctypes.POINTER(ctypes.c_double)),
    )


class Model(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("problem", ctypes.c_char_p),
        ("metric", ctypes.c_char_p),
        ("k", ctypes.c_int64),
        ("column_count", ctypes.c_int64),
        ("column_names", ctypes.POINTER(ctypes.c_char_p)),
        ("file_column_count", ctypes.c_int64),
        ("has_header", ctypes.c_bool),
        ("is_standardized", ctypes.c_bool),
        ("type", ctypes.c_int),
        ("centers", ctypes.POINTER(ctypes.c_double)),
        ("center_rows", ctypes.POINTER(ctypes.c_int64)),
        ("center_ids", ctypes.POINTER(ctypes.c_char_p)),
        ("frame", Frame),
        ("delimiter", ctypes.c_char),
        ("decimal_separator", ctypes.c_char),
        ("dictionaries", ctypes.c_void_p),
        ("means", ctypes.POINTER(ctypes.c_double)),
        ("center_width", ctypes.c_int64),
        ("is_directed", ctypes.c_bool),
    )


@pytest.fixture
def library():
    path = os.environ["CENTRIK_MODEL_LIBRARY"]
    if b"__asan_" in Path(path).read_bytes():
        pytest.skip("Python cannot load a library that is built with AddressSanitizer")
    return ctypes.CDLL(path)


def call_library(function, path, model):
    """Returns the status and the message of centrik_model_load or centrik_model_save."""
    message = ctypes.create_string_buffer(512)
    status = function(os.fsencode(path), model, message, ctypes.c_size_t(len(message)))
    return status, message.value.decode()


def load_model(library, path):
    pointer = ctypes.POINTER(Model)()
    assert call_library(library.centrik_model_load, path, ctypes.byref(pointer)) == (0, "")
    return pointer


def test_manifest_lists_every_model_file():
    names = {path.name for path in STORED.glob("*.json")} - {"manifest.json"}
    assert names == {entry["model"] for entry in MODELS} != set()


@for_each_model
def test_command_gives_the_stored_labels(centrik, entry):
    labels = centrik.labels("predict", STORED / entry["model"], STORED / entry["input"])
    assert labels == [int(label) for label in entry["labels"].split()]


def test_library_reads_the_fields_of_a_model(library):
    expected = json.loads((STORED / "kmedoids.json").read_text())
    pointer = load_model(library, STORED / "kmedoids.json")
    model = pointer.contents
    k, column_count = model.k, model.column_count
    assert model.size == ctypes.sizeof(Model)
    assert (model.problem, model.metric.decode()) == (b"kmedoids", expected["metric"])
    assert [name.decode() for name in model.column_names[:column_count]] == expected["columns"]
    assert model.centers[: k * column_count] == [x for row in expected["centers"] for x in row]
    assert model.center_rows[:k] == expected["center_rows"]
    assert model.frame.scale[:column_count] == expected["frame"]["scale"]
    library.centrik_model_free(pointer)


@for_each_model
def test_library_saves_what_it_loaded(library, entry, tmp_path):
    name = entry["model"]
    pointer = load_model(library, STORED / name)
    assert call_library(library.centrik_model_save, tmp_path / name, pointer) == (0, "")
    library.centrik_model_free(pointer)
    assert json.loads((tmp_path / name).read_text()) == json.loads((STORED / name).read_text())
    library.centrik_model_free(load_model(library, tmp_path / name))


@pytest.mark.parametrize(
    ("name", "expected_status", "expected_message"),
    [
        ("absent.json", ERROR_IO, "cannot read"),
        ("manifest.json", ERROR_DATA, "not a centrik model"),
    ],
)
def test_library_reports_a_load_error(library, name, expected_status, expected_message):
    pointer = ctypes.POINTER(Model)()
    status, message = call_library(library.centrik_model_load, STORED / name, ctypes.byref(pointer))
    assert (status, bool(pointer)) == (expected_status, False)
    assert expected_message in message
    assert "{option:" not in message


def test_library_saves_a_struct_without_the_encoding_fields(library, tmp_path):
    pointer = load_model(library, STORED / "kmedoids.json")
    pointer.contents.size = Model.dictionaries.offset
    pointer.contents.means = pointer.contents.centers
    assert call_library(library.centrik_model_save, tmp_path / "m.json", pointer) == (0, "")
    library.centrik_model_free(pointer)
    assert "means" not in json.loads((tmp_path / "m.json").read_text())


def test_library_does_not_save_an_incomplete_model(library, tmp_path):
    model = Model(size=ctypes.sizeof(Model))
    status, _ = call_library(library.centrik_model_save, tmp_path / "m.json", ctypes.byref(model))
    assert status == ERROR_ARGUMENT
    assert os.listdir(tmp_path) == []


def test_library_does_not_save_a_scale_of_zero(library, tmp_path):
    pointer = load_model(library, STORED / "kmedoids.json")
    pointer.contents.frame.scale[0] = 0
    status, message = call_library(library.centrik_model_save, tmp_path / "m.json", pointer)
    library.centrik_model_free(pointer)
    assert status == ERROR_ARGUMENT
    assert "frame.scale" in message


@pytest.mark.skipif(sys.platform != "linux", reason="needs GNU nm")
def test_library_exports_only_its_interface():
    command = ["nm", "-D", "--defined-only", "-j", os.environ["CENTRIK_MODEL_LIBRARY"]]
    names = subprocess.check_output(command, text=True).split()
    expected = ["centrik_model_free", "centrik_model_load", "centrik_model_save"]
    assert [name for name in names if not name.startswith("_")] == expected

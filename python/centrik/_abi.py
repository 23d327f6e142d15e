"""ctypes declarations of centrik.h and centrik_model.h. test_abi.py verifies their layouts."""

from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    py_object,
)
from enum import IntEnum
from os import path

MAX_SEARCHED_NODES = 1 << 24

# centrik_progress_fn, whose `user` is a Python object.
ProgressFunction = CFUNCTYPE(c_int, py_object, c_void_p)


class Status(IntEnum):
    OK = 0
    ERROR_ARGUMENT = 1
    ERROR_DATA = 2
    ERROR_DEVICE = 3
    ERROR_MEMORY = 4
    ERROR_PRECISION = 5
    ERROR_IO = 6
    CANCELLED = 7


class Type(IntEnum):
    FLOAT32 = 0
    FLOAT64 = 1
    FLOAT16 = 2
    BFLOAT16 = 3
    UINT8 = 4
    INT8 = 5


class Choice(IntEnum):
    METRIC = 0
    ALGORITHM = 1
    EFFORT = 2
    INIT = 3


class Objective(IntEnum):
    SQUARES = 0
    SUM = 1
    LARGEST = 2


class DeviceInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_char_p),
        ("platform", c_char_p),
        ("driver", c_char_p),
        ("unusable", c_char_p),
        ("compute_units", c_int),
        ("memory_bytes", c_int64),
        ("has_double", c_bool),
        ("hardware_id", c_uint64),
    )


class Matrix(Structure):
    _fields_ = (
        ("type", c_int),
        ("rows", c_int64),
        ("columns", c_int64),
        ("values", c_void_p),
        ("stride", c_int64),
        ("read", c_void_p),
        ("user", c_void_p),
        ("lender", c_void_p),
        ("size", c_size_t),
        ("row_offsets", c_void_p),
        ("column_indices", c_void_p),
    )


class RowList(Structure):
    _fields_ = (("rows", c_void_p), ("count", c_int64))


class Frame(Structure):
    _fields_ = (("precision", c_int), ("shift", c_void_p), ("scale", c_void_p))


class Progress(Structure):
    _fields_ = (
        ("stage", c_char_p),
        ("fraction", c_double),
        ("objective", c_double),
        ("device", c_char_p),
    )


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("k", c_int64),
        ("metric", c_int),
        ("algorithm", c_int),
        ("effort", c_int),
        ("init", c_int),
        ("init_centers", POINTER(Matrix)),
        ("init_rows", RowList),
        ("weights", c_void_p),
        ("seed", c_uint64),
        ("restarts", c_int64),
        ("max_iterations", c_int64),
        ("tolerance", c_double),
        ("standardize", c_bool),
        ("want_distances", c_bool),
        ("frame", POINTER(Frame)),
        ("progress", ProgressFunction),
        ("progress_user", c_void_p),
        ("keep", RowList),
        ("candidates", RowList),
        ("sample", c_int64),
        ("radius", c_double),
        ("objective", c_int),
        ("last_k", c_int64),
        ("checkpoint", c_char_p),
        ("want_partial", c_bool),
        ("neighbor_count", c_int64),
        ("centers_only", c_bool),
        ("min_size", c_double),
        ("max_size", c_double),
        ("balanced", c_bool),
        ("demands", c_void_p),
        ("outlier_count", c_double),
        ("sites", POINTER(Matrix)),
        ("directed", c_bool),
        ("is_categorical", c_void_p),
    )


class Scores(Structure):
    _fields_ = (
        ("silhouette", c_double),
        ("medoid_silhouette", c_double),
        ("davies_bouldin", c_double),
        ("calinski_harabasz", c_double),
        ("silhouette_rows", c_int64),
    )


class Result(Structure):
    _fields_ = (
        ("k", c_int64),
        ("rows", c_int64),
        ("columns", c_int64),
        ("objective", c_double),
        ("labels", c_void_p),
        ("distances", c_void_p),
        ("centers", c_void_p),
        ("center_rows", c_void_p),
        ("sizes", c_void_p),
        ("iterations", c_int64),
        ("converged", c_bool),
        ("frame", Frame),
        ("warnings", POINTER(c_char_p)),
        ("devices", POINTER(c_char_p)),
        ("compile_seconds", c_double),
        ("fit_seconds", c_double),
        ("lower_bound", c_double),
        ("objective_is_bound", c_bool),
        ("scores", POINTER(Scores)),
        ("center_gaps", c_void_p),
        ("label_seconds", c_double),
        ("tried", c_void_p),
        ("tried_count", c_int64),
        ("neighbor_count", c_int64),
        ("neighbor_labels", c_void_p),
        ("neighbor_distances", c_void_p),
        ("loads", c_void_p),
        ("outlier_count", c_int64),
    )


class Dictionary(Structure):
    _fields_ = (("names", POINTER(c_char_p)), ("count", c_int64))


class Model(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("problem", c_char_p),
        ("metric", c_char_p),
        ("k", c_int64),
        ("column_count", c_int64),
        ("column_names", POINTER(c_char_p)),
        ("file_column_count", c_int64),
        ("has_header", c_bool),
        ("is_standardized", c_bool),
        ("type", c_int),
        ("centers", c_void_p),
        ("center_rows", c_void_p),
        ("center_ids", POINTER(c_char_p)),
        ("frame", Frame),
        ("delimiter", c_char),
        ("decimal_separator", c_char),
        ("dictionaries", POINTER(Dictionary)),
        ("means", c_void_p),
        ("center_width", c_int64),
        ("is_directed", c_bool),
    )


# A function that takes pointers and ints and returns a status needs no declaration.
library = CDLL(path.join(path.dirname(__file__), "libcentrik.so"))
library.centrik_version.restype = c_char_p
library.centrik_context_error.restype = c_char_p
library.centrik_choice_name.restype = c_char_p
library.centrik_options_init_sized.argtypes = (POINTER(Options), c_size_t)

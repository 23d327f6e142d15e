""".npz, .safetensors and the vector formats, written by their usual libraries; and zstd."""

import gzip
import json
import struct
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest
from safetensors.numpy import save_file

ROWS = np.random.default_rng(0).integers(0, 100, (3000, 2))
FIT = ("-k", 3, "--effort", "quick")


def compress_zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def cluster(centrik, *arguments):
    """Returns each row's values and label as text, which also shows the element type."""
    return centrik("kmeans", *arguments, *FIT, "--output", "-").stdout


def cluster_npy(centrik, rows):
    np.save("reference.npy", rows)
    return cluster(centrik, "reference.npy")


@pytest.mark.parametrize("dtype", [np.float64, ml_dtypes.bfloat16])
def test_named_arrays_equal_npy(centrik, dtype):
    rows = (ROWS / 7).astype(dtype)
    arrays = {"before": np.arange(3, dtype=np.uint8), "X": rows, "y": np.ones((2, 2, 2))}
    np.savez("stored.npz", **arrays)
    np.savez_compressed("deflated.npz", **arrays)
    save_file(arrays, "all.safetensors", metadata={"format": "np"})
    expected = cluster_npy(centrik, rows)
    for name in "stored.npz", "deflated.npz", "all.safetensors":
        assert cluster(centrik, name, "--array", "X") == expected


def test_single_array_needs_no_name_and_may_be_compressed_or_streamed(centrik):
    rows = ROWS.astype(np.float32)
    expected = cluster_npy(centrik, rows)
    np.savez_compressed("columns.npz", np.asfortranarray(rows))
    np.savez("rows.npz", rows)
    save_file({"rows": rows}, "no_extension")
    Path("rows.npz.gz").write_bytes(gzip.compress(Path("rows.npz").read_bytes()))
    for name in "columns.npz", "rows.npz.gz", "no_extension":
        assert cluster(centrik, name) == expected
    assert cluster(centrik, "rows.npz", "--memory-limit", "64M") == expected


def test_zip64_archive_is_read(centrik, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)  # gives the layout of an archive over 4 GiB
    np.savez("large.npz", before=ROWS[:5], X=ROWS)
    assert cluster(centrik, "large.npz", "--array", "X") == cluster_npy(centrik, ROWS)


def test_vector_formats_equal_npy(centrik):
    counts = np.full((len(ROWS), 1), 2, "<i4")
    np.hstack([counts, ROWS.astype("<i4")]).tofile("a.ivecs")
    np.hstack([counts.view(np.uint8), ROWS.astype(np.uint8)]).tofile("a.bvecs")
    for name in "a.u8bin", "a.i8bin":
        Path(name).write_bytes(struct.pack("<II", *ROWS.shape) + ROWS.astype(np.uint8).tobytes())
    assert cluster(centrik, "a.ivecs") == cluster_npy(centrik, ROWS.astype(np.int32))
    expected = cluster_npy(centrik, ROWS.astype(np.int8))
    for name in "a.bvecs", "a.u8bin", "a.i8bin":
        assert cluster(centrik, name) == expected


def test_array_option_is_never_ignored(centrik):
    np.savez("two.npz", X=ROWS, y=ROWS[:, 0])
    save_file({"X": ROWS, "y": ROWS.copy()}, "two.safetensors")
    for name in "two.npz", "two.safetensors":
        assert "has 2 arrays (X, y); --array" in centrik.error("kmeans", name, *FIT, status=2)
        message = centrik.error("kmeans", name, *FIT, "--array", "Z", status=2)
        assert "no array 'Z'; it has X, y" in message
    message = centrik.error("kmeans", "pairs.csv", *FIT, "--array", "X", status=2)
    assert "not to pairs.csv" in message


def encode_safetensors(data=b"\0" * 8, **changes):
    tensor = {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8], **changes}
    header = json.dumps({"X": tensor}).encode()
    return struct.pack("<Q", len(header)) + header + data


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (encode_safetensors(b"\0" * 7), "is truncated"),
        (encode_safetensors(b"\0" * 9), "longer than its header"),
        (encode_safetensors()[:20], "truncated inside"),
        (struct.pack("<Q", 2**63) + b"{}", "size is wrong"),
        (encode_safetensors(shape=[2**40, 2]), "is truncated"),
        (encode_safetensors(shape=[-1, 2]), "not a count"),
        (encode_safetensors(shape=[1, 1, 2]), "3 dimensions"),
        (encode_safetensors(data_offsets=[-8, 8]), "data_offsets"),
        (encode_safetensors(dtype="F8_E4M3"), "F8_E4M3"),
    ],
    ids=range(9),
)
def test_corrupt_safetensors_is_named(centrik, content, expected):
    Path("bad.safetensors").write_bytes(content)
    message = centrik.error("kmeans", "bad.safetensors", "-k", 1)
    assert "bad.safetensors" in message
    assert expected in message


def test_corrupt_npz_is_named(centrik):
    np.save("rows.npy", ROWS)
    npy = Path("rows.npy").read_bytes()
    oversized = npy.replace(b"(3000, 2), }      ", b"(3000000000, 2), }")

    def read_error(member, method, edit=lambda content: content):
        with zipfile.ZipFile("bad.npz", "w", method) as archive:
            archive.writestr("X.npy", member)
        Path("bad.npz").write_bytes(edit(Path("bad.npz").read_bytes()))
        message = centrik.error("kmeans", "bad.npz", *FIT)
        assert "bad.npz" in message
        return message

    def clear_checksums(content):
        return content.replace(struct.pack("<I", zipfile.crc32(npy)), bytes(4))

    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        assert "truncated" in read_error(npy, method, lambda content: content[:-30])
        assert "truncated" in read_error(oversized, method)
        assert "longer than" in read_error(npy + bytes(16), method)
    assert "corrupt" in read_error(npy, zipfile.ZIP_DEFLATED, clear_checksums)
    assert "other than deflate" in read_error(npy, zipfile.ZIP_BZIP2)


def test_zstd_is_read_and_written(centrik):
    expected = cluster_npy(centrik, ROWS)
    npy = Path("reference.npy").read_bytes()
    skippable_frame = struct.pack("<II", 0x184D2A50, 2) + b"ab"
    frames = skippable_frame + compress_zstd(npy[:999]) + compress_zstd(npy[999:])
    Path("rows.npy.zst").write_bytes(frames)
    centrik("kmeans", "rows.npy.zst", *FIT, "--output", "out.csv.zst")
    assert pa.input_stream("out.csv.zst").read().decode() == expected

    text = compress_zstd(Path("customers.csv").read_bytes())
    Path("text.zst").write_bytes(text)
    assert cluster(centrik, "text.zst") == cluster(centrik, "customers.csv")
    for content, cause in (text[:-1], "truncated"), (text + b"1,2,3,4\n", "corrupt"):
        Path("bad.zst").write_bytes(content)
        assert f"bad.zst: the zstd data is {cause}" in centrik.error("kmeans", "bad.zst", *FIT)

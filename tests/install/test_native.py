"""The command and C and C++ programs work from the installed tree and from the .deb."""

import json
import os
import shutil
from pathlib import Path

import pytest

BUILD_DIRECTORY = Path(os.environ["CENTRIK_BUILD_DIR"])
CMAKE = Path(os.environ["CMAKE_COMMAND"])
CONSUMER_DIRECTORY = Path(__file__).parent / "consumer"


@pytest.fixture(scope="module")
def deb_package(run_command, tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs Debian's dpkg-dev")
    directory = tmp_path_factory.mktemp("deb")
    run_command(
        CMAKE.with_name("cpack"), "--config", BUILD_DIRECTORY / "CPackConfig.cmake", "-B", directory
    )
    return next(directory.glob("centrik_*.deb"))


@pytest.fixture(scope="module")
def deb_prefix(run_command, deb_package):
    run_command("dpkg-deb", "--extract", deb_package, deb_package.parent / "root")
    return deb_package.parent / "root/usr"


@pytest.fixture(params=["install_prefix", "deb_prefix"])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_command_uses_the_installed_library(run_command, prefix, tmp_path):
    table = tmp_path / "pairs.csv"
    table.write_text("x,y\n0,0\n0,2\n10,0\n10,4\n")
    result = json.loads(run_command(prefix / "bin/centrik", "kmeans", table, "-k", 2, "--json"))
    assert (result["objective"], result["sizes"]) == (10, [2, 2])
    assert str(BUILD_DIRECTORY) not in run_command("ldd", prefix / "bin/centrik")


def test_find_package_links_c_and_cpp(run_command, install_prefix, tmp_path):
    source = shutil.copytree(CONSUMER_DIRECTORY, tmp_path / "source")
    run_command(CMAKE, "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={install_prefix}")
    run_command(CMAKE, "--build", tmp_path)
    assert run_command(tmp_path / "pairs_c") == run_command(tmp_path / "pairs_cpp") == "10\n"


@pytest.mark.parametrize("compiler", [["cc", "-std=c11"], ["c++", "-xc++"]], ids=["c", "cpp"])
def test_pkg_config_links_c_and_cpp(run_command, prefix, compiler, tmp_path):
    directory = next(prefix.rglob("centrik.pc")).parent
    flags = run_command(
        "pkg-config", "--cflags", "--libs", "centrik", PKG_CONFIG_PATH=directory
    ).split()
    run_command(*compiler, CONSUMER_DIRECTORY / "pairs.c", "-o", tmp_path / "pairs", *flags)
    assert run_command(tmp_path / "pairs", LD_LIBRARY_PATH=directory.parent) == "10\n"


def test_library_is_versioned_and_exports_only_centrik_symbols(run_command, install_prefix):
    library = next(install_prefix.rglob("libcentrik.so"))
    names = [
        line.split()[-1] for line in run_command("nm", "-D", "--defined-only", library).splitlines()
    ]
    assert "centrik_kmeans" in names
    assert [name for name in names if not name.startswith("centrik_")] == []
    assert "soname: [libcentrik.so." in run_command("readelf", "--dynamic", library, LC_ALL="C")


def test_deb_depends_on_a_runtime_and_the_loader(run_command, deb_package):
    depends = run_command("dpkg-deb", "--field", deb_package, "Depends")
    assert "pocl-opencl-icd | opencl-icd" in depends
    assert "libopencl1" in depends

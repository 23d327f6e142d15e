"""The examples in the README and the manual run as they are written, against an install."""

import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def extract_code_blocks(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    return blocks


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md", "docs/algorithms.md"])
def test_shell_examples(run_command, install_prefix, page, tmp_path):
    """The installed command replaces scripts/run, which would build it again."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "".join(extract_code_blocks(page, "sh")).replace("scripts/run ", "centrik ")
    preamble = f'cd "{tmp_path}"; PATH="{install_prefix}/bin:$PATH"\n'
    output = run_command("sh", "-ec", preamble + script)
    assert "120 rows in 3 clusters" in output
    assert "Silhouette:" in output


def test_c_example(run_command, install_prefix, tmp_path):
    [program] = extract_code_blocks("README.md", "c")
    (tmp_path / "example.c").write_text(program)
    directory = next(install_prefix.rglob("centrik.pc")).parent
    flags = run_command(
        "pkg-config", "--cflags", "--libs", "centrik", PKG_CONFIG_PATH=directory
    ).split()
    run_command(
        "cc", "-Wall", "-Werror", tmp_path / "example.c", "-o", tmp_path / "example", *flags
    )
    assert (
        run_command(tmp_path / "example", LD_LIBRARY_PATH=directory.parent)
        == "sum of squares: 10\n"
    )


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(run_command, build_directory, page):
    script = "".join(extract_code_blocks(page, "python"))
    output = run_command(sys.executable, "-c", script, PYTHONPATH=build_directory / "python")
    assert len(output.splitlines()) >= script.count("print(") > 0

"""Help, usage errors, settings and the list of devices."""

import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
FIT = ("kmeans", "pairs.csv", "-k", 2)


def list_commands(centrik):
    return re.findall(r"^  ([a-z]+)  ", centrik("--help").stdout, re.M)


def list_options(centrik, command):
    return re.findall(r"^  (-[-a-z]+)", centrik(command, "--help").stdout, re.M)


def test_every_command_has_help_with_examples(centrik):
    assert {"kmeans", "kmedoids", "kcenter", "predict", "score", "devices"} <= set(
        list_commands(centrik)
    )
    for command in list_commands(centrik):
        text = centrik("help", command).stdout
        assert text == centrik(command, "-h").stdout
        assert f"  centrik {command}" in text.split("Examples:")[1]


def test_docs_and_the_man_page_list_every_option(centrik):
    docs = (DOCS / "cli.md").read_text()
    man_page = (Path(os.environ["CENTRIK_MANUAL_DIR"]) / "centrik.1").read_text()
    for command in list_commands(centrik):
        for option in list_options(centrik, command):
            assert f"`{option}" in docs
            assert option.replace("-", r"\-") + r"\fR" in man_page


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("dev", "devices"),
        ("kmeans --sta", "--standardize"),
        ("kmeans --metric c", "cosine"),
        ("kcenter --algorithm s", "stream"),
    ],
)
def test_bash_completion(command_line, expected):
    script = """source "$CENTRIK_MANUAL_DIR/centrik.bash"
        COMP_WORDS=(centrik "$@") COMP_CWORD=$#
        _centrik centrik "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    output = subprocess.check_output(
        ["bash", "-c", script, "bash", *command_line.split()], text=True
    )
    assert output.split() == [expected]


@pytest.mark.parametrize("command", ["kmeans", "kmedoids", "kcenter"])
def test_library_takes_every_choice_that_help_lists(centrik, command):
    """An oversized k is a data error, which is reported only if the options are valid."""
    Path("cube.csv").write_text("lat,lon,z\n0,1,2\n1,2,3\n2,0,4\n")
    text = re.sub(r"\n {3,}", " ", centrik(command, "--help").stdout)
    lists = re.findall(r"^  (--[a-z]+) .* one of: (.*)", text, re.M)
    assert len(lists) == 4
    for option, names in lists:
        for name in names.split(", "):
            assert "k is 99" in centrik.error(command, "cube.csv", "-k", 99, option, name)


@pytest.mark.parametrize(
    ("line", "ignored"),
    [
        ("kcenter pairs.csv --max-iter 5", ["--max-iter"]),
        ("kmeans pairs.csv --max-iter 5 --restarts 2 --header yes", []),
        ("kmeans pairs.csv --init-rows 0,2 --restarts 2", ["--restarts"]),
        ("kmedoids pairs.csv --init build --restarts 2", ["--restarts"]),
        ("kmeans pairs.fbin --header no --skip-lines 1", ["--header", "--skip-lines"]),
    ],
)
def test_option_with_no_effect_gets_a_note(centrik, line, ignored):
    Path("pairs.fbin").write_bytes(struct.pack("<2i6f", 3, 2, 0, 0, 0, 2, 9, 9))
    stderr = centrik(*line.split(), "-k", 2, "--effort", "quick").stderr
    assert re.findall(r"note: (\S+) has no effect", stderr) == ignored


def test_version(centrik):
    assert re.fullmatch(r"centrik \d+\.\d+\.\d+\n", centrik("--version").stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "a command is needed"),
        ("kmaens pairs.csv -k 2", "did you mean kmeans?"),
        ("--json kmeans pairs.csv -k 2", "the command goes before --json"),
        ("kmeans pairs.csv", "needs -k"),
        ("kmeans -k 2", "a file is missing"),
        ("predict model.json", "a file is missing"),
        ("devices pairs.csv", "does not take 'pairs.csv'"),
        ("devices --seed 1", "--seed does not apply to devices"),
        ("kmeans pairs.csv -k", "-k needs a value"),
        ("kmeans pairs.csv -k 2.5", "an integer >="),
        ("kmeans pairs.csv -k -1", "an integer >="),
        ("kmeans pairs.csv -k 99999999999999999999", "an integer >="),
        ("kmeans pairs.csv --k 2", "did you mean -k?"),
        ("kmeans pairs.csv -k 2 --standardise", "did you mean --standardize?"),
        ("kmeans pairs.csv -k 2 --max-iterations 3", "did you mean --max-iter?"),
        ("kmeans pairs.csv -k 2 --metric cosin", "did you mean cosine?"),
        ("kmeans pairs.csv -k 2 --header maybe", "one of yes, no"),
        ("kmeans pairs.csv -k 2 --tol nan", "a number >= 0"),
        ("kmeans pairs.csv -k 2 --restarts 0", ">= 1"),
        ("kmeans pairs.csv -k 2 --json=1", "takes no value"),
        ("kmeans pairs.csv -k 2 --labels --json", "--labels needs a value"),
        ("kmeans pairs.csv -k 2 --init kmeans+", "kmeans++"),
        ("kmeans pairs.csv -k 2 --init random --init-rows 0,2", "either"),
        ("kmeans pairs.csv -k 2 --threads many", "many"),
        ("kmeans pairs.csv -k 1:3", "rises from 2"),
        ("kmeans pairs.csv -k 4:3", "rises from 2"),
        ("kmeans pairs.csv -k 2:", "rises from 2"),
        ("kmeans pairs.csv -k 2 --metric manhattan", "one of euclidean, cosine, haversine, not"),
        ("kmeans pairs.csv -k 2 --keep 0", "does not apply to kmeans"),
        ("kmedoids pairs.csv -k 2 --algorithm lloyd", "one of auto, eager, pam, alternate"),
        ("kmedoids pairs.csv -k 2 --init random --init-rows 0,2", "either"),
        ("kmedoids pairs.csv -k 2 --metric haversine --standardize", "standardized"),
        ("kmedoids pairs.csv -k 2 --metric graph --centers c.csv", "--center-rows"),
        ("kmedoids pairs.csv -k 2 --metric graph --plot p.png", "--plot needs"),
        ("kcenter pairs.csv -k 2 --radius 1", "either -k or --radius"),
        ("kcenter - -k 2 --algorithm stream --labels l.txt", "seen once"),
        ("kcenter - -k 2 --algorithm stream --keep 0", "--keep"),
        ("kcenter - -k 2 --algorithm stream --effort thorough", "quick"),
        ("kcenter - -k 2 --algorithm stream --standardize", "standardize"),
        ("score pairs.csv", "needs --from-labels"),
        ("score pairs.csv --from-labels l --model m --standardize", "the model decides"),
    ],
)
def test_usage_errors(centrik, line, message):
    assert message in centrik.error(*line.split(), status=2)


@pytest.mark.parametrize("line", ["-k2 pairs.csv", "pairs.csv --clusters=2", "-k=2 pairs.csv"])
def test_spellings_of_a_value(centrik, line):
    assert centrik.json("kmeans", *line.split())["k"] == 2


def test_file_may_be_named_like_an_option(centrik):
    Path("pairs.csv").rename("--json")
    assert "4 rows in 2 clusters" in centrik("kmeans", "-k", 2, "--", "--json").stdout


def write_config(text):
    path = Path("config/centrik/config.ini")
    path.parent.mkdir(parents=True)
    path.write_text(text)


def test_option_overrides_environment_overrides_file(centrik, monkeypatch):
    monkeypatch.delenv("CENTRIK_DEVICE", raising=False)
    write_config("; mine\ndevice = from-file\nmemory-limit = 1G\n")
    assert "from-file" in centrik.error(*FIT)
    monkeypatch.setenv("CENTRIK_DEVICE", "from-environment")
    assert "from-environment" in centrik.error(*FIT)
    assert centrik.json(*FIT, "--device", "auto")["objective"] == 4


@pytest.mark.parametrize("line", ["thraeds = 1", "threads", "threads = many"])
def test_wrong_setting_names_its_line(centrik, line):
    write_config(f"kernels = auto\n{line}\n")
    assert "config.ini, line 2" in centrik.error(*FIT, status=2)


def test_devices_lists_the_one_that_a_fit_uses(centrik):
    [used] = centrik.json(*FIT)["devices"]
    assert used in centrik("devices").stdout
    assert used in [d["name"] for d in centrik.json("devices")["devices"] if d["usable"]]


def test_with_no_device_the_message_says_what_to_install(centrik, monkeypatch, tmp_path):
    (tmp_path / "vendors").mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "vendors"))
    assert "pocl-opencl-icd" in centrik.error("devices")
    assert "pocl-opencl-icd" in centrik.error(*FIT)

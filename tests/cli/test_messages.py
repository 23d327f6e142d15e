"""Names in messages are safe to show, and advice and warnings apply to the run."""

import json
from pathlib import Path

FIT = ("kmeans", "pairs.csv", "-k", 2)


def test_control_characters_in_names_do_not_reach_the_terminal(centrik):
    names = ["a\x9b2J", "b\u202e\x1b\u2066é"]
    Path("p.csv").write_text(",".join(names) + "\n0,0\n0,2\n10,10\n10,12\n", encoding="utf-8")
    fit = ("kmeans", "p.csv", "-k", 2)
    summary, packed = centrik(*fit), centrik(*fit, "--json").stdout
    for text in summary.stdout, summary.stderr, centrik.error(*fit, "--columns", "z", status=2):
        assert "a 2J" in text
        assert "b   é" in text
    assert packed.isascii()
    assert json.loads(packed)["columns"] == names


def test_predict_advises_only_options_that_it_takes(centrik):
    centrik(*FIT, "--model", "m")
    Path("gap.csv").write_text("x,y\n1,2\n3,\n")
    message = centrik.error("predict", "m", "gap.csv")
    assert "--missing skip" in message
    assert "--exclude" not in message
    assert centrik.labels("predict", "m", "gap.csv", "--missing", "skip")[1] == -1
    assert "--exclude" in centrik.error("kmeans", "gap.csv", "-k", 1)


def test_checkpoint_that_names_an_input_is_a_usage_error(centrik):
    Path("w.txt").write_text("1\n1\n1\n1\n")
    for name in "pairs.csv", "./w.txt":
        message = centrik.error(*FIT, "--weights", "w.txt", "--checkpoint", name, status=2)
        assert "would overwrite the input" in message
        assert "remove" not in message
    message = centrik.error(*FIT, "--checkpoint", "customers.csv")
    assert "not a checkpoint" in message
    assert "remove" not in message


def test_model_with_a_scale_of_zero_is_rejected(centrik):
    model = json.loads(centrik(*FIT, "--model", "-").stdout)
    model["frame"]["scale"][1] = 0
    Path("m").write_text(json.dumps(model))
    assert "frame.scale" in centrik.error("predict", "m", "pairs.csv")


def test_range_of_k_warns_of_a_doubtful_choice(centrik):
    [warning] = centrik.json("kmeans", "customers.csv", "-k", "2:3")["warnings"]
    assert "k = 3, the end of the range" in warning
    assert centrik.json("kmeans", "customers.csv", "-k", "3:4")["warnings"] == []
    Path("simplex.csv").write_text("x,y,z\n1,1,1\n1,-1,-1\n-1,1,-1\n-1,-1,1\n")
    [warning] = centrik.json("kmeans", "simplex.csv", "-k", "2:3")["warnings"]
    assert "silhouette is 0.000, under 0.25" in warning

"""The README's chart, and the script that draws it."""

import json
from xml.etree import ElementTree

import chart
from support import ROOT


def test_the_chart_is_what_the_saved_measurements_give():
    committed = (ROOT / "docs/images/speed.svg").read_text(encoding="utf-8")
    assert committed == chart.chart(chart.saved_files()), "run bench/chart.py > docs/images/speed.svg"


def save(file, cases, peers):
    ours = [dict(zip(("case", "status", "seconds"), case, strict=True)) for case in cases]
    theirs = [dict(zip(("case", "peer", "seconds"), line, strict=True)) for line in peers]
    file.write_text(json.dumps({"tailfold": {"device": "cpu", "description": "2 threads", "cases": ours}, "peers": theirs}))
    return file


def test_a_win_and_a_loss_are_drawn_against_the_fastest_library_and_a_wrong_result_is_not(tmp_path):
    loss = save(tmp_path / "a.json", [("everyday/nbody", "pass", 4)], [("everyday/nbody", "numba", 2)])
    win = save(
        tmp_path / "b.json",
        [("everyday/matmul", "pass", 1), ("everyday/attention", "fail", 1)],
        [("everyday/matmul", peer, seconds) for peer, seconds in {"numpy": 9, "torch": 4, "hand": 2}.items()]
        + [("everyday/attention", "torch", 9)],
    )
    picture = ElementTree.fromstring(chart.chart([loss, win]))
    words = [text.text for text in picture.findall("{*}text")]
    assert words[-5:] == ["A matrix product", "Forces among N bodies", "CPU, 2 threads", "4.0× PyTorch", "0.50× Numba"]
    faster, slower = (bar.attrib for bar in picture.findall("{*}rect")[-2:])
    assert (faster["fill"], slower["fill"]) == (chart.FASTER, chart.SLOWER)
    assert int(slower["x"]) + int(slower["width"]) == int(faster["x"])
    assert abs(int(faster["width"]) - 2 * int(slower["width"])) <= 1

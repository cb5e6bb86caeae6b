"""docs/gallery.md, and the script that writes it."""

import json
import re
from dataclasses import replace

import gallery
import pytest
from gallery_entries import ENTRIES
from support import ROOT

NUMBER = re.compile(r"-?\d[\d.]*(?:e-?\d+)?")
PNG_SIGNATURE_AND_SIZE = 24


@pytest.fixture
def runner(in_process, tmp_path):
    return gallery.Runner(tmp_path)


def test_every_example_has_an_entry_and_a_result():
    assert set(ENTRIES) == {file.stem for file in ROOT.glob("examples/*.fold")}
    assert set(gallery.SHOWN.iterdir()) == {gallery.shown_file(entry, gallery.SHOWN) for entry in ENTRIES.values()}


def test_the_page_is_what_the_examples_and_the_saved_files_give():
    assert gallery.PAGE.read_text(encoding="utf-8") == gallery.page(), "run bench/gallery.py page"


def test_the_saved_times_are_of_every_example_at_its_size():
    runs = gallery.measurements()
    assert runs
    for saved in runs:
        sizes = {name: found["numbers"] for name, found in saved["examples"].items()}
        assert sizes == {name: entry.timed for name, entry in ENTRIES.items()}, saved["description"]


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_gives_a_picture_of_the_saved_size_or_the_saved_output(name, runner, tmp_path):
    entry = ENTRIES[name]
    assert entry.shown.keys() == entry.timed.keys()
    runner.draw(entry, tmp_path)
    new, saved = (gallery.shown_file(entry, folder).read_bytes() for folder in (tmp_path, gallery.SHOWN))
    if entry.has_picture:
        # The pixels depend on the machine's fonts.
        assert new[:PNG_SIGNATURE_AND_SIZE] == saved[:PNG_SIGNATURE_AND_SIZE], "run bench/gallery.py draw"
    else:
        new, saved = new.decode(), saved.decode()
        assert NUMBER.sub("0", new) == NUMBER.sub("0", saved)
        assert list(map(float, NUMBER.findall(new))) == pytest.approx(list(map(float, NUMBER.findall(saved))), rel=1e-6)


def test_measuring_keeps_only_the_same_devices_other_times(runner, tmp_path):
    file = tmp_path / "times.json"
    file.write_text(json.dumps({"description": "another device", "examples": {"beal": {}}}))
    for name in ("sum", "taxicab"):
        gallery.measure(runner, [replace(ENTRIES[name], timed=ENTRIES[name].shown)], "cpu", file)
    saved = json.loads(file.read_text())
    assert list(saved["examples"]) == ["sum", "taxicab"]
    assert saved["examples"]["sum"].keys() == {"numbers", "computing_seconds", "command_seconds"}
    assert "not timed" in gallery.times(ENTRIES["sum"], saved), "a time at another size must not be shown"

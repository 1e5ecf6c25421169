"""taxotext label: its page in Chromium, and what must never lose a decision."""

import csv
import sys

import pytest
from browsing import DOWN, ENTER, ESCAPE, LEFT, RIGHT
from made_up import TOPICS, texts
from serving import listening, until

from taxotext import InputError, Taxonomy, load
from taxotext.dataset import Dataset
from taxotext.io.source import Layout
from taxotext.io.tables.writing import write_records
from taxotext.review import label_file
from taxotext.server.cards import CategoryIndex
from taxotext.server.labelling import Labelling

pytestmark = pytest.mark.xdist_group("server")
TRUTH = {f"=<b>{text}": label for text, label in zip(*texts(180), strict=True)}


def saved(folder):
    with (folder / "labels.csv").open(newline="", encoding="utf-8-sig") as file:
        return [(row["text"].removeprefix("'"), row["label"]) for row in csv.DictReader(file)]


def running(folder, *options, port=0):
    write_records(folder / "pool.csv", [{"text": text} for text in TRUTH])
    topics = [{"path": label, "description": words[:13]} for label, words in TOPICS.items()]
    write_records(folder / "topics.csv", topics)
    files = folder / "pool.csv", "-o", folder / "labels.csv", "--taxonomy", folder / "topics.csv"
    command = [sys.executable, "-m", "taxotext", "label", *files, "--port", str(port), *options]
    return listening(command, folder / "log", r"http://127\.0\.0\.1:(\d+)\n")


def decide(browser, keys):
    """Press the keys, wait for the next text, and return the one that was decided."""
    [text] = browser.shown("#text")
    browser.press(keys)
    until(lambda: browser.shown("#text") != [text])
    return text


def test_from_no_model_to_a_table_that_train_reads(browser, tmp_path, taxotext):
    with running(tmp_path) as server:
        browser.open(server.url)
        first = until(lambda: browser.shown("#text")[0])
        assert decide(browser, "camera" + ENTER) == first  # in Film's description
        assert saved(tmp_path) == [(first, "Arts > Film")]
        decide(browser, LEFT)
        assert browser.shown("#text") == [first] and saved(tmp_path) == []
        outside, skipped = decide(browser, "0"), decide(browser, RIGHT)
        until(lambda: browser.shown("#cards b"))  # from the first model
        browser.check(tmp_path / "label")
        second = browser.shown("#cards b")[1]
        browser.press("zzz")
        until(lambda: browser.shown("#hint") == ["No category has these words."])
        decide(browser, ESCAPE + "2")
        assert saved(tmp_path)[-1][1].endswith(second)
        for _ in range(40):
            decide(browser, TRUTH[browser.shown("#text")[0]].split()[-1] + ENTER)
        until(lambda: "The model is right on about" in browser.shown("#quality")[0])
        assert browser.messages() == [] and browser.shown("#said")[0].startswith("Saved")
        refused = server.post("/decide", data="{}", headers={"Content-Type": "text/plain"})
        assert refused.status_code == 415
        assert server.get("/", headers={"Host": "example.org"}).status_code == 403
    assert saved(tmp_path)[:2] == [(outside, "(none)"), (skipped, "(skip)")]
    assert len(dict(saved(tmp_path))) == len(saved(tmp_path))

    [text], count = browser.shown("#text"), len(saved(tmp_path))
    browser.press("0")
    assert "does not answer" in until(lambda: "".join(browser.shown("#problem")))
    with running(tmp_path, port=server.url.rpartition(":")[2]):
        assert decide(browser, "0") == text and len(saved(tmp_path)) == count + 1
    taxotext("train", tmp_path / "labels.csv", "-o", tmp_path / "m")
    assert set(load(tmp_path / "m").classes_) == set(TOPICS)


def test_several_labels_are_picked_and_then_saved(browser, tmp_path):
    with running(tmp_path, "--several") as server:
        browser.open(server.url)
        until(lambda: browser.shown("#text")[0])
        browser.press("tennis" + ENTER)
        until(lambda: browser.shown("[aria-pressed=true]"))
        browser.press("/arts")
        until(lambda: browser.shown("#cards b") == ["Arts", "Film", "Music"])
        browser.press(DOWN * 2 + ENTER)
        text = decide(browser, ENTER)
    assert saved(tmp_path) == [(text, "Sport > Tennis|Arts > Film")]


def session(folder, paths=TOPICS):
    taxonomy, output = Taxonomy.from_paths(paths), folder / "labels.csv"
    return Labelling(list(TRUTH), output, Layout(), taxonomy, Dataset([], []), False, "none")


def next_key(labelling):
    return int(labelling.state()["next"]["id"])


def test_a_second_tab_or_process_overwrites_nothing(tmp_path):
    one, other = session(tmp_path), session(tmp_path)
    key = next_key(one)
    one.decide(key, "none")
    for each in (one, other):
        assert "Another tab" in each.decide(key, "skip")["said"]
    other.decide(next_key(other), "skip")
    one.undo(key)
    assert [label for _, label in saved(tmp_path)] == ["(skip)"]
    assert "Another tab" in other.undo(key)["said"]


def test_a_full_disk_loses_nothing_and_says_so(tmp_path, monkeypatch):
    labelling = session(tmp_path)
    labelling.decide(next_key(labelling), "none")
    key, before = next_key(labelling), saved(tmp_path)

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(label_file.os, "fsync", full)
        with pytest.raises(InputError, match=r"Not saved.*No space left"):
            labelling.decide(key, "skip")
    assert saved(tmp_path) == before and next_key(labelling) == key
    assert labelling.decide(key, "skip")["skipped"] == 1


def test_a_file_of_ones_own_keeps_its_columns_and_any_name_is_read_back(tmp_path):
    (tmp_path / "labels.csv").write_text("Note;Text;Label\nmine;old text;Plain\n")
    paths = [("Plain",), ("Odd", "a|b > c")]
    labelling = session(tmp_path, paths)
    labelling.decide(next_key(labelling), [labelling.taxonomy.find(paths[1])])
    assert "mine,old text,Plain" in (tmp_path / "labels.csv").read_text()
    again = session(tmp_path, paths)
    assert [again.taxonomy.path(again.taxonomy.find(row[0])) for row in again.file.labels] == paths


def test_a_search_prefers_the_code_and_the_name_to_the_description():
    titles = {"1": "Farming", "11": "Soybean farming", "111": "Other", "2": "Milling"}
    edges = [("", "1"), ("1", "11"), ("1", "111"), ("", "2")]
    index = CategoryIndex(Taxonomy.from_edges(edges, titles, {"2": "Grinding soybeans"}))

    def found(words):
        return [each["code"] for each in index.search(words)]

    assert (found("11"), found("SOY"), found("other farm")) == (["11", "111"], ["11", "2"], ["111"])


def test_label_needs_categories(taxotext, tmp_path):
    asked = "label", tmp_path / "pool.csv", "-o", tmp_path / "labels.csv"
    assert "Give --taxonomy" in taxotext(*asked, expect=2).err

"""Windows, and boilerplate that must not use them up."""

from collections import Counter

import numpy as np
import pytest
import tiny_encoder
from hypothesis import given
from hypothesis import strategies as st
from made_up import texts
from tiny_encoder import SYNONYMS
from untidy import NOTICE

from taxotext import HierarchicalClassifier, load
from taxotext.encoders.runtime import Runtime
from taxotext.features.windows import MOST_WINDOWS, Windows

RANDOM = np.random.default_rng(0)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_encoder.write(tmp_path_factory.mktemp("encoder") / "tiny"))


def padding(words):
    return " ".join(map(str, RANDOM.integers(1000, 9999, words)))


@given(st.text("ab é日\n", min_size=1, max_size=9), st.integers(1, 3000))
def test_the_cost_is_bounded_and_the_end_is_read(piece, times):
    windows = Windows.fit([]).of(piece * times + " finish")
    assert len(windows) <= MOST_WINDOWS and all(len(each) <= 560 for each in windows[1:])
    assert len(windows) < MOST_WINDOWS or "finish" in windows[-1] or len(piece * times) < 2500


def test_only_what_most_texts_share_is_skipped_however_it_is_wrapped():
    documents = texts(60)[0]
    windows = Windows.fit([NOTICE + text for text in documents])
    rewrapped = NOTICE.replace(". ", ".\r\n  ")
    assert windows.of(f"{rewrapped}guitar melody") == ["guitar melody"]
    assert windows.of(NOTICE) == [NOTICE]
    assert not len(Windows.fit([NOTICE + text for text in documents[:20]] + documents).boilerplate)


def test_a_notice_does_not_hide_a_text_from_the_encoder(tiny, tmp_path):
    documents, labels = texts(120)
    model = HierarchicalClassifier(encoder=tiny).fit([NOTICE * 2 + t for t in documents], labels)
    model.save(tmp_path / "m")
    found = load(tmp_path / "m").predict([NOTICE * 2 + word for word in SYNONYMS.values()])
    assert list(found) == list(SYNONYMS)


@pytest.mark.parametrize("long_examples", [False, True])
def test_what_comes_after_the_first_window_is_read(tiny, tmp_path, long_examples):
    documents, labels = texts(120)
    documents = [f"{padding(200 * long_examples)} {text}" for text in documents]
    HierarchicalClassifier(encoder=tiny).fit(documents, labels).save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert ("windows" in model.model_.scorers) == long_examples
    found = model.predict([padding(200) + f" {word}" * 8 for word in SYNONYMS.values()])
    assert list(found) == list(SYNONYMS)


@pytest.mark.parametrize("size", [120, 2500], ids=["two stages", "a trial first"])
def test_no_window_is_encoded_twice(tiny, monkeypatch, size):
    documents, labels = texts(size)
    documents = [f"{padding(200)} {text}" for text in documents]
    encoded, vector = [], Runtime.vector
    monkeypatch.setattr(
        Runtime, "vector", lambda it, text: encoded.append(text) or vector(it, text)
    )
    model = HierarchicalClassifier(encoder=tiny).fit(documents, labels)
    assert {Counter(encoded)[text] for text in documents[::10]} == {1}
    encoded.clear()
    model.predict(new := [padding(200) + f" {word}" * 8 for word in SYNONYMS.values()])
    assert len(encoded) == len(set(encoded)) and set(new) <= set(encoded)
    assert size > 120 or len(encoded) > len(new)  # the later windows were reached

"""Repairing misspellings, and knowing what cannot be read."""

from collections import Counter
from string import ascii_lowercase

import numpy as np
import pytest
import tiny_encoder
from hypothesis import given
from hypothesis import strategies as st
from made_up import TOPICS, texts, trained
from real import corpus
from slips import misspelt

from taxotext import HierarchicalClassifier, Taxonomy, load
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe

EXTRA = ["lesson lesson lesson lessen карточка", "order 4000123456789010 xj900"]


@pytest.fixture(scope="module")
def fitted():
    documents, labels = texts(240)
    return HierarchicalClassifier().fit(documents + EXTRA, labels + labels[:2])


def one_edit(word):
    """The oracle: every word that one edit makes of `word`."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    found = {a + b[1:] for a, b in cuts} | {a + b[:2][::-1] + b[2:] for a, b in cuts}
    return found | {a + x + b[n:] for a, b in cuts for x in ascii_lowercase for n in (0, 1)}


WORDS = Counter(" ".join([*texts(240)[0], *EXTRA, *TOPICS]).lower().split())
LONG = sorted(word for word in " ".join(TOPICS.values()).split() if len(word) > 4)


@given(st.sampled_from(LONG).flatmap(lambda word: st.sampled_from(sorted(one_edit(word)))))
def test_an_unknown_word_becomes_a_training_word_one_edit_away(fitted, typed):
    repairs = fitted.explain(f"the {typed}!").repairs
    if typed in WORDS or any(word[:4] == typed for word in WORDS):  # a beginning is a term too
        assert repairs == []
    else:
        [(seen, meant)] = repairs
        assert seen == typed and meant in one_edit(typed) & WORDS.keys()


@given(st.text(max_size=30))
def test_any_text_is_answered_and_alike_in_any_batch(fitted, text):
    alone, together = (fitted.predict_top_k(x, 2) for x in ([text], ["gutiar é", text, "laser"]))
    assert alone[0] == together[1]


def test_a_repaired_text_gets_the_clean_ones_answer_also_after_saving(fitted, tmp_path):
    fitted.save(tmp_path / "m")
    for model in (fitted, load(tmp_path / "m")):
        typed, clean = model.predict_top_k(["é Gutiar and meldoy", "é guitar and melody"], 3)
        assert typed == clean and clean[0][0] == "Arts > Music"
    assert "Read 'Gutiar' as 'guitar', 'meldoy' as 'melody'." in str(model.explain("Gutiar meldoy"))
    assert b"guitar" not in (tmp_path / "m").read_bytes()


@pytest.mark.parametrize(
    ("typed", "meant"), [("lessan", "lesson"), ("картчока", "карточка"), ("Gutiar", "guitar")]
)
def test_the_commoner_word_wins_in_any_alphabet_or_case(fitted, typed, meant):
    assert fitted.explain(typed).repairs == [(typed, meant)]
    assert fitted.explain(f"THE {typed.upper()}").repairs == [(typed.upper(), meant)]


@pytest.mark.parametrize(
    "text",
    [
        *("lessen", "xj901", "4000123456789011", "part gutiar-12", "see GUTIAR here", "guTiar"),
        *("gutiar@example.org", "www.gutiar.com", "my_gutiar"),
    ],
)
def test_known_words_codes_and_numbers_are_never_changed(fitted, text):
    assert fitted.explain(text).repairs == []


def test_nor_is_a_word_that_the_encoder_or_the_stemmer_knows(tmp_path):
    documents, labels = texts(60)
    data = [*documents, "sorcer"], [*labels, labels[0]]
    with_encoder = HierarchicalClassifier(encoder=tiny_encoder.write(tmp_path))
    assert HierarchicalClassifier().fit(*data).explain("soccer").repairs
    assert not with_encoder.fit(*data).explain("soccer").repairs
    assert with_encoder.explain("symphnoy").repairs == [("symphnoy", "symphony")]
    assert not HierarchicalClassifier(language="en").fit(*data).explain("guitars").repairs
    assert not HierarchicalClassifier(spelling=False).fit(*data).explain("gutiar").repairs


def test_the_command_line_gives_the_text_back_as_it_was_typed(fitted, taxotext, tmp_path):
    fitted.save(tmp_path / "m")
    (tmp_path / "a.csv").write_text("text\nthe Gutiar\n")
    assert "the Gutiar,Arts > Music," in taxotext("predict", tmp_path / "m", tmp_path / "a.csv").out


@pytest.fixture
def intents(pretrained):
    train, test, _ = corpus("hwu64-5")
    model = trained(train, Recipe.resolve(), threads=2)
    return model, test.take(np.arange(0, len(test), 3))


def test_on_real_texts_slips_cost_little_and_other_languages_are_not_confident(intents):
    model, test = intents
    truth = [model.taxonomy.find(labels[0]) for labels in test.labels]

    def answers(documents):
        return Predictor(model).predict(documents, threads=2)

    def accuracy(documents):
        return np.mean(answers(documents).indices == truth)

    assert accuracy(misspelt(test.documents)) > accuracy(test.documents) - 0.06
    # Slips that the repair was not made for: it need not mend them, but must stay honest.
    for kind in ("spelt by ear", "two edits", "a space inside"):
        found = answers(misspelt(test.documents, kind))
        assert np.mean(found.indices == truth) > found.data.mean() - 0.05
    for language in ("ru", "ja", "ar"):
        others = [t for t in corpus(f"massive-{language}")[1].documents[:100] if not t.isascii()]
        assert answers(others).data.max() < 0.5
    assert answers(["ตั้งนาฬิกาปลุกตอนเจ็ดโมง", "明天的天气怎么样"]).data.max() < 0.5
    assert np.mean(answers(corpus("massive-de")[1].documents[:200]).data >= 0.5) < 0.03


def test_english_words_that_are_stop_words_elsewhere_do_not_make_a_text_foreign(pretrained):
    model = HierarchicalClassifier(Taxonomy.from_paths(["Vehicle repair", "Weather"])).fit([], [])
    assert not model.explain("my car door is borken").unreadable
    assert model.explain("wie ist das wetter").unreadable

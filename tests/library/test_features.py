import re
from collections import Counter

import numpy as np
import plain
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

from taxotext import InputError
from taxotext._kernels.csr import CSR
from taxotext.features.analyzer import Analyzer
from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import COUNTS, WEIGHTED


def terms(text, analyzer=None):
    analyzer = analyzer or Analyzer()
    bag, written = analyzer.count([text]), analyzer.spellings(text)
    return {written[int(bag.keys[at])]: n for at, n in zip(*bag.rows[1:], strict=True)}


@given(st.text("abcAB019éßдЖ _-.,\n'", max_size=60), st.booleans())
def test_words_are_runs_of_letters_and_digits(text, digits):
    expected = Counter(map(str.casefold, re.findall(r"[^\W_]+" if digits else r"[^\W\d_]+", text)))
    found = terms(text, Analyzer(digits=digits))
    assert {word.casefold(): count for word, count in found.items()} == expected


@given(st.lists(st.text(st.characters(), max_size=30), max_size=5))
def test_a_document_has_the_same_terms_alone_and_in_a_block(texts):
    analyzer = Analyzer(pairs=True)
    block = analyzer.count(texts)
    for row, text in enumerate(texts):
        alone = analyzer.count([text])
        assert block.keys[block.rows.row(row)].tolist() == alone.keys[alone.rows.row(0)].tolist()


def test_a_script_without_spaces_gives_characters_and_their_pairs():
    assert set(terms("東京都 X1")) == {"東", "京", "都", "東京", "京都", "X1"}


def test_spellings_of_one_word_are_one_term():
    assert terms("Café cafe\u0301 CAFÉ ｃａｆé") == {"Café": 4}


def test_a_language_stems_and_drops_stop_words():
    assert terms("Die Häuser und das Haus", Analyzer.for_language("de")) == {"Häuser": 2}
    papers = Analyzer.for_language("porter", digits=False)
    assert terms("The U.S. interest rates, rated 5", papers) == {"interest": 1, "rates": 2}
    with pytest.raises(InputError, match="german"):
        Analyzer.for_language("klingon")


def test_the_stemmer_is_porters_original(reuters):
    words = sorted(set(re.findall("[a-z]{3,}", " ".join(reuters[0].documents[:1500]).lower())))
    oracle = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
    stems = Stemmer.Stemmer(Analyzer.for_language("porter").stemmer).stemWords(words)
    assert sum(stem != oracle.stem(word) for word, stem in zip(words, stems, strict=True)) <= 1


@given(st.integers(0, 999), st.sampled_from([("ltc", np.log), ("ltc-log2", np.log2)]))
def test_weights_are_ltc_with_the_training_sets_idf(seed, weighting):
    random = np.random.default_rng(seed)
    training, test = random.poisson(random.gamma(0.2, 4, 30) ** 2, (2, 12, 30))
    training[0, 0] += 1
    featurizer, _ = Featurizer.fit(CSR.from_matrix(training), Analyzer(), weighting[0])
    vectors = featurizer.transform(CSR.from_matrix(test))
    ours = vectors.rows(WEIGHTED).to_scipy(vectors.width).toarray()[:, featurizer.features]
    expected = plain.ltc(test, training, weighting[1])[:, featurizer.keys]
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_refitting_counts_equals_fitting_the_texts(reuters):
    # Counts do not say which terms were parts of long numbers, so no text has one here.
    texts = [re.sub(r"(\d)(\W*\d)+", r"\1 n", text) for text in reuters[0].documents[:400]]
    analyzer = Analyzer(pairs=True)
    whole, vectors = Featurizer.fit(texts, analyzer, "ltc")
    refitted = whole.refit(vectors.rows(COUNTS).span(0, 300))[1]
    direct = Featurizer.fit(texts[:300], analyzer, "ltc")[1]
    assert refitted.width == direct.width
    np.testing.assert_allclose(refitted.weighted, direct.weighted, atol=1e-6)


def test_threads_do_not_change_the_vectors(reuters):
    one, three = (
        Featurizer.fit(reuters[0].documents, Analyzer(pairs=True), "ltc", n)[1] for n in (1, 3)
    )
    assert all(map(np.array_equal, one, three, strict=True))


def test_a_long_word_also_counts_as_its_prefix_and_is_shown_as_written():
    analyzer = Analyzer(prefix=4, pairs=True)
    shared = analyzer.spellings("Refunds late").keys() & analyzer.spellings("x refunded").keys()
    assert [analyzer.spellings("Refunds late")[key] for key in shared] == ["Refunds"]
    assert "Refunds late" in analyzer.spellings("Refunds late").values()
    assert sorted(Analyzer(prefix=4).count(["book books a"]).rows.data) == [1, 1, 2]

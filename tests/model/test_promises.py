"""The precision holds for the rows in hand: repeated, skewed or from elsewhere."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import TOPICS, texts, write_csv
from real import MIRROR, corpus

from taxotext import HierarchicalClassifier, load

CALL = "Please call me back"


def plain(name, part=0):
    data = corpus(name)[part]
    return data.documents, np.array([" > ".join(row[0]) for row in data.labels])


def precision_of(model, documents, labels, wanted=0.9):
    found, accepted = model.decide(documents, wanted)
    return (found == np.array(labels))[accepted].mean(), accepted


def test_a_text_with_three_labels_goes_to_review():
    documents, labels = plain("banking77")
    own = np.flatnonzero(np.isin(labels, np.unique(labels)[:20:4]))
    train, test = np.split(np.random.default_rng(0).permutation(own), [400])

    def with_calls(rows, times):
        calls = list(np.resize(np.unique(labels[own])[:3], times))
        return [documents[row] for row in rows] + [CALL] * times, [*labels[rows], *calls]

    model = HierarchicalClassifier().fit(*with_calls(train, 200))
    reached, accepted = precision_of(model, *with_calls(test, 100))
    assert reached >= 0.9 and not accepted[-1] and accepted.mean() > 0.4
    assert model.predict_top_k([CALL], 1)[0][0][1] == pytest.approx(1 / 3, abs=0.01)


def test_no_text_is_accepted_on_the_strength_of_a_common_category():
    random, words = np.random.default_rng(0), [f"w{n}x" for n in "abcdefghijklmnopqrstuvwxyz"]
    documents = [" ".join(random.choice(words, 8)) for _ in range(1300)]
    model = HierarchicalClassifier().fit(documents[:1000], ["common"] * 950 + list("abcde") * 10)
    assert model.predict_top_k(documents[1000:1001], 1)[0][0][1] > 0.85
    with pytest.raises(ValueError, match="cannot support"):
        model.decide(documents[1000:], 0.9)


def test_few_queries_from_elsewhere_are_accepted(pretrained):
    model = HierarchicalClassifier().fit(*plain("clinc150-10"))
    outside = pd.read_csv(MIRROR / "clinc150/out-of-scope.csv.gz").text
    assert model.decide(outside, 0.9).accepted.mean() < 0.12


def statement(rows, seed):
    """Payees whose names say nothing of their category. A few are new."""
    names = np.random.default_rng(0).choice(list("abcdefghiklmnoprstu"), (3000, 7))
    random = np.random.default_rng(seed)
    payees = np.where(
        random.random(rows) < 0.04, *(random.integers(n, size=rows) for n in (3000, 60))
    )
    documents = [
        f"POS {''.join(names[p])} {random.integers(9999)} {random.integers(28)}/03" for p in payees
    ]
    return documents, [f"account {payee % 12}" for payee in payees]


def test_most_rows_of_a_bank_statement_are_accepted_as_forecast(tmp_path):
    HierarchicalClassifier().fit(*statement(1000, 1)).save(tmp_path / "m")
    model = load(tmp_path / "m")
    reached, accepted = precision_of(model, *statement(500, 2), 0.95)
    assert reached >= 0.95 and accepted.mean() > 0.9
    assert model.model_.validation.coverage(0.95) == pytest.approx(accepted.mean(), abs=0.05)


def test_numbers_still_decide_where_they_matter():
    documents = [f"error {code} at {at}" for at in range(40) for code in [404] * 9 + [500]]
    model = HierarchicalClassifier().fit(documents, [text.split()[1] for text in documents])
    assert list(model.predict(["error 500 at 77", "error 404 at 77"])) == ["500", "404"]


def test_a_text_seen_twice_gets_its_label_and_one_seen_once_is_not_stored():
    documents, labels = texts(120)
    odd = ["guitar melody concert", "Guitar, melody: concert!", "camera scene actor"]
    model = HierarchicalClassifier().fit(documents + odd, labels + ["Sport > Tennis"] * 3)
    [[(twice, confidence)], [(once, _)]] = model.predict_top_k(odd[1:], 1)
    assert (twice, once) == ("Sport > Tennis", "Arts > Film") and confidence > 0.95
    assert len(model.model_.repeats.keys) == 1
    assert model.predict(odd[:1], exclude="Sport")[0] == "Arts > Music"


def test_with_kept_examples_a_coding_index_accepts_its_own_entries():
    documents, labels = (each[::4] for each in plain("naics2022"))
    model = HierarchicalClassifier(keep_examples=True).fit(documents, labels)
    reached, accepted = precision_of(model, documents, labels)
    assert reached > 0.999 and accepted.mean() > 0.995


def test_the_decision_is_about_the_labels_that_are_shown(taxotext, tmp_path):
    taxotext(
        "train",
        write_csv(tmp_path / "a.csv", 300),
        "--set",
        "search=threshold",
        "-o",
        tmp_path / "m",
    )
    asked = "predict", tmp_path / "m", tmp_path / "a.csv", "--precision", 0.8, "--top-k", 3
    taxotext(*asked, "-o", tmp_path / "a.jsonl")
    first = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    assert (len(first["labels"]), len(first["suggestions"])) == (1, 3)


@pytest.mark.parametrize("noise", [0.15, 1])
def test_predict_says_when_the_texts_are_unlike_the_training_data(taxotext, tmp_path, noise):
    taxotext("train", write_csv(tmp_path / "a.csv", 300), "-o", tmp_path / "m")
    (tmp_path / "b.txt").write_text("\n".join(texts(120, 7, TOPICS, noise)[0]))
    said = taxotext("predict", tmp_path / "m", tmp_path / "b.txt", "--precision", 0.9).err
    assert ("are unlike those" in said) == (noise == 1)


def test_the_forecast_follows_the_pool():
    data, hard = texts(600, noise=0.3), texts(300, 8, noise=0.5)
    own, pooled = (HierarchicalClassifier().fit(*data, pool=each) for each in (None, hard[0]))
    forecast, share = pooled.model_.validation, pooled.decide(hard[0], 0.9).accepted.mean()
    assert forecast.coverage(0.9) == pytest.approx(share, abs=0.01)
    assert own.model_.validation.coverage(0.9) > share + 0.1
    assert forecast.accuracy < own.model_.validation.accuracy - 0.05

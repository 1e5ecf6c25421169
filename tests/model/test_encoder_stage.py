"""Models with an encoder, on a tiny generated one."""

import pickle

import numpy as np
import pytest
import tiny_encoder
from made_up import TOPICS, texts
from scipy.linalg import fractional_matrix_power
from scipy.special import log_softmax
from sklearn.base import clone
from tiny_encoder import SYNONYMS

from taxotext import HierarchicalClassifier, load
from taxotext._kernels.csr import CSR
from taxotext.encoders import choice, sources
from taxotext.encoders.encoder import Encoder
from taxotext.encoders.pinned import Pinned
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.io.taxonomy_file import read_taxonomy
from taxotext.model.ranking import gather
from taxotext.recipes import ENCODER
from taxotext.scorers.base import Request
from taxotext.taxonomy import LabelSyntax

MIXED = [*texts(198, seed=1, noise=0.5)[0], *SYNONYMS.values(), "", "zzz"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_encoder.write(tmp_path_factory.mktemp("private") / "tiny"))


@pytest.fixture(scope="module")
def fitted(tiny):
    return HierarchicalClassifier(encoder=tiny).fit(*texts(240))


@pytest.fixture
def encoded(monkeypatch):
    """Every text that an encoder is given from now on."""
    seen, encode = [], Encoder.encode

    def spy(self, given, *rest):
        seen.extend(given)
        return encode(self, given, *rest)

    monkeypatch.setattr(Encoder, "encode", spy)
    return seen


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def plain_vectors(documents):
    table = tiny_encoder.embeddings()
    tokens = [text.lower().replace(",", " ,").split() for text in documents]
    return unit(np.array([sum(table.get(t, table["[UNK]"]) for t in each) for each in tokens]))


def test_the_signals_are_those_of_plain_numpy(fitted):
    model, (documents, labels), test = fitted.model_, texts(240), MIXED[:30]
    scorer, batch = model.scorers[ENCODER], Batch(model.featurizer, test)
    lineages = [model.taxonomy.lineage(model.category[leaf]) for leaf in scorer.leaves]
    paths = [list(map(model.taxonomy.title, lineage)) for lineage in lineages]
    names = plain_vectors([path[-1] for path in paths])
    own = unit(names + plain_vectors(map(", ".join, paths)))
    vectors = np.vstack([plain_vectors(documents), own])
    classes = np.array([*map([*map(" > ".join, paths)].index, labels), *range(6)])

    def means(rows):
        return np.array([rows[classes == each].mean(axis=0) for each in range(6)])

    within = np.cov((vectors - means(vectors)[classes]).T)
    shrinkage = 0.15 + 0.85 * 16 / (16 + 240)
    shrunk = (1 - shrinkage) * within / within.diagonal().mean() + shrinkage * np.eye(16)

    def whiten(rows):
        return unit((rows - vectors.mean(axis=0)) @ fractional_matrix_power(shrunk, -0.5))

    asked, weights = plain_vectors(test), scorer.rounded[0] * scorer.scales[0, :, None]
    expected = {
        "embedding softmax": log_softmax(whiten(asked) @ weights.T, axis=1).clip(-15),
        "embedding whitened centroid": whiten(asked) @ unit(means(whiten(vectors))).T,
        "embedding whitened text": whiten(asked) @ whiten(own).T,
        "embedding centroid": asked @ unit(means(vectors)).T,
        "embedding text": asked @ own.T,
        "embedding name": asked @ names.T,
    }
    every = CSR.of(np.arange(31) * 6, np.tile(scorer.leaves, 30), np.ones(180))
    found = scorer.score(batch, gather(model.tree, [every], scorer.leaves[0]))
    assert found.keys() == expected.keys()
    for name, values in expected.items():  # the leaves' vectors are stored in 8 bits
        np.testing.assert_allclose(found[name].reshape(30, 6), values, atol=0.01, err_msg=name)
    best = scorer.leaves[np.argsort(-whiten(asked) @ weights.T)[:, :2]]
    assert (
        np.sort(scorer.propose(batch, Request(2)).likely.indices.reshape(30, 2)) == np.sort(best)
    ).all()

    def loss(matrix):
        return -log_softmax(whiten(vectors) @ matrix.T, axis=1)[range(246), classes].mean()

    assert loss(weights) < loss(15 * unit(means(whiten(vectors))))


def test_it_knows_words_that_training_never_used(fitted):
    words_alone = HierarchicalClassifier(encoder="none").fit(*texts(240))
    assert fitted.score([*SYNONYMS.values()], [*SYNONYMS]) == 1
    assert words_alone.score([*SYNONYMS.values()], [*SYNONYMS]) < 0.5


def test_only_what_words_are_unsure_of_is_encoded(fitted, encoded):
    words_alone = HierarchicalClassifier(encoder="none").fit(*texts(240)).predict_top_k(MIXED, 1)
    gate, found = fitted.model_.rankers[0].gate, fitted.predict_top_k(MIXED, 1)
    unsure = [text for text, [(_, sure)] in zip(MIXED, words_alone, strict=True) if sure < gate]
    assert sorted(encoded) == sorted(unsure)
    assert 20 < len(unsure) < len(MIXED) - 20
    for text, with_meaning, without in zip(MIXED, found, words_alone, strict=True):
        assert text in unsure or with_meaning == without


@pytest.mark.parametrize("search", ["from-data", "threshold"])
def test_an_answer_depends_on_neither_its_batch_nor_the_threads(tiny, search, tmp_path):
    one, three = (
        HierarchicalClassifier(encoder=tiny, search=search, n_jobs=jobs).fit(*texts(240))
        for jobs in (1, 3)
    )
    for asked in ({"k": None}, {"k": 3}, {"k": None, "min_confidence": 0.7}):
        together = one.predict_top_k(MIXED, **asked)
        assert three.predict_top_k(MIXED[::-1], **asked)[::-1] == together
        assert [one.predict_top_k([text], **asked)[0] for text in MIXED[-40:]] == together[-40:]


def test_a_copy_answers_alike_without_the_encoders_folder(tmp_path):
    folder = tiny_encoder.write(tmp_path / "private/tiny")
    model = HierarchicalClassifier(encoder=folder).fit(*texts())
    expected = model.predict_top_k(MIXED, 3)
    assert clone(model).fit(*texts()).predict_top_k(MIXED, 3) == expected
    model.save(tmp_path / "model")
    folder.rename(tmp_path / "gone")
    assert b"private" not in (tmp_path / "model").read_bytes()
    opened = load(tmp_path / "model")
    for copy in (opened, *(pickle.loads(pickle.dumps(each)) for each in (model, opened))):
        assert copy.predict_top_k(MIXED, 3) == expected


def rare_words(count, related):
    """A word for each document, its label, and vectors that tell the label only if `related`."""
    random, labels = np.random.default_rng(0), [*TOPICS] * (count // 6)
    words = ["".join(random.choice([*"abcdefghijklmnopqrstuvwxyz"], 9)) for _ in labels]
    axes = np.arange(count) % 6 if related else random.integers(6, size=count)
    vectors = np.eye(16)[axes] + random.normal(0, 0.1, (count, 16))
    return words, labels, dict(zip(words, vectors, strict=True))


@pytest.mark.parametrize("count", [600, 6000])
@pytest.mark.parametrize("helps", [True, False])
def test_auto_keeps_the_encoder_where_it_helps(
    count, helps, encoded, monkeypatch, tmp_path, caplog
):
    caplog.set_level("INFO", "taxotext")
    words, labels, vectors = rare_words(count, helps)
    known = {"[UNK]": np.full(16, 1e-3)} | vectors
    monkeypatch.setattr(tiny_encoder, "embeddings", lambda: known)
    encoder = sources.open_encoder(tiny_encoder.write(tmp_path))
    monkeypatch.setattr(choice, "choose_encoder", lambda *_: ("english", "of a test"))
    monkeypatch.setattr(Pinned, "open", lambda *_: encoder)
    documents = [
        f"{text} {word}" for text, word in zip(texts(count, noise=0.6)[0], words, strict=True)
    ]
    model = HierarchicalClassifier().fit(documents, labels).model_
    [note] = [line for line in caplog.messages if "the encoder" in line]
    assert (model.encoder is not None) == helps
    assert note.startswith("Added" if helps else "Left out")
    share = len(set(encoded) & set(documents)) / count
    assert share < 0.25 if count == 6000 and not helps else share == 1
    if count == 600:  # one that is named is kept
        assert HierarchicalClassifier(encoder=tmp_path).fit(documents, labels).model_.encoder


def test_a_category_with_no_example_is_found_by_its_name_or_description(tiny, tmp_path):
    rows = [f"{label}," for label in TOPICS if label != "Sport > Tennis"]
    (tmp_path / "t.csv").write_text("\n".join(["path,description", *rows, "Sport > Other,tennis"]))
    taxonomy = read_taxonomy(tmp_path / "t.csv", LabelSyntax())
    some = texts(120, topics=dict([*TOPICS.items()][:4]))
    for data in (some, ([], [])):
        model = HierarchicalClassifier(encoder=tiny, taxonomy=taxonomy).fit(*data)
        found = model.predict(["soccer", "backhand", "symphony"])
        assert [label.split()[-1] for label in found] == ["Football", "Other", "Music"]


def test_no_rows_and_no_taxonomy_is_refused(tiny):
    with pytest.raises(InputError, match="0 documents"):
        HierarchicalClassifier(encoder=tiny).fit([], [])

"""The multilingual encoder, and choosing between it and the English one."""

import numpy as np
import pytest
from made_up import trained
from real import corpus
from safetensors import safe_open
from scipy.special import erf, softmax

from taxotext import HierarchicalClassifier, Taxonomy, load
from taxotext.encoders import hub, pinned
from taxotext.encoders.choice import choose_encoder
from taxotext.encoders.pinned import MULTILINGUAL
from taxotext.evaluation.result import run_test
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe

TEXTS = [
    "Wo bleibt mein Paket?",
    "Разбуди меня в пять утра",
    "今日の天気は",
    "أيقظني في الخامسة صباحا",
]
# The first dimensions that sentence-transformers 6.3 gives them in float32, at length 1.
RECORDED = [
    [0.007, -0.012, 0.018, -0.007, 0.106, -0.001, 0.021, -0.018],
    [0.04, 0.024, 0.036, 0.097, 0.016, -0.002, 0.117, -0.004],
    [0.053, 0.075, 0.028, 0.074, 0.085, -0.015, 0.093, -0.051],
    [0.007, 0.025, 0.034, 0.071, 0.011, 0.01, 0.115, -0.023],
]


def plain_bert(ids):
    """Devlin et al.'s equations in float64, on the published weights, with mean pooling."""
    path = hub.cached(MULTILINGUAL.name, "model.safetensors", MULTILINGUAL.revision)
    with safe_open(path, "numpy") as file:
        get = file.get_tensor

        def dense(x, name):
            return x @ get(f"{name}.weight").T + get(f"{name}.bias")

        def norm(x, name):
            x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
            return x * get(f"{name}.LayerNorm.weight") + get(f"{name}.LayerNorm.bias")

        table = file.get_slice("embeddings.word_embeddings.weight")
        x = np.vstack([table[id : id + 1] for id in ids]).astype(float)
        x += get("embeddings.position_embeddings.weight")[: len(ids)]
        x = norm(x + get("embeddings.token_type_embeddings.weight")[0], "embeddings")
        for layer in (f"encoder.layer.{at}" for at in range(12)):
            q, k, v = (
                dense(x, f"{layer}.attention.self.{name}").reshape(-1, 12, 32).swapaxes(0, 1)
                for name in ("query", "key", "value")
            )
            heads = (softmax(q @ k.swapaxes(1, 2) / 32**0.5, 2) @ v).swapaxes(0, 1)
            attended = dense(heads.reshape(x.shape), f"{layer}.attention.output.dense")
            x = norm(x + attended, f"{layer}.attention.output")
            hidden = dense(x, f"{layer}.intermediate.dense")
            hidden *= (1 + erf(hidden / 2**0.5)) / 2
            x = norm(x + dense(hidden, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(0) / np.linalg.norm(x.mean(0))


def test_its_vectors_are_berts(multilingual):
    expected = [plain_bert(multilingual._loaded().tokens(text)) for text in TEXTS]
    cosines = (multilingual.encode(TEXTS) * expected).sum(axis=1)
    assert cosines.min() > 0.97 and cosines.mean() > 0.985


def test_its_vectors_are_those_of_sentence_transformers(multilingual):
    assert np.abs(multilingual.encode(TEXTS)[:, :8] - RECORDED).mean() < 0.007


def test_a_text_in_capitals_is_read_as_any_other(multilingual):
    capitals, small = multilingual.encode(["MÚSICOS DE SALA", "músicos de sala"])
    assert (capitals == small).all()


def test_it_is_converted_once_and_needs_no_network(multilingual, monkeypatch):
    monkeypatch.setattr(pinned, "bert_graph", None)
    assert MULTILINGUAL.open(0).checksum() == multilingual.checksum()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        *(([name], "english") for name in ("banking77", "naics2022", "onet-soc", "pydocs")),
        *(([f"massive-{language}"], "multilingual") for language in ("de", "ru", "ja", "ar")),
        (["melo-es"], "multilingual"),
        (["hwu64", "massive-en", "banking77", "massive-de"], "multilingual"),
    ],
)
def test_the_choice_follows_the_texts(pretrained, names, expected):
    documents = [text for name in names for text in corpus(name)[0].documents[::20]]
    assert choose_encoder(documents, ["Billing", "Delivery"]).encoder == expected


def test_or_the_names_and_there_is_none_for_a_script_that_neither_reads(pretrained):
    assert choose_encoder([], ["Rückerstattung", "Lieferung"]).encoder == "multilingual"
    assert choose_encoder(["ሰላም ለዓለም"], ["Greeting"]).encoder is None


def test_without_it_training_goes_on_and_says_how_to_get_it(pretrained, monkeypatch, caplog):
    cached = hub.cached
    monkeypatch.setattr(
        hub, "cached", lambda name, *x: name != MULTILINGUAL.name and cached(name, *x)
    )
    assert HierarchicalClassifier().fit(TEXTS, list("abab")).model_.encoder is None
    assert "python -m taxotext.encoders multilingual" in caplog.text


def test_an_english_taxonomy_sorts_any_language_from_a_file_that_stands_alone(
    multilingual, tmp_path, monkeypatch
):
    taxonomy = Taxonomy.from_paths(["Parcel delivery", "Wake-up alarm", "Weather"])
    HierarchicalClassifier(taxonomy, encoder="multilingual").fit([], []).save(tmp_path / "m")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    expected = ["Parcel delivery", "Wake-up alarm", "Weather", "Wake-up alarm"]
    assert list(load(tmp_path / "m").predict(TEXTS)) == expected
    assert (tmp_path / "m").stat().st_size < 140e6


def test_a_pool_too_small_to_learn_from_still_shows_its_language(multilingual):
    model = HierarchicalClassifier(Taxonomy.from_paths(["Alarm", "Weather"])).fit(
        [], [], pool=TEXTS
    )
    assert model.model_.encoder.name == MULTILINGUAL.name


def test_five_russian_examples_a_class(multilingual, caplog):
    caplog.set_level("INFO", "taxotext")
    train, test, _ = corpus("massive-ru-5")
    model = trained(train, Recipe.resolve(), threads=2)
    assert "Chose the multilingual encoder, since at least 100% of the texts" in caplog.text
    assert run_test(Predictor(model), [test.take(np.arange(0, 2974, 6))], 2).correct.mean() > 0.57

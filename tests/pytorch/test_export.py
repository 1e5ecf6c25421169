"""The extra `taxotext[transformers]`, against sentence-transformers itself."""

import os
import pickle

import made_up
import numpy as np
import pytest

from taxotext.encoders import export
from taxotext.encoders.encoder import Encoder
from taxotext.encoders.sources import open_encoder

library = pytest.importorskip("sentence_transformers", reason="needs taxotext[transformers]")
torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

REAL_HUB_CACHE = os.environ["TAXOTEXT_TESTS_HUB_CACHE"]
TEXTS = ["goal", "the piano concert", "cell gene " * 200, *made_up.texts(6)[0]]


def generated(folder, static=False):
    """A random model with a prefix. Unless static, it is BERT with a dense layer on top."""
    import transformers
    from sentence_transformers import models

    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *" ".join(made_up.TOPICS.values()).split()]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)})
    if static:
        steps = [models.StaticEmbedding(tokenizer, embedding_dim=8)]
    else:
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        transformers.BertModel(transformers.BertConfig(vocab_size=64, **sizes)).save_pretrained(
            folder / "bert"
        )
        tokenizer.save_pretrained(folder / "bert")
        first = models.Transformer(str(folder / "bert"), max_seq_length=32)
        steps = [first, models.Pooling(16, include_prompt=False), models.Dense(16, 8)]
    model = library.SentenceTransformer(modules=steps, prompts={"query": "laser "}, device="cpu")
    model.save(str(folder / "model"), create_model_card=False)
    return model


@pytest.mark.parametrize("static", [False, True])
def test_an_export_gives_the_models_own_vectors(tmp_path, static):
    texts = [text[:300] for text in TEXTS]
    expected = generated(tmp_path, static).encode(texts, "query", normalize_embeddings=True)
    alone = pickle.loads(pickle.dumps(open_encoder(tmp_path / "model")))
    np.testing.assert_allclose(alone.encode(texts), expected, atol=1e-5)


def test_batches_in_pytorch_agree_with_the_graph(tmp_path, monkeypatch):
    generated(tmp_path)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cpu"))
    encoder, texts, counts = open_encoder(tmp_path / "model"), [*TEXTS, ""] * 30, []
    alone = pickle.loads(pickle.dumps(encoder))
    assert (type(encoder), type(alone)) == (export.TorchEncoder, Encoder)
    found = encoder.encode(texts, progress=counts.append)
    np.testing.assert_allclose(found, alone.encode(texts), atol=1e-5)
    assert sum(counts) == len(texts)


def test_a_model_from_the_hub(monkeypatch):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    monkeypatch.setenv("HF_HUB_CACHE", REAL_HUB_CACHE)
    monkeypatch.delenv("TAXOTEXT_OFFLINE")
    texts = ["I lost my card", "My card is missing", "It is sunny today", *TEXTS[3:]]
    found = open_encoder(name).encode(texts)
    model = library.SentenceTransformer(name, cache_folder=REAL_HUB_CACHE)
    np.testing.assert_allclose(found, model.encode(texts, normalize_embeddings=True), atol=1e-4)
    assert found[0] @ found[1] > 0.7 > 0.3 > found[0] @ found[2]

import hashlib
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import made_up
import numpy as np
import onnx
import pytest
import tiny_encoder
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from taxotext.array_file import Stored, read_arrays, write_arrays
from taxotext.encoders import safety
from taxotext.encoders.encoder import Encoder
from taxotext.encoders.sources import open_encoder
from taxotext.errors import InputError

WORDS = tiny_encoder.embeddings()
TEXTS = made_up.texts(72)[0]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return open_encoder(tiny_encoder.write(tmp_path_factory.mktemp("tiny")))


def by_hand(text, pool=np.mean):
    vector = pool([WORDS[word] for word in text.split()], axis=0)
    return vector / np.linalg.norm(vector)


def changed(encoder, part, content):
    arrays = encoder.arrays() | {f"encoder.{part}": np.frombuffer(content, np.uint8)}
    return Encoder.read(Stored(2, None, arrays))


def test_a_vector_is_the_unit_mean_of_its_words(tiny):
    counts = []
    found = tiny.encode([*TEXTS, "", " \n\u3000"], 2, counts.append)
    assert (found.dtype, sum(counts), tiny.encode([]).shape) == (np.float32, 74, (0, 16))
    np.testing.assert_allclose(found[:-2], [by_hand(text) for text in TEXTS], atol=1e-6)
    assert not found[-2:].any()


def test_the_tiny_encoder_knows_synonyms_that_the_corpus_lacks(tiny):
    synonyms = [tiny_encoder.SYNONYMS[label] for label in made_up.TOPICS]
    cosines = tiny.encode(synonyms) @ tiny.encode([*made_up.TOPICS.values()]).T
    assert ((cosines > 0.8) == np.eye(6)).all()
    assert not set(synonyms) & set(" ".join(made_up.texts(600)[0]).split())


def test_only_the_first_128_tokens_count(tiny):
    start = "goal " * 127 + "cell "
    found = tiny.encode([" " * 9000 + start + "piano " * 1_000_000])
    np.testing.assert_allclose(found[0], by_hand(start), atol=1e-6)


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_a_unit_vector_or_zeros(tiny, text):
    assert round(float(np.linalg.norm(tiny.encode([text, "\ud800"])[0])), 5) in (0, 1)


def test_it_survives_a_file_and_a_pickle(tiny, tmp_path):
    write_arrays(tmp_path / "file", "model", 2, tiny.arrays())
    with read_arrays(tmp_path / "file", "model", 2) as stored:
        read = Encoder.read(stored)
    for copy in (read, pickle.loads(pickle.dumps(tiny))):
        assert copy.name == tiny.name
        assert (copy.encode(TEXTS) == tiny.encode(TEXTS)).all()


def test_importing_loads_no_runtime():
    code = "import sys, taxotext.encoders.sources; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnx", "onnxruntime", "tokenizers", "huggingface_hub", "torch"} & set(loaded)


def test_the_default_knows_meaning_whatever_the_batch_and_threads(pretrained):
    texts = ["my card was stolen", "someone took my visa", "will it rain", *TEXTS[:12]]
    together = pretrained.encode(texts, threads=3)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: pretrained.encode([text])[0], texts))
    assert (together == alone).all()
    assert together[0] @ together[1] > 0.4 > 0.2 > together[0] @ together[2]


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True}, lambda rows, axis: rows[0]),
        ({"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": False}, np.max),
        ({"pooling_mode": "lasttoken"}, lambda rows, axis: rows[-1]),
    ],
)
def test_a_folder_has_its_own_pooling_prefix_and_length(tmp_path, config, pool):
    tiny_encoder.write(tmp_path)
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(config))
    (tmp_path / "config_sentence_transformers.json").write_text('{"prompts": {"query": "cell "}}')
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 3}')
    encoder = Encoder.read(Stored(2, None, open_encoder(tmp_path).arrays()))
    expected = [by_hand("cell goal piano", pool), np.zeros(16)]
    np.testing.assert_allclose(encoder.encode(["goal piano laser", ""]), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("onnx/model.onnx", "version 1 of a pointer", "damaged"),
        ("tokenizer.json", "{}", "damaged"),
        ("1_Pooling/config.json", "{", "not valid JSON"),
        ("modules.json", "[1]", "not a list of modules"),
        ("modules.json", '[{"type": "own.Layer", "path": ""}]', "code of its own"),
    ],
)
def test_a_bad_folder_is_explained(tmp_path, file, content, message):
    (tiny_encoder.write(tmp_path) / file).write_text(content)
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(InputError, match=message):
        open_encoder(tmp_path)


@pytest.mark.parametrize(
    ("part", "content"),
    [
        ("graph", b""),
        ("graph", tiny_encoder.graph().SerializeToString()[:-99]),
        ("tokenizer", b"\xff"),
        ("settings", b"[]"),
        ("settings", b'{"name": "x", "dimensions": 17}'),
        ("settings", b'{"name": "x", "dimensions": 16, "pooling": "graph"}'),
        ("settings", b'{"name": "x", "dimensions": 16, "prefix": 1}'),
    ],
    ids=range(7),
)
def test_a_damaged_encoder_is_an_input_error(tiny, part, content):
    with pytest.raises(InputError, match="encoder"):
        changed(tiny, part, content).encode(["goal"])


@pytest.mark.parametrize(
    "place", ["initializer", "attribute", "sparse", "subgraph", "function", "default"]
)
def test_weights_in_another_file_are_refused(tiny, tmp_path, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").write_bytes(bytes(4))
    outside = TensorProto(name="w", data_type=1, dims=[1], data_location=TensorProto.EXTERNAL)
    outside.external_data.add(key="location", value="other")
    constant, model = helper.make_node("Constant", [], ["w"], value=outside), tiny_encoder.graph()
    if place == "initializer":
        model.graph.initializer.append(outside)
    elif place == "attribute":
        model.graph.node.append(constant)
    elif place == "sparse":
        indices = numpy_helper.from_array(np.zeros(1, np.int64))
        model.graph.sparse_initializer.append(helper.make_sparse_tensor(outside, indices, [2]))
    elif place == "subgraph":
        branch = helper.make_graph([constant], "branch", [], [])
        model.graph.node.append(helper.make_node("If", ["c"], ["o"], then_branch=branch))
    elif place == "function":
        model.functions.append(onnx.FunctionProto(name="f", node=[constant]))
    else:
        model.functions.append(onnx.FunctionProto(name="f", attribute_proto=constant.attribute))
    with pytest.raises(InputError, match="weights in another file"):
        changed(tiny, "graph", model.SerializeToString()).encode(["goal"])


@pytest.mark.parametrize("nested", [False, True])
def test_custom_operators_are_refused(tiny, nested):
    model, node = (
        tiny_encoder.graph(),
        helper.make_node("Gelu", ["table"], ["o"], domain="com.microsoft"),
    )
    if nested:
        node = helper.make_node("If", [], [], then_branch=helper.make_graph([node], "b", [], []))
    model.graph.node.append(node)
    with pytest.raises(InputError, match=r"custom operator 'com\.microsoft\.Gelu'"):
        changed(tiny, "graph", model.SerializeToString()).encode(["goal"])


def test_the_default_graph_passes_the_check_that_it_is_spared(pretrained, monkeypatch):
    graph = pretrained.arrays()["encoder.graph"].tobytes()
    assert hashlib.sha256(graph).hexdigest() == safety.DEFAULT_GRAPH
    monkeypatch.setattr(safety, "DEFAULT_GRAPH", "")
    safety.check_graph(graph)

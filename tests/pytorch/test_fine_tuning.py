"""Fine-tuning, on tiny generated encoders and on a little real data."""

import json
import logging
import os
import subprocess
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from made_up import TOPICS
from runs import Workflow
from scipy import sparse

from taxotext import HierarchicalClassifier, InputError, load
from taxotext.encoders.sources import open_encoder
from taxotext.training import fine_tuning, self_training

transformers = pytest.importorskip("transformers", reason="needs taxotext[transformers]")
torch = pytest.importorskip("torch")
tuning = pytest.importorskip("taxotext.encoders.tuning")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

WORDS = {label: words.split() for label, words in TOPICS.items()}
FIRST_TWO = list(TOPICS)[:2]


def generated(folder, kind="Bert", pooling="mean", layers=1):
    """Write a transformer with random weights, which knows the topics' words."""
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *" ".join(TOPICS.values()).split()]
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=64, num_hidden_layers=layers, initializer_range=0.1, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    vocabulary = {word: at for at, word in enumerate(words)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    if pooling != "mean":
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": pooling}))
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return generated(tmp_path_factory.mktemp("encoders") / "tiny")


def ordered(count, seed=0):
    """Each text has a word of each of two topics, and the first decides. Only tuning sees that."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(count):
        first, second = random.permutation(FIRST_TWO)
        words = random.choice(WORDS["Sport > Tennis"] + WORDS["Science > Physics"], 5).tolist()
        words[1], words[3] = random.choice(WORDS[first]), random.choice(WORDS[second])
        texts.append(" ".join(words))
        labels.append(str(first))
    return texts, labels


def tuned(encoder, texts, labels, fitting=None, **settings):
    model = HierarchicalClassifier(encoder=encoder, fine_tune=True, n_jobs=1, **settings)
    return model.fit(texts, labels, **fitting or {})


def is_tuned(model):
    return model.model_.encoder.name.endswith(", fine-tuned")


@pytest.fixture
def any_gain(monkeypatch):
    """Keep the tuned encoder whatever validation shows, after a short tuning."""
    monkeypatch.setattr(fine_tuning, "LEAST_GAIN", -np.inf)
    monkeypatch.setattr(fine_tuning, "_PASSES", 20)


def test_it_learns_what_the_untuned_encoder_cannot_and_predicts_without_pytorch(tiny, tmp_path):
    model, (texts, labels) = tuned(tiny, *ordered(600)), ordered(300, seed=1)
    plain = HierarchicalClassifier(encoder=tiny).fit(*ordered(600))
    assert model.score(texts, labels) > 0.99 > 0.97 > plain.score(texts, labels)
    model.save(tmp_path / "m.taxo")
    graph = onnx.load_from_string(model.model_.encoder.arrays()["encoder.graph"].tobytes()).graph
    assert "MatMulInteger" in {node.op_type for node in graph.node}
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None)\n"
        "from taxotext.cli import main; main()"
    )
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "test.csv")
    command = [sys.executable, "-c", script, "evaluate", "m.taxo", "test.csv", "--json"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed)["accuracy"] == model.score(texts, labels)


def test_labels_learned_by_heart_are_no_gain(tiny, caplog, monkeypatch):
    monkeypatch.setattr(tuning, "_RATE", 5e-3)
    monkeypatch.setattr(tuning, "_DROPPED_TOKENS", 0)
    random, every = np.random.default_rng(0), " ".join(TOPICS.values()).split()
    texts = [" ".join(random.choice(every, 6)) for _ in range(250)]
    labels = random.choice(FIRST_TWO, len(texts)).tolist()
    with caplog.at_level(logging.INFO, "taxotext"):
        model = tuned(tiny, texts, labels)
    assert "Kept the untuned encoder" in caplog.text and not is_tuned(model)
    plain = HierarchicalClassifier(encoder=tiny).fit(texts, labels)
    assert model.predict_top_k(texts) == plain.predict_top_k(texts)


@pytest.mark.parametrize("with_pool", [False, True])
def test_the_ranker_sees_rows_that_tuning_has_not(tiny, any_gain, monkeypatch, caplog, with_pool):
    """The labels are random, so a ranker that trusted what tuning remembers would be too sure."""
    monkeypatch.setattr(fine_tuning, "_PASSES", 600)
    monkeypatch.setattr(tuning, "_RATE", 5e-3)
    monkeypatch.setattr(tuning, "_DROPPED_TOKENS", 0)
    monkeypatch.setattr(self_training, "_LEAST_AGREEMENT", 0)
    monkeypatch.setattr(self_training, "LEAST_EXAMPLES", np.inf)  # so that it is learned from
    random, every = np.random.default_rng(0), " ".join(TOPICS.values()).split()
    texts = [" ".join(random.choice(every, 6)) for _ in range(1500)]
    labels = random.choice(FIRST_TWO, 250).tolist()
    with caplog.at_level(logging.INFO, "taxotext"):
        model = tuned(tiny, texts[:250], labels, {"pool": texts[500:] if with_pool else None})
    assert is_tuned(model) and ("Learned from" in caplog.text) == with_pool
    assert np.mean([row[0][1] for row in model.predict_top_k(texts[250:500], 1)]) < 0.65


def test_every_example_is_tuned_on_in_the_end(tiny, any_gain, monkeypatch):
    met, train = {}, tuning.Tuner.train

    def spy(self, examples, rows, *others):
        met.setdefault(self, set()).update(rows.tolist())
        train(self, examples, rows, *others)

    monkeypatch.setattr(tuning.Tuner, "train", spy)
    tuned(tiny, *ordered(200))
    *folds, last = map(len, met.values())
    assert last == 200 + len(FIRST_TWO) and folds and max(folds) < 180


def test_a_seed_repeats_it(tiny, any_gain):
    models = (tuned(tiny, *ordered(120), seed=seed) for seed in (None, 0, 1))
    first, again, other = (model.model_.encoder.checksum() for model in models)
    assert first == again != other


@pytest.mark.parametrize(
    ("kind", "pooling"), [("Bert", "mean"), ("Bert", "cls"), ("Bert", "max"), ("MPNet", "mean")]
)
@pytest.mark.parametrize("bfloat16", [False, True])
def test_the_int8_encoder_is_the_tuned_network(tmp_path, monkeypatch, kind, pooling, bfloat16):
    monkeypatch.setattr(tuning, "_has_bfloat16", lambda device: bfloat16)
    monkeypatch.setattr(tuning, "_RATE", 5e-3)
    folder = generated(tmp_path / "tiny", kind, pooling, layers=3)
    untuned, (texts, labels) = open_encoder(folder), ordered(64)
    texts = [f"{text} {'goal ' * (at % 5)}" for at, text in enumerate(texts)]  # to be padded
    tokens = [np.array(untuned.tokens(text)) for text in texts]
    targets = sparse.csr_array(np.equal.outer(labels, FIRST_TWO).astype(np.float32))
    tuner, random = (
        tuning.Tuner(untuned, folder, np.eye(2, 64, dtype="f")),
        np.random.default_rng(0),
    )
    tuner.train(tuning.Examples(tokens, targets), np.tile(np.arange(64), 2), random, int)
    expected = tuner._vectors(tokens).detach().numpy()
    assert (tuner.encoder().encode(texts) * expected).sum(axis=1).min() > 0.99
    assert (untuned.encode(texts) * expected).sum(axis=1).mean() < 0.9


def test_several_labels_weights_and_blank_texts(tiny):
    def with_sport(texts, labels):
        sport = [["Sport > Tennis"] * ("racket" in text) for text in texts]
        return texts, [[label, *more] for label, more in zip(labels, sport, strict=True)]

    texts, labels = with_sport(*ordered(600))
    texts[0], weights = " ", 1 + np.arange(600) % 3
    model = tuned(tiny, texts, labels, {"sample_weight": weights}, list_is="labels")
    assert is_tuned(model) and model.score(*with_sport(*ordered(200, seed=1))) > 0.9


def test_thousands_of_leaves(tiny, any_gain):
    random, every = np.random.default_rng(0), " ".join(TOPICS.values()).split()
    keys = [" ".join(random.choice(every, 5)) for _ in range(2000)]
    labels = [f"{at % 40} > {at}" for at in range(2000)]
    model = tuned(tiny, [f"{key} {random.choice(every)}" for key in keys * 2], labels * 2)
    assert is_tuned(model) and model.score(keys, labels) > 0.9


def test_both_stages_of_long_texts_get_the_tuned_encoder(tiny, any_gain, tmp_path):
    texts, labels = ordered(110)
    texts = [f"{text} " * 40 for text in texts]
    model = tuned(tiny, texts, labels, windows="always")
    scorers = model.model_.scorers
    assert is_tuned(model) and scorers["windows"].encoder is scorers["encoder"].encoder
    model.save(tmp_path / "m.taxo")
    assert load(tmp_path / "m.taxo").predict_top_k(texts) == model.predict_top_k(texts)


def test_too_few_rows_are_not_tuned_on(tiny, caplog):
    with caplog.at_level(logging.INFO, "taxotext"):
        assert not is_tuned(tuned(tiny, *ordered(6)))
        assert not is_tuned(tuned(tiny, ["guitar", "camera"] * 100, FIRST_TWO * 100))
    assert caplog.text.count("Did not fine-tune") == 2


def test_the_command_ends_with_its_summary(tiny, tmp_path):
    pd.DataFrame(zip(*ordered(110), strict=True), columns=["text", "label"]).to_csv(
        tmp_path / "a.csv"
    )
    command = [sys.executable, "-m", "taxotext", "train", "a.csv", "-o", "m", "--fine-tune"]
    done = subprocess.run(
        [*command, "--encoder", tiny], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr.splitlines()[-1].startswith("Wrote m")


def test_an_interruption_leaves_nothing_behind(tiny, taxotext, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    pd.DataFrame(zip(*ordered(120), strict=True), columns=["text", "label"]).to_csv(tmp_path / "a")
    monkeypatch.setattr(tuning.Tuner, "encoder", interrupt)
    monkeypatch.setattr(os, "_exit", sys.exit)
    monkeypatch.chdir(tmp_path)
    before = sorted(tiny.rglob("*")), torch.get_num_threads()
    given = "--encoder", tiny, "--format", "csv", "--threads", 3
    taxotext("train", "a", "-o", "m.taxo", "--fine-tune", *given, expect=130)
    assert os.listdir() == ["a"] and (sorted(tiny.rglob("*")), torch.get_num_threads()) == before  # noqa: PTH208


def test_an_encoder_without_weights_or_with_more_layers_is_refused(tmp_path):
    import tiny_encoder
    from sentence_transformers import SentenceTransformer, models

    with pytest.raises(InputError, match="has only an ONNX file"):
        tuned(tiny_encoder.write(tmp_path / "onnx"), *ordered(120))
    first = models.Transformer(str(generated(tmp_path / "bert")), max_seq_length=32)
    steps = [first, models.Pooling(64), models.Dense(64, 8)]
    SentenceTransformer(modules=steps).save(str(tmp_path / "dense"), create_model_card=False)
    with pytest.raises(InputError, match="more than a transformer and a pooling"):
        tuned(tmp_path / "dense", *ordered(120))


def test_the_workflow_in_shards_gives_the_command_lines_model(tiny, tmp_path, taxotext):
    for name, seed in (("train", 0), ("test", 1)):
        rows = zip(*ordered(600, seed), strict=True)
        pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / f"{name}.csv", index=False)
    corpus = {"format": "table", "train": "train.csv", "test": "test.csv", "fine_tune": True}
    workflow = Workflow(tmp_path, datasets=["mine"], corpora={"mine": corpus})
    workflow.run(target := "results/mine/auto/model.taxo", encoder=str(tiny), shards=2)
    given = "train", tmp_path / "train.csv", "--encoder", tiny
    assert "Fine-tuned" in taxotext(*given, "-o", tmp_path / "m", "--fine-tune").err
    assert (tmp_path / "m").read_bytes() == (tmp_path / target).read_bytes()
    # Training again starts from the pretrained weights, or validation would meet known rows.
    taxotext(*given, "-o", tmp_path / "again", "--like", tmp_path / "m")
    assert load(tmp_path / "again").predict_top_k(["goal"]) == load(tmp_path / "m").predict_top_k(
        ["goal"]
    )
    again = "train", tmp_path / "train.csv", "-o", tmp_path / "x", "--like"
    assert "give its folder again" in taxotext(*again, tmp_path / "m", expect=2).err
    taxotext(*given, "-o", tmp_path / "untuned")
    assert "Name it again" in taxotext(*again, tmp_path / "untuned", "--fine-tune", expect=2).err


def test_real_texts_gain(pretrained, mirror, monkeypatch):
    monkeypatch.delenv("TAXOTEXT_OFFLINE")  # for the weights in full precision
    monkeypatch.setattr(fine_tuning, "_LEAST_HELD", 1)
    monkeypatch.setattr(fine_tuning, "_PASSES", 120)
    rows = pd.read_csv(mirror / "hwu64/train.csv.gz").sample(frac=1, random_state=0)
    rows = rows[rows.label.str.match("general|qa|calendar")]
    train, test = (list(each.text) for each in (rows[:600], rows[600:]))
    plain = HierarchicalClassifier().fit(train, rows.label[:600])
    model = HierarchicalClassifier(fine_tune=True).fit(train, rows.label[:600])
    assert model.model_.encoder.name == f"{pretrained.name}, fine-tuned"
    before, after = (each.evaluate(test, rows.label[600:]) for each in (plain, model))
    sizes = [len(each.model_.encoder.arrays()["encoder.graph"]) for each in (plain, model)]
    assert sizes[1] < 1.1 * sizes[0]
    assert after["accuracy"] > before["accuracy"] and after["calibration_error"] < 0.05


def test_without_tuning_the_default_encoder_must_earn_its_place(pretrained, monkeypatch):
    monkeypatch.setattr(fine_tuning, "LEAST_EXAMPLES", np.inf)
    random, every = np.random.default_rng(0), " ".join(TOPICS.values()).split()
    texts = [f"it is the {' '.join(random.choice(every, 6))}" for _ in range(400)]
    labels = random.choice(FIRST_TWO, len(texts)).tolist()
    assert HierarchicalClassifier(fine_tune=True).fit(texts, labels).model_.encoder is None


def test_the_multilingual_encoder_with_a_pool(multilingual, mirror, any_gain, monkeypatch):
    monkeypatch.delenv("TAXOTEXT_OFFLINE")  # for the weights in full precision
    monkeypatch.setattr(fine_tuning, "_LEAST_HELD", 1)
    rows = pd.read_csv(mirror / "massive-de/train.csv.gz").sample(frac=1, random_state=0)
    rows = rows[rows.label.str.match("alarm|weather")]
    texts, labels = list(rows.text), list(rows.label)
    model = tuned("multilingual", texts[:120], labels[:120], {"pool": texts[120:320]})
    assert model.model_.encoder.name == f"{multilingual.name}, fine-tuned"
    assert model.score(texts[320:520], labels[320:520]) > 0.9

"""The rule `encode`, and the config's key `encoder`."""

import json

import tiny_encoder
from made_up import write_csv
from runs import Workflow

from taxotext import load
from taxotext.encoders.runtime import Runtime
from taxotext.model.file import load_model
from taxotext.reproduction.jobs.evaluate import predict_test

TARGET = "results/mine/auto/metrics.json"


def own_corpus(folder):
    corpus = {"format": "table", "train": "train.csv", "test": "test.csv"}
    write_csv(folder / "train.csv")
    write_csv(folder / "test.csv", 30, seed=1, topics=tiny_encoder.SYNONYMS)
    return Workflow(folder, datasets=["mine"], corpora={"mine": corpus})


def assert_same_as_the_command_line(workflow, taxotext, *options):
    cell, model, output = (workflow.folder / name for name in ("results/mine/auto", "m", "o.jsonl"))
    taxotext("train", workflow.folder / "train.csv", "-o", model, *options)
    assert model.read_bytes() == (cell / "model.taxo").read_bytes()
    taxotext("predict", model, workflow.folder / "test.csv", "-o", output)
    assert answers(output) == answers(cell / "predictions.jsonl")


def answers(path):
    rows = map(json.loads, path.read_text().splitlines())
    return [(row["labels"], row["confidences"]) for row in rows]


def test_evaluating_encodes_a_text_once_so_that_predicting_is_timed_without_it(
    tmp_path, monkeypatch
):
    workflow, encoded, vector = own_corpus(tmp_path), [], Runtime.vector
    tiny_encoder.write(tmp_path / "tiny")
    workflow.run("results/mine/auto/model.taxo", encoder="tiny")
    monkeypatch.setattr(
        Runtime, "vector", lambda it, text: encoded.append(text) or vector(it, text)
    )
    model = load_model(workflow.results / "mine/auto/model.taxo")
    predict_test(model, workflow.results / "mine/prepared/all-labels", 5)
    assert len(encoded) == len(set(encoded)) > 0


def test_a_folder_gives_the_command_lines_model_and_a_change_reruns_it(tmp_path, taxotext):
    workflow, folder = own_corpus(tmp_path), tiny_encoder.write(tmp_path / "tiny")
    workflow.run(TARGET, encoder="tiny")
    assert_same_as_the_command_line(workflow, taxotext, "--encoder", folder)
    assert load(workflow.results / "mine/auto/model.taxo").model_.encoder.name == "tiny"
    assert workflow.read("mine/auto/metrics.json")["encode_test_seconds"] > 0
    assert not workflow.pending(TARGET, encoder="tiny")
    after = {"mine/auto/train", "mine/auto/evaluate"}
    assert workflow.pending(TARGET, encoder="none") == after
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    assert workflow.pending(TARGET, encoder="tiny") == after | {"mine/encode-tiny"}


def test_auto_uses_words_until_the_encoder_is_there(tmp_path, taxotext, request):
    workflow = own_corpus(tmp_path)
    assert "uses words alone" in workflow.run(TARGET)
    assert_same_as_the_command_line(workflow, taxotext)
    assert not workflow.read("mine/auto/metrics.json")["encoder"]
    request.getfixturevalue("pretrained")
    workflow.run(TARGET)
    assert workflow.read("mine/auto/metrics.json")["encoder"]
    assert_same_as_the_command_line(workflow, taxotext)

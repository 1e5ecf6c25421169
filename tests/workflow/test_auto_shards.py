"""`auto` in shards: the same bytes as from one job."""

import pytest
import tiny_encoder
from made_up import TOPICS, texts, write_csv
from runs import Workflow
from threadpoolctl import threadpool_limits

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.learners.hidden_tree import WIDE
from taxotext.model.file import save_model
from taxotext.recipes import Recipe
from taxotext.training import fitting
from taxotext.training.cache import Cache
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit, training_set
from taxotext.training.shards import fit_shard

AUTO = Recipe.resolve()
CELL = "results/mine/auto"


def workflow_of(folder, topics=TOPICS, count=120):
    corpus = {"format": "table", "train": "train.csv", "test": "test.csv"}
    write_csv(folder / "train.csv", count, topics=topics)
    write_csv(folder / "test.csv", 30, seed=1)
    return Workflow(folder, datasets=["mine"], corpora={"mine": corpus})


def wide_topics(count=WIDE + 4):
    return {f"Topic {at}": f"one{at} two{at} near{at // 4} far{at // 30}" for at in range(count)}


def test_with_an_encoder_shards_give_the_same_model_and_a_lost_one_reruns_alone(tmp_path, taxotext):
    workflow, folder = workflow_of(tmp_path), tiny_encoder.write(tmp_path / "tiny")
    taxotext("train", tmp_path / "train.csv", "-o", tmp_path / "whole", "--encoder", folder)
    model, config = tmp_path / CELL / "model.taxo", {"encoder": "tiny", "shards": 2}
    workflow.run(f"{CELL}/model.taxo", **config)
    assert model.read_bytes() == (tmp_path / "whole").read_bytes()
    assert workflow.read("mine/auto/training.json")["metrics"]["encoder"]
    model.unlink()
    (model.parent / "shards/2-of-2.shard").unlink()
    jobs = workflow.pending(f"{CELL}/model.taxo", **config)
    assert jobs == {"mine/auto/shard-2-of-2", "mine/auto/train"}


def test_a_hidden_tree_passes_through_the_shards_files(tmp_path, taxotext):
    topics = wide_topics(4500)  # enough for a hidden tree by default
    workflow = workflow_of(tmp_path, topics, 2 * len(topics))
    taxotext("train", tmp_path / "train.csv", "-o", tmp_path / "whole", "--encoder", "none")
    workflow.run(f"{CELL}/model.taxo", encoder="none", shards=2)
    assert (tmp_path / CELL / "model.taxo").read_bytes() == (tmp_path / "whole").read_bytes()
    assert b"hidden.parent" in (tmp_path / "whole").read_bytes()


def training_data(*arguments):
    documents, labels = texts(*arguments)
    dataset = Dataset(documents, [(tuple(label.split(" > ")),) for label in labels])
    return TrainingData.of(dataset)


def shards_of(data, count):
    whole, _ = training_set(data, AUTO)
    return tuple(fit_shard(whole, at, count) for at in range(count))


@pytest.mark.parametrize(
    ("arguments", "count"),
    [((120,), 5), ((120,), 12), ((6,), 3), ((3 * (WIDE + 4), 0, wide_topics()), 7)],
    ids=["a fold each", "idle shards", "six rows", "hidden tree"],
)
def test_any_number_of_shards_leaves_no_classifier_to_train(
    arguments, count, tmp_path, monkeypatch
):
    monkeypatch.setattr("taxotext.learners.hidden_tree._AFFORDABLE", 0)
    data = training_data(*arguments)
    save_model(fit(data, AUTO, threads=2), tmp_path / "whole")
    shards = shards_of(data, count)
    assert sum(len(shard.parents) > 0 for shard in shards) > 1
    monkeypatch.delattr("taxotext.scorers.linear.train_families")
    monkeypatch.delattr(fitting, "validate")
    save_model(fit(data, AUTO, Cache(shards=shards)), tmp_path / "gathered")
    assert (tmp_path / "gathered").read_bytes() == (tmp_path / "whole").read_bytes()


def test_the_model_does_not_depend_on_the_threads_that_a_job_gives_blas(tmp_path):
    data = training_data(5 * (WIDE + 4), 0, wide_topics())
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            save_model(fit(data, AUTO), tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_shards_that_lack_or_repeat_a_fold_or_a_family_are_refused():
    data = training_data(120)
    shards = shards_of(data, 7)
    for wrong in (shards[1:], shards[:-1], shards[:5], [*shards, shards[0]], [*shards, shards[-1]]):
        with pytest.raises(InputError, match="lack or repeat"):
            fit(data, AUTO, Cache(shards=wrong))

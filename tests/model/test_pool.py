"""Learning from unlabelled texts, and choosing which of them to label."""

import csv

import numpy as np
import pytest
import tiny_encoder
from made_up import TOPICS, texts, write_csv
from real import corpus

from taxotext import HierarchicalClassifier, InputError, Taxonomy, load
from taxotext.dataset import Dataset
from taxotext.model.reviewed import ReviewedTexts
from taxotext.recipes import Recipe
from taxotext.task import Role
from taxotext.training.data import TrainingData
from taxotext.training.fitting import training_set
from taxotext.training.pool import with_pool
from taxotext.training.validation import validation_folds

POOL, TEST = texts(600, seed=3)[0], texts(300, seed=4)
# Each example has two of its topic's eight words.
FEW = [" ".join(words.split()[:2]) for words in TOPICS.values()], list(TOPICS)


@pytest.fixture(scope="module")
def pooled():
    return HierarchicalClassifier().fit(*FEW, pool=POOL)


def test_a_pool_teaches_the_words_that_the_examples_lack(pooled):
    assert pooled.score(*TEST) > 0.9 > HierarchicalClassifier().fit(*FEW).score(*TEST) + 0.1


def test_pseudo_labels_are_not_counted_as_examples_nor_stored_as_texts(pooled, tmp_path):
    assert pooled.model_.counts[0] == 6
    secret = [f"{text} 4000 1234 {row:04} 9010" for row, text in enumerate(POOL)]
    model = HierarchicalClassifier(keep_examples=True).fit(*FEW, pool=secret).model_
    assert len(model.repeats.keys) == len(model.scorers["examples"].places) == 6
    assert model.featurizer.transform(["0017"]).indptr[-1] == 0


def test_the_order_of_the_pool_and_the_threads_make_no_difference(pooled, tmp_path):
    pooled.save(tmp_path / "a")
    HierarchicalClassifier(n_jobs=1).fit(*FEW, pool=POOL[::-1]).save(tmp_path / "b")
    assert load(tmp_path / "a").predict_top_k(TEST[0]) == load(tmp_path / "b").predict_top_k(
        TEST[0]
    )


def test_no_fold_learns_a_held_out_label_through_the_pool():
    documents, labels = texts(30, noise=0.3)
    train = Dataset(documents, [(tuple(label.split(" > ")),) for label in labels])
    whole, _ = training_set(with_pool(TrainingData.of(train), POOL), Recipe.resolve())
    folds = validation_folds(whole)
    assert all((whole.task.roles[fold.held] == Role.LABELLED).all() for fold in folds)
    assert len(folds) == 5 and len({fold.pseudo_labels.tobytes() for fold in folds}) > 1


@pytest.mark.parametrize(
    ("pool", "why"),
    [
        (POOL[:60], "are needed"),
        (texts(600, seed=3, noise=1)[0], "similar texts get the same label"),
    ],
    ids=["small", "noise"],
)
def test_a_pool_that_would_not_help_changes_no_answer(pool, why, caplog):
    caplog.set_level("INFO", "taxotext")
    plain, given = (HierarchicalClassifier().fit(*FEW, pool=each) for each in (None, pool))
    assert plain.predict_top_k(TEST[0]) == given.predict_top_k(TEST[0])
    assert "Did not learn from the pool" in caplog.text and why in caplog.text


def test_with_no_examples_on_real_texts(pretrained):
    train, test, _ = corpus("hwu64")
    rows = [at for at, row in enumerate(train.labels) if row[0][0] in ("alarm", "email", "lists")]
    pool = train.take(np.array(rows))
    taxonomy = Taxonomy.from_paths(row[0] for row in pool.labels)
    known = test.take(np.flatnonzero([row in set(pool.labels) for row in test.labels]))
    truth = [" > ".join(row[0]) for row in known.labels]
    plain, taught = (
        HierarchicalClassifier(taxonomy).fit([], [], pool=each).score(known.documents, truth)
        for each in (None, pool.documents)
    )
    assert taught > plain + 0.03


@pytest.mark.parametrize(
    ("options", "pool", "message"),
    [({"learner": "svm"}, POOL, "cannot use a pool"), ({}, ["", " "], "no text")],
)
def test_a_pool_that_cannot_be_used_is_refused(options, pool, message):
    with pytest.raises(InputError, match=message):
        HierarchicalClassifier(**options).fit(*FEW, pool=pool)


@pytest.mark.parametrize("has_encoder", [False, True])
def test_chosen_rows_cover_what_the_model_does_not_know(tmp_path, has_encoder):
    known = dict([*TOPICS.items()][:3])
    encoder = tiny_encoder.write(tmp_path) if has_encoder else None
    model = HierarchicalClassifier(encoder=encoder).fit(*texts(90, topics=known, noise=0))
    documents, labels = texts(300, seed=5, noise=0)
    assert {labels[row] for row in model.choose(documents, 6)} == TOPICS.keys() - known.keys()


def test_no_duplicate_blank_or_labelled_row_is_chosen():
    documents, labels = texts(12)
    new = texts(18, seed=9)[0]
    pool = [*documents, *new, *(f" {text.upper()}!" for text in new), "", "?"]
    chosen = HierarchicalClassifier().fit(documents, labels).choose(pool, 100)
    assert sorted(pool[row].lower().strip(" !") for row in chosen) == sorted(new)


def test_the_filter_has_every_reviewed_text_and_cannot_confirm_a_guess():
    own, others = np.random.default_rng(0).integers(1, 2**63, (2, 20_000)).astype(np.uint64)
    reviewed, known = ReviewedTexts.of(own, own[:0]), np.ones(len(own), bool)
    assert reviewed.may_have(own, known).all()
    assert 0.01 < reviewed.may_have(others, known).mean() < 0.025


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def rewrite(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def test_from_a_taxonomy_and_a_pool_through_choose_none_and_skip(taxotext, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cooking = {"none": "oven flour butter recipe bake sugar dough whisk"}
    truth = {
        row["text"]: row["label"]
        for row in rows_of(write_csv(tmp_path / "pool.csv", 280, 1, TOPICS | cooking))
    }
    (tmp_path / "t.txt").write_text("\n".join(TOPICS))
    taxotext("train", "--taxonomy", "t.txt", "--pool", "pool.csv", "-o", "m")
    assert (
        "Chose 70 of 280 rows" in taxotext("choose", "m", "pool.csv", "-n", 70, "-o", "a.csv").err
    )
    rows = rows_of(tmp_path / "a.csv")
    assert {"id", "labels", "correction", "suggestion_3"} <= rows[0].keys()
    rewrite(
        tmp_path / "a.csv",
        [row | {"correction": truth[row["text"]] if at else "Skip"} for at, row in enumerate(rows)],
    )
    said = taxotext("train", "--like", "m", "--corrections", "a.csv", "-o", "m").err
    assert "Skipped: 1." in said and "A large group may be a missing category" in said
    taxotext("choose", "m", "pool.csv", "-n", 5, "-o", "a.csv", expect=2)  # it has been reviewed
    taxotext("choose", "m", "pool.csv", "-n", 280, "-o", "b.csv")
    assert not {row["text"] for row in rows} & {row["text"] for row in rows_of(tmp_path / "b.csv")}
    model = load("m")
    assert set(model.classes_) == set(TOPICS)
    [[(_, outside)], [(label, inside)]] = model.predict_top_k(
        ["bake flour oven", "goal keeper striker"], 1
    )
    assert outside < 0.2 and inside > 0.7 and label == "Sport > Football"
    assert "belong to no category" in str(model.explain("bake flour oven"))


def test_an_audit_measures_the_precision_and_undoes_the_bias_of_review(
    taxotext, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("data.csv", 0), ("week.csv", 1)):
        rewrite(
            tmp_path / name,
            [{"text": t, "label": y} for t, y in zip(*texts(900, seed, noise=0.45), strict=True)],
        )
    taxotext("train", "data.csv", "-o", "m")
    assert "Give --precision" in taxotext("predict", "m", "week.csv", "--audit", 9, expect=2).err
    taxotext("predict", "m", "week.csv", "--precision", 0.9, "--audit", 100, "-o", "a.csv")
    rows = rows_of(tmp_path / "a.csv")
    audited = [row for row in rows if row["decision"] == "audit"]
    right, share = (
        sum(row["labels"] == row["label"] for row in audited),
        np.mean([row["decision"] != "review" for row in rows]),
    )
    assert len(audited) == 100
    forecasts = []
    for decisions in ("audit", "review"), ("review",):
        rewrite(
            tmp_path / "b.csv",
            [row | {"correction": row["label"] * (row["decision"] in decisions)} for row in rows],
        )
        said = taxotext("train", "--corrections", "b.csv", "-o", "n").err
        assert (f"Of 100 audited rows, {right} were right" in said) == ("audit" in decisions)
        forecasts.append(load("n").model_.validation.accuracy)
    assert forecasts[0] > forecasts[1] + 0.15 and share > 0.4

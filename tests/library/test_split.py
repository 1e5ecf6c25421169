import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import problem

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.features.duplicates import near_duplicate_groups
from taxotext.training.split import folds, hold_out


def groups(documents, classes=None):
    size = len(documents) if isinstance(documents, list) else documents.size
    return near_duplicate_groups(documents, np.array(classes or range(size))).tolist()


def test_texts_equal_up_to_case_and_spacing_share_a_group():
    texts = ["b c", "a", " B\n c", "Straße\u00a0é", "STRASSE e\u0301", "", "c b"]
    assert groups(texts) == [0, 1, 0, 2, 2, 3, 4]


def test_rows_with_the_same_entries_share_a_group():
    rows = CSR.of([0, 2, 4, 4, 6, 6], [1, 2, 2, 1, 1, 2], [1, 3, 3, 1, 3, 1])
    assert groups(rows) == [0, 0, 1, 2, 1]


def test_near_copies_of_one_class_share_a_group():
    text = "the courier left my parcel in the rain and now the box and the books inside are wet"
    texts = [f"#81723 {text}", f"#5 {text}", f"Fwd: {text}", f"#6 {text}", "the courier was rude"]
    assert groups(texts, [0, 0, 0, 1, 0]) == [0, 0, 0, 1, 2]


@given(st.lists(st.tuples(st.integers(0, 9), st.sets(st.sampled_from("abcAB"))), max_size=40))
def test_a_split_keeps_duplicates_together_and_every_label_in_training(rows):
    rows += [(10, set()), (11, set())]
    dataset = Dataset(
        [str(text) for text, _ in rows], [tuple((name,) for name in names) for _, names in rows]
    )
    train, test = hold_out(dataset, 0.4)
    assert sorted([*train, *test]) == list(range(len(rows)))
    assert not {rows[row][0] for row in train} & {rows[row][0] for row in test}
    trained = {name.lower() for row in train for name in rows[row][1]}
    assert trained == {name.lower() for _, names in rows for name in names}


def test_the_seed_fixes_a_split_of_the_given_share():
    dataset = Dataset(list(map(str, range(200))), [(("a",),)] * 200)
    first, again, other = (hold_out(dataset, 0.1, seed)[1] for seed in (0, 0, 1))
    assert len(first) == 20
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("share", [0, 1, float("nan"), 0.5])
def test_an_impossible_split_is_refused(share):
    with pytest.raises(InputError, match="share"):
        hold_out(Dataset(["a", "b"], [(("a",),), (("b",),)]), share)


def test_folds_keep_duplicates_together_and_every_leaf_in_training():
    twice = np.repeat(np.arange(40), 2)
    labels, seen = problem(0, documents=40, categories=30).task.labels[twice], []
    for kept, held in folds(labels, twice, 5):
        assert not set(twice[kept]) & set(twice[held])
        assert set(labels[kept].indices) == set(labels.indices)
        seen += held.tolist()
    assert 40 < len(seen) == len(set(seen))

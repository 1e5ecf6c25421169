"""The paired randomisation test: against SciPy's, and its error rate where nothing differs."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from taxotext._kernels.csr import CSR
from taxotext.evaluation import significance
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import scores
from taxotext.evaluation.significance import corrected, differences
from taxotext.evaluation.table import p_value
from taxotext.evaluation.tallies import Answered
from taxotext.taxonomy import Taxonomy

PATHS = [(f"group {at // 5}", f"topic {at}") for at in range(20)]
TAXONOMY, PAIR = Taxonomy.from_paths(PATHS), ("ours", "theirs")
MARKS = TAXONOMY.encode([(path,) for path in PATHS])
SHARES = 1 / np.arange(1, 21) ** 1.5  # most categories are rare
TRUTH = np.random.default_rng(0).choice(20, 300, p=SHARES / SHARES.sum())


def guesses(accuracy, seed):
    random = np.random.default_rng([seed, 1])
    return np.where(random.random(300) < accuracy, TRUTH, random.integers(20, size=300))


def answered(given):
    result = EvaluationResult(TAXONOMY, MARKS[TRUTH], CSR.from_scipy(MARKS[given]), np.arange(300))
    return Answered(result, np.arange(300))


def compared(ours, theirs, measure, samples=2000, **options):
    systems = dict(zip(PAIR, ([*map(answered, each)] for each in (ours, theirs)), strict=True))
    found = differences(systems, [PAIR], [measure], samples, 0, len(ours), **options)
    return found[measure, PAIR].test()


@pytest.mark.parametrize("mean", ["micro", "macro"])
def test_the_difference_and_its_p_are_scipys(mean):
    def f1(given):
        hits = (given[..., None] == np.unique(TRUTH), TRUTH[:, None] == np.unique(TRUTH))
        both, either = (hits[0] & hits[1]).sum(-2), hits[0].sum(-2) + hits[1].sum(-2)
        return (2 * both / either).mean(-1) if mean == "macro" else (given == TRUTH).mean(-1)

    ours, theirs = guesses(0.7, 0), guesses(0.65, 1)
    labels = np.unique(TRUTH) if mean == "macro" else None
    assert f1(ours) == pytest.approx(f1_score(TRUTH, ours, average=mean, labels=labels))
    oracle = stats.permutation_test(
        (ours, theirs),
        lambda a, b, axis: abs(f1(a) - f1(b)),
        permutation_type="samples",
        alternative="greater",
        n_resamples=4000,
        rng=0,
    )
    found = compared([ours], [theirs], f"{mean}_f1", 4000)
    assert found["difference"] == pytest.approx(f1(ours) - f1(theirs))
    assert 0.01 < oracle.pvalue < 0.9
    assert found["p"] == pytest.approx(oracle.pvalue, abs=0.03)


@pytest.mark.parametrize(
    "key", ["lca_f1", "level_1_macro_f1", "level_2_micro_f1", "hierarchical_f1"]
)
def test_a_hierarchical_difference_is_that_of_the_scores(key):
    ours, theirs = guesses(0.8, 0), guesses(0.5, 1)
    first, second = (scores(answered(each).result)[key] for each in (ours, theirs))
    found = compared([ours], [theirs], key, 500)
    assert found["difference"] == pytest.approx(first - second)
    assert found["p"] < 0.01 and found["low"] > 0


@pytest.mark.parametrize(("measure", "seeds"), [("macro_f1", 1), ("lca_f1", 1), ("micro_f1", 3)])
def test_equal_systems_differ_in_about_one_test_in_twenty(measure, seeds):
    def differs(trial):
        ours, theirs = (
            [guesses(0.6, 10 * trial + 5 * side + seed) for seed in range(seeds)] for side in (0, 1)
        )
        test = compared(ours, theirs, measure, 199, zero_division=1)
        assert (test["p"] <= 0.05) == (test["low"] > 0 or test["high"] < 0) or seeds > 1
        return test["p"] <= 0.05

    errors = sum(map(differs, range(200)))
    # 99% of a count of 200 at 5% lies in 3 to 19. Allowing for seeds errs on the safe side.
    assert 3 * (seeds == 1) <= errors <= 19


def test_repeating_a_run_adds_no_evidence():
    ours, theirs = [guesses(0.7, 0)], [guesses(0.65, 1)]
    assert compared(ours * 5, theirs * 5, "accuracy") == pytest.approx(
        compared(ours, theirs, "accuracy")
    )


def test_a_lead_from_one_lucky_seed_is_not_significant():
    usual, lucky = guesses(0.5, 0), guesses(1, 1)
    assert compared([usual, usual, lucky], [usual] * 3, "accuracy")["p"] > 0.3
    assert compared([lucky] * 3, [usual] * 3, "accuracy")["p"] < 0.001


def test_a_p_at_the_floor_is_shown_as_a_bound():
    tests = [
        compared([guesses(level, 0)], [guesses(0.5, 0)], "accuracy", 999) for level in (1, 0.5)
    ]
    assert [str(p_value(test, 0.05)) for test in corrected(tests)] == ["<0.0020", "1.0000"]


def test_holms_correction():
    found = corrected([{"p": p} for p in (0.04, 0.01, 0.03, 0.5)])
    assert [test["corrected_p"] for test in found] == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_each_document_of_a_group_is_swapped_by_a_fair_coin_whatever_the_step():
    sizes = np.array([1, 2, 7, 64, 65, 1000])
    drawn = np.concatenate(list(significance.signs(sizes, 4000, 0, 4000)))[1:]
    np.testing.assert_array_equal(
        np.concatenate(list(significance.signs(sizes, 4000, 0, 7)))[1:], drawn
    )
    assert (np.abs(drawn.mean(axis=0)) < 4 * np.sqrt(sizes / 4000)).all()
    np.testing.assert_allclose(drawn.var(axis=0), sizes, rtol=0.1)
    assert np.abs(np.corrcoef(drawn.T) - np.eye(len(sizes))).max() < 0.07

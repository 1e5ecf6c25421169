import contextlib
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import TOPICS, texts
from safetensors.numpy import load_file

from taxotext import HierarchicalClassifier, InputError, load
from taxotext.array_file import write_arrays
from taxotext.model.file import VERSION
from taxotext.recipes import RECIPES

FORMATS = Path(__file__).with_name("formats")
TEST = [*texts(12, seed=1)[0], ""]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Files of a reranked, a mixed and a multi-label model."""
    folder, (documents, labels) = tmp_path_factory.mktemp("models"), texts(60)
    labels[0] = "Arts"
    HierarchicalClassifier(language="en", keep_examples=True).fit(documents, labels).save(
        folder / "auto"
    )
    HierarchicalClassifier(learner="adaptive", tau=[np.inf, 0]).fit(documents, labels).save(
        folder / "mixed"
    )
    HierarchicalClassifier(learner="boost", rounds=9, search="threshold").fit(
        documents, labels
    ).save(folder / "several")
    return folder


@pytest.mark.parametrize("learner", RECIPES)
def test_a_reloaded_model_is_the_same_model(learner, tmp_path):
    model = HierarchicalClassifier(learner=learner, language="english").fit(*texts())
    model.save(tmp_path / "a")
    again = load(tmp_path / "a")
    assert again.predict_top_k(TEST) == model.predict_top_k(TEST)
    again.save(tmp_path / "a")  # over the file that it has mapped
    assert again.predict_top_k(TEST) == load(tmp_path / "a").predict_top_k(TEST)
    assert again.fit(*texts()).predict_top_k(TEST) == model.predict_top_k(TEST)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_model_of_every_format_still_gives_its_answers(version):
    recorded = json.loads((FORMATS / f"{version}.json").read_bytes())
    for name, expected in recorded["answers"].items():
        found = load(FORMATS / name).predict_top_k(recorded["texts"], k=3)
        for guesses, then in zip(found, expected, strict=True):
            assert dict(guesses) == pytest.approx(dict(then), abs=1e-4)


def test_the_file_holds_no_training_text(saved):
    assert not any(
        word.encode() in (saved / "auto").read_bytes() for word in TOPICS["Arts > Music"].split()
    )


def test_a_newer_format_is_refused(tmp_path):
    write_arrays(tmp_path / "new", "model", VERSION + 1, {})
    with pytest.raises(InputError, match=r"newer taxotext.*Upgrade"):
        load(tmp_path / "new")


@settings(max_examples=150)
@given(st.data())
def test_a_cut_or_changed_file_is_refused_or_harmless(saved, data):
    content = bytearray((saved / "auto").read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[at:]
    else:
        content[at] ^= data.draw(st.integers(1, 255))
    (saved / "changed").write_bytes(content)
    try:
        assert load(saved / "changed").predict_top_k(TEST) == load(saved / "auto").predict_top_k(
            TEST
        )
    except InputError as error:
        assert "changed" in str(error)


@settings(max_examples=600)
@given(st.sampled_from(["auto", "mixed", "several"]), st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_crafted_file_gives_a_result_or_a_clear_error(saved, name, data):
    """The checksum is made to fit, so that only the loader's own checks guard the kernels."""
    arrays = load_file(saved / name)
    metadata = json.loads(arrays.pop("facts").tobytes())
    key = data.draw(st.sampled_from(sorted(arrays) + sorted(metadata)))
    odd = st.sampled_from([None, -1, 0, 10**12, 0.5, "x", "", [], [1], ["a"], {}, True])
    if key in metadata and isinstance(metadata[key], dict) and data.draw(st.booleans()):
        metadata[key][data.draw(st.sampled_from(sorted(metadata[key])))] = data.draw(odd)
    elif key in metadata:
        metadata[key] = data.draw(odd)
    elif not len(arrays[key]) or data.draw(st.integers(0, 5)) == 0:
        arrays[key] = data.draw(
            st.sampled_from([arrays[key][:-1], np.tile(arrays[key], 2), arrays[key].astype(float)])
        )
    else:
        value = np.array(
            data.draw(st.sampled_from([0, 1, 2, 3, 7, -1, 2**15, 2**24 - 1, 2**31 - 1, 2**62]))
        )
        arrays[key][data.draw(st.integers(0, len(arrays[key]) - 1))] = value.astype(
            arrays[key].dtype
        )
    write_arrays(saved / "crafted", "model", VERSION, arrays, metadata)
    with contextlib.suppress(InputError):
        model = load(saved / "crafted")
        assert (
            len(model.predict(TEST, min_confidence=0.3 if model.model_.rankers else None))
            == len(model.predict_top_k(TEST, 20))
            == len(TEST)
        )
        assert len(model.predict(TEST[:1])) == len(model.predict_proba(TEST[:1])) == 1
        model.explain(TEST[0])

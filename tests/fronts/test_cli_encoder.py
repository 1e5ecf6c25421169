"""The command line with an encoder. The cache is empty and downloads are off."""

import shutil
from types import SimpleNamespace

import pytest
import tiny_encoder
from made_up import TOPICS, texts, write_csv
from sklearn.base import clone

from taxotext import load, progress
from taxotext.encoders import export


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "data.csv")
    tiny_encoder.write(tmp_path / "tiny")


def test_with_no_encoder_at_hand_auto_says_so_and_trains_on_words(taxotext):
    said = taxotext("train", "data.csv", "-o", "auto").err.splitlines()
    assert ["words alone" in line for line in said if "encoder" in line] == [True]
    assert "encoder" not in taxotext("train", "data.csv", "-o", "none", "--encoder=none").err
    assert (
        taxotext("predict", "auto", "data.csv").out == taxotext("predict", "none", "data.csv").out
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [("english", "--encoder none"), ("some/one", "--encoder none"), ("minilm", "neither a folder")],
)
def test_a_named_encoder_that_is_missing_is_an_error(taxotext, tmp_path, name, message):
    assert message in taxotext("train", "data.csv", "-o", "m", "--encoder", name, expect=2).err
    assert not (tmp_path / "m").exists()


def test_a_model_carries_its_encoder_and_shows_what_it_added(taxotext):
    assert "encoder tiny" in taxotext("train", "data.csv", "-o", "m", "--encoder=./tiny").err
    shutil.rmtree("tiny")
    assert ["encoder", "tiny"] in map(str.split, taxotext("inspect", "m").out.splitlines())
    explained = taxotext("explain", "m", "the movie").out
    assert explained.startswith("Arts > Film")
    assert "The encoder took the confidence" in explained
    assert "The encoder took" not in taxotext("explain", "m", TOPICS["Arts > Film"]).out


def test_a_taxonomy_alone_gives_a_model_whose_confidences_are_estimates(taxotext, tmp_path):
    (tmp_path / "t.csv").write_text("\n".join(["path", *TOPICS]))
    assert "estimates" in taxotext("train", "--taxonomy=t.csv", "-o", "m", "--encoder=tiny").err
    assert "estimates" in taxotext("inspect", "m").out
    assert load("m").score(*zip(*map(reversed, tiny_encoder.SYNONYMS.items()), strict=True)) == 1
    assert "Name the labelled data" in taxotext("train", "-o", "other", expect=2).err


def test_training_again_uses_the_encoder_that_the_model_carries(taxotext):
    taxotext("train", "data.csv", "-o", "m", "--encoder=./tiny")
    shutil.rmtree("tiny")
    assert "encoder tiny" in taxotext("train", "data.csv", "--like", "m", "-o", "n").err
    assert clone(load("m")).fit(*texts()).predict(["the movie"])[0] == "Arts > Film"


def test_fine_tuning_names_the_extra_and_needs_an_encoder(taxotext, monkeypatch):
    given = "train", "data.csv", "-o", "model", "--fine-tune"
    assert "nothing to tune" in taxotext(*given, "--encoder", "none", expect=2).err
    monkeypatch.setattr(export, "can_export", lambda: False)
    assert "pip install '.[transformers]'" in taxotext(*given, expect=2).err
    monkeypatch.setattr(export, "can_export", lambda: True)
    assert "Did not fine-tune, since the model has no encoder" in taxotext(*given).err


def test_off_a_terminal_a_long_job_says_how_much_is_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=iter([0, 10, 40, 50]).__next__))
    with progress.progress("Training", total=8, lines=True) as advance:
        for _ in range(3):
            advance(1)
    assert capsys.readouterr().err == "Training: 25% done, and about 2:00 left.\n"

"""The server's page and a model's report, in Chromium."""

import shutil

import numpy as np
import pytest
from browsing import ENTER
from made_up import texts
from serving import serving, until
from sklearn.metrics import precision_score

from taxotext import HierarchicalClassifier, Taxonomy
from taxotext.dataset import Dataset
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import by_size
from taxotext.io.tables.writing import write_records
from taxotext.model.predictor import Predictor

pytestmark = pytest.mark.xdist_group("server")


def classify(browser, text):
    browser.run("document.querySelector('textarea').value = arguments[0]", text)
    browser.run("document.querySelector('#answer').replaceChildren()")
    browser.press(ENTER)
    return until(lambda: browser.shown("#answer")[0])


def test_a_text_shows_its_answer_next_guesses_trust_and_words(server, browser, tmp_path):
    text = "quantum lasre photon <b>guitar</b>"
    browser.open(server.url)
    assert "Very likely right" in classify(browser, "quantum laser photon")
    classify(browser, text)
    expected = server.post("/predict", json={"texts": [text], "top_k": 5}).json()["predictions"][0]
    assert browser.shown(".card b") == [label.split(" > ")[1] for label in expected["labels"]]
    assert browser.shown(".card .note")[0] == "in Science"
    assert "quantum" in str(browser.shown(".for")) and "guitar" in str(browser.shown(".against"))
    assert 'Read "lasre" as "laser".' in browser.shown(".note")
    assert "model.taxo" in until(lambda: browser.shown("#model")[0])
    browser.check(tmp_path / "try")
    for nothing in ("", "🙂🙂"):
        assert classify(browser, nothing) == "Nothing here that the model knows."
    busy = "document.querySelector('form').requestSubmit(); return window.answer.ariaBusy"
    assert browser.run(busy) == "true" and browser.messages() == []


@pytest.fixture
def coded(tmp_path):
    """A model whose labels are codes, and a test set for it."""

    def rows(count, seed):
        documents, labels = texts(count, seed, noise=0.5)
        return documents, [str(11 + at % 6) for at in range(len(labels))]

    names = ["Music", "Film", "<i>Physics", "Biology", "Tennis", "Football"]
    titles = {str(code): name for code, name in enumerate(names, 11)} | {"1": "Topics"}
    taxonomy = Taxonomy.from_edges([("", "1"), *(("1", code) for code in list(titles)[:6])], titles)
    HierarchicalClassifier(taxonomy).fit(*rows(600, 0)).save(tmp_path / "coded.taxo")
    test = [{"text": f"<u>{text}", "label": y} for text, y in zip(*rows(300, 1), strict=True)]
    write_records(tmp_path / "test.csv", test)
    return tmp_path / "coded.taxo"


def test_the_page_names_codes_and_follows_the_models_file(coded, model, browser):
    with serving(coded) as server:
        browser.open(server.url)
        classify(browser, "guitar melody concert")
        assert browser.shown(".card > span")[0] == "Music 11in Topics"
        coded.write_bytes(b"damaged")
        assert "cannot be loaded" in until(lambda: "".join(browser.shown("#problem")))
        shutil.copy(model, coded)
        until(
            lambda: "1,200 examples" in browser.shown("#model")[0] and not browser.shown("#problem")
        )
        until(lambda: browser.shown(".card .note")[0] == "in Arts")


def test_evaluate_leads_with_plain_figures_and_its_table_is_searched_and_sorted(
    taxotext, coded, browser, tmp_path
):
    page = tmp_path / "report.html"
    said = taxotext("evaluate", coded, tmp_path / "test.csv", "--report", page).out
    assert said.startswith("coded.taxo on 300 rows of test.csv") and "nDCG" not in said
    assert "11: Music" in said and "<u>" in said and "would accept without review" in said
    browser.open(page.as_uri())
    assert len(browser.shown(".headline li")) == 4 and "nDCG@5" not in browser.shown("td")
    assert "Level 2" in browser.shown("svg text") and not browser.shown("u, td i")
    browser.check(tmp_path / "report")
    browser.click("#categories th:nth-child(6) button")
    errors = list(map(int, browser.shown("#categories td:nth-child(6)")))
    assert errors == sorted(errors) and len(set(errors)) > 2
    browser.click("#search")
    browser.press("phys")
    assert browser.shown("#categories td:first-child") == ["<i>Physics"]
    assert browser.messages() == []


def test_precision_by_size_counts_the_categories_that_are_only_predicted():
    model = HierarchicalClassifier().fit(*texts(120, noise=0.5))
    documents, labels = (each[::2] for each in texts(240, 1, noise=0.6))  # three of six topics
    test = Dataset(documents, [(tuple(label.split(" > ")),) for label in labels])
    [found] = by_size(run_test(Predictor(model.model_), [test], 1)).values()
    for mean in ("micro", "macro"):
        expected = precision_score(labels, model.predict(documents), average=mean, zero_division=0)
        assert np.isclose(found[f"{mean}_precision"], expected)

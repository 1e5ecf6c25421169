import json

import pytest

DATA = "id,label\nd1,a>x\nd2,a>y\nd3,b>z\nd4,b>z\n"


@pytest.fixture
def score(taxotext, tmp_path):
    def run(name, content, *more, data=DATA, expect=0):
        (tmp_path / "data.csv").write_text(data)
        (tmp_path / name).write_text(content)
        ran = taxotext(
            "score", tmp_path / "data.csv", tmp_path / name, "--json", *more, expect=expect
        )
        return ran.err if expect else json.loads(ran.out)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "a > x\na > x\nb > z\nb > z\n\n"),
        ("p.txt", "\ufeffx\r\nx\r\nz\r\nz"),
        ("p.txt", "4 3\ny:0.1 x:0.9\nx:0.6 y:0.4\nz:0.9 x:0.1\nz:0.9 x:0.1\n"),
        ("p.txt", "a > x:3|a > y:-1\na > x:2|a > y:1\nb > z:1|a > y:0\nb > z:1|a > y:0\n"),
        ("p.txt", "__label__a>x 1.00001\n__label__a>x 0.5\n__label__b>z 0.7\n__label__b>z 0.7\n"),
        ("p.csv", "ID,label,prediction\nd4,b>z,z\nd3,b>z,z\nd2,a>y,x\nd1,a>x,x\n"),
        ("p.jsonl", '{"labels": ["a", "x"]}\n' * 2 + '{"labels": ["b", "z"]}\n' * 2),
    ],
)
def test_every_form_of_the_same_predictions_scores_the_same(score, name, content):
    found = score(name, content)
    assert (found["accuracy"], found["hierarchical_f1"]) == (3 / 4, 7 / 8)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_our_own_predictions_score_as_evaluate_does(taxotext, project, tmp_path, ending):
    train, test = project / "examples/tickets.csv", project / "examples/new.csv"
    model, out = tmp_path / "m.taxo", tmp_path / f"out.{ending}"
    taxotext("train", train, "-o", model, "--learner", "svm")
    taxotext("predict", model, test, "-o", out, "--top-k", 5)
    ours = json.loads(taxotext("evaluate", model, test, "--json").out)
    scored = json.loads(taxotext("score", test, out, "--train", train, "--json").out)
    assert scored == pytest.approx(ours, abs=1e-5)


def test_a_threshold_decides_among_several_labels(score):
    files = "p.txt", "x:0.9 y:0.3 z:0.1\nz:0.8 y:0.2 x:0.1\n"
    assert score(*files, data="label\nx|y\nz\n")["accuracy"] == 0.5
    assert score(*files, "--threshold", 0.3, data="label\nx|y\nz\n")["accuracy"] == 1


def test_blank_and_unknown_labels_are_wrong_and_have_no_calibration(score):
    found = score("p.txt", "x\n\nnew\nz\n")
    assert (found["micro_precision"], found["micro_recall"]) == (2 / 3, 2 / 4)
    assert "calibration_error" not in found


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.txt", "x\ny\n", "2 rows of predictions, for 4"),
        ("p.txt", "1\n2\n3\n3\n", "no label is a category"),
        ("p.txt", "x:1\ny:nan\nz:1\nz:1\n", "row 2: the score 'nan'"),
        ("p.csv", "id,labels\nd1,x\nd1,y\n", "row 3: the id 'd1' is also in row 2"),
        ("p.csv", "id,labels\nd1,x\nd2,y\n", "such as the id 'd3'"),
        ("p.csv", "id,answer\nd1,x\n", "no column 'labels'"),
    ],
)
def test_bad_predictions_are_refused_with_the_cause(score, name, content, message):
    assert message in score(name, content, expect=2)


def test_the_report_draws_users_names_as_text(taxotext, tmp_path):
    data, model, page = (tmp_path / name for name in ("d.csv", "m.taxo", "p.html"))
    data.write_text("text,label\n" + "red apple,<img src=x\nblue sky,R&D\n" * 3)
    taxotext("train", data, "-o", model, "--learner", "sklearn.svm.LinearSVC", "--set", "C=2")
    taxotext("evaluate", model, data, "--report", page)
    html = page.read_text()
    assert html.count('role="img"') == 3
    assert "<title>&lt;img src=x: F1 1.00" in html
    assert "<img" not in html


@pytest.mark.parametrize("header", ["labels,prediction", "label,guess"])
def test_a_copy_of_the_truth_is_not_scored_as_the_predictions(taxotext, tmp_path, header):
    (truth := tmp_path / "truth.csv").write_text("text,label\none,a\ntwo,b\n")
    (given := tmp_path / "given.csv").write_text(f"{header}\na,b\nb,a\n")
    assert "--predicted" in taxotext("score", truth, given, expect=2).err
    named = taxotext("score", truth, given, "--predicted", header.split(",")[1], "--json")
    assert json.loads(named.out)["accuracy"] == 0


def test_rows_in_another_order_are_matched_by_their_texts(taxotext, tmp_path):
    (truth := tmp_path / "truth.csv").write_text("text,label\none,a\ntwo,b\nthree,c\n")
    (given := tmp_path / "given.csv").write_text("text,prediction\nTwo,b\nthree,c\none,a\n")
    assert json.loads(taxotext("score", truth, given, "--json").out)["accuracy"] == 1
    given.write_text("text,prediction\ntwo,b\none,a\n3,c\n")
    assert "another order" in taxotext("score", truth, given, expect=2).err


def test_evaluate_says_when_the_model_was_trained_on_the_rows(taxotext, project, tmp_path):
    data, model = project / "examples/tickets.csv", tmp_path / "m"
    taxotext("train", data, "--keep-examples", "-o", model)
    assert "at least 100% of these rows" in taxotext("evaluate", model, data).err
    assert "at least" not in taxotext("evaluate", model, project / "examples/new.csv").err

import csv
import io
import json
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from made_up import TOPICS, texts, write_csv

from taxotext import HierarchicalClassifier, load


@pytest.fixture
def trained(taxotext, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "train.csv")
    write_csv(tmp_path / "test.csv", 30, seed=1)
    return taxotext("train", "train.csv", "-o", "m.taxo")


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_command_line_and_python_make_the_same_predictions(taxotext, trained, tmp_path):
    assert "Read 120 documents" in trained.err
    assert not trained.out
    taxotext("predict", "m.taxo", "test.csv", "-o", "out.jsonl", "--top-k", 2)
    found, test = rows(tmp_path / "out.jsonl"), texts(30, seed=1)[0]
    assert [row["id"] for row in found] == [str(number) for number in range(1, 31)]
    for model in (HierarchicalClassifier().fit(*texts()), load("m.taxo")):
        for row, guesses in zip(found, model.predict_top_k(test, 2), strict=True):
            assert dict(zip(row["labels"], row["confidences"], strict=True)) == pytest.approx(
                dict(guesses), abs=1e-6
            )


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "xlsx", "parquet"])
def test_predictions_keep_the_inputs_columns_in_every_format(taxotext, trained, ending):
    taxotext("predict", "m.taxo", "test.csv", "-o", f"out.{ending}")
    readers = {
        "csv": pd.read_csv,
        "tsv.gz": pd.read_table,
        "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
        "parquet": pd.read_parquet,
    }
    table = readers[ending](f"out.{ending}")
    assert list(table) == ["id", "text", "label", "labels", "confidences"]
    assert list(table.text) == texts(30, seed=1)[0]
    scores = json.loads(
        taxotext("evaluate", "m.taxo", f"out.{ending}", "--label", "labels", "--json").out
    )
    assert scores["accuracy"] == 1


def test_a_column_named_like_ours_is_kept(taxotext, trained, tmp_path):
    (tmp_path / "a.csv").write_text("text,labels\nguitar melody,mine\n")
    [row] = csv.DictReader(io.StringIO(taxotext("predict", "m.taxo", "a.csv").out))
    assert (row["input_labels"], row["labels"]) == ("mine", "Arts > Music")


def test_standard_input_with_an_empty_line_gives_a_row_for_each(taxotext, trained, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b"guitar melody\n\nquantum laser\n"))
    )
    found = taxotext("predict", "m.taxo", "-", "--min-confidence", 0.5).out.splitlines()
    assert [json.loads(line)["labels"] for line in found] == [
        ["Arts > Music"],
        [],
        ["Science > Physics"],
    ]


def test_an_empty_text_in_a_file_of_one_column_keeps_its_row(taxotext, trained):
    pd.DataFrame({"text": ["guitar", "", "laser"]}).to_csv("a.csv", index=False)
    assert len(taxotext("predict", "m.taxo", "a.csv").out.splitlines()) == 4


def test_a_file_as_people_save_it_gives_the_same_model(taxotext, trained, tmp_path):
    lines = [
        f'"{text}";{label.upper() if at == 7 else label}'
        for at, (text, label) in enumerate(zip(*texts(), strict=True))
    ]
    saved = "\r\n".join(
        ["Our examples", "", "Text;Label", *lines[:50], ";", *lines[50:], "unlabelled;"]
    )
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-16", newline="")
    assert "Left out 1 row with no label" in taxotext("train", "saved.csv", "-o", "s.taxo").err
    assert (tmp_path / "s.taxo").read_bytes() == (tmp_path / "m.taxo").read_bytes()


def test_columns_and_separators_are_remembered(taxotext, tmp_path):
    documents, labels = texts()
    table = pd.DataFrame([label.split(" > ") for label in labels], columns=["top", "sub"]).assign(
        body=documents
    )
    table.to_excel(data := tmp_path / "a.xlsx", index=False)
    options = ["--text", "body", "--label", "top", "--label", "sub", "--level-separator", "/"]
    assert (
        "held-out" in taxotext("train", data, "-o", tmp_path / "m", *options, "--holdout", 0.2).out
    )
    assert json.loads(taxotext("predict", tmp_path / "m", data).out.splitlines()[0])["labels"] == [
        "Arts/Music"
    ]
    assert json.loads(taxotext("evaluate", tmp_path / "m", data, "--json").out)["n_test"] == 120


def test_ids_with_a_taxonomy_and_numbered_features(taxotext, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.txt").write_text("1 007\n1 8\n2 9\n2 10\n")
    lines = [
        f"{label} 0:{at + 50} {feature}:2"
        for at, (label, feature) in enumerate([("007", 3), ("8", 4), ("9", 5)] * 9)
    ]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    summary = taxotext("train", "a.txt", "--taxonomy", "tree.txt", "--learner", "nb", "-o", "m").err
    assert "1 category has no training document" in summary
    assert "Left out feature 0" in summary
    (tmp_path / "b.txt").write_text("0 3:1 99999:4\n0 5:1\n")
    assert [
        json.loads(line)["labels"] for line in taxotext("predict", "m", "b.txt").out.splitlines()
    ] == [["007"], ["9"]]
    assert "feature 3" in taxotext("explain", "m", "3:1 4:1 3:2").out


def test_evaluate_writes_categories_disagreements_and_a_page(taxotext, trained, tmp_path):
    with (tmp_path / "test.csv").open("a") as file:
        file.write(
            "31,guitar melody concert piano,Sport > Tennis\n32,goal,Sport > <b Polo\n33,x,\n"
        )
    files = ["--categories", "c.csv", "--disagreements", "d.csv", "--report", "r.html"]
    printed = taxotext("evaluate", "m.taxo", "test.csv", *files)
    assert "m.taxo on 32 rows" in printed.out and "The pairs most confused" in printed.out
    for part in (
        "Scores on 32 test",
        "hierarchical F1",
        "by level",
        "coverage",
        "Worst confusions",
    ):
        assert part in (tmp_path / "r.html").read_text()
    assert "Left out 1 row" in printed.err
    assert "does not know 1 label" in printed.err
    surest = pd.read_csv("d.csv").iloc[0]
    assert (surest.place, surest.label, surest.predicted) == (
        "test.csv, row 32",
        "Sport > Tennis",
        "Arts > Music",
    )
    assert pd.read_csv("c.csv").set_index("category").training_documents["Arts"] == 40
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b Polo" in page
    assert page.count("<details") == page.count("</details>") == 1


def test_inspect_and_explain(taxotext, trained):
    taxotext("train", "train.csv", "-o", "a.taxo", "--learner", "adaptive", "--set", "tau=inf,0")
    shown = taxotext("inspect", "a.taxo").out
    assert "All (120) [svm]\n  Arts (40) [nb]\n    Film (20)\n" in shown
    assert "Film" not in taxotext("inspect", "a.taxo", "--depth", 1).out
    assert "runner-up  Film" in taxotext("explain", "m.taxo", "Guitar melody").out
    assert (
        json.loads(taxotext("explain", "m.taxo", "guitar", "--json").out)["decisions"][0]["label"]
        == "Arts > Music"
    )


def test_text_cannot_become_a_formula(taxotext, tmp_path):
    topics = dict(zip(["=cmd()", "@x"], TOPICS.values(), strict=False))
    taxotext("train", write_csv(tmp_path / "a.csv", topics=topics), "-o", tmp_path / "m")
    (tmp_path / "b.csv").write_text("text\n=1+1 guitar melody\n")
    assert (
        taxotext("predict", tmp_path / "m", tmp_path / "b.csv")
        .out.splitlines()[1]
        .startswith("'=1+1 guitar melody,'=cmd()")
    )
    taxotext("predict", tmp_path / "m", tmp_path / "b.csv", "-o", tmp_path / "b.xlsx")
    assert [cell.data_type for cell in openpyxl.load_workbook(tmp_path / "b.xlsx").active[2]] == [
        "s",
        "s",
        "n",
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train train.csv -o train.csv", "would change train.csv"),
        ("train train.csv -o test.csv", "model.taxo"),
        ("train train.csv -o .", "cannot be written"),
        ("train nowhere.csv -o x", "nowhere.csv"),
        ("train train.csv -o x --text body", "'label'"),
        ("train train.csv -o x --set C", "PARAM=VALUE"),
        ("train train.csv -o x --set C=big", "Give a number"),
        ("train train.csv -o x --set rounds=5", "belongs to the learner boost"),
        ("train train.csv -o x --holdout 0", "between 0 and 1"),
        ("train train.csv -o x --threads 0", "--threads"),
        ("train train.csv -o x --language elvish", "english"),
        ("train train.csv -o x --encoding nonsense", "nonsense"),
        ("predict m.taxo test.csv -o ./test.csv", "would change test.csv"),
        ("predict m.taxo test.csv -o m.taxo", "would change m.taxo"),
        ("predict m.taxo test.csv -o out.doc", ".parquet"),
        ("predict m.taxo test.csv --top-k 0", "--top-k"),
        ("predict m.taxo test.csv --min-confidence nan", "confidence"),
        ("predict test.csv m.taxo", "not a taxotext model"),
        ("evaluate m.taxo test.csv --report test.csv", "would change"),
        ("evaluate m.taxo test.csv --categories a.csv --disagreements a.csv", "would change a.csv"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(
    taxotext, trained, tmp_path, command, message
):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in taxotext(*command.split(), expect=2).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_predict_leaves_the_slow_libraries_alone(trained):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "taxotext",
        "predict",
        "m.taxo",
        "test.csv",
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " numba\n" in imported
    assert not [
        name for name in ("sklearn", "pandas", "matplotlib", "rich") if f" {name}\n" in imported
    ]


def test_uscode(taxotext, mirror, tmp_path):
    taxotext("train", mirror / "uscode/train.jsonl.gz", "-o", tmp_path / "uscode.taxo")
    scores = json.loads(
        taxotext(
            "evaluate", tmp_path / "uscode.taxo", mirror / "uscode/test.jsonl.gz", "--json"
        ).out
    )
    assert scores["n_test"] == 8867
    assert scores["accuracy"] >= 0.555
    assert scores["calibration_error"] <= 0.05

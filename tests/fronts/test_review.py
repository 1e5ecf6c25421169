"""Predicting for a reviewer, and training on what comes back."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from taxotext import HierarchicalClassifier, revise
from taxotext.model.file import load_model

IDS = """id,parent,name
01,,Money
0101,01,Refunds
0102,01,Invoices
02,,Delivery
0201,02,Damaged | broken
0202,02,Late parcels
"""


def write(name, *rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def read(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def counts(name):
    model = load_model(name)
    leaves = model.taxonomy.is_leaf.nonzero()[0]
    return {" > ".join(model.taxonomy.path(n)): int(model.documents_under[n]) for n in leaves}


def fill(name, *corrections, column="correction"):
    book = openpyxl.load_workbook(name)
    place = [cell.value for cell in book.active[1]].index(column) + 1
    for row, value in enumerate(corrections, 2):
        book.active.cell(row, place, value)
    book.save(name)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, project):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(project / "examples", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def tickets(taxotext):
    taxotext("train", "tickets.csv", "-o", "m.taxo")
    return counts("m.taxo")


@pytest.fixture
def first_week(taxotext):
    Path("ids.csv").write_text(IDS)
    taxotext("train", "--taxonomy", "ids.csv", "-o", "m.taxo")
    taxotext("predict", "m.taxo", "new.csv", "--top-k", 3, "-o", "r.xlsx")


def test_rows_for_review_keep_their_answers(taxotext, tickets):
    write("in.csv", ["text", "decision"], ["Please refund my money", "x"], ["zebra", "y"])
    said = taxotext("predict", "m.taxo", "in.csv", "--precision", 0.6, "-o", "o.csv").err
    sure, unsure = read("o.csv")
    assert (sure["decision"], unsure["decision"]) == ("accept", "review")
    assert unsure["labels"] == unsure["suggestion_1"] != unsure["suggestion_2"]
    assert unsure["input_decision"] == "y"
    assert "Accepted 1 of 2" in said
    taxotext("predict", "m.taxo", "in.csv", "--min-confidence", 0.9, "-o", "o.csv")
    assert (read("o.csv")[1]["labels"], read("o.csv")[1]["suggestion_1"]) == ("", unsure["labels"])
    said = taxotext("predict", "m.taxo", "in.csv", "--precision", 0.999, expect=2)
    assert "cannot support" in said.err
    assert not said.out


def test_the_workbook_offers_every_category_with_its_name(first_week):
    book = openpyxl.load_workbook("r.xlsx")
    sheet, choices = book.worksheets
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:J7")
    assert [cell.value for cell in sheet[1]][5:8] == ["names", "correction", "suggestion_1"]
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("G2:G7", f"{choices.title}!$A$1:$A$7")
    assert [cell.value for cell in choices["A"]][:4] == ["ok", "none", "skip", "0101: Refunds"]


@pytest.mark.parametrize("saved_as", [None, "xlsx", "ods", "csv"])
def test_a_reviewer_may_pick_or_type_and_save_in_any_format(taxotext, first_week, saved_as):
    fill("r.xlsx", "0201: Damaged | broken", 102, None, " refunds", "Delivery > Late parcels")
    file = "r.xlsx"
    if saved_as:
        if not shutil.which("soffice"):
            pytest.skip("needs LibreOffice")
        profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
        convert = ["soffice", profile, "--headless", "--convert-to", saved_as, "--outdir", "saved"]
        subprocess.run([*convert, file], check=True, capture_output=True)
        file = f"saved/r.{saved_as}"
    said = taxotext("train", "--like", "m.taxo", "--corrections", file, "-o", "m.taxo").err
    assert "4 reviewed, 2 not reviewed" in said
    assert list(counts("m.taxo").values()) == [1, 1, 1, 1]
    assert read_label(taxotext) == "0201"


def read_label(taxotext):
    taxotext("predict", "m.taxo", "new.csv", "-o", "o.csv")
    return read("o.csv")[0]["labels"]


def test_only_what_a_person_decided_is_learned(taxotext, tickets):
    taxotext("predict", "m.taxo", "new.csv", "--precision", 0.6, "-o", "r.xlsx")
    fill("r.xlsx", "OK")
    fill("r.xlsx", None, "Account > Privacy", column="labels")
    taxotext("train", "tickets.csv", "--corrections", "r.xlsx", "-o", "n.taxo")
    assert counts("n.taxo") == tickets | {"Delivery > Damaged": 9, "Account > Privacy": 9}


def test_later_corrections_win_and_conflicts_are_counted(taxotext, tickets):
    text = read("tickets.csv")[0]["text"]
    write("1.csv", ["text", "correction"], [text.upper(), "Late"])
    write("2.csv", ["text", "label"], [text, "Billing > Invoices"])
    files = "--corrections", "1.csv", "--corrections", "2.csv"
    said = taxotext("train", "tickets.csv", *files, "-o", "n.taxo").err
    assert "1 with the data, 1 between corrections" in said
    assert counts("n.taxo") == tickets | {"Billing > Refunds": 7, "Billing > Invoices": 9}


@pytest.mark.parametrize("typed", ["not sure", "Billing > Refnds"])
def test_a_slip_is_no_new_category(taxotext, typed):
    write("1.csv", ["text", "correction"], ["money", typed])
    said = taxotext("train", "tickets.csv", "--corrections", "1.csv", "-o", "n.taxo", expect=2)
    assert "1.csv, row 2" in said.err


def test_like_reuses_what_is_not_given(taxotext):
    rows = [[r["text"], r["label"].replace(" > ", "/"), r["id"]] for r in read("tickets.csv")]
    write("own.csv", ["body", "topic", "w"], *rows)
    options = "--text body --label topic --level-separator / --learner svm --set C=3 --set beam=2"
    taxotext("train", "own.csv", "--weight", "w", *options.split(), "-o", "m.taxo")
    taxotext("train", "own.csv", "--like", "m.taxo", "-o", "same.taxo")
    assert Path("same.taxo").read_bytes() == Path("m.taxo").read_bytes()
    taxotext("train", "own.csv", "--like", "m.taxo", "--learner", "nb", "-o", "n.taxo")
    settings = load_model("n.taxo").settings
    assert (settings["learner"], settings["beam"], "C" in settings) == ("nb", 2, False)
    write("1.csv", ["body", "correction"], ["money", "Refunds"])
    said = taxotext("train", "--like", "m.taxo", "--corrections", "1.csv", "-o", "m.taxo", expect=2)
    assert "does not keep its rows" in said.err


@pytest.mark.parametrize("name", ["1-auto", "1-adaptive", "1-flat"])
def test_like_takes_a_model_of_format_1(taxotext, project, name):
    old = project / f"tests/model/formats/{name}.taxo"
    taxotext("train", "tickets.csv", "--like", old, "-o", "n.taxo")
    assert load_model(old).settings.items() <= load_model("n.taxo").settings.items()


def test_a_map_renames_merges_moves_and_adds(taxotext):
    changes = ["Billing", "Money"], ["Late", "Damaged"], ["Privacy", "Legal > Privacy"]
    write("map.csv", ["old", "new"], *changes, ["Refunds", "Returns"], ["", "Shop > Vouchers"])
    taxotext("train", "tickets.csv", "--map", "map.csv", "-o", "m.taxo")
    expected = dict.fromkeys(["Money > Returns", "Money > Invoices", "Legal > Privacy"], 8)
    expected |= {"Account > Sign-in": 8, "Delivery > Damaged": 16, "Shop > Vouchers": 0}
    assert counts("m.taxo") == expected
    write("new.csv", ["text"], ["vouchers"])
    assert read_label(taxotext) == "Shop > Vouchers"
    taxotext("train", "tickets.csv", "--map", "map.csv", "--like", "m.taxo", "-o", "m.taxo")
    assert counts("m.taxo") == expected


def test_the_rows_of_a_split_come_back_once_reviewed(taxotext, tickets):
    write("map.csv", ["old", "new"], ["Late", "Late"], ["Late", "Lost"])
    train = "train", "tickets.csv", "--like", "m.taxo", "--map", "map.csv", "-o", "m.taxo"
    taxotext(*train)
    assert counts("m.taxo") == tickets | {"Delivery > Late": 0, "Delivery > Lost": 0}
    fill("m-split.xlsx", *["Late"] * 4, *["Delivery > Lost"] * 3)
    reviewed = Path("m-split.xlsx").read_bytes()
    stamp, later = load_model("m.taxo").style.map_stamp, (["slow", "Late"], ["gone", "Lost"])
    write("later.csv", ["text", "correction", "after_map"], *([*row, stamp] for row in later))
    taxotext(*train, "--corrections", "m-split.xlsx", "--corrections", "later.csv")
    assert counts("m.taxo") == tickets | {"Delivery > Late": 5, "Delivery > Lost": 4}
    assert Path("m-split.xlsx").read_bytes() == reviewed
    assert openpyxl.load_workbook("m-split-2.xlsx").active.max_row == 2


def test_a_map_changes_the_ids_of_corrections_and_keeps_names(taxotext, first_week):
    fill("r.xlsx", "0201", "0102: Invoices", None, "0101", "0202")
    write("map.csv", ["old", "new"], ["0102", "0101"], ["0202", "0203"])
    options = "--like m.taxo --corrections r.xlsx --map map.csv -o n.taxo"
    taxotext("train", *options.split())
    assert counts("n.taxo") == {"01 > 0101": 2, "02 > 0201": 1, "02 > 0203": 1}
    assert {"Refunds", "Late parcels"} <= set(load_model("n.taxo").taxonomy.titles)
    taxotext("train", *options.replace("m.taxo", "n.taxo").split())
    assert list(counts("n.taxo").values()) == [2, 1, 1]


def test_an_id_that_became_a_date_is_no_correction(taxotext, first_week):
    rows = ["a", "Jan-01", "accept", "", "0101: Refunds"], ["b", "Feb-01", "review", "ok", "0201"]
    write("r.csv", ["text", "labels", "decision", "correction", "suggestion_1"], *rows)
    taxotext("train", "--like", "m.taxo", "--corrections", "r.csv", "-o", "n.taxo")
    assert list(counts("n.taxo").values()) == [0, 0, 1, 0]


def test_python_revises_as_the_command_line_does(taxotext):
    write("map.csv", ["old", "new"], ["Late", "Slow|Lost"])
    write("1.csv", ["text", "correction"], ["money", "Refunds"])
    taxotext("train", "tickets.csv", "--map", "map.csv", "--corrections", "1.csv", "-o", "m.taxo")
    texts, labels = ([row[key] for row in read("tickets.csv")] for key in ("text", "label"))
    new = revise(texts, labels, corrections="1.csv", map="map.csv")
    HierarchicalClassifier(new.taxonomy).fit(new.texts, new.labels).save("n.taxo")
    assert counts("n.taxo") == counts("m.taxo")
    assert [options for _, options in new.to_review] == [["Delivery > Slow", "Delivery > Lost"]] * 8


def test_a_later_map_applies_to_the_file_of_a_split(taxotext):
    write("split.csv", ["text", "old_label", "correction"], ["slow", "Post", "Delivery > Late"])
    write("map.csv", ["old", "new"], ["Late", "Damaged"])
    taxotext("train", "tickets.csv", "--map", "map.csv", "--corrections", "split.csv", "-o", "m")
    assert counts("m")["Delivery > Damaged"] == 17


def test_evaluate_names_the_ids(taxotext, first_week):
    write("test.csv", ["text", "label"], ["refunds", "0202"])
    shown = taxotext("evaluate", "m.taxo", "test.csv", "--disagreements", "d.csv").out
    assert "0202: Late parcels" in shown
    assert read("d.csv")[0]["predicted_name"] == "Refunds"


@pytest.mark.parametrize(
    ("column", "typed"), [("correction", "ok"), ("labels", "Account > Privacy")]
)
def test_a_reviewed_file_is_never_replaced(taxotext, tickets, column, typed):
    predict = "predict", "m.taxo", "new.csv", "--precision", 0.6, "-o", "r.xlsx"
    taxotext(*predict)
    taxotext(*predict)
    fill("r.xlsx", None, typed, column=column)
    reviewed = Path("r.xlsx").read_bytes()
    assert "has been reviewed (row 3)" in taxotext(*predict, expect=2).err
    assert Path("r.xlsx").read_bytes() == reviewed


def test_ok_confirms_only_the_answer_of_a_model_of_several_labels(taxotext):
    taxotext("train", "tickets.csv", "--set", "search=threshold", "-o", "m.taxo")
    before, train = counts("m.taxo"), ("train", "tickets.csv", "--like", "m.taxo", "-o", "n.taxo")
    taxotext("predict", "m.taxo", "new.csv", "--top-k", 3, "-o", "r.xlsx")
    fill("r.xlsx", "ok")
    taxotext(*train, "--corrections", "r.xlsx")
    assert counts("n.taxo") == before | {"Delivery > Damaged": 9}
    taxotext("predict", "m.taxo", "new.csv", "--top-k", 3, "-o", "r.csv")
    rows = read("r.csv")
    write("r.csv", [*rows[0], "correction"], *([*row.values(), "ok"] for row in rows))
    assert "mere guesses" in taxotext(*train, "--corrections", "r.csv", expect=2).err


def test_every_doubtful_row_is_reported_at_once(taxotext, tickets):
    taxotext("predict", "m.taxo", "new.csv", "--precision", 0.6, "-o", "r.xlsx")
    fill("r.xlsx", "ok", "Lat", "hmm", "Late", "Billing > Refnds")
    fill("r.xlsx", "Account > Privacy", column="suggestion_1")
    said = taxotext("train", "tickets.csv", "--corrections", "r.xlsx", "-o", "n", expect=2).err
    assert [line.partition("row ")[2][0] for line in said.splitlines()] == list("2346")
    assert "one was typed over" in said.splitlines()[0]


def test_a_correction_weighs_as_a_typical_row_and_is_found_under_the_old_heading(taxotext):
    rows = [[row["text"], row["label"], 1000] for row in read("tickets.csv")]
    write("old.csv", ["body", "label", "w"], *rows)
    write("data.csv", ["text", "label", "w"], *rows)
    taxotext("train", "old.csv", "--text", "body", "--weight", "w", "-o", "m.taxo")
    write("1.csv", ["body", "correction"], ["zebra crossing", "Privacy"])
    write("data2.csv", ["text", "label", "w"], *rows, ["zebra crossing", "Account > Privacy", 1000])
    like = "--like", "m.taxo", "--text", "text"
    taxotext("train", "data.csv", *like, "--corrections", "1.csv", "-o", "n.taxo")
    taxotext("train", "data2.csv", *like, "-o", "same.taxo")
    assert Path("n.taxo").read_bytes() == Path("same.taxo").read_bytes()


def test_a_map_is_not_applied_to_a_file_that_was_made_after_it(taxotext, tickets):
    write("map.csv", ["old", "new"], ["Late", "Damaged"], ["Damaged", "Late"])
    train = "train", "tickets.csv", "--map", "map.csv", "-o", "n.taxo"
    for model, learned in (("m.taxo", "Damaged"), ("n.taxo", "Late")):
        taxotext("predict", model, "new.csv", "--top-k", 3, "-o", f"{learned}.xlsx")
        fill(f"{learned}.xlsx", "Late")
        taxotext(*train, "--corrections", f"{learned}.xlsx")
        assert counts("n.taxo") == tickets | {f"Delivery > {learned}": 9}


def test_evaluate_and_compare_take_the_map(taxotext, tickets):
    write(
        "map.csv",
        ["old", "new"],
        *([top, f"New {top}"] for top in ("Billing", "Delivery", "Account")),
    )
    taxotext("train", "tickets.csv", "--map", "map.csv", "-o", "n.taxo")
    assert "knows none" in taxotext("evaluate", "n.taxo", "tickets.csv", expect=2).err
    mapped = "tickets.csv", "--map", "map.csv", "--json"
    assert json.loads(taxotext("evaluate", "n.taxo", *mapped).out)["accuracy"] == 1
    compared = json.loads(taxotext("compare", "m.taxo", "n.taxo", *mapped).out)
    assert compared["scores"]["accuracy"]["old"] == compared["scores"]["accuracy"]["new"] == 1
    assert not any(compared["rows"].values())


def test_revise_keeps_whole_numbers():
    write("1.csv", ["text", "correction"], ["c", "2"])
    assert revise(["a", "b"], [1, 2], corrections="1.csv").labels == [1, 2, 2]


def test_a_round_that_is_left_out_is_noticed_however_large_the_next(taxotext):
    rows = [[row["text"], "Late"] for row in read("pile.csv")]
    write("1.csv", ["text", "correction"], *rows[:7])
    write("2.csv", ["text", "correction"], *rows[7:])
    taxotext("train", "--taxonomy", "topics.csv", "--corrections", "1.csv", "-o", "m.taxo")
    again = "train", "--like", "m.taxo", "-o", "n.taxo", "--corrections", "2.csv"
    assert "of the texts that the old one learned from" in taxotext(*again, expect=2).err
    assert "not given" not in taxotext(*again, "--corrections", "1.csv").err


def test_slips_on_the_way_from_a_workbook_name_their_remedy(taxotext, first_week):
    again = "train", "--like", "m.taxo", "-o", "n.taxo", "--corrections", "r.xlsx"
    assert "Was it saved" in taxotext(*again).err
    write("2.csv", ["text", "labels", "confidences", "correction"], ["late", "0202", 0.5, "ok"])
    assert "a --corrections of its own" in taxotext(*again, "2.csv", expect=2).err
    write("own.csv", ["body", "label"], ["printer", "IT/Printers"], ["holiday", "HR/Leave"])
    assert "with --text" in taxotext("train", "own.csv", "-o", "o.taxo", expect=2).err
    said = taxotext("train", "own.csv", "-o", "o.taxo", "--text", "body").err
    assert "add --level-separator /" in said

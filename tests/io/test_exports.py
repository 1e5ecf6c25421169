"""What labelling tools, shops and surveys export, in the layouts that their own code writes."""

import json
import zipfile

import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from taxotext import HierarchicalClassifier, load
from taxotext.errors import InputError
from taxotext.io.source import Layout, read_blocks, read_dataset

EXPECTED = [("one", {"Music > Strings"}), ("two", {"Music > Strings", "Sport, indoor"})]
STRINGS, SPORT = "Music > Strings", "Sport, indoor"


def lines(*records):
    return "\n".join(map(json.dumps, records))


def task(text, *values, **more):
    results = [{"from_name": "topic", "type": next(iter(v)), "value": v} for v in values]
    return {"id": 9, "data": {"review": text}, "annotations": [{"id": 4, "result": results} | more]}


FILES = {
    "label-studio.json": json.dumps(
        [
            task("one", {"taxonomy": [["Music", "Strings"]]}),
            task("skipped", {"choices": [SPORT]}, was_cancelled=True),
            task("two", {"choices": [STRINGS, SPORT]}),
        ]
    ),
    "label-studio.csv": (
        "annotation_id,annotator,created_at,id,lead_time,text,topic,updated_at\n"
        '1,1,x,1,2.5,one,"[{""taxonomy"": [[""Music"", ""Strings""]]}]",x\n'
        '2,1,x,2,2.5,two,"{""choices"": [""Music > Strings"", ""Sport, indoor""]}",x\n'
    ),
    "prodigy-choices.jsonl": lines(
        {"text": "one", "accept": [STRINGS], "answer": "accept"},
        {"text": "ignored", "accept": [SPORT], "answer": "ignore"},
        {"text": "two", "accept": [STRINGS, SPORT], "answer": "accept"},
    ),
    "prodigy.jsonl": lines(
        {"text": "one", "label": STRINGS, "answer": "accept"},
        {"text": "one", "label": SPORT, "answer": "reject"},
        {"text": "two", "label": f"{STRINGS}|{SPORT}", "answer": "accept"},
    ),
    "spacy.jsonl": lines(
        {"text": "one", "cats": {STRINGS: 1.0, SPORT: 0.2}},
        {"text": "two", "cats": {STRINGS: True, SPORT: 0.5}},
    ),
    "woocommerce.csv": (
        "ID,Type,SKU,Name,Categories\n1,simple,a,one,Music > Strings\n"
        '2,simple,b,two,"Music > Strings, Sport\\, indoor"\n'
    ),
    "jira.csv": (
        "Summary,Issue key,Labels,Labels\none,A-1,Music > Strings,\n"
        'two,A-2,Music > Strings,"Sport, indoor"\n'
    ),
    "qualtrics.csv": (
        "StartDate,text,label\nStart Date,What happened?,Which topic?\n"
        '"{""ImportId"":""startDate""}","{""ImportId"":""QID1_TEXT""}","{""ImportId"":""QID2""}"\n'
        'x,one,Music > Strings\nx,two,"Music > Strings|Sport, indoor"\n'
    ),
}


def rows(path, **options):
    data = read_dataset(path, Layout(**options))
    labels = [set(map(" > ".join, row)) for row in data.labels]
    return list(zip(data.documents, labels, strict=True))


@pytest.mark.parametrize("name", FILES)
def test_an_export_needs_no_option(tmp_path, taxotext, name):
    (file := tmp_path / name).write_text(FILES[name])
    assert rows(file) == EXPECTED
    [block] = read_blocks(file, Layout(), labelled=False)
    assert block.dataset.documents[-1] == "two"
    assert "Learned 3 categories" in taxotext("train", file, "-o", tmp_path / "m").err


def test_two_questions_in_label_studio_need_one_to_be_named(tmp_path):
    both = task("one", {"choices": [STRINGS]}, {"choices": ["calm"]})
    both["annotations"][0]["result"][1]["from_name"] = "mood"
    (file := tmp_path / "a.json").write_text(json.dumps([both]))
    with pytest.raises(InputError, match=r"'mood' and 'topic'.*--label"):
        rows(file)
    assert rows(file, label=("topic",)) == EXPECTED[:1]


def test_columns_of_0_and_1_are_labels_named_by_their_headings(tmp_path):
    (file := tmp_path / "a.csv").write_text(f'text,{STRINGS},"{SPORT}"\none,1,0\ntwo,TRUE,1.0\n')
    assert rows(file, label=(STRINGS, SPORT)) == EXPECTED


@pytest.mark.parametrize("several", [False, True])
def test_class_labels_of_hugging_face_have_their_names(tmp_path, several):
    feature = {"names": ["music", "sport"], "_type": "ClassLabel"}
    feature = {"feature": feature, "_type": "Sequence"} if several else feature
    table = pa.table({"text": ["a", "b"], "label": [[1, 0], []] if several else [1, -1]})
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    parquet.write_table(table.replace_schema_metadata(metadata), tmp_path / "a.parquet")
    expected = {"sport", "music"} if several else {"sport"}
    assert rows(tmp_path / "a.parquet") == [("a", expected), ("b", set())]


@pytest.mark.parametrize(("mark", "joint"), [("#", "#"), (",", ", ")])
def test_joined_labels_are_asked_about(mark, joint):
    texts, labels = ["song", "ball", "song ball"], ["music", "sport", f"music{joint}sport"]
    with pytest.raises(InputError, match=f"Document 2: .*--label-separator '{mark}'"):
        HierarchicalClassifier().fit(texts, labels)
    assert len(HierarchicalClassifier(label_separator=mark).fit(texts, labels).classes_) == 2
    assert len(HierarchicalClassifier(list_is="path").fit(texts, labels).classes_) == 3
    assert len(HierarchicalClassifier().fit(texts, ["a", "b", f"c{joint}a"]).classes_) == 3


def test_a_misspelt_category_is_named_and_ids_are_no_labels(taxotext, project, tmp_path):
    tickets = (project / "examples/tickets.csv").read_text().splitlines()
    (file := tmp_path / "a.csv").write_text("\n".join(tickets).replace("Delivery", "Delivry", 1))
    row = next(at for at, line in enumerate(tickets, 1) if "Delivery" in line)
    train = "train", file, "-o", tmp_path / "m"
    assert f"row {row} makes the category 'Delivry'" in taxotext(*train).err
    assert "as ids do" in taxotext(*train, "--label", "id", expect=2).err


def test_a_huge_row_and_a_workbook_that_unpacks_hugely_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na,b\n" + "," * 3_000_000 + "\n")
    with pytest.raises(InputError, match="row 3 has more than 100,000 cells"):
        rows(tmp_path / "a.csv")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 110_000_000)
    with pytest.raises(InputError, match="unpacks to 110 MB"):
        rows(tmp_path / "a.xlsx")


def test_weights_of_extreme_classification_stand_as_they_are(taxotext, tmp_path):
    for value, weighting in (("2.5", None), ("2.000", "ltc")):
        (tmp_path / "a.txt").write_text(f"2 3 2\n0 1:{value} 2:1\n1 2:1\n")
        taxotext("train", tmp_path / "a.txt", "-o", tmp_path / "m")
        assert load(tmp_path / "m").weighting == weighting


def test_annifs_subjects_and_documents(taxotext, tmp_path):
    subjects = "".join(f"<http://example.org/{n}>\tTopic {n}\t{n}.1\n" for n in (1, 2, 12))
    (tmp_path / "subjects.tsv").write_text(subjects)
    documents = "text,subject_uris\none,<http://example.org/1> <http://example.org/2>\n"
    (tmp_path / "a.csv").write_text(documents + "two,<http://example.org/12>\n")
    options = "--taxonomy", tmp_path / "subjects.tsv", "-o", tmp_path / "m"
    assert "3 categories on 1 level" in taxotext("train", tmp_path / "a.csv", *options).err


@pytest.mark.parametrize(
    ("value", "shown", "label"),
    [
        *((1.1, each, "1.10") for each in ("#,##0.00", "0.00_ ", "0.00;[Red]-0.00", "[Blue]0.00")),
        *((45000, number, "2023-03-15") for number in (14, 22, 31, 57)),
        ("a\rb _x000D_", 0, "a\rb _x000D_"),
    ],
)
def test_a_workbooks_cell_is_read_as_it_is_shown(tmp_path, value, shown, label):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "label"])
        sheet.write(1, 1, value, book.add_format({"num_format": shown}))
    [(_, [found])] = rows(tmp_path / "a.xlsx")
    assert found.removesuffix(" 00:00:00") == label


def test_a_formula_with_no_value_is_not_taken_for_a_blank(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "label", "length"], ["one", "a", "=LEN(A2)"], ["two", "=B2"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="row 3 has a formula"):
        rows(tmp_path / "a.xlsx")

"""Labels as shops and other tools export them."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from taxotext import HierarchicalClassifier, load
from taxotext.datasets.catalog import open_corpus
from taxotext.errors import InputError
from taxotext.features.languages import language_rules
from taxotext.io.source import Layout, read_dataset
from taxotext.taxonomy import LabelSyntax, Taxonomy
from taxotext.taxonomy.guesses import settle_lists

TEXTS = ["oak cabinet", "red dress", "pine cabinet", "blue dress"]
PATHS = [["Home", "Cabinets"], ["Women", "Men's Dresses"]] * 2
JOINED = [" > ".join(path) for path in PATHS]
A, B, C = (f"<http://example.org/s/{number}>" for number in (1, 2, 3))


def links(path):
    return [{"name": name, "url": f"https://example.org/{name}"} for name in path]


def schema_org(path):
    items = [{"position": at, "item": {"@id": "/", "name": n}} for at, n in enumerate(path, 1)]
    return {"@type": "BreadcrumbList", "itemListElement": items[::-1]}


def write(path, cells, texts=TEXTS):
    rows = [{"text": text, "label": cell} for text, cell in zip(texts, cells, strict=True)]
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, cells, strict=True)])
    return path


def settle(cells, taxonomy=None, list_is=None):
    syntax = LabelSyntax(list_is=list_is)
    return settle_lists([syntax.parse(cell) for cell in cells], syntax, taxonomy)


def round_trip(taxotext, data, *options):
    """Train on `data`, check the score on it, and return each row's predicted labels."""
    model, out = data.with_name("m.taxo"), data.with_name("out.jsonl")
    taxotext("train", data, "-o", model, "--learner=nb", *options)
    assert json.loads(taxotext("evaluate", model, data, "--json").out)["accuracy"] == 1
    taxotext("predict", model, data, "-o", out)
    return [sorted(json.loads(line)["labels"]) for line in out.read_text().splitlines()]


@pytest.mark.parametrize("shape", [list, links, schema_org])
@pytest.mark.parametrize("kind", ["json.csv", "python.csv", "jsonl", "parquet"])
def test_breadcrumbs_are_paths(taxotext, tmp_path, shape, kind):
    cells = [json.dumps(shape(path)) if kind == "json.csv" else shape(path) for path in PATHS]
    assert round_trip(taxotext, write(tmp_path / f"a.{kind}", cells)) == [[j] for j in JOINED]


@pytest.mark.parametrize(
    ("shape", "answers"), [(list, PATHS), (links, PATHS), (schema_org, JOINED), (repr, JOINED)]
)
def test_the_estimator_reads_breadcrumbs(tmp_path, shape, answers):
    y = list(map(shape, PATHS))
    HierarchicalClassifier(learner="nb").fit(TEXTS, y).save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert (list(model.predict(TEXTS)), list(model.classes_)) == (answers, JOINED[:2])
    assert model.score(TEXTS, y) == 1


def test_the_option_settles_what_the_data_leave_open(taxotext, tmp_path):
    cells = [["Men", "Shoes"], ["Women", "Shoes"], ["Men", "Hats"], ["Women", "Hats"]]
    data = write(tmp_path / "a.jsonl", cells, ["a1 b1", "a2 b1", "a1 b2", "a2 b2"])
    said = taxotext("train", data, "-o", tmp_path / "m", expect=2).err
    assert "'Men > Shoes'" in said and "--list-is" in said and "row 1" in said
    assert round_trip(taxotext, data, "--list-is=path")[0] == ["Men > Shoes"]
    model = HierarchicalClassifier(learner="nb", list_is="labels").fit(TEXTS, PATHS)
    assert "Cabinets" in model.classes_
    assert settle(map(links, cells)).syntax.list_is == "path"
    assert settle(cells, Taxonomy.from_paths(map(tuple, cells))).syntax.list_is == "path"


def test_a_name_along_a_path_may_hold_the_separator():
    cells = [["TV", "Size > 50"], *PATHS * 5]
    for list_is in (None, "path"):
        assert settle(cells, list_is=list_is).labels[0] == (("TV", "Size > 50"),)


def test_a_model_of_joined_paths_is_scored_on_lists():
    assert HierarchicalClassifier(learner="nb").fit(TEXTS, JOINED).score(TEXTS, PATHS) == 1


def test_tags_stay_labels():
    assert settle([["Arts > Music", "Sport"], ["News", "Sport"]]).syntax.list_is == "labels"
    assert settle([["a", "b"], ["b", "c"], ["c"], ["a", "c"]]).labels[0] == (("a",), ("b",))
    assert settle([["a"], ["c"], ["c"], ["a", "b"]]).syntax.list_is == "labels"


def test_the_workflow_reads_its_test_set_as_it_read_the_training_set(tmp_path):
    files = {"a": write(tmp_path / "a.jsonl", PATHS)}
    spec = {"format": "table", "train": "a", "test": "a"}
    for more, first in [({}, [PATHS[0]]), ({"list_is": "labels"}, [["Home"], ["Cabinets"]])]:
        corpus = open_corpus(spec | more, files)
        assert corpus.train.labels[0] == next(corpus.test_blocks()).labels[0]
        assert list(map(list, corpus.train.labels[0])) == first


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ('[{"uri":"http://example.org/s/1"}]', [A[1:-1]]),
        ({"uri": A[1:-1], "label": "spades"}, [A[1:-1]]),
        (f"{A} {B}", [A, B]),
        (f"{A}|{B}", [A, B]),
        (str(np.array(["a", "b"])), ["a", "b"]),
        ("[Other]", ["[Other]"]),
        ("[1 2]", ["[1 2]"]),
    ],
)
def test_cells(cell, names):
    assert LabelSyntax().parse(cell) == tuple((name,) for name in names)


def test_a_uri_is_one_name_with_or_without_brackets():
    assert LabelSyntax("/").parse(A[1:-1]) == ((A[1:-1],),)
    assert Taxonomy.from_edges([("", A[1:-1])]).find((A,)) == 1


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["[1,0,0]", "[0,1,0]"] * 2, "with 0 and 1"),
        (["[1. 0. 0.]", "[0. 1. 0.]"] * 2, "with 0 and 1"),
        (["[True, False]", "[False, True]"] * 2, "with 0 and 1"),
        (["shop"] * 4, "the same label, 'shop'. Name the column of categories with --label"),
        (['[{"name": "Home"}, {"na'] * 4, "cut short"),
        (['[{"colour": "red"}]'] * 4, "the keys colour"),
    ],
)
def test_a_wrong_reading_is_refused(taxotext, tmp_path, cells, message):
    data = write(tmp_path / "a.csv", cells)
    said = taxotext("train", data, "-o", tmp_path / "m", expect=2).err
    assert message in said and "a.csv, row 2" in said


def test_a_repeated_header_is_no_category(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na,x\n\ufeffText,Label\nb,label\n")
    assert read_dataset(tmp_path / "a.csv", Layout()).labels == [(("x",),), (("label",),)]


@pytest.mark.parametrize(
    ("name", "lines", "labels"),
    [
        (
            "a.train",
            ['__label__spades __label__tools steel "spade', "red text, dress __label__dresses"],
            [["spades", "tools"], ["dresses"]],
        ),
        ("a.tsv", [f'"steel spade\t{A} {B}', f"text\tand tab\t{C}"], [[A, B], [C]]),
        *(
            (
                "a.json",
                [
                    json.dumps({text: words.split(), label: path})
                    for words, path in zip(TEXTS[:2], PATHS, strict=False)
                ],
                [[JOINED[0]], [JOINED[1]]],
            )
            for text, label in [("token", "label"), ("doc_token", "doc_label")]
        ),
    ],
)
def test_other_tools_corpora(taxotext, tmp_path, name, lines, labels):
    (tmp_path / name).write_text("\n".join(lines * 3))
    assert round_trip(taxotext, tmp_path / name) == labels * 3
    assert "__label__" not in str(read_dataset(tmp_path / name, Layout()).documents)


def test_a_table_with_a_header_is_not_taken_for_their_formats(tmp_path):
    (tmp_path / "a.tsv").write_text(f"text\tlabel\na\t{A}\nb\t{B}\n")
    assert read_dataset(tmp_path / "a.tsv", Layout()).documents == ["a", "b"]


def test_annifs_folder(taxotext, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for at, text in enumerate(TEXTS):
        (folder / f"{at}.txt").write_text(text)
        name, subjects = (f"{at}.key", "dresses\n") if at % 2 else (f"{at}.tsv", f"{A}\toak\n")
        (folder / name).write_text(subjects)
    assert round_trip(taxotext, folder) == [[A], ["dresses"]] * 2


NAMES = st.text(min_size=1).filter(lambda name: name == name.strip() and ">" not in name)
PIECES = [*"[]{}(),:'\"\\ \n\t|>1a\0", '"name"', "'item'", '"position"', '"itemListElement"', A]


@given(st.lists(NAMES, min_size=1, max_size=4), st.sampled_from([list, links, schema_org]))
def test_any_names_survive_being_exported(path, shape):
    for spell in (repr, json.dumps):
        assert LabelSyntax(list_is="path").parse(spell(shape(path))) == (tuple(path),)


@given(
    st.recursive(
        st.none() | st.integers() | st.sampled_from(PIECES),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(["name", "item", "position", "itemListElement"]), inner
            )
        ),
    ),
    st.lists(st.sampled_from(PIECES)).map("".join),
)
@example(None, "[" * 100_000 + "]" * 100_000)
@example(None, "'\\" * 100_000)
def test_any_cell_is_read_or_refused(value, text):
    for cell in (value, repr(value), json.dumps(value), text, f"[{text}]", f"{{{text}}}"):
        with suppress(InputError):
            assert all(all(path) and path for path in LabelSyntax().parse(cell))


@given(st.lists(st.sampled_from([*PIECES, "__label__", "\r", f"\t{B}\n"])).map("".join))
def test_any_lines_are_read_or_refused(tmp_path_factory, text):
    (path := tmp_path_factory.mktemp("lines") / "a.txt").write_text(text)
    for kind in (None, "fasttext", "annif"):
        with suppress(InputError):
            assert len(read_dataset(path, Layout(format=kind))) <= len(text.splitlines())


def test_languages():
    stemmers = [language_rules(code)[0] for code in ("no", "lt", "sr")]
    assert stemmers == ["norwegian", "lithuanian", "serbian"]
    for code, kept, dropped in [
        ("es", "trabajo cuenta uso", "de"),
        ("it", "lavoro comprare", "di"),
        ("fr", "pièce été", "le"),
        ("pt", "trabalho", "do"),
        ("ru", "жизнь год", "на"),
        ("cs", "design email", "na"),
    ]:
        assert set(language_rules(code)[1]) & {*kept.split(), dropped} == {dropped}


def test_sigterm_leaves_no_scratch_file(taxotext, tmp_path):
    taxotext("train", write(tmp_path / "a.csv", JOINED), "-o", tmp_path / "m", "--learner=nb")
    (out := tmp_path / "out").mkdir()
    command = [
        sys.executable,
        "-m",
        "taxotext",
        "predict",
        tmp_path / "m",
        "-",
        "-o",
        out / "a.xlsx",
    ]
    environment = os.environ | {"TMPDIR": str(out)}
    with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, env=environment) as process:
        while not any(out.iterdir()):
            process.stdin.write(b"oak cabinet\n" * 10_000)
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 143
    assert not list(out.iterdir())

import gzip
import io
import json
import tarfile
import zipfile
from collections import Counter

import numpy as np
import pytest

from taxotext.datasets import pydocs, reuters
from taxotext.datasets.catalog import open_corpus, spec_files, verify
from taxotext.errors import InputError
from taxotext.features.vectors import WEIGHTED
from taxotext.io.tables.writing import write_records
from taxotext.recipes import Recipe
from taxotext.training import preparation

REUTERS = {"format": "reuters21578", "archive": "reuters21578.tar.gz"}
RCV1 = {
    "format": "lyrl2004",
    "train": "tokens_train.dat.gz",
    "test": ["tokens_test.dat.gz"],
    "qrels": "topics.qrels.gz",
    "taxonomy": "rcv1.topics.hier.orig",
}
LSHTC = {
    "format": "lshtc",
    "train": "train.txt.gz",
    "test": "test.txt.gz",
    "taxonomy": "cat_hier.txt",
}
ZIPPED = {"format": "lshtc", "archive": "d.zip", "train": "train.txt", "taxonomy": "*hier*"}


def opened(spec, folder):
    for name in spec_files(spec):
        verify(spec, name, folder / name)
    return open_corpus(spec, {name: folder / name for name in spec_files(spec)})


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(name):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return out.getvalue()


def test_reuters_has_the_papers_counts(mirror):
    corpus = opened(REUTERS, mirror / "reuters21578")
    (test,) = corpus.test_blocks()
    positives = Counter(path for labels in corpus.train.labels for path in labels)
    assert (len(corpus.train), len(test), sum(map(bool, test.labels))) == (7770, 3299, 3019)
    assert (corpus.taxonomy.size - 1, len(positives), max(positives.values())) == (94, 90, 2877)
    assert round(positives.total() / 90, 1) == 106.5
    assert all(corpus.train.documents)


def test_a_brief_story_after_a_normal_one_keeps_its_own_text_and_topics():
    story = (
        '<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN"><TOPICS>{}</TOPICS>'
        "<PLACES><D>tin</D></PLACES>{}</TEXT></REUTERS>"
    ).format
    sgml = (
        story(
            "<D>corn</D><D>wool</D>",
            "<TEXT><TITLE>A &lt;B></TITLE><DATELINE>X</DATELINE><BODY>c&#3;</BODY>",
        )
        + story("<D>gold</D>", '<TEXT TYPE="BRIEF">***<TITLE>D</TITLE>Blah blah blah.')
        + story("", '<TEXT TYPE="UNPROC">&#2;e')
    )
    assert [(each.text, each.labels) for each in reuters.stories(sgml)] == [
        ("A <B>\nc", (("Commodities", "corn"),)),
        ("D", (("Metals", "gold"),)),
        ("e", ()),
    ]


@pytest.mark.parametrize(
    ("folder", "spec", "counts"),
    [("rcv1-sample", RCV1, (14_380, 13_315, 81)), ("lshtc1-pages", LSHTC, (1860, 1858, 1139))],
)
def test_the_stand_ins_have_their_stated_sizes(mirror, folder, spec, counts):
    corpus = opened(spec, mirror / folder)
    tested = sum(map(len, corpus.test_blocks()))
    assert (len(corpus.train), tested, corpus.taxonomy.is_leaf.sum()) == counts
    assert not corpus.held_out


def test_rcv1_drops_topics_that_no_training_document_has(tmp_path):
    edges = [("None", "Root"), ("Root", "C"), ("C", "C1"), ("C", "C2")]
    contents = [
        ".I 9\n.W\na b\nc\n\n",
        ".I 3\n.W\nd\n\n.I 4\n.W\n\n",
        "".join(f"parent: {a} child: {b} child-description: {b}!\n" for a, b in edges),
        "C 9 1\nC2 3 1\nC1 9 1\nC 3 1\n",
    ]
    for name, content in zip(spec_files(RCV1), contents, strict=True):
        (tmp_path / name).write_text(content)
    corpus = opened(RCV1, tmp_path)
    (test,) = corpus.test_blocks()
    assert (corpus.train.documents, corpus.train.labels) == (["a b\nc"], [(("C",), ("C1",))])
    assert (test.documents, test.labels) == (["d", ""], [(("C",),), ()])
    assert corpus.taxonomy.titles[1:] == ["C!", "C1!"]
    with pytest.raises(InputError, match="gave 2 test documents, and 3 were expected"):
        list(opened(RCV1 | {"expect": {"train": 1, "test": 3}}, tmp_path).test_blocks())


def test_a_zip_is_read_in_place_and_split(tmp_path):
    train = "".join(f"2, 3 {feature}:1\n" for feature in range(1, 21))
    members = {"train.txt": train, "dry/train.txt": "x", "d/cat_hier.txt": "1 2\n1 3\n"}
    (tmp_path / "d.zip").write_bytes(zipped(members))
    corpus = opened(ZIPPED | {"first_label_only": True, "holdout": "0.25", "other": 1}, tmp_path)
    assert corpus.held_out
    assert (corpus.train.labels, *map(len, corpus.test_blocks())) == ([(("2",),)] * 15, 5)
    with pytest.raises(InputError, match=r"Its members are: d/cat_hier\.txt, dry/"):
        opened(ZIPPED | {"taxonomy": "tree*"}, tmp_path)


@pytest.mark.parametrize(
    ("spec", "content", "message"),
    [
        (REUTERS, b"", "empty"),
        (REUTERS, b"<html>Moved</html>", "HTML"),
        (REUTERS, tarred("reut2-000.sgm")[:-4], "cut short"),
        (REUTERS, tarred("reut2-000.sgm"), "checksum"),
        (REUTERS, tarred("../a"), "points outside"),
        (ZIPPED, zipped({"/a": "b"}), "points outside"),
        (ZIPPED, zipped({"a": "bcd"}).replace(b"bcd", b"xyz"), "damaged"),
        (ZIPPED, zipped({"a": "b"})[:-9], "damaged"),
        (RCV1, b"Not found", "not a whole LYRL2004"),
        (RCV1, gzip.compress(b".I 1\n.W\na\n\n" * 300_000)[:-9], "cut short"),
        (LSHTC, b"Not found", "no lines like"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_verify_refuses_a_bad_file(tmp_path, spec, content, message):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        verify(spec, spec_files(spec)[0], path)


def test_pydocs_are_distinct_docstrings_under_three_levels(tmp_path):
    write_records(tmp_path / "a.jsonl", list(pydocs.docstrings(["numpy"])))
    records = list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines()))
    assert len({record["text"] for record in records}) == len(records) > 300
    assert min(len(record["text"].split()) for record in records) >= 10
    assert "numpy > linalg > linalg" in {record["label"] for record in records}
    corpus = opened({"format": "pydocs", "train": "a.jsonl"}, tmp_path)
    assert (corpus.held_out, corpus.taxonomy) == (True, None)


@pytest.mark.parametrize(
    ("rows", "given", "dropped"),
    [
        (40, {}, True),
        (40, {"drop_feature_zero": False}, False),
        (10, {}, False),  # too few to tell
        (10, {"drop_feature_zero": True}, True),
    ],
)
def test_the_config_overrides_the_detection_of_row_numbers(tmp_path, rows, given, dropped):
    (tmp_path / "a.txt").write_text(
        "".join(f"{n % 2} 0:{n + 1} 3:1 {n + 4}:2\n" for n in range(rows))
    )
    train = opened({"format": "lshtc", "train": "a.txt"} | given, tmp_path).train
    assert (0 not in train.documents.indices) == bool(train.notes) == dropped


@pytest.mark.parametrize("folder", ["lshtc1-descriptions", "lshtc1-pages"])
def test_lshtc1s_row_numbers_are_detected_and_do_not_reach_test_vectors(mirror, folder):
    corpus = opened(LSHTC, mirror / folder)
    assert 0 not in corpus.train.documents.indices
    featurizer, _ = preparation.fit_features(corpus.train.documents, Recipe.resolve("svm"), 1)
    test = next(corpus.test_blocks()).documents
    numbered, clean = (
        featurizer.transform(rows).rows(WEIGHTED) for rows in (test, test.where(test.indices != 0))
    )
    assert 0 in test.indices
    assert all(map(np.array_equal, numbered, clean, strict=True))


def test_members_match_in_any_case_and_are_checked_with_the_archive(tmp_path):
    members = {"D/Train.TXT": "".join(f"2 {n}:1\n" for n in range(1, 21))}
    (archive := tmp_path / "d.zip").write_bytes(zipped(members))
    with pytest.raises(InputError, match=r"No member .* matches '\*hier"):
        verify(ZIPPED, "d.zip", archive)
    members |= {"D/Hierarchy.txt": "1 2\n1 3\n", "__MACOSX/D/._Hierarchy.txt": "\0"}
    archive.write_bytes(zipped(members))
    verify(ZIPPED, "d.zip", archive)
    assert "3" in opened(ZIPPED, tmp_path).taxonomy.names

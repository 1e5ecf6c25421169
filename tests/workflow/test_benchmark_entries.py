"""Each entry of config/benchmarks.yaml reads a made-up file in its publisher's layout."""

import gzip
import json

import pytest
import yaml
from made_up import build_task
from runs import PROJECT

from taxotext.datasets.catalog import open_corpus, read_through, spec_files, verify
from taxotext.reproduction.config import checked

CONFIG = yaml.safe_load((PROJECT / "config/benchmarks.yaml").read_text())


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def book(title, topics):
    return (
        f'<book date="2018-08-18" xml:lang="en"> \n<title>{title}</title>\n'
        "<body>Salt & pepper, for <3 people</body>\n<copyright>(c) A press</copyright>\n"
        f"<metadata>\n<topics>\n{topics}\n</topics>\n<author>Nobody</author>\n</metadata>\n</book>\n"
    )


VECTORS = "2 5 9\n0,7 0:0.5 3:1.25\n8 1:2 4:0.1\n", None, "", [{"0", "7"}, {"8"}]
# The documents, the taxonomy, a word of the first text, and each document's most specific labels.
LAYOUTS = {
    "wos": (
        lines(
            {
                "doc_label": ["Medical", "Depression"],
                "doc_token": ["mood", "drug"],
                "doc_topic": [],
            },
            {"doc_label": ["Psychology  ", "Depression"], "doc_token": ["talk"], "doc_topic": []},
        ),
        None,
        "mood drug",
        [{"Medical>Depression"}, {"Psychology>Depression"}],
    ),
    "nyt": (
        lines(
            {"token": ["vote"], "label": ["Top/News", "Top/News/U.S.", "Top/Opinion"]},
            {"token": ["goal"], "label": ["Top/News", "Top/News/Sports"]},
        ),
        "Root\tTop/News\tTop/Opinion\nTop/News\tTop/News/U.S.\tTop/News/Sports\n",
        "vote",
        [{"Top/News>Top/News/U.S.", "Top/Opinion"}, {"Top/News>Top/News/Sports"}],
    ),
    "bgc": (
        book("Soups", "<d0>Nonfiction</d0><d1>Crafts, Home & Garden</d1><d0>Humor</d0>")
        + book("Elves", "<d1>Fantasy</d1><d0>Fiction</d0>"),
        "Nonfiction\tCrafts, Home & Garden\nFiction\tFantasy\nFiction\tRomance\nHumor\nPoetry\n",
        "Soups\nSalt & pepper, for <3 people",
        [{"Nonfiction>Crafts, Home & Garden", "Humor"}, {"Fiction>Fantasy"}],
    ),
    "eurlex57k": (
        lines(
            *(
                {"celex_id": "3", "title": "T", "header": "H", "recitals": "R"}
                | {"main_body": ["Article 1", "Article 2"], "eurovoc_concepts": concepts}
                for concepts in (["192", "2356"], ["863"])
            )
        ),
        None,
        "Article 2",
        [{"192", "2356"}, {"863"}],
    ),
    "eurlex-4k": VECTORS,
    "wiki10-31k": VECTORS,
    "amazoncat-13k": VECTORS,
    "amazoncat-13k-text": (
        lines(
            {
                "uid": "1",
                "title": "Kite",
                "content": "Red",
                "target_ind": [0, 7],
                "target_rel": [1, 1],
            },
            {"uid": "2", "title": "Mug", "content": "", "target_ind": [8], "target_rel": [1]},
        ),
        None,
        "Kite\nRed",
        [{"0", "7"}, {"8"}],
    ),
}


def test_the_config_is_valid():
    default = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
    schema = yaml.safe_load((PROJECT / "workflow/schemas/config.yaml").read_text())
    assert checked(default | CONFIG, schema)["datasets"] == list(CONFIG["corpora"])


@pytest.mark.parametrize("name", CONFIG["corpora"])
def test_an_entry_reads_its_layout(name, tmp_path):
    spec, (documents, taxonomy, words, expected) = CONFIG["corpora"][name], LAYOUTS[name]
    files = {file: tmp_path / file for file in spec_files(spec)}
    for file, path in files.items():
        content = (taxonomy if file == spec.get("taxonomy") else documents).encode()
        path.write_bytes(gzip.compress(content) if file.endswith(".gz") else content)
        verify(spec, file, path)
    read_through(spec, files)
    corpus = open_corpus(spec, files)
    for part in (corpus.train, *corpus.test_blocks()):
        task = build_task(part, corpus.taxonomy)
        found = [task.category[row.nonzero()[0]] for row in task.labels.toarray()]
        assert [{">".join(task.taxonomy.path(node)) for node in row} for row in found] == expected
        assert words in part.documents[0] if words else list(part.documents.row(0)) == [0, 3]

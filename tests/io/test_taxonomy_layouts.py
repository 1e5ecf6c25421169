"""Taxonomies in the layouts that publishers use, and labels that name their categories."""

import random
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter
from needs import missing
from real import MIRROR
from typer.testing import CliRunner

from taxotext import HierarchicalClassifier, Taxonomy
from taxotext.cli.app import app
from taxotext.errors import InputError

PIECES = [*(bytes([byte]) for byte in b'\0\n\r\t ",;:|<>#&@.-0\xff'), b"9" * 30, b"\\ud800"]
TREE = {"Garden", "Garden > Spades", "Garden > Other", "Toys", "Toys > Other"}
ROWS = [(0, "Garden"), (1, "Spades"), (1, "Other"), (0, "Toys"), (1, "Other")]
PATHS = ["Garden", "Garden > Spades", "Garden > Other", "Toys", "Toys > Other"]


def coded(header, codes, form="{},{}", names=tuple(name for _, name in ROWS)):
    return header + "".join(
        form.format(*row) + "\n" for row in zip(codes.split(), names, strict=True)
    )


TURTLE = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/c/> .
:g a s:Concept; s:prefLabel "Garden"@en, "Garten"@de; s:narrower :o .
:s a s:Concept; s:prefLabel "Spades"@en-GB, "Spaten"@de; s:broader :g;
   s:definition "For digging"@en; s:altLabel "Shovels"@en, "Trowels"@en, "Schaufeln"@de .
:o a s:Concept; s:prefLabel "Other"@en . :t a s:Concept; s:prefLabel "Toys" .
:p a s:Concept; s:prefLabel "Other"@en; s:broader :t .
"""
XML = (
    '<?xml version="1.0"?><!DOCTYPE r:RDF [<!ENTITY c "http://example.org/c/">]><r:RDF xmlns:r='
    '"http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">'
    + "".join(
        f'<Concept r:about="&c;{id}"><prefLabel>{name}</prefLabel>'
        + f'<broader r:resource="&c;{id[0]}"/>' * depth
        + "</Concept>"
        for id, (depth, name) in zip(["g", "gs", "go", "t", "to"], ROWS, strict=True)
    )
    + "</r:RDF>"
)
# Each with the id of Spades.
LAYOUTS = {
    "dashes.txt": (coded("# v1\n", "1 11 7 2 5", "{} - {}", PATHS), "11"),
    "uris.txt": (coded("", "g g-1 g-2 t t-1", "gid://shop/{:4} : {}", PATHS), "gid://shop/g-1"),
    "id-path.csv": (coded("id,path\n", "1 11 7 2 5", names=PATHS), "11"),
    "id-path-bare.csv": (coded("", "1 11 7 2 5", names=PATHS), "11"),
    "prefix.csv": (coded("code,title\n", "111 1111 1112 112 1121"), "1111"),
    "prefix-bare.tsv": (coded("", "111 1111 1112 112 1121", "{}\t{}"), "1111"),
    "dotted.csv": (coded("code,title\n", "1 1.1 1.10 10 10.1"), "1.1"),
    "dotted.txt": (coded("", "1. 1.1. 1.10. 10. 10.1.", "{} {}"), "1.1."),
    "ranges.csv": (coded("Code,Description\n", "A00-A09 A00 A09 B15 B15.0"), "A00"),
    "padded.csv": (
        coded("Code,Name\n", "10000000 10010000 10100000 11000000 11100000"),
        "10010000",
    ),
    "checked.csv": (
        coded("CODE,EN\n", "03000000-1 03100000-2 03200000-3 09000000-3 09100000-0"),
        "03100000-2",
    ),
    "depth.csv": (coded("Level,Code,Description\n", "1,A 2,01 2,02 1,B 2,05"), "01"),
    "parents.tsv": (coded("Unique ID,Parent,Name\n", "9, 3,9 4,9 5, 6,5").replace(",", "\t"), "3"),
    "floats.csv": (coded("id,parent_id,name\n", "10, 3,10.0 4,10.0 05,05 6,5.0"), "3"),
    "camel.csv": (
        coded("CategoryID,ParentCategoryID,CategoryName\n", "9,0 3,9 4,9 5,NULL 6,5"),
        "3",
    ),
    "by-name.csv": (coded("id,parent,name\n", "9, 3,Garden 4,Garden 5, 6,Toys"), "3"),
    "under.csv": (coded("id,under,name\n", "9, 3,9 4,9 5, 6,5"), "3"),
    "levels.csv": ("Level 1,Level 2\nGarden,Spades\nGarden,Other\nToys,Other\n", "Spades"),
    "sub.csv": ("Category,Subcategory\nGarden,Spades\n,Other\nToys,Other\n", "Spades"),
    "levels-bare.csv": ("Garden,Spades\nGarden,Other\nToys,Other\n", "Spades"),
    "stairs.csv": (coded("Major Group,Minor Group,Title\n", "1, ,7 ,8 2, ,9"), "7"),
    "paired.csv": (
        "Segment,Segment Title,Family,Family Title\n"
        "1,Garden,7,Spades\n1,Garden,8,Other\n2,Toys,9,Other\n",
        "7",
    ),
    "titled.csv": (coded("sep=,\nOur tree\n\n", "1 11 7 2 5", names=PATHS), "11"),
    "titled-codes.csv": (coded("Our tree\n\nCODE,EN\n", "1 11 12 2 21"), "11"),
    "reversed.csv": ("Subcategory,Category\nSpades,Garden\nOther,Garden\nOther,Toys\n", "Spades"),
    "outline.txt": ("Garden\n  Spades\n  Other\nToys\n  Other\n", "Spades"),
    "skos.ttl": (TURTLE.replace("\n", "\r"), "s"),
    "skos.rdf": (XML, "gs"),
}


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="t.csv"):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return saved


def paths(taxonomy):
    return {" > ".join(taxonomy.titled_path(node)) for node in range(1, taxonomy.size)}


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.output


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_tree_and_so_does_its_plain_copy(saved, tmp_path, name):
    content, id = LAYOUTS[name]
    run("taxonomy", saved(content, name), "-o", tmp_path / "plain.csv")
    for taxonomy in map(Taxonomy.read, (tmp_path / name, tmp_path / "plain.csv")):
        assert paths(taxonomy) == TREE and taxonomy.size == 6
        found = {taxonomy.find(label) for label in [(id,), ("spades",), ("Garden", "Spades")]}
        assert [taxonomy.title(node) for node in found] == ["Spades"]
        assert taxonomy.find(("Other",)) is None


@pytest.mark.parametrize("name", [*LAYOUTS, "hiagm"])
def test_a_mutated_file_gives_a_taxonomy_or_an_input_error(tmp_path, name):
    sample, chance = LAYOUTS.get(name, ["Root\ta\tb\na\tc\td\n"])[0].encode(), random.Random(0)
    for _ in range(60):
        content = bytearray(sample)
        for _ in range(chance.randint(1, 3)):
            at, piece = chance.randint(0, len(content)), chance.choice([b"", *PIECES])
            content[at : at + chance.choice([0, 1, len(piece), 20, 9999])] = piece
        (tmp_path / name).write_bytes(content)
        with suppress(InputError):
            taxonomy = Taxonomy.read(tmp_path / name)
            assert taxonomy.size > 1 and all(taxonomy.names[1:])


def test_a_parent_and_its_children_on_each_line(saved):
    taxonomy = Taxonomy.read(saved("Root\tA\tB\nA\tC, D\tE\nB\tF\n", "t.taxonomy"))
    assert paths(taxonomy) == {"A", "B", "A > C, D", "A > E", "B > F"}


def test_a_workbook_with_notes_and_title_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["Notes", "Revised in May"])
        sheet = book.add_worksheet()
        for row, cells in enumerate([["Crops"], [], ["Code", "Title"], [11, "A"], [111, "B"]]):
            sheet.write_row(row, 0, cells)
    assert paths(Taxonomy.read(tmp_path / "t.xlsx")) == {"A", "A > B"}


def test_running_numbers_are_no_prefixes(saved):
    content = "id,name\n" + "".join(f"{n},Topic {n}\n" for n in range(1, 25))
    assert Taxonomy.read(saved(content)).depth.max() == 1


def test_words_stay_names_and_each_synonym_is_a_line(saved):
    content = 'parent,child,description,synonyms\nGarden,Spades,For digging,"Shovels, Trowels"\n'
    for file in (saved(content + ",Garden,,\n"), saved(TURTLE, "t.ttl")):
        taxonomy = Taxonomy.read(file)
        text = taxonomy.text(taxonomy.find(("Spades",)))
        assert text == "Spades\nGarden\nFor digging\nShovels\nTrowels"


def test_skos_has_languages_and_several_parents(saved):
    file = saved(TURTLE + ":s s:broader :t .", "t.ttl")
    taxonomy = Taxonomy.read(file, language="de")
    assert taxonomy.description(taxonomy.find(("Garten", "Spaten"))) == "Schaufeln"
    assert taxonomy.find(("Toys", "Spaten")) == taxonomy.find(("s",))
    with pytest.raises(InputError, match="de, en"):
        Taxonomy.read(file, language="fr")


def test_an_external_entity_is_refused(saved):
    entity = f'<!ENTITY c SYSTEM "{saved("text", "other.txt").as_uri()}">'
    with pytest.raises(InputError, match="external"):
        Taxonomy.read(saved(XML.replace('<!ENTITY c "http://example.org/c/">', entity), "t.rdf"))


def test_an_unknown_header_stops_until_options_name_the_columns(saved):
    file = saved("Oben,Unten\nGarden,Spades\nGarden,Other\nToys,Other\nToys,Other\n")
    with pytest.raises(InputError, match=r"(?s)Oben,Unten.*--header.*--level"):
        Taxonomy.read(file)
    assert paths(Taxonomy.read(file, level=["Oben", "Unten"])) == TREE
    assert "Toys > Other" in run("taxonomy", file, "--level", "Oben", "--level", "Unten")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name,kind\n7,A,x\n8,B,x\n9,C,y\n", "no column of parents"),
        ("id,parent,name\n1,,A\n1,,B\n", "row 3: the id '1' stands for both"),
        (
            "1 - A\n1 - A > B\n" + "".join(f"{n} - A > C{n}\n" for n in range(2, 20)),
            "row 2: the id",
        ),
        ("a/b\na/c\nd/e\n", "--level-separator '/'"),
    ],
)
def test_a_doubtful_reading_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        Taxonomy.read(saved(content))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("dashes.txt", ["11", "5"]),
        ("dashes.txt", ["Garden > Spades", "Toys > Other"]),
        ("skos.ttl", ["<http://example.org/c/s>", "<http://example.org/c/p>"]),
    ],
)
def test_answers_are_written_as_the_labels_were(saved, tmp_path, name, labels):
    model = HierarchicalClassifier(taxonomy=saved(LAYOUTS[name][0], name), learner="svm")
    model.fit(["dig soil", "play ball"] * 3, labels * 3)
    assert list(model.predict(["dig", "ball"])) == labels


@pytest.mark.parametrize(
    "content", ["Garden > Spades\nToys > Kites", "1 - Garden > Spades\n2 - Toys > Kites"]
)
def test_with_no_rows_a_taxonomy_of_paths_answers_with_paths(saved, tmp_path, content):
    model = tmp_path / "m.taxo"
    said = run("train", "--taxonomy", saved(content, "t.txt"), "--encoder", "none", "-o", model)
    assert "Toys > Kites" in said
    assert "Garden > Spades" in run("predict", model, saved("text\nspades\n"))


def test_class_numbers_that_are_ids_by_accident_are_refused(saved):
    content = "1 - A\n2 - A > B\n" + "".join(f"{n} - A > B > C{n}\n" for n in range(3, 99))
    with pytest.raises(InputError, match="by accident: 1 as 'A'"):
        HierarchicalClassifier(taxonomy=saved(content)).fit(["a", "b", "c"], [1, 2, 3])


@pytest.mark.parametrize(
    ("file", "size", "path"),
    [
        ("google-taxonomy-with-ids.en-US.txt", 5595, ("Animals & Pet Supplies", "3237")),
        ("iab-content-3.1.tsv", 704, ("150", "151")),
        ("harmonized-system.csv", 6940, ("0101", "010121")),
        ("naics-2022-descriptions.xlsx", 2125, ("31-33", "311")),
        ("soc-2018-structure.xlsx", 23 + 98 + 459 + 867, ("11-1010", "11-1011")),
        ("iptc-mediatopic.rdf.gz", 1153, ("01000000", "20000002")),
        ("audioset-ontology.json.gz", 632, ("/m/0bt9lr", "/m/05tny_")),
        ("china-pc-code.json", 482, ("33", "3301")),
        ("nace-2.1.csv", 22 + 87 + 287 + 651, ("C", "10")),
        ("hwv.taxonomy", 1186, ("Technology", "Agriculture")),
    ],
)
def test_published_files_and_their_plain_copies(tmp_path, file, size, path):
    if not (file := MIRROR.parent / "taxonomies" / file).exists():
        missing("the published taxonomies")
    run("taxonomy", file, "-o", tmp_path / "plain.csv")
    taxonomy, copy = Taxonomy.read(file), Taxonomy.read(tmp_path / "plain.csv")
    assert taxonomy.size - 1 == size and taxonomy.find(path)
    assert sorted(copy.names[1:]) == sorted(taxonomy.names[1:]) and paths(copy) == paths(taxonomy)
    assert np.array_equal(np.bincount(copy.depth), np.bincount(taxonomy.depth))

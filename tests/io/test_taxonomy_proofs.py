"""A taxonomy file gives its own taxonomy or a question, and never another taxonomy."""

import csv
import io
import json
import random
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotext import HierarchicalClassifier, Taxonomy, load
from taxotext.errors import InputError

WORDS = {
    "en": "Garden Toys Books Music Tools Lamps Bikes Shoes Coats Paint Seeds Kites Desks Rugs Pans",
    "de": "Garten Spiele Bücher Musik Axt Lampen Räder Schuhe Mäntel Farbe Saat Öfen Tee Uhr Ei",
    "ru": "Сад Игры Книги Музыка Пилы Лампы Колёса Обувь Пальто Краска Семена Змеи Столы Ковры Чай",
}
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/c/> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> . @prefix o: <http://www.w3.org/2002/07/owl#> .
:a s:prefLabel "A" . :b s:prefLabel "B" . :c s:prefLabel "C" .
"""


def paths(taxonomy):
    return {taxonomy.titled_path(node) for node in range(1, taxonomy.size)}


def random_tree(chance, language):
    """Return the paths of a tree of two or three levels, each parent before its children."""
    names, tree = chance.sample(WORDS[language].split(), chance.randint(6, 15)), []
    for at, name in enumerate(names):
        parents = [path for path in tree if len(path) < 3]
        tree.append((name,) if at < 2 else (*chance.choice([(), *parents * 2][at == 2 :]), name))
    return sorted(tree, key=lambda path: list(map(names.index, path)))


def written(tree, layout, chance, headings=None, shuffled=False):
    """Return the file's name and text. Ids are serial, in no order and with gaps."""
    ids = dict(zip(tree, chance.sample(range(1, 3 * len(tree)), len(tree)), strict=True)) | {(): ""}
    depth = max(map(len, tree))

    def below(path):
        return [each for each in tree if each[:-1] == path]

    def code(path):
        return "".join(f"{below(path[:at]).index(path[: at + 1]) + 10}" for at in range(len(path)))

    def nested(path):
        return [{"name": p[-1], "children": nested(p)} for p in below(path)]

    def mapping(path):
        return {each[-1]: mapping(each) or None for each in below(path)}

    whole = {
        "json": ("t.json", json.dumps(nested(()), indent=1)),
        "yaml": ("t.yaml", yaml.safe_dump(mapping(()), allow_unicode=True)),
        "outline": ("t.txt", "".join("  " * (len(p) - 1) + p[-1] + "\n" for p in tree)),
    }
    if layout in whole:
        return whole[layout]
    levels = [f"Level {at + 1}" for at in range(depth)]
    header, row = {
        "parents": (["id", "parent", "name"], lambda p: [ids[p], ids[p[:-1]], p[-1]]),
        "children": (
            ["id", "name", "child_ids"],
            lambda p: [ids[p], p[-1], "|".join(str(ids[each]) for each in below(p))],
        ),
        "paths": (["path"], lambda p: [" > ".join(p)]),
        "id paths": (["id", "path"], lambda p: [ids[p], " > ".join(p)]),
        "levels": (levels, lambda p: [*p, *[""] * (depth - len(p))]),
        "id levels": (["id", *levels], lambda p: [ids[p], *p, *[""] * (depth - len(p))]),
        "codes": (["code", "title"], lambda p: [code(p), p[-1]]),
        "edges": (["parent", "child"], lambda p: [p[-2] if p[1:] else "", p[-1]]),
    }[layout]
    if headings == "odd":  # some or all, in words that the readers do not know
        odd = chance.sample(["Feld", "Spalte", "Angabe", "Wert", "Eintrag"], len(header))
        header = [chance.choice([known, other]) for known, other in zip(header, odd, strict=True)]
    rows, out = list(map(row, tree)), io.StringIO()
    if shuffled:
        chance.shuffle(rows)
    writer = csv.writer(out, delimiter=chance.choice(",;\t"))
    writer.writerows([header] * (headings != "none") + rows)
    return "t.csv", out.getvalue()


LAYOUTS = ["json", "yaml", "outline", "parents", "children", "paths", "id paths", "levels"]
LAYOUTS += ["id levels", "codes", "edges"]


def outcome(folder, seed, layout, headings, shuffled):
    """Return "same", "asked" or "other", and the file's text."""
    chance = random.Random(seed)
    tree = random_tree(chance, chance.choice(list(WORDS)))
    name, text = written(tree, layout, chance, headings, shuffled)
    (folder / name).write_text(text)
    try:
        return "same" if paths(Taxonomy.read(folder / name)) == set(tree) else "other", text
    except InputError as error:
        return "asked", f"{text}\n{error}"


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(st.integers(), st.booleans())
def test_a_clean_file_gives_its_taxonomy(tmp_path_factory, layout, seed, shuffled):
    found, text = outcome(tmp_path_factory.getbasetemp(), seed, layout, None, shuffled)
    assert found == "same", text


@pytest.mark.parametrize("layout", LAYOUTS[3:])
@given(st.integers(), st.sampled_from(["odd", "none"]), st.booleans())
def test_odd_headings_give_it_or_a_question(tmp_path_factory, layout, seed, headings, shuffled):
    found, text = outcome(tmp_path_factory.getbasetemp(), seed, layout, headings, shuffled)
    assert found != "other", text


@pytest.fixture
def read(tmp_path):
    def read(text, name="t.csv", **options):
        (tmp_path / name).write_text(re.sub(r"\b[A-E]\b", r"\g<0>xy", text.replace(" / ", "\n")))
        found = paths(Taxonomy.read(tmp_path / name, **options))
        return {" > ".join(path).replace("xy", "") for path in found}  # A alone would be a code

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "id,parent,label_fr / 1,,A / 2,1,B / 3,2,C"),
        ("t.csv", "id,parent,name / 1,,A / 2,1,B / 3,2,C / Total,,3"),
        ("t.csv", "id,Ebene,Zweig,Blatt / 1,A,, / 10,A,B, / 100,A,B,C"),
        ("t.csv", "'code','name' / '03000000','A' / '03100000','B' / '03110000','C'"),
        ("t.txt", "Thema / A > B > C / Total: 3"),
        ("t.yml", "categories: / - name: A /   subcategories: /   - {name: B, children: [C]}"),
        ("t.json", '{"A": {"B": ["C"]}}'),
        ("t.ttl", SKOS + ":c s:broaderTransitive :a, :b . :b s:broaderTransitive :a ."),
        ("t.ttl", SKOS + ":c iso:broaderGeneric :b . :a iso:narrowerPartitive :b ."),
        (
            "t.ttl",
            SKOS + ":a s:narrower :b . :c s:broader :x . :x s:broader :b; o:deprecated true .",
        ),
    ],
)
def test_the_whole_file_is_read(read, name, text):
    assert read(text, name) == {"A", "A > B", "A > B > C"}


@pytest.mark.parametrize(
    ("cell", "path"), [("Tea > Green", ("Tea", "Green")), ("A > 6", ("A > 6",))]
)
def test_a_few_paths_are_proven_by_their_parents_rows(tmp_path, cell, path):
    (file := tmp_path / "t.csv").write_text(f"id,name\n3,Rugs\n4,Tea\n5,{cell}\n6,Toys\n")
    assert paths(Taxonomy.read(file)) == {("Rugs",), ("Tea",), path, ("Toys",)}


@pytest.mark.parametrize(
    ("text", "option", "expected"),
    [
        ("id,name / 1,A / 2,B / 5,C / 12,D / 27,E", {"layout": "flat"}, set("ABCDE")),
        ("id,name / 1,A / 2,B / 12,C", {"layout": "codes"}, {"A", "B", "A > C"}),
        ("code,name / 11,A / 111,B / 121,C", {"layout": "flat"}, set("ABC")),
        ("Oben;Unten / A;B / A;C", {"header": True}, {"B", "C"}),
        ("Sachgebiet / A / C", {"header": True}, {"A", "C"}),
        ("Wert / A / A > B / C / D / E", {"header": True}, {"A", "A > B", "C", "D", "E"}),
        ("Oben;Unten / A; / A;B / C; / D; / E;", {"header": True}, {"A", "A > B", "C", "D", "E"}),
        ("Aa / Bb / Cc", {"header": False}, {"Aa", "Bb", "Cc"}),
    ],
)
def test_a_question_shows_the_reading_that_each_option_gives(read, text, option, expected):
    [(key, value)] = option.items()
    flag = f"layout {value}" if key == "layout" else "no-" * (not value) + key
    with pytest.raises(
        InputError, match=f"With --{flag}: {len(expected)} categories: .*{max(expected)}"
    ):
        read(text)
    assert read(text, **option) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "id,parent,name / 1,,A / 2,,B / 21,22,C", "row 4: the parent '22' has no row"),
        ("t.csv", "Category,Subcategory,Blatt / Aa,Bb,Cc / Aa,Bb,Dd", "row 3 .* 'Blatt'"),
        ("t.csv", "code,en,fr / 11,Bill,Facture / 111,Refund,Avoir", "names in 'en' or 'fr'"),
        ("t.json", '[{"titel": "A", "kinder": [{"titel": "B"}]}]', "which is a category"),
        ("t.json", '{"a":' * 900 + "1" + "}" * 900, "past the limits"),
        ("t.rdf", f"<?xml version='1.0'?><a>{'&amp;' * 9999}</a>", "over 2,000 entities"),
        ("t.yaml", "a: &x [*x]", "YAML|limits"),
    ],
    ids=range(7),
)
def test_what_cannot_be_proven_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_train_takes_the_answer_to_a_question(taxotext, tmp_path):
    (file := tmp_path / "t.csv").write_text("id,name\n1,Billing\n2,Delivery\n12,Returns\n")
    train = "train", "--taxonomy", file, "-o", tmp_path / "m"
    assert "--layout flat" in taxotext(*train, expect=2).err
    assert "3 categories on 1 level" in taxotext(*train, "--layout", "flat").err


@pytest.mark.parametrize(
    "labels", [["<http://example.org/c/a>", "http://example.org/c/b"], ["7 A", "8: B"]]
)
def test_a_label_may_be_a_uri_or_an_id_with_its_name(tmp_path, labels):
    notations = ':a a s:Concept; s:notation "7" . :b s:topConceptOf :s; s:notation "8" .'
    (tmp_path / "t.ttl").write_text(SKOS + notations)
    model = HierarchicalClassifier(tmp_path / "t.ttl", learner="svm").fit(["dig", "play"], labels)
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").score(["dig", "play"], labels) == 1


def test_hundreds_of_odd_entries_print_nothing(tmp_path, caplog):
    lines = ["@prefix s: <http://www.w3.org/2004/02/skos/core#> ."]
    date = "http://www.w3.org/2001/XMLSchema#date"
    lines += [
        f'<http://e.org/c {n}> a s:Concept; s:prefLabel "N{n}"; s:note "x"^^<{date}> .'
        for n in range(300)
    ]
    (tmp_path / "t.ttl").write_text("\n".join(lines))
    assert Taxonomy.read(tmp_path / "t.ttl").size == 301 and not caplog.records

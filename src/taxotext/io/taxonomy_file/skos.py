"""A SKOS thesaurus in Turtle, N-Triples or RDF/XML. Nothing but the file itself is read."""

import io
import logging
import re
from collections import Counter, defaultdict
from typing import Any

from taxotext.errors import InputError
from taxotext.io.streams import Stream, endings
from taxotext.io.taxonomy_file.building import Reading, at, joined
from taxotext.taxonomy import Taxonomy

_TURTLE = re.compile(r"(?i)@prefix\s|@base\s|prefix\s+\S*:\s*<|base\s+<|<\S+>\s+(a\s|<\S+>\s)")
_MOST_ENTITIES = 2000
# Plain entities abbreviate namespaces in many thesauri. Others name files, or multiply.
_UNSAFE_ENTITY = re.compile(rb"""<!ENTITY\s+(?![\w.-]+\s+("[^"&]{0,300}"|'[^'&]{0,300}')\s*>)""")

type Edges = set[tuple[Any, Any]]  # of a broader concept and a narrower one


def rdf_format(stream: Stream) -> str | None:
    """Return "xml" or "turtle" if the file is such, or None."""
    lines = (line.strip() for line in stream.preview())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    if first.startswith(("<?xml", "<rdf:RDF", "<!DOCTYPE", "<!--")):
        return "xml"
    return "turtle" if endings(stream.name)[0] in (".ttl", ".nt") or _TURTLE.match(first) else None


def _parsed(name: str, content: bytes | str) -> Any:
    from rdflib import Graph

    if isinstance(content, bytes) and _UNSAFE_ENTITY.search(content.replace(b"\0", b"")):
        raise InputError(f"{name} has an external or nested XML entity. Write out its text.")
    # RDFLib copies a text again for each entity in it.
    if isinstance(content, bytes) and any(
        t.count(b"&") > _MOST_ENTITIES for t in content.split(b"<")
    ):
        raise InputError(
            f"{name} has a text with over {_MOST_ENTITIES:,} entities. Write them out."
        )
    kind, data = (
        ("xml", content)
        if isinstance(content, bytes)
        else ("turtle", content.encode(errors="replace"))
    )
    # It logs every odd date and URI, none of which is read.
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
    try:
        return Graph().parse(io.BytesIO(data), format=kind, publicID="file:///")
    except Exception as error:  # RDFLib's parsers raise many kinds
        why = " ".join(str(error).split())[:200]
        raise InputError(
            f"{name} is not valid {'RDF/XML' if kind == 'xml' else 'Turtle'} ({why}). "
            "Get or save the file again."
        ) from None


def from_skos(name: str, content: bytes | str, language: str | None) -> Reading:
    """Return the reading of RDF/XML (bytes) or Turtle (text), by default with English names."""
    from rdflib import OWL, RDF, SKOS, Namespace

    graph, xl = _parsed(name, content), Namespace("http://www.w3.org/2008/05/skos-xl#")
    for kind in ("prefLabel", "altLabel", "hiddenLabel"):
        for concept, form in list(graph.subject_objects(xl[kind] / xl.literalForm)):
            graph.add((concept, SKOS[kind], form))
    iso, edges = Namespace("http://purl.org/iso25964/skos-thes#"), set[tuple[Any, Any]]()
    relations: list[tuple[str, Any]] = [
        ("", SKOS),
        *((kind, iso) for kind in ("Generic", "Partitive", "Instantial")),
    ]
    for kind, terms in [*relations, ("Transitive", SKOS)]:
        found = {(up, own) for own, up in graph.subject_objects(terms[f"broader{kind}"])}
        found |= set(graph.subject_objects(terms[f"narrower{kind}"]))
        edges |= _direct(found, edges) if kind == "Transitive" else found
    concepts = set(graph.subjects(RDF.type, SKOS.Concept))
    concepts |= {*graph.subjects(SKOS.topConceptOf), *graph.objects(None, SKOS.hasTopConcept)}
    concepts |= {end for edge in edges for end in edge if graph.value(end, SKOS.prefLabel)}
    concepts -= set(graph.subjects(RDF.type, SKOS.ConceptScheme))
    gone = {c for c, flag in graph.subject_objects(OWL.deprecated) if str(flag) == "true"}
    concepts, edges = concepts - gone, _past(gone, edges)
    if not concepts:
        raise InputError(f"{name} has no skos:Concept. Give a SKOS file, or a table.")

    def tag(literal: Any) -> str:
        return (getattr(literal, "language", None) or "").lower()

    spoken = Counter(
        tag(t).partition("-")[0] for t in graph.objects(None, SKOS.prefLabel) if tag(t)
    )
    usual = max(sorted(spoken), key=lambda each: spoken[each] * (1 + (each == "en")), default="")
    wanted = (language or usual).lower()
    base = wanted.partition("-")[0]
    if spoken and base not in spoken:
        known = ", ".join(sorted(spoken))
        raise InputError(f"{name} has no names in {language!r}. Choose a language of: {known}.")

    def texts(concept: Any, *kinds: Any, anyhow: bool = False) -> list[str]:
        found = [
            (tag(text).partition("-")[0] not in (base, ""), place, tag(text) != wanted, text)
            for place, kind in enumerate(kinds)
            for each in graph.objects(concept, kind)
            if hasattr(text := graph.value(each, RDF.value) or each, "language")
        ]
        found.sort(key=lambda each: (*each[:3], str(each[3])))
        return [" ".join(text.split()) for foreign, *_, text in found if anyhow or not foreign]

    ids = _ids({c: next(iter(texts(c, SKOS.notation, anyhow=True)), "") for c in concepts})
    titles, descriptions = {}, {}
    for concept, id in ids.items():
        titles[id] = next(iter(texts(concept, SKOS.prefLabel, anyhow=True)), "")
        kinds = SKOS.definition, SKOS.scopeNote, SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel
        descriptions[id] = joined(text for text in texts(concept, *kinds) if text != titles[id])
    inner = sorted((ids[up], ids[own]) for up, own in edges if up != own and {up, own} <= concepts)
    tops = sorted(set(ids.values()) - {own for _, own in inner})
    with at(name):
        taxonomy = Taxonomy.from_edges([*(("", top) for top in tops), *inner], titles, descriptions)
    ends = {id: re.split("[/#]", str(concept).rstrip("/"))[-1] for concept, id in ids.items()}
    if any(id != end for id, end in ends.items()):
        taxonomy.aliases = {str(concept): id for concept, id in ids.items()}
    others = f", of {', '.join(sorted(spoken))}" * (len(spoken) > 1)
    return Reading(taxonomy, "SKOS" + f" (language: {wanted}{others})" * bool(spoken))


def _above(edges: Edges) -> dict[Any, set[Any]]:
    parents = defaultdict(set)
    for up, own in edges:
        parents[own].add(up)
    return parents


def _direct(transitive: Edges, stated: Edges) -> Edges:
    """Return the transitive edges that skip no concept, for concepts with no stated parent."""
    above, placed = _above({(a, b) for a, b in transitive | stated if a != b}), _above(stated)
    return {
        (up, own)
        for up, own in transitive
        if own not in placed and not any(up in above.get(other, ()) for other in above.get(own, ()))
    }


def _past(gone: set[Any], edges: Edges) -> Edges:
    """Return the edges with each concept under its nearest ancestors that are not `gone`."""
    above, found = _above(edges), set()
    for own in above.keys() - gone:
        seen, waiting = set(), set(above[own])
        while waiting:
            seen.add(up := waiting.pop())
            waiting |= above.get(up, set()) - seen if up in gone else set()
        found |= {(up, own) for up in seen - gone}
    return found


def _ids(notations: dict[Any, str]) -> dict[Any, str]:
    """Return the first that tells all concepts apart: notations, the URIs' ends, or the URIs."""
    ends = {concept: re.split(r"[/#]", str(concept).rstrip("/"))[-1] for concept in notations}
    for ids in (notations, ends):
        if all(ids.values()) and len({id.casefold() for id in ids.values()}) == len(ids):
            return ids
    return {concept: str(concept) for concept in notations}

"""import-linter checks the layers. This also counts the imports that only type checkers see."""

from graphlib import TopologicalSorter

import grimp
import pytest


@pytest.mark.parametrize("depth", [2, 9], ids=["packages", "modules"])
def test_no_import_circle_is_left(depth):
    graph, imported = grimp.build_graph("taxotext", cache_dir=None), {}
    for module in graph.modules - {"taxotext"}:  # which only names the public classes
        found = graph.find_modules_directly_imported_by(module) - {"taxotext"}
        own, *others = (tuple(name.split(".")[:depth]) for name in (module, *found))
        imported.setdefault(own, set()).update(set(others) - {own})
    assert len(list(TopologicalSorter(imported).static_order())) > 20

"""taxotext inspect"""

from pathlib import Path

from taxotext.cli.console import show
from taxotext.evaluation.report import settings_table
from taxotext.learners import LEARNERS
from taxotext.linear.weights import Scoring
from taxotext.model.file import load_model
from taxotext.model.model import Model
from taxotext.recipes import RECIPES
from taxotext.taxonomy import ROOT


def run(path: Path, depth: int | None) -> None:
    model = load_model(path)
    taxonomy, counts = model.taxonomy, model.documents_under.tolist()
    lines = [settings_table(model).text(), ""]
    lines += [*model.validation.describe(), ""] if model.validation else []
    lines.append(
        "Categories, with (training documents) and [the learner that chooses among the children]"
    )
    for node in [ROOT, *taxonomy.preorder()]:
        level = len(taxonomy.lineage(node))
        if depth is None or level <= depth:
            name = " ".join(dict.fromkeys([taxonomy.names[node], taxonomy.title(node)])) or "All"
            lines.append(f"{'  ' * level}{name} ({counts[node]:,}){_learner(model, node)}")
    show("\n".join(lines))


def _learner(model: Model, category: int) -> str:
    """Return the name, in brackets, of what chooses among the category's children, if anything."""
    tree = model.tree
    if category >= tree.size or model.category[category] != category or tree.is_leaf[category]:
        return ""
    recipe = RECIPES.get(name := str(model.settings.get("learner")))
    if recipe and (mixed := LEARNERS[recipe.learner].mixes):
        key = mixed[Scoring(*model.weights.scoring[category]).choice]
        name = model.settings.get(key, recipe.parameters[key].default)
    return f" [{name}]"

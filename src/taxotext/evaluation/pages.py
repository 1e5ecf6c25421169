"""HTML pages, which need no other file. The templates escape all text."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import read_text
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from taxotext.evaluation import pictures
from taxotext.evaluation.advice import Advice, categories_table
from taxotext.evaluation.confidence import reliability
from taxotext.evaluation.report import evaluation_tables, settings_table
from taxotext.evaluation.result import EvaluationResult
from taxotext.files import write_text
from taxotext.model.model import Model


def render(package: str, template: str, **values: Any) -> str:
    """Return `package`'s `templates/<template>`, which may extend this package's templates."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("taxotext.evaluation")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values)


def write_page(path: Path, package: str, template: str, **values: Any) -> None:
    write_text(path, render(package, template, **values))


def write_evaluation_page(
    path: Path, advice: Advice, model: Model, result: EvaluationResult
) -> None:
    script = read_text("taxotext.evaluation", "templates/sortable.js")
    write_page(
        path,
        "taxotext.evaluation",
        "evaluation.html",
        advice=advice,
        tables=[*evaluation_tables(model, result), settings_table(model)],
        categories=categories_table(model, result),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        curve=pictures.coverage_curve(result),
        bins=reliability(result),
        calibrated=bool(model.rankers),
        boxes=pictures.boxes(result),
        shade=pictures.shade,
        most_levels=pictures.MOST_LEVELS,
    )

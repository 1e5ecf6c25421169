"""Self-contained HTML pages. They have no script, and the templates escape all text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from taxotext.evaluation.outcome import Outcome
from taxotext.evaluation.scores import by_category
from taxotext.files import write_text
from taxotext.model.model import Model
from taxotext.report.evaluation import settings_table
from taxotext.report.table import Table


def write_page(path: Path, template: str, **values: Any) -> None:
    templates = Environment(
        loader=PackageLoader("taxotext.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, templates.get_template(template).render(values))


def write_evaluation_page(
    path: Path, data: str, model: Model, outcome: Outcome, tables: list[Table]
) -> None:
    categories = by_category(outcome, model.documents_under)
    write_page(
        path,
        "evaluation.html",
        data=data,
        tables=[*tables, settings_table(model)],
        categories=categories,
    )

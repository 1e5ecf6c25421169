"""The tables that describe one model, and its scores on one test set."""

from taxotext.evaluation.confidence import calibration_error, coverage
from taxotext.evaluation.errors import confusions
from taxotext.evaluation.outcome import Outcome
from taxotext.evaluation.scores import by_level, scores
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.report.table import Cell, Number, Table, count
from taxotext.taxonomy import ROOT

_CONFUSIONS = 10


def heading(key: str) -> str:
    return key.replace("_", " ").replace("f1", "F1")


def settings_table(model: Model) -> Table:
    conventions = model.conventions
    facts = {key: value for key, value in model.settings.items() if value is not None} | {
        "beam": model.beam,
        "labels a document": "any number" if model.multilabel else "one",
        "confidences": "calibrated" if model.reranker else "not calibrated",
        "text columns": conventions.text
        if model.featurizer.analyzer
        else "none: numbered features",
        "label columns": conventions.label,
        "training documents": f"{model.counts[ROOT]:,}",
        "categories": f"{model.taxonomy.size - 1:,}",
        "features": f"{len(model.featurizer.idf):,}",
        "weights": f"{len(model.weights.keys):,}",
    }
    rows = [
        [key, ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)]
        for key, value in facts.items()
    ]
    return Table("Model", ["", ""], rows)


def summary_table(outcome: Outcome, kind: str = "test") -> Table:
    values = scores(outcome)
    values = (
        {"accuracy": values["accuracy"]}
        | values
        | {"calibration_error": calibration_error(outcome)}
    )
    rows: list[list[Cell]] = [[heading(key), Number(value)] for key, value in values.items()]
    return Table(f"Scores on {outcome.size:,} {kind} documents", ["", ""], rows)


def evaluation_tables(model: Model, outcome: Outcome) -> list[Table]:
    measures = ["micro_precision", "micro_recall", "micro_f1", "macro_f1"]
    levels = [
        [count(row["level"]), count(row["categories"]), *(Number(row[key]) for key in measures)]
        for row in by_level(outcome)
    ]
    covered = [
        [Number(row["min_confidence"], ".2f"), Number(row["coverage"]), Number(row["accuracy"])]
        for row in coverage(outcome)
    ]
    spelled = Spellings(outcome.taxonomy, model.conventions)
    confused: list[list[Cell]] = [
        [count(documents), spelled[true], spelled[given]]
        for true, given, documents in confusions(outcome, _CONFUSIONS)
    ]
    tables = [
        summary_table(outcome),
        Table("Scores by level", ["level", "categories", *map(heading, measures)], levels),
        Table(
            "Accuracy against coverage",
            ["min confidence", "coverage", "accuracy"],
            covered,
            "Coverage: documents with a label that sure. Accuracy: how many such labels are right."
            + "\nThis learner's confidences rank, but are not probabilities."
            * (not model.reranker),
        ),
        Table("Worst confusions", ["documents", "true label", "predicted"], confused),
    ]
    return [table for table in tables if table.rows]

"""taxotext explain"""

import io
import json
from dataclasses import asdict
from pathlib import Path

from taxotext.cli.console import show
from taxotext.dataset import Documents
from taxotext.io.source import Layout, read_dataset
from taxotext.io.streams import Stream, open_stream
from taxotext.model.explanation import explain
from taxotext.model.file import load_model
from taxotext.model.predictor import Predictor


def run(path: Path, text: str, words: int, as_json: bool) -> None:
    model = load_model(path)
    text = "".join(open_stream("-", None).pieces()) if text == "-" else text
    document: Documents = [text]
    if model.featurizer.analyzer is None:
        line = Stream("The text", lambda: io.BytesIO(f" {text}".encode(errors="replace")), "utf-8")
        document = read_dataset([line], Layout(format="lshtc")).documents
    explanation = explain(Predictor(model), document)
    show(json.dumps(asdict(explanation), indent=2) if as_json else explanation.describe(words))

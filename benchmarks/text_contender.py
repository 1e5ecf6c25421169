"""One system's turn on raw texts, in a process of its own.

python text_contender.py SYSTEM FILE LIMIT   prints one line of JSON

FILE has the texts and labels of `train` and `test`. Training is stopped after LIMIT seconds, and
the line is then `null`. Each system imports its own library, as they share no environment.
"""

import json
import re
import signal
import sys
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

from contender import THREADS, timed

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SINGLES = 100
QUICK_SECONDS = 2  # a step under this is timed three times


class Taxotext:
    encoder, fine_tune = "auto", False

    def train(self, texts, labels):
        from taxotext import HierarchicalClassifier

        given = {"encoder": self.encoder, "fine_tune": self.fine_tune, "n_jobs": THREADS}
        self.model = HierarchicalClassifier(**given).fit(texts, labels)

    def predict(self, texts):
        return self.model.predict(texts)


class Words(Taxotext):
    encoder = "none"


class FineTuned(Taxotext):
    fine_tune = True


class FastText:
    """Prepared and set as its tutorial advises: lower case, punctuation apart, a rate of 1."""

    @staticmethod
    def _line(text):
        return " ".join(re.findall(r"\w+|\S", text.lower()))

    def train(self, texts, labels):
        import fasttext

        tags = {label: f"__label__{at}" for at, label in enumerate(sorted(set(labels)))}
        self.labels = {tag: label for label, tag in tags.items()}
        rows = list(zip(map(tags.get, labels), map(self._line, texts), strict=True))
        Random(0).shuffle(rows)  # it reads the file in order, and these are sorted by label
        with TemporaryDirectory() as folder:
            file = Path(folder, "train.txt")
            file.write_text("".join(f"{tag} {line}\n" for tag, line in rows), encoding="utf-8")
            self.model = fasttext.train_supervised(
                str(file), epoch=25, wordNgrams=2, lr=1.0, thread=THREADS, verbose=0
            )

    def predict(self, texts):
        return [self.labels[tags[0]] for tags in self.model.predict([*map(self._line, texts)])[0]]


class SentenceTransformers:
    """The frozen encoder and logistic regression. The default C = 1 underfits unit vectors."""

    name = ENCODER

    def __init__(self):
        from sentence_transformers import SentenceTransformer

        self.encoder = SentenceTransformer(self.name, device="cpu")

    def train(self, texts, labels):
        from sklearn.linear_model import LogisticRegression

        self.model = LogisticRegression(C=100, max_iter=1000)
        self.model.fit(self.encoder.encode(texts), labels)

    def predict(self, texts):
        return self.model.predict(self.encoder.encode(texts))


class Multilingual(SentenceTransformers):
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class SetFit:
    """With its paper's 20 rounds of pairs. The library's default, every pair, is far slower."""

    def train(self, texts, labels):
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        self.model = SetFitModel.from_pretrained(ENCODER, device="cpu")
        examples = Dataset.from_dict({"text": texts, "label": labels})
        with TemporaryDirectory() as folder:
            given = TrainingArguments(
                folder, num_iterations=20, save_strategy="no", report_to="none"
            )
            Trainer(self.model, given, train_dataset=examples).train()

    def predict(self, texts):
        return self.model.predict(texts)


SYSTEMS = {
    "taxotext": Taxotext,
    "taxotext, no encoder": Words,
    "taxotext, fine-tuned": FineTuned,
    "fastText": FastText,
    "sentence-transformers": SentenceTransformers,
    "sentence-transformers, multilingual": Multilingual,
    "SetFit": SetFit,
}


class Stopped(BaseException):
    """Not an Exception, which a library might swallow."""


def _stop(*_):
    raise Stopped


def _typical(work):
    """Return the median seconds that `work` takes, and its first result."""
    first, result = timed(work)
    again = [timed(work)[0] for _ in range(2 * (first < QUICK_SECONDS))]
    return median([first, *again]), result


def _warm_up(system, texts, labels):
    """Train and predict on five examples of three labels, to load libraries and kernels."""
    rows = [
        row
        for label in sorted(set(labels))[:3]
        for row in [at for at, each in enumerate(labels) if each == label][:5]
    ]
    system.train([texts[row] for row in rows], [labels[row] for row in rows])
    system.predict(texts[:20])


def turn(system, train, test, limit):
    """Return the accuracy, and the seconds to train and for each text; None if it was stopped."""
    _warm_up(system, *train)
    before = signal.signal(signal.SIGALRM, _stop)
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        training, _ = _typical(lambda: system.train(*train))
    except Stopped:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    texts, labels = test
    # Spread over the file, which may be sorted by label.
    singles = texts[:: max(1, len(texts) // SINGLES)]
    system.predict(texts[:20])
    each = [timed(lambda text=text: system.predict([text]))[0] for text in singles]
    batch, answers = _typical(lambda: system.predict(texts))
    own = {}
    if isinstance(system, Taxotext):
        own["calibration_error"] = system.model.evaluate(texts, labels)["calibration_error"]
    return own | {
        "accuracy": mean(float(a == b) for a, b in zip(answers, labels, strict=True)),
        "train_seconds": training,
        "batch_seconds": batch / len(texts),
        "one_seconds": median(each),
        "one_mean_seconds": mean(each),
    }


if __name__ == "__main__":
    name, data = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
    measured = turn(SYSTEMS[name](), data["train"], data["test"], float(sys.argv[3]))
    print(f"\n{json.dumps(measured)}")

"""The server under load: errors, memory, its answers beside `predict`'s, and its added time."""

import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

import numpy as np
import psutil
from measure import TAXOTEXT, corpus, cost, seconds

from taxotext.evaluation.table import Number, Table
from taxotext.io.source import concatenate
from taxotext.io.tables.writing import write_records
from taxotext.model.file import load_model
from taxotext.model.predictor import Predictor

CORPUS = "banking77"
CLIENTS, SECONDS, SAMPLES, SINGLE_TEXTS = 32, 60, 6, 2000
POOL_TEXTS, DECISIONS = 100_000, 200


@contextmanager
def _server(*arguments):
    command = [TAXOTEXT, *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"http://.*:(\d+)", said)):
                said += process.stderr.readline() or sys.exit(said)
            # A log that nobody reads would fill the pipe, and stop the server.
            ThreadPoolExecutor(1).submit(sys.stderr.writelines, process.stderr)
            yield psutil.Process(process.pid), int(found[1])
        finally:
            process.terminate()
            process.wait()


def _post(connection, path, **body):
    connection.request(
        "POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise HTTPException(response.status)
    return json.loads(content)


def _ask(connection, text):
    return _post(connection, "/predict", texts=[text])["predictions"][0]


def _latency(model, port, texts):
    """Time each text in this process and over HTTP, in turn, so that both meet the same noise."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        model.predict(texts[:200])
        pairs = [
            (
                seconds(lambda t=text: model.predict([t])),
                seconds(lambda t=text: _ask(connection, t)),
            )
            for text in texts[:SINGLE_TEXTS]
        ]
    direct, served = 1000 * np.array(pairs).T
    rows = [
        [name, *(Number(x, ".2f") for x in (np.median(ms), ms.mean(), np.percentile(ms, 99)))]
        for name, ms in [("in Python", direct), ("over HTTP", served), ("added", served - direct)]
    ]
    return Table("One text at a time (ms)", ["", "median", "mean", "99th percentile"], rows)


def _load(process, port, texts, expected):
    began = time.perf_counter()

    def client(number):
        times, errors, different = [], 0, 0
        row = number * len(texts) // CLIENTS
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            while (asked := time.perf_counter()) < began + SECONDS:
                row = (row + 1) % len(texts)
                try:
                    answer = _ask(connection, texts[row])
                    different += any(answer[key] != expected[row][key] for key in answer)
                except OSError, HTTPException:
                    errors += 1
                    connection.close()
                times.append(time.perf_counter() - asked)
        return times, errors, different

    with ThreadPoolExecutor(CLIENTS) as pool:
        running, memory = pool.map(client, range(CLIENTS)), []
        for moment in np.linspace(0, SECONDS, SAMPLES + 1):
            time.sleep(max(0, began + moment - time.perf_counter()))
            memory.append([Number(moment, ".0f"), Number(process.memory_info().rss / 1e6, ".1f")])
        times, errors, different = zip(*running, strict=True)
    ms = 1000 * np.concatenate(times)
    measured = {
        "requests": len(ms),
        "errors": sum(errors),
        "answers unlike predict's": sum(different),
        "requests a second": len(ms) / SECONDS,
        "median (ms)": np.median(ms),
        "99th percentile (ms)": np.percentile(ms, 99),
    }
    cells = [Number(value, ",.0f") for value in measured.values()]
    return [
        Table(f"{CLIENTS} clients for {SECONDS} s, one text a request", list(measured), [cells]),
        Table("The server's memory under that load", ["second", "resident (MB)"], memory),
    ]


def serve(folder, peers):
    data = corpus(CORPUS)
    texts = concatenate(data.test_blocks()).documents
    train, test, answers = (folder / f"serve.{name}.jsonl" for name in ("train", "test", "answers"))
    model = folder / "serve.taxo"
    rows = zip(data.train.documents, data.train.labels, strict=True)
    write_records(train, [{"text": text, "label": " > ".join(paths[0])} for text, paths in rows])
    write_records(test, [{"text": text} for text in texts])
    cost(TAXOTEXT, "train", train, "-o", model)
    cost(TAXOTEXT, "predict", model, test, "-o", answers)
    expected = list(map(json.loads, answers.read_bytes().splitlines()))
    with _server("serve", model) as (process, port):
        return [
            _latency(Predictor(load_model(model)), port, texts),
            *_load(process, port, texts, expected),
        ]


def label(folder, peers):
    """Time decisions and searches as they are typed, while the model is being trained."""
    data, random = corpus("uscode").train, np.random.default_rng(0)
    paths = sorted({row[0] for row in data.labels})
    pool, taxonomy, output = (folder / f"label-{name}.csv" for name in ("pool", "taxonomy", "out"))
    write_records(taxonomy, [{"path": " > ".join(path)} for path in paths])
    drawn = random.integers([len(data), 200], size=(POOL_TEXTS, 2)).tolist()
    write_records(pool, [{"text": data.documents[at][cut : cut + 150]} for at, cut in drawn])
    output.unlink(missing_ok=True)
    times, training = {"decide, and get the next text": [], "search": []}, []
    with (
        _server("label", pool, "-o", output, "--taxonomy", taxonomy) as (_, port),
        closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection,
    ):

        def timed(step, path, **body):
            began, answer = time.perf_counter(), _post(connection, path, **body)
            times[step].append(time.perf_counter() - began)
            return answer

        state = _post(connection, "/state")
        for at in random.integers(len(paths), size=DECISIONS).tolist():
            for typed in (1, 3, 8):
                found = timed("search", "/search", words=paths[at][-1][:typed])
            asked = {"id": state["next"]["id"], "answer": [found[0]["node"]] if found else "skip"}
            state = timed("decide, and get the next text", "/decide", **asked)
            training.append(state["training"])
    rows = [
        [step, *(Number(1000 * x, ".0f") for x in np.quantile(each, [0.5, 0.99, 1]))]
        for step, each in times.items()
    ]
    note = f"The model was being trained during {np.mean(training):.0%} of the decisions."
    return [Table("Milliseconds", ["step", "median", "99%", "longest"], rows, note)]

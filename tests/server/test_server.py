"""`taxotext serve`, through a real socket."""

import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import Client, serving, until

from taxotext.limits import MAX_REQUEST_BYTES
from taxotext.model.file import load_model
from taxotext.model.predictor import Predictor

pytestmark = pytest.mark.xdist_group("server")

TEXTS = ["guitar concert choir melody", "laser actor", "unheard of", "café \ud83d photon"]
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top_k": 3},
        {"min_confidence": 0.9},
        {"precision": 0.9},
        {"precision": 0.9, "top_k": 2, "min_confidence": 0.5},
        {"only": ["Arts"], "exclude": ["Arts > Music"]},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_answers_are_those_of_predict(server, model, taxotext, tmp_path, options):
    (tmp_path / "new.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in TEXTS))
    flags = [
        f"--{name.replace('_', '-')}={value[0] if isinstance(value, list) else value}"
        for name, value in options.items()
    ]
    printed = taxotext("predict", model, tmp_path / "new.jsonl", *flags).out
    expected = [
        {key: value for key, value in json.loads(line).items() if key != "text"}
        for line in printed.splitlines()
    ]
    answer = server.post("/predict", json={"texts": TEXTS, **options})
    assert answer.json() == {"predictions": expected}


def test_a_precision_adds_the_decision(server, model):
    loaded, texts = Predictor(load_model(model)), TEXTS[:3]
    expected = loaded.accepted(loaded.predict(texts), 0.9).tolist()
    assert set(expected) == {True, False}
    rows = server.post("/predict", json={"texts": texts, "precision": 0.9}).json()["predictions"]
    assert [row["decision"] for row in rows] == [["review", "accept"][each] for each in expected]


def test_the_other_routes(server, model, taxotext):
    expected = json.loads(taxotext("explain", model, TEXTS[0], "--json").out)
    assert server.post("/explain", json={"text": TEXTS[0]}).json() == expected
    assert server.post("/predict", json={"texts": []}).json() == {"predictions": []}
    assert "Arts > Film" in server.get("/model").json()["labels"]
    assert server.get("/health").json()["status"] == "ok"
    paths = server.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/predict", "/explain", "/model", "/health"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"texts": ["a"', "not valid JSON"),
        ("", "The body"),
        ('{"texts": "a"}', "texts: Input should be a valid list"),
        ('{"texts": ["a", 7]}', "texts.1"),
        ('{"texts": [], "topk": 2}', "no option 'topk'"),
        ('{"texts": [], "top_k": 101}', "100"),
        ('{"texts": [], "min_confidence": NaN}', "min_confidence"),
        ('{"texts": ["a"], "only": ["Artz"]}', "Artz"),
        ('{"texts": ["a"], "precision": 0.99999}', "precision"),
        (json.dumps({"texts": ["a"] * 1001}), "at most 1000"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(server, body, message):
    answer = server.post("/predict", data=body, headers=JSON)
    assert answer.status_code == 422 and message in answer.json()["detail"]


def test_size_and_type_are_checked(server):
    fits = b'{"texts": ["a"]}'.ljust(MAX_REQUEST_BYTES)
    assert server.post("/predict", data=fits, headers=JSON).status_code == 200
    assert server.post("/predict", data=fits + b" ", headers=JSON).status_code == 413
    assert server.post("/predict", data=iter([fits, b" "]), headers=JSON).status_code == 413
    assert server.post("/predict", data={"texts": "a"}).status_code == 415


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]:80", 200), ("site.test", 403), ("127.0.0.1.site.test", 403)],
)
def test_only_local_names_are_answered(server, host, status):
    assert server.get("/model", headers={"Host": host}).status_code == status


def test_no_text_is_logged_even_by_a_failure(model, tmp_path):
    failing = "from taxotext.server import app; app.explain = lambda model, texts: int(texts[0])"
    shutil.copy(model, tmp_path / "m.taxo")
    with serving(tmp_path / "m.taxo", failing) as server:
        assert server.post("/explain", json={"text": "private"}).status_code == 500
        assert server.post("/predict?private", json={"texts": ["private"]}).status_code == 200
        assert server.post("/predict", json={"texts": "private"}).status_code == 422
    log = (tmp_path / "m.log").read_text()
    assert "ValueError" in log and "private" not in log


def test_a_replaced_model_is_taken_up_and_a_damaged_one_is_not(model, taxotext, project, tmp_path):
    path, stop = tmp_path / "m.taxo", threading.Event()
    shutil.copy(model, path)

    def label(client):
        answer = client.post("/predict", json={"texts": ["guitar"]})
        assert answer.status_code == 200
        return answer.json()["predictions"][0]["labels"][0]

    def keep_asking():
        with Client(server.url) as client:
            return {label(client) for _ in iter(lambda: stop.wait(0.01), True)}

    with serving(path) as server, ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            path.write_bytes(model.read_bytes()[:-100])
            until(lambda: server.get("/health").json()["stale"])
            assert label(server) == "Arts > Music"
            path.unlink()
            taxotext("train", project / "examples/tickets.csv", "-o", path)
            until(lambda: not server.get("/health").json()["stale"])
            assert (new := label(server)) != "Arts > Music"
        finally:
            stop.set()
        assert set().union(*(each.result() for each in clients)) - {new} == {"Arts > Music"}
    assert "Kept the old model" in (tmp_path / "m.log").read_text()


def test_a_taken_port_is_named(server, model):
    port = server.url.rpartition(":")[2]
    command = [sys.executable, "-m", "taxotext", "serve", model, "--port", port]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert done.returncode == 2 and f"port {port}" in done.stderr


def test_the_missing_extra_is_named(model, taxotext, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install '.[serve]'" in taxotext("serve", model, expect=2).err

"""Downloads, from a hub on loopback that serves the tiny encoder."""

import hashlib
import json
import runpy
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tiny_encoder
from huggingface_hub import constants

from taxotext.encoders import pinned, sources
from taxotext.encoders.pinned import ENGLISH
from taxotext.encoders.sources import if_available, open_encoder
from taxotext.errors import InputError


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers))
        if hub.hangs_on == self.command:
            hub.closing.wait()
            return
        if self.path.startswith("/api/"):
            listed = [{"rfilename": file} for file in hub.files]
            body = json.dumps({"id": "x/y", "sha": ENGLISH.revision, "siblings": listed}).encode()
        else:
            body = hub.files.get(self.path.split("/", 5)[-1], b"")
        self.send_response(hub.status)
        self.send_header("X-Repo-Commit", ENGLISH.revision)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    folder = tiny_encoder.write(tmp_path / "tiny")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files = {
        str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.*")
    }
    server.files["onnx/model_quantized.onnx"] = server.files["onnx/model.onnx"]
    server.requests, server.status, server.hangs_on = [], 200, None
    server.closing = threading.Event()
    for file in ENGLISH.checksums:
        monkeypatch.setitem(ENGLISH.checksums, file, hashlib.sha256(server.files[file]).hexdigest())
    monkeypatch.setattr(pinned, "_DIMENSIONS", tiny_encoder.DIMENSIONS)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.delenv("TAXOTEXT_OFFLINE")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_the_default_is_downloaded_once_anonymously_and_mended(hub, tmp_path):
    assert if_available(ENGLISH).encode(["goal"]).any()
    assert [command for command, _, _ in hub.requests].count("GET") == 2
    for _, path, headers in hub.requests:
        assert ENGLISH.revision in path and "Authorization" not in headers
        assert "agent/" not in headers["User-Agent"]
    hub.requests.clear()
    assert if_available(ENGLISH).name == open_encoder(ENGLISH.name).name == ENGLISH.name
    assert not hub.requests
    next(tmp_path.glob("cache/*/snapshots/*/tokenizer.json")).write_text("cut short")
    assert if_available(ENGLISH).encode(["goal"]).any()


def test_a_time_out_of_decades_still_downloads(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    assert open_encoder(ENGLISH.name).encode(["goal"]).any()


def test_a_changed_default_is_refused(hub):
    hub.files["tokenizer.json"] += b" "
    with pytest.raises(InputError, match="checksum"):
        open_encoder(ENGLISH.name)


def test_a_hub_that_does_not_answer_is_asked_once(hub, monkeypatch, capfd):
    monkeypatch.setattr(sources, "BRIEFLY", 0.5)
    hub.hangs_on = "HEAD"
    assert if_available(ENGLISH) is None
    assert len(hub.requests) == 1 and capfd.readouterr().out == ""


def test_two_first_trainings_share_one_download(hub):
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(lambda _: if_available(ENGLISH), range(2)))
    assert [command for command, _, _ in hub.requests].count("GET") == len(ENGLISH.checksums)


@pytest.mark.parametrize("switch", ["TAXOTEXT_OFFLINE", "HF_HUB_OFFLINE"])
def test_offline_nothing_is_asked(hub, monkeypatch, capsys, switch):
    monkeypatch.setenv(switch, "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", switch == "HF_HUB_OFFLINE")
    assert if_available(ENGLISH) is None
    with pytest.raises(InputError, match=f"{switch}.*--encoder none"):
        open_encoder("some/model")
    monkeypatch.setattr("sys.argv", ["encoders"])
    runpy.run_module("taxotext.encoders", run_name="__main__")
    assert "words alone" in capsys.readouterr().out
    assert not hub.requests


def test_a_named_encoder_gets_one_copy_of_its_weights_once(hub):
    hub.files |= {"model.safetensors": b"large", "code.py": b"pass"}
    assert open_encoder("some/model").dimensions == tiny_encoder.DIMENSIONS
    others = {path.rpartition("/")[2] for _, path, _ in hub.requests if not path.endswith(".json")}
    assert others == {"model", "model.onnx"}
    hub.requests.clear()
    assert open_encoder("some/model").name == "some/model"
    assert not hub.requests


def test_without_the_extra_no_weights_for_pytorch_are_downloaded(hub, monkeypatch):
    monkeypatch.setattr(sources, "can_export", lambda: False)
    hub.files = {"config.json": b"{}", "model.safetensors": b"large"}
    with pytest.raises(InputError, match=r"pip install .\.\[transformers\]"):
        open_encoder("some/model")
    assert not [path for _, path, _ in hub.requests if "safetensors" in path]


def test_an_unknown_name_is_explained(hub):
    hub.status = 404
    with pytest.raises(InputError, match="no such public model"):
        open_encoder("some/typo")
    hub.requests.clear()
    for name in ("", "typo", "./private/typo", "/home/typo"):
        with pytest.raises(InputError, match="neither a folder nor a name"):
            open_encoder(name)
    assert not hub.requests


def test_a_folders_length_and_dimensions_are_those_of_sentence_transformers(tmp_path):
    folder = tiny_encoder.write(tmp_path / "tiny")
    whole = open_encoder(folder).encode(["movie soccer neutron"])[0, :8]
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 3}')
    (folder / "config_sentence_transformers.json").write_text('{"truncate_dim": 8}')
    [vector] = open_encoder(folder).encode(["movie soccer neutron symphony"])
    assert vector == pytest.approx(whole / (whole @ whole) ** 0.5)
    (folder / "modules.json").write_text('[{"type": "models.Pooling", "path": "2_Pooling"}]')
    with pytest.raises(InputError, match="how to pool, is missing"):
        open_encoder(folder)

"""The number of cores is the number that may be used."""

import builtins
import io
import os
import subprocess
import sys

from taxotext.threads import available_cores


def test_a_containers_quota_limits_the_cores(monkeypatch):
    quota, exists, real_open = "/sys/fs/cgroup/cpu.max", os.path.exists, open

    def fake_open(path, *more, **named):
        return io.StringIO("300000 100000") if path == quota else real_open(path, *more, **named)

    available_cores()  # imports
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(builtins, "open", fake_open)
    assert available_cores() == 3


def test_predicting_a_few_rows_does_not_import_joblib(taxotext, project, tmp_path):
    taxotext("train", project / "examples/tickets.csv", "-o", tmp_path / "m.taxo")
    command = ["-m", "taxotext", "predict", tmp_path / "m.taxo", project / "examples/new.csv"]
    done = subprocess.run([sys.executable, "-v", *command], capture_output=True, check=True)
    assert b"import 'numba'" in done.stderr
    assert b"import 'joblib'" not in done.stderr

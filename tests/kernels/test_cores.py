"""The number of cores is the number that may be used."""

import builtins
import io
import os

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

"""Kills, full disks, Ctrl-C and races. What was there stays whole, and a rerun makes it good."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from made_up import write_csv

TAXOTEXT = [sys.executable, "-m", "taxotext"]
TRAIN = ["train", "a.csv", "-o", "m.taxo", "--learner", "svm"]


@pytest.fixture
def folder(tmp_path, taxotext, monkeypatch):
    """With a corpus, and the model and predictions of an undisturbed run."""
    (folder := tmp_path / "dossier à moi").mkdir()
    monkeypatch.chdir(folder)
    write_csv(folder / "a.csv")
    taxotext(*TRAIN)
    taxotext("predict", "m.taxo", "a.csv", "-o", "out.csv")
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def start(*arguments, **options):
    return subprocess.Popen([*TAXOTEXT, *arguments], stderr=subprocess.PIPE, text=True, **options)


def test_a_process_killed_while_it_writes_leaves_the_old_output(folder, taxotext):
    before = contents(folder)
    with start("predict", "m.taxo", "-", "-o", "out.csv", stdin=subprocess.PIPE) as running:
        running.stdin.write("text\n" + "guitar melody concert\n" * 200_000)
        running.stdin.flush()
        while not any(path.stat().st_size for path in folder.glob(".*part*")):
            assert running.poll() is None
            time.sleep(0.01)
        running.kill()
    assert (folder / "out.csv").read_bytes() == before["out.csv"]
    taxotext("predict", "m.taxo", "a.csv", "-o", "out.csv")
    assert contents(folder).items() >= before.items()


@pytest.mark.parametrize(
    "command",
    [
        TRAIN,
        *(
            ["predict", "m.taxo", "a.csv", "-o", f"out.{ending}"]
            for ending in ("csv", "xlsx", "parquet")
        ),
        ["evaluate", "m.taxo", "a.csv", "--json", "--report", "page.html"],
    ],
)
def test_a_full_disk_is_an_error_that_changes_nothing(folder, command):
    def fill():  # past this size a write fails, as it does on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    before = contents(folder)
    with start(*command, preexec_fn=fill, stdout=subprocess.DEVNULL) as running:
        message = running.stderr.read()
    assert running.returncode == 1
    assert "free space" in message
    assert "Traceback" not in message
    assert contents(folder) == before


def test_ctrl_c_stops_a_long_training(folder, taxotext):
    write_csv(folder / "b.csv", 30_000)
    taxotext("train", "a.csv", "-o", "m.taxo", "--learner", "boost")  # compiles its kernels
    before = contents(folder)
    endless = "train", "b.csv", "-o", "m.taxo", "--learner", "boost", "--set", "rounds=10000000"
    with start(
        *endless, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as running:
        try:
            time.sleep(5)
            running.send_signal(signal.SIGINT)
            message = running.communicate(timeout=10)[1]  # the training would take hours
        finally:
            running.kill()
    assert running.returncode == 130
    assert "Traceback" not in message
    assert contents(folder) == before


def test_two_processes_compile_and_save_at_once(folder, tmp_path):
    before, cold = contents(folder), os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    both = [start(*TRAIN, env=cold) for _ in range(2)]
    messages = [running.communicate()[1] for running in both]
    assert [running.returncode for running in both] == [0, 0], messages
    assert "Compiling kernels" in "".join(messages)
    assert contents(folder) == before
    compiled = {path.name.partition(".")[0] for path in (tmp_path / "cache").rglob("*.nbi")}
    assert "svm" in compiled
    assert not compiled & {"boost", "postings", "search"}  # only what this run needs
    assert "Compiling" not in start(*TRAIN, env=cold).communicate()[1]

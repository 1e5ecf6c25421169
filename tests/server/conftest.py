import random
import subprocess
import sys

import pytest
from browsing import chromium
from serving import serving

TOPICS = {
    "Arts > Music": "guitar melody concert choir",
    "Arts > Film": "camera actor cinema director",
    "Science > <i &amp; Physics": "quantum laser photon atom",
}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("served"), random.Random(0)
    noise = " ".join(TOPICS.values()).split()
    rows = [
        f"{' '.join(draw.choices(words.split(), k=4))} {draw.choice(noise)} n{row},{label}\n"
        for label, words in TOPICS.items()
        for row in range(400)
    ]
    (folder / "data.csv").write_text("text,label\n" + "".join(rows))
    command = [sys.executable, "-m", "taxotext", "train", "data.csv", "-o", "model.taxo"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "model.taxo"


@pytest.fixture(scope="session")
def server(model):
    with serving(model) as client:
        yield client


@pytest.fixture
def browser(tmp_path):
    with chromium(tmp_path) as opened:
        yield opened

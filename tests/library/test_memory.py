import subprocess
import sys

import numpy as np


def test_a_jobs_peak_is_its_own_and_not_its_parents():
    held = np.ones(400_000_000, np.uint8)
    script = "from taxotext.memory import peak_bytes; b'x' * 10**8; print(peak_bytes())"
    peak = int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout)
    assert 10**8 < peak < held.nbytes

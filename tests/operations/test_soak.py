import subprocess
import sys

from tests.support import ROOT


def test_fifty_kills_and_crashes_change_nothing_and_no_reader_sees_half_a_day():
    soak = subprocess.run([sys.executable, ROOT / "benchmarks/soak.py", "50"], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stdout + soak.stderr
    assert "saw 0 half days" in soak.stdout

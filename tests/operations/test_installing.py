"""`stance demo` from a copy that is installed outside the checkout."""

import os
import pwd
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT

FIGURES = re.compile(r"^(?:2024-03-\d\d|period) +[\d.]+% +[\d.]+%", re.MULTILINE)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_alone_runs_a_week_through_the_dag(wheel, db, tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "zipfile", "--extract", wheel, site], check=True)
    assert {"sql", "dags", "plugins"} <= {path.name for path in (site / "stance_tasks").iterdir()}
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-m", "stance_tasks", "demo"], cwd=site, env=environment, text=True
    )
    assert "simulated" in printed
    assert len(FIGURES.findall(printed)) == 8
    assert db.value("SELECT sum(posts + reposts) FROM results.coverage WHERE state = 'complete'") == 42000


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can try both users")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_fresh_install_runs_the_demo_as_root_and_as_an_ordinary_user(wheel, origin):
    uv = ROOT / ".tools/bin/uv"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        # The system's Python, because an ordinary user may not reach one in root's home.
        subprocess.run([uv, "venv", "--python", "/usr/bin/python3", folder / "venv"], check=True)
        package = wheel if origin == "wheel" else f"git+{ROOT.as_uri()}"
        subprocess.run([uv, "pip", "install", "--python", folder / "venv", "--compile-bytecode", package], check=True)
        for user in map(pwd.getpwnam, ("root", "nobody")):
            home = folder / user.pw_name
            home.mkdir(0o700)
            os.chown(home, user.pw_uid, user.pw_gid)
            as_user = {
                "user": user.pw_uid,
                "group": user.pw_gid,
                "cwd": home,
                "env": {"HOME": str(home), "PATH": os.defpath},
            }
            try:
                printed = subprocess.check_output([folder / "venv/bin/stance", "demo"], text=True, **as_user)
            finally:
                subprocess.run([folder / "venv/bin/stance", "down"], check=True, **as_user)
            assert len(FIGURES.findall(printed)) == 8

"""The package as users get it: built, installed away from the checkout, and run."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.dashboard import Dashboard
from tests.planted import write_study

ROOT = Path(__file__).resolve().parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next(source.glob("dist/*.whl"))


def from_git(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "test"]):
        run("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_the_installed_package_runs_the_main_job(requirement, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    leftovers = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__", "tests")
    shutil.copytree(ROOT, source, ignore=leftovers)
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    # A path in a .pth file lends this environment's libraries, but not its editable genequilt.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin/python"
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-I", "-m", "pip", *install, requirement(source))
    shutil.rmtree(source)

    def shipped(root):
        files = (path for part in ("core", "app", "assets") for path in (root / part).rglob("*"))
        return {
            path.relative_to(root)
            for path in files
            if path.is_file() and "__pycache__" not in path.parts
        }

    assert shipped(packages / "genequilt") == shipped(ROOT)
    command = [python, "-I", environment / "bin/genequilt"]
    flags = ["--gene-sets", "yeast-go", "--out", "out", "--data-dir", "library"]
    link = run(*command, "kmeans", write_study(tmp_path)[0], *flags, cwd=tmp_path).splitlines()[-1]
    with Dashboard(tmp_path / "library", command=command) as dashboard:
        tile = f"/api/results/{link.split('?')[0].split('/')[-1]}/tiles/none/0/0"
        for path, expected in {
            link: b"main.mjs",
            "/assets/heatmap/viewer.mjs": b"class Heatmap",
            tile: b"",
        }.items():
            with urlopen(dashboard.address + path, timeout=120) as response:
                content = response.read()
            assert expected in content
        assert len(content) == 160 * 12

"""Follows the README and the tutorials as a reader would. tests/docs builds and runs the C++ tutorial."""

import os
import re
import shutil
from pathlib import Path

import pytest
import vicinal

PROJECT = Path(__file__).parents[2]
TUTORIALS = PROJECT / "docs" / "tutorials"


def blocks(page):
    """Each as (its language, its text)."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def follow(run_python, tmp_path, monkeypatch):
    """Runs a page's Python and shell blocks in order, in an empty folder. They must print each of its text blocks."""
    monkeypatch.chdir(tmp_path)

    def run(page, **variables):
        script = ["import subprocess"]
        for language, code in blocks(page):
            if language == "python":
                script.append(code)
            elif language == "sh":
                script.append(f"subprocess.run(['sh', '-ec', {code!r}], check=True)")
        assert len(script) > 1
        Path("page.py").write_text("\n".join(script))
        output = run_python("-W", "ignore", "page.py", OMP_NUM_THREADS="1", **variables)
        for language, text in blocks(page):
            assert language != "text" or text in output

    return run


def test_the_readme(capsys):
    (code,) = (code for language, code in blocks(PROJECT / "README.md") if language == "python")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print.*  # (.*)", code, re.MULTILINE)


def test_speeding_up_a_potential(follow):
    follow(TUTORIALS / "pytorch-potential.md")


def test_analysing_a_trajectory(follow):
    path = os.pathsep.join([str(Path(vicinal.__file__).parents[2] / "bin"), os.environ["PATH"]])  # A build's first.
    if not shutil.which("vicinal", path=path):
        pytest.skip("needs the command")
    follow(TUTORIALS / "trajectory.md", PATH=path)

"""The stubs, the version and the notebook."""

import re
import subprocess
import sys

import nbformat
from conftest import ROOT
from nbclient import NotebookClient

import zeckon


def test_the_stubs_are_those_of_the_compiled_module() -> None:
    command = [sys.executable, "-m", "mypy.stubtest", "zeckon._native"]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout


def test_the_wheel_has_the_version_of_the_library() -> None:
    manifest = (ROOT / "python/Cargo.toml").read_text()
    assert re.findall(r'^version = "(.*)"', manifest, flags=re.MULTILINE) == [zeckon.__version__]


def test_the_tour_runs_and_shows_what_it_says() -> None:
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if "data" in output]
    assert sum("image/png" in data for data in shown) == 2
    assert sum("text/html" in data for data in shown) == 5
    assert any("It loses this game: 1+1->2" in output.get("text", "") for output in outputs)
    assert shown[-1]["text/plain"] == "True"

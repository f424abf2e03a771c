from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

LESSONS = Path(__file__).parents[2] / "experiments" / "lessons"


@pytest.mark.parametrize("number", [1, 2, 3])
def test_the_lesson_runs_and_draws_its_plots(number, tmp_path):
    (path,) = LESSONS.glob(f"{number}_*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []

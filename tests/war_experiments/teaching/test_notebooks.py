import re

import nbformat
import pytest
from nbclient import NotebookClient

from war_experiments.teaching.notebooks import copy_lessons

pytestmark = pytest.mark.extras

FOLDED_CODE = re.compile(r"<details>.*```python\n(.*)```.*</details>", re.DOTALL)
PREPARE = """
import gc
from numba.core.dispatcher import Dispatcher
from war_env.precompile import compile_all

def compiled():
    kernels = (one for one in gc.get_objects() if issubclass(type(one), Dispatcher))
    return {(one.__name__, types) for one in kernels for types in one.signatures}

compile_all()
prepared = compiled()
"""


def run(notebook, folder):
    """Every cell, as a student's "Run all" does: the experiments are tagged `skip-execution`."""
    resources = {"metadata": {"path": folder}}
    NotebookClient(notebook, timeout=600, resources=resources, skip_cells_with_tag="none").execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


# What each lesson's prose says of its own figures.
CLAIMS = {
    1: """
assert results[0].score == max(result.score for result in evenings)
assert results[-1].verdict == "no_edge"
assert ours > textbook
gaps = {}
for rules in titles:
    tied, laid = lift_cards(rules)
    gaps[rules] = np.ptp(laid[tied == 14].mean(axis=0))
assert gaps["ordered"] > 5 * gaps["choose"]
""",
    2: """
assert loss(history[9]) > 1.1 * loss(history[-1])
assert abs(loss(history[-1]) / loss(slot_blind) - 1) < 0.01
assert retest.verdict == "no_edge" and trials[best].score > retest.high
""",
    3: """
(low_war, high_war), (low_game, high_game) = (panel.containers[0].datavalues for panel in panels)
assert abs(high_war / low_war - 1) < 0.1
assert high_game > 1.3 * low_game
""",
}


@pytest.mark.parametrize(("number", "plots", "solutions"), [(1, 3, 4), (2, 7, 3), (3, 4, 3)])
def test_the_lesson_and_its_solutions_show_what_they_say(
    number, plots, solutions, tmp_path, monkeypatch
):
    monkeypatch.setenv("WAR_LESSON_SEED", "1")
    notebook = nbformat.read(copy_lessons(tmp_path).files[number - 1], as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    folded = [code for cell in notebook.cells for code in FOLDED_CODE.findall(cell.source)]
    assert len(folded) == solutions
    after = [CLAIMS[number], *folded, "assert compiled() == prepared, compiled() - prepared"]
    notebook.cells.insert(0, nbformat.v4.new_code_cell(PREPARE))
    notebook.cells += map(nbformat.v4.new_code_cell, after)

    outputs = run(notebook, tmp_path)
    assert outputs[0].text == "Your seed is 1.\n"
    assert sum("image/png" in output.get("data", {}) for output in outputs) == plots
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_each_student_draws_a_seed_of_their_own(tmp_path, monkeypatch):
    monkeypatch.delenv("WAR_LESSON_SEED", raising=False)
    seeds = set()
    for path in 2 * copy_lessons(tmp_path).files:
        student = {}
        exec(nbformat.read(path, as_version=4).cells[1].source, student)
        seeds.add(student["SEED"])
    assert len(seeds) == 6

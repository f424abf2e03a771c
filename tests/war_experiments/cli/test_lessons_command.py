import json

import pytest


def test_it_writes_three_notebooks_and_shows_no_answer(war, tmp_path):
    done = war("lessons", "my class/week 1")
    notebooks = sorted((tmp_path / "my class/week 1").iterdir())
    assert [path.name[0] + path.suffix for path in notebooks] == ["1.ipynb", "2.ipynb", "3.ipynb"]
    assert all(json.loads(path.read_bytes())["cells"] for path in notebooks)
    assert "jupyter lab" in done.stdout
    assert not any(word in done.stdout + done.stderr for word in ("edge", "%", "points"))


def test_an_edited_notebook_is_replaced_only_by_force(war, tmp_path):
    first, second, third = json.loads(war("lessons", ".", "--json").stdout)["files"]
    shipped = (tmp_path / first).read_bytes()
    (tmp_path / first).write_text("my work")
    (tmp_path / second).unlink()

    again = json.loads(war("lessons", ".", "--json").stdout)
    assert (again["files"], again["kept"]) == ([second, third], [first])
    assert (tmp_path / first).read_text() == "my work"
    assert (tmp_path / second).exists()

    assert "Kept" not in war("lessons", ".", "--force").stdout
    assert (tmp_path / first).read_bytes() == shipped


@pytest.mark.parametrize(("arguments", "cause"), [([], "DIR"), (["notes"], "is a file")])
def test_bad_input_ends_in_one_line(war, tmp_path, arguments, cause):
    (tmp_path / "notes").write_text("mine")
    (line,) = war("lessons", *arguments, status=2).stderr.splitlines()
    assert cause in line

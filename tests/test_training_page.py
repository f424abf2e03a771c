import pytest

from helpers import DOCS, run_examples

pytestmark = pytest.mark.training


def test_the_training_pages_examples_run(tmp_path):
    assert run_examples(DOCS / "training.md", tmp_path) > 0

"""The manual's examples run, and `help()` and the reference cover the public interface."""

import dataclasses
import importlib
import inspect
import pydoc
import re

import pytest

import documented
from helpers import DOCS, run_examples
from war_env import BatchEnv, Rules, war_v0
from war_env.gym_env import WarEnv
from war_env.settings import Keywords, Settings
from war_env.vector_env import WarVectorEnv

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if "```python" in page.read_text("utf-8")]
NAMES = documented.public_names()


@pytest.mark.slow
# The training page needs torch, so test_training_page.py runs it.
@pytest.mark.parametrize(
    "page", [p for p in WITH_EXAMPLES if p.stem != "training"], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    assert run_examples(page, tmp_path) > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize(
    "name", [name for name, found in documented.surface(NAMES).items() if found is not None]
)
def test_a_docstring_names_every_argument(name):
    owner, _, member = name.rpartition(".")
    value = NAMES[name] if name in NAMES else getattr(NAMES[owner], member)
    text = inspect.getdoc(value)
    assert text
    assert not text.startswith(f"{member}(")  # What a dataclass without a docstring is given.
    for parameter in inspect.signature(value).parameters.values():
        if parameter.name != "self" and parameter.kind not in (
            parameter.VAR_KEYWORD,
            parameter.VAR_POSITIONAL,
        ):
            assert re.search(rf"\b{parameter.name}\b", text), parameter.name


@pytest.mark.parametrize("module", documented.MODULES)
def test_dir_and_the_reference_list_every_public_name(module):
    package, page = importlib.import_module(module), (DOCS / "reference.md").read_text("utf-8")
    assert set(package.__all__) <= set(dir(package))
    assert [name for name in package.__all__ if not re.search(rf"[`.]{name}[`(]", page)] == []


@pytest.mark.parametrize(
    "make", [war_v0.env, war_v0.raw_env, war_v0.parallel_env, WarEnv, WarVectorEnv, BatchEnv]
)
def test_help_on_an_env_is_its_manual(make):
    text, parameters = pydoc.render_doc(make), inspect.signature(make).parameters
    for part in ("Action space:", "Observation space:", "Rewards:", "Episode end:", "war_flip: "):
        assert part in text
    assert (parameters["war_flip"].default, parameters["peek_rate"].default) == ("mixed", 1)


def test_editors_know_every_keyword():
    fields = {field.name for kind in (Settings, Rules) for field in dataclasses.fields(kind)}
    assert set(Keywords.__annotations__) == fields - {"rules"}


def test_a_switch_is_shown_without_a_value(war):
    for command in ((), ("duel",)):
        lines = war(*command, "--help").stdout.splitlines()
        switches = [line for line in lines if re.search("--(json|help|version) ", line)]
        assert len(switches) == 2
        assert "bool" not in "".join(switches).lower()

import yaml

from helpers import DOCS
from war_env import __version__


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((DOCS.parent / "CITATION.cff").read_bytes())["version"] == __version__

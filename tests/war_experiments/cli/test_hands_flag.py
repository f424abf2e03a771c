import json

import pytest

from war_experiments.cli.hands_flag import rules_and_hands
from war_experiments.cli.options import RuleFlags

HANDS = [[14, 10, 2], [13, 11, 3]]


@pytest.mark.parametrize("command", ["watch", "play", "simulate --games 10"])
def test_commands_say_what_they_skipped_and_json_stays_one_object(war, tmp_path, command):
    (tmp_path / "h.csv").write_text("# a\nOur game\nAnn,Bo,notes\nA,K,checked\n10,J,\n2,3,")
    done = war(*command.split(), "--hands", "h.csv", "--json")
    assert isinstance(json.loads(done.stdout), dict)
    assert "war: h.csv, line 2: skipped 'Our game' as a title\n" in done.stderr
    assert "war: h.csv, line 3: skipped column 3 ('notes'), which has no card\n" in done.stderr


def test_a_skipped_title_is_named_before_the_error_that_it_leads_to(war, tmp_path):
    (tmp_path / "h.txt").write_text("A foo\n2 3\n4 5")
    done = war("simulate", "--hands", "h.txt", "--players", 3, status=2)
    assert done.stderr.splitlines() == [
        "war: h.txt, line 1: skipped 'A foo' as a title",
        "war: error: h.txt, line 3: there are 2 hands, but --players is 3",
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("# Our game\nAnn,Bo\nA,K\n10,J\n2,3", []),
        ("Our game\nFriday\nA 10 2\nK J 3", [(1, "Our game"), (2, "Friday")]),
        ('\nOur game\n{"hands": [[14, 10, 2], [13, 11, 3]]}', [(2, "Our game")]),
    ],
)
def test_each_title_is_named_once_and_nothing_else_is(tmp_path, capsys, text, titles):
    file = tmp_path / "h.txt"
    file.write_text(text)
    assert rules_and_hands(RuleFlags(None, {}), file)[1] == HANDS
    assert capsys.readouterr().err.splitlines() == [
        f"war: {file}, line {line}: skipped '{title}' as a title" for line, title in titles
    ]

import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from war_env import HandsError, parse_hands

HANDS = [[14, 10, 2], [13, 11, 3]]
FORMS = [
    "A 10 2\nK J 3",
    "A 10 2 / K J 3",
    "A,10,2\nK,J,3",
    "A;10;2\nK;J;3",
    "A\t10\t2\nK\tJ\t3",
    "AS 10h 2d\nKc JH 3s",
    "As Th 2d\nkc jh 3s",
    "A♠ 10♡ 2♦\ufe0f\nK♣ J♥ 3♢",
    "Ace of Spades, Ten of Hearts, two of clubs\nking, jack, 3 of clubs",
    "14 10 2\n13 11 3",
    "14.0,10.0,2.0\n13.0,11.0,3.0",
    "1.4E+01,1.0E+01,2.0E+00\n1.3E+01,1.1E+01,3.0E+00",
    "14,0;10,0;2,0\n13,0;11,0;3,0",
    "Ann: A 10 2\nBo: K J 3",
    "Ann: A 10 2 / Bo: K J 3",
    "Player #1: A 10 2\nPlayer #2: K J 3",
    "The first of all the players: A 10 2\nBo: K J 3",
    "Player 1:\n14\n10\n2\n\nPlayer 2:\n13\n11\n3",
    "3\nAS\n10H\n2D\n3\nKC\nJH\n3S",
    "3\nAS 10H 2D\n3 KC JH 3S",
    "3\n14 10 2\n3\n13 11 3",
    "6\n3 14 10 2\n3 13 11 3",
    "6\n3 A 10 2\n3 K J 3",
    "6\n3\nAS\n10H\n2D\n3\nKC\nJH\n3S",
    "AT2\nKJ3",
    "a102 / kj3",
    "Ann: AsTh2d\nBo: KcJh3s",
    "HASTD2\nCKHJS3",
    "HA ST D2\nCK HJ S3",
    "Ann,Bo\nHA,CK\nS10,HJ\nD2,S3",
    "Ann,Bo,notes\nA,K,checked\n10,J,\n2,3,",
    "H1,H2\nA,K\n10,J\n2,3",
    "Ann,DJ\nA,K\n10,J\n2,3",
    "AJ,TJ\nA,K\n10,J\n2,3",
    "| Ann | Bo |\n|---|---|\n| A | K |\n| 10 | J |\n| 2 | 3 |",
    '["AT2", "KJ3"]',
    "Ann,Bo\nA,K\n10,J\n2,3",
    "Player 1;Player 2\nA;K\n10;J\n2;3",
    '"Smith, Ann",Bo\nA,K\n10,J\n2,3',
    ",Ann,Bo\n,A,K\n,10,J\n,2,3",
    '[["A", 10, 2], ["K", "J", 3]]',
    '{"hands": [[14, 10, 2], [13, 11, 3]]}',
    '{\n "format": 1,\n "hands": [\n  [14, 10.0, 2],\n  [13, 11, 3]\n ],\n "winner": null\n}',
    '{"Ann": ["AS", "10H", "2D"], "Bo": "K J 3"}',
    "[['A', 10, 2], ['K', 'J', 3],]",
    '["A", 10, 2]\n["K", "J", 3]',
]


def each_line(change):
    return lambda text: "\n".join(change(line) for line in text.split("\n"))


HARMLESS = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "utf-8": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: f"# Zoë’s game\n{text}".encode("cp1252", "ignore"),  # noqa: RUF001
    "crlf": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n") + "\n\n",
    "comments": lambda text: "# K Q\n" + each_line(lambda line: f"{line} # A, 2\n#x")(text),
    "title": lambda text: f"Hands for lesson 3 on Friday\n{text}",
    "title with a colon": lambda text: f"Hands:\n\n{text}",
    "title with a time": lambda text: f"War night\nSaved 2026-01-02 10:30\n{text}",
    "code fence": lambda text: f"```text\n{text}\n```",
    "stray spaces": each_line(lambda line: f"  {line.replace(' ', '  ')} "),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
}


@pytest.mark.parametrize("change", HARMLESS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_hands_however_it_is_saved(form, change):
    assert parse_hands(HARMLESS[change](form)) == HANDS


@pytest.mark.parametrize(
    ("text", "hands"),
    [
        ('"A","10","2"\n"K","J","3"', HANDS),
        ("“A 10 2”\n'K J 3'", HANDS),
        ("A,10,2,,\nK,J,3,,\n,,,,", HANDS),
        ("Our game,,\nAnn,Bo,\nA,K,\n10,J,\n2,3,", HANDS),
        ("sep=;\nAnn;Bo\nA;K\n10;J\n2;3", HANDS),
        ("14\n10\n2\n\n13\n# not a blank line\n11\n3", HANDS),
        ("Ann,Bo\nA K\n10 J\n2 3", HANDS),
        ("Ann,Bo\nA,K\n,J\n,3", [[14], [13, 11, 3]]),
        ("Ann,Bo\nA,K\n10\n2,", [[14, 10, 2], [13]]),
        ("Joker A A\n2", [[15, 14, 14], [2]]),
        ("1 2\n63", [[1, 2], [63]]),
        ("1\nAS\n\n1\nJoker", [[14], [15]]),
        ("5\n2 5 1\n3 2 4 3", [[5, 1], [2, 4, 3]]),
        ("3\n14\n10\n2\n3\n13\n11\n3", HANDS),
        ("26" + " 5" * 26 + "\n26" + " 6" * 26, [[5] * 26, [6] * 26]),
        ("80\n40" + " 5" * 40 + "\n40" + " 6" * 40, [[5] * 40, [6] * 40]),
        ("2\n5\n\n6\n1\n7", [[2, 5], [6, 1, 7]]),
        ("3 5\n6 7\n1 9", [[3, 5], [6, 7], [1, 9]]),
        ("3\n5 6 7", [[3], [5, 6, 7]]),
        ("2 2\n3 4\n5 6", [[2, 2], [3, 4], [5, 6]]),
        ("2 5 6 / 2 7 8", [[2, 5, 6], [2, 7, 8]]),
        ("AKQ\n987\nJJ2", [[14, 13, 12], [9, 8, 7], [11, 11, 2]]),
        ("AT2\n10", [[14, 10, 2], [10]]),
        ("Hands\nAT2\nKJ3", HANDS),
        ("Ann,notes,Bo\nA,see: 2,K\n10,n/a,J\n2,,3", HANDS),
        ("Ann,Bo,notes\nA,K,\n10,J,\n2,3,", HANDS),
        (b"Ann,Bo,notes\nA,K,checked\0\n10,J,\n2,3,", HANDS),
        ("3\n2 5 6\n1 7", [[5, 6], [7]]),
        ("2\n5\n6\n1\n7\n\n1\n8", [[2, 5, 6, 1, 7], [1, 8]]),
        ("Aces\nA\n10\n2\n\nK\nJ\n3", HANDS),
        ("Ann,Bo,seen\nA,K,ok\n10,J,no\n2,3,ok", HANDS),
        ("Ann,Bo\nA,K\n10,J,checked\n2,3", HANDS),
        ("Notes,Ann,Bo\ngood,A,K\nfair,10,J\nbad,2,3", HANDS),
        ("1st,2nd\nA,K\n10,J\n2,3", HANDS),
        ("Jack: A 10 2\nBo: K J 3", HANDS),
        ("Seed: 7\nAnn: A 10 2\nBo: K J 3", HANDS),
        ("Lesson 3\nA K\n2 3", [[14, 13], [2, 3]]),
        ("Kings\n=====\nA 10 2\nK J 3", HANDS),
        ("2026-01-02\nA 10 2\nK J 3", HANDS),
        ("手札\nA 10 2\nK J 3", HANDS),
        ("Players: 2\nAnn: A 10 2\nBo: K J 3", HANDS),
        ("Title: lesson 3\nAnn: A 10 2\nBo: K J 3", HANDS),
        ("Hands, Friday\nA,10,2\nK,J,3", HANDS),
        ("Ann: 2\nBo: 3\nCy: 4", [[2], [3], [4]]),
        ("(A, 10, 2)\n(K, J, 3)", HANDS),
        ("A game\nA 10 2\nK J 3", HANDS),
        ("♠A ♥10 2 ♦\nK♣J♥3♠", HANDS),
    ],
)
def test_forms_that_could_be_confused(text, hands):
    assert parse_hands(text) == hands


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 3\n1S 4", "line 2: 1 may mean an ace here; for an ace, write A or 14"),
        ("1 3\nK 4", "line 1: 1 may mean an ace"),
        ("A 10 Z\nK J 3\n2 2 2", "line 1: 'Z' is not a card"),
        ("A 10 2\nK J 3\nthat is all", "line 3: 'that' is not a card"),
        ("Ann: A Z\nBo: K\nCy: 2", "line 1: 'Z' is not a card"),
        ("64 2\nK J\n3 4", "line 1: '64' is not a card"),
        ("A,10,0\nK,J,3", "line 1: '0' is not a card"),
        ("A 2.5 3\nK J", "line 1: '2.5' is not a card"),
        ("A Zed\nK J", "line 1: 'Zed' is not a card, so this line is a title"),
        ("1O\n5\n6\n\n3\n4\n7", "line 1: '1O' is not a card"),
        ("Our game\n1O\n5\n\n3\n4", "line 2: '1O' is not a card"),
        ("A X\n2 3\n4 5", "line 1: 'X' is not a card"),
        ("Quen\nKing\n\nTwo\nSix", "line 1: 'Quen' is not a card"),
        ("Ace Kign\n2 3\n4 5", "line 1: 'Kign' is not a card"),
        ("KHH\n5S\n\n3D\n4D", "line 1: 'KHH' is not a card"),
        ("A nan nan\n2 3 4\n5 6 7", "line 1: 'nan' is not a card"),
        ("Ann: Ace Kng\nBo: 2 3\nCy: 4 5", "line 1: 'Kng' is not a card"),
        ("Ann: A X\n2 3\n4 5", "line 1: 'X' is not a card"),
        ("Player 1:\nPlayer 2: K\nPlayer 3: 2", "line 1: hand 1 is empty"),
        ('A X\n[["K"], [2]]', "line 1: 'X' is not a card"),
        ("A: 10;2\nK;J;3", "line 1: 'A' may be cards or a name"),
        ("A 10 2 Bo: K J\nCy: 4 5", "line 1: 'A 10 2 Bo' may be cards or a name"),
        ("A/10/2\nK/J/3", "line 1: / may part cards or hands"),
        ("AKQ\n2 3\n4 5", "line 1: 'AKQ' is not a card"),
        ("AKQX\nKJ3\nQQ2", "line 1: 'AKQX' is not a card"),
        ("XSJ\nH7CJ\nDJC6", "line 1: 'XSJ' is not a card"),
        ("Ann,Bo,Cy\n?,K,2\n,3,4", "line 2: '?' is not a card"),
        ("::Joker", "line 1"),
        ("26" + " 5" * 25 + "\n26" + " 6" * 26, "line 1: the leading numbers may be counts"),
        ("52" + "\n5" * 26 + "\n" + "\n6" * 26, "line 1: the leading numbers may be counts"),
        ("3\n2\n8\n9\n1\n3", "'8 9 / 3', and with no total they give '2 8 9 / 3'"),
        ("KngQCKC\nQH8S\n4CQS", "line 1: 'KngQCKC' is not a card"),
        (":\n3K", "line 1: there is only one hand"),
        ("2\n" * 1001, "line 1001: 1001 lines are too many for 128 cards"),
        ("AA\n5\n\n3\n4", "line 1: 'AA' is not a card"),
        ("AT2\n23", "line 2: 23 may be one card or two"),
        ("64\n72", "line 1: '64' is not a card"),
        ("HA S1\nCK HJ", "line 1: 1 may mean an ace"),
        ("Ann,Bo\n1O,X\n2,3\n4,5", "line 2: '1O' is not a card"),
        ("1O,X\n2,3\n4,5", "line 1: '1O' is not a card"),
        ("64,65\n2,3\n4,5", "line 1: '64' is not a card"),
        ("Ann,Jack\nA,K\n10,J", "line 1: 'Jack' may be a card or a name"),
        ("DJ,CJ\nA,K\n10,J", "line 1: 'DJ' may be a card or a name"),
        ("Ann Jack\nA K\n10 J", "line 1: this may be a title or a header"),
        ("Player 1 Player 2\nA K\n10 J", "line 1: this may be a title or a header"),
        ("Ann,Bo,Cy\nA,K,1O\n2,3,", "line 2: '1O' is not a card"),
        ("Ann,Bo,Cy\nA,K,Quen\n2,3,", "line 2: 'Quen' is not a card"),
        ("Ann,Bo,Cy\nA,K,Sevn\n2,3,", "line 2: 'Sevn' is not a card"),
        ("Ann,Bo,notes\nA,K,checked\n2,3,A", "line 2: 'checked' is not a card"),
        ("who,top,next\nAnn,A,10\nBo,K,J", "line 1: column 1 ('who') is not a player's"),
        ("top,next,name\nA,10,Ann\nK,J,Bo", "line 1: column 3 ('name') is not a player's"),
        ("card 1,card 2\nA,10\nK,J", "line 1: column 1 ('card 1') is not a player's"),
        ("round,Ann,Bo\n1,5,6\n2,7,8", "line 1: column 1 ('round') is not a player's"),
        ("3\nAS\n1OH\n2D\n3\nKC\nJH\n3S", "line 3: '1OH' is not a card"),
        ("A\nA", "line 2: this was read as one card a line, which makes only one hand"),
        ("A\nA", "as in A / A"),
        ("[[0x" + "f" * 5000 + "], [2]]", "line 1: this is not valid JSON"),
        ("{0x" + "f" * 5000 + ": [2], 1: [3]}", "line 1: this is not valid JSON"),
        ("[[0x" + "f" * 5000 + " + 1j], [2]]", "line 1: this is not valid JSON"),
        ('[["2" "3"], ["4"]]', "line 1: this is not valid JSON"),
        ("{'Ann': [2], 'Ann': [3], 'Bo': [4]}", "line 1: this is not valid JSON"),
        (
            "Ann Bo\nA K\n10 J",
            "line 1: this may be a title or a header of columns; begin a title with #, or put",
        ),
        ("Ann,Bo\nA,K\n,J\n2,3", "line 4: the column 'Ann' has a gap"),
        ("Ann,Bo\nA K\n10", "line 3: with spaces alone"),
        ("Ann,Bo,Cy\nA,K,\n10,J,", "line 1: hand 3 is empty"),
        (",Ann,Bo\n0,A,K", "line 2: '0' is in a column that has no name"),
        ("Ann: A 10\n2\nBo: K", "line 2: the other hands have names"),
        ("Ann,Bo\n#N/A,K\n10,J", "line 2: #N/A is a spreadsheet's error"),
        ("A,#DIV/0!,2\nK,J,3", "line 1: #DIV/0! is a spreadsheet's error"),
        ("Ann: AK QJ\nBo: 2 3\nCy: 4 5", "line 1: 'AK' is not a card"),
        ("Ann,Bo,Cy\nA,K\n10,J", "line 1: hand 3 is empty"),
        ("Ann,Bo\nA,K\n10,J,4\n2,3", "line 3: '4' is in a column that has no name"),
        ("1) 14 10 2\n2) 13 11 3", "line 1: '1)' is not a card"),
        ("", "line 1: there is no hand"),
        ("\nA 10 2", "line 2: there is only one hand"),
        ("3\nAS\n10H\n2D\n3\nKC\nJH", "only one hand"),
        ("2 3\n" * 9, "line 9: there are 9 hands; the most is 8"),
        ("Ann: A\nBo:", "line 2: hand 2 is empty"),
        ("Ann:\nBo: K", "line 1: hand 1 is empty"),
        ("A / / K", "line 1: hand 2 is empty"),
        ("2 " * 100 + "\n" + "3 " * 29, "line 2: there are 129 cards; the most is 128"),
        ("2 3\n4 5" + " " * 1_000_000, "over 1 MB"),
        ('[[14, 10],\n [13, "Z"]]', "line 2: 'Z' is not a card"),
        ("[[14, true], [13]]", "line 1: 'True' is not a card"),
        ("[[14, 10],\n [13", "line 2: this is not valid JSON"),
        ('{"hands": 3}', "must be a list of hands"),
        ("[" * 100_000, "line 1"),
        (b"PK\x03\x04...", "save it as CSV"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_is_refused_gets_the_line_and_the_cause(text, message):
    with pytest.raises(HandsError, match=re.escape(message)) as caught:
        parse_hands(text)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("text", "as_counts", "as_cards"),
    [
        ("2 5 6\n2 7 8", "5 6 / 7 8", "2 5 6 / 2 7 8"),
        ("2\n5\n6\n\n1\n7", "5 6 / 7", "2 5 6 / 1 7"),
        ("7\n2 5 6\n2 7 8", "5 6 / 7 8", "7 / 2 5 6 / 2 7 8"),
        ("4\n2 5 6\n2 7", "5 6 / 7", "4 / 2 5 6 / 2 7"),
        ("4\n5 6\n7 8", "5 6 / 7 8", "4 / 5 6 / 7 8"),
        ("2\n5 6 7\n8 9", "5 6 7 / 8 9", "2 / 5 6 7 / 8 9"),
        ("3 2\n5 6 7\n8 9", "5 6 7 / 8 9", "3 2 / 5 6 7 / 8 9"),
        ("2\n5 6\n3\n7 8", "5 6 / 7 8", "2 / 5 6 / 3 / 7 8"),
        ("3 5S 6H\n2 7C 8D", "5 6 / 7 8", "3 5 6 / 2 7 8"),
        ("Ann: 2 5S 6H\nBo: 2 7C 8D", "5 6 / 7 8", "2 5 6 / 2 7 8"),
        ("5\n5S\n6H\n\n7C\n8D", "5 6 / 7 8", "5 5 6 / 7 8"),
    ],
)
def test_numbers_that_may_be_counts_or_cards_get_both_readings(text, as_counts, as_cards):
    both = f"as counts they give '{as_counts}', and as cards they give '{as_cards}'"
    with pytest.raises(HandsError, match=f"line 1: .*{both}"):
        parse_hands(text)


def test_parse_hands_prints_nothing_about_what_it_skips(capsys, recwarn):
    assert parse_hands("Our game\nAnn,Bo,notes\nA,K,checked") == [[14], [13]]
    assert capsys.readouterr() == ("", "")
    assert not recwarn


def test_the_number_of_hands_must_fit_the_players():
    with pytest.raises(HandsError, match="line 2: there are 2 hands, but players is 3"):
        parse_hands(FORMS[0], players=3)


PIECES = [
    *"AKT123 ,;:/#\t\n\n\"'[]{}♠.0",
    "10",
    "Joker",
    "of",
    "clubs",
    "Ann",
    "AS",
    '"hands"',
    "²",
    "\0",
]


@st.composite
def damaged_forms(draw):
    text = draw(st.sampled_from(FORMS))
    start = draw(st.integers(0, len(text)))
    return (
        text[:start]
        + draw(st.sampled_from(["", *PIECES]))
        + text[start + draw(st.integers(0, 4)) :]
    )


@pytest.mark.slow
@settings(max_examples=5000, derandomize=True, deadline=None, database=None)
@given(
    st.text()
    | st.binary()
    | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
    | damaged_forms()
)
def test_any_text_gives_hands_or_the_parsers_own_error(text):
    try:
        hands = parse_hands(text)
    except HandsError as error:
        assert re.fullmatch(r"line [1-9]\d*: .+", str(error))  # noqa: PT017
    else:
        assert 2 <= len(hands) <= 8
        assert sum(map(len, hands)) <= 128
        assert all(
            hand and all(type(rank) is int and 1 <= rank <= 63 for rank in hand) for hand in hands
        )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_very_short_file_with_suits_is_read_in_its_encoding(encoding):
    assert parse_hands("3♠ / Q♠".encode(encoding)) == [[3], [12]]


def test_a_stray_quote_does_not_turn_a_header_into_a_title():
    assert parse_hands('"Ann,Bo\nA,K\n10,J\n2,3') == [[14, 10, 2], [13, 11, 3]]

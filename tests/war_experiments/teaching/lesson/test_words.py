"""What the lesson and its rival say follows from the games that were played."""

import pytest

from helpers import stored_json

pytestmark = pytest.mark.extras

END = stored_json("release-0.3.0", "lesson-places")["ending"]["place"]
((KEY, RESULTS),) = END["results"].items()


def result(score, half_width, games):
    return {"score": score, "low": score - half_width, "high": score + half_width, "games": games}


def hundreds(*wins):
    return {"hundreds": [result(won / 100, 0.13, 100) for won in wins]}


def million(*figures):
    return {"million": {"milestones": [], "latest": result(*figures), "stopped": True}}


def boast(won, games, **more):
    return {"boast": {"won": won, "games": games, "score": won / games, "trail": [], **more}}


def attempt(score, **more):
    return {"attempts": [result(score, 0.018, 4000) | {"system": END["unmixedDraft"], **more}]}


def retested(score):
    return {"champion": END["champion"] | {"fresh": result(score, 0.006, 50_000)}}


def sandbox(mixed, marked, *figures):
    settings = {"mixed": mixed, "marked": marked, "games": figures[-1]}
    return {"sandbox": {"settings": settings, "runs": [result(*figures) | settings]}}


# The screen, what differs from a finished lesson, the rival's face, and words on the screen.
SCENES = (
    ("control", {"play": {"slots": [2, 2, 3, 1], "wars": 6, "won": 2}}, "sly", "card 3"),
    ("control", {"play": {"slots": [3, 3, 1, 1], "wars": 6, "won": 2}}, "sly", "No favourite"),
    ("control", {"play": {"slots": [3, 3, 1, 1], "wars": 6, "won": 2}}, "sly", "4 lost, 2 tied"),
    ("habit", {}, "sly", "Two habits overrule your plan"),
    ("hundred", hundreds(57), "shocked", "You won 57?!"),
    ("hundred", hundreds(43), "gleeful", "Only 43 for you"),
    ("hundred", hundreds(50), "puzzled", "50 each"),
    ("hundred", hundreds(31, 48, 55), "puzzled", "First 48, now 55?"),
    ("hundred", hundreds(51, 50), "smug", "Steady!"),
    ("million", million(0.5, 0.002, 10**6), "gleeful", "no better than guessing"),
    ("million", million(0.4988, 0.0042, 10**5), "sly", "49.4% to 50.3%"),
    ("million", million(0.4988, 0.0042, 10**5), "sly", "sticks out"),
    ("million", million(0.52, 0.01, 10**4), "shocked", "misses 50%"),
    ("champion", retested(0.501), "shocked", "From 58% to 50.1%"),
    ("champion", retested(0.507), "glum", "by a whisker"),
    ("boast", boast(17, 30), "gleeful", "56.7%"),
    ("boast", boast(101, 200), "sly", "Reach 55%"),
    ("boast", boast(7, 10), "sly", "want 30 games"),
    ("boast", boast(20, 40, trail=[0.6, 0.6, 0.6, 0.5]), "shocked", "You had it"),
    ("headline", boast(17, 30, stopped=True), "gleeful", "wins 56.7% of games"),
    ("marks", {"marks": END["marks"] | {"starred": [0, 1], "won": [0, 1]}}, "puzzled", "1 war,"),
    ("marksTest", {"marks": END["marks"] | {"guess": 1}}, "shocked", "You guessed wrong"),
    ("feeling", {"control": 1}, "glum", "You saw through it"),
    ("win", attempt(0.74), "shocked", "74.0% of 4,000 games"),
    ("win", attempt(0.6), "glum", "can't pass 70%"),
    ("win", attempt(0.51), "smug", "Try other cards"),
    ("win", attempt(0.3), "gleeful", "Worse than guessing"),
    ("victory", attempt(0.53, fresh=result(0.502, 0.006, 50_000)), "gleeful", "may have been luck"),
    ("sandbox", sandbox(True, False, 0.8, 0.5, 10), "sly", "Too few for our test"),
    ("sandbox", sandbox(True, False, 0.56, 0.04, 1000), "puzzled", "A fluke"),
    ("sandbox", sandbox(True, True, 0.99, 0.01, 1000), "shocked", "marked deck"),
    ("ending", million(0.455, 0.2, 100), "warm", "45.5% of 100 games"),
)


def test_the_rival_and_the_figures_follow_the_results(student):
    for screen, changes, face, words in SCENES:
        of_the_system = {name: changes[name] for name in changes.keys() & RESULTS.keys()}
        results = {KEY: RESULTS | of_the_system}
        student.resume(END | changes | {"screen": screen, "results": results})
        assert words in student.text(), screen
        assert student.tab.page.locator(f"#face .{face}").count() == 1, words


def test_the_rival_remarks_on_the_war_that_was_played(student):
    student.tab.page.add_init_script("window.setTimeout = () => 0")  # Each flip stays in view.
    game = {"seed": 2, "picks": [], "slots": [0] * 4, "wars": 0, "won": 0}
    student.resume({"format": 3, "screen": "play", "play": game})
    lines = student.tab.js("() => modules['teaching/lesson/script.js'].WORDS.play")
    streak, seen = [], set()
    while student.can_use("Card 1") and len(student.state()["play"]["picks"]) < 12:
        student.press("Card 1")
        news, said = student.text(".news"), student.text("#bubble").split(":", 1)[1].strip()
        if "tie" in news:
            assert said == lines["tiedWar"]["text"]
        else:
            won = news.startswith("You win the war, and take")
            streak = [*streak, won] if won in streak else [won]
            seen.add(won)
            if len(streak) >= 3:
                assert said.startswith(f"{len(streak)} in a row{'?!' if won else '!'}")
            else:
                assert said in [
                    line["text"] for line in lines["heLosesAWar" if won else "heWinsAWar"]
                ]
        student.tab.reload()
    assert seen == {True, False}

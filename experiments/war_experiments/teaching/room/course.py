"""The course of a class: the teacher's steps, and what students may answer in each chapter."""

from collections.abc import Callable
from typing import Any

from war_env.support.checks import InputError, whole_number
from war_experiments.teaching.room.systems import System, fields_of, four_numbers

_MAX_WARS = 100_000

# Each view of the projector, and the chapter that it opens. The podium comes before chapter 3,
# in which students find out for themselves.
STEPS = {
    "lobby": 0,
    "slots": 1,
    "control": 2,
    "podium": 2,
    "again": 2,
    "testing": 3,
    "closing": 3,
    "picked": 4,
    "marks": 5,
    "why": 6,
    "ordered": 7,
    "life": 8,
}
_PODIUM = list(STEPS).index("podium")


def takes_entries(step: int, chapter: int) -> bool:
    """Whether a student's newest system is their *entry*, the system that plays for the podium."""
    return step < _PODIUM and chapter <= STEPS["podium"]


def counted_system(answers: dict[str, Any]) -> Any:
    """The system that the class scores: the student's entry, or else their newest, or None."""
    return answers.get("entry", answers.get("system"))


def _check_game(sent: Any) -> None:
    slots, wars, won = fields_of(sent, "slots", "wars", "won")
    picks = sum(four_numbers("slots", slots, _MAX_WARS))
    whole_number("won", won, 0, whole_number("wars", wars, 0, picks))


def _check_mark(sent: Any) -> None:
    if not isinstance(sent, bool):
        raise InputError("mark must be true or false")


# Each answer's chapter, and the check that raises unless it is well formed.
ANSWERS: dict[str, tuple[int, Callable[[Any], object]]] = {
    "game": (1, _check_game),
    "control": (2, lambda sent: whole_number("control", sent, 1, 5)),
    "system": (2, System.read),
    "prediction": (2, lambda sent: whole_number("prediction", sent, 0, 100)),
    "mark": (5, _check_mark),
    "ordered": (7, System.read),
}

"""For each usual slip, its cause in plain words and what to do about it."""

import re

_VIEW = (
    "tied_rank, laid, cards, opponent_cards, face_up, opponent_face_up, pot, depth, "
    "won_last_war, lost_last_war and last_slot"
)
_OUR_LIMIT = "That is a limit of the marking, and need not be a mistake of yours."

# Patterns for the error and, after "@@", the line that failed. The first that fits is used.
_REMEDIES = {
    r"(NoneType|not None).*@@.*last_slot": (
        "In a game's first war there is no last slot yet, so `view.last_slot` is None. Begin with "
        "`if view.last_slot is None: return 0`."
    ),
    r"must be a slot.* not None": (
        "Your function ended without returning anything. Every way through it must end in a line "
        "such as `return 0`. `print` shows a number, but does not return it."
    ),
    r"must be a slot.* not (np\.float\d+\()?-?\d+\.\d": (
        "Your function returned a number with a decimal point, and a slot is a whole number. If "
        "you divide, write `//` for `/`. Otherwise, put the number in `int(...)`."
    ),
    r"must be a slot.* not ['\"]": (
        "Your function returned text, and a slot is a number. Write `return 1`, without quotes."
    ),
    r"must be a slot.* not -?\d": (
        "That slot does not exist. Slots count from 0, so four cards are the slots 0, 1, 2 and 3. "
        "To bring any whole number into that range, write `number % 4`."
    ),
    r"must be a slot": "Your function must return one whole number, as in `return 0`.",
    r"EOFError: EOF when reading a line": (
        "`input()` waits for someone to type, and nobody does while your strategy plays thousands "
        "of games. Take that line out, and let the function decide from its `view`."
    ),
    r"name 'get_ipython' is not defined|SyntaxError.*@@([!%]|pip |\w+ = !)": (
        "That line works only in a notebook. Hand in the notebook itself, the .ipynb file, or "
        "take out the lines that begin with !, %, pip or get_ipython."
    ),
    r"SyntaxError: invalid (non-printable )?character": (
        "That line has a character that Python does not know, often a curly quote or a special "
        "space from a word processor. Type the line again in a code editor."
    ),
    r"IndentationError|TabError": (
        "The spaces at the start of that line do not fit the lines around it. After `def` or "
        "`if`, begin each line with four more spaces, and use no tabs."
    ),
    r"SyntaxError": (
        "Python could not read that line, or the one before it. Look for a missing `:` after "
        "`def`, `if` or `else`, a bracket or a quote that is not closed, or `=` in place of `==`."
    ),
    r"(takes 0 positional arguments|missing \d+ required positional).*@@(def |$)": (
        "Your strategy is given exactly one value, the view, so it must begin with "
        "`def strategy(view):`."
    ),
    r"positional argument": (
        "That line calls a function with too few or too many values. Compare it with the "
        "function's `def` line, or with its `help(...)`."
    ),
    r"'tuple'.*@@.*opponent_(cards|face_up)": (
        "That field has one number for each opponent. With one opponent, put `[0]` after it."
    ),
    r"'View' object has no attribute": f"The view has no such field. It has {_VIEW}.",
    r"'View' object is not": "Read the view's fields with a dot, as in `view.tied_rank`.",
    r"FrozenInstanceError": "The view cannot be changed. Use a variable of your own.",
    r"NoneType.*@@.*(expected|peek)": (
        "`view.expected` and `view.peek` are None unless a strategy asks to see more. If your "
        'teacher allows it, add `strategy.observation_level = "memory"` below your function.'
    ),
    r"'int' (object )?(is not|has no).*@@.*view\.laid": (
        "`view.laid` is the number of your face-down cards, and not a list of them. For a slot "
        "at random, write `random.randrange(view.laid)`."
    ),
    r"UnboundLocalError": (
        "That variable is read before your function has given it a value. Give it one on every "
        "way through the function. To change a variable from outside, first write `global name`."
    ),
    r"NameError": (
        "Python does not know that name. Check its spelling, and that it is imported or given a "
        "value before that line. In a notebook, restart and run all cells to see the same error."
    ),
    r"is not installed; in the war-env folder": (
        f"The computer that did the marking lacks a library. {_OUR_LIMIT} Tell your teacher."
    ),
    r"No module named|it needs the module": (
        "If that module is a file of yours, hand it in too. If it is a library, the computer that "
        "did the marking does not have it, which is no mistake of yours: tell your teacher."
    ),
    r"FileNotFoundError": (
        "Your code runs on another computer, with only the files that you handed in. Hand that "
        'file in too, and open it by its name alone, as in `open("table.json")`.'
    ),
    r"IndexError.*@@.*view\.(expected|peek)": (
        "With few cards left, you lay fewer than four. Use `range(view.laid)` for `range(4)`."
    ),
    r"IndexError|KeyError": (
        "That line looks up something that is not in your list or table. Ranks go from 2 to 14, "
        "and a list counts from 0. Check that there is an entry for each value that can come up."
    ),
    r"ZeroDivisionError": "That line divides by zero. Check for zero before you divide.",
    r"BdbQuit": "A debugger waits for someone to type. Take out `breakpoint()` or `set_trace()`.",
    r"SystemExit": "Your code ends the program, as `exit()` does. Take that line out.",
    r"cell \d.* (was stopped after|gave no answer within)": (
        f"That cell took too long. {_OUR_LIMIT} If your strategy needs the cell, tell your "
        "teacher, who can raise --timeout."
    ),
    r"gave no answer within|did not finish its duel": (
        f"Your code was stopped for taking too long. {_OUR_LIMIT} Look for a loop that never ends. "
        'Put long experiments under `if __name__ == "__main__":`, where the marking skips them. '
        "If your code simply needs longer, your teacher can raise --timeout or --time-limit."
    ),
    r"exited with status -9": (
        f"The system ended your code, most likely for lack of memory. {_OUR_LIMIT}"
    ),
    r"is barred": (
        "Your strategy asks to see more than this task allows. Take out the line that sets "
        "`observation_level`."
    ),
    r"defines no 'strategy'": (
        "The marking looks for a function with exactly that name. Begin yours with "
        "`def strategy(view):`, at the start of a line, and save the file before you hand it in."
    ),
    r"not clear which file": "Hand in only one file that defines `strategy`.",
    r"there is no \.py": "Hand in your code as a .py file or a notebook, or as a .zip with those.",
    r"not plain text": "Write your code in a code editor, and not in a word processor.",
    r"the marking takes at most|could not be copied": f"{_OUR_LIMIT} Tell your teacher.",
    r"damaged": "The file may have been cut short on its way. Save it again, and hand it in again.",
    r"the run was stopped first|no opponent left": "That is no mistake of yours.",
}


def remedy_for(error: str, line: str | None = None) -> str | None:
    """What to tell a beginner about an error; None if it is not one of the usual ones."""
    text = f"{error}@@{line or ''}"
    return next((words for pattern, words in _REMEDIES.items() if re.search(pattern, text)), None)

"""The advice that a note adds to an error message. Advice must be true whenever it is shown.

Never guess at the student's mistake: a wrong guess is worse than the bare traceback.
"""

import dataclasses
import re

from war_env import View

_OUR_LIMIT = "That is a limit of the marking, and need not be a mistake of yours."
_SAVE_AS_UTF_8 = (
    "Open that file in a code editor, not in a word processor, and save it as plain text with the "
    "encoding UTF-8."
)
_FIELDS = ", ".join(field.name for field in dataclasses.fields(View))
_RETURNED = r"what it returns must be a slot.* not "

# Patterns for the start of one of our own messages, or of an exception that Python raised.
_FOR_ERRORS = {
    _RETURNED + "None": (
        "A function returns None when it ends without a `return`. `print` shows a number, but does "
        "not return it."
    ),
    _RETURNED + r"(np\.float\d+\()?-?\d+\.\d": (
        "That number has a decimal point. `/` always gives such a number; `//` between whole "
        "numbers does not, and nor does `int(...)`."
    ),
    _RETURNED + "['\"]": 'That is text. `"1"` is text, and `1`, without quotes, is a number.',
    "EOFError: EOF when reading a line": (
        "`input()` waits for someone to type, and nobody does during the marking."
    ),
    "bdb.BdbQuit": "A debugger waits for someone to type, and nobody does during the marking.",
    "NameError: name 'get_ipython' is not defined": (
        "`get_ipython` exists only in a notebook. You can hand in the notebook itself, the .ipynb "
        "file."
    ),
    "Python cannot read it": _SAVE_AS_UTF_8,
    r"SyntaxError: (\(unicode error\) 'utf-8' codec|Non-UTF-8 code)": _SAVE_AS_UTF_8,
    r"(Syntax|Value)Error: source code (string )?cannot contain null bytes": _SAVE_AS_UTF_8,
    "AttributeError: 'View' object has no attribute": f"The view's fields are {_FIELDS}.",
    "TypeError: 'View' object is not subscriptable": (
        "A view's fields are read with a dot, as in `view.tied_rank`."
    ),
    "ModuleNotFoundError: No module named": (
        "Python looked for exactly that name, capitals included, among the files that you handed "
        "in and the libraries of the computer that did the marking."
    ),
    "FileNotFoundError": (
        "The marking runs on another computer, in a copy of the files that you handed in."
    ),
    "was stopped after|gave no answer within": f"{_OUR_LIMIT} Your teacher can raise --timeout.",
    "did not finish its duel within": f"{_OUR_LIMIT} Your teacher can raise --time-limit.",
    r"used more than \S+ GB of memory": f"{_OUR_LIMIT} Your teacher can raise --memory-limit.",
    r"wrote more than \S+ MB|.* was left out, since the marking takes at most": _OUR_LIMIT,
    "its files could not be copied": "That is no mistake of yours. Tell your teacher.",
    "it defines no 'strategy'(?!.*; cell)": (
        "The marking looks for a function with exactly that name. It does not run what stands "
        'under `if __name__ == "__main__":` in a .py file.'
    ),
    r"there is no \.py": "The marking takes a .py file or a notebook, or a .zip with those.",
    "the run was stopped first|no opponent left": "That is no mistake of yours.",
}
# What may precede those patterns, such as "loading it raised " or "cell 3 [7] ".
_PREFIX = r"(it defines no 'strategy'[^;]*; )?(cell \d+ (\[\d+\] )?)?([^:]*?raised )?"

# Patterns for the line of a .py file that Python could not parse.
_FOR_UNPARSED_LINES = {
    r"[!%][a-z]|pip install ": (
        "A line like that works only in a notebook. You can hand in the notebook itself, the "
        ".ipynb file."
    ),
    r"\{\\rtf": _SAVE_AS_UTF_8,
}


def remedy_for(error: str, line: str | None = None, view: View | None = None) -> str | None:
    """Advice for an error, given the `line` that failed and the strategy's `view`, or None."""
    if line and re.match(_PREFIX + "SyntaxError", error) and ".ipynb, cell " not in error:
        for pattern, advice in _FOR_UNPARSED_LINES.items():
            if re.match(pattern, line):
                return advice
    if line and view and (fact := _about_the_view(error, line, view)):
        return fact
    for pattern, advice in _FOR_ERRORS.items():
        if re.match(f"{_PREFIX}({pattern})", error):
            return advice
    return None


def _about_the_view(error: str, line: str, view: View) -> str | None:
    if line.startswith("def ") and "positional argument" in error:
        return "Your strategy is called with exactly one value, as in `def strategy(view):`."
    if re.search(r"\bNone", error):
        if ".last_slot" in line and view.last_slot is None:
            return "In a game's first war there is no last slot yet, so `view.last_slot` is None."
        for field, level in (("expected", "memory"), ("peek", "peek")):
            if f".{field}" in line and getattr(view, field) is None:
                return (
                    f"`view.{field}` is None unless the strategy asks for it, with "
                    f'`strategy.observation_level = "{level}"`. Your teacher may have barred that.'
                )
    if "'tuple'" in error and (used := re.search(r"\.(opponent_\w+)\b(?!\[)", line)):
        return f"`view.{used[1]}` is a tuple, with one value for each opponent."
    return None

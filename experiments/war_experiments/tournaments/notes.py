"""The note that each student gets."""

import re
import textwrap
import unicodedata
from collections import Counter
from pathlib import Path

from war_env.rules import describe_rules
from war_experiments.duels.results import DuelResult
from war_experiments.output import FORMAT
from war_experiments.output.names import printable
from war_experiments.stats.verdicts import points
from war_experiments.tournaments.remedies import remedy_for
from war_experiments.tournaments.results import Standing, Tournament

_WINDOWS_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_CELLS = "Cells are counted from the top, without the text cells."


def cause_of(standing: Standing) -> str:
    """The standing's error, without the leading "agent NAME: " prefix."""
    return printable((standing.error or "").removeprefix(f"agent {standing.agent}").lstrip(": "))


def note_for(played: Tournament, standing: Standing) -> str:
    student_id = f" (id {standing.student_id})" if standing.student_id else ""
    name, file = standing.name or standing.agent, Path(standing.agent).name
    paragraphs = [printable(f"For {name}{student_id}, on {file}")]
    paragraphs += _failure(standing) if standing.error else _score(played, standing)
    paragraphs += [f"About your files: {printable(remark)}." for remark in standing.remarks]
    paragraphs += _cells(standing)
    paragraphs += [f"Rules: {describe_rules(played.rules)}. Seed: {played.seed}. Format: {FORMAT}."]
    return "\n\n".join(map(_wrapped, paragraphs)) + "\n"


def file_names(standings: tuple[Standing, ...]) -> list[str]:
    """A file name for each standing's note, unique even on a case-insensitive disk."""
    names, taken = [], Counter[str]()
    for standing in standings:
        stem = _stem_for(standing.name or standing.agent)
        taken[stem.casefold()] += 1
        count = taken[stem.casefold()]
        names.append(f"{stem}.txt" if count == 1 else f"{stem} ({count}).txt")
    return names


def _stem_for(name: str) -> str:
    """A safe file stem. Keeps letters, digits and marks such as Devanagari's vowel signs."""
    characters = (
        char if unicodedata.category(char)[0] in "LMN" or char in " #-\u200c\u200d" else "_"
        for char in unicodedata.normalize("NFC", " ".join(name.split()))
    )
    stem = re.sub("_+", "_", "".join(characters))[:60].strip() or "_"
    return f"{stem}_" if _WINDOWS_RESERVED.fullmatch(stem) else stem


def _wrapped(paragraph: str) -> str:
    if "\n" in paragraph:  # Quoted code keeps its line breaks.
        return paragraph
    return textwrap.fill(paragraph, 80, break_long_words=False, break_on_hyphens=False)


def _failure(standing: Standing) -> list[str]:
    paragraphs = [f"There is no score: {cause_of(standing)}"]
    if standing.trace:
        paragraphs.append("\n".join(map(printable, standing.trace.split("\n"))))
    if remedy := remedy_for(cause_of(standing), standing.line, standing.view):
        paragraphs.append(remedy)
    if standing.view:
        view = textwrap.fill(str(standing.view), 76)
        paragraphs.append(
            f"The view that your strategy was given:\n{textwrap.indent(view, '    ')}"
        )
    return paragraphs


def _score(played: Tournament, standing: Standing) -> list[str]:
    opponent = printable(played.against) if played.against else "the others, on average"
    summary = (
        f"Your strategy scored {standing.score:.2%} against {opponent}, where "
        f"{1 / played.rules.players:.2%} is fair. Its true score is very likely between "
        f"{standing.low:.2%} and {standing.high:.2%}."
    )
    if standing.peeks:
        summary += (
            " It peeks at its face-down cards, which no player at a real table can do, so it is "
            "not ranked among the honest strategies."
        )
    elif len(played.standings) > 1:
        summary += (
            f" Its rank is {standing.rank}, which is one more than the number that surely did "
            "better."
        )
    duels = [pairing.result for pairing in played.pairings if pairing.agent == standing.agent]
    return [summary, _meaning(duels[0])] if played.against and duels[0] else [summary]


def _meaning(result: DuelResult) -> str:
    meaning = {
        "no_edge": f"Any edge that it has is smaller than {points(result.margin)}.",
        "better": "That is more than luck would give.",
        "worse": "That is less than luck would give.",
        "undecided": "Luck alone could give that, but these games do not rule out an edge either.",
    }[result.verdict]
    return " ".join([f"It played {result.games:,} games.", meaning, *result.caveats()])


def _cells(standing: Standing) -> list[str]:
    paragraphs = []
    if standing.passed_over:
        paragraphs.append(
            "Your notebook was run from top to bottom, and these cells did not run to their end. "
            "If your strategy needs one of them, it did not play as you meant it to."
        )
    for sentence in standing.passed_over:
        paragraphs.append(f"- {printable(sentence)}. {remedy_for(sentence) or ''}".rstrip())
    if standing.skipped_cells:
        numbers = ", ".join(map(str, standing.skipped_cells))
        paragraphs.append(
            f"These cells have the tag skip-execution, and were not run: {numbers}. Keep your "
            "strategy, and all that it needs, in other cells."
        )
    if paragraphs or re.search(r"\bcell \d", standing.error or ""):
        paragraphs.append(f"{_CELLS} A number in [brackets] is the one shown beside the cell.")
    return paragraphs

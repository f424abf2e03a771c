# The public names. `__init__.py` reads this file, and imports each name at its first use.
from .auditing.evidence import Check
from .audits import Audit, audit, audit_command
from .baseline_table import NoEdge, no_edge
from .duels import duel
from .hand_ins.download import Download, read_hand_ins
from .proof import Proof, prove
from .report import write_report
from .results import AcrossSeeds, DuelResult, across_seeds
from .solver.values import Solution, solve
from .studies import Study, study_calibration, study_edges, study_luck, study_lucky_seed
from .tournaments import Tournament, tournament
from .training import Training, train

__all__ = [
    "AcrossSeeds",
    "Audit",
    "Check",
    "Download",
    "DuelResult",
    "NoEdge",
    "Proof",
    "Solution",
    "Study",
    "Tournament",
    "Training",
    "across_seeds",
    "audit",
    "audit_command",
    "duel",
    "no_edge",
    "prove",
    "read_hand_ins",
    "solve",
    "study_calibration",
    "study_edges",
    "study_luck",
    "study_lucky_seed",
    "tournament",
    "train",
    "write_report",
]

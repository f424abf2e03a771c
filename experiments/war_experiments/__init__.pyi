# The public names. `__init__.py` reads this file, and imports each name at its first use.
from .audits.audit import audit, audit_command
from .audits.records import Check
from .audits.result import Audit
from .duels.duel import duel
from .duels.results import AcrossSeeds, DuelResult, across_seeds
from .evidence.baseline_table import no_edge
from .evidence.conclusion import NoEdge
from .evidence.proof import Proof, prove
from .evidence.report import write_report
from .evidence.solver.values import Solution, solve
from .evidence.studies.calibration import study_calibration
from .evidence.studies.edges import study_edges
from .evidence.studies.luck import study_luck
from .evidence.studies.lucky_seed import study_lucky_seed
from .evidence.studies.study import Study
from .tournaments.hand_ins.download import Download, read_hand_ins
from .tournaments.results import Tournament
from .tournaments.tournament import tournament
from .training.train import Training, train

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
